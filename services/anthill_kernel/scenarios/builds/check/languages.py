"""Per-language settings (framework, commands, stubs) for a colony that writes its own tests."""

import re
from collections import Counter
from dataclasses import dataclass

from anthill_kernel.scenarios.builds.locate.codebase import Codebase


@dataclass(frozen=True)
class LanguageKit:
    language: str
    framework: str
    """How the tester is told to write tests."""
    suffix: str
    test_name: str
    """A test file's name, with {} for the module's."""
    run_all: str
    run_files: str
    stub: str
    """A function's body before it is written."""
    first_run_seconds: float = 0


PYTHON = LanguageKit("python", "pytest", ".py", "test_{}.py", "pytest -q", "pytest -q {}", "raise NotImplementedError")
NODE = LanguageKit(
    "javascript",
    "node:test",
    ".js",
    "{}.test.js",
    "node --test",
    "node --test {}",
    'throw new Error("not implemented");',
)
GO = LanguageKit("go", "go test", ".go", "{}_test.go", "go test ./...", "go test ./...", 'panic("not implemented")', 30)

_MENTIONS = {
    PYTHON: r"(?i:\bpy(thon|test)?\d?\b)",
    NODE: r"(?i:\b(javascript|node\.?js|npm|node --test|in node|\w+\.js)\b)",
    GO: r"\b([Gg]olang|go test|in Go|Go (program|package|module|function|library)|\w+\.go)\b",
}


def choose_kit(goal: str, check: str | None, codebase: Codebase) -> LanguageKit:
    """Picks the language from the check, or else the project's files, or else the goal."""
    in_check, in_goal = (
        [kit for kit, pattern in _MENTIONS.items() if re.search(pattern, text)] for text in (check or "", goal)
    )
    counts = Counter(file.language for file in codebase.files.values())
    in_files = sorted((kit for kit in _MENTIONS if counts[kit.language]), key=lambda kit: -counts[kit.language])
    return [*in_check, *in_files, *in_goal, PYTHON][0]
