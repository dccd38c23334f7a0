"""Tells the user's tests and their data from the program, by names, by contents and by what refers to what."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cached_property

from anthill.selection.rule import folders_of
from anthill_kernel.scenarios.builds.check.guards.guard import Guard, is_configuration
from anthill_kernel.scenarios.builds.check.guards.inline_tests import DEFINES_A_TEST, defines_tests
from anthill_kernel.scenarios.builds.check.guards.judges import named_files
from anthill_kernel.scenarios.builds.check.guards.references import Mentions, folder_of, imported
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path, prior

_NAMED = re.compile(
    r"(?i:(^|/)(((unit|integration)[_-]?)?tests?|__tests?__|test[_-]?data|e2e|cypress)/|^(t|testing)/)"
    r"|(Tests|IT|Spec|(^|/)Test[A-Z]\w*)\.(java|kt|scala|cs|swift|php)$|([_-](tests|unittest)|\.(cy|e2e))\.(?!md|rst|txt)\w+$"
    r"|\.(bats|t|feature|snap)$|(^|/)(test[^/]*\.txt|tests_[^/]*)$"
)
_EXPECTED = re.compile(r"fixture|expect|golden|snapshot|(?<![a-z])cases?(?![a-z])", re.IGNORECASE)
_FOR_PEOPLE = re.compile(r"^docs?/|\.(md|rst|html|css)$")


class UsersTests:
    def __init__(
        self,
        guard: Guard,
        texts: Mapping[str, str],
        paths: Collection[str],
        command: str,
        roots: Collection[str],
        goal: str,
    ) -> None:
        self._texts, self._paths, self._goal, self._is_spec = texts, paths, goal, guard.is_spec
        self._code = {path for path in paths if is_code(path) and not is_configuration(path)}
        scripts = {path: texts.get(path, "") for path in guard.scripts if not is_configuration(path)}
        self._commands = scripts | {"": command}
        own = (path for path in texts if is_configuration(path) and not re.search(r"-info/|node_modules/|venv/", path))
        self.settings = "\n".join([*self._commands.values(), *(texts[path] for path in own)])
        self._collected = _option("python_files", self.settings)
        self._collected += ["test*.py"] * bool(re.search(r"unittest|manage\.py|nose", self.settings))
        in_names = (path for path in paths if _is_named(posixpath.basename(path)) or self._has_tests(path))
        self._folders_with_tests = {folder for path in in_names for folder in folders_of(path)}
        self._found = {*guard.check_paths, *self._run_by_the_check()}
        tests = {path for path in self._code if path in self._found or self._looks_like_a_test(path)}
        self._program = self._imported_by_the_program(tests, roots)
        self._tests = tests - self._program
        used = imported(texts, self._tests & texts.keys(), roots)
        others = (path for path in self._code - self._tests if path in used or not self._is_bare_package(path))
        self._mixed = {folder for path in others for folder in folders_of(path)}
        self._only_tests = {folder_of(path) for path in self._tests if self._has_tests(path)} - self._mixed

    def holds(self, path: str) -> bool:
        """Whether the path is, or would be, one of the tests, their helpers or their data."""
        if path in self._program:
            return False
        if path not in self._paths and f"{folder_of(path)}__init__.py" in self._program:
            return _is_named(posixpath.basename(path)) or self._is_collected(path)
        if path in self._found or self._looks_like_a_test(path):
            return True
        if posixpath.basename(path) == "__init__.py":  # pytest runs it before the tests below it
            if (folder := folder_of(path)) not in self._folders_with_tests or folder in self._mixed:
                return not folder and path not in self._paths
            return path in self._paths or not self._is_imported_package(path)
        if path not in self._paths:
            return self._is_collected(path)
        return not is_code(path) and self._is_data(path)

    def _looks_like_a_test(self, path: str) -> bool:
        return not path.startswith(".github/") and (_is_named(path) or self._is_spec(path))

    def _is_collected(self, path: str) -> bool:
        return any(fnmatchcase(posixpath.basename(path), pattern) for pattern in self._collected)

    def _has_tests(self, path: str) -> bool:
        return defines_tests(path, self._texts.get(path, ""))

    def _run_by_the_check(self) -> Iterable[str]:
        """Files of tests under other names. The runner may have failed to load them, or not have reached them."""
        texts = {path: self._texts[path] for path in self._code & self._texts.keys()}
        functions, commands = _option("python_functions", self.settings), Mentions(self._commands)
        named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", self.settings)}
        named.update(named_files("\n".join(self._commands.values()), texts))
        for path, text in texts.items():
            if path in named or self._is_collected(path) or "unittest" in text:
                own = re.findall(r"def (\w+)", text) if functions and self._is_collected(path) else []
                if DEFINES_A_TEST.search(text) or any(fnmatchcase(name, f"{f}*") for name in own for f in functions):
                    yield path
            if commands.matches(path) and (self._has_tests(path) or re.search(r"^assert\b", text, re.MULTILINE)):
                yield path

    def _imported_by_the_program(self, tests: set[str], roots: Collection[str]) -> set[str]:
        """Files that are only named like tests, as are a framework's tools for testing."""
        open_to_doubt = {path for path in tests - self._found if not re.match(r"(?i)tests?/", path)}
        if not (doubtful := {path for path in open_to_doubt if not self._has_tests(path)}):
            return set()
        tops = {_top(path) for path in doubtful} | {""}
        program = {path for path in self._code - tests if prior(path) == 1 and _top(path) in tops}
        texts = {path: self._texts.get(path, "") for path in program | doubtful}
        return imported(texts, program, roots) & doubtful

    def _is_bare_package(self, path: str) -> bool:
        return path.endswith("/__init__.py") and not re.search(r"\b(def|class) |=", self._texts.get(path, ""))

    def _is_imported_package(self, path: str) -> bool:
        """Whether the tests import a package that is yet to be written."""
        name = re.escape(posixpath.basename(posixpath.dirname(path)))
        statement = re.compile(rf"^\s*(from|import) (\. |[\w.]*\b{name}\b)", re.MULTILINE)
        return any(statement.search(self._texts.get(test, "")) for test in self._tests)

    def _is_data(self, path: str) -> bool:
        """A file that the tests read may also be what they test."""
        is_beside_tests = not self._only_tests.isdisjoint(folders_of(path))
        places = [path, *(folder[:-1] for folder in folders_of(path) if folder not in self._folders_with_code)]
        if not (is_beside_tests or any(map(self._named_by_tests.names, places))):
            return False
        if _EXPECTED.search(path):
            return True
        name = posixpath.basename(path)
        is_generated = "generated" in self._texts.get(path, "")[:200].lower()
        if is_generated or _FOR_PEOPLE.search(path) or name in self._goal or not self._code - self._tests:
            return False
        program = (self._texts.get(one, "") for one in self._code - self._tests)
        return not (any(name in text for text in program) or any(map(self._named_by_program.names, places)))

    @cached_property
    def _folders_with_code(self) -> set[str]:
        return {folder for path in self._code for folder in folders_of(path)}

    @cached_property
    def _named_by_tests(self) -> Mentions:
        return Mentions({path: self._texts.get(path, "") for path in self._tests} | self._commands)

    @cached_property
    def _named_by_program(self) -> Mentions:
        return Mentions({path: self._texts.get(path, "") for path in self._code - self._tests})


def _is_named(path: str) -> bool:
    return is_test_path(path) or bool(_NAMED.search(path))


def _top(path: str) -> str:
    return path[: path.find("/") + 1]


def _option(name: str, settings: str) -> list[str]:
    """The patterns in one of pytest's options."""
    values = re.findall(rf"\b{name}\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)", settings)
    return [pattern for value in values for pattern in re.findall(r"[\w*?.-]+", value)]
