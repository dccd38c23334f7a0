"""Parses the output of `go test -json` into test cases."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

from anthill.contracts.guardians.checks import Case
from anthill_guardians.checks.locations import PathResolver

_STATUSES: dict[str, Literal["passed", "failed", "skipped"]] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_NOISE = re.compile(r"^(=== |\s*--- (FAIL|PASS)|FAIL\b|exit status|# ).*\n?|^goroutine \d+(?s:.*)", re.MULTILINE)


def read_go_json(stdout: str, stderr: str, places: PathResolver) -> list[Case]:
    output: defaultdict[tuple[str, str], str] = defaultdict(str)
    actions: dict[tuple[str, str], str] = {}
    for event in _events(stdout):
        key = (str(event.get("Package") or event.get("ImportPath")).partition(" ")[0], str(event.get("Test", "")))
        output[key] += str(event.get("Output", ""))
        if event["Action"] in ("run", *_STATUSES):
            actions[key] = event["Action"]
        if "FailedBuild" in event:  # the build that failed may be that of an imported package
            output[key] = output[str(event["FailedBuild"]).partition(" ")[0], ""]
    # A test that started and never ended was cut short by a crash or an exit.
    statuses = {key: _STATUSES.get(action, "failed") for key, action in actions.items()}
    failed = {key for key, status in statuses.items() if status == "failed"}
    explained = {(package, test.rpartition("/")[0]) for package, test in failed if test}
    cases = []
    for (package, test), status in statuses.items():
        if (package, test) in explained or not (test or status == "failed"):
            continue
        text = (output[package, test] + ("" if test else stderr)) if status == "failed" else ""
        frames = places.frames(text, near=package)
        cases.append(
            Case(
                id=f"{package}::{test}" if test else package,
                status=status,
                path=next((frame.path for frame in frames if frame.path.endswith("_test.go")), None),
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
