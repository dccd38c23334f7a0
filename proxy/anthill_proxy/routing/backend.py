"""One back end (a model server): its key, cached server info, admission queue and circuit breaker."""

import asyncio
import time
from dataclasses import dataclass, replace

import aiohttp

from anthill.base.settings import Settings
from anthill.contracts.turn.models import ModelInfo
from anthill.contracts.turn.terms import STARTER, ModelServer, is_private
from anthill_proxy.providers.schema import GENERIC, providers
from anthill_proxy.providers.server import Server, ServerInfo
from anthill_proxy.routing.admission import Admission
from anthill_proxy.routing.breaker import Breaker
from anthill_proxy.routing.keys import Keys
from anthill_proxy.routing.models_file import DEFAULT, BackendEntry

_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")
_INFO_SECONDS = 60
"""How long a server's info is cached. It may be restarted with another window, or load another model."""


@dataclass(frozen=True)
class Sessions:
    direct: aiohttp.ClientSession
    outward: aiohttp.ClientSession
    """Uses the environment's HTTP proxy, if any. That is for public addresses, not for a private network."""


@dataclass(frozen=True)
class _CachedInfo:
    info: ServerInfo
    until: float


class Backend:
    def __init__(self, name: str, entry: BackendEntry, http: Sessions, keys: Keys, settings: Settings):
        self.name = name
        self.entry = entry
        self.is_changed = False
        """Whether its entry was added or changed at run time."""
        self._keys = keys
        self.from_environment = name == DEFAULT and entry.url == settings.openai_base_url
        """OPENAI_API_KEY is only for OPENAI_BASE_URL, and is not sent if this back end is pointed elsewhere."""
        key = settings.openai_api_key
        self._own_key = key.get_secret_value() if key and self.from_environment else ""
        self.is_on_this_machine = bool(entry.url and entry.url.host in _THIS_MACHINE)
        self.server = Server(
            http.direct if is_private(_address(entry)) else http.outward,
            str(entry.url) if entry.url else None,
            entry.provider,
            self.key,
            settings.anthill_model_timeout,
            settings.anthill_model_idle_timeout,
            env=self.from_environment,
        )
        is_starter = self.from_environment and settings.anthill_starter and self.is_on_this_machine
        self.identity = ModelServer(backend=name, address=STARTER if is_starter else self.server.url)
        self.breaker = Breaker(settings.circuit_breaker_threshold, settings.circuit_breaker_cooldown)
        self.admission = Admission(entry.requests_per_minute, entry.tokens_per_minute)
        self.not_before = 0.0
        """When its last Retry-After ends, by the monotonic clock."""
        self.thinking_models = set[str]()
        """The models that have run out of tokens while thinking, although they were not asked to think."""
        self.max_replies: dict[str, int] = {}
        """Each model's limit on a reply, where a refusal has told it."""
        self._info_cache: dict[str | None, _CachedInfo] = {}
        self._windows: dict[str | None, int | None] = {}
        self._discovering = asyncio.Lock()

    @property
    def enabled(self) -> bool:
        return self.entry.allow_paid or not self.server.paid

    def key(self) -> str:
        return self._keys.get(self.server.url) or self._own_key

    def is_same_server(self, entry: BackendEntry) -> bool:
        return entry.provider == self.entry.provider and _address(entry) == _address(self.entry)

    def update_entry(self, entry: BackendEntry) -> None:
        """Takes a new entry for the same server. The admission queue and the breaker keep their state."""
        if entry != self.entry:
            self.entry = entry
            self.forget_info()

    def retire(self) -> None:
        """Keeps a copy of the key for calls in progress, since the stored key may now be deleted."""
        self._own_key = self.key()

    async def discover(self, model: str | None, *, refresh: bool = False) -> ServerInfo:
        if refresh:
            return await self._fetch_info(model)
        if known := self._cached_info(model):
            return known
        async with self._discovering:  # once for all the calls that are waiting
            return self._cached_info(model) or await self._fetch_info(model)

    async def _fetch_info(self, model: str | None) -> ServerInfo:
        server_info = await self.server.discover(model)
        # Ollama and LM Studio forget a model's window when they unload it.
        self._windows[model] = server_info.window or self._windows.get(model)
        server_info = replace(server_info, window=self._windows[model])
        self._info_cache[model] = _CachedInfo(server_info, time.monotonic() + _INFO_SECONDS)
        self.admission.slots = self.entry.slots or server_info.slots
        self.admission.pool = server_info.pool
        return server_info

    def forget_info(self) -> None:
        self._info_cache.clear()

    def describe(self, name: str, server_info: ServerInfo) -> ModelInfo:
        return ModelInfo(
            name=name,
            window=self.entry.window or server_info.window or server_info.assumed_window,
            slots=self.entry.slots or server_info.slots or server_info.assumed_slots,
            prefill=self.supports_prefill(server_info),
            tools=server_info.tools,
            parameters=server_info.parameters,
        )

    def supports_prefill(self, server_info: ServerInfo) -> bool:
        return server_info.prefill if self.entry.prefill is None else self.entry.prefill

    def _cached_info(self, model: str | None) -> ServerInfo | None:
        cached = self._info_cache.get(model)
        return cached.info if cached and time.monotonic() < cached.until else None


def _address(entry: BackendEntry) -> str:
    provider = providers().get(entry.provider or GENERIC)
    return str(entry.url or (provider and provider.url))
