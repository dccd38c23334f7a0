"""The public API: listing, reading and stopping colonies, and their events and results. See docs/api.md."""

from collections.abc import AsyncIterator
from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Response
from sse_starlette import EventSourceResponse, ServerSentEvent

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.workspaces import FileChange
from anthill.contracts.kernel import colonies as api
from anthill.contracts.kernel.queue import ColonyMetrics
from anthill.contracts.kernel.transcripts import TurnTranscript
from anthill.contracts.turn.models import TurnId
from anthill.events import Event
from anthill.serving.access import Calling, allows
from anthill.store.event_log import MAX_SEQ
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.commits.squashing import result_commit
from anthill_kernel.operations.colonies import log_reports
from anthill_kernel.views.summary import live_view, result, summary
from anthill_kernel.views.transcript import transcript
from anthill_kernel.web.deps import ColoniesDep, ColonyDep
from anthill_kernel.web.media import gives
from anthill_kernel.web.paging import Paging

router = APIRouter(prefix="/api/v1/colonies")


_Types = Annotated[list[str] | None, Query(alias="type", max_length=100, description="Only events of these types.")]
_Mail = Annotated[bool, Query(description="With the commit's author and message, for `git am`.")]
_After = Annotated[int, Query(ge=0, le=MAX_SEQ, description="Only the parts whose `seq` is greater.")]


async def _commits(colony: AnyColony, workspace: WorkspaceClient) -> tuple[str, str]:
    base, commit = colony.work.standing().base, await result_commit(colony, workspace)
    if not (base and commit):
        raise AnthillError(f"Colony {colony.state.id} has no source.", "INVALID_TRANSITION", 409)
    return base, commit


@router.get("")
@allows("view")
async def list_colonies(colonies: ColoniesDep, caller: Calling, page: Paging) -> Page[api.ColonySummary]:
    """Newest first."""
    ids = (await colonies.ids(caller.may_see))[::-1]
    found = [await colonies.find(colony_id) for colony_id in page.cut(ids)]
    return page.page([summary(colony) for colony in found if colony], len(ids))


@router.get("/{colony_id}")
async def state(colony: ColonyDep, colonies: ColoniesDep) -> api.ColonyView:
    return await live_view(colony, colonies.turn_services.proxy)


@router.post("/{colony_id}/stop")
async def stop(colony: ColonyDep, colonies: ColoniesDep) -> api.Transition:
    """Cancel its model calls, and end it with the best work so far."""
    await colonies.stop(colony)
    return api.Transition(status="stopping", colony_id=colony.state.id)


@router.get(
    "/{colony_id}/events",
    **gives("text/event-stream", "Each message's `data` is an event, and its `id` is that event's `seq`."),
)
async def events(
    colony: ColonyDep, colonies: ColoniesDep, last_event_id: Annotated[int, Header(ge=0, le=2**53)] = 0
) -> Response:
    """The log, as server-sent events: from the start or after `Last-Event-ID`, until the colony ends."""

    async def stream() -> AsyncIterator[ServerSentEvent]:
        async for event in colony.follow(last_event_id, past_end=False):
            yield ServerSentEvent(event.model_dump_json(), id=str(event.seq), event=event.type, sep="\n")

    return EventSourceResponse(stream(), sep="\n")


@router.get("/{colony_id}/timeline")
async def timeline(colony: ColonyDep, colonies: ColoniesDep, page: Paging, types: _Types = None) -> Page[Event]:
    """Its log, oldest first."""
    return await log_reports.timeline(colonies.log, colony.state, types or (), page)


@router.get("/{colony_id}/metrics")
async def colony_metrics(colony: ColonyDep, colonies: ColoniesDep) -> ColonyMetrics:
    """Where its time, tokens and attempts went."""
    return await log_reports.metrics(colonies.log, colony.state)


@router.get("/{colony_id}/bodies/{name}")
async def body(colony: ColonyDep, name: str, colonies: ColoniesDep) -> Response:
    """A prompt, reply or check result that an event refers to."""
    return Response(await colonies.log.body(colony.state.id, name), media_type="application/json")


@router.get("/{colony_id}/turns/{turn_id}/transcript")
async def turn_transcript(
    colony: ColonyDep, turn_id: TurnId, colonies: ColoniesDep, after: _After = 0
) -> TurnTranscript:
    """A turn's whole conversation so far: its prompt, each reply and result, the gate's answers and guidance."""
    return await transcript(colonies.log, colony.state.id, turn_id, after)


@router.get("/{colony_id}/results")
async def results(colony: ColonyDep, colonies: ColoniesDep) -> api.ColonyResult:
    return await result(colony, colonies.workspace(colony.state.id))


@router.get("/{colony_id}/results/files")
async def changed_files(colony: ColonyDep, colonies: ColoniesDep, page: Paging) -> Page[FileChange]:
    """The files that the colony changed. `/workspace/file` gives their text."""
    return page.of((await result(colony, colonies.workspace(colony.state.id))).diff_stat)


@router.get("/{colony_id}/results/bundle", **gives("application/x-git-bundle", "A git bundle."))
async def bundle(colony: ColonyDep, colonies: ColoniesDep) -> Response:
    """A git bundle of the colony's branch. It needs the source's repository if that was a bundle; else it clones."""
    _, commit = await _commits(colony, workspace := colonies.workspace(colony.state.id))
    return Response(await workspace.bundle(commit), media_type="application/x-git-bundle")


@router.get("/{colony_id}/results/patch", **gives("text/x-diff", "A patch in git's format."))
async def patch(
    colony: ColonyDep, colonies: ColoniesDep, since: Literal["origin", "base"] = "origin", mail: _Mail = False
) -> Response:
    """All changes to the user's files, as one patch. With `since=base`, only what this colony's own ants changed."""
    base, commit = await _commits(colony, workspace := colonies.workspace(colony.state.id))
    start = (since == "origin" and colony.work.standing().origin) or base
    diff = await (workspace.mail if mail else workspace.patch)(start, commit)
    return Response(diff, media_type="text/x-diff")
