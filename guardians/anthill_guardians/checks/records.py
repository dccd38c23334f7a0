"""Reads the records that the Python and Node hooks write: a line that names the runner, then a line for each event."""

import re
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from anthill.contracts.guardians.checks import Case
from anthill_guardians.checks.locations import PathResolver

CUT_SHORT = "The test started, and never ended."
_NODE_NOISE = re.compile(r"^(\s+at .*|Node\.js v.*)\n?", re.MULTILINE)
_PYTHON_NOISE = re.compile(
    r'^  File "(/.*/(unittest|importlib)/.*|<frozen .*|.*/anthill_\w+\.py)", .*\n(    .*\n)*', re.M
)


class _Header(BaseModel):
    runner: Literal["unittest", "django", "node:test", "vitest", "jest", "mocha"]
    folder: str


class _Record(BaseModel):
    status: Literal["started", "passed", "failed", "skipped"]
    key: str = ""
    """Records with the same key are about one test."""
    file: str = ""
    module: str = ""
    """In place of a file that Python could not import."""
    name: str = ""
    unloaded: bool = False
    message: str = ""
    stack: str = ""


def read_records(report: bytes, places: PathResolver) -> dict[str, list[Case]]:
    """The cases under their runner's name, or nothing if it is no such report."""
    first, *lines = report.split(b"\n")
    try:
        header = _Header.model_validate_json(first)
    except ValueError:
        return {}
    tests: dict[str | int, _Record] = {}
    for number, line in enumerate(lines):
        with suppress(ValueError):  # the last line may be cut short, and code under test can write here too
            record = _Record.model_validate_json(re.sub(rb"\\ud[89ab]..\\ud[c-f]..|\\\\|(\\ud[89a-f]..)", _whole, line))
            if (key := record.key or number) not in tests or tests[key].status != "failed":
                tests[key] = record
    return {header.runner: [_case(record, header, places) for record in tests.values()]}


def _whole(escape: re.Match[bytes]) -> bytes:
    """Half of a surrogate pair is a fine test name in both languages, and no valid text."""
    return b"\\ufffd" if escape[1] else escape[0]


def _case(record: _Record, header: _Header, places: PathResolver) -> Case:
    near, module = places.relative(f"{header.folder}/"), record.module.replace(".", "/")
    names = (f"{module}.py", f"{module}/__init__.py") if module else (record.file,)
    path = next(filter(None, (places.resolve(name, near) for name in names)), None)
    file = path or record.module or places.relative(record.file)  # a compiled test is in the folder, and not in git
    is_python = header.runner in ("unittest", "django")
    text = f"{record.stack}\n{record.message}" if record.unloaded and is_python else record.stack
    frames = places.frames(text, near) if is_python else places.frames(text, near)[::-1]
    return Case(
        id="::".join(filter(None, (file, places.relative(record.name)))),
        status="failed" if record.status == "started" else record.status,
        path=path,
        unloaded=record.unloaded and record.status != "skipped",
        message=CUT_SHORT
        if record.status == "started"
        else places.message((_PYTHON_NOISE if is_python else _NODE_NOISE).sub("", record.message)),
        frames=frames,
    )
