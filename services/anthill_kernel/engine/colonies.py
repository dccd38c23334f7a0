"""The registry of all colonies: creates, loads, starts, stops and destroys them."""

import asyncio
import logging
import secrets
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from prometheus_client import Gauge
from redis.exceptions import RedisError

from anthill.base.cancelling import cancel
from anthill.base.errors import AnthillError
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.remotes import CloneRequest
from anthill.contracts.kernel.castes import CastesFile
from anthill.contracts.kernel.colonies import AgentRequest, ColonyRequest, ScenarioName
from anthill.contracts.kernel.society import switched_on
from anthill.contracts.kernel.webhooks import origin_of
from anthill.events import Event, Payload
from anthill.events.build import SourceReceived
from anthill.events.colony import ColonyCreated, ColonyEnded, ColonyStarted, StopRequested
from anthill.store.event_log import EventLog, StaleWriter
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.passwords import keep_passwords, without_passwords
from anthill_kernel.engine.removals import Removals
from anthill_kernel.engine.run import run_colony
from anthill_kernel.engine.scenario import Scenario
from anthill_kernel.engine.slots import Slots
from anthill_kernel.engine.teams import form_team, switches_for
from anthill_kernel.engine.turn_services import TurnServices
from anthill_kernel.state.colony import Colony, Work, missing
from anthill_kernel.state.core import STOPPED

logger = logging.getLogger(__name__)
_KEPT_LOADED = 64
"""More than one page of the colony list, which a dashboard polls."""
_RUNNING = Gauge("anthill_colonies_running", "Colonies that have started and not ended.")

AnyColony = Colony[Any]


@dataclass(frozen=True)
class Kind:
    """One scenario's parts: its fold over the log, and factories for its `Scenario` and its mechanisms."""

    work: type[Work]
    scenario: Callable[[AnyColony, "Colonies"], Scenario]
    mechanisms: Callable[[AnyColony, Any], list[Mechanism]]


@dataclass(frozen=True)
class ScenarioSetup:
    """What a scenario adds to a request for a colony."""

    scenario: ScenarioName = "build"
    first: Sequence[Payload] = ()
    """Events recorded in the same transaction as the colony's creation, so no crash leaves a colony without them."""
    pinned_model: str | None = None
    patient: bool = False
    populate: Callable[[AnyColony], Awaitable[None]] | None = None
    """The last step of creation, such as adding its source and documents. If it raises, the colony is removed."""


DEFAULT_SETUP = ScenarioSetup()


@dataclass(frozen=True)
class Listeners:
    """What other parts of the kernel do when a colony is created, records an event or is destroyed."""

    before_create: Sequence[Callable[[ColonyRequest], Awaitable[None]]] = ()
    """Each may refuse a request, by raising."""
    amend_creation: Sequence[Callable[[ColonyCreated], Awaitable[ColonyCreated]]] = ()
    """Each may add to a colony's first event."""
    after_create: Sequence[Callable[[AnyColony, ColonyRequest], Awaitable[None]]] = ()
    """Each gets the whole request. If one raises, the colony is removed."""
    on_event: Sequence[Callable[[AnyColony, Event], None]] = ()
    on_destroy: Sequence[Callable[[str], Awaitable[None]]] = ()
    """Each removes its own data for the colony with that id. It may be called again."""
    drop_indexes: Sequence[Callable[[str], Awaitable[None]]] = ()
    """Like `on_destroy`, but each may have to start the attention service, which takes seconds."""


class Unreadable(AnthillError):
    def __init__(self, colony_id: str) -> None:
        cause = f"The log of colony {colony_id} cannot be read. The kernel's log says why."
        super().__init__(f"{cause} Destroy it, and restore it from a backup.", "COLONY_UNREADABLE", 409)


class _Ownership(NamedTuple):
    """What is known of a colony that is not loaded."""

    owner: str | None
    parent_id: str | None


class Colonies:
    def __init__(
        self,
        log: EventLog,
        turn_services: TurnServices,
        workspace: Callable[[str], WorkspaceClient],
        kinds: Mapping[str, Kind],
        castes: CastesFile,
    ) -> None:
        self.log = log
        self.workspace = workspace
        self._castes = castes
        self.latest: dict[str, AnyColony] = {}
        """For each scenario, the colony that was started last."""
        self.listeners = Listeners()
        """kernel.py sets them, before any colony is loaded."""
        self._turn_services = turn_services
        self._kinds = kinds
        self.works = {name: kind.work for name, kind in kinds.items()}
        self._loaded = WeakValueDictionary[str, AnyColony]()  # one writer for each colony; idle ones are unloaded
        self._recent = deque[AnyColony](maxlen=_KEPT_LOADED)
        self._ownership: dict[str, _Ownership] = {}
        self._creating = set[str]()
        self._unreadable = set[str]()
        self._queued: dict[str, AnyColony] = {}
        self._running: dict[str, asyncio.Task[None]] = {}
        self._removals = Removals(log, self._unreadable.discard)

    @property
    def turn_services(self) -> TurnServices:
        return self._turn_services

    @property
    def slots(self) -> Slots:
        return self._turn_services.slots

    @property
    def unfinished(self) -> list[AnyColony]:
        """The colonies that have found their model, and not ended."""
        return [colony for colony in self._loaded.values() if colony.state.model and not colony.state.ending]

    @property
    def queued(self) -> list[AnyColony]:
        return list(self._queued.values())

    @property
    def at_work(self) -> list[AnyColony]:
        """The colonies that are running or paused."""
        return [colony for colony_id in self._running if (colony := self._loaded.get(colony_id))]

    async def resume(self) -> None:
        for colony_id in await self.log.half_created():
            with suppress(Unreadable):
                if (colony := await self._load(colony_id)) and colony.state.status == "created":
                    await self.log.mark_for_removal(colony_id)  # its creator never got a response
            await self.log.mark_creating(colony_id, under_way=False)
        running, to_remove = [], await self.log.marked_for_removal()
        for colony_id in [one for one in await self.log.colony_ids() if one not in to_remove]:
            if (colony := await self._if_readable(colony_id)) is None:
                continue
            if colony.state.started and (colony.state.is_at_work or not colony.state.imported):
                self.latest[colony.state.scenario] = colony
            if colony.state.is_at_work:
                running.append(colony)
        for colony in running:  # only now: one of them may start another, which would then be launched twice
            self._launch(colony)
        for colony_id in to_remove:
            self._remove(colony_id, None)

    async def suspend(self) -> None:
        tasks = [*self._running.values(), *self._removals.under_way.values()]
        for task in tasks:
            cancel(task)
        await asyncio.gather(*tasks, return_exceptions=True)

    async def find(self, colony_id: str) -> AnyColony | None:
        if colony_id in self._removals.under_way:  # a removal that ended during the read would let it load again
            return None
        if (colony := self._loaded.get(colony_id)) is None:
            colony = await self._load(colony_id)
            if colony is None or colony_id in self._removals.under_way:
                return None
            colony.on_event = self._notify
            self._recent.append(colony := self._loaded.setdefault(colony_id, colony))
            state = colony.state
            self._ownership[colony_id] = _Ownership(state.owner, state.parent.colony_id if state.parent else None)
            self._update_queued(colony)
        return colony

    async def get(self, colony_id: str) -> AnyColony:
        if (colony := await self.find(colony_id)) is None:
            raise missing(colony_id)
        return colony

    async def ids(self, may_see: Callable[[str | None], bool] = lambda _: True) -> list[str]:
        """The ids of the readable colonies whose owner passes `may_see`, oldest first."""
        ids = await self.log.colony_ids()
        for colony_id in [one for one in ids if one not in self._ownership]:
            await self._if_readable(colony_id)
        return [one for one in ids if one in self._ownership and may_see(self._ownership[one].owner)]

    async def create(
        self, request: ColonyRequest, owner: str | None = None, setup: ScenarioSetup = DEFAULT_SETUP
    ) -> AnyColony:
        for allow in self.listeners.before_create:
            await allow(request)
        colony_id = request.colony_id or secrets.token_hex(4)
        team = form_team(self._castes, request)
        agents = [AgentRequest()] * team.ants if team and team.ants != len(request.agents) else request.agents
        ants = [agent.agent_id or f"ant-{number}" for number, agent in enumerate(agents, 1)]
        if len(set(ants)) != len(ants):
            raise AnthillError("agents: two of them have the same agent_id.")
        mechanisms = switched_on(request.strategy, switches_for(team) | request.mechanisms)
        created = ColonyCreated(
            request=_for_the_log(request),
            ants=ants,
            scenario=setup.scenario,
            patient=setup.patient,
            owner=owner,
            mechanisms=mechanisms,
            pinned_model=setup.pinned_model or request.model,
            open_limits=request.open_limits,
        )
        async with self._all_or_nothing(colony_id, created, setup) as colony:
            await keep_passwords(self.log, colony_id, request)
            if request.webhook_url:
                await self.log.keep_secret(colony_id, "webhook_url", request.webhook_url)
            await colony.decide(lambda: [team] if team else [], cause=1)
            for listener in self.listeners.after_create:
                await listener(colony, request)
            if setup.populate:
                await setup.populate(colony)
        return colony

    async def webhook_url(self, colony_id: str) -> str | None:
        """The full URL, which the log does not have. An imported colony has none."""
        return await self.log.secret(colony_id, "webhook_url")

    async def create_log(self, colony_id: str, created: ColonyCreated, *first: Payload) -> AnyColony:
        for amend in self.listeners.amend_creation:
            created = await amend(created)
        if colony_id in self._removals.under_way:
            raise AnthillError(f"Colony {colony_id} is still being destroyed. Try again.", "COLONY_CREATE_FAILED", 409)
        try:
            await Colony.create(self.log, colony_id, created, self.works[created.scenario], *first)
        except StaleWriter:
            raise _taken(colony_id) from None
        return await self.get(colony_id)

    def is_being_created(self, colony_id: str) -> bool:
        return colony_id in self._creating

    async def receive(self, colony: AnyColony, source: AsyncIterable[bytes] | CloneRequest) -> None:
        only_before_start(colony)
        workspace = self.workspace(colony.state.id)
        if isinstance(source, CloneRequest):
            received = SourceReceived(base=await workspace.clone(source))
        else:
            selection = colony.state.request.selection
            taken = await workspace.upload_source(source, selection.include)
            received = SourceReceived(base=taken.origin, left_out=[*taken.left_out, *selection.left_out])
        received = received.model_copy(update={"subjects": await workspace.subjects()})
        await colony.decide(lambda: only_before_start(colony, received), cause=None)

    async def copy_source(self, colony: AnyColony, commit: str, into: str) -> None:
        """Also names the user's own files, for the set-up. They include uploads, but no earlier colony's work."""
        state, work = colony.state, colony.work.standing()
        may_have_ants_work = state.reused or state.request.strategy != "colony"  # a baseline has its colony's base
        await self.workspace(into).copy_from(state.id, commit, work.origin if may_have_ants_work else work.base)

    async def start(self, colony: AnyColony, *first: Payload) -> None:
        """Start it at once, bypassing the queue. `first` is recorded together with the start."""
        await self.record_and_run(colony, lambda: only_before_start(colony, ColonyStarted(), *first))

    async def record_and_run(
        self, colony: AnyColony, decision: Callable[[], Sequence[Payload]], cause: int | None = None
    ) -> None:
        """Record what `decision` returns, and run the colony unless it is running already."""

        async def begin() -> None:
            await colony.decide(decision, cause=cause)
            if colony.state.is_at_work and not colony.gone and colony.state.id not in self._running:
                self.latest[colony.state.scenario] = colony
                self._launch(colony)

        await asyncio.shield(begin())  # or a cancelled caller could leave it started in the log, and not running

    async def stop(self, colony: AnyColony) -> None:
        """Stopping a colony that has ended, or is about to, changes nothing."""
        state = colony.state
        if state.status == "created":
            raise AnthillError(f"Colony {state.id} has not started.", "INVALID_TRANSITION", 409)

        def decision() -> list[Payload]:
            if state.status == "queued":
                return [StopRequested(), ColonyEnded(ending=STOPPED, spend=state.spend)]
            return [] if state.ending or state.stopping else [StopRequested()]

        await colony.decide(decision, cause=None)

    async def destroy(self, colony: AnyColony, *, has_indexes: bool = True) -> bool:
        """The colony disappears at once. Returns whether its data is gone too; if not, the removal continues."""
        self._begin_destroy(colony, has_indexes)
        return await self._removals.is_done(colony.state.id)

    async def discard(self, colony_id: str) -> bool:
        """Like `destroy`, for a colony that is `Unreadable`."""
        self._remove(colony_id, None)
        return await self._removals.is_done(colony_id)

    async def _load(self, colony_id: str) -> AnyColony | None:
        """Falls back from the snapshot to the whole log. A fold trusts its input, so damage may raise anything."""
        for afresh in () if colony_id in self._unreadable else (False, True):
            try:
                return await Colony.load(self.log, colony_id, self.works, afresh=afresh)
            except RedisError:
                raise
            except Exception:
                logger.exception("Colony %s cannot be read from its %s", colony_id, "log" if afresh else "snapshot")
        self._unreadable.add(colony_id)
        raise Unreadable(colony_id)

    async def _if_readable(self, colony_id: str) -> AnyColony | None:
        with suppress(Unreadable):
            return await self.find(colony_id)
        return None

    @asynccontextmanager
    async def _all_or_nothing(
        self, colony_id: str, created: ColonyCreated, setup: ScenarioSetup
    ) -> AsyncIterator[AnyColony]:
        """If creation fails, the colony is removed: now, or after a crash at the next start."""
        if await self.find(colony_id) or colony_id in self._creating:
            raise _taken(colony_id)
        self._creating.add(colony_id)
        try:
            await self.log.mark_creating(colony_id, under_way=True)
            colony = await self.create_log(colony_id, created, *setup.first)
            try:
                yield colony
                await self.log.mark_creating(colony_id, under_way=False)
            except Exception:
                await self.destroy(colony)
                raise
        finally:
            self._creating.remove(colony_id)

    def _begin_destroy(self, colony: AnyColony, has_indexes: bool = True) -> None:
        colony_id, scenario = colony.state.id, colony.state.scenario
        if colony.gone:
            return
        colony.gone = True
        colony.wake()
        del self._loaded[colony_id], self._ownership[colony_id]
        self._update_queued(colony)
        if self.latest.get(scenario) is colony:
            del self.latest[scenario]
        if task := self._running.get(colony_id):
            cancel(task)
        self._remove(colony_id, colony, has_indexes)

    def _remove(self, colony_id: str, colony: AnyColony | None, has_indexes: bool = True) -> None:
        self._removals.begin(colony_id, partial(self._remove_parts, colony_id, colony, has_indexes))

    async def _remove_parts(self, colony_id: str, colony: AnyColony | None, has_indexes: bool) -> None:
        with suppress(Unreadable):
            colony = colony or await self._load(colony_id)
        if task := self._running.get(colony_id):
            await asyncio.wait([task])
            self._running.pop(colony_id, None)  # a task that is cancelled before its first step does not do this itself
        if colony:
            await colony.written()
        for project_id in [one for one in await self.ids() if self._ownership[one].parent_id == colony_id]:
            if project := await self.find(project_id):
                self._begin_destroy(project)
                await self._removals.is_done(project_id, within=None)
        await self._turn_services.forget(colony_id, colony)
        for remove in (*self.listeners.on_destroy, *(self.listeners.drop_indexes if has_indexes else ())):
            await remove(colony_id)
        await self.workspace(colony_id).destroy()

    def _update_queued(self, colony: AnyColony) -> None:
        if colony.state.status == "queued" and not colony.gone:
            self._queued[colony.state.id] = colony
        else:
            self._queued.pop(colony.state.id, None)

    def _notify(self, colony: AnyColony, event: Event) -> None:
        self._update_queued(colony)
        for listener in self.listeners.on_event:
            try:
                listener(colony, event)
            except Exception:  # the event is in the log, so its writer must go on
                logger.exception("A listener failed on event %d of %s", event.seq, event.colony_id)

    def _launch(self, colony: AnyColony) -> None:
        self._running[colony.state.id] = asyncio.create_task(self._run(colony))

    async def _run(self, colony: AnyColony) -> None:
        _RUNNING.inc()
        try:
            kind = self._kinds[colony.state.scenario]
            await run_colony(colony, partial(kind.scenario, colony, self), kind.mechanisms, self._turn_services)
        finally:  # no await since the final check of its ending, which an extension may undo
            del self._running[colony.state.id]
            self.slots.leave(colony.state.id)
            _RUNNING.dec()


def _taken(colony_id: str) -> AnthillError:
    return AnthillError(f"Colony {colony_id} exists. Choose another id.", "COLONY_CREATE_FAILED", 409)


def _for_the_log(request: ColonyRequest) -> ColonyRequest:
    url = request.webhook_url and origin_of(request.webhook_url)  # tokens sit in the rest of it
    return without_passwords(request).model_copy(update={"webhook_url": url, "injected_documents": []})


def only_before_start(colony: AnyColony, *payloads: Payload) -> tuple[Payload, ...]:
    if colony.state.status != "created":
        raise AnthillError(f"Colony {colony.state.id} has already started.", "INVALID_TRANSITION", 409)
    return payloads
