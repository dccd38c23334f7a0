"""Parses the output of `go test -json` into test cases."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal

from anthill.contracts.guardians.checks import Case
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.tree import MAX_NAMED_TESTS, CheckTree, read_report

_STATUSES: dict[str, Literal["passed", "failed", "skipped"]] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_BUILD_ERRORS = re.compile(r"^# .*\n(?:(?!FAIL|ok |--- |=== |\? ).+\n)*", re.MULTILINE)
_NOISE = re.compile(r"^(=== |\s*--- (FAIL|PASS)|FAIL\b|exit status|# ).*\n?|^goroutine \d+(?s:.*)", re.MULTILINE)


def narrowing(only: list[str]) -> list[str]:
    """The arguments that run just these tests, and their namesakes in other packages."""
    tests = {case_id.partition("::")[2].partition("/")[0] for case_id in only}
    if 0 < len(tests) <= MAX_NAMED_TESTS and all(re.fullmatch(r"(Test|Example|Fuzz)\w*", test) for test in tests):
        return ["-run", f"^({'|'.join(sorted(tests))})$"]
    return []


def find_tests(tree: CheckTree, paths: set[str]) -> dict[tuple[str, str], str]:
    """The file of each package's test, which Go does not report."""
    modules = {
        posixpath.dirname(path): name[1].decode(errors="replace")
        for path in paths
        if posixpath.basename(path) == "go.mod"
        and (name := re.search(rb'^module\s+"?([^\s"]+)', read_report(tree.folder / path, tree), re.MULTILINE))
    }
    files: dict[tuple[str, str], str] = {}
    for path in (path for path in sorted(paths) if path.endswith("_test.go")):
        if roots := [root for root in modules if not root or path.startswith(f"{root}/")]:
            root = max(roots, key=len)
            package = posixpath.dirname(posixpath.join(modules[root], path.removeprefix(root).lstrip("/")))
            names = re.findall(
                rb"^func ((?:Test|Example|Fuzz)\w*)", read_report(tree.folder / path, tree), re.MULTILINE
            )
            files |= {(package, name.decode()): path for name in (b"", *names)}
    return files


def read_go_json(stdout: str, printed: str, places: PathResolver, files: Mapping[tuple[str, str], str]) -> list[Case]:
    """Before Go 1.24, a compiler's errors are not among the events, but only in what the check `printed`."""
    build_errors = "" if '"FailedBuild"' in stdout else "".join(_BUILD_ERRORS.findall(printed))
    output: defaultdict[tuple[str, str], str] = defaultdict(str)
    actions: dict[tuple[str, str], str] = {}
    for event in _events(stdout):
        key = (str(event.get("Package") or event.get("ImportPath")).partition(" ")[0], str(event.get("Test", "")))
        output[key] += str(event.get("Output", ""))
        if event["Action"] in ("run", *_STATUSES):
            actions[key] = event["Action"]
        if "FailedBuild" in event:  # the build that failed may be that of an imported package
            output[key] = output[str(event["FailedBuild"]).partition(" ")[0], ""]
    # Before Go 1.24, a package that does not build is only a line of text.
    actions |= {(package, ""): "fail" for package in re.findall(r"^FAIL\s+(\S+) \[\w+ failed\]", stdout, re.MULTILINE)}
    # A test that started and never ended was cut short by a crash or an exit.
    statuses = {key: _STATUSES.get(action, "failed") for key, action in actions.items()}
    failed = {key for key, status in statuses.items() if status == "failed"}
    explained = {(package, test.rpartition("/")[0]) for package, test in failed if test}
    cases = []
    for (package, test), status in statuses.items():
        if (package, test) in explained or not (test or status == "failed"):
            continue
        text = (output[package, test] + ("" if test else build_errors)) if status == "failed" else ""
        file = files.get((package, test.partition("/")[0]))
        frames = places.frames(text, near=posixpath.dirname(file) if file else package)
        cases.append(
            Case(
                id=f"{package}::{test}" if test else package,
                status=status,
                path=(test and file) or next((frame.path for frame in frames if frame.path.endswith("_test.go")), None),
                unloaded=not test,
                message=places.message(_NOISE.sub("", text)),
                frames=frames[::-1] if "panic:" in text else frames,
            )
        )
    return cases


def _events(stdout: str) -> Iterator[dict[str, Any]]:
    for line in stdout.split("\n"):
        if line.startswith(('{"Time"', '{"ImportPath"', '{"Action"')):
            with suppress(ValueError, RecursionError):  # anything may print a line that only looks like an event
                if isinstance((event := json.loads(line)).get("Action"), str):
                    yield event
