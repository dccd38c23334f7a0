"""Judges the changes of an ant with a shell: which are the program's, which need a review, and which are refused."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case
from anthill.contracts.guardians.diffs import FileDiff
from anthill.selection.rule import folders_of
from anthill.source.languages import language_of
from anthill.source.outline import Definition
from anthill_kernel.scenarios.builds.check.guards import steering
from anthill_kernel.scenarios.builds.check.guards.alterations import Alterations
from anthill_kernel.scenarios.builds.check.guards.appending import adds_only_imports, alteration
from anthill_kernel.scenarios.builds.check.guards.configuration import RUNS_BEFORE_THE_RUNNER, Configuration
from anthill_kernel.scenarios.builds.check.guards.failing_tests import FailingTests
from anthill_kernel.scenarios.builds.check.guards.guard import Guard, is_configuration, is_runner_module
from anthill_kernel.scenarios.builds.check.guards.inline_tests import declared_tests_alteration, examples_alteration
from anthill_kernel.scenarios.builds.check.guards.manifests import is_manifest
from anthill_kernel.scenarios.builds.check.guards.references import beside, folder_of, imported
from anthill_kernel.scenarios.builds.check.guards.users_tests import UsersTests
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path

MAX_PATHS_NAMED = 100
_ACCEPTED = (
    "Undo those changes (`git checkout HEAD -- PATH` restores a file), and submit again. What failed at the start must "
    "pass on your program alone, as the user wrote and configured it. You may add, change, rename and delete the "
    "program's files, and you may add tests. If a failing test is wrong, leave it, and say so when you submit."
)
_AS_A_WHOLE = "which failed as a whole at the start"
_RECIPE = re.compile(r"(GNUm|M|m)akefile|\.?[Jj]ustfile|package\.json|tox\.ini")
_TESTS_DOCUMENTS = re.compile(r"doctest[-_]glob|testfile|DocFile|-m doctest|-b doctest|[Ss]ybil")

_Role = Literal["program", "tests", "script", "configuration"]


class _Finding(NamedTuple):
    kind: Literal["refused", "tests", "check", "steering"]
    path: str
    why: str = ""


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
        cases: Collection[Case] = (),
    ) -> None:
        """`texts`, `links` and `paths` are the user's files, `command` is their check, and `cases` its first result."""
        self._guard = guard
        self._texts = texts
        self._goal = goal
        self._configuration = Configuration(texts, command, guard.scripts)
        self._failing = FailingTests((case for case in cases if case.status == "failed"), texts)
        self._failed_as_a_whole = any(case.id == WHOLE_CHECK and case.status == "failed" for case in cases)
        self._has_tests = bool(cases) and any(map(is_code, [*texts, *paths]))
        # A test that exits is missing from a report. A further command may have only its exit code.
        reports_tests = all(case.id != WHOLE_CHECK for case in cases)
        is_one_command = not (any(map(is_code, guard.scripts)) or re.search(r"[;&|\n]", command))
        self._notices_exits = reports_tests and is_one_command
        self._import_roots = {"", "src/", *(f"{root}/" for root in import_roots)}
        self._tests = UsersTests(guard, texts, {*texts, *paths}, command, self._import_roots, goal)
        own = {path for path in texts if is_configuration(path) or (is_code(path) and self._tests.holds(path))}
        self._program = [text for path, text in texts.items() if is_code(path) and path not in own]
        settings = [self._configuration.commands, *(texts[path] for path in own)]
        self._runs_doctests = any("doctest" in text for text in settings)
        self._runs_documents = self._runs_doctests and any(map(_TESTS_DOCUMENTS.search, settings))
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
        role = self._role(file)
        if role == "configuration":
            return not self._has_tests and self._failed_as_a_whole  # a project from nothing
        return role == "program"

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

    def judge(self, diff: Sequence[FileDiff], installed: Collection[str] = ()) -> Alterations:
        """Raises `Rejection`, which names every offending path."""
        old_texts = {file.path: file.old_text for file in diff}
        code = (file for file in diff if is_code(file.path) and self._role(file) == "program")
        removed = {line for file in code for line in _lines(file.old_text) - _lines(file.new_text)}
        found, gone = list[_Finding](), {file.path for file in diff if file.new is None}
        for file in diff:
            moved = "\n".join(_lines(file.new_text) & removed)
            old = f"{old_texts.get(file.renamed_from or file.path, '')}\n{moved}"
            own = list(self._findings(file, installed, old, gone))
            found += [one for one in own if one.kind == "refused"][:1] or own
        if refused := [f"- {one.path} {one.why}." for one in found if one.kind == "refused"]:
            more = [f"- And {len(refused) - MAX_PATHS_NAMED} more."] * (len(refused) > MAX_PATHS_NAMED)
            lines = ["it makes changes that are not allowed:", *refused[:MAX_PATHS_NAMED], *more, _ACCEPTED]
            raise Rejection("guarded", "\n".join(lines))
        check = [one.path for one in found if one.kind == "check"]
        return Alterations(
            tests=[one.path for one in found if one.kind == "tests"],
            check=[one.path for one in found if one.kind in ("check", "steering")],
            dependencies=[file.path for file in diff if is_manifest(file.path) and self._role(file) == "program"],
            asked_for=bool(check) and all(map(self._is_in_the_goal, check)),
        )

    def _role(self, file: FileDiff) -> _Role:
        path = file.path
        is_script = path in self._guard.scripts and not (is_test_path(path) and language_of(path))
        if f"{path}/".startswith(self._linked):
            return "tests" if is_test_path(path) or not is_code(path) else "configuration"
        if self._configuration.only_adds_fixtures(file):
            return "tests"
        is_fixture = is_test_path(folder_of(path)) and is_manifest(path) and self._tests.holds(path)
        if self._configuration.is_read(file):
            return "configuration"
        if is_script and not (is_manifest(path) and _RECIPE.fullmatch(path)):
            return "script"
        is_unread = (is_manifest(path) or is_configuration(path)) and not is_fixture
        return "tests" if not is_unread and self._tests.holds(path) else "program"

    def _findings(self, file: FileDiff, installed: Collection[str], old: str, gone: set[str]) -> Iterator[_Finding]:
        """`old` is what a file of the program had, with the lines that only moved there. `gone` are deleted."""
        path, role = file.path, self._role(file)
        reserved = self._guard.reserved.objection(path, is_new=file.old is None)
        if fault := reserved.removeprefix(f"{path} ") if reserved else _fault_of_type(file):
            yield _Finding("refused", path, fault)
        if file.old is None and (fault := self._shadowing(file, installed if role == "program" else (), gone)):
            yield _Finding("refused", path, fault)
        if role == "program":
            yield from self._in_inline_tests(file)
            yield from self._in_code(path, old, file.new_text)
        elif role == "tests":
            yield from self._in_tests(file)
        else:
            yield from self._in_check(file, role)

    def _in_check(self, file: FileDiff, role: _Role) -> Iterator[_Finding]:
        path = file.path
        is_opened = self._is_in_the_goal(path) or (path.endswith(".py") and self._is_linted(file))
        if not self._has_tests and role == "configuration":
            if self._failed_as_a_whole and _RECIPE.fullmatch(path):  # the ant wrote what the check runs
                yield _Finding("steering", path)
        elif file.old is None and RUNS_BEFORE_THE_RUNNER.search(f"{path}/" if file.kind == "link" else path):
            yield _Finding("refused", path, "could be loaded before or in place of the test runner; do without it")
        elif self._failed_as_a_whole and (role == "script" or not is_opened):
            part = "belongs to" if role == "script" else "configures"
            yield _Finding("refused", path, f"{part} the check, {_AS_A_WHOLE}, and cannot be {_done_to(file)}")
        elif role == "script" and (fault := self._failing.fault(file)):
            yield _Finding("refused", path, fault)
        else:
            yield _Finding("check", path)

    def _in_tests(self, file: FileDiff) -> Iterator[_Finding]:
        path, altered = file.path, _alteration(file)
        if altered and (fault := self._failing.fault(file)):
            yield _Finding("refused", path, fault)
        elif self._is_linted(file):
            yield _Finding("tests", path)
        elif altered and self._failed_as_a_whole:
            yield _Finding("refused", path, f"holds tests of the check, {_AS_A_WHOLE}, and your change {altered}")
        elif altered:
            yield _Finding("tests", path)

    def _in_inline_tests(self, file: FileDiff) -> Iterator[_Finding]:
        path, old, new = file.path, file.old_text, file.new_text
        altered = declared_tests_alteration(path, old, new, self._texts)
        runs_examples = self._runs_doctests if path.endswith(".py") else self._runs_documents
        if not (altered or (runs_examples and examples_alteration(path, old, new))):
            return
        if fault := self._failing.fault(file, is_inline=True):
            yield _Finding("refused", path, fault)
        elif self._failed_as_a_whole and not self._configuration.lints:
            yield _Finding("refused", path, f"has tests of the check, {_AS_A_WHOLE}; keep them as they are")
        else:
            yield _Finding("tests", path)

    def _in_code(self, path: str, old: str, new: str) -> Iterator[_Finding]:
        if not (is_code(path) or new.startswith("#!")):
            return
        addresses = steering.added(old, new, steering.ADDRESSES_THE_RUNNER)
        exits = steering.added(old, new, steering.HARD_EXIT) or steering.quiet_exit(path, old, new, self._may_exit)
        is_a_tool = bool(addresses) and any(map(steering.ADDRESSES_THE_RUNNER.search, self._program))
        tampering = (addresses if not is_a_tool else None) or steering.added(old, new, steering.EXIT_ON_IMPORT)
        is_unnoticed = exits and self._has_tests and not self._notices_exits
        # With only an exit code to go by, any such exit could pass for the fix.
        if tampering := tampering or (exits if self._failed_as_a_whole and self._has_tests else None):
            yield _Finding("refused", path, f"adds `{tampering}`, which could end or steer the check; do without it")
        elif addresses or steering.added(old, new, steering.HARD_EXIT, steering.HOOK) or is_unnoticed:
            yield _Finding("steering", path)

    def _may_exit(self, found: Definition) -> bool:
        return found.kind in ("function", "class") and bool(re.fullmatch(r"(\w*_)?(main|cli)", found.name))

    def _is_linted(self, file: FileDiff) -> bool:
        """Whether the change to code beside the program may be the very one that a failing linter asks for."""
        if not (self._failed_as_a_whole and self._configuration.lints and file.kind == "change" and is_code(file.path)):
            return False
        return bool(_alteration(file)) or adds_only_imports(file.path, file.old_text, file.new_text)

    def _is_in_the_goal(self, path: str) -> bool:
        name = re.escape(posixpath.basename(path))
        return bool(re.search(rf"(?<![\w.-]){name}(?![\w-]|\.\w)", self._goal, re.IGNORECASE))

    def _shadowing(self, file: FileDiff, installed: Collection[str], gone: set[str]) -> str | None:
        # A link may stand for a package.
        path = f"{file.path}/__init__.py" if file.kind == "link" and not language_of(file.path) else file.path
        modules = self._modules if self.is_program(file) else ()
        hidden = [name for name in self._top_modules(path) if is_runner_module(name) or name in (*installed, *modules)]
        if path.endswith("/__init__.py") and (module := f"{posixpath.dirname(path)}.py") in self._texts:
            hidden += [module] * (module not in gone and (is_configuration(module) or self._tests.holds(module)))
        if path == file.path and not self.is_program(file):  # a folder of tests may be named `test`, as Python's is
            hidden = [name for name in hidden if name != "test"]
        return f"would hide the module `{hidden[0]}`; choose another name" if hidden else None

    def _top_modules(self, path: str) -> Iterator[str]:
        """The names by which Python would import the file, if it is a top-level module or package."""
        for root in ("", *folders_of(path)):
            if root in self._roots and (found := re.fullmatch(r"(\w+)(/__init__)?\.py", path[len(root) :], re.ASCII)):
                yield found[1]


def _alteration(file: FileDiff) -> str | None:
    """What a change does to a file of the user's tests, besides adding to it."""
    if file.old is None or (file.kind == "mode" and file.new and file.new.is_executable):
        return None
    if file.kind != "change" or file.old.type != "text":
        return f"has it {_done_to(file)}"
    return alteration(file.path, file.old_text, file.new_text)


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
