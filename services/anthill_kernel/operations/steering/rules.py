"""Validates steering requests. Each function returns the events to record, or raises."""

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import MAX_ROUNDS, MAX_TOKENS, MAX_USD_CENTS, StepUnit
from anthill.contracts.kernel.steering import ExtendRequest
from anthill.contracts.turn.models import estimate_tokens
from anthill.events import Payload
from anthill.events.steering import (
    ColonyExtended,
    ColonyPaced,
    ColonyPaused,
    ColonyResumed,
    ColonyStepped,
    GuidanceGiven,
)
from anthill_kernel.state.core import ColonyState

MAX_GUIDANCE = 50
_HINTS_IN_A_WINDOW = 4


def pause(state: ColonyState) -> list[Payload]:
    """Pausing also interrupts a step."""
    _require_at_work(state)
    if state.steering.holding:
        raise refusal(state, "is paused already.")
    return [ColonyPaused()]


def resume(state: ColonyState) -> list[Payload]:
    _require_paused(state)
    return [ColonyResumed()]


def step(state: ColonyState, unit: StepUnit) -> list[Payload]:
    _require_paused(state)
    if not state.steering.held:
        raise refusal(state, "is still finishing its work. Step once it is held.")
    return [ColonyStepped(unit=unit)]


def pace(state: ColonyState, seconds: float) -> list[Payload]:
    _require_unfinished(state)
    return [] if seconds == state.steering.pace else [ColonyPaced(seconds=seconds)]


def intervene(state: ColonyState, hint: str, task_id: str | None) -> GuidanceGiven:
    _require_unfinished(state)
    if task_id and task_id not in [task.id for task in state.open_tasks]:
        raise AnthillError(f"Colony {state.id} has no open task {task_id}.", "TASK_NOT_FOUND", 404)
    return _guidance(state, hint, task_id)


def extend(state: ColonyState, more: ExtendRequest) -> list[Payload]:
    _require_extensible(state)
    request, budget = state.request, state.request.budget_constraints
    if state.is_out_of_budget and state.halt and not (more.tokens or more.usd_cents):
        raise refusal(state, f"needs tokens or usd_cents to go on. {state.halt.summary}")
    if state.ending and state.in_last_round and state.audited and not more.rounds:
        raise refusal(state, f"has run all {state.round} of its rounds. Add rounds.")
    extended = ColonyExtended(
        max_rounds=_raised("rounds", request.max_rounds, more.rounds, MAX_ROUNDS),
        max_total_tokens=_total("tokens", budget.max_total_tokens + more.tokens, MAX_TOKENS),
        max_usd_cents=_raised("usd_cents", budget.max_usd_cents, more.usd_cents, MAX_USD_CENTS),
    )
    return [extended, _guidance(state, more.hint, None)] if more.hint else [extended]


def refusal(state: ColonyState, why: str) -> AnthillError:
    return AnthillError(f"Colony {state.id} {why}", "INVALID_TRANSITION", 409)


def _guidance(state: ColonyState, hint: str, task_id: str | None) -> GuidanceGiven:
    if (given := len(state.steering.guidance)) >= MAX_GUIDANCE:
        raise AnthillError(f"A colony takes at most {MAX_GUIDANCE} hints.", "TOO_MUCH_GUIDANCE", 409)
    if state.model and (size := estimate_tokens(hint)) > (room := state.model.window // _HINTS_IN_A_WINDOW):
        raise AnthillError(f"hint: it is about {size} tokens, and the model's window has room for {room}. Shorten it.")
    return GuidanceGiven(guidance_id=f"guidance-{given + 1}", text=hint, task_id=task_id)


def _raised(field: str, limit: int | None, more: int, most: int) -> int | None:
    if limit is None and more:
        raise AnthillError(f"{field}: this colony has no such limit to raise. Leave it out.")
    return None if limit is None else _total(field, limit + more, most)


def _total(field: str, total: int, most: int) -> int:
    if total > most:
        raise AnthillError(f"{field}: that makes {total:,} in all, and a colony may have {most:,}.")
    return total


def _require_extensible(state: ColonyState) -> None:
    if state.parent:
        raise refusal(state, f"is a project, which {state.parent.colony_id} pays for. Extend that.")
    if state.ending is None:
        _require_at_work(state)
        if state.halt and not state.is_out_of_budget:
            raise refusal(state, f"is ending as {state.halt.status}, which no budget fixes. {state.halt.summary}")
    elif not state.started:
        raise refusal(state, "was stopped in the queue. Reuse it, to queue again.")
    elif state.scenario != "build":
        raise refusal(state, "has ended, and its ants with it. Start another.")
    elif state.ending.status not in ("budget_exhausted", "stopped"):
        raise refusal(state, f"ended as {state.ending.status}, and not for want of budget. {state.ending.headline}")


def _require_paused(state: ColonyState) -> None:
    _require_at_work(state)
    if not state.steering.paused:
        raise refusal(state, "is not paused.")


def _require_at_work(state: ColonyState) -> None:
    if state.status == "created":
        raise refusal(state, "has not started.")
    if state.status == "queued":
        raise refusal(state, "is still in the queue.")
    _require_unfinished(state)


def _require_unfinished(state: ColonyState) -> None:
    if state.ending:
        raise refusal(state, f"has ended as {state.ending.status}.")
    if state.stopping:
        raise refusal(state, "is stopping.")
