"""Requests and responses for the proxy's back ends and tiers, which an operator may change at run time."""

from typing import Annotated, Literal

from pydantic import AnyHttpUrl, Field, SecretStr, StringConstraints, UrlConstraints

from anthill.base.settings import Dollars
from anthill.base.wire import Wire, example
from anthill.contracts.findings import Finding

BackendName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
ModelName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=256, pattern=r"^\P{C}*$")]
CasteName = Annotated[str, StringConstraints(pattern=r"^[a-z_]{1,64}$")]
Tier = Literal["light", "balanced", "heavy"]


class ServedModel(Wire):
    """One model on one back end."""

    model: str
    backend: str
    url: str
    status: Literal["ok", "down", "missing", "disabled"]
    detail: str = ""
    """What is wrong, and the fix."""
    provider: str | None = None
    window: int | None = None
    slots: int | None = None
    usd_per_million: tuple[float, float] | None = None
    """For prompt and reply tokens; null if the price is unknown."""
    key_set: bool
    breaker: str


class Roster(Wire):
    models: list[ServedModel]
    tiers: dict[str, str]
    """The model of each tier."""
    castes: dict[str, str]
    """The tier or model of each caste."""


class BackendKeyRequest(Wire):
    model_config = example(key="sk-...")

    key: SecretStr
    """The API key. An empty one removes the key that was set."""


class ProviderInfo(Wire):
    name: str
    url: str | None
    """Its default address."""
    paid: bool


class BackendRequest(Wire):
    model_config = example(provider="ollama", url="http://localhost:11434/v1")

    provider: Annotated[str, StringConstraints(max_length=64)] | None = None
    """Null to recognise it by its host, or by asking it."""
    url: Annotated[AnyHttpUrl, UrlConstraints(max_length=2048)] | None = None
    """Its /v1 address. Null for the provider's."""
    allow_paid: bool = False
    """A paid service gets no call, and no probe, without this."""
    window: int | None = Field(None, ge=1024, le=10_000_000)
    """In place of what the server reports."""
    slots: int | None = Field(None, ge=1, le=1024)
    """In place of what the server reports."""
    key: SecretStr | None = None
    """Null to keep the key that this address has, if any. A key is never carried over to a new address."""


class BackendInfo(Wire):
    name: str
    source: Literal["configured", "changed", "added"]
    """`configured` by the environment or the models file; configured and then `changed`; or `added` at run time."""
    provider: str | None
    url: str
    """Without a password or query."""
    paid: bool
    allow_paid: bool
    window: int | None
    slots: int | None
    key_source: Literal["stored", "environment"] | None
    """Null if it has no key."""


class TierRequest(Wire):
    model_config = example(backend="laptop", model="qwen3:8b")

    backend: BackendName
    model: ModelName
    """As that back end names it."""
    usd_per_million: tuple[Dollars, Dollars] | None = None
    """For prompt and reply tokens, in every tier and caste that was given this model. Null keeps the others' price,
    or else the configured one. A budget in money needs a price, unless the model is free."""


class TierInfo(Wire):
    name: Tier
    source: Literal["configured", "changed", "balanced"]
    """`balanced` if the tier is not set, and so is the same as the balanced tier."""
    backends: list[str]
    model: str | None
    """As the first back end names it. Null for a server's only model, until the server has been asked for its name."""
    usd_per_million: tuple[float, float] | None
    castes: list[str]
    """The castes that use this tier."""


class Routing(Wire):
    backends: list[BackendInfo]
    tiers: list[TierInfo]
    castes: dict[str, TierRequest] = {}
    """The castes that have a model of their own, in place of their tier."""


class ConnectionRequest(Wire):
    model_config = example(complete=True)

    model: ModelName | None = None
    """The model to look for. By default, one that a tier uses there, or the server's only one."""
    complete: bool = False
    """Also ask it for a few tokens, which are charged to the operator's account."""


class ConnectionReport(Wire):
    ok: bool
    """No finding is a fault."""
    findings: list[Finding]
    provider: str | None = None
    """As named, or as recognised."""
    models: list[str] = []
    """The first 1,000 models that the server lists."""
    reply: str | None = None
    """What the model wrote, if it was asked."""


class Providers(Wire):
    providers: list[ProviderInfo]
