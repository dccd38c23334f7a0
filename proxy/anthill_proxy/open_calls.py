"""Tracks ants' open model calls for the live view. A partial reply is assembled only on request."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.models import LiveReply
from anthill_proxy.meter import Meter
from anthill_proxy.providers.keys import Redactor

_SHOWN_CHARACTERS = 2**16
_CLOSING_SECONDS = 1


@dataclass(frozen=True)
class Request:
    """A request that has been sent to the model server."""

    meter: Meter
    prefill: str
    key: str = field(repr=False)
    is_agent: bool = False
    """Most of an agent's reply is reasoning and tool calls, so those are shown too."""


@dataclass(eq=False)
class OpenCall:
    request: Request | None = None
    """None while the call waits for a slot, a limit, or its next try."""
    closed: asyncio.Event = field(default_factory=asyncio.Event)

    def reply(self) -> LiveReply:
        if (request := self.request) is None:
            return LiveReply(state="queued")
        if not request.meter.characters:
            return LiveReply(state="reading")
        shown = request.meter.all_written if request.is_agent else request.meter.text
        written, prefill = Redactor(request.key).unfinished(shown), request.prefill
        text = prefill if prefill.startswith(written) else prefill + written.removeprefix(prefill)  # it may be echoed
        return LiveReply(state="writing", text=text[-_SHOWN_CHARACTERS:])


class OpenCalls:
    def __init__(self) -> None:
        self._grants: dict[OpenCall, Grant] = {}
        self._steps = WeakValueDictionary[tuple[str, str], asyncio.Lock]()

    @property
    def ants(self) -> list[str]:
        return sorted({grant.ant_id for grant in self._grants.values()})

    @contextmanager
    def tracking(self, call: OpenCall, grant: Grant) -> Iterator[None]:
        self._grants[call] = grant
        try:
            yield
        finally:
            del self._grants[call]
            call.closed.set()

    def step_lock(self, colony_id: str, step: str) -> asyncio.Lock:
        """A disconnected cell may leave its call running. The turn's next delivery waits, and gets that reply."""
        return self._steps.setdefault((colony_id, step), asyncio.Lock())

    def reply(self, colony_id: str, turn_id: str) -> LiveReply:
        call = self._latest(colony_id, turn_id)
        return call.reply() if call else LiveReply(state="idle")

    async def wait_closed(self, colony_id: str, turn_id: str) -> None:
        """Waits briefly for a turn's call to close. A cancelled turn's call closes, and is charged, a moment later."""
        if call := self._latest(colony_id, turn_id):
            with suppress(TimeoutError):
                await asyncio.wait_for(call.closed.wait(), _CLOSING_SECONDS)

    def _latest(self, colony_id: str, turn_id: str) -> OpenCall | None:
        calls = reversed(self._grants.items())
        return next((call for call, grant in calls if (grant.colony_id, grant.turn_id) == (colony_id, turn_id)), None)
