"""A sweep's folder: its plan, and the record, log and transcript of each run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote

from pydantic import AfterValidator, ConfigDict, Field

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.signatures import ColonyFingerprint
from anthill.contracts.scenarios.quiz import DEFAULT_QUIZ_TOKENS, QuizSettings
from anthill_cli.experiments.results import ResultsFolder, load, save

MAX_MODELS = 10
MAX_LAYOUTS = 6
MAX_SEEDS = 100


class Slot(NamedTuple):
    """A run's place in the sweep."""

    model: str
    layout: str
    seed: int
    board: bool

    def __str__(self) -> str:
        return f"{self.model}, layout {self.layout}, seed {self.seed}, {'board' if self.board else 'no board'}"


def _as_controls(given: dict[str, Any]) -> dict[str, Any]:
    return QuizSettings.model_validate(given).model_dump(exclude_unset=True)


class Plan(Wire):
    model_config = ConfigDict(extra="forbid")

    models: list[str] = Field(["balanced"], min_length=1, max_length=MAX_MODELS)
    layouts: list[str] = Field(["A", "B", "C"], min_length=1, max_length=MAX_LAYOUTS)
    seeds: int = Field(6, ge=1, le=MAX_SEEDS)
    controls: Annotated[dict[str, Any], AfterValidator(_as_controls)] = {}
    """Those that replace each layout's."""
    max_tokens: int = Field(DEFAULT_QUIZ_TOKENS, ge=1)

    def slots(self) -> Iterator[Slot]:
        """Seed by seed, so that a sweep that is cut short has as many runs for each model and layout."""
        for seed in range(1, self.seeds + 1):
            for model in self.models:
                for layout in self.layouts:
                    yield from (Slot(model, layout, seed, board) for board in (True, False))


class Record(Wire):
    model: str
    layout: str
    seed: int
    board: bool
    served: str
    """The model that was served under that name, and its window."""
    settings: QuizSettings
    """As the kernel resolved them."""
    tokens: int
    seconds: float
    ended_at: float
    fingerprint: ColonyFingerprint

    @property
    def slot(self) -> Slot:
        return Slot(self.model, self.layout, self.seed, self.board)


class Folder(ResultsFolder[Plan]):
    kind, settings_name, settings_type, running_pattern = "sweep", "sweep.json", Plan, "running"

    @property
    def running(self) -> Path:
        return self.path / self.running_pattern

    def plan(self) -> Plan | None:
        return self.settings()

    def widened(self, given: dict[str, Any]) -> Plan:
        """The stored plan, plus the given flags. What has results stays in it. An empty folder takes any plan."""
        kept, wanted = self.plan(), Plan.model_validate(given)
        if not (records := self.records()):
            return wanted if given or not kept else kept
        if kept is None:
            raise AnthillError(f"{self.path} holds runs, but {self.settings_name} is gone. Use another --out.")
        self.require_same({"--max-tokens": kept.max_tokens}, {"--max-tokens": given.get("max_tokens", kept.max_tokens)})
        self.require_same(dict.fromkeys(wanted.controls, "as each layout has it") | kept.controls, wanted.controls)
        finished = {"models": [one.model for one in records], "layouts": [one.layout for one in records]}
        more = {name: list(dict.fromkeys(finished[name] + given[name])) for name in finished if name in given}
        seeds = max(given.get("seeds", kept.seeds), *(record.seed for record in records))
        return Plan.model_validate(kept.model_dump() | more | {"seeds": seeds})

    def require_like(self, records: list[Record], slot: Slot, served: str, settings: QuizSettings) -> None:
        """A name can come to mean another model, and a preset can be edited."""
        for record in records:
            if record.model == slot.model:
                self.require_same({f"model {slot.model} as": record.served}, {f"model {slot.model} as": served})
            if (record.layout, record.board) == (slot.layout, slot.board):
                old, new = (one.model_dump(exclude={"model"}) for one in (record.settings, settings))
                self.require_same(old, new, f"layout {slot.layout} at ")

    def records(self) -> list[Record]:
        """Oldest first."""
        found = (load(file, Record, self.kind) for file in self.path.glob("runs/*.json"))
        return sorted(filter(None, found), key=lambda record: record.ended_at)

    def keep(self, record: Record, log: bytes, transcript: bytes) -> None:
        """The record comes last, so a run that has one has its logs."""
        arm = "board" if record.board else "control"
        parts = (record.model, record.layout, str(record.seed), arm, record.fingerprint.colony_id)
        stem = "_".join(quote(part, safe="")[:70] for part in parts)
        (self.path / "runs" / f"{stem}.jsonl").write_bytes(log)
        (self.path / "runs" / f"{stem}.txt").write_bytes(transcript)
        save(self.path / "runs" / f"{stem}.json", record)
