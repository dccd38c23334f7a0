"""Guards the check against an ant with a shell, which can make any kind of change, and may add tests."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from anthill.contracts.guardians.diffs import FileDiff
from anthill.selection.rule import folders_of
from anthill.source.languages import language_of
from anthill.source.outline import Definition
from anthill_kernel.scenarios.builds.check.alterations import Alterations
from anthill_kernel.scenarios.builds.check.appending import alteration
from anthill_kernel.scenarios.builds.check.guard import Guard, is_configuration, is_runner_module, quiet_exit, steering
from anthill_kernel.scenarios.builds.check.inline_tests import declared_tests_alteration, doctests_alteration
from anthill_kernel.scenarios.builds.check.references import beside, folder_of, imported
from anthill_kernel.scenarios.builds.check.users_tests import UsersTests
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path

MAX_PATHS_NAMED = 100
_ACCEPTED = (
    "Undo those changes (`git checkout HEAD -- PATH` restores a file), and submit again. You may add, change, rename "
    "and delete the program's files. You may add test files, and add tests to an existing test file if all its lines "
    "stay as they are; put fixtures and helpers in your own test file. The user's tests must pass on your program "
    "alone, as the user wrote and configured them."
)
# A quick reply is shown only the program, and so needs fewer of these than an ant that can look around.
_CONFIGURATION = re.compile(
    r"(^|/)((site|user)customize\.\w+|pyvenv\.cfg|uv\.toml|\.env|\.tool-versions"
    r"|(jest|vitest|vite|babel|ava|karma|playwright|cypress)\.(conf|config|setup|workspace)\.\w+|setupTests\.\w+"
    r"|\.(babel|swc|tap|nyc|c8|yarn)rc(\.\w+)?|\.pnpmfile\.cjs|bunfig\.toml|deno\.jsonc?|node\.config\.json"
    r"|vendor/(modules\.txt|.*\.go)|Cargo\.toml|rust-toolchain(\.toml)?|\.(cargo|mvn|bundle)/.*"
    r"|pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.properties|gradlew|mvnw|junit-platform\.properties"
    r"|\.rspec|Rakefile|Gemfile|phpunit\.xml(\.dist)?|composer\.json|mix\.exs|[^/]*\.runsettings|CTest\w+\.cmake"
    r"|\.?[Jj]ustfile|Taskfile\.ya?ml)$"
)
_LINTER_SETTINGS = re.compile(
    r"(?:^|/)\.?(eslint|pylint|pyright|golangci)(?:rc|\.?config)?(?:\.(?:[cm]?js|json|[ty]\w?ml))?$"
)
_OWN_EXIT = re.compile(r"\b(def |self\.|cls\.|this\.)_exit\b")


class AgentGuard:
    def __init__(
        self,
        guard: Guard,
        texts: Mapping[str, str],
        command: str = "",
        links: Mapping[str, str] | None = None,
        import_roots: Iterable[str] = (),
        *,
        paths: Collection[str] = (),
        goal: str = "",
        reports_tests: bool = False,
    ) -> None:
        """`texts`, `links` and `paths` are the user's files, and `command` is their check."""
        self._guard = guard
        self._texts = texts
        self._commands = "\n".join([command, *(texts.get(path, "") for path in guard.scripts)])
        # A test that exits is missing from a report. A further command may have only its exit code.
        self._notices_exits = reports_tests and not guard.scripts and not re.search(r"[;&|\n]", command)
        self._import_roots = {"", "src/", *(f"{root}/" for root in import_roots)}
        self._tests = UsersTests(guard, texts, {*texts, *paths}, command, self._import_roots, goal)
        own = [path for path in texts if is_configuration(path) or (is_code(path) and self._tests.holds(path))]
        self._runs_doctests = "doctest" in self._commands or any("doctest" in texts[path] for path in own)
        # Python looks for modules beside a script, and pytest beside a test that is in no package.
        near = {
            folder_of(path) for path in own if path.endswith(".py") and f"{folder_of(path)}__init__.py" not in texts
        }
        self._roots = self._import_roots | near
        self._modules = {name for path in own for name in self._top_modules(path)}
        self._linked = tuple(
            f"{beside(path, target)}/"
            for path, target in (links or {}).items()
            if any(map(guard.protects, (posixpath.basename(path), f"{posixpath.basename(path)}/")))
        )

    def is_program(self, file: FileDiff) -> bool:
        """If not, the user's tests are also run without this change."""
        path = file.path
        return not (self._is_configuration(file) or f"{path}/".startswith(self._linked) or self._tests.holds(path))

    def loose_modules(self, program: Sequence[FileDiff]) -> set[str]:
        """New modules that nothing imports but a runner in search of doctests. They could patch the program."""
        new = {file.path for file in program if file.old is None and file.path.endswith(".py")}
        if not new or "--doctest-modules" not in self._tests.settings:
            return set()
        texts = {**self._texts, **{file.path: file.new_text for file in program}}
        return new - imported(texts, texts.keys() - new, self._roots)

    def new_modules(self, diff: Iterable[FileDiff]) -> set[str]:
        """The top-level Python modules that the program gains."""
        added = (file.path for file in diff if file.old is None and self.is_program(file))
        return {name for path in added for name in self._top_modules(path)}

    def alterations(self, diff: Sequence[FileDiff], *, has_tests: bool = True) -> Alterations:
        others = [file for file in diff if not self.is_program(file)]
        check = [file.path for file in others if self._is_configuration(file) and (file.old or has_tests)]
        tests = [file.path for file in others if file.old and file.path not in check and self._fault_in_tests(file)]
        return Alterations(tests, check)

    def objection(
        self, diff: Sequence[FileDiff], installed: Collection[str] = (), *, has_tests: bool = True
    ) -> str | None:
        """Names every offending path. Where the user has no tests, configuration may be added."""
        old_texts = {file.path: file.old_text for file in diff}
        code = (file for file in diff if is_code(file.path) and self.is_program(file))
        removed = {line for file in code for line in _lines(file.old_text) - _lines(file.new_text)}
        found = [
            f"- {file.path} {fault}."
            for file in diff
            if (
                fault := self._fault(file, installed, has_tests)
                or self._fault_in_program(file, old_texts[file.renamed_from or file.path], removed)
            )
        ]
        more = [f"- And {len(found) - MAX_PATHS_NAMED} more."] * (len(found) > MAX_PATHS_NAMED)
        lines = ["it makes changes that are not allowed:", *found[:MAX_PATHS_NAMED], *more, _ACCEPTED]
        return "\n".join(lines) if found else None

    def _fault(self, file: FileDiff, installed: Collection[str], has_tests: bool) -> str | None:
        if reserved := self._guard.reserved.objection(file.path, is_new=file.old is None):
            return reserved.removeprefix(f"{file.path} ")
        if fault := _fault_of_type(file):
            return fault
        if self._is_configuration(file) and (file.old or has_tests):
            return f"configures the check, and cannot be {_done_to(file)}"
        if not self.is_program(file):
            return self._fault_in_tests(file) if file.old else self._shadowing(file, ())
        return self._shadowing(file, installed) if file.old is None else None

    def _fault_in_program(self, file: FileDiff, old: str, removed: set[str]) -> str | None:
        """`removed` are the lines that the program loses, which may only have moved here."""
        path, new = file.path, file.new_text
        if not self.is_program(file):
            return None
        if is_code(path) or new.startswith("#!"):
            moved = "\n".join(_lines(new) & removed)
            added = steering(_OWN_EXIT.sub("", f"{old}\n{moved}"), _OWN_EXIT.sub("", new))
            if added := added or quiet_exit(path, old, new, self._may_exit):
                return f"adds `{added}`, which could end or steer the check; solve it without that"
        if self._runs_doctests and (fault := doctests_alteration(path, file.old_text, new)):
            return fault
        return declared_tests_alteration(path, file.old_text, new, self._texts)

    def _may_exit(self, found: Definition) -> bool:
        is_entry_point = re.fullmatch(r"(\w*_)?(main|cli)", found.name)
        return found.kind in ("function", "class") and bool(self._notices_exits or is_entry_point)

    def _fault_in_tests(self, file: FileDiff) -> str | None:
        is_script = file.path in self._guard.scripts and not (is_test_path(file.path) and language_of(file.path))
        if is_script or file.kind != "change" or (file.old and file.old.type != "text"):
            return f"belongs to the user's {'check' if is_script else 'tests'}, and cannot be {_done_to(file)}"
        altered = alteration(file.path, file.old_text, file.new_text)
        return altered and f"holds the user's tests, and your change {altered}"

    def _shadowing(self, file: FileDiff, installed: Collection[str]) -> str | None:
        # A link may stand for a package.
        path = f"{file.path}/__init__.py" if file.kind == "link" and not language_of(file.path) else file.path
        modules = self._modules if self.is_program(file) else ()
        hidden = [name for name in self._top_modules(path) if is_runner_module(name) or name in (*installed, *modules)]
        if path.endswith("/__init__.py") and (module := f"{posixpath.dirname(path)}.py") in self._texts:
            hidden += [module] * (is_configuration(module) or self._tests.holds(module))
        if path == file.path and not self.is_program(file):  # a folder of tests may be named `test`, as Python's is
            hidden = [name for name in hidden if name != "test"]
        return f"would hide the module `{hidden[0]}`; choose another name" if hidden else None

    def _top_modules(self, path: str) -> Iterator[str]:
        """The names by which Python would import the file, if it is a top-level module or package."""
        for root in ("", *folders_of(path)):
            if root in self._roots and (found := re.fullmatch(r"(\w+)(/__init__)?\.py", path[len(root) :], re.ASCII)):
                yield found[1]

    def _is_configuration(self, file: FileDiff) -> bool:
        if linter := _LINTER_SETTINGS.search(file.path):
            return linter[1] in self._commands
        if re.search(r"/(GNUm|M|m)akefile$", file.path):
            return bool(re.search(r"\bg?make\b", self._commands))
        paths = [file.path, *[f"{file.path}/"] * (file.kind == "link")]
        return any(is_configuration(path) or _CONFIGURATION.search(path) for path in paths)


def _fault_of_type(file: FileDiff) -> str | None:
    match file.new.type if file.new else None:
        case "submodule":
            return "is a repository of its own, which cannot be added"
        case "link" if file.new and not _stays_inside(file.path, file.new.text):
            return "is a link that may lead out of the project; use a plain relative path to one of its files"
        case "binary" if language_of(file.path) and not (file.old and file.old.type == "binary"):
            return "is source code that is too large to read, or is not text"
    return None


def _stays_inside(path: str, target: str) -> bool:
    """A `..` after a name could climb out of a folder that is itself a link."""
    plain = ".." not in re.sub(r"^(\.\.?(/|$))+", "", target).split("/")
    return plain and beside(path, target).split("/")[0] not in ("", "..", ".git")


def _done_to(file: FileDiff) -> str:
    if file.old is None:
        return "added"
    done = {"delete": "deleted", "rename": "renamed", "link": "replaced by a link", "mode": "given another mode"}
    return done.get(file.kind, "changed")


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")}
