"""One model server: what is known about it, and whether it can take a call now."""

import asyncio
import time
from dataclasses import dataclass, replace

import aiohttp

from anthill.base.settings import Settings
from anthill.contracts.turn.models import ModelInfo
from anthill.contracts.turn.terms import STARTER, ModelServer, is_private
from anthill_proxy.providers.schema import GENERIC, providers
from anthill_proxy.providers.server import Server, Survey
from anthill_proxy.routing.admission import Admission
from anthill_proxy.routing.breaker import Breaker
from anthill_proxy.routing.keys import Keys
from anthill_proxy.routing.models_file import DEFAULT, BackendEntry

_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")
_SURVEY_SECONDS = 60
"""How long what a server said is believed. It may be restarted with another window, or load another model."""


@dataclass(frozen=True)
class Sessions:
    direct: aiohttp.ClientSession
    outward: aiohttp.ClientSession
    """Through the environment's HTTP proxy, if it has one. That is for the way out, not for a private network."""


@dataclass(frozen=True)
class _Surveyed:
    survey: Survey
    until: float


class Backend:
    def __init__(self, name: str, entry: BackendEntry, http: Sessions, keys: Keys, settings: Settings):
        self.name = name
        self.entry = entry
        self.is_changed = False
        """Its entry was made at run time."""
        self._keys = keys
        self.from_environment = name == DEFAULT and entry.url == settings.openai_base_url
        """OPENAI_API_KEY is for OPENAI_BASE_URL, and stays behind if this back end is pointed elsewhere."""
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
        """From its last Retry-After, by the monotonic clock."""
        self.thinkers = set[str]()
        """The models that have run out of tokens while they thought, although they were not asked to."""
        self._surveys: dict[str | None, _Surveyed] = {}
        self._windows: dict[str | None, int | None] = {}
        self._asking = asyncio.Lock()

    @property
    def enabled(self) -> bool:
        return self.entry.allow_paid or not self.server.paid

    def key(self) -> str:
        return self._keys.get(self.server.url) or self._own_key

    def is_same_server(self, entry: BackendEntry) -> bool:
        return entry.provider == self.entry.provider and _address(entry) == _address(self.entry)

    def adopt(self, entry: BackendEntry) -> None:
        """For the same server. Its line of calls and its breaker go on."""
        if entry != self.entry:
            self.entry = entry
            self.forget()

    def retire(self) -> None:
        """The calls that are on their way here still need the key, which may now be forgotten."""
        self._own_key = self.key()

    async def survey(self, model: str | None, *, afresh: bool = False) -> Survey:
        if afresh:
            return await self._ask(model)
        if known := self._known(model):
            return known
        async with self._asking:  # once for all the calls that are waiting
            return self._known(model) or await self._ask(model)

    async def _ask(self, model: str | None) -> Survey:
        survey = await self.server.survey(model)
        # Ollama and LM Studio forget a model's window when they unload it.
        self._windows[model] = survey.window or self._windows.get(model)
        survey = replace(survey, window=self._windows[model])
        self._surveys[model] = _Surveyed(survey, time.monotonic() + _SURVEY_SECONDS)
        self.admission.slots = self.entry.slots or survey.slots
        self.admission.pool = survey.pool
        return survey

    def forget(self) -> None:
        self._surveys.clear()

    def describe(self, name: str, survey: Survey) -> ModelInfo:
        return ModelInfo(
            name=name,
            window=self.entry.window or survey.window or survey.assumed_window,
            slots=self.entry.slots or survey.slots or survey.assumed_slots,
            prefill=self.continues(survey),
        )

    def continues(self, survey: Survey) -> bool:
        return survey.prefill if self.entry.prefill is None else self.entry.prefill

    def _known(self, model: str | None) -> Survey | None:
        surveyed = self._surveys.get(model)
        return surveyed.survey if surveyed and time.monotonic() < surveyed.until else None


def _address(entry: BackendEntry) -> str:
    provider = providers().get(entry.provider or GENERIC)
    return str(entry.url or (provider and provider.url))
