"""What the detector adds to the API. See docs/lab.md."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from anthill.access import Calling, allows
from anthill.detector import Detector
from anthill.detector.lab_export import lab_log
from anthill.errors import AnthillError
from anthill.signatures import ColonyFingerprint, Fingerprint
from anthill.wire import Page
from anthill_kernel.api import One
from anthill_kernel.archives.writing import event_line
from anthill_kernel.colonies import AnyColony, Colonies
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.media import gives, saved_as
from anthill_kernel.paging import Paging
from anthill_kernel.readings import Readings
from anthill_kernel.scenario import Scenario
from anthill_kernel.services import Services
from anthill_kernel.signatures.transcript import transcript

_JSONL, _TEXT = "application/x-ndjson", "text/plain"
_Latest = Annotated[bool, Query(description="Only the colony of each scenario that was started last.")]


def mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    """None: it must not touch what it measures."""
    return []


def routes(colonies: Colonies, services: Services) -> list[APIRouter]:
    router, log = APIRouter(prefix="/api/v1"), colonies.log
    detectors = Readings(log, Detector)

    async def fingerprint(colony: AnyColony) -> Fingerprint:
        return (await detectors.of(colony)).fingerprint()

    async def of_quiz(colony: AnyColony) -> Fingerprint:
        if colony.state.scenario != "quiz":
            raise AnthillError(f"Colony {colony.state.id} is no quiz.", "NOT_A_QUIZ", 409)
        return await fingerprint(colony)

    @router.get("/signatures")
    @allows("view")
    async def list_signatures(caller: Calling, page: Paging, latest: _Latest = False) -> Page[ColonyFingerprint]:
        """The fingerprints of colonies, newest first, without their chains."""
        ids = (await colonies.ids(caller.may_see))[::-1]
        if latest:
            last_started = {colony.state.id for colony in colonies.latest.values()}
            ids = [colony_id for colony_id in ids if colony_id in last_started]
        shown = [
            ColonyFingerprint(**dict((await detectors.of(colony)).fingerprint(chains=False)), colony_id=colony_id)
            for colony_id in page.cut(ids)
            if (colony := await colonies.find(colony_id))
        ]
        return page.page(shown, len(ids))

    @router.get("/colonies/{colony_id}/signatures")
    async def signatures(colony: One) -> Fingerprint:
        """The eight signatures of coordination so far, and the chain behind each relay."""
        return await fingerprint(colony)

    @router.get("/colonies/{colony_id}/log.jsonl", **gives(_JSONL, "Its events so far, one a line."))
    async def log_file(colony: One) -> StreamingResponse:
        """The log as a file, which `anthill detect` reads."""
        lines = (event_line(event) async for event in log.read(colony.state.id, until=colony.state.seq))
        return StreamingResponse(lines, media_type=_JSONL, headers=saved_as(f"{colony.state.id}.jsonl"))

    @router.get("/colonies/{colony_id}/quiz/transcript", **gives(_TEXT, "One line for each thing that happened."))
    async def quiz_transcript(colony: One) -> StreamingResponse:
        """A quiz so far, for a person to read."""
        colony_id, found = colony.state.id, await of_quiz(colony)
        lines = transcript(colony_id, found, log.read(colony_id, until=colony.state.seq))
        return StreamingResponse(lines, media_type=_TEXT, headers=saved_as(f"{colony_id}.txt"))

    @router.get("/colonies/{colony_id}/quiz/lab.jsonl", **gives(_JSONL, "Its traffic, in the swarm lab's format."))
    async def quiz_lab_file(colony: One) -> StreamingResponse:
        """A quiz so far, for tools that read the swarm lab's logs. That format cannot prove a relay."""
        colony_id, found = colony.state.id, await of_quiz(colony)
        lines = lab_log(found.model, log.read(colony_id, until=colony.state.seq))
        return StreamingResponse(lines, media_type=_JSONL, headers=saved_as(f"{colony_id}.lab.jsonl"))

    return [router]
