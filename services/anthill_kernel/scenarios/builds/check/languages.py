"""Per-language settings (framework, commands, stubs) for a colony that writes its own tests."""

import re
from dataclasses import dataclass, replace

from anthill.source.languages import language_of
from anthill_kernel.scenarios.builds.check.finding.candidates import find_checks
from anthill_kernel.scenarios.builds.goal.names import files_in
from anthill_kernel.scenarios.builds.locate.codebase import IDENTIFIER, Codebase
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path, prior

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
    other_suffixes: tuple[str, ...] = ()

    @property
    def has_stubs(self) -> bool:
        """Whether a tester can write an interface and tests for it. If not, only an agent can."""
        return bool(self.stub)

    def owns(self, path: str) -> bool:
        return path.endswith((self.suffix, *self.other_suffixes)) or language_of(path) in _DIALECTS.get(
            self.language, ()
        )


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
    r"\b(cargo (\w+ )?test|in Rust|Rust (program|crate|library|project|tool)|\w+\.rs)\b",
)


def _other(language: str, suffixes: str, run_all: str) -> LanguageKit:
    first, *rest = suffixes.split()
    return LanguageKit(language, "its own runner", first, f"test_{{}}{first}", run_all, run_all, "", 30, None, (*rest,))


_GLUE = re.compile(r"(check|test|build|install|setup|run)[^/]*\.(ba)?sh$")
_SHELL = _other("shell scripts", ".sh .bash", "make test")
_OTHERS = {
    _other("C++", ".cpp .cc .cxx .hpp", "make test"): r"\bin C\+\+|\bC\+\+ (program|library)|\w\.cpp\b",
    _other("C#", ".cs", "dotnet test"): r"\bin C#|\bdotnet test\b",
    _other("C", ".c .h", "make test"): r"\bin C\b(?![+#-])|\bC (program|library)|\bctest\b|\w\.c\b(?!\.\w)",
    _other("Java", ".java", "mvn -o -B test"): r"\b(in Java|Java (program|library|class)|mvnw?|gradlew?|\w+\.java)\b",
    _other("Kotlin", ".kt", "gradle --offline test"): r"\bin Kotlin\b",
    _other("Scala", ".scala", "sbt test"): r"\bin Scala\b",
    _other("Ruby", ".rb", "rake test"): r"\b(in Ruby|Ruby (program|gem|script)|rspec|rake|\w+\.rb)\b",
    _other("PHP", ".php", "phpunit"): r"\b(in PHP|phpunit)\b",
    _other("Perl", ".pm .pl", "prove -lr t"): r"\bin Perl\b",
    _other("Swift", ".swift", "swift test"): r"\bin Swift\b",
    _other("Elixir", ".ex .exs", "mix test"): r"\bin Elixir\b",
    _other("Dart", ".dart", "dart test"): r"\bin Dart\b",
    _other("Zig", ".zig", "zig build test"): r"\bin Zig\b",
    _other("Haskell", ".hs", "cabal test --offline"): r"\bin Haskell\b",
    _other("OCaml", ".ml", "dune test"): r"\bin OCaml\b",
    _other("Lua", ".lua", "make test"): r"\bin Lua\b",
    _other("this language", ".r .R .jl .erl .clj .nim .m", "make test"): r"\bin (Julia|Erlang|Clojure|Nim)\b",
    _SHELL: r"(?i:\b(in bash|(bash|shell) script)\b)",
}
"""Languages with no stubs, each with the words that name it."""


def kits_of(codebase: Codebase) -> tuple[LanguageKit, ...]:
    """In the order of `_MENTIONS`."""
    return PYTHON, _node_kit(codebase), GO, RUST


def choose_kit(goal: str, check: str | None, codebase: Codebase) -> LanguageKit:
    """Picks the language from the check, or else the project's files, or else the goal."""
    kits = dict(zip(kits_of(codebase), _MENTIONS, strict=True)) | _OTHERS
    if "Cargo.toml" not in codebase.paths:  # which a tester may not write
        kits[replace(RUST, language="a new Rust project", stub="")] = kits.pop(RUST)
    in_check, in_goal = ([kit for kit in kits if re.search(kits[kit], text)] for text in (check or "", goal))
    program = [path for path in codebase.paths if prior(path) == 1 and not (is_test_path(path) or _GLUE.search(path))]
    code = set(program) or {path for path in codebase.surveyed if not _GLUE.search(path)}
    counts = {kit: sum(map(kit.owns, code)) for kit in kits}
    in_files = sorted(filter(counts.__getitem__, counts), key=lambda kit: (kit is _SHELL, -counts[kit]))
    if in_files and not in_files[0].has_stubs:  # a program in C may well be tested with pytest
        in_check = [kit for kit in in_check if kit in in_files]
    kit = [*in_check, *in_files, *in_goal, PYTHON][0]

    # In a project of several languages, the goal decides whether it is one with stubs.
    named = [path for path in files_in(goal, codebase) if is_code(path) and not is_test_path(path)]
    about = [one for one in kits if any(map(one.owns, named))]
    if not kit.has_stubs:
        units = (unit for name in set(IDENTIFIER.findall(goal)) for unit in codebase.by_name.get(name, ()))
        defining = [unit.path for unit in units if unit.definition.kind != "variable" and unit.path in code]
        about = about or [*in_goal, *(one for one in kits if any(map(one.owns, defining)))]
        kit = next((one for one in about if one.has_stubs), kit)
    elif about and not any(one.has_stubs for one in (*about, *in_goal)):
        kit = about[0]
    found = [] if kit.has_stubs else find_checks(codebase)
    return replace(kit, run_all=found[0].command) if found else kit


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
