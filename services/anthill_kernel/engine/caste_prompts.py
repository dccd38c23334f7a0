"""The castes' system prompts, with the operator's edits. Redis stores the edits, and only the kernel writes them."""

import asyncio
from typing import Any

from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.castes import Caste, CastesFile

_KEY = "anthill:prompts"


class Prompt(Wire):
    caste: str
    description: str | None
    content: str | None
    """The system message of its next turns. Null for a caste whose turns write their own."""
    configured: str | None
    """What the castes file says, to which a reset goes back."""
    edited: bool


class Prompts:
    def __init__(self, redis: Redis, file: CastesFile) -> None:
        self._redis = redis
        self._file = file
        self._edits: dict[str, str] = {}
        self._is_loaded = False
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        """Call it before reading any prompt. Only the first call asks Redis."""
        async with self._lock:
            if not self._is_loaded:
                stored: Any = await self._redis.hgetall(_KEY)
                self._edits, self._is_loaded = stored, True

    def caste(self, name: str) -> Caste:
        if (caste := self._file.castes.get(name)) is None:
            cause = f"There is no caste {name[:80]!r}. The castes are {', '.join(self._file.castes)}."
            raise AnthillError(cause, "CASTE_NOT_FOUND", 404)
        return caste.model_copy(update={"prompt": self._edits[name]}) if name in self._edits else caste

    def describe(self, name: str) -> Prompt:
        caste, configured = self.caste(name), self._file.castes[name].prompt
        edited = name in self._edits
        return Prompt(
            caste=name, description=caste.description, content=caste.prompt, configured=configured, edited=edited
        )

    async def edits(self) -> dict[str, str]:
        """By caste."""
        await self.load()
        return dict(self._edits)

    async def edit(self, name: str, content: str | None) -> Prompt:
        """None resets it."""
        await self.load()
        self.caste(name)
        async with self._lock:
            if content is None or content == self._file.castes[name].prompt:
                await self._redis.hdel(_KEY, name)
                self._edits.pop(name, None)
            else:
                await self._redis.hset(_KEY, name, content)
                self._edits[name] = content
        return self.describe(name)
