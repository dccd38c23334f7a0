"""Judges another reply to a past turn, by the parser, guard and check that judged the first. Nothing is logged."""

import uuid

from anthill.errors import AnthillError
from anthill.events.board import TurnOpened
from anthill.exams import ReplyExamResult
from anthill.grants import Grant
from anthill.models import Message
from anthill.turns import Outcome, TurnSpec
from anthill_kernel.build.project import Project
from anthill_kernel.build.scoring import compare
from anthill_kernel.build.state import BuildColony
from anthill_kernel.commons import Commons


async def resit(
    colony: BuildColony, project: Project, commons: Commons, turn: TurnOpened, reply: str
) -> ReplyExamResult:
    def failed(detail: str) -> ReplyExamResult:
        return ReplyExamResult(passed=False, detail=detail)

    outcome = await _apply(colony, commons, turn, reply)
    if outcome.kind == "lost":
        raise AnthillError(f"The reply could not be applied: {outcome.detail}.", "SERVICE_DOWN", 503)
    if outcome.commit is None:
        return failed(outcome.detail)
    guard = await project.guard()
    for path, (old, new) in (await project.changes(turn.commit, outcome.commit)).items():
        if objection := guard.objection(path, old, new):
            return failed(objection)
    before = await project.check(turn.commit)
    change = compare(before, await project.check(outcome.commit))
    if change.after.limit:
        return failed(f"its code ran into the sandbox's {change.after.limit} limit")
    others = before.failing.keys() - set(colony.state.tasks[turn.task_id].tests)
    if failing := sorted(change.after.failing.keys() - others):
        return failed(f"{failing[0]} fails")
    return ReplyExamResult(passed=True, detail="") if change.fixed else failed("it mends nothing")


async def _apply(colony: BuildColony, commons: Commons, turn: TurnOpened, reply: str) -> Outcome:
    """A cell that finds a reply at the end of the transcript takes it, and asks no model."""
    changes = {"transcript": [Message(role="assistant", content=reply)], "max_steps": 1, "actions": ["read"]}
    spec = (await colony.fetch(turn.spec, TurnSpec)).model_copy(update=changes)
    grant = Grant(
        colony_id=colony.state.id,
        ant_id=turn.ant_id,
        turn_id=turn.turn_id,
        commit=spec.commit,
        actions=spec.actions,
        max_total_tokens=0,
    )
    key = f"{colony.state.id}:exam-{uuid.uuid4().hex}"
    try:
        return await commons.queue.run(key, spec, commons.notary.sign(grant))
    finally:
        await commons.queue.close(key)
