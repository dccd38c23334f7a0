"""Finds what a failing test needs and the sandbox lacks: a dependency, a server or the network."""

import re
import sys
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import PurePosixPath

from anthill.base.text import clipped
from anthill.contracts.guardians.checks import Case
from anthill.selection.rule import folders_of
from anthill_kernel.scenarios.builds.check.guards.references import imported
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.paths import is_test_path

_EXCERPT = 600
# The names of errno's and the resolver's values, the C library's and Go's words for them, and installers'.
_REFUSED = re.compile(r"ECONNREFUSED|connection refused", re.IGNORECASE)
OFFLINE = re.compile(
    r"\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|network is unreachable|failure in name resolution|name or service not known"
    r"|(could not|couldn't) resolve host|dial (tcp|udp)(: lookup| [^\s]+:53)"
    r"|\bENOTCACHED\b|in offline mode|connectivity is disabled|disabled by GOPROXY",
    re.IGNORECASE,
)
_SERVICES = {
    "6379": "Redis",
    "5432": "PostgreSQL",
    "3306": "MySQL",
    "27017": "MongoDB",
    "5672": "RabbitMQ",
    "11211": "memcached",
    "9200": "Elasticsearch",
    "9092": "Kafka",
}
_PORT = re.compile(r"(?:localhost|127\.0\.0\.1|::1\]?|\bport)\W{1,4}(\d{2,5})\b")
_STARTS_PROGRAMS = re.compile(
    r"subprocess|child_process|os\.(system|popen|spawn)|import_module|\b(live_server|exec\w*)\b"
)
MISSING_MODULE = re.compile(
    r"No module named '?(\w+)(?![\w.])|Cannot find (?:module|package) '(@?\w[\w/-]*)'|\.go:\d+:\d+: (\w\S+)@v\d\S*: "
    r"|missing go\.sum entry for module providing package (\S+)"
)
_MANIFEST = re.compile(r"requirements|pyproject|setup\.|package\.json|go\.mod")


def missing_server(case: Case, codebase: Codebase, goal: str) -> str | None:
    """A refused connection may also be the fault that the test is there to find, as in a server that does not start."""
    is_refused, is_offline = _REFUSED.search(case.message), OFFLINE.search(case.message)
    tests = {case.path, *(frame.path for frame in case.frames if is_test_path(frame.path))}
    if not (error := is_refused or is_offline) or is_quoted(error, tests, codebase, goal):
        return None
    ports = _PORT.findall(case.message)
    known = next((f"{_SERVICES[port]}, on port {port}" for port in ports if port in _SERVICES and is_refused), None)
    if not known and _may_run_the_program(case, codebase):
        return None
    said = f"{case.id[:200]} fails with: {excerpt(case.message.rpartition(chr(10))[2] or case.message)}"
    if is_offline:
        return f"{said} The sandbox has no network. Leave that test out of --check."
    server = known or (f"the server on port {ports[0]}" if ports else "that server")
    fix = "Name it under `services` in anthill.yaml (docs/services.md), or leave that test out of --check."
    return f"{said} The sandbox has a network of its own, and cannot reach {server}. {fix}"


def is_quoted(error: re.Match[str], paths: Iterable[str | None], codebase: Codebase, goal: str) -> bool:
    """Words that the goal or these files have are expected or mocked, and not the system's."""
    texts = (codebase.surveyed[path].text for path in paths if path and path in codebase.surveyed)
    words = _REFUSED if error.re is _REFUSED else re.compile(re.escape(error[0]), re.IGNORECASE)
    return any(map(words.search, (goal, *texts)))


def _may_run_the_program(case: Case, codebase: Codebase) -> bool:
    if case.path not in codebase.files or not re.search(r"\.(py|[cm]?[jt]sx?)$", case.path):
        return True
    texts = {path: file.text for path, file in codebase.files.items()}
    fixtures = [path for folder in ("", *folders_of(case.path)) if (path := f"{folder}conftest.py") in texts]
    loaded = {case.path, *fixtures, *(frame.path for frame in (*case.frames, *case.calls))} & texts.keys()
    loaded |= imported(texts, loaded, _import_roots(codebase.files))
    return any(not (is_test_path(path) or path in fixtures) or _STARTS_PROGRAMS.search(texts[path]) for path in loaded)


def _import_roots(paths: Collection[str]) -> set[str]:
    return {"", *(folder for path in paths for folder in folders_of(path) if f"{folder}__init__.py" not in paths)}


def missing_dependency(case: Case, codebase: Codebase, goal: str) -> str | None:
    missing = MISSING_MODULE.search(case.message)
    name = missing and missing[missing.lastindex or 0]
    from_program = any(not is_test_path(frame.path) for frame in case.frames[-1:])
    if name and _is_dependency(name, codebase, goal, from_program):
        return f"`{name}` is not installed. Activate the project's environment, or install it with --setup."
    return None


def _is_dependency(name: str, codebase: Codebase, goal: str, from_program: bool) -> bool:
    """Whether a missing module is a dependency, and not one that the colony is meant to write."""
    if any(name in re.split(r"[/.]", path) for path in codebase.paths) or re.search(rf"\b{re.escape(name)}\b", goal):
        return False
    manifests = [file.text for path, file in codebase.files.items() if _MANIFEST.search(path)]
    listed = rf"(^\s*|^require |[\"'])(py(thon-)?)?{re.escape(name).replace('_', '[_-]')}\b"
    own_name = rf"name\W+{re.escape(name)}\b"
    if any(re.search(listed, text, re.I | re.M) and not re.search(own_name, text) for text in manifests):
        return True
    modules = [*sys.stdlib_module_names, *(PurePosixPath(path).stem for path in codebase.files)]
    is_a_typo = any(sorted(name) == sorted(module) for module in modules) or get_close_matches(
        name, modules, cutoff=0.85
    )
    return from_program and not is_a_typo


def excerpt(output: str) -> str:
    """One line. Of long output, it keeps the lines that speak of an error, or else the end."""
    lines = [clipped(line, _EXCERPT // 2) for line in output.split("\n") if not re.match(r"\s+at |\W*$", line)]
    if len(" | ".join(lines)) > _EXCERPT:
        lines = [line for line in lines if not re.search(r"(?i)warn", line)] or lines
        if "Traceback (most recent call last)" in output:  # its cause is at its end
            lines = lines[-2:]
        lines = [line for line in lines if re.search(r"(?i)error|fail|cause|fatal", line)] or lines[-3:]
    return f"{clipped(' | '.join(lines), _EXCERPT).removesuffix('.') or 'it printed nothing'}."
