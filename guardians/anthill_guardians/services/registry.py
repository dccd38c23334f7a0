"""Stores the list of services that should be running, so that they are restarted when the guardians restart."""

import asyncio
import os
from pathlib import Path

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.formats import Stored
from anthill.base.wire import Wire
from anthill.contracts.guardians.apps import ServiceRequest
from anthill_guardians.callers import Owner


class Record(Wire):
    request: ServiceRequest
    owner: Owner
    port: int
    started_at: float
    restarts: int = 0
    given_up: bool = False


class _Stored(Stored):
    services: list[Record]


class Registry:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "registry.json"
        self._writing = asyncio.Lock()

    def load(self) -> list[Record]:
        try:
            return _Stored.read(self._file.read_bytes(), self._file).services
        except FileNotFoundError:
            return []
        except ValidationError:
            raise AnthillError(f"{self._file} is damaged. Remove it, and start the services again.") from None

    async def save(self, records: list[Record]) -> None:
        # Shielded, so that a caller that is cancelled does not let the next one in while its thread still writes.
        await asyncio.shield(self._save_locked(_Stored(services=records)))

    async def _save_locked(self, stored: _Stored) -> None:
        async with self._writing:
            await asyncio.to_thread(self._write, stored)

    def _write(self, stored: _Stored) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with self._file.with_suffix(".part").open("wb") as part:
            part.write(stored.model_dump_json().encode())
            part.flush()
            os.fsync(part.fileno())
        self._file.with_suffix(".part").rename(self._file)
