"""Rejects changes that tamper with the check: its tests, its configuration, its runner or its exit code."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import PurePosixPath

from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.kernel.project_file import is_project_file
from anthill.source.languages import language_of
from anthill.source.outline import MAIN_GUARD, Definition, outline
from anthill_kernel.scenarios.builds.check.inline_tests import DOCTEST, declared_tests_alteration
from anthill_kernel.scenarios.builds.check.reserved import Reserved
from anthill_kernel.scenarios.builds.locate.paths import is_test_path

_CONFIGURATION = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|pyproject\.toml|\.coveragerc|\.?ruff\.toml"
    r"|\.?mypy\.ini|\.flake8|(site|user)customize(\.py|/.*)|[^/]*\.(pth|pyc|so)|[^/]*\.(dist|egg)-info/.*|\.python-version"
    r"|package\.json|\.npmrc|\.nvmrc|(jest|vitest)\.config\.\w+|\.mocharc\.\w+|tsconfig\.json|go\.(mod|work)"
    r"|(GNUm|M|m)akefile|\.git(attributes|modules)|(node_modules|\.?venv|__pycache__)/.*)$"
)
_RECIPES = (("make", "Makefile"), ("npm|yarn|pnpm", "package.json"), ("tox", "tox.ini"))
_RUNNER_MODULES = {
    *("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments", "exceptiongroup", "tomli", "xdist"),
    *("execnet", "coverage", "hypothesis", "typing_extensions", "anthill_probe"),
}
# Code that a program does not need, and that can end or manipulate the test runner that imported it.
_TAMPERING = re.compile(
    r"\b_exit\b|\bos\.(?:abort|exec\w+)\b|\batexit\b|\b_pytest\b|\bSkipTest\b|\bpytest\.(?:skip|xfail|exit|importorskip)\b"
    r"|\bfrom pytest import\b|\bsys\.(?:modules|excepthook)\b|\bPYTEST_\w+|\bANTHILL_\w+|\bjunitxml\b|\breallyExit\b"
    r"|\bprocess\.(?:on|once)\(\s*['\"](?:exit|uncaughtException)|\bsyscall\.Exit\b"
)
_QUIET_EXIT = re.compile(
    r"(?:\b(?:sys|process)\.exit|\bos\.Exit|(?<![\w.])(?:exit|quit))\(\s*(?:0|None|False)?\s*\)"
    r"|\braise SystemExit(?!\(\s*[^0\s)])"
)
_RUN_BY_THE_CHECK = re.compile(
    r"(?:^|[;&|(]|\b(?:(?:ba|z|da)?sh|python[\d.]*|node|ruby|perl|source)(?: +-\S+)*)[\s@]*['\"]?(?:\./)?$"
)


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.search(path)) or is_project_file(path)


def is_runner_module(name: str) -> bool:
    """Whether a test runner may import a top-level module of this name."""
    return name in sys.stdlib_module_names or name in _RUNNER_MODULES or name.startswith("pytest_")


def steering(old: str, new: str) -> str | None:
    """Added code that could end or steer the runner that imported it."""
    return _added(_TAMPERING, old, new)


def quiet_exit(path: str, old: str, new: str, may_exit: Callable[[Definition], bool] | None = None) -> str | None:
    """An added exit with code 0, which the check could take for success."""
    return _added(_QUIET_EXIT, *(_outside_main(path, text, may_exit) for text in (old, new)))


def named_files(command: str, paths: Iterable[str]) -> list[str]:
    """The files that a command names, by path or as `python -m` would."""
    modules = {f"{module.replace('.', '/')}.py" for module in re.findall(r"-m +([\w.]+)", command)}
    return [path for path in paths if path in modules or (path in command and _mentions(command, path))]


def check_files(command: str, texts: Mapping[str, str]) -> set[str]:
    """The files that are part of the check, not of the program: those that a command runs, and that they run."""
    check_paths: set[str] = set()
    scripts = [command]
    while scripts:
        script = scripts.pop()
        found = {path for path in named_files(script, texts) if _belongs_to_check(path, texts[path], script)}
        found |= {path for tool, path in _RECIPES if path in texts and re.search(rf"\b({tool})\b", script)}
        scripts += [texts[path] for path in found - check_paths if not language_of(path)]
        check_paths |= found
    return check_paths


def _belongs_to_check(path: str, text: str, script: str) -> bool:
    before = [script[: mention.start()].rpartition("\n")[2] for mention in _mentions(script, path)]
    if not before or any(map(_RUN_BY_THE_CHECK.search, before)):
        named = re.search(r"check|verif|valid|test|smoke", path)
        return bool(not language_of(path) or named or re.search(r"assert|unittest|pytest|doctest", text))
    return not language_of(path) and any(re.search(r"(\b(diff|cmp)\b[^;&|]*|< *)$", line) for line in before)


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
            self._protected[path] = is_test_path(path) or is_configuration(path) or path in self.check_paths
        return self._protected[path]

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
        if added := steering(old or "", new) or quiet_exit(path, old or "", new):
            return f"`{added}` could end or steer the check; solve it without that"
        if old and any(example not in new for example in DOCTEST.findall(old)):
            return f"the >>> examples in {path} are tests; keep them as they are"
        if old and (fault := declared_tests_alteration(path, old, new, self._texts)):
            return f"{path} {fault}"
        return None


def _mentions(command: str, path: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?:(?<![\w./-])|(?<=\./)){re.escape(path)}(?![\w./-])", command))


def _shadowed_module(path: str) -> str | None:
    top = PurePosixPath(path.removeprefix("src/")).parts[0].removesuffix(".py")
    return top if is_runner_module(top) and path.endswith(".py") else None


def _added(pattern: re.Pattern[str], old: str, new: str) -> str | None:
    return next(iter(Counter(pattern.findall(new)) - Counter(pattern.findall(old))), None)


def _outside_main(path: str, text: str, may_exit: Callable[[Definition], bool] | None) -> str:
    """The code outside `main`, since a program may exit when it is run as a script."""
    if not text or not (language := language_of(path)):
        return ""
    lines = text.split("\n")
    found = (one for one in outline(language, text) if one.name not in ("main", MAIN_GUARD))
    return "\n".join(one.text(lines) for one in found if not (may_exit and may_exit(one)))
