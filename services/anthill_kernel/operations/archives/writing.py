"""Streams exports and backups as ZIP files. A ZIP lists its members last, so a truncated one will not open."""

import asyncio
import logging
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from dataclasses import dataclass
from functools import partial
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.clients.proxy import ProxyClient
from anthill.contracts.guardians.workspaces import MAX_PACK_BYTES, History
from anthill.contracts.kernel import archives
from anthill.store.bodies import not_found
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.archives.records import ColonyRecord
from anthill_kernel.operations.archives.references import References
from anthill_kernel.views.log_lines import event_line
from anthill_kernel.web.pending_uploads import PendingUploads

logger = logging.getLogger(__name__)
_PIECE_BYTES = 2**18
_USE_A_BACKUP = "A backup has no such limit."


class _Buffer:
    """An unseekable file that buffers writes until `take` is called."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: bytes) -> int:
        self._held += data
        return len(data)

    def flush(self) -> None:
        """Does nothing: only `take` empties the buffer."""

    close = flush

    def take(self) -> bytes:
        taken, self._held = bytes(self._held), bytearray()
        return taken


class _Zip:
    def __init__(self) -> None:
        self._buffer = _Buffer()
        self._file = ZipFile(self._buffer, "w")

    def put(self, name: str, record: Wire) -> None:
        self._file.writestr(name, record.model_dump_json(), ZIP_DEFLATED)

    async def stream(
        self, name: str, content: AsyncIterable[bytes], method: int = ZIP_DEFLATED
    ) -> AsyncIterator[bytes]:
        self._file.compression, self._file.compresslevel = method, 1
        with self._file.open(name, "w", force_zip64=True) as member:
            piece = bytearray()
            async for chunk in content:
                piece += chunk
                if len(piece) >= _PIECE_BYTES:
                    await asyncio.to_thread(member.write, piece)
                    piece = bytearray()
                    yield self._buffer.take()
            member.write(piece)
        yield self._buffer.take()

    def end(self, manifest: archives.Manifest) -> bytes:
        sizes = {member.filename: member.file_size for member in self._file.infolist()}
        self.put(
            archives.MANIFEST,
            manifest.model_copy(update={"warnings": [*manifest.warnings, *_limit_warnings(manifest, sizes)]}),
        )
        self._file.close()
        return self._buffer.take()


@dataclass(frozen=True)
class _Snapshot:
    """A colony as of one event. Commits and bodies are stored before an event names them, so all are there."""

    colony: AnyColony
    record: ColonyRecord
    history: History


class Writer:
    def __init__(self, colonies: Colonies, services: Services, proxy: ProxyClient) -> None:
        self._colonies = colonies
        self._redis = services.redis
        self._proxy = proxy

    async def export(self, colony: AnyColony) -> AsyncIterator[bytes]:
        """An error is raised here, before the first byte is sent."""
        snapshot, file = await self._snapshot(colony), _Zip()

        async def pieces() -> AsyncIterator[bytes]:
            async for piece in self._write(snapshot, file):
                yield piece
            long = [f"Its log has more than {archives.MAX_EVENTS:,} events. {_USE_A_BACKUP}"]
            warnings = long * (snapshot.record.events > archives.MAX_EVENTS)
            yield file.end(
                archives.Manifest(kind="export", created_at=time.time(), colonies=[colony.state.id], warnings=warnings)
            )

        return pieces()

    async def backup(self, stack_data: Wire) -> AsyncIterator[bytes]:
        """One colony that cannot be read does not keep the others from being saved."""
        file, whole, left_out = _Zip(), [], {}
        file.put(archives.STACK_DATA, stack_data)
        for colony_id in await self._colonies.log.colony_ids():
            if self._colonies.is_being_created(colony_id):  # some of its files have not arrived yet
                continue
            try:
                async for piece in self._write(await self._snapshot(await self._colonies.get(colony_id)), file):
                    yield piece
                whole.append(colony_id)
            except AnthillError as error:
                if error.code == "SERVICE_DOWN":
                    raise
                if error.code != "COLONY_NOT_FOUND" and colony_id in await self._colonies.log.colony_ids():
                    logger.error("Colony %s is left out of a backup: %s", colony_id, error)
                    left_out[colony_id] = str(error)
        yield file.end(archives.Manifest(kind="backup", created_at=time.time(), colonies=whole, left_out=left_out))

    async def _snapshot(self, colony: AnyColony) -> _Snapshot:
        lacking = await PendingUploads(self._redis).lacking(colony)  # first, as one may arrive just after `seq` is read
        colony_id, seq = colony.state.id, colony.state.seq
        spend = (await self._proxy.breakdown([colony_id])).colonies[colony_id]
        commits = sorted((await self._references(colony_id, seq)).commits)
        history = await self._colonies.workspace(colony_id).history(commits) if commits else History(commits=[])
        record = ColonyRecord(
            created_at=colony.state.created,
            events=seq,
            foreign=history.foreign,
            overlay=history.overlay,
            spend=spend,
            lacking=lacking,
        )
        return _Snapshot(colony, record, history)

    async def _references(self, colony_id: str, seq: int) -> References:
        """Raises if a body is lost, since the file could then not be read back."""
        log, named = self._colonies.log, References()
        async for event in log.read(colony_id, until=seq):
            named.add(event)
        if lost := named.bodies - await log.bodies.names(colony_id):
            raise not_found(colony_id, min(lost))
        await named.follow(partial(log.body, colony_id))
        return named

    async def _write(self, snapshot: _Snapshot, file: _Zip) -> AsyncIterator[bytes]:
        colony_id = snapshot.colony.state.id
        file.put(archives.member(colony_id, "colony.json"), snapshot.record)
        events = (event_line(event) async for event in self._colonies.log.read(colony_id, until=snapshot.record.events))
        async for piece in file.stream(archives.member(colony_id, "events.jsonl"), events):
            yield piece
        bodies = (text + b"\n" async for text in self._colonies.log.bodies.texts(colony_id))
        async for piece in file.stream(archives.member(colony_id, "bodies.jsonl"), bodies):
            yield piece
        if snapshot.history.commits:
            pack = await self._colonies.workspace(colony_id).pack(snapshot.history)
            async for piece in file.stream(archives.member(colony_id, "objects.pack"), pack, ZIP_STORED):
                yield piece
        if snapshot.colony.gone:
            raise AnthillError(f"Colony {colony_id} was destroyed meanwhile.", "COLONY_NOT_FOUND", 404)


def _limit_warnings(manifest: archives.Manifest, sizes: dict[str, int]) -> Iterator[str]:
    if sum(sizes.values()) > (most := archives.MAX_FILE_BYTES[manifest.kind]):
        yield f"The file expands to more than {most // 2**30} GiB."
    if len(manifest.colonies) + len(manifest.left_out) > archives.MAX_COLONIES:
        yield f"It has more than {archives.MAX_COLONIES:,} colonies."
    for colony_id in manifest.colonies:
        member = partial(archives.member, colony_id)
        if sizes.get(member("objects.pack"), 0) > MAX_PACK_BYTES:
            yield f"The commits of colony {colony_id} take more than {MAX_PACK_BYTES // 2**30} GiB."
        log_bytes = sizes[member("events.jsonl")] + sizes[member("bodies.jsonl")]
        if manifest.kind == "export" and log_bytes > archives.MAX_LOG_BYTES:
            yield f"Its log takes more than {archives.MAX_LOG_BYTES // 2**20} MiB. {_USE_A_BACKUP}"
