"""Installs the pytest probe for one run, and reads what it wrote."""

import json
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat, StringConstraints

from anthill.base.wire import Wire
from anthill.contracts.guardians.checks import Case, CheckRequest, Frame
from anthill_guardians.checks.junit import read_junit
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.tree import CheckTree, read_report

_PROBE_FILES = {"probe.py": "__init__.py", "call_recorder.py": "call_recorder.py", "inputs.py": "inputs.py"}
_MAX_ANSWERS, _MAX_ANSWER_LENGTH = 64, 400
_AnswerText = Annotated[str, StringConstraints(max_length=_MAX_ANSWER_LENGTH)]
_Normalizer = Callable[[str], str]


class _AnswersFile(Wire):
    answers: dict[_AnswerText, _AnswerText | None] = Field(max_length=_MAX_ANSWERS)


class _Trace(Wire):
    failing: dict[str, list[str]]
    passing: dict[str, int]
    seconds: dict[str, FiniteFloat]


def install(tree: CheckTree, request: CheckRequest, import_folder: Path) -> dict[str, str]:
    """Returns the variables that switch it on. `import_folder` will be on PYTHONPATH."""
    # The probe is offered as an installed plug-in rather than demanded with -p, so a pytest that misses it still runs.
    (dist_info := import_folder / "anthill_probe-1.dist-info").mkdir()
    (dist_info / "METADATA").write_text("Metadata-Version: 2.1\nName: anthill-probe\nVersion: 1\n")
    (dist_info / "entry_points.txt").write_text("[pytest11]\nanthill_probe = anthill_probe\n")
    (package := import_folder / "anthill_probe").mkdir()
    for source, name in _PROBE_FILES.items():
        shutil.copyfile(Path(__file__).with_name(source), package / name)
    plan = {"folder": str(tree.folder), **request.model_dump(include={"only", "trace", "observe"})}
    (tree.root / "plan.json").write_text(json.dumps(plan))
    options = [tree.variables.get("PYTEST_ADDOPTS", ""), shlex.quote(f"--junitxml={tree.root}/report.xml")]
    return {"ANTHILL_PROBE": str(tree.root), "PYTEST_ADDOPTS": " ".join(options).strip()}


def read(tree: CheckTree, places: PathResolver) -> dict[str, list[Case]]:
    """The cases by runner, which is empty if pytest never started."""
    reports = sorted(tree.root.glob("report*.xml"))
    cases = [case for report in reports for case in read_junit(read_report(report, tree), places)]
    return {"pytest": cases} if reports else {}


def answers(tree: CheckTree, normalize: _Normalizer) -> dict[str, str | None]:
    found: dict[str, str | None] = {}
    for file in sorted(tree.root.glob("answers-*.json")):
        with suppress(ValueError):  # code under test can write there too
            found |= _AnswersFile.model_validate_json(read_report(file, tree)).answers
    return {normalize(call): answer and normalize(answer) for call, answer in [*found.items()][:_MAX_ANSWERS]}


def with_traces(
    tree: CheckTree, cases: list[Case], places: PathResolver, normalize: _Normalizer
) -> tuple[list[Case], list[tuple[Frame, int]]]:
    frames: dict[str, Frame] = {}
    calls: dict[str, list[Frame]] = {}
    passing = Counter[str]()
    for trace in _traces(tree):
        for call in {call for called in trace.failing.values() for call in called}:
            name, _, line = call.rpartition(":")
            if line.isdecimal() and (path := places.resolve(name)):
                frames[call] = Frame(path=path, line=int(line[:9]))
        for test, called in trace.failing.items():
            calls[normalize(test)] = [frames[call] for call in called if call in frames]
        passing.update(trace.passing)
    traced = [case.model_copy(update={"calls": calls[case.id]}) if case.id in calls else case for case in cases]
    return traced, [(frame, passing[call]) for call, frame in sorted(frames.items())]


def file_seconds(tree: CheckTree, places: PathResolver) -> dict[str, float]:
    found: dict[str, float] = {}
    for name, seconds in (pair for trace in _traces(tree) for pair in trace.seconds.items()):
        if path := places.resolve(name):
            found[path] = round(found.get(path, 0) + seconds, 3)
    return found


def _traces(tree: CheckTree) -> Iterator[_Trace]:
    for file in tree.root.glob("trace-*.json"):
        with suppress(ValueError):  # code under test can write there too
            yield _Trace.model_validate_json(read_report(file, tree))
