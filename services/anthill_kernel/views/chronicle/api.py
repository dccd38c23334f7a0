"""The chronicle's routes. See docs/dashboard.md."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from anthill.contracts.kernel.chronicle import Chronicle
from anthill.store.event_log import MAX_SEQ, EventLog
from anthill_kernel.views.chronicle.markdown import as_markdown
from anthill_kernel.views.chronicle.newspaper import Newspaper, Reporters
from anthill_kernel.views.lazy_fold import LazyFold
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.media import gives, saved_as

_MARKDOWN = "text/markdown"
_Seq = Annotated[int | None, Query(ge=1, le=MAX_SEQ, description="As it would have read just after this event.")]


def chronicle_routes(log: EventLog, reporters: Reporters) -> APIRouter:
    router = APIRouter(prefix="/api/v1/colonies/{colony_id}")
    papers = LazyFold(log, partial(Newspaper, reporters), marked=True)

    @router.get("/chronicle")
    async def chronicle(colony: ColonyDep, seq: _Seq = None) -> Chronicle:
        """Its log as a newspaper, in which each story cites its events. No model is called."""
        return (await papers.at(colony, seq or MAX_SEQ)).edition(colony.state.id)

    @router.get("/chronicle.md", **gives(_MARKDOWN, "The chronicle, in which all that was logged is escaped."))
    async def chronicle_file(colony: ColonyDep, seq: _Seq = None) -> Response:
        """The same newspaper, as Markdown."""
        text = as_markdown(await chronicle(colony, seq))
        return Response(text, media_type=_MARKDOWN, headers=saved_as(f"{colony.state.id}.md"))

    return router
