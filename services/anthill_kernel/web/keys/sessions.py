"""The dashboard's open sessions and used login links. Each expires with its signature, and no backup has them."""

import asyncio
from weakref import WeakValueDictionary

from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.serving.logins import NEW_LINK, SESSION_DAYS, TICKET_HOURS

_SESSION, _TICKET = "anthill:logins:session:{}", "anthill:logins:ticket:{}"


class Sessions:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._endings = WeakValueDictionary[str, asyncio.Event]()
        self._seen_open = set[str]()
        """So that a page can still show the stack's health while Redis is down."""

    async def open(self, session_id: str, ticket_id: str | None) -> None:
        if ticket_id:
            # Read back which session used the ticket, since a write whose response was lost is sent again.
            await self._redis.set(_TICKET.format(ticket_id), session_id, nx=True, ex=TICKET_HOURS * 3600 + 60)
            if await self._redis.get(_TICKET.format(ticket_id)) != session_id:
                raise AnthillError(f"That link has been used, and a link works once. {NEW_LINK}", "LINK_USED", 403)
        await self._redis.set(_SESSION.format(session_id), "", ex=SESSION_DAYS * 86_400)

    async def require_open(self, session_id: str) -> None:
        if session_id not in self._seen_open:
            ended = self.ending(session_id)
            if not await self._redis.exists(_SESSION.format(session_id)) or ended.is_set():
                raise AnthillError(f"This session has ended. {NEW_LINK}", "SESSION_ENDED", 401)
            self._seen_open.add(session_id)

    async def end(self, session_id: str) -> None:
        await self._redis.delete(_SESSION.format(session_id))
        self._seen_open.discard(session_id)
        self.ending(session_id).set()

    def ending(self, session_id: str) -> asyncio.Event:
        """Set when the session ends. Get it before looking the session up, so that no ending is missed."""
        return self._endings.setdefault(session_id, asyncio.Event())
