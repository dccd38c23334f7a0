"""`Colony` records events and keeps its state in step with its log. Only a recorded event changes that state."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from prometheus_client import Counter
from pydantic import BaseModel
from redis.exceptions import RedisError

from anthill.base.cancelling import cancel, raise_if_cancelled
from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.events import Event, Payload
from anthill.events.build import SourceReceived
from anthill.events.colony import ColonyCreated, ColonyDelayed, ColonyEnded
from anthill.selection.wire import LeftOut
from anthill.store.event_log import EventLog
from anthill_kernel.state.approvals import ApprovalsState
from anthill_kernel.state.castes import CastesState
from anthill_kernel.state.core import ColonyState
from anthill_kernel.state.documents import DocumentsState
from anthill_kernel.state.governance import GovernanceState
from anthill_kernel.state.memory import MemoryState
from anthill_kernel.state.society import TiesState

_SNAPSHOT_EVERY = 200
_EVENTS = Counter("anthill_events", "Events that were recorded.", ["type"])


class Standing(Wire):
    """A colony's commits and its check's result, if it has either."""

    base: str | None = None
    head: str | None = None
    passing: int = 0
    failing: list[str] = []
    flaky: list[str] = []
    origin: str | None = None
    """The commit that holds the user's files."""
    left_out: list[LeftOut] = []
    subjects: list[str] = []
    """Of the latest commits in the user's repository."""
    summary: str = ""
    """What an agent last said of the work that is merged."""
    merged_at: float = 0
    own_check: str | None = None
    """The command that runs the tests which the colony wrote."""

    def moved_to(self, base: str) -> SourceReceived:
        """The event for starting from `base`, which has more work on top of the same user's files."""
        return SourceReceived(base=base, origin=self.origin, left_out=self.left_out, subjects=self.subjects)


class Work(BaseModel):
    """A scenario's own fold over the same events."""

    takes_hints: ClassVar[bool] = True
    """Whether an operator may add to its prompts."""

    @property
    def waits_for_model(self) -> bool:
        """If false, its rounds and its judge begin before the model is found."""
        return True

    def apply(self, event: Event) -> None:
        raise NotImplementedError

    def standing(self) -> Standing:
        return Standing()


W = TypeVar("W", bound=Work)
B = TypeVar("B", bound=Wire)
T = TypeVar("T")
Cause = int | Callable[[Payload], int | None] | None
"""An event's `seq`, or a function that gives each payload its own."""


class Folds(BaseModel):
    """The mechanisms' own folds over the same events."""

    approvals: ApprovalsState = ApprovalsState()
    castes: CastesState = CastesState()
    documents: DocumentsState = DocumentsState()
    governance: GovernanceState = GovernanceState()
    memory: MemoryState = MemoryState()
    ties: TiesState = TiesState()


class _Snapshot(BaseModel):
    state: ColonyState
    work: dict[str, Any]
    folds: Folds = Folds()


class Colony(Generic[W]):
    def __init__(self, log: EventLog, state: ColonyState, work: W) -> None:
        self.state = state
        self.work = work
        self.folds = Folds()
        self.on_event: Callable[[Colony[W], Event], None] = lambda _colony, _event: None
        """Called with each recorded event, once that is applied to the state."""
        self.gone = False
        """The colony has been destroyed. Nothing more is recorded."""
        self._log = log
        self._writing = asyncio.Lock()
        self._delayed_at = 0
        self._in_doubt = False
        """An append failed. It may still be in the log, if only the response was lost."""
        self._changed = asyncio.Event()

    @classmethod
    async def create(
        cls, log: EventLog, colony_id: str, created: ColonyCreated, work: type[W], *first: Payload
    ) -> Self:
        """`first` is recorded together with its creation."""
        event = Event(colony_id=colony_id, seq=1, ts=time.time(), cause=None, payload=created)
        rest = [event.model_copy(update={"seq": seq, "cause": 1, "payload": one}) for seq, one in enumerate(first, 2)]
        await log.append([event, *rest])
        colony = cls(log, _first_state(event, created), work())
        for later in rest:
            colony._apply(later)
        return colony

    @classmethod
    async def load(
        cls, log: EventLog, colony_id: str, works: Mapping[str, type[W]], *, afresh: bool = False
    ) -> Self | None:
        """`works` has each scenario's fold. With `afresh`, the whole log is read in place of its snapshot."""
        colony = None
        if not afresh and (saved := await log.snapshot(colony_id)):
            snapshot = _Snapshot.model_validate_json(saved)
            colony = cls(log, snapshot.state, works[snapshot.state.scenario].model_validate(snapshot.work))
            colony.folds = snapshot.folds
        async for event in log.read(colony_id, colony.state.seq if colony else 0):
            if colony:
                colony._apply(event)
            elif isinstance(event.payload, ColonyCreated):
                colony = cls(log, _first_state(event, event.payload), works[event.payload.scenario]())
        return colony

    async def record(self, *payloads: Payload, cause: Cause) -> None:
        await self.decide(lambda: payloads, cause=cause)

    async def decide(self, decision: Callable[[], Sequence[Payload]], *, cause: Cause) -> bool:
        """Record what `decision` returns, all or nothing. No other event can come between the two.

        The first event is the cause of those of other types. Returns whether there was anything to record.
        """
        # Shielded: a caller that is cancelled must not leave an event in the log and out of the state.
        return await asyncio.shield(self._decide(decision, cause))

    async def until(self, condition: Callable[[], object]) -> None:
        raise_if_cancelled()
        while not condition():
            await self._changed.wait()

    def wake(self) -> None:
        """Make `until` check its conditions again. Events do this by themselves; a scenario's clock must call it."""
        self._changed.set()
        self._changed = asyncio.Event()

    async def written(self) -> None:
        """Wait for any decision that is being recorded."""
        async with self._writing:
            pass

    async def ended(self) -> None:
        await self.until(lambda: self.state.ending or self.gone)

    async def reached(self, seq: int) -> None:
        await self.until(lambda: self.state.seq >= seq)

    async def follow(self, after: int, *, past_end: bool = True) -> AsyncIterator[Event]:
        """Yield the events after `after`, read from the log, so a slow reader blocks nobody and misses nothing.

        It never runs ahead of the state. A colony that has ended can be extended, so by default this stops only when
        the colony is destroyed. With `past_end=False`, it also stops when the colony ends.
        """
        while True:
            await self.until(lambda: self.gone or self.state.seq > after or (self.state.ending and not past_end))  # noqa: B023
            if self.gone or self.state.seq <= after:
                return
            async for event in self._log.read(self.state.id, after, until=self.state.seq):
                after = event.seq
                yield event

    async def unless(self, condition: Callable[[], object], work: Coroutine[Any, Any, T]) -> T | None:
        """Do `work`, but cancel it and return None as soon as `condition` holds."""
        tasks = (asyncio.create_task(work), asyncio.create_task(self.until(condition)))
        try:
            raise_if_cancelled()
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                cancel(task)
            await asyncio.wait(tasks)
        return None if tasks[0].cancelled() else tasks[0].result()

    async def note_delay(self, detail: str) -> None:
        """Record `colony.delayed`, unless it is already the latest event."""

        def delayed() -> list[Payload]:
            if self._delayed_at == self.state.seq:
                return []
            self._delayed_at = self.state.seq + 1
            return [ColonyDelayed(detail=detail)]

        await self.decide(delayed, cause=self.state.go_event)

    async def keep(self, body: Wire) -> str:
        """Store something too large for an event, and return the name by which an event refers to it."""
        if self.gone:
            raise missing(self.state.id)
        return await self._log.put_body(self.state.id, body)

    async def fetch(self, name: str, kind: type[B]) -> B:
        return kind.model_validate_json(await self._log.body(self.state.id, name))

    def snapshot(self) -> str:
        return _Snapshot(state=self.state, work=self.work.model_dump(mode="json"), folds=self.folds).model_dump_json()

    async def _decide(self, decision: Callable[[], Sequence[Payload]], cause: Cause) -> bool:
        async with self._writing:
            if self.gone:
                raise missing(self.state.id)
            if self._in_doubt:
                self._apply_recorded([event async for event in self._log.read(self.state.id, self.state.seq)])
            first, now, payloads = self.state.seq + 1, time.time(), decision()
            events = [
                Event(
                    colony_id=self.state.id,
                    seq=seq,
                    ts=now,
                    cause=(cause(payload) if callable(cause) else cause) if payload.type == payloads[0].type else first,
                    payload=payload,
                )
                for seq, payload in enumerate(payloads, first)
            ]
            if not events:
                return False
            try:
                await self._log.append(events)
            except RedisError:
                self._in_doubt = True
                raise
            self._apply_recorded(events)
            if any(event.seq % _SNAPSHOT_EVERY == 0 or isinstance(event.payload, ColonyEnded) for event in events):
                await self._log.save_snapshot(self.state.id, self.snapshot())
            return True

    def _apply_recorded(self, events: Sequence[Event]) -> None:
        self._in_doubt = False
        for event in events:
            self._apply(event)
            _EVENTS.labels(event.type).inc()
        self.wake()
        for event in events:
            self.on_event(self, event)

    def _apply(self, event: Event) -> None:
        self.state.apply(event)
        self.work.apply(event)
        for _, fold in self.folds:
            fold.apply(event, self.state)


def missing(colony_id: str) -> AnthillError:
    return AnthillError(f"There is no colony {colony_id}.", "COLONY_NOT_FOUND", 404)


def _first_state(event: Event, created: ColonyCreated) -> ColonyState:
    given = zip(created.ants, created.request.agents, strict=False)
    return ColonyState(
        id=event.colony_id,
        created=event.ts,
        updated=event.ts,
        seq=1,
        founders=len(created.ants),
        teams={ant: agent.team_id for ant, agent in given if agent.team_id},
        **dict(created),
    )
