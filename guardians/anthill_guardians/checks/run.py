"""Runs a check with test reporting switched on, and parses the report (JUnit, Go's JSON or TAP) into a result."""

import asyncio
import json
import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from anthill.base.redaction import Redactor
from anthill.base.wire import Wire
from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckRequest, CheckResult, Frame
from anthill_guardians.checks.go_json import read_go_json
from anthill_guardians.checks.junit import read_junit
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.tap import read_tap
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.trees import Tree

_MAX_REPORT_BYTES = 64 * 2**20
_MUST_REPORT = re.compile(r"\bpytest(?![\w.-])|\bgo\s+test\b|\bnode\b[^|&;]*\s--test(\s|$)")
_PROBE_FILES = {"probe.py": "__init__.py", "call_recorder.py": "call_recorder.py", "inputs.py": "inputs.py"}
_MAX_ANSWERS, _MAX_ANSWER_LENGTH = 64, 400
_AnswerText = Annotated[str, StringConstraints(max_length=_MAX_ANSWER_LENGTH)]
_Normalizer = Callable[[str], str]


class _AnswersFile(Wire):
    answers: dict[_AnswerText, _AnswerText | None] = Field(max_length=_MAX_ANSWERS)


class _Trace(Wire):
    failing: dict[str, list[str]]
    passing: dict[str, int]


async def run_check(tree: Tree, request: CheckRequest, timeout: float, paths: set[str]) -> CheckResult:
    variables = await asyncio.to_thread(_instrument, tree, request)
    ran = await tree.run(_with_reporting(request), timeout, variables)
    return await asyncio.to_thread(_result, tree, request.command, ran, paths, await tree.redactor(request.command))


def _with_reporting(request: CheckRequest) -> str:
    tests = {case_id.partition("::")[2].partition("/")[0] for case_id in request.only}
    narrow = f" -run {shlex.quote('^(' + '|'.join(sorted(tests)) + ')$')}" if tests and all(tests) else ""
    command = re.sub(r"\bgo\s+test\b", lambda found: f"{found[0]} -json{narrow}", request.command)
    # `PYTHONPATH=src pytest` would otherwise lose the probe.
    return re.sub(r"\bPYTHONPATH=([\w./:-]+)(?=\s)", r'PYTHONPATH=\1:"$PYTHONPATH"', command)


def _instrument(tree: Tree, request: CheckRequest) -> dict[str, str]:
    # The probe is offered as an installed plug-in rather than demanded with -p, so a pytest that misses it still runs.
    dist_info = tree.root / "probe/anthill_probe-1.dist-info"
    dist_info.mkdir(parents=True)
    (dist_info / "METADATA").write_text("Metadata-Version: 2.1\nName: anthill-probe\nVersion: 1\n")
    (dist_info / "entry_points.txt").write_text("[pytest11]\nanthill_probe = anthill_probe\n")
    (package := dist_info.parent / "anthill_probe").mkdir()
    for source, name in _PROBE_FILES.items():
        shutil.copyfile(Path(__file__).with_name(source), package / name)
    if request.observe:
        (tree.root / "observe").touch()
    (tree.root / "only.json").write_text(json.dumps(request.only))
    pytest_options = [f"--junitxml={tree.root}/report.xml", "--continue-on-collection-errors", "--tb=short"]
    has_reporter = "test-reporter" in request.command or b"test-reporter" in _read(tree.folder / "package.json", tree)
    return {
        "ANTHILL_PROBE": str(tree.root),
        "PYTHONPATH": f"{dist_info.parent}:{tree.variables['PYTHONPATH']}",
        "PYTEST_ADDOPTS": shlex.join(pytest_options),
        "NODE_OPTIONS": "" if has_reporter else "--test-reporter=tap",
    }


def _result(tree: Tree, command: str, ran: Ran, paths: set[str], redact: Redactor) -> CheckResult:
    places = PathResolver(tree.folder, paths, redact)
    cases = [case for report in _junit_reports(tree, paths) for case in read_junit(_read(report, tree), places)]
    normalize = partial(_normalize, tree, redact)
    cases = _with_unique_ids(
        cases + read_go_json(ran.stdout, ran.stderr, places) + read_tap(ran.stdout, places), normalize
    )
    printed = f"{ran.stdout[-100_000:]}\n{ran.stderr[-100_000:]}"
    output = places.message(printed)
    if ran.limit:
        output = f"The check was stopped at the sandbox's {ran.limit} limit.\n{output[-300:]}"
    unexplained = ran.exit_code != 0 and all(case.status != "failed" for case in cases)
    if ran.limit or unexplained:
        cases.append(Case(id=WHOLE_CHECK, status="failed", message=output, frames=places.frames(printed)))
    elif not cases and _MUST_REPORT.search(command) and "test-reporter" not in command:
        cases.append(Case(id=WHOLE_CHECK, status="failed", message=f"It exited with 0 but reported no test.\n{output}"))
    elif not cases:
        cases.append(Case(id=WHOLE_CHECK, status="passed"))
    cases, passing_calls = _with_traces(tree, cases, places, normalize)
    return CheckResult(
        exit_code=ran.exit_code,
        limit=ran.limit,
        seconds=ran.seconds,
        output=output,
        cases=cases,
        passing_calls=passing_calls,
        answers=_answers(tree, normalize),
    )


def _answers(tree: Tree, normalize: _Normalizer) -> dict[str, str | None]:
    answers: dict[str, str | None] = {}
    for file in sorted(tree.root.glob("answers-*.json")):
        with suppress(ValueError):  # code under test can write there too
            answers |= _AnswersFile.model_validate_json(_read(file, tree)).answers
    return {normalize(call): answer and normalize(answer) for call, answer in [*answers.items()][:_MAX_ANSWERS]}


def _junit_reports(tree: Tree, paths: set[str]) -> Iterator[Path]:
    """The reports requested from pytest, and any XML file that the check wrote."""
    yield from sorted(tree.root.glob("report*.xml"))
    with suppress(RecursionError):
        for folder, _, names in os.walk(tree.folder):
            written = (Path(folder, name) for name in sorted(names) if name.endswith(".xml"))
            yield from (path for path in written if str(path.relative_to(tree.folder)) not in paths)


def _with_unique_ids(cases: list[Case], normalize: _Normalizer) -> list[Case]:
    """Gives each case a unique, stable id. pytest may report one test twice; other runners allow duplicate names."""
    seen = Counter[str]()
    named: dict[str, Case] = {}
    for case in cases:
        name = normalize(case.id)
        seen[name] += 1
        if seen[name] > 1 and not str(case.path).endswith(".py"):
            name = f"{name} #{seen[name]}"
        if name not in named or named[name].status != "failed":
            named[name] = case.model_copy(update={"id": name})
    return list(named.values())


def _normalize(tree: Tree, redact: Redactor, test: str) -> str:
    """Makes a test id stable and safe: its parameters may include the tree's absolute path, or a password."""
    return redact(test.replace(tree.root.name, "sandbox"))


def _with_traces(
    tree: Tree, cases: list[Case], places: PathResolver, normalize: _Normalizer
) -> tuple[list[Case], list[tuple[Frame, int]]]:
    frames: dict[str, Frame] = {}
    calls: dict[str, list[Frame]] = {}
    passing = Counter[str]()
    for file in tree.root.glob("trace-*.json"):
        with suppress(ValueError):  # code under test can write there too
            trace = _Trace.model_validate_json(_read(file, tree))
            for call in {call for called in trace.failing.values() for call in called}:
                name, _, line = call.rpartition(":")
                if path := places.resolve(name):
                    frames[call] = Frame(path=path, line=int(line))
            for test, called in trace.failing.items():
                calls[normalize(test)] = [frames[call] for call in called if call in frames]
            passing.update(trace.passing)
    traced = [case.model_copy(update={"calls": calls[case.id]}) if case.id in calls else case for case in cases]
    return traced, [(frame, passing[call]) for call, frame in sorted(frames.items())]


def _read(file: Path, tree: Tree) -> bytes:
    """Reads only a regular file under the job's root: the check could have left a pipe, or a link to a secret."""
    with suppress(OSError):
        if file.is_file() and file.resolve().is_relative_to(tree.root) and file.stat().st_size <= _MAX_REPORT_BYTES:
            return file.read_bytes()
    return b""
