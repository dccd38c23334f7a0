"""Imports a colony from an archive, all or nothing.

Its log, bodies and repository are built and checked under a temporary name, which a journal records. One Lua script
then renames the log to the colony's id. Using the journal, now or after a crash, the bodies, the repository and the
spend are then moved too, or everything is removed.
"""

import asyncio
import logging
import secrets
from collections.abc import Iterable
from functools import partial

from redis.exceptions import RedisError

from anthill.base.disks import require_room
from anthill.base.errors import AnthillError, TransientError
from anthill.base.wire import Wire
from anthill.contracts.guardians.workspaces import MAX_INTAKE_SECONDS, MAX_PACK_BYTES, History
from anthill.contracts.kernel import archives
from anthill.contracts.kernel.archives import MAX_LOG_BYTES
from anthill.contracts.kernel.costs import Entry
from anthill.contracts.turn.turns import Outcome
from anthill.events import Event
from anthill.store.event_log import COLONIES_KEY, TO_REMOVE_KEY, colony_key
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.archives.reading import Archive, Damaged, TooLarge, parse
from anthill_kernel.operations.archives.records import ColonyRecord
from anthill_kernel.operations.archives.validation import LogValidator, Terms
from anthill_kernel.operations.password_migration import upgrade_log
from anthill_kernel.state.colony import Colony
from anthill_kernel.views.costs.report import History as Costs
from anthill_kernel.views.scene.scenes import SceneFolds
from anthill_kernel.views.summary import summary, view

logger = logging.getLogger(__name__)
_JOURNAL = "anthill:imports"
_PARTS = ("events", "snapshot", "secrets", "uploads")
_MAX_BODIES = 2 * archives.MAX_EVENTS
_FINISH_SECONDS, _PAUSE = 30, 5
_UNDER_WAY: dict[str, asyncio.Task[None] | None] = {}
"""The stages that this process is handling. Any other in the journal was left by a crash."""

# KEYS: the journal, the list of colonies, the ids being destroyed, then each part's staged and final key.
_PUBLISH = """
local stage, colony, created, note = unpack(ARGV)
if redis.call('HGET', KEYS[1], stage) == note then return 1 end
if redis.call('EXISTS', KEYS[5]) == 1 or redis.call('SISMEMBER', KEYS[3], colony) == 1 then return 0 end
for at = 4, #KEYS, 2 do
  if redis.call('EXISTS', KEYS[at]) == 1 then redis.call('RENAME', KEYS[at], KEYS[at + 1]) end
end
redis.call('ZADD', KEYS[2], created, colony)
redis.call('HSET', KEYS[1], stage, note)
return 1
"""


class _Published(Wire):
    colony_id: str
    spend: list[Entry]


class _Body(Wire):
    """Any JSON object."""


class Importer:
    def __init__(self, colonies: Colonies, services: Services, scene_folds: SceneFolds) -> None:
        self._scene_folds = scene_folds
        self._colonies = colonies
        self._bodies = colonies.log.bodies
        self._redis = services.redis
        self._proxy = services.proxy

    async def admit(self, archive: Archive, terms: Terms) -> AnyColony:
        if await self._colonies.find(terms.colony_id):
            raise _taken(terms.colony_id)
        stage = f"import-{secrets.token_hex(16)}"
        _UNDER_WAY[stage] = None
        try:
            await self._redis.hset(_JOURNAL, stage, "")
            await self._stage_and_publish(archive, terms, stage)
        finally:
            _UNDER_WAY[stage] = finishing = asyncio.create_task(self._finish(stage))
            finishing.add_done_callback(lambda _: _UNDER_WAY.pop(stage))
            await asyncio.wait([finishing], timeout=_FINISH_SECONDS)  # after that, it continues in the background
        return await self._colonies.get(terms.colony_id)

    async def recover(self) -> None:
        while True:
            try:
                stages = [str(stage) for stage in await self._redis.hkeys(_JOURNAL) if stage not in _UNDER_WAY]
                break
            except RedisError:
                await asyncio.sleep(_PAUSE)
        await asyncio.gather(*map(self._finish, stages))

    async def _stage_and_publish(self, archive: Archive, terms: Terms, stage: str) -> None:
        member = partial(archives.member, terms.source_id)
        record = await asyncio.to_thread(archive.read, member("colony.json"), ColonyRecord)
        log_bytes = archive.size(member("events.jsonl")) + archive.size(member("bodies.jsonl"))
        if log_bytes > MAX_LOG_BYTES and not terms.restored:
            raise TooLarge("The log, with its bodies,", f"{MAX_LOG_BYTES // 2**20} MiB")
        try:
            async with asyncio.timeout(None if terms.restored else MAX_INTAKE_SECONDS):
                validator = LogValidator(terms, await self._stage_bodies(archive, terms, stage))
                async for lines in archive.lines(member("events.jsonl")):
                    events = (parse(Event, line, f"event {validator.seq + 1}") for line in lines)
                    await self._stage_events(map(validator.admit, events), stage)
                if validator.seq != record.events:
                    raise Damaged(f"its log has {validator.seq} events, and should have {record.events}")
                commits = await validator.commits(partial(self._bodies.get, _staged(stage)))
                created = await self._fold(validator, record, stage)
        except TimeoutError:
            raise TooLarge("The time to read the log", f"{MAX_INTAKE_SECONDS} s") from None
        if commits:
            if archive.size(member("objects.pack")) > MAX_PACK_BYTES:
                raise TooLarge("The git pack", f"{MAX_PACK_BYTES // 2**30} GiB")
            history = History(
                commits=[*commits, *filter(None, [record.overlay])], foreign=record.foreign, overlay=record.overlay
            )
            await self._colonies.workspace(stage).take_pack(archive.pieces(member("objects.pack")), history)
        if record.lacking:
            await self._redis.sadd(colony_key(_staged(stage), "uploads"), *record.lacking)
        keys = [colony_key(name, part) for part in _PARTS for name in (_staged(stage), terms.colony_id)]
        note = _Published(colony_id=terms.colony_id, spend=record.spend).model_dump_json()
        await self._colonies.log.clear_unused(terms.colony_id)
        publish = self._redis.register_script(_PUBLISH)
        shared = [_JOURNAL, COLONIES_KEY, TO_REMOVE_KEY]
        if not await publish([*shared, *keys], [stage, terms.colony_id, created, note]):
            raise _taken(terms.colony_id)

    async def _stage_bodies(self, archive: Archive, terms: Terms, stage: str) -> set[str]:
        """Each body is stored under its computed hash, so an altered one will not match the name in the log."""
        names, count = set[str](), 0
        async for lines in archive.lines(archives.member(terms.source_id, "bodies.jsonl")):
            if (count := count + len(lines)) > _MAX_BODIES and not terms.restored:
                raise TooLarge("The log", f"{_MAX_BODIES:,} bodies")
            bodies = list(set(lines))
            for line in bodies:
                parse(_Body, _text(line), "a body")
            require_room(self._bodies.folder, sum(map(len, bodies)))
            names.update(await self._bodies.put(_staged(stage), bodies))
        return names

    async def _stage_events(self, events: Iterable[Event], stage: str) -> None:
        async with self._redis.pipeline() as writes:
            for event in events:
                writes.xadd(colony_key(_staged(stage), "events"), {"event": event.model_dump_json()}, f"{event.seq}-0")
            await writes.execute()

    async def _fold(self, validator: LogValidator, record: ColonyRecord, stage: str) -> float:
        """Run every fold that the kernel's start, the list and the farm will run.

        Returns the colony's creation time.
        """
        log, name, works = self._colonies.log, _staged(stage), self._colonies.works
        try:
            await upgrade_log(self._redis, log, name)
            colony = await Colony.load(log, name, works)
            assert colony
            cancelled = await log.put_body(name, Outcome(kind="cancelled"))
            await self._stage_events(validator.closing(colony, record.total, cancelled), stage)
            for _ in range(2):  # to the end of the closing events, and then back from that snapshot
                await log.save_snapshot(name, colony.snapshot())
                colony = await Colony.load(log, name, works)
                assert colony
            summary(colony).model_dump_json(), view(colony).model_dump_json()
            fold = self._scene_folds[colony.state.scenario]
            scene, costs = fold.scene(), Costs()
            async for event in log.read(name):
                fold.apply(scene, event)
                costs.apply(event)
        except (RedisError, TransientError):
            raise
        except Exception as error:  # a fold trusts its log, so an inconsistent one may raise anything
            raise Damaged(f"its events do not follow from one another ({repr(error)[:200]})") from error
        return colony.state.created

    async def _finish(self, stage: str) -> None:
        """Finish a published import, or remove an unpublished one. Each step is safe to repeat."""
        while True:
            try:
                if note := await self._redis.hget(_JOURNAL, stage):
                    published = _Published.model_validate_json(note)
                    if await self._colonies.find(published.colony_id):  # or it has been destroyed since
                        await self._bodies.adopt(published.colony_id, _staged(stage))
                        await self._colonies.workspace(published.colony_id).adopt(stage)
                        await self._proxy.adopt_spend(published.colony_id, published.spend)
                await self._redis.unlink(*(colony_key(_staged(stage), part) for part in _PARTS))
                await self._bodies.erase(_staged(stage))
                await self._colonies.workspace(stage).destroy()
                await self._redis.hdel(_JOURNAL, stage)
            except (AnthillError, RedisError) as error:
                logger.error("An import is not yet finished, and is tried again: %s", error)
                await asyncio.sleep(_PAUSE)
            else:
                return


def _staged(stage: str) -> str:
    """No colony's id starts with a dot."""
    return f".{stage}"


def _text(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        raise Damaged("a body is not UTF-8") from None


def _taken(colony_id: str) -> AnthillError:
    return AnthillError(f"Colony {colony_id} exists. Import this one under a new id.", "COLONY_CREATE_FAILED", 409)
