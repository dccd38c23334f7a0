"""Waits, in each Python of a check, for a test runner to be imported. It is installed as `anthill_startup`.

Every Python pays for what this imports, so the rest is in `anthill_unittest`.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(__file__)  # noqa: PTH120
settings: dict[str, Any] = {}


def start() -> None:
    if "ANTHILL_HOOKS" not in os.environ:
        return
    settings.update(__import__("anthill_settings").SETTINGS)
    if any(name in os.environ for name in settings["outer"]):
        withdraw()
        return
    if settings["shims"] and settings["shims"] not in os.environ.get("PATH", settings["shims"]):
        os.environ["PATH"] = settings["shims"] + os.environ["PATH"]  # wrap.sh took them off
    sys.meta_path.insert(0, _FINDER)


def withdraw(kinds: tuple[str, ...] = ("hooks", "pytest")) -> None:
    """Takes Anthill's additions out of the environment, so that programs that the tests start are left alone."""
    for name, added in (addition for kind in kinds for addition in settings[kind]):
        if added in os.environ.get(name, ""):
            os.environ[name] = os.environ[name].replace(added, "")
            if not os.environ[name]:
                del os.environ[name]
    settings["withdrawn"] = True


class _Finder:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in ("unittest", "django.test.runner", "_pytest.junitxml") or "withdrawn" in settings:
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        loader: Any = spec and spec.loader
        if getattr(loader, "name", None) == name:  # a loader for this module alone

            def exec_module(module: Any) -> None:
                del loader.exec_module
                loader.exec_module(module)
                _patch(module)

            loader.exec_module = exec_module
        return spec


_FINDER = _Finder()


def _patch(module: Any) -> None:
    if module.__name__ == "_pytest.junitxml":  # imported when pytest starts, and not by `import pytest`
        withdraw(("hooks",))  # the probe sees to its own variables
        _set_skipped_subtests_apart(module.LogXML)
        return
    if "anthill_unittest" not in sys.modules:
        sys.path.append(HERE)
        try:
            __import__("anthill_unittest")
        finally:
            sys.path.remove(HERE)
    sys.modules["anthill_unittest"].patch(module)


def _set_skipped_subtests_apart(log_class: Any) -> None:
    """pytest writes a subtest's skip into its parent's element, where it reads as a skip of the whole test."""
    from copy import copy

    log = log_class.pytest_runtest_logreport

    def pytest_runtest_logreport(self: Any, report: Any) -> None:
        if report.skipped and hasattr(report, "context"):
            report = copy(report)
            report.nodeid += " (subtest)"
        log(self, report)

    log_class.pytest_runtest_logreport = pytest_runtest_logreport
