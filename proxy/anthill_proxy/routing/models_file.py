"""The schema and loader of the models file (ANTHILL_MODELS). docs/models.md explains it."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AnyHttpUrl, BeforeValidator, Field, model_validator

from anthill.base.config_files import Entry, read_config, require
from anthill.base.settings import Dollars
from anthill.contracts.kernel.backends import BackendName
from anthill.contracts.turn.models import ModeChoice

DEFAULT = "default"
"""The back end at OPENAI_BASE_URL, and the model that CELL_MODEL names there."""
TIERS = ("light", "balanced", "heavy")
_IN_THE_CASTES_FILE = "in the file that ANTHILL_CASTES names, as in `castes: {coder: {%s}}`"
_ON_A_MODEL = {"mode": "on a model, as in `models: {default: {mode: agent}}`"}

_Count = Annotated[int, Field(ge=1, le=10**9)]
_TierName = Annotated[
    Literal["light", "balanced", "heavy"], BeforeValidator(lambda name: require(str(name), TIERS, "tier"))
]
_Mode = Annotated[ModeChoice, BeforeValidator(lambda name: require(str(name), get_args(ModeChoice), "mode"))]


class BackendEntry(Entry):
    elsewhere = _ON_A_MODEL

    url: AnyHttpUrl | None = None
    provider: str | None = None
    allow_paid: bool = False
    window: _Count | None = None
    slots: _Count | None = None
    prefill: bool | None = None
    requests_per_minute: _Count | None = None
    tokens_per_minute: _Count | None = None


class PriceEntry(Entry):
    input: Dollars
    output: Dollars


class ModelEntry(Entry):
    backends: list[str] | dict[str, str] = Field([DEFAULT], min_length=1, max_length=64)
    """The back ends that serve it. A mapping gives the model's name on each, if that differs."""
    price: PriceEntry | None = None
    failover: str | None = None
    thinking: bool | None = None
    """If left out, it is off in quick turns, and as the server has it in an agent's."""
    mode: _Mode = "auto"


class TierEntry(Entry):
    elsewhere = (
        dict.fromkeys(("escalate_to", "escalate_after"), _IN_THE_CASTES_FILE % "escalate_to: heavy") | _ON_A_MODEL
    )

    model: str
    refine_with: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _just_a_model(cls, given: Any) -> Any:
        return {"model": given} if isinstance(given, str) else given


class ModelsFile(Entry):
    elsewhere = dict.fromkeys(("castes",), _IN_THE_CASTES_FILE % "tier: heavy") | _ON_A_MODEL

    backends: dict[BackendName, BackendEntry] = Field({}, max_length=64)
    models: dict[str, ModelEntry] = Field({}, max_length=256)
    tiers: dict[_TierName, TierEntry] = {}

    @model_validator(mode="after")
    def _refers_to_what_exists(self) -> Self:
        for name, known, what in self._references():
            if name is not None:
                require(name, known, what)
        if DEFAULT in self.backends or self.models.keys() & TIERS:
            raise ValueError("no back end may be named default, and no model like a tier")
        return self

    def _references(self) -> Iterator[tuple[str | None, Collection[str], str]]:
        models = [DEFAULT, *self.models]
        for model in self.models.values():
            yield from ((backend, [DEFAULT, *self.backends], "back end") for backend in model.backends)
            yield model.failover, models, "model"
        for tier in self.tiers.values():
            yield tier.model, models, "model"
            yield tier.refine_with, [*models, *TIERS], "tier or model"


def load_models_file(path: Path | None) -> ModelsFile:
    return read_config(path, ModelsFile, "ANTHILL_MODELS") if path else ModelsFile()
