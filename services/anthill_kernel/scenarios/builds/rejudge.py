"""Judges another reply to a past turn, with the same parser, guard and check as the original. Nothing is logged."""

import uuid

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.exams import ReplyExamResult
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.turns import Outcome, TurnSpec
from anthill.events.board import TurnOpened
from anthill_kernel.engine.turn_services import TurnServices
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.scoring import compare
from anthill_kernel.scenarios.builds.state import BuildColony


async def rejudge(
    colony: BuildColony, project: Project, turn_services: TurnServices, turn: TurnOpened, reply: str
) -> ReplyExamResult:
    def failed(detail: str) -> ReplyExamResult:
        return ReplyExamResult(passed=False, detail=detail)

    outcome = await _apply(colony, turn_services, turn, reply)
    if outcome.kind == "lost":
        raise AnthillError(f"The reply could not be applied: {outcome.detail}.", "SERVICE_DOWN", 503)
    if outcome.commit is None:
        return failed(outcome.detail)
    guard = await project.guard()
    if objection := guard.objection(await project.diff(turn.commit, outcome.commit)):
        return failed(objection)
    before = await project.check(turn.commit)
    change = compare(before, await project.check(outcome.commit))
    if change.after.limit:
        return failed(f"its code ran into the sandbox's {change.after.limit} limit")
    others = before.failing.keys() - set(colony.state.tasks[turn.task_id].tests)
    if failing := sorted(change.after.failing.keys() - others):
        return failed(f"{failing[0]} fails")
    return ReplyExamResult(passed=True, detail="") if change.fixed else failed("it fixes nothing")


async def _apply(colony: BuildColony, turn_services: TurnServices, turn: TurnOpened, reply: str) -> Outcome:
    changes = {"given_reply": reply, "max_steps": 1, "actions": ["read"]}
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
        return await turn_services.queue.run(key, spec, turn_services.signer.sign(grant))
    finally:
        await turn_services.queue.close(key)
