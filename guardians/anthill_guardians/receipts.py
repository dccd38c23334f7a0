"""Receipts on disk, which keep a turn that is run again from repeating a call to the outside."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakValueDictionary

from anthill.base.files import write_private
from anthill.base.wire import Wire
from anthill.contracts.turn.grants import Grant


@dataclass(frozen=True)
class Receipt:
    _file: Path

    def read(self) -> bytes | None:
        return self._file.read_bytes() if self._file.exists() else None

    async def write(self, result: Wire) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        await asyncio.to_thread(write_private, self._file, result.model_dump_json(ensure_ascii=True))


class Receipts:
    def __init__(self, colonies: Path, kind: str) -> None:
        self._colonies, self._kind = colonies, kind
        self._locks: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, grant: Grant, key: str | None, call: str) -> AsyncIterator[Receipt]:
        """The receipt of a call in a turn, or a conversation. With a `key`, the same call under another has another."""
        digest = hashlib.sha256(
            " ".join(filter(None, [grant.conversation or grant.turn_id, key, call])).encode()
        ).hexdigest()
        file = self._colonies / grant.colony_id / self._kind / f"{digest}.json"
        async with self._locks.setdefault(file, asyncio.Lock()):
            yield Receipt(file)
