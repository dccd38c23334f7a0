"""Routes that run extra tests on a result, or judge another reply. Only for ended colonies, so no ant can learn."""

from fastapi import APIRouter

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.checks import CheckRequest
from anthill.contracts.kernel.exams import ExamRequest, ExamResult, ExamTest, ReplyExamRequest, ReplyExamResult
from anthill.contracts.turn.models import TurnId
from anthill.events.board import TurnOpened
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.rejudge import rejudge
from anthill_kernel.web.deps import ColoniesDep, ColonyDep

router = APIRouter(prefix="/api/v1/colonies")


@router.post("/{colony_id}/exams")
async def examine(body: ExamRequest, colony: ColonyDep, colonies: ColoniesDep) -> ExamResult:
    """Run your own tests on an ended colony's result, in the sandbox. The colony is not changed."""
    commit = colony.work.standing().head
    if colony.state.ending is None or commit is None:
        raise AnthillError(f"Colony {colony.state.id} has not ended with a result.", "INVALID_TRANSITION", 409)
    workspace = colonies.workspace(colony.state.id)
    if body.files:
        commit = await workspace.commit(commit, body.files, "Exam")
    result = await workspace.check(CheckRequest(commit=commit, command=body.check, timeout=body.timeout))
    return ExamResult(
        passed=result.exit_code == 0 and bool(result.passing) and not result.failing,
        tests=[ExamTest(id=case.id, path=case.path, passed=case.status == "passed") for case in result.cases],
        limit=result.limit,
        output=result.output,
    )


@router.post("/{colony_id}/turns/{turn_id}/exams")
async def examine_reply(
    turn_id: TurnId, body: ReplyExamRequest, colony: ColonyDep, colonies: ColoniesDep
) -> ReplyExamResult:
    """Try another reply to an attempt, on the tree that the attempt had. The colony is not changed."""
    state = colony.state
    if state.ending is None or state.scenario != "build":
        raise AnthillError(f"Colony {state.id} is not a build that has ended.", "INVALID_TRANSITION", 409)
    turns = [event.payload async for event in colonies.log.read(state.id) if isinstance(event.payload, TurnOpened)]
    turn = next((turn for turn in turns if turn.turn_id == turn_id and turn.purpose == "fix"), None)
    if turn is None:
        raise AnthillError(f"Colony {state.id} has no attempt at code called {turn_id}.", "TURN_NOT_FOUND", 404)
    if turn.conversation:
        raise AnthillError(
            f"{turn_id} is an agent's turn, which no one reply can stand for.", "INVALID_TRANSITION", 409
        )
    return await rejudge(
        colony, Project(colony, colonies.workspace(state.id)), colonies.turn_services, turn, body.reply
    )
