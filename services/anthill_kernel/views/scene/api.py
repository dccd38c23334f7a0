"""The routes from which the dashboard reads scenes and frames. They are internal: they change with the page."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query, Response, WebSocket, WebSocketDisconnect
from pydantic_core import to_json
from sse_starlette import EventSourceResponse, ServerSentEvent

from anthill.base.cancelling import cancel
from anthill.base.errors import AnthillError
from anthill.base.wire import ColonyId
from anthill.store.event_log import MAX_SEQ, EventLog
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.views.scene.editor import snapshot
from anthill_kernel.views.scene.lines import line_of
from anthill_kernel.views.scene.scenes import Scenes
from anthill_kernel.web.sockets import send_all

_PREFIX = "/api/v1/colonies/{colony_id}/_farm"
_MOST_CAUSES = 30

Seq = Annotated[int, Query(ge=0, le=MAX_SEQ)]


def farm_routes(colonies: Colonies, scenes: Scenes) -> APIRouter:
    router, log = APIRouter(prefix=_PREFIX, include_in_schema=False), colonies.log

    @router.get("/scene")
    async def scene(colony_id: ColonyId, at: Annotated[int, Query(ge=1, le=MAX_SEQ)] = MAX_SEQ) -> Response:
        found = await scenes.at(colony_id, at)
        if not found.colony.seq:
            await colonies.get(colony_id)  # raises 404 if there is no such colony
        return _json(snapshot(found))

    @router.get("/frames")
    async def frames(colony_id: ColonyId, after: Seq, limit: Annotated[int, Query(ge=1, le=5000)]) -> Response:
        page = await scenes.frames(colony_id, after, log.read(colony_id, after, until=after + limit))
        return _json(f"[{','.join([frame async for _, frame in page])}]")

    @router.get("/events")
    async def events(colony_id: ColonyId, after: Seq, limit: Annotated[int, Query(ge=1, le=5000)]) -> Response:
        page = log.read(colony_id, after, until=after + limit)
        return _json(to_json([{"event": event, "line": line_of(event)} async for event in page]))

    @router.get("/causes")
    async def causes(colony_id: ColonyId, of: Annotated[int, Query(ge=1, le=MAX_SEQ)]) -> Response:
        return _json(to_json(await _chain(log, colony_id, of)))

    @router.get("/feed")
    async def feed(colony_id: ColonyId, last_event_id: Annotated[int, Header(ge=0, le=MAX_SEQ)] = 0) -> Response:
        live = (await colonies.get(colony_id)).follow(last_event_id)
        frames = await scenes.frames(colony_id, last_event_id, live)
        return EventSourceResponse(
            (ServerSentEvent(frame, id=str(seq), sep="\n") async for seq, frame in frames), sep="\n"
        )

    return router


def farm_sockets(colonies: Colonies, scenes: Scenes) -> APIRouter:
    router = APIRouter(prefix=_PREFIX)

    @router.websocket("/feed")
    async def feed(socket: WebSocket, colony_id: ColonyId, after: Seq = 0) -> None:
        live = (await colonies.get(colony_id)).follow(after)
        frames = await scenes.frames(colony_id, after, live)
        await socket.accept()

        async def send() -> None:
            await send_all(socket, (frame async for _, frame in frames))
            with suppress(WebSocketDisconnect, RuntimeError):  # the colony was destroyed, or the viewer has gone
                await socket.close()

        async with asyncio.TaskGroup() as group:
            sending = group.create_task(send())
            await socket.receive()  # a viewer sends nothing, so this waits for it to disconnect
            cancel(sending)

    return router


async def _chain(log: EventLog, colony_id: str, seq: int | None) -> list[dict[str, Any]]:
    """The event, its cause, that one's cause, and so on."""
    chain: list[dict[str, Any]] = []
    while seq and len(chain) < _MOST_CAUSES:
        found = [event async for event in log.read(colony_id, seq - 1, until=seq)]
        if not found:
            raise AnthillError(f"Colony {colony_id} has no event {seq}.", "EVENT_NOT_FOUND", 404)
        chain.append({"event": found[0], "line": line_of(found[0])})
        seq = found[0].cause
    return chain


def _json(body: str | bytes) -> Response:
    return Response(body, media_type="application/json")
