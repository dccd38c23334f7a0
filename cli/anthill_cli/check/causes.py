"""Guesses from a test's message why it does not pass in the sandbox, and says what would fix that."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from anthill.selection.rule import folders_of
from anthill.selection.wire import LeftOut

_NO_NETWORK = re.compile(
    r"name resolution|Name or service not known|getaddrinfo|EAI_AGAIN|\bENOTFOUND|ENETUNREACH|network is unreachable"
    r"|Could not resolve host|lookup \S+ on |dns error",
    re.IGNORECASE,
)
_NO_SERVICE = re.compile(r"connection refused|ECONNREFUSED|\.s\.PGSQL\.|mysqld\.sock|docker\.sock", re.IGNORECASE)
_NO_MODULE = re.compile(r"(?:No module named|Cannot find (?:module|package)|could not import) '(@?\w[\w./-]*)'")
_NO_PROGRAM = re.compile(
    r"([\w.+-]+): (?:command )?not found|No such file or directory: '([\w.+-]+)'|spawn(?:Sync)? ([\w.+-]+) ENOENT"
    r'|"([\w.+-]+)": executable file not found'
)
_PATH = re.compile(r"""'([^'\n]{1,300})'|"([^"\n]{1,300})"|([\w./@+~-]{1,300})""")
_NO_FILE = re.compile(r"no such file|not exist|not found|ENOENT|cannot (find|open)", re.IGNORECASE)
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9_]+\b")
_SET_INSIDE = {"HOME", "PATH", "PWD", "TMPDIR", "PYTHONPATH"}


@dataclass(frozen=True)
class Surroundings:
    """What the user has, and what the sandbox got of it."""

    folder: Path
    environment: Mapping[str, str]
    passed_on: Collection[str]
    """Names of variables."""
    files: Collection[str]
    """A folder that was sent whole ends with a slash."""
    left_out: list[LeftOut]

    def likely_cause(self, message: str) -> str | None:
        found = _PATH.findall(message) if _NO_FILE.search(message) else []
        paths = [os.path.normpath("".join(groups)) for groups in found]
        return (
            self._left_out(message)
            or self._ignored(paths)
            or self._variable(message)
            or _connection(message)
            or self._not_installed(message)
            or self._elsewhere(paths)
        )

    def _left_out(self, message: str) -> str | None:
        for one in self.left_out:
            name = one.path.rstrip("/")
            is_named = name in message and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", message)
            if is_named and one.kind == "large":
                return f"{one} was left out."
            if is_named and one.kind != "dependencies":  # those are in every traceback, and are linked in
                return f"{one} was left out. If it holds no secret, give --include {shlex.quote(one.path)}."
        return None

    def _ignored(self, paths: list[str]) -> str | None:
        for path in paths:
            is_inside = not path.startswith(("/", "..")) and not re.search(r"node_modules|site-packages", path)
            was_sent = is_inside and any(name in self.files for name in (path, *folders_of(path)))
            if is_inside and not was_sent and os.path.isfile(self.folder / path):  # noqa: PTH113 (never raises)
                fix = f"Make it in the check, or give --include {shlex.quote(path)}."
                return f"{path} is ignored by git, and was not sent. {fix}"
        return None

    def _variable(self, message: str) -> str | None:
        for name in _VARIABLE.findall(message):
            if name in self.environment and name not in self.passed_on and name not in _SET_INSIDE:
                return f"{name} is set in your shell, and is not passed on. Begin the check with {name}=VALUE."
        return None

    def _not_installed(self, message: str) -> str | None:
        if module := _NO_MODULE.search(message):
            return f"{module[1]} is not installed in the sandbox. Activate your environment, or give --setup."
        for groups in _NO_PROGRAM.findall(message):
            if place := shutil.which("".join(groups), path=self.environment.get("PATH")):
                return (
                    f"The sandbox does not have {place}. Install it with --setup, or Compose's ANTHILL_RUNNER_PACKAGES."
                )
        return None

    def _elsewhere(self, paths: list[str]) -> str | None:
        for path in paths:
            is_outside = path.startswith(("/", "../")) and not path.startswith(("/usr/", "/bin/", "/lib"))
            if is_outside and "-packages/" not in path and os.path.isfile(self.folder / path):  # noqa: PTH113
                return f"{path} is outside the project, where the sandbox cannot read. Move it into the project."
        return None


def _connection(message: str) -> str | None:
    if _NO_NETWORK.search(message):
        return "The sandbox has no network. Fetch what the test needs with --setup, or leave it out of the check."
    if _NO_SERVICE.search(message):
        return "The sandbox cannot reach your machine's servers. Name the service in anthill.yaml."
    return None
