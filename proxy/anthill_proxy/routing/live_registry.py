"""Holds the registry that new calls use, and applies run-time changes: validate, then save, then swap it in."""

import asyncio

from pydantic import AnyHttpUrl

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.base.settings_summary import summarise
from anthill.contracts.kernel.backends import BackendRequest, Tier, TierRequest
from anthill_proxy.providers.address import Address
from anthill_proxy.providers.schema import providers
from anthill_proxy.routing.backend import Backend, Sessions
from anthill_proxy.routing.changes import Changes, name_of
from anthill_proxy.routing.keys import Keys
from anthill_proxy.routing.models_file import DEFAULT, BackendEntry, ModelsFile
from anthill_proxy.routing.registry import Registry, configured, require_one_price

_MAX_CHANGED = 64


class LiveRegistry:
    def __init__(self, models_file: ModelsFile, http: Sessions, settings: Settings) -> None:
        require_one_price(models_file, settings)
        folder = settings.anthill_home / "keys"
        self.models_file, self.keys = models_file, Keys(folder)
        self.configured = configured(models_file, settings)
        self._http, self._settings, self._file = http, settings, folder / "routing.json"
        self._configured_urls = {name: self._backend(name, entry).server.url for name, entry in self.configured.items()}
        """The URL of each configured back end, before any run-time change."""
        self._changing = asyncio.Lock()
        self._base_url = "" if settings.anthill_starter else summarise(settings).values["OPENAI_BASE_URL"].compared
        self.changes = Changes.load(self._file, self.configured, self._base_url)
        self.registry = self._registry(self.changes, self._backends(self.changes, {}))

    def backend(self, name: str) -> Backend:
        if (backend := self.registry.backends.get(name)) is None:
            cause = f"There is no back end {name}. The back ends are {', '.join(self.registry.backends)}."
            raise AnthillError(cause, "BACKEND_NOT_FOUND", 404)
        return backend

    async def set_key(self, name: str, key: str) -> None:
        async with self._changing:
            await self._set_key(self.backend(name), key)

    async def put_backend(self, name: str, request: BackendRequest) -> None:
        async with self._changing:
            backends = self.changes.backends | {name: self._entry(name, request)}
            if name == DEFAULT and name not in self.configured:
                raise AnthillError("The name default is kept for OPENAI_BASE_URL. Choose another.")
            if len(backends) > _MAX_CHANGED:
                raise AnthillError(f"At most {_MAX_CHANGED} back ends can be added or changed. Remove one first.")
            keys = {} if request.key is None else {name: request.key.get_secret_value()}
            await self._apply(self.changes.model_copy(update={"backends": backends}), keys)

    async def drop_backend(self, name: str) -> None:
        """Removes an added back end. A configured one returns to its configuration."""
        async with self._changing:
            self.backend(name)
            if name not in self.changes.backends:
                origin = "OPENAI_BASE_URL" if name == DEFAULT else "the models file"
                cause = f"{name} comes from {origin}, and has not been changed. Take it out there."
                raise AnthillError(cause, "BACKEND_CONFIGURED", 409)
            using = [user for user, choice in self.changes.choices if choice.backend == name]
            if using and name not in self.configured:
                cause = f"{name} is in use. First choose another model for: {', '.join(using)}."
                raise AnthillError(cause, "BACKEND_IN_USE", 409)
            backends = {other: entry for other, entry in self.changes.backends.items() if other != name}
            await self._apply(self.changes.model_copy(update={"backends": backends}), {})

    async def put_tier(self, name: Tier, choice: TierRequest | None) -> None:
        """None restores the tier's configured model."""
        async with self._changing:
            self._require_enabled(choice)
            tiers = {tier: kept for tier, kept in (self.changes.tiers | {name: choice}).items() if kept}
            await self._apply(self.changes.model_copy(update={"tiers": tiers}).with_shared_prices(choice), {})

    async def put_caste_model(self, name: str, choice: TierRequest | None) -> None:
        """None returns the caste to its tier."""
        async with self._changing:
            if name not in self.registry.castes:
                cause = f"There is no caste {name!r}. The castes are {', '.join(self.registry.castes)}."
                raise AnthillError(cause, "CASTE_NOT_FOUND", 404)
            self._require_enabled(choice)
            castes = {caste: kept for caste, kept in (self.changes.castes | {name: choice}).items() if kept}
            await self._apply(self.changes.model_copy(update={"castes": castes}).with_shared_prices(choice), {})

    async def reset(self) -> None:
        async with self._changing:
            await self._apply(Changes(), {})

    def _require_enabled(self, choice: TierRequest | None) -> None:
        if choice and not self.backend(choice.backend).enabled:
            cause = f"{choice.backend} is a paid service, and is off. Enable it first."
            raise AnthillError(cause, "BACKEND_DISABLED", 409)

    def _entry(self, name: str, request: BackendRequest) -> BackendEntry:
        if request.provider is not None and request.provider not in providers():
            raise AnthillError(f"provider: there is no {request.provider!r}. Choose from {', '.join(providers())}.")
        if not (url := request.url or (request.provider and providers()[request.provider].url)):
            raise AnthillError("url: give the server's /v1 address, or a provider that has one.")
        chosen = request.model_dump(include={"provider", "allow_paid", "window", "slots"})
        address = Address(str(url))
        # A password, a query and rate limits are never shown, so they stay for as long as the address does.
        current = self.registry.backends.get(name)
        if current and current.server.url == address.public:
            kept = current.entry
        elif self._configured_urls.get(name) == address.public:
            kept = self.configured[name]
        else:
            kept = BackendEntry()
        return kept.model_copy(update=chosen | {"url": kept.url if kept.url and address.is_bare else AnyHttpUrl(url)})

    async def _apply(self, changes: Changes, keys: dict[str, str]) -> None:
        """`keys` are by back end. Each is in place before any call can need it."""
        earlier = self.registry
        backends = self._backends(changes, earlier.backends)
        registry = self._registry(changes, backends)
        try:
            for name, key in keys.items():
                await self._set_key(backends[name], key)
            await asyncio.to_thread(changes.save, self._file, self.configured, self._base_url)
        except OSError as error:
            cause = f"The settings cannot be saved in {self._file.parent} ({error.strerror})."
            raise AnthillError(cause, "NOT_SAVED", 507) from None
        for name, entry in (self.configured | changes.backends).items():
            backends[name].update_entry(entry)
            backends[name].is_changed = name in changes.backends
        registry.inherit(earlier)
        self.changes, self.registry = changes, registry
        gone = [backend for backend in earlier.backends.values() if backend not in backends.values()]
        for backend in gone:
            backend.retire()
        wanted = {*self._configured_urls.values(), *(backend.server.url for backend in backends.values())}
        for url in {backend.server.url for backend in gone} - wanted:
            await self.keys.set(url, "")

    async def _set_key(self, backend: Backend, key: str) -> None:
        await self.keys.set(backend.server.url, key)
        backend.forget_info()
        backend.not_before = 0  # that Retry-After applied to the old key

    def _backends(self, changes: Changes, earlier: dict[str, Backend]) -> dict[str, Backend]:
        backends = {}
        for name, entry in (self.configured | changes.backends).items():
            if not ((backend := earlier.get(name)) and backend.is_same_server(entry)):
                backend = self._backend(name, entry)
                backend.is_changed = name in changes.backends
            backends[name] = backend
        return backends

    def _backend(self, name: str, entry: BackendEntry) -> Backend:
        return Backend(name, entry, self._http, self.keys, self._settings)

    def _registry(self, changes: Changes, backends: dict[str, Backend]) -> Registry:
        registry = Registry(changes.applied_to(self.models_file), self._http, self.keys, self._settings, backends)
        own = {name: {"tier": name_of(choice)} for name, choice in changes.castes.items()}
        registry.castes = {name: caste.model_copy(update=own.get(name)) for name, caste in registry.castes.items()}
        return registry
