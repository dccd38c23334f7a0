"""Per-language settings (framework, commands, stubs) for a colony that writes its own tests."""

import re
from dataclasses import dataclass, replace

from anthill.source.languages import language_of
from anthill_kernel.scenarios.builds.locate.codebase import Codebase

_TYPESCRIPT = ("typescript", "tsx")
_DIALECTS = {"javascript": ("javascript",), "typescript": (*_TYPESCRIPT, "javascript")}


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
    test_folder: str | None = None
    """Where its runner looks, if not beside the code."""

    def owns(self, path: str) -> bool:
        return path.endswith(self.suffix) or language_of(path) in _DIALECTS.get(self.language, ())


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
_CARGO_TEST = "cargo test --offline"
RUST = LanguageKit("rust", "cargo test", ".rs", "{}.rs", _CARGO_TEST, _CARGO_TEST, "todo!()", 30, "tests")

_NODE_RUNNERS = {"vitest": ("Vitest", "vitest run"), "jest": ("Jest", "jest"), "mocha": ("Mocha", "mocha")}
_MENTIONS = (
    r"(?i:\bpy(thon|test)?\d?\b)",
    r"(?i:\b((java|type)script|node\.?js|np[mx]|pnpm|yarn|vitest|jest|mocha|node --test|in node|\w+\.[jt]s)\b)",
    r"\b([Gg]olang|go test|in Go|Go (program|package|module|function|library)|\w+\.go)\b",
    r"\b(cargo (\w+ )?test|in Rust|\w+\.rs)\b",
)


def kits_of(codebase: Codebase) -> tuple[LanguageKit, ...]:
    """In the order of `_MENTIONS`."""
    return PYTHON, _node_kit(codebase), GO, RUST


def choose_kit(goal: str, check: str | None, codebase: Codebase) -> LanguageKit:
    """Picks the language from the check, or else the project's files, or else the goal."""
    kits = [
        (kit, pattern)
        for kit, pattern in zip(kits_of(codebase), _MENTIONS, strict=True)
        if kit is not RUST or "Cargo.toml" in codebase.paths  # which ants may not write
    ]
    in_check, in_goal = ([kit for kit, pattern in kits if re.search(pattern, text)] for text in (check or "", goal))
    counts = {kit: sum(map(kit.owns, codebase.surveyed)) for kit, _ in kits}
    in_files = sorted(filter(counts.__getitem__, counts), key=lambda kit: -counts[kit])
    return [*in_check, *in_files, *in_goal, PYTHON][0]


def _node_kit(codebase: Codebase) -> LanguageKit:
    """The runner that the project's `test` script names, or else one that it depends on."""
    manifest = codebase.files["package.json"].text if "package.json" in codebase.files else ""
    script = " ".join(re.findall(r'"test"\s*:\s*"((?:[^"\\]|\\.)*)"', manifest))
    named = [name for name in _NODE_RUNNERS if re.search(rf"\b{name}\b", script)]
    listed = [name for name in _NODE_RUNNERS if re.search(rf'"{name}"\s*:', manifest) and "--test" not in script]
    if not (name := next(iter(named + listed), None)):
        return NODE
    framework, program = _NODE_RUNNERS[name]
    run = f"npx --no-install {program}"
    is_typescript = any(language_of(path) in _TYPESCRIPT and not path.endswith(".d.ts") for path in codebase.files)
    suffix = ".ts" if is_typescript else ".js"
    return replace(
        NODE,
        language="typescript" if is_typescript else "javascript",
        framework=framework,
        suffix=suffix,
        test_name=f"{{}}.test{suffix}",
        run_all="npm test" if named else run,
        run_files=f"{run} {{}}",
        test_folder="test" if name == "mocha" else None,
    )
