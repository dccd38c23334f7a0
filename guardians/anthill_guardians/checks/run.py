"""Runs a check with test reporting switched on, and gathers what each runner reported into a result."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from anthill.base.redaction import Redactor
from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckRequest, CheckResult
from anthill_guardians.checks import hooking, pytest_run
from anthill_guardians.checks.cargo import read_cargo
from anthill_guardians.checks.go_json import find_tests, read_go_json
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.opened import with_opened
from anthill_guardians.checks.records import read_records
from anthill_guardians.checks.reports import UNKNOWN, read_reports
from anthill_guardians.checks.tap import read_tap
from anthill_guardians.checks.tree import CheckTree, read_report
from anthill_guardians.sandbox.process import Ran


async def run_check(tree: CheckTree, request: CheckRequest, timeout: float, paths: set[str]) -> CheckResult:
    variables = await asyncio.to_thread(_instrument, tree, request, paths)
    check = _run(tree, request, timeout, paths, variables)
    # Watched only from here on, since installing the hooks reads the project's scripts.
    return await (with_opened(check, tree.folder, paths) if request.watch else check)


async def _run(
    tree: CheckTree, request: CheckRequest, timeout: float, paths: set[str], variables: dict[str, str]
) -> CheckResult:
    since = (await asyncio.to_thread((tree.root / "hooks").stat)).st_mtime_ns  # by the clock that files are given
    ran = await tree.run(hooking.rewritten(request.command), timeout, variables)
    redact = await tree.redactor(request.command)
    return await asyncio.to_thread(_result, tree, ran, since, paths, redact)


def _instrument(tree: CheckTree, request: CheckRequest, paths: set[str]) -> dict[str, str]:
    (import_folder := tree.root / "probe").mkdir()
    search_path = ":".join(filter(None, [str(import_folder), tree.variables.get("PYTHONPATH")]))
    for_pytest = pytest_run.install(tree, request, import_folder) | {"PYTHONPATH": search_path}
    return hooking.install(tree, request, paths, for_pytest)


def _by_runner(tree: CheckTree, ran: Ran, since: int, paths: set[str], places: PathResolver) -> dict[str, list[Case]]:
    found = defaultdict(list, pytest_run.read(tree, places))
    for report in _logs(tree, "cases-*.jsonl"):
        for runner, cases in read_records(report, places).items():
            found[runner] += cases
    printed = f"{ran.stderr}\n{ran.stdout}"
    go_files = find_tests(tree, paths) if any(tree.root.glob("go-????????")) else {}
    for report in _logs(tree, "go-????????"):
        found["go test"] += read_go_json(report.decode(errors="replace"), printed, places, go_files)
    for report in _logs(tree, "cargo-????????"):
        found["cargo test"] += read_cargo(report.decode(errors="replace"), places)
    written = read_reports(tree, since, ran.stdout, places)
    unknown = {UNKNOWN: written.pop(UNKNOWN, []), "tap": read_tap(ran.stdout, places)}
    # Beside a known runner, these are its own reporter's, or those of a program that a test started.
    return {**found, **written} or dict([(runner, cases) for runner, cases in unknown.items() if cases][:1])


def _logs(tree: CheckTree, pattern: str) -> Iterator[bytes]:
    """In the order in which they were last written, which is the order of the check's steps."""
    for file in sorted(tree.root.glob(pattern), key=lambda file: file.lstat().st_mtime_ns):
        yield read_report(file, tree)


def _result(tree: CheckTree, ran: Ran, since: int, paths: set[str], redact: Redactor) -> CheckResult:
    places = PathResolver(tree.folder, paths, redact)
    by_runner = _by_runner(tree, ran, since, paths, places)
    normalize = partial(_normalize, tree, redact)
    cases = _with_unique_ids([case for cases in by_runner.values() for case in cases], normalize)
    printed = f"{ran.stdout[-100_000:]}\n{ran.stderr[-100_000:]}"
    output = places.message(printed)
    if ran.limit:
        output = f"The check was stopped at the sandbox's {ran.limit} limit.\n{output[-300:]}"
    unexplained = ran.exit_code != 0 and all(case.status != "failed" for case in cases)
    if ran.limit or unexplained:
        cases.append(Case(id=WHOLE_CHECK, status="failed", message=output, frames=places.frames(printed)))
    elif not cases and by_runner:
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
