"""Calls an institution's council on a crisis, and enacts its verdict. mechanisms/governance runs the council."""

from collections.abc import Mapping

from anthill.events import Payload
from anthill.events.board import TaskClosed, TaskPosted
from anthill.events.city import DebateOpened
from anthill.events.governance import CouncilAdjourned, CouncilCalled, CouncilDecided
from anthill_kernel.mechanisms.governance.council.speeches import one_line
from anthill_kernel.scenarios.city import budget, policies
from anthill_kernel.scenarios.city.facts import facts
from anthill_kernel.scenarios.city.rules import seeded_rng
from anthill_kernel.scenarios.city.state import CityColony, CityState
from anthill_kernel.state.core import Task


class CityCharter:
    system = "You sit on a council of five that answers a town's crisis. Reply with JSON only."
    template = "prompts/city_council.j2"

    def __init__(self, city: CityState) -> None:
        self._city = city
        self.meanings: Mapping[str, str] = {
            key: f"{one_line(policy.meaning, 150)} Costs {policy.cost}." for key, policy in city.world.policies.items()
        }

    def commit(self) -> str:
        return ""

    def enact(self, task: Task, verdict: CouncilDecided) -> list[Payload]:
        return [policies.enact(self._city, verdict.council_id, verdict.action)]


def due(colony: CityColony) -> tuple[str, str] | None:
    """The crisis and the institution whose council is to be called now. A crisis must be a tick old."""
    city = colony.work
    if city.is_over or len(colony.folds.governance.minutes.sittings) >= budget.max_open_councils(colony):
        return None
    return next((pair for pair in city.undebated if city.crises[pair[0]].tick < city.town.tick), None)


def call(colony: CityColony, crisis_id: str, institution: str) -> list[Payload]:
    """Opens a debate. One with no policy or tokens to spend is adjourned at once, so that the log says why."""
    city, number = colony.work, len(colony.work.debates) + 1
    council_id, task_id, crisis = f"council-{number}", f"debate-{number}", city.crises[crisis_id].began
    actions = list(policies.affordable(city, institution))
    seeded_rng(city.settings.seed, number, "agenda").shuffle(actions)  # a small model favours the first
    events: list[Payload] = [
        TaskPosted(task_id=task_id, title=f"{city.world.institutions[institution].name}: {crisis.name}"),
        DebateOpened(council_id=council_id, institution=institution, crisis_id=crisis_id),
        CouncilCalled(
            council_id=council_id,
            task_id=task_id,
            reason=crisis.description,
            regret=city.town.mean_fear,
            facts=[one_line(fact) for fact in facts(city, crisis_id, institution)],
            actions=actions,
        ),
    ]
    reserved = budget.DEBATE_TOKENS * len(colony.folds.governance.minutes.sittings)
    if not actions:
        reason = f"The treasury has only {city.town.treasury}, which pays for none of its policies."
    elif (left := max(0, budget.tokens_left(colony.state) - reserved)) < budget.DEBATE_TOKENS:
        reason = f"A debate needs {budget.DEBATE_TOKENS:,} tokens, and the budget has {left:,} to spare."
    else:
        return events
    return [*events, CouncilAdjourned(council_id=council_id, reason=reason)]


def closing_events(colony: CityColony) -> list[Payload]:
    """Closes the tasks that have nothing left to do, which cancels their calls."""
    city, minutes = colony.work, colony.folds.governance.minutes
    events: list[Payload] = []
    for session in minutes.sessions.values():
        if not colony.state.tasks[session.task_id].open:
            continue
        if session.status == "sitting":
            if city.debates[session.council_id].crisis_id in city.town.crises and not city.is_over:
                continue
            reason = "The city's last tick came first." if city.is_over else "The crisis ended first."
            events.append(CouncilAdjourned(council_id=session.council_id, reason=reason))
        events.append(TaskClosed(task_id=session.task_id, reason="solved" if session.action else "dropped"))
    return events
