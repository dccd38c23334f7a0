"""The operator's run-time changes to back ends, tiers and castes. They override the environment and the models file."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Self, TypeVar

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.formats import Stored
from anthill.contracts.kernel.backends import BackendName, CasteName, Tier, TierRequest
from anthill_proxy.routing.models_file import DEFAULT, BackendEntry, ModelEntry, ModelsFile, PriceEntry, TierEntry

logger = logging.getLogger(__name__)
Name = TypeVar("Name", bound=str)


class Changes(Stored):
    backends: dict[BackendName, BackendEntry] = {}
    tiers: dict[Tier, TierRequest] = {}
    castes: dict[CasteName, TierRequest] = {}
    made_under: str | None = None
    """OPENAI_BASE_URL when the changes were saved, without its password. Empty if the user had set none."""

    @classmethod
    def load(cls, file: Path, configured: Mapping[str, BackendEntry], base_url: str) -> Self:
        """Loads the saved changes. A tier or caste whose back end is gone returns to its configured model.

        They all do if `base_url` differs from the one they were saved under, since that is the user's later choice.
        """
        try:
            saved = cls.read(file.read_bytes(), file) if file.exists() else cls()
        except ValidationError:  # leave out its message, which may quote an address with a password
            raise AnthillError(f"{file} is damaged. Remove it to go back to the configured models.") from None
        if base_url and saved.made_under not in (None, base_url):
            logger.warning("OPENAI_BASE_URL has changed, so the models that were chosen at run time are not used")
            saved = cls(backends={name: entry for name, entry in saved.backends.items() if name != DEFAULT})
        backends = {
            name: entry if entry.url else entry.model_copy(update={"url": configured[name].url})
            for name, entry in saved.backends.items()
            if entry.url or name in configured
        }
        known = {*configured, *backends}
        kept = {"tiers": _with_known_backend(saved.tiers, known), "castes": _with_known_backend(saved.castes, known)}
        return saved.model_copy(update={"backends": backends, **kept}).with_shared_prices()

    @property
    def choices(self) -> list[tuple[str, TierRequest]]:
        """The model choices of both tiers and castes."""
        return [*self.tiers.items(), *self.castes.items()]

    def with_shared_prices(self, latest: TierRequest | None = None) -> Self:
        """A model on a back end has one price, whoever uses it. One that `latest` gives replaces any other."""
        given = [*(choice for _, choice in self.choices), *filter(None, [latest])]
        prices = {name_of(choice): choice.usd_per_million for choice in given if choice.usd_per_million}

        def shared(choices: Mapping[Name, TierRequest]) -> dict[Name, TierRequest]:
            return {
                name: choice.model_copy(update={"usd_per_million": prices.get(name_of(choice))})
                for name, choice in choices.items()
            }

        return self.model_copy(update={"tiers": shared(self.tiers), "castes": shared(self.castes)})

    def save(self, file: Path, configured: Mapping[str, BackendEntry], base_url: str) -> None:
        """Omits a URL that equals the configured one, so it follows the configuration: the starter's often changes."""
        backends = {
            name: entry.model_copy(update={"url": None})
            if name in configured and entry.url == configured[name].url
            else entry
            for name, entry in self.backends.items()
        }
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        saved = self.model_copy(update={"backends": backends, "made_under": base_url})
        write_private(file, saved.model_dump_json(exclude_none=True))

    def applied_to(self, models_file: ModelsFile) -> ModelsFile:
        """The models file with these changes applied. Each chosen model is added under the name MODEL@BACKEND."""
        models, tiers = dict(models_file.models), dict(models_file.tiers)
        for _, choice in self.choices:
            usd, listed = choice.usd_per_million, _entry_in_file(models_file, choice)
            price = PriceEntry(input=usd[0], output=usd[1]) if usd else listed.price
            backends = {choice.backend: choice.model}
            models[name_of(choice)] = ModelEntry(
                backends=backends, price=price, thinking=listed.thinking, mode=listed.mode
            )
        for name, choice in self.tiers.items():
            refiner = tiers[name].refine_with if name in tiers else None
            tiers[name] = TierEntry(model=name_of(choice), refine_with=refiner)
        return models_file.model_copy(update={"models": models, "tiers": tiers})


def name_of(choice: TierRequest) -> str:
    return f"{choice.model}@{choice.backend}"


def _with_known_backend(choices: Mapping[Name, TierRequest], backends: set[str]) -> dict[Name, TierRequest]:
    for name, choice in choices.items():
        if choice.backend not in backends:
            logger.warning("%s has its configured model: its back end, %s, is gone", name, choice.backend)
    return {name: choice for name, choice in choices.items() if choice.backend in backends}


def _entry_in_file(models_file: ModelsFile, choice: TierRequest) -> ModelEntry:
    """What the models file says of that model on that back end."""
    for name, entry in models_file.models.items():
        spelt = entry.backends if isinstance(entry.backends, dict) else dict.fromkeys(entry.backends, name)
        if spelt.get(choice.backend) == choice.model:
            return entry
    return ModelEntry()
