"""Stores providers' keys that were set at run time, in a private file, since the other services can read Redis."""

import asyncio
from pathlib import Path

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.formats import Stored

_MAX_LENGTH = 4096


class _File(Stored):
    keys: dict[str, str]


class Keys:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "keys.json"
        try:
            self._keys = _File.read(self._file.read_bytes(), self._file).keys if self._file.exists() else {}
        except ValidationError:  # leave out its message, which would quote a key
            raise AnthillError(f"{self._file} is damaged. Remove it, and set the keys again.") from None
        self._writing = asyncio.Lock()

    def get(self, url: str) -> str:
        """Keys are stored by URL, so that a back end that is pointed elsewhere does not send its old key there."""
        return self._keys.get(url, "")

    async def set(self, url: str, key: str) -> None:
        key = key.strip()
        if not (key.isascii() and key.isprintable()) or len(key) > _MAX_LENGTH:
            raise AnthillError(f"A key must be printable ASCII, and at most {_MAX_LENGTH:,} characters.")
        async with self._writing:
            keys = {place: kept for place, kept in (self._keys | {url: key}).items() if kept}
            await asyncio.to_thread(self._save, keys)
            self._keys = keys

    def _save(self, keys: dict[str, str]) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(self._file, _File(keys=keys).model_dump_json())
