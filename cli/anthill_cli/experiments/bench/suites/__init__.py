"""Reads a suite of tasks from a file or a folder, and detects its format."""

import gzip
import json
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import require_within
from anthill_cli.experiments.bench.suites.folders import EXERCISM, OWN, exercism_task, own_task
from anthill_cli.experiments.bench.suites.functions import HumanEval, Mbpp
from anthill_cli.experiments.bench.suites.task import Task

MAX_SUITE_BYTES = 256 * 2**20
MAX_TASKS = 10_000

_Entries = list[tuple[str, Callable[[], Task]]]
"""Where each task is, and how to read it. Only those in the slice are read."""


def read_suite(path: Path, span: str = ":") -> list[Task]:
    if not (bounds := re.fullmatch(r"(-?\d{1,9})?:(-?\d{1,9})?", span)):
        raise AnthillError("--slice is not valid. Give START:STOP, as :60 for the first 60 or -20: for the last 20.")
    path = path.parent if path.name == OWN else path
    with _errors_naming(str(path)):
        entries = _folders(path) if path.is_dir() else _records(path)
        if not entries:
            raise ValueError("it holds no task")
    start, stop = (int(bound) if bound else None for bound in bounds.groups())
    chosen = entries[start:stop]
    if not 0 < len(chosen) <= MAX_TASKS:
        raise AnthillError(
            f"{len(chosen):,} of the {len(entries):,} tasks in {path} are chosen. Use 1 to {MAX_TASKS:,}."
        )
    tasks, size = [], 0
    for place, read in chosen:
        with _errors_naming(place), warnings.catch_warnings(action="ignore"):  # of escapes in other people's strings
            tasks.append(task := read())
        size += sum(map(len, [*task.files.values(), *task.exam.files.values()]))
        if size > MAX_SUITE_BYTES:
            raise AnthillError(f"{path} is over the limit of {MAX_SUITE_BYTES >> 20} MiB. Take a --slice of it.")
    name, count = Counter(task.name for task in tasks).most_common(1)[0]
    if count > 1:
        raise AnthillError(f"{path} has {count} tasks called {name}. Give each its own name.")
    return tasks


def _folders(root: Path) -> _Entries:
    for pattern in ("", "*/", "exercises/practice/*/"):
        for marker, read in ((OWN, own_task), (EXERCISM, exercism_task)):
            folders = sorted(found.parents[marker.count("/")] for found in root.glob(pattern + marker))
            if folders:
                return [(str(folder), partial(read, folder.resolve())) for folder in folders]
    raise ValueError(f"neither it nor a folder in it has a {OWN}, or Exercism's {EXERCISM}")


def _records(path: Path) -> _Entries:
    require_within(path, path.stat().st_size, MAX_SUITE_BYTES)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        text = file.read(MAX_SUITE_BYTES + 1)
    if len(text) > MAX_SUITE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_SUITE_BYTES >> 20} MiB")
    # One JSON value after another, however they are laid out: JSON Lines, or one list.
    records, decoder, content, end = [], json.JSONDecoder(), re.compile(r"\S"), 0
    while start := content.search(text, end):
        value, end = decoder.raw_decode(text, start.start())
        records += value if isinstance(value, list) else [value]
    return [(f"Record {number} of {path}", partial(_function, record)) for number, record in enumerate(records, 1)]


def _function(record: object) -> Task:
    if not (isinstance(record, dict) and record.keys() & {"test_list", "entry_point"}):
        raise ValueError("it has neither MBPP's test_list nor HumanEval's entry_point")
    given = {field: value for field, value in record.items() if value is not None}
    return (Mbpp if "test_list" in record else HumanEval).model_validate(given).task()


@contextmanager
def _errors_naming(place: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "the file"
        raise AnthillError(f"{place} cannot be read: {field}: {first['msg']}.") from None
    except json.JSONDecodeError as error:
        raise AnthillError(f"{place} cannot be read as JSON: line {error.lineno}: {error.msg}.") from None
    except UnicodeDecodeError:
        raise AnthillError(f"{place} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, SyntaxError, RecursionError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise AnthillError(f"{place} cannot be read: {' '.join(str(error).split())}.") from None
