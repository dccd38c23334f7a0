"""Reuse: creates a new colony that continues from one that has ended. The old one's log is unchanged."""

from anthill.base.text import clipped
from anthill.contracts.kernel.colonies import (
    FINISHED_STATUSES,
    SUCCESS_STATUSES,
    AgentRequest,
    BudgetConstraints,
    ColonyRequest,
)
from anthill.contracts.kernel.queue import ReuseRequest
from anthill.events import Payload
from anthill.events.colony import ColonyReused
from anthill.events.steering import GuidanceGiven
from anthill.selection.wire import Selection
from anthill_kernel.engine.colonies import AnyColony, Colonies, ScenarioSetup
from anthill_kernel.engine.commits.squashing import result_commit
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.passwords import with_passwords
from anthill_kernel.engine.scenario import Note
from anthill_kernel.mechanisms.documents.store import copy_documents
from anthill_kernel.mechanisms.guidance import MAX_SHOWN
from anthill_kernel.operations.steering.rules import refusal
from anthill_kernel.state.colony import Standing
from anthill_kernel.state.core import ColonyState, Task

_GOALS_KEPT = 3
_GOAL_CHARACTERS, _SUMMARY_CHARACTERS = 500, 400  # both fit in a quick attempt's notes


async def reuse(colonies: Colonies, old: AnyColony, options: ReuseRequest) -> AnyColony:
    state, work = old.state, old.work.standing()
    if state.scenario != "build":
        raise refusal(state, "has no code of its own. Reuse one of its projects.")
    if state.ending is None:
        raise refusal(state, "has not ended. Stop it first.")
    request = await with_passwords(
        colonies.log, state.id, _request(state, work, options, await colonies.webhook_url(state.id))
    )
    head = await result_commit(old, colonies.workspace(state.id))
    events: list[Payload] = (
        _inherited_events(state, work) if options.preserve_history else [ColonyReused(source_id=state.id)]
    )

    async def populate(new: AnyColony) -> None:
        if head and not options.clear_workspace:
            await colonies.copy_source(old, head, new.state.id)
            events.append(work.moved_to(head))
        if options.preserve_history:
            await copy_documents(old, new)
        await new.record(*events, cause=None)

    return await colonies.create(request, state.owner, ScenarioSetup(populate=populate))


class ReuseNotes(Mechanism):
    def __init__(self, reused: ColonyReused) -> None:
        self._reused = reused

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        lines = (line for text in self._reused.history for line in text.split("\n"))
        return [Note(f"history:{number}", line) for number, line in enumerate(lines, 1)]


def _request(old: ColonyState, work: Standing, options: ReuseRequest, webhook_url: str | None) -> ColonyRequest:
    request = old.request
    keeps_tests = old.status in FINISHED_STATUSES and not (options.clear_workspace or old.found_check)
    check = old.chosen_check or (work.own_check if keeps_tests else None)
    is_the_found_one = old.found_check and options.check == request.check
    changes = {
        "task": options.task,
        "colony_id": options.colony_id,
        "check": options.check if "check" in options.model_fields_set and not is_the_found_one else check,
        "setup": options.setup or request.setup,
        "max_rounds": options.max_rounds or request.max_rounds,
        "priority": options.priority or request.priority,
        "agents": request.agents if len(request.agents) == old.founders else [AgentRequest()] * old.founders,
        "webhook_url": webhook_url,
        "selection": Selection() if options.clear_workspace else request.selection,
    }
    fields = dict(request) | changes
    if "max_rounds" in old.open_limits and not options.max_rounds:
        del fields["max_rounds"]
    if "max_total_tokens" in old.open_limits and not old.steering.extended:
        fields["budget_constraints"] = BudgetConstraints(max_usd_cents=request.budget_constraints.max_usd_cents)
    return ColonyRequest.model_validate(fields)


def _inherited_events(old: ColonyState, work: Standing) -> list[Payload]:
    goal = clipped(old.request.task, _GOAL_CHARACTERS)
    done = f"\nWhat was done for it: {clipped(work.summary, _SUMMARY_CHARACTERS)}" * bool(work.summary)
    unproven = "whose work awaits a review" if old.status == "needs_review" else "which was not met"
    met = "which was met" if old.status in SUCCESS_STATUSES else unproven
    history = [f"An earlier goal, {met}: {goal}{done}", *(old.reused.history if old.reused else [])]
    hints = [hint.text for hint in old.steering.guidance if hint.task_id is None][-MAX_SHOWN:]
    return [
        ColonyReused(source_id=old.id, history=history[:_GOALS_KEPT]),
        *(GuidanceGiven(guidance_id=f"guidance-{number}", text=text) for number, text in enumerate(hints, 1)),
    ]
