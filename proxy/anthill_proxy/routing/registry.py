"""Resolves names: a caste to a tier, a tier to a model, and a model to the back ends that serve it."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from anthill.base.config_files import require
from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.castes import load_castes
from anthill.contracts.turn.terms import ModelServer
from anthill_proxy.accounts import Price
from anthill_proxy.chat import Chat
from anthill_proxy.failures import ServerFault
from anthill_proxy.providers.server import ServerInfo
from anthill_proxy.routing.backend import Backend, Sessions
from anthill_proxy.routing.keys import Keys
from anthill_proxy.routing.models_file import (
    DEFAULT,
    TIERS,
    BackendEntry,
    ModelEntry,
    ModelsFile,
    PriceEntry,
    TierEntry,
)

_FREE = Price(0, 0)


@dataclass(frozen=True)
class Place:
    """One model on one back end."""

    model: str
    backend: Backend
    served_as: str | None
    """None for whichever model the server has, if it has only one."""
    entry: ModelEntry

    def name_in(self, server_info: ServerInfo) -> str:
        if (name := self.served_as or server_info.only_model) is None:
            cause = f"{self.backend.server.label} offers {server_info.offer}."
            raise ServerFault(cause, "Set CELL_MODEL to the one to use.", "MODEL_REFUSED", 422)
        return name

    def price(self, server_info: ServerInfo) -> Price | None:
        """Free only on a server that is known to run the model itself. Any other may be a gateway to one that bills."""
        if self.entry.price:
            return Price(self.entry.price.input, self.entry.price.output)
        return None if self.backend.server.paid or server_info.provider == "generic" else _FREE


class Registry:
    """A call keeps the registry that it began with. A change of settings builds a new one."""

    def __init__(
        self,
        models_file: ModelsFile,
        http: Sessions,
        keys: Keys,
        settings: Settings,
        backends: dict[str, Backend] | None = None,
    ) -> None:
        """`backends`, if given, replace the configured ones."""
        self._models = dict(models_file.models)
        self._default_model = settings.cell_model
        if settings.openai_base_url:
            listed = (name for name in settings.openai_model_allowlist if name != self._default_model)
            named = self._models.get(
                self._default_model or ""
            )  # the file may give CELL_MODEL a price, or more back ends
            self._models = {DEFAULT: named or ModelEntry()} | dict.fromkeys(listed, ModelEntry()) | self._models
        self.backends = backends or {
            name: Backend(name, entry, http, keys, settings)
            for name, entry in configured(models_file, settings).items()
        }
        if not self._models:
            raise AnthillError("OPENAI_BASE_URL is not set. Set it to your model server's /v1 address.")
        balanced = models_file.tiers.get("balanced") or TierEntry(model=next(iter(self._models)))
        self.tiers = dict.fromkeys(TIERS, balanced) | {str(name): tier for name, tier in models_file.tiers.items()}
        self.castes = load_castes(settings.anthill_castes).castes
        if not settings.openai_base_url and self._needs_default():
            raise AnthillError(
                "The models file uses `default`, but OPENAI_BASE_URL is not set. Set it, or name another."
            )
        self._check_castes(settings)
        self.places = {name: list(self._places_of(name, settings)) for name in self._models}

    @property
    def allowed(self) -> list[str]:
        """The allowed models' names, as far as they are known without asking a server."""
        return list(
            dict.fromkeys(filter(None, (self._default_model if name == DEFAULT else name for name in self._models)))
        )

    async def find_allowed(self) -> list[str]:
        if self._default_model is None and DEFAULT in self._models:
            try:
                self.learn(await self.places[DEFAULT][0].backend.discover(None))
            except ServerFault:
                if not self.allowed:
                    raise
        return self.allowed

    def learn(self, server_info: ServerInfo) -> None:
        """Learns the default model's name from its server, if CELL_MODEL does not give it."""
        if self.places[DEFAULT][0].served_as is None:
            self._default_model = server_info.only_model

    def inherit(self, earlier: "Registry") -> None:
        if self.backends.get(DEFAULT) is earlier.backends.get(DEFAULT):
            self._default_model = earlier._default_model

    def name_of(self, place: Place) -> str | None:
        """The model's name on its server, as far as it is known without asking that server."""
        return place.served_as or self._default_model

    async def choose(self, asked: str, *, exactly: bool = False) -> TierEntry:
        """The tier for a name. Unless `exactly`, CELL_MODEL without OPENAI_BASE_URL means the balanced tier."""
        if asked in self.tiers or asked in self._models:
            return self.tier(asked)
        is_own = asked == self._default_model and (DEFAULT in self._models or not exactly)
        if not is_own and asked not in await self.find_allowed():
            cause = f"The model {asked[:200]!r} is not allowed. Allowed: {', '.join(self.allowed) or 'none'}."
            raise AnthillError(f"{cause} Add it to OPENAI_MODEL_ALLOWLIST, or the models file.", "MODEL_REFUSED", 403)
        return self.tier(DEFAULT if DEFAULT in self._models else "balanced")

    def tier(self, name: str) -> TierEntry:
        """A model's name stands for a tier of that model alone."""
        return self.tiers.get(name) or TierEntry.model_construct(model=name)

    def chain(self, model: str, *, pinned: bool = False) -> list[str]:
        """The model, then those that it fails over to."""
        chain = [model]
        while not pinned and (further := self._models[chain[-1]].failover) and further not in chain:
            chain.append(further)
        return chain

    def servers(self, asked: Iterable[str]) -> list[ModelServer]:
        """Every server that a call could reach by a tier, a caste or one of the `asked` names. Makes no request."""
        of_castes = (name for caste in self.castes.values() for name in (caste.tier, caste.escalate_to) if name)
        known = (name if name in self.tiers or name in self._models else DEFAULT for name in asked)
        tiers = [self.tier(name) for name in (*self.tiers, *of_castes, *known)]
        tiers += [self.tier(tier.refine_with) for tier in tiers if tier.refine_with]
        models = [name for tier in tiers if tier.model in self._models for name in self.chain(tier.model)]
        backends = dict.fromkeys(place.backend for name in models for place in self.places[name])
        return [backend.identity for backend in backends if backend.enabled]

    def ranked(self, model: str, chat: Chat) -> list[Place]:
        """Prompts with the same prefix go to the same back end, which has that prefix cached, unless it is full."""
        places = [place for place in self.places[model] if place.backend.enabled]
        if len(places) > 1:
            places.sort(key=lambda place: (not place.backend.admission.has_room(0), _rank(place, chat.prefix)))
        return places

    def only_paid_error(self, model: str) -> AnthillError:
        cause = f"{model} is served only by a paid back end, which is off."
        return AnthillError(f"{cause} Enable it in Settings, or give it `allow_paid: true`.", "MODEL_REFUSED", 403)

    def _places_of(self, name: str, settings: Settings) -> Iterator[Place]:
        """ANTHILL_MODEL_PRICE is for CELL_MODEL at OPENAI_BASE_URL, under whichever name, and nowhere else."""
        entry, usd = self._models[name], settings.anthill_model_price
        for backend in entry.backends:
            spelt = entry.backends[backend] if isinstance(entry.backends, dict) else None
            served_as, priced = spelt or (self._default_model if name == DEFAULT else name), entry
            if usd and not entry.price and self.backends[backend].from_environment and served_as == self._default_model:
                priced = entry.model_copy(update={"price": PriceEntry(input=usd[0], output=usd[1])})
            yield Place(name, self.backends[backend], served_as, priced)

    def _needs_default(self) -> bool:
        used = [name for model in self._models.values() for name in (*model.backends, model.failover)]
        used += [name for tier in self.tiers.values() for name in (tier.model, tier.refine_with)]
        return DEFAULT in used

    def _check_castes(self, settings: Settings) -> None:
        for name, caste in self.castes.items():
            for key, choice in (("tier", caste.tier), ("escalate_to", caste.escalate_to or caste.tier)):
                try:
                    require(choice, [*TIERS, *self._models], "tier or model")
                except ValueError as error:
                    raise AnthillError(f"{settings.anthill_castes}, castes.{name}.{key}: {error}.") from None


def configured(models_file: ModelsFile, settings: Settings) -> dict[str, BackendEntry]:
    """The back ends of the environment and the models file."""
    return ({DEFAULT: _from_environment(settings)} if settings.openai_base_url else {}) | models_file.backends


def _rank(place: Place, prefix: bytes) -> bytes:
    """Rendezvous hashing: every proxy ranks alike, and a back end that goes moves only its own calls."""
    return hashlib.sha256(prefix + place.backend.name.encode()).digest()


def _from_environment(settings: Settings) -> BackendEntry:
    return BackendEntry(
        url=settings.openai_base_url,
        provider=settings.anthill_model_provider,
        allow_paid=True,  # setting OPENAI_BASE_URL is consent to pay for it
        window=settings.anthill_model_window,
        slots=settings.anthill_model_slots,
        prefill=settings.anthill_model_prefill,
        requests_per_minute=settings.openai_rate_limit_rpm,
        tokens_per_minute=settings.openai_rate_limit_tpm,
    )


def require_one_price(models_file: ModelsFile, settings: Settings) -> None:
    usd, name = settings.anthill_model_price, DEFAULT if DEFAULT in models_file.models else settings.cell_model
    if (
        usd
        and name in models_file.models
        and (price := models_file.models[name].price)
        and usd != (price.input, price.output)
    ):
        cause = f"ANTHILL_MODEL_PRICE and {settings.anthill_models} give {name} different prices."
        raise AnthillError(f"{cause} Take one of them out.")
