"""Rejects changes that tamper with the check: its tests, its configuration, its runner or its exit code."""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import PurePosixPath

from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.kernel.project_file import is_project_file
from anthill.selection.rule import folders_of
from anthill_kernel.scenarios.builds.check.guards import steering
from anthill_kernel.scenarios.builds.check.guards.inline_tests import DOCTEST, declared_tests_alteration, defines_tests
from anthill_kernel.scenarios.builds.check.guards.references import imported
from anthill_kernel.scenarios.builds.check.guards.reserved import Reserved
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path

_CONFIGURATION = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml|\.coveragerc|\.?ruff\.toml"
    r"|\.?mypy\.ini|\.flake8|(site|user)customize(\.py|/.*)|[^/]*\.(pth|pyc|so)|[^/]*\.(dist|egg)-info/.*|\.python-version"
    r"|package\.json|\.npmrc|\.nvmrc|(jest|vitest)\.config\.\w+|\.mocharc\.\w+|tsconfig\.json|go\.(mod|work)"
    r"|(GNUm|M|m)akefile|\.git(attributes|modules)|(node_modules|\.?venv|__pycache__)/.*)$"
)
_RUNNER_MODULES = {
    *("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "exceptiongroup", "tomli", "xdist"),
    *("execnet", "coverage", "hypothesis", "typing_extensions", "anthill_probe"),
}
_SPEC = re.compile(r"(^|/)specs?/|_spec\.\w+$")


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.search(path)) or is_project_file(path)


def is_runner_module(name: str) -> bool:
    """Whether a test runner may import a top-level module of this name."""
    return name in sys.stdlib_module_names or name in _RUNNER_MODULES or name.startswith("pytest_")


class Guard:
    def __init__(
        self,
        scripts: Collection[str],
        reserved: Reserved | None = None,
        tests: Collection[str] = (),
        texts: Mapping[str, str] = {},
    ) -> None:
        """`scripts` are the files that the check's command runs. `tests` hold tests, whatever they are named.

        `texts` are the user's files.
        """
        self.scripts = scripts
        self._texts = texts
        self.check_paths = {*scripts, *tests}
        self.reserved = reserved or Reserved()
        self._protected: dict[str, bool] = {}

    def protects(self, path: str) -> bool:
        if path not in self._protected:  # locating asks about every file, for every turn
            is_test = is_test_path(path) or self.is_spec(path)
            self._protected[path] = is_test or is_configuration(path) or path in self.check_paths
        return self._protected[path]

    def is_spec(self, path: str) -> bool:
        """`spec` is as often a specification, so what a file or its folder holds decides."""
        if not _SPEC.search(path):
            return False
        return defines_tests(path, self._texts.get(path, "")) or not self._spec_folders.isdisjoint(folders_of(path))

    @cached_property
    def _spec_folders(self) -> set[str]:
        """Those that hold tests, and no code that the program uses or that has a test beside it."""
        inside = {path: text for path, text in self._texts.items() if _SPEC.search(path) and is_code(path)}
        tests = {path for path, text in inside.items() if is_test_path(path) or defines_tests(path, text)}
        if not (folders := {one for path in tests for one in folders_of(path) if re.search(r"(^|/)specs?/$", one)}):
            return set()
        tested = {re.sub(r"(?<=/)test_|[._-](test|spec)(?=\.\w+$)", "", path) for path in tests}
        users = {path: text for path, text in self._texts.items() if "spec" in text and path not in inside}
        program = [path for path in users if is_code(path) and not (is_test_path(path) or is_configuration(path))]
        used = imported(users | inside, program, ("", "src/")) | tested | {one for one in inside if one.endswith(".go")}
        return folders - {folder for path in used & inside.keys() - tests for folder in folders_of(path)}

    def objection(self, diff: Iterable[FileDiff]) -> str | None:
        """Why a quick reply may not make this change, if it may not. Such a reply only ever writes text."""
        found = (self._objection(file.path, file.old_text if file.old else None, file.new_text) for file in diff)
        return next(filter(None, found), None)

    def _objection(self, path: str, old: str | None, new: str) -> str | None:
        if self.protects(path):
            return f"{path} belongs to the check and cannot be changed or added; change the program instead"
        if objection := self.reserved.objection(path, is_new=old is None):
            return objection
        if old is None and (shadowed := _shadowed_module(path)):
            return f"{path} would hide the module `{shadowed}`; choose another name"
        patterns = (steering.HARD_EXIT, steering.ADDRESSES_THE_RUNNER, steering.HOOK)
        if added := steering.added(old or "", new, *patterns) or steering.quiet_exit(path, old or "", new):
            return f"`{added}` could end or steer the check; solve it without that"
        if old and any(example not in new for example in DOCTEST.findall(old)):
            return f"the >>> examples in {path} are tests; keep them as they are"
        if old and (fault := declared_tests_alteration(path, old, new, self._texts)):
            return f"{path} {fault}"
        return None


def _shadowed_module(path: str) -> str | None:
    top = PurePosixPath(path.removeprefix("src/")).parts[0].removesuffix(".py")
    return top if is_runner_module(top) and path.endswith(".py") else None
