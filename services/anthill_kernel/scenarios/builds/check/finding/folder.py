"""One folder of a project, seen as its root, and a command that was found in it."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from anthill_kernel.scenarios.builds.locate.codebase import Codebase


@dataclass(frozen=True)
class Found:
    command: str
    source: str
    """The path of the file that it comes from, or else a few words."""


@dataclass(frozen=True)
class Folder:
    codebase: Codebase
    prefix: str = ""
    """Its path and a slash, or nothing for the root."""

    @cached_property
    def paths(self) -> list[str]:
        return sorted(path.removeprefix(self.prefix) for path in self.codebase.paths if path.startswith(self.prefix))

    def first(self, *names: str) -> str | None:
        return next((name for name in names if self.prefix + name in self.codebase.paths), None)

    def matching(self, pattern: str) -> Iterator[str]:
        return filter(re.compile(pattern).search, self.paths)

    def text(self, name: str | None) -> str:
        file = self.codebase.surveyed.get(f"{self.prefix}{name}")
        return file.text.removeprefix("\ufeff").replace("\r\n", "\n") if name and file else ""

    def table(self, name: str, *keys: str) -> dict[str, Any]:
        """An object in a JSON file. Empty if the file has none there."""
        try:
            value = json.loads(self.text(name))
        except (ValueError, RecursionError):
            return {}
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, dict) else {}

    def found(self, command: str, source: str | None) -> Found:
        enter = f"cd {shlex.quote(f'./{self.prefix[:-1]}')} && " if self.prefix else ""
        return Found(enter + command, f"{self.prefix}{source}" if source else "the test files")
