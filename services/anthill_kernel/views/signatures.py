"""The routes for colonies' coordination signatures, and for a log as a file. See docs/lab.md."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from anthill.base.wire import Page
from anthill.contracts.kernel.signatures import ColonyFingerprint, Fingerprint
from anthill.detector import Detector
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.views.lazy_fold import LazyFold
from anthill_kernel.views.log_lines import event_line
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.media import gives, saved_as
from anthill_kernel.web.paging import Paging

_JSONL = "application/x-ndjson"
_Latest = Annotated[bool, Query(description="Only the colony of each scenario that was started last.")]


def signature_routes(colonies: Colonies, detectors: LazyFold[Detector]) -> APIRouter:
    router, log = APIRouter(prefix="/api/v1"), colonies.log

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
    async def signatures(colony: ColonyDep) -> Fingerprint:
        """The eight signatures of coordination so far, and the chain behind each relay."""
        return (await detectors.of(colony)).fingerprint()

    @router.get("/colonies/{colony_id}/log.jsonl", **gives(_JSONL, "Its events so far, one a line."))
    async def log_file(colony: ColonyDep) -> StreamingResponse:
        """The log as a file, which `anthill detect` reads."""
        lines = (event_line(event) async for event in log.read(colony.state.id, until=colony.state.seq))
        return StreamingResponse(lines, media_type=_JSONL, headers=saved_as(f"{colony.state.id}.jsonl"))

    return router
