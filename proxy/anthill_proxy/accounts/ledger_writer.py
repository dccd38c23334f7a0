"""Sends the ledger's steps to Redis in order and in batches, and renews this process's leases."""

import asyncio
import logging
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any

import orjson
from redis.asyncio import Redis

_MAX_BATCH = 256
_LINGER_SECONDS = 0.005

logger = logging.getLogger(__name__)


class LedgerWriter:
    """Steps that arrive during one round trip go in the next batch, and so share one wait for Redis's fsync."""

    def __init__(self, redis: Redis, lease_seconds: int) -> None:
        self.leases: set[str] = set()
        self._script = redis.register_script(files(__package__).joinpath("ledger.lua").read_text())
        self._lease_seconds = lease_seconds
        self._renew_every = lease_seconds / 4
        self._steps: list[tuple[bytes, asyncio.Future[Any]]] = []
        self._due = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._task: asyncio.Task[None] | None = None

    def send(self, step: dict[str, Any], *, urgent: bool = True) -> asyncio.Future[Any]:
        """The step runs even if its future is cancelled. One that is not urgent waits briefly to join a batch."""
        loop = asyncio.get_running_loop()
        answer = loop.create_future()
        self._steps.append((orjson.dumps(step), answer))
        if urgent:
            self._due.set()
        elif self._timer is None:
            self._timer = loop.call_later(_LINGER_SECONDS, self._due.set)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        return answer

    async def _run(self) -> None:
        """Sends batches and renews leases. Returns when a renewal is due and there are no steps or leases."""
        renewal = time.monotonic() + self._renew_every
        while True:
            if not self._due.is_set():
                with suppress(TimeoutError):
                    async with asyncio.timeout(renewal - time.monotonic()):
                        await self._due.wait()
            if time.monotonic() >= renewal:
                if not (self._steps or self.leases):
                    return
                renewal = time.monotonic() + self._renew_every
                self.send({"step": "renew", "calls": list(self.leases)}).cancel()
                self._steps.insert(0, self._steps.pop())  # ahead of any step that would find them expired
            if self._due.is_set():
                await self._send_batch()

    async def _send_batch(self) -> None:
        batch, self._steps = self._steps[:_MAX_BATCH], self._steps[_MAX_BATCH:]
        if not self._steps:
            self._due.clear()
            if self._timer:
                self._timer.cancel()
                self._timer = None
        try:
            results = await self._script(args=[self._lease_seconds, *(step for step, _ in batch)])
        except Exception as error:
            logger.error("Redis did not take the ledger's steps: %s", error)
            for _, answer in batch:
                if not answer.done():
                    answer.set_exception(error)
                    answer.exception()  # marks it as retrieved: it is logged, and nobody may await it
            return
        for (_, answer), result in zip(batch, results, strict=True):
            if not answer.done():
                answer.set_result(result)
