"""Tells the changes to configuration that the check reads from those that it does not, which are the program's."""

import re
from collections.abc import Iterable, Mapping

from anthill.contracts.guardians.diffs import FileDiff, Version
from anthill.source.outline import Definition, outline
from anthill_kernel.scenarios.builds.check.finding.scripts import lints
from anthill_kernel.scenarios.builds.check.guards.guard import is_configuration
from anthill_kernel.scenarios.builds.check.guards.judges import steps
from anthill_kernel.scenarios.builds.check.guards.manifests import is_manifest, steers_check
from anthill_kernel.scenarios.builds.locate.paths import is_test_path

# A quick reply is shown only the program, and so needs fewer of these than an ant that can look around.
_MORE = re.compile(
    r"(^|/)(uv\.toml|\.env|\.tool-versions|tsconfig\.[\w.-]*json"
    r"|(jest|vitest|vite|babel|ava|karma|playwright|cypress)\.(conf|config|setup|workspace)\.\w+|setupTests\.\w+"
    r"|\.(babel|swc|tap|nyc|c8|yarn)rc(\.\w+)?|\.pnpmfile\.cjs|bunfig\.toml|deno\.jsonc?|node\.config\.json"
    r"|vendor/(modules\.txt|.*\.go)|rust-toolchain(\.toml)?|\.(cargo|mvn|bundle)/.*"
    r"|settings\.gradle(\.kts)?|gradle\.properties|gradlew|mvnw|junit-platform\.properties"
    r"|\.rspec|phpunit\.xml(\.dist)?|[^/]*\.runsettings|CTest\w+\.cmake)$"
)
RUNS_BEFORE_THE_RUNNER = re.compile(
    r"(^|/)((site|user)customize(\.\w+|/.*)?|pyvenv\.cfg|[^/]*\.(pth|pyc|so)|[^/]*\.(dist|egg)-info/.*"
    r"|(node_modules|\.?venv|__pycache__)/.*)$"
)
# Files that only one tool reads, each with a pattern for a command that runs the tool.
_OF_ONE_TOOL = {
    r"\.?ruff\.toml": "ruff",
    r"\.?mypy\.ini": "mypy",
    r"\.flake8": "flake8",
    r"\.isort\.cfg": "isort",
    r"\.?pylintrc(\.toml)?": "pylint",
    r"pyrightconfig\.json": "pyright",
    r"\.coveragerc": r"cov",
    r"\.eslint(rc(\.\w+)?|ignore)|eslint\.config\.\w+": "eslint",
    r"\.prettier(rc(\.\w+)?|ignore)|prettier\.config\.\w+": "prettier",
    r"\.editorconfig": "prettier|eclint|editorconfig",
    r"biome\.jsonc?": "biome",
    r"\.golangci\.\w+": "golangci",
    r"\.?rustfmt\.toml": "fmt",
    r"\.?clippy\.toml": "clippy",
    r"\.rubocop(_todo)?\.yml": "rubocop",
    r"\.pre-commit-config\.yaml": "pre-commit",
    r"noxfile\.py": r"\bnox\b",
    r"(GNUm|M|m)akefile": r"\bg?make\b",
    r"\.?[Jj]ustfile": r"\bjust\b",
    r"Taskfile\.ya?ml": r"\btask\b",
    r"Rakefile": r"\b(rake|rails)\b",
}
_TOOL = "(ruff|mypy|flake8|isort|black|pylint|pyright|pycodestyle|codespell|cov(?=erage)|tox|testenv)"
_SECTION = re.compile(rf"(?m)^\[+(?:tool[.:])?{_TOOL}.*(?:\n(?!\[).*)*\n?")
_PIN = re.compile(rf"(?m)^ *\"?{_TOOL}[\w-]* *[=>~]=[\w.]+(?:\",)?\n")
_PYTHON = re.compile(r"\b(py\.?test|python[\d.]*|tox|nox|uv|poetry|pdm|hatch|ruff|mypy|flake8)\b")
_OF_NODE = re.compile(r"(^|/)(tsconfig[\w.-]*\.json|\.nvmrc|\.npmrc|(jest|vite|vitest|babel)\.config\.\w+)$")
_NODE = re.compile(r"\b(node|np[mx]|pnpm|yarn|bunx?|deno|tsc|tsx|jest|vitest|mocha|eslint|make|sh|bash)\b")
_BESIDE = re.compile(r"(docs?|examples?|samples?|demos?|benchmarks?|website)/")
_CALLS = re.compile(r"(?<![\w.])(?!(?:pathlib\.)?Path\(|os\.path\.)[\w.]+\(")
_PLAIN_DECORATOR = re.compile(r"@([\w.]*\.)?(fixture|(async)?contextmanager|dataclass|property|(static|class)method)\b")


class Configuration:
    def __init__(self, texts: Mapping[str, str], command: str, scripts: Iterable[str]) -> None:
        """`scripts` are the files that the command runs."""
        self._texts = texts
        run = [command, *(texts.get(path, "") for path in scripts if path not in ("package.json", "Makefile"))]
        followed = [step for script in run for step in steps(script, texts) if not step.startswith("#")]
        # Where a recipe was not followed to its end, any part of it may run.
        for tool, path in (("g?make", "Makefile"), ("npm|yarn|pnpm", "package.json")):
            run += [texts.get(path, "")] * any(re.search(rf"\b({tool})\b", step) for step in followed)
        settings = (texts.get(path, "") for path in ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"))
        options = re.findall(r"addopts\s*=\s*(?:\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)", "\n".join(settings))
        hooks = texts.get(".pre-commit-config.yaml", "") * any("pre-commit" in step for step in followed)
        self.commands = "\n".join([*run, *followed, *options, hooks])
        self.lints = lints(followed) or bool(re.search(r"\b(tsc|go vet|cargo check|pre-commit)\b", "\n".join(followed)))
        """Whether the check runs a linter, a formatter or a type checker."""

    def is_read(self, file: FileDiff) -> bool:
        """Whether the check reads what changed in this file, in order to know how to run or judge."""
        path, name = file.path, file.path.rpartition("/")[2]
        if tool := next((tool for pattern, tool in _OF_ONE_TOOL.items() if re.fullmatch(pattern, name)), None):
            return bool(re.search(tool, self.commands))
        if (is_manifest(path) or _OF_NODE.search(path)) and self._is_apart(path):
            return False
        if is_manifest(path):
            return steers_check(self._as_read(file))
        if name == "tox.ini" and "tox" not in self.commands:
            read = self._as_read(file)
            return file.kind in ("link", "binary") or read.old_text.split() != read.new_text.split()
        if _OF_NODE.search(path) and _PYTHON.search(self.commands) and not _NODE.search(self.commands):
            return False
        return _may_be_read(path) or (file.kind == "link" and _may_be_read(f"{path}/"))

    def only_adds_fixtures(self, file: FileDiff) -> bool:
        """Whether a conftest.py gains nothing but what a test must ask for, and none of the user's does."""
        if file.path.rpartition("/")[2] != "conftest.py" or file.kind not in ("add", "change"):
            return False
        old, new = (_by_text(text) for text in (file.old_text, file.new_text))
        if [text for text in new if text in old] != list(old):
            return False
        fixtures = "\n".join(text for path, text in self._texts.items() if path.endswith("conftest.py"))
        taken = {*re.findall(r"def (\w+)", fixtures), *re.findall(r"\w+", file.old_text)}
        return all(_is_plain(one, text) and one.name not in taken for text, one in new.items() if text not in old)

    def _is_apart(self, path: str) -> bool:
        """Whether it lies in a project of its own, such as an example, that the check never enters."""
        if not (folder := _BESIDE.match(path)) or folder[1] in self.commands:
            return False
        return not any(one.startswith(folder[0]) and is_test_path(one) for one in self._texts)

    def _as_read(self, file: FileDiff) -> FileDiff:
        """Without the sections and versions of tools that the check does not run."""

        def kept(section: re.Match[str]) -> str:
            return section[0] * (section[1].replace("testenv", "tox") in self.commands)

        def read(version: Version | None) -> Version | None:
            return version and version.model_copy(update={"text": _PIN.sub(kept, _SECTION.sub(kept, version.text))})

        if not file.path.endswith(("pyproject.toml", "setup.cfg", "tox.ini", ".txt", ".in")):
            return file
        return file.model_copy(update={"old": read(file.old), "new": read(file.new)})


def _may_be_read(path: str) -> bool:
    return is_configuration(path) or bool(_MORE.search(path) or RUNS_BEFORE_THE_RUNNER.search(path))


def _by_text(text: str) -> dict[str, Definition]:
    """A Python file's definitions, but for its docstring and those imports that can bring no hook."""
    lines = text.split("\n")
    found = {"\n".join(lines[one.start : one.end]): one for one in outline("python", text) if one.name != "__doc__"}
    return {
        code: one for code, one in found.items() if one.kind != "import" or re.search(r"[*;]|fixtures|pytest_", code)
    }


def _is_plain(one: Definition, text: str) -> bool:
    if not one.name.isidentifier() or one.also or re.match(r"pytest_|collect_ignore|__main__", one.name):
        return False
    if one.kind == "variable":
        return not _CALLS.search(re.sub(r"\)\.\w+\(", "", text))
    decorators = re.findall(r"(?m)^@.*", one.header)
    is_asked_for = not re.search(r"\b(autouse|name) *=", one.header) and all(map(_PLAIN_DECORATOR.match, decorators))
    runs_nothing = all(member.kind in ("function", "variable") for member in one.members)
    return one.kind in ("function", "class") and is_asked_for and runs_nothing
