"""The public API of the coordination lab. See docs/lab.md."""

from fastapi import APIRouter, Response

from anthill.access import Calling, allows
from anthill.colonies import ColonySummary
from anthill.errors import AnthillError
from anthill.quiz import Intervention, QuizPreset, QuizRequest, QuizView
from anthill.wire import Page
from anthill_kernel.api import One
from anthill_kernel.castes.prompts import Prompts
from anthill_kernel.colonies import AnyColony
from anthill_kernel.fleet.queue import Queue
from anthill_kernel.fleet.receipts import IdempotencyKey, Receipts
from anthill_kernel.paging import Paging
from anthill_kernel.quiz import founding, interventions, views
from anthill_kernel.quiz.state import QuizColony, QuizState
from anthill_kernel.views import summary


def quiz_routes(receipts: Receipts, queue: Queue, prompts: Prompts) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.get("/quiz/presets")
    @allows("view")
    async def quiz_presets(page: Paging) -> Page[QuizPreset]:
        return page.of(list(founding.presets().values()))

    @router.post("/quizzes", responses={202: {"model": ColonySummary, "description": "It is queued."}})
    @allows("operate")
    async def create_quiz(
        body: QuizRequest,
        caller: Calling,
        response: Response,
        paused: bool = False,
        idempotency_key: IdempotencyKey = None,
    ) -> ColonySummary:
        """Deal a quiz and start it. With `paused`, it is held before its first round."""
        await prompts.load()
        request, first = founding.colony_for(body, prompts.caste("contestant"))
        colony = await receipts.create(request, caller.owner, idempotency_key, first, body)
        if await queue.start(colony, paused=paused, may_repeat=idempotency_key is not None):
            response.status_code = 202
        return summary(colony)

    @router.get("/colonies/{colony_id}/quiz")
    async def quiz(colony: One) -> QuizView:
        """Its settings, board and progress, and whether it is void."""
        return views.view(_quiz(colony))

    @router.post("/colonies/{colony_id}/quiz/interventions")
    async def intervene_in_quiz(body: Intervention, colony: One) -> QuizView:
        """Change the board under the ants. They are not told."""
        work = _quiz(colony).work
        await colony.decide(lambda: interventions.intervene(colony.state, work, body.kind), cause=None)
        return views.view(colony)

    return router


def _quiz(colony: AnyColony) -> QuizColony:
    if not isinstance(colony.work, QuizState):
        raise AnthillError(f"Colony {colony.state.id} is no quiz.", "NOT_A_QUIZ", 409)
    return colony
