"""Reads and writes a distillation's folder: the data set, the adapter and the report."""

import codecs
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import read_within, write_private
from anthill.base.formats import mark, require_readable
from anthill.base.wire import Wire
from anthill_cli.experiments.distil.examples import Conversation, Example, Split
from anthill_cli.experiments.distil.gate import Report

MAX_DATA_MIB = 512
W = TypeVar("W", bound=Wire)


class Training(Wire):
    base: str
    rank: int
    epochs: int
    learning_rate: float
    max_length: int
    seed: int


class Trained(Wire):
    training: Training
    tasks: list[str]
    """The tasks that it was trained on."""
    run_id: str
    """In MLflow."""


class Folder:
    def __init__(self, path: Path) -> None:
        require_readable(path, "use another folder")
        self.path = path
        self.adapter = path / "adapter"
        self.trained_file, self.report_file = path / "training.json", path / "report.json"
        self.conversations_file = path / "conversations.jsonl"
        self._sides = (path / "train.jsonl", path / "held-out.jsonl")

    def require_empty(self) -> None:
        if self.path.exists() and any(self.path.iterdir()):
            raise AnthillError(f"{self.path} is not empty. Export into a new folder.")

    def keep_data(self, data: Split, conversations: Sequence[Conversation] = ()) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark(self.path)
        for file, examples in zip(self._sides, (data.train, data.held_out), strict=True):
            _write_rows(file, examples)
        if conversations:
            _write_rows(self.conversations_file, conversations)

    def data(self) -> Split:
        data = Split(*map(_examples, self._sides))
        if len({example.caste for example in data.train + data.held_out}) > 1:
            raise AnthillError(f"{self.path} holds turns of several castes, and an adapter is for one.")
        require_unseen(data.held_out, [example.task for example in data.train])
        return data

    def trained(self) -> Trained:
        return _record(Trained, _read(self.trained_file, "train"), self.trained_file)

    def report(self) -> Report:
        report = _record(Report, _read(self.report_file, "evaluate"), self.report_file)
        if report.adapter_sha256 != self.adapter_digest():
            raise AnthillError(f"{self.adapter} has changed since it was evaluated. Run `anthill distil evaluate`.")
        return report

    def adapter_digest(self) -> str:
        digest = hashlib.sha256()
        for name in ("adapter_config.json", "adapter_model.safetensors"):
            digest.update((self.adapter / name).read_bytes())
        return digest.hexdigest()


def require_unseen(held_out: list[Example], trained_on: list[str]) -> None:
    if both := {example.task for example in held_out}.intersection(trained_on):
        raise AnthillError(f"The held-out task {min(both)[:80]!r} is also in the training data. Export again.")


def _write_rows(file: Path, rows: Sequence[Wire]) -> None:
    write_private(file, "".join(f"{row.model_dump_json(ensure_ascii=True)}\n" for row in rows))


def _examples(file: Path) -> list[Example]:
    lines = enumerate(_read(file, "export").splitlines(), 1)
    return [_record(Example, line, f"{file}, line {number}") for number, line in lines if line.strip()]


def _read(file: Path, maker: str) -> bytes:
    if not file.exists():
        raise AnthillError(f"There is no {file}. Run `anthill distil {maker}` first.")
    return read_within(file, MAX_DATA_MIB * 2**20).removeprefix(codecs.BOM_UTF8)


def _record(kind: type[W], text: bytes, where: object) -> W:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise AnthillError(": ".join([str(where), *map(str, first["loc"]), f"{first['msg']}."])) from None
