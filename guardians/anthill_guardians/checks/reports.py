"""Reads the reports that a check left in the project: of Maven, Gradle, Meson, Automake, CTest, or any JUnit XML."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from anthill.contracts.guardians.checks import Case
from anthill_guardians.checks.junit import read_junit, without_retries
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.tree import CheckTree, read_report

UNKNOWN = "junit"
_WRITERS = {
    "maven": r"(surefire|failsafe)-reports/(.*/)?TEST-[^/]*\.xml",
    "gradle": r"test-results/(.*/)?TEST-[^/]*\.xml",
    "meson": r"meson-logs/[^/]*\.junit\.xml",
    "automake": r"[^/]*\.trs",
    "ctest": r"Testing/Temporary/LastTest[\d_-]*\.log",
    UNKNOWN: r"[^/]*\.xml",
}
_UNSEARCHED = {".git", "node_modules", ".venv", "site-packages", "__pycache__"}
_CTEST_LINE = re.compile(r"^ *\d+/\d+ Test +#\d+: (.+?) \.* *(?:\*\*\*|   )(\w.*?) +[\d.]+ sec$", re.MULTILINE)
_CTEST_OUTPUT = re.compile(r"^\d+/\d+ Test: (.*)\n(?:.*\n){0,5}?Output:\n-+\n((?s:.*?))<end of output>", re.MULTILINE)


def read_reports(tree: CheckTree, since: int, stdout: str, places: PathResolver) -> dict[str, list[Case]]:
    """The cases by runner, from files that were written after `since`, in nanoseconds."""
    found: defaultdict[str, list[Case]] = defaultdict(list)
    ctest_log = ""
    for path in _written(tree, since):
        runner = next((name for name, pattern in _WRITERS.items() if re.search(rf"(^|/){pattern}$", path)), None)
        report = read_report(tree.folder / path, tree) if runner else b""
        if runner == "ctest":
            ctest_log += report.decode(errors="replace")
        elif runner == "automake":
            log = read_report((tree.folder / path).with_suffix(".log"), tree)
            found[runner] += read_trs(path, report.decode(errors="replace"), log.decode(errors="replace"), places)
        elif runner and (cases := read_junit(report, places)):
            found[runner] += without_retries(cases) if runner == "gradle" else cases
    if cases := read_ctest(stdout, ctest_log, places) if ctest_log else []:
        found["ctest"] = cases
    return found


def _written(tree: CheckTree, since: int) -> Iterator[str]:
    with suppress(RecursionError):
        for folder, folders, names in os.walk(tree.folder):
            folders[:] = sorted(set(folders) - _UNSEARCHED)
            for name in sorted(name for name in names if name.endswith((".xml", ".trs", ".log"))):
                with suppress(OSError):
                    if os.lstat(path := f"{folder}/{name}").st_mtime_ns > since:
                        yield os.path.relpath(path, tree.folder)


def read_trs(path: str, report: str, log: str, places: PathResolver) -> list[Case]:
    """One case for each of Automake's test programs."""
    results = set(re.findall(r"^:test-result: *(\w+)", report, re.MULTILINE))
    name, near = path.removesuffix(".trs"), posixpath.dirname(path)
    file = next(filter(None, (places.resolve(name + end, near) for end in ("", ".c", ".cc", ".cpp", ".test"))), None)
    if results <= {"PASS", "SKIP", "XFAIL"}:
        return [Case(id=name, status="passed" if "PASS" in results else "skipped", path=file)] if results else []
    return [Case(id=name, status="failed", path=file, message=places.message(log), frames=places.frames(log, near))]


def read_ctest(stdout: str, log: str, places: PathResolver) -> list[Case]:
    """Its log has each test's output, but only its printed lines tell a skip from a failure."""
    outputs = dict(_CTEST_OUTPUT.findall(log))
    cases = []
    for name, result in dict(_CTEST_LINE.findall(places.relative(stdout))).items():  # a retry replaces the try before
        if result == "Passed" or "Skipped" in result or "Disabled" in result:
            cases.append(Case(id=name, status="passed" if result == "Passed" else "skipped"))
        else:
            text = f"{result}\n{outputs.get(name, '')}"
            cases.append(Case(id=name, status="failed", message=places.message(text), frames=places.frames(text)))
    return cases
