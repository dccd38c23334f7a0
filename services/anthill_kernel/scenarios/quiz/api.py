"""The public API of the coordination lab. See docs/lab.md."""

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.contracts.kernel.colonies import ColonySummary
from anthill.contracts.scenarios.quiz import Intervention, QuizPreset, QuizRequest, QuizView
from anthill.detector import Detector
from anthill.detector.lab_export import lab_log
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.colonies.idempotency import IdempotencyKey, IdempotentCreator
from anthill_kernel.operations.colonies.queue import Queue
from anthill_kernel.scenarios.quiz import creation, interventions, views
from anthill_kernel.scenarios.quiz.state import QuizColony, QuizState
from anthill_kernel.scenarios.quiz.transcript import transcript
from anthill_kernel.views.lazy_fold import LazyFold
from anthill_kernel.views.summary import summary
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.media import gives, saved_as
from anthill_kernel.web.paging import Paging

_JSONL, _TEXT = "application/x-ndjson", "text/plain"


def quiz_routes(
    creator: IdempotentCreator, queue: Queue, services: Services, detectors: LazyFold[Detector]
) -> APIRouter:
    router, log, prompts = APIRouter(prefix="/api/v1"), services.log, services.prompts

    @router.get("/quiz/presets")
    @allows("view")
    async def quiz_presets(page: Paging) -> Page[QuizPreset]:
        return page.of(list(creation.presets().values()))

    @router.post("/quizzes", responses={202: {"model": ColonySummary, "description": "It is queued."}})
    @allows("operate")
    async def create_quiz(
        body: QuizRequest,
        caller: Calling,
        response: Response,
        paused: bool = False,
        idempotency_key: IdempotencyKey = None,
    ) -> ColonySummary:
        """Create a quiz and start it. With `paused`, it is held before its first round."""
        await prompts.load()
        request, first = creation.colony_for(body, prompts.caste("contestant"))
        colony = await creator.create(request, caller.owner, idempotency_key, first, body)
        if await queue.start(colony, paused=paused, may_repeat=idempotency_key is not None):
            response.status_code = 202
        return summary(colony)

    @router.get("/colonies/{colony_id}/quiz")
    async def quiz(colony: ColonyDep) -> QuizView:
        """The quiz's settings, board and progress, and whether it is void."""
        return views.view(_quiz(colony))

    @router.post("/colonies/{colony_id}/quiz/interventions")
    async def intervene_in_quiz(body: Intervention, colony: ColonyDep) -> QuizView:
        """Change the board while the quiz runs. The ants are not told."""
        work = _quiz(colony).work
        await colony.decide(lambda: interventions.intervene(colony.state, work, body.kind), cause=None)
        return views.view(colony)

    @router.get("/colonies/{colony_id}/quiz/transcript", **gives(_TEXT, "One line for each thing that happened."))
    async def quiz_transcript(colony: ColonyDep) -> StreamingResponse:
        """The quiz so far, as a text transcript."""
        colony_id, found = colony.state.id, (await detectors.of(_quiz(colony))).fingerprint()
        lines = transcript(colony_id, found, log.read(colony_id, until=colony.state.seq))
        return StreamingResponse(lines, media_type=_TEXT, headers=saved_as(f"{colony_id}.txt"))

    @router.get("/colonies/{colony_id}/quiz/lab.jsonl", **gives(_JSONL, "Its traffic, in the swarm lab's format."))
    async def quiz_lab_file(colony: ColonyDep) -> StreamingResponse:
        """The quiz so far, for tools that read the swarm lab's logs. That format cannot prove a relay."""
        colony_id, found = colony.state.id, (await detectors.of(_quiz(colony))).fingerprint()
        lines = lab_log(found.model, log.read(colony_id, until=colony.state.seq))
        return StreamingResponse(lines, media_type=_JSONL, headers=saved_as(f"{colony_id}.lab.jsonl"))

    return router


def _quiz(colony: AnyColony) -> QuizColony:
    if not isinstance(colony.work, QuizState):
        raise AnthillError(f"Colony {colony.state.id} is no quiz.", "NOT_A_QUIZ", 409)
    return colony
