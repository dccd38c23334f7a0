"""Middleware that closes a WebSocket or an event stream when its key is revoked or its session ends."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from anthill.base.cancelling import cancel, raise_if_cancelled
from anthill.contracts.kernel.keys import ACTING_HEADER, KEY_PREFIX
from anthill.serving.access import credential_of
from anthill.serving.logins import SESSION_HEADER
from anthill_kernel.web.keys.sessions import Sessions
from anthill_kernel.web.keys.store import KeyStore, id_of


class EndRevokedStreams:
    """A stream is authorised once and may last for days. Other requests finish, so that no change is half made."""

    def __init__(self, app: ASGIApp, keys: KeyStore, sessions: Sessions) -> None:
        self._app = app
        self._keys = keys
        self._sessions = sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (endings := self._endings(HTTPConnection(scope))):
            return await self._app(scope, receive, send)
        close_message = asyncio.Future[Message]()

        async def watched(message: Message) -> None:
            await send(message)
            if last := _close_message_for(message):
                close_message.set_result(last)

        async def cut(ending: asyncio.Event) -> None:
            await ending.wait()
            await asyncio.shield(close_message)
            cancel(serving)

        serving = asyncio.ensure_future(self._app(scope, receive, watched))
        cutting = [asyncio.create_task(cut(ending)) for ending in endings]
        try:
            await serving
        except asyncio.CancelledError:
            raise_if_cancelled()
            with suppress(OSError, RuntimeError):  # it ended by itself at the same moment
                await send(close_message.result())
        finally:
            for task in cutting:
                task.cancel()

    def _endings(self, connection: HTTPConnection) -> list[asyncio.Event]:
        endings = [self._keys.revocation(key_id)] if (key_id := _claimed_key(connection)) else []
        if session_id := connection.headers.get(SESSION_HEADER):
            endings.append(self._sessions.ending(session_id))
        return endings


def _claimed_key(connection: HTTPConnection) -> str | None:
    """The guard checks the claim. A key cannot act as another, so its own id comes first."""
    given = credential_of(connection)
    return id_of(given) if given.startswith(KEY_PREFIX) else connection.headers.get(ACTING_HEADER)


def _close_message_for(message: Message) -> Message | None:
    """If `message` opens a stream, the message that closes it."""
    if message["type"] == "websocket.accept":
        return {"type": "websocket.close", "code": 1008, "reason": "The key was revoked, or the session ended."}
    if message["type"] == "http.response.start" and "event-stream" in Headers(scope=message).get("content-type", ""):
        return {"type": "http.response.body"}
    return None
