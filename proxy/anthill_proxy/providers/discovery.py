"""Discovers a model server's provider, models, context window and slots, without asking for a completion."""

import glob
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import jmespath

from anthill_proxy.providers.schema import GENERIC, Reading, providers

MODELS = "{api}/models"
_LISTED = 8


@dataclass(frozen=True)
class ServerInfo:
    provider: str
    models: list[str]
    window: int | None
    """The context window that one call to the model really gets."""
    slots: int | None
    pool: int | None
    """Tokens that all calls in flight share, if known to be fewer than window * slots."""
    prefill: bool
    """Whether the server continues a trailing assistant message."""
    assumed_window: int
    assumed_slots: int
    cuts_silently: bool
    may_share: bool = False
    """The server's slots may share one window. Only a `CacheFull` failure will tell."""

    @property
    def only_model(self) -> str | None:
        return self.models[0] if len(self.models) == 1 else None

    @property
    def offer(self) -> str:
        more = f" and {len(self.models) - _LISTED} more" * (len(self.models) > _LISTED)
        return ", ".join(self.models[:_LISTED]) + more or "no list of models"

    @property
    def answers_to_any_name(self) -> bool:
        return providers()[self.provider].answers_to_any_name and self.only_model is not None

    def has(self, model: str) -> bool:
        return bool(_spellings(self.provider, model, self.models))


class Discovery:
    """One pass over a server's metadata routes, which fetches no page twice."""

    def __init__(self, fetch: Callable[[str], Awaitable[Any]]) -> None:
        self._fetch = fetch
        self._pages: dict[str, Any] = {}

    async def discover(self, provider: str | None, model: str | None, *, crowded: bool) -> ServerInfo:
        models = list(dict.fromkeys(map(str, await self._read(Reading(at=MODELS, read="data[].id")) or ())))
        provider = provider or await self._recognise()
        entry = providers()[provider]
        model = model or (models[0] if len(models) == 1 else None)
        names = [model, *_spellings(provider, model, models)] if model else []
        window = await self._number(entry.window, names)
        may_share = bool(entry.may_share and await self._read(entry.may_share))
        return ServerInfo(
            provider=provider,
            models=models,
            window=window,
            slots=await self._number(entry.slots, names),
            pool=window if crowded else None,
            prefill=entry.prefill,
            assumed_window=entry.assumed_window,
            assumed_slots=entry.assumed_slots,
            cuts_silently=entry.cuts_silently,
            may_share=may_share,
        )

    async def _recognise(self) -> str:
        for name, entry in providers().items():
            for sign in entry.recognise:
                if await self._read(sign):
                    return name
        return GENERIC

    async def _number(self, readings: list[Reading], names: list[str]) -> int | None:
        for reading in readings:
            found = await self._read(reading)
            candidates = [found]
            if isinstance(found, list):
                candidates = [pair[-1] for pair in found if isinstance(pair, list) and pair and pair[0] in names]
            if numbers := list(filter(is_count, candidates)):
                return int(min(numbers))
        return None

    async def _read(self, reading: Reading) -> Any:
        if reading.at not in self._pages:
            self._pages[reading.at] = await self._fetch(reading.at)
        return jmespath.search(reading.read, self._pages[reading.at])


def is_count(reported: object) -> bool:
    return type(reported) is int and reported > 0


def _spellings(provider: str, model: str, listed: list[str]) -> list[str]:
    """The listed names that mean this model."""
    patterns = [spelling.format(glob.escape(model)) for spelling in ("{}", *providers()[provider].spellings)]
    return [name for name in listed if any(fnmatchcase(name, pattern) for pattern in patterns)]
