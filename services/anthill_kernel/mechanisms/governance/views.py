"""Request and response models of the governance routes, and the functions that build the responses."""

from collections.abc import AsyncIterable
from statistics import fmean
from typing import Annotated, Literal

from pydantic import StringConstraints

from anthill.base.wire import ColonyId, Wire, example
from anthill.events import Event
from anthill.events.colony import RoundStarted
from anthill.events.governance import Action, Finding, Remedy, TaskDiagnosed, TaskOrdered
from anthill_kernel.state.councils import Conflict, CouncilsState, Session


class ConflictRequest(Wire):
    model_config = example(text="The tests and the goal disagree about rounding.")

    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
    """What the council should consider."""
    task_id: ColonyId | None = None
    """An open task. By default, the one with the most attempts."""


class ConflictAccepted(Wire):
    status: Literal["injected"] = "injected"
    colony_id: str
    conflict_id: str


class Decision(Wire):
    """An order, and the finding or council behind it."""

    seq: int
    ts: float
    round: int
    task_id: str
    order: Remedy | Action
    reason: str
    finding: Finding | None
    finding_reason: str | None
    evidence: list[int]
    """The `seq` of each failure that showed the finding."""
    council_id: str | None


class TrackRecord(Wire):
    action: str
    verdicts: int
    """How many verdicts with this action have been measured."""
    helped: int
    """How many of them were followed by lower regret."""
    mean_regret_change: float


class Councils(Wire):
    councils: list[Session]
    conflicts: list[Conflict]
    track_record: list[TrackRecord]


async def decisions(log: AsyncIterable[Event]) -> list[Decision]:
    found: dict[int | None, TaskDiagnosed] = {}
    made, number = [], 0
    async for event in log:
        match event.payload:
            case RoundStarted():
                number = event.payload.round
            case TaskDiagnosed():
                found[event.seq] = event.payload
            case TaskOrdered() as ordered:
                why = found.get(event.cause)
                decision = Decision(
                    seq=event.seq,
                    ts=event.ts,
                    round=number,
                    task_id=ordered.task_id,
                    order=ordered.order,
                    reason=ordered.reason,
                    finding=why.finding if why else None,
                    finding_reason=why.reason if why else None,
                    evidence=why.evidence if why else [],
                    council_id=ordered.council_id,
                )
                made.append(decision)
    return made


def councils(minutes: CouncilsState) -> Councils:
    changes: dict[str, list[float]] = {}
    for session in minutes.sessions.values():
        if session.action and session.regret_after is not None:
            changes.setdefault(session.action, []).append(session.regret_after - session.regret_before)
    record = [
        TrackRecord(
            action=action, verdicts=len(each), helped=sum(one < 0 for one in each), mean_regret_change=fmean(each)
        )
        for action, each in changes.items()
    ]
    return Councils(councils=[*minutes.sessions.values()], conflicts=[*minutes.conflicts.values()], track_record=record)
