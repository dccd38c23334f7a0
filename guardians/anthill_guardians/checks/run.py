"""Runs a check with test reporting switched on, and parses the report (JUnit, Go's JSON or TAP) into a result."""

import asyncio
import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from anthill.base.redaction import Redactor
from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckRequest, CheckResult
from anthill_guardians.checks import pytest_run
from anthill_guardians.checks.go_json import read_go_json
from anthill_guardians.checks.junit import read_junit
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.tap import read_tap
from anthill_guardians.checks.tree import CheckTree, read_report
from anthill_guardians.sandbox.process import Ran

_MUST_REPORT = re.compile(r"\bpytest(?![\w.-])|\bgo\s+test\b|\bnode\b[^|&;]*\s--test(\s|$)")


async def run_check(tree: CheckTree, request: CheckRequest, timeout: float, paths: set[str]) -> CheckResult:
    variables = await asyncio.to_thread(_instrument, tree, request)
    ran = await tree.run(_with_reporting(request), timeout, variables)
    return await asyncio.to_thread(_result, tree, request.command, ran, paths, await tree.redactor(request.command))


def _with_reporting(request: CheckRequest) -> str:
    tests = {case_id.partition("::")[2].partition("/")[0] for case_id in request.only}
    narrow = f" -run {shlex.quote('^(' + '|'.join(sorted(tests)) + ')$')}" if tests and all(tests) else ""
    command = re.sub(r"\bgo\s+test\b", lambda found: f"{found[0]} -json{narrow}", request.command)
    # `PYTHONPATH=src pytest` would otherwise lose the probe.
    return re.sub(r"\bPYTHONPATH=([\w./:-]+)(?=\s)", r'PYTHONPATH=\1:"$PYTHONPATH"', command)


def _instrument(tree: CheckTree, request: CheckRequest) -> dict[str, str]:
    (import_folder := tree.root / "probe").mkdir()
    has_reporter = "test-reporter" in request.command or b"test-reporter" in read_report(
        tree.folder / "package.json", tree
    )
    return pytest_run.install(tree, request, import_folder) | {
        "PYTHONPATH": ":".join(filter(None, [str(import_folder), tree.variables.get("PYTHONPATH")])),
        "NODE_OPTIONS": "" if has_reporter else "--test-reporter=tap",
    }


def _result(tree: CheckTree, command: str, ran: Ran, paths: set[str], redact: Redactor) -> CheckResult:
    places = PathResolver(tree.folder, paths, redact)
    written = [case for report in _junit_reports(tree, paths) for case in read_junit(read_report(report, tree), places)]
    found = {
        "junit": written,
        "go test": read_go_json(ran.stdout, ran.stderr, places),
        "tap": read_tap(ran.stdout, places),
    }
    by_runner = pytest_run.read(tree, places) | {runner: cases for runner, cases in found.items() if cases}
    normalize = partial(_normalize, tree, redact)
    cases = _with_unique_ids([case for cases in by_runner.values() for case in cases], normalize)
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
    cases, passing_calls = pytest_run.with_traces(tree, cases, places, normalize)
    return CheckResult(
        exit_code=ran.exit_code,
        limit=ran.limit,
        seconds=ran.seconds,
        output=output,
        cases=cases,
        runners=sorted(by_runner),
        file_seconds=pytest_run.file_seconds(tree, places),
        passing_calls=passing_calls,
        answers=pytest_run.answers(tree, normalize),
    )


def _junit_reports(tree: CheckTree, paths: set[str]) -> Iterator[Path]:
    """Any XML file that the check wrote."""
    with suppress(RecursionError):
        for folder, _, names in os.walk(tree.folder):
            written = (Path(folder, name) for name in sorted(names) if name.endswith(".xml"))
            yield from (path for path in written if str(path.relative_to(tree.folder)) not in paths)


def _with_unique_ids(cases: list[Case], normalize: Callable[[str], str]) -> list[Case]:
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


def _normalize(tree: CheckTree, redact: Redactor, test: str) -> str:
    """Makes a test id stable and safe: its parameters may include the tree's absolute path, or a password."""
    return redact(test.replace(tree.root.name, "sandbox"))
