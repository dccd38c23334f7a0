"""A fold that is computed on demand. For each loaded colony, it reads only the events that it has not seen."""

import asyncio
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar
from weakref import WeakKeyDictionary

from anthill.events import Event
from anthill.store.event_log import EventLog
from anthill_kernel.engine.colonies import AnyColony

_MARK_EVERY = 2000


class Fold(Protocol):
    def apply(self, event: Event) -> object: ...


F = TypeVar("F", bound=Fold)


@dataclass
class _Reading(Generic[F]):
    fold: F
    seq: int = 0
    marks: list[F] = field(default_factory=list)
    """Periodic copies of the fold, from which to rewind."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class LazyFold(Generic[F]):
    def __init__(self, log: EventLog, begin: Callable[[], F], *, marked: bool = False) -> None:
        """With `marked`, periodic copies make `at` quick anywhere in a long log."""
        self._log = log
        self._begin = begin
        self._marked = marked
        self._readings = WeakKeyDictionary[AnyColony, _Reading[F]]()

    async def of(self, colony: AnyColony) -> F:
        """The fold is shared, so take what is needed from it before the next `await`."""
        reading = self._readings.setdefault(colony, _Reading(self._begin()))
        async with reading.lock:
            async for event in self._log.read(colony.state.id, reading.seq, until=colony.state.seq):
                reading.fold.apply(event)
                reading.seq = event.seq
                if self._marked and event.seq % _MARK_EVERY == 0:
                    reading.marks.append(deepcopy(reading.fold))
            return reading.fold

    async def at(self, colony: AnyColony, seq: int) -> F:
        """Just after that event, or after the last if the log is shorter."""
        latest, reading = await self.of(colony), self._readings[colony]
        if seq >= reading.seq:
            return latest
        marks = reading.marks[: seq // _MARK_EVERY]
        fold = deepcopy(marks[-1]) if marks else self._begin()
        async for event in self._log.read(colony.state.id, len(marks) * _MARK_EVERY, until=seq):
            fold.apply(event)
        return fold
