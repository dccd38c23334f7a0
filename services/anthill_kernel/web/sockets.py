"""/api/v1/ws/events: the logs of several colonies over one WebSocket."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import ConfigDict, Field, ValidationError

from anthill.base.cancelling import cancel
from anthill.base.errors import AnthillError
from anthill.base.wire import ColonyId, Wire
from anthill.contracts.kernel.keys import Caller
from anthill.events import Event
from anthill.serving.access import Calling, allows
from anthill.store.event_log import MAX_SEQ
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.web.keys.guard import colony_for

MAX_SUBSCRIPTIONS = 64


class _Command(Wire):
    model_config = ConfigDict(extra="forbid")

    type: Literal["subscribe", "unsubscribe", "ping"]
    colony_id: ColonyId | None = None
    after: int = Field(0, ge=0, le=MAX_SEQ)


def event_sockets(colonies: Colonies) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    @router.websocket("/ws/events")
    @allows("view")
    async def events(socket: WebSocket, caller: Calling) -> None:
        await socket.accept()
        await _Subscriber(socket, caller, colonies).serve()

    return router


class _Subscriber:
    def __init__(self, socket: WebSocket, caller: Caller, colonies: Colonies) -> None:
        self._socket = socket
        self._caller = caller
        self._colonies = colonies
        self._feeds: dict[str, asyncio.Task[None]] = {}

    async def serve(self) -> None:
        async with asyncio.TaskGroup() as feeds:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                await self._receive(message.get("text") or message.get("bytes") or "", feeds)
            for feed in self._feeds.values():
                cancel(feed)

    async def _receive(self, message: str | bytes, feeds: asyncio.TaskGroup) -> None:
        try:
            command = _Command.model_validate_json(message)
            await self._execute(command, feeds)
        except ValidationError as error:
            cause = error.errors()[0]
            detail = f"{'.'.join(map(str, cause['loc'])) or 'message'}: {cause['msg']}"
            await self._send(type="error", colony_id=None, error_code="INVALID_REQUEST", detail=detail)
        except AnthillError as error:
            await self._send(type="error", colony_id=command.colony_id, error_code=error.code, detail=str(error))

    async def _execute(self, command: _Command, feeds: asyncio.TaskGroup) -> None:
        if command.type == "ping":
            return await self._send(type="pong")
        if command.colony_id is None:
            raise AnthillError("colony_id: Field required")
        await self._drop(command.colony_id)
        if command.type == "unsubscribe":
            return await self._send(type="unsubscribed", colony_id=command.colony_id)
        if len(self._feeds) >= MAX_SUBSCRIPTIONS:
            raise AnthillError(f"A socket follows at most {MAX_SUBSCRIPTIONS} colonies.", "TOO_MANY_SUBSCRIPTIONS")
        log = (await colony_for(self._caller, self._colonies, command.colony_id)).follow(command.after)
        await self._send(type="subscribed", colony_id=command.colony_id)
        self._feeds[command.colony_id] = feeds.create_task(send_all(self._socket, self._feed(command.colony_id, log)))
        return None

    async def _feed(self, colony_id: str, log: AsyncIterator[Event]) -> AsyncIterator[str]:
        async for event in log:
            yield event.model_dump_json()
        self._feeds.pop(colony_id, None)
        gone = {"error_code": "COLONY_NOT_FOUND", "detail": f"Colony {colony_id} was destroyed."}
        yield json.dumps({"type": "error", "colony_id": colony_id, **gone})

    async def _drop(self, colony_id: str) -> None:
        if feed := self._feeds.pop(colony_id, None):
            cancel(feed)
            await asyncio.wait([feed])

    async def _send(self, **message: str | None) -> None:
        with suppress(WebSocketDisconnect):
            await self._socket.send_json(message)


async def send_all(socket: WebSocket, messages: AsyncIterator[str]) -> None:
    with suppress(WebSocketDisconnect):
        async for message in messages:
            await socket.send_text(message)
