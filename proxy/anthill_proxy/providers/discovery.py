"""Discovers a model server's provider, models, limits and abilities, without asking for a completion."""

import glob
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathTypeError

from anthill_proxy.providers.schema import GENERIC, Reading, providers

MODELS = "{api}/models"
_LISTED = 8
# As in 7b, 1.5B, 8x7B and E4B, but not A3B, which is the active part. Under 100M, an M is a window's size.
_SIZE = re.compile(r"(?<![a-z\d.])(?:(\d{1,3})x|e)?(\d{1,4}(?:\.\d{1,3})?)([mbt])(?![a-z\d])", re.ASCII | re.IGNORECASE)
_UNITS = {"m": 10**6, "b": 10**9, "t": 10**12}
_SMALLEST_MODEL = 10**8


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
    tools: bool | None = None
    parameters: int | None = None
    max_reply: int | None = None
    """The most tokens that the model writes in one reply, if that is less than its window allows."""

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

    def __init__(self, fetch: Callable[[str, Any], Awaitable[Any]]) -> None:
        self._fetch = fetch
        self._pages: dict[str, Any] = {}
        self._model: str | None = None

    async def discover(self, provider: str | None, model: str | None, *, crowded: bool) -> ServerInfo:
        models = list(dict.fromkeys(map(str, await self._read(Reading(at=MODELS, read="data[].id")) or ())))
        provider = provider or await self._recognise()
        entry = providers()[provider]
        if len(models) == 1 and (entry.answers_to_any_name or not model):
            model = models[0]
        self._model, names = model, [model, *_spellings(provider, model, models)] if model else []
        tools = await self._values(entry.tools, names, lambda value: isinstance(value, bool))
        sizes = await self._values(entry.parameters, names, lambda value: bool(_as_size(value)))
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
            tools=all(tools) if tools else None,
            parameters=_as_size(sizes[0] if sizes else model),
            max_reply=await self._number(entry.max_reply, names),
        )

    async def _recognise(self) -> str:
        for name, entry in providers().items():
            for sign in entry.recognise:
                if await self._read(sign):
                    return name
        return GENERIC

    async def _number(self, readings: list[Reading], names: list[str]) -> int | None:
        return min(await self._values(readings, names, is_count), default=None)

    async def _values(self, readings: list[Reading], names: list[str], is_valid: Callable[[Any], bool]) -> list[Any]:
        """What the first reading that answers says of the model with these names."""
        for reading in readings:
            found = await self._read(reading)
            candidates = [found]
            if isinstance(found, list):
                rows = (row for row in found if isinstance(row, list))
                candidates = [row[-1] for row in rows if any(name in names for name in row[:-1])]
            if values := list(filter(is_valid, candidates)):
                return values
        return []

    async def _read(self, reading: Reading) -> Any:
        if reading.posts_model and not self._model:
            return None
        if reading.at not in self._pages:
            body = {"model": self._model} if reading.posts_model else None
            self._pages[reading.at] = await self._fetch(reading.at, body)
        try:
            return jmespath.search(reading.read, self._pages[reading.at])
        except JMESPathTypeError:
            return None


def is_count(reported: object) -> bool:
    return type(reported) is int and reported > 0


def _as_size(reported: object) -> int | None:
    """A model's parameters, from a count, or from a text such as its name."""
    if not isinstance(reported, str):
        return reported if type(reported) is int and reported > 0 else None
    found = _SIZE.findall(re.split(r"[/\\]", reported)[-1])
    sizes = (round(int(experts or 1) * float(number) * _UNITS[unit.lower()]) for experts, number, unit in found)
    return next((size for size in sizes if size >= _SMALLEST_MODEL), None)


def _spellings(provider: str, model: str, listed: list[str]) -> list[str]:
    """The listed names that mean this model."""
    patterns = [spelling.format(glob.escape(model)) for spelling in ("{}", *providers()[provider].spellings)]
    return [name for name in listed if any(fnmatchcase(name, pattern) for pattern in patterns)]
