"""Finds a Python project's check. tox and nox are never it, since they install from the network."""

import re
import shlex
from collections.abc import Iterator

from anthill_kernel.scenarios.builds.check.finding.folder import Folder, Found
from anthill_kernel.scenarios.builds.locate.paths import prior

_CONFIGURATION = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_OWN_RUNNERS = ("runtests.py", "tests/runtests.py", "run_tests.py")
_COLLECTED = r"(^|/)(test_[^/]*|[^/]*_test)\.py$"
_TESTS = rf"{_COLLECTED}|(^|/)test[^/]*\.py$|(^|/)test(s|ing)?/.*\.py$"


def python_checks(folder: Folder) -> Iterator[Found]:
    configured = next((name for name in _CONFIGURATION if _configures_pytest(name, folder.text(name))), None)
    tests = [*folder.matching(_TESTS)]
    if not (tests or (configured and "doctest" in folder.text(configured))):
        return
    lists = ("pyproject.toml", "tox.ini", "setup.cfg", "setup.py", *folder.matching(r"^[^/]*requirements.*\.txt$"))
    named = configured or next((name for name in lists if "pytest" in folder.text(name)), None)
    named = named or folder.first("conftest.py", "tests/conftest.py")
    if folder.first("manage.py") and not named:
        yield folder.found("python manage.py test", "manage.py")
    if not configured and (script := folder.first(*_OWN_RUNNERS)):
        yield folder.found(f"python {script}", script)
    pytest = f"pytest -q{_place(folder, folder.text(configured))}"
    if any("pytest-benchmark" in folder.text(name) for name in lists):  # each then runs once, as a test
        yield folder.found(f"{pytest} --benchmark-disable", named)
    if configured or any(folder.matching(_COLLECTED)):
        yield folder.found(pytest, named)
    elif odd := [path for path in tests if re.search(r"(?m)^[ \t]*(async )?def test", folder.text(path))]:
        yield folder.found(f"pytest -q {shlex.join(f'./{path}' for path in odd[:20])}", named)
    if folder.first("manage.py"):
        yield folder.found("python manage.py test", "manage.py")
    elif not named and not any(re.search(r"(?m)^(def test|import pytest)", folder.text(path)) for path in tests):
        # unittest would pass over pytest's tests in silence.
        top = next((name for name in ("tests", "test") if any(path.startswith(f"{name}/") for path in tests)), None)
        start = f" discover -s {top}" if top and not folder.first(f"{top}/__init__.py") else ""
        yield folder.found(f"python -m unittest{start}", None)


def _place(folder: Folder, configuration: str) -> str:
    """The folder of tests, if pytest would otherwise collect those of examples and documents too."""
    collected = [*folder.matching(_COLLECTED)]
    tops = {path.partition("/")[0] for path in collected if prior(path) == 1 or path.startswith("test")}
    has_others = any(path.partition("/")[0] not in tops and not path.startswith(".") for path in collected)
    is_open = not re.search("testpaths|norecursedirs|doctest", configuration)
    return f" {tops.pop()}" if is_open and has_others and tops in ({"tests"}, {"test"}) else ""


def _configures_pytest(name: str, text: str) -> bool:
    return bool(text and "pytest" in name) or bool(re.search(r"(?m)^\[(tool[.:])?pytest\b", text))
