"""Admission control for one back end: by slots, tokens in flight and rate limits, round-robin between colonies."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Admission:
    def __init__(self, requests: int | None = None, tokens: int | None = None, seconds: float = 60) -> None:
        """Allows at most `requests` requests and `tokens` tokens in any `seconds`."""
        self.slots: int | None = None
        self.pool: int | None = None
        """Tokens that the calls in flight share."""
        self.calls = self.tokens = 0
        self._max_requests, self._max_tokens, self._seconds = requests, tokens, seconds
        self._sent = deque[tuple[float, int]]()
        self._sent_tokens = 0
        self._queues: dict[str, deque[tuple[asyncio.Future[None], int]]] = {}
        self._timer: asyncio.TimerHandle | None = None

    @property
    def counts_tokens(self) -> bool:
        return bool(self.pool or self._max_tokens)

    def has_room(self, tokens: int) -> bool:
        return not self._queues and self._fits(tokens) and not self.delay(tokens)

    def delay(self, tokens: int) -> float:
        """Seconds until the rate limits allow such a call. One that is larger than the limit goes alone."""
        start = time.monotonic() - self._seconds
        while self._sent and self._sent[0][0] <= start:
            self._sent_tokens -= self._sent.popleft()[1]
        requests, total, delay = len(self._sent) + 1, self._sent_tokens + tokens, 0.0
        for sent_at, sent in self._sent:
            if requests <= (self._max_requests or requests) and total <= (self._max_tokens or total):
                break
            requests, total, delay = requests - 1, total - sent, sent_at - start
        return delay

    @asynccontextmanager
    async def enter(self, colony: str, tokens: int) -> AsyncIterator[None]:
        if self.has_room(tokens):
            self._take(tokens)
        else:
            await self._wait(colony, tokens)
        try:
            yield
        finally:
            self._leave(tokens)

    async def _wait(self, colony: str, tokens: int) -> None:
        ticket = asyncio.get_running_loop().create_future()
        self._queues.setdefault(colony, deque()).append((ticket, tokens))
        self._admit()
        try:
            await ticket
        except asyncio.CancelledError:
            if ticket.cancelled():
                self._admit()  # those behind it may fit
            else:
                self._leave(tokens)
            raise

    def _admit(self) -> None:
        """A call that does not fit blocks the rest, or small calls would starve a large one."""
        if self._timer:
            self._timer.cancel()
        while self._queues:
            colony, queue = next(iter(self._queues.items()))
            ticket, tokens = queue[0]
            if not ticket.cancelled():
                if not self._fits(tokens):
                    return
                if delay := self.delay(tokens):
                    self._timer = asyncio.get_running_loop().call_later(delay, self._admit)
                    return
                self._take(tokens)
                ticket.set_result(None)
            queue.popleft()
            del self._queues[colony]
            if queue:
                self._queues[colony] = queue  # at the back

    def _fits(self, tokens: int) -> bool:
        is_full = self.calls >= (self.slots or self.calls + 1) or (self.pool and self.tokens + tokens > self.pool)
        return not (self.calls and is_full)

    def _take(self, tokens: int) -> None:
        self.calls, self.tokens = self.calls + 1, self.tokens + tokens
        if self._max_requests or self._max_tokens:
            self._sent.append((time.monotonic(), tokens))
            self._sent_tokens += tokens

    def _leave(self, tokens: int) -> None:
        self.calls, self.tokens = self.calls - 1, self.tokens - tokens
        self._admit()
