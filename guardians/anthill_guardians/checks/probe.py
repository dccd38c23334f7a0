"""A pytest plug-in that runs inside the sandbox, under the project's own Python, as `anthill_probe`.

It has pytest write a JUnit report, and notes which of the project's functions each test calls, which locates a fault
when no traceback points to it. It can also narrow a run to given tests, and record what the code returns for generated
inputs (call_recorder.py). It must change no result, so it leaves the project's options, tracer and variables alone.
"""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections import Counter
from pathlib import Path
from sys import getprofile, setprofile  # bound now, since a test may replace those of sys
from types import CodeType, FrameType
from typing import Any, Generator  # noqa: UP035 (the project's Python may be old)

import pytest

# Calls and returns, at about 0.2 microseconds each. Past these, a test or the rest of a suite runs untraced.
_TEST_EVENTS, _SUITE_EVENTS = 150_000, 10_000_000
# These copy a frame's variables for a profiler that is written in Python, so an object outlives its `del`.
_COPIES_LOCALS = sys.version_info < (3, 11)
_NO_TESTS_COLLECTED = 5
_VARIABLES = ("ANTHILL_PROBE", "PYTEST_ADDOPTS")


class Narrowing:
    """Collects only the files of the given tests: on a large suite, collecting is most of a short run."""

    def __init__(self, only: list[str], config: Any) -> None:
        self._only = set(only)
        files = {Path(str(config.rootdir), test.partition("::")[0]) for test in only}
        self._places = {str(place) for file in files for place in (file, *file.parents)}

    if int(pytest.__version__.partition(".")[0]) >= 7:  # earlier ones would refuse the argument's name

        def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
            return (str(collection_path) not in self._places and collection_path.name != "__init__.py") or None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        # An id that is not here may hold a time, so all of its table runs.
        tables = {test.partition("[")[0] for test in self._only.difference(item.nodeid for item in items)}
        items[:] = [item for item in items if item.nodeid in self._only or item.nodeid.partition("[")[0] in tables]

    def pytest_sessionfinish(self, session: Any) -> None:
        if session.exitstatus == _NO_TESTS_COLLECTED:  # they are in the check's next pytest
            session.exitstatus = 0


class Tracing:
    def __init__(self, root: Path, plan: dict[str, Any]) -> None:
        self._root = root
        self._tree = f"{plan['folder']}{os.sep}"
        self._tables = None if plan["trace"] is None else {test.partition("[")[0] for test in plan["trace"]}
        self._calls: list[str] = []
        self._events_left = _SUITE_EVENTS
        self._failed = False
        self._failing: dict[str, list[str]] = {}
        self._passing: Counter[str] = Counter()
        self._seconds: dict[str, float] = {}
        self._recorder = None
        if plan["observe"]:
            from .call_recorder import CallRecorder  # not at the top: most runs would compile it for nothing

            self._recorder = CallRecorder()

    def pytest_runtest_logreport(self, report: Any) -> None:
        file = report.nodeid.partition("::")[0]
        self._seconds[file] = self._seconds.get(file, 0) + getattr(report, "duration", 0)
        # Subtests report while their test is still running, so the verdict has to wait for its teardown.
        self._failed = self._failed or report.failed
        if report.when == "teardown":
            if self._failed:
                self._failing[report.nodeid] = self._calls
            else:
                self._passing.update(self._calls)
            self._failed, self._calls = False, []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: Any) -> Generator[None, Any, None]:
        """Profiles, and does not trace: tests, debuggers and coverage all look at `sys.gettrace`."""
        is_wanted = self._tables is None or item.nodeid.partition("[")[0] in self._tables
        if getprofile() or not is_wanted or self._events_left <= 0:
            yield
            return
        seen: dict[int, CodeType] = {}
        yield from self._profile_in_c(seen) if _COPIES_LOCALS and not self._recorder else self._profile(item, seen)
        own = (code for code in seen.values() if code.co_filename.startswith(self._tree) and code.co_name[0] != "<")
        self._calls = [f"{code.co_filename}:{code.co_firstlineno}" for code in own]

    def _profile_in_c(self, seen: dict[int, CodeType]) -> Generator[None, Any, None]:
        from _lsprof import Profiler  # not cProfile, which imports `profile`: a project may have its own

        profiler = Profiler()
        profiler.enable(subcalls=False, builtins=False)
        yield
        profiler.disable()
        calls = [(entry.code, entry.callcount) for entry in profiler.getstats() if isinstance(entry.code, CodeType)]
        for code, count in sorted(calls, key=lambda call: (call[0].co_filename, call[0].co_firstlineno)):
            seen[id(code)] = code
            self._events_left -= 2 * count

    def _profile(self, item: Any, seen: dict[int, CodeType]) -> Generator[None, Any, None]:
        left = _TEST_EVENTS
        test_file = str(getattr(item, "path", None) or item.fspath)

        def profile(frame: FrameType, event: str, argument: object) -> None:
            nonlocal left
            left -= 1
            if left <= 0:
                setprofile(None)
            elif event == "call":
                seen[id(frame.f_code)] = frame.f_code
                if self._recorder and frame.f_back and frame.f_back.f_code.co_filename == test_file:
                    called = frame.f_code.co_filename
                    if called.startswith(self._tree) and called != test_file:
                        self._recorder.record_call(frame)

        setprofile(profile)
        yield
        if getprofile() is profile:
            setprofile(None)
        self._events_left -= _TEST_EVENTS - left

    def pytest_sessionfinish(self) -> None:
        traces = {"failing": self._failing, "passing": self._passing, "seconds": self._seconds}
        _new_file(self._root, "trace", "json").write_text(json.dumps(traces))
        if self._recorder:
            _new_file(self._root, "answers", "json").write_text(json.dumps({"answers": self._recorder.answers()}))


class Session:
    """A pytest that the check started, or one of its xdist workers."""

    def __init__(self, root: str) -> None:
        self._root = root

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        from _pytest.junitxml import LogXML

        root, register = Path(self._root), config.pluginmanager.register
        plan = json.loads((root / "plan.json").read_text(encoding="utf-8"))
        config.option.maxfail = 0  # -x would hide the tests after the first failure
        config.option.continue_on_collection_errors = True
        config.option.tbstyle = "short"
        if not hasattr(config, "workerinput"):
            # Not --junitxml: that would displace the project's own report, and makes `record_property` warn.
            register(LogXML(str(_new_file(root, "report", "xml")), None))
        if hasattr(config, "workerinput") or not getattr(config.option, "tx", None):
            register(Tracing(root, plan))
        if plan["only"]:
            register(Narrowing(plan["only"], config))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["anthill_probe"] = self._root


def _new_file(root: Path, kind: str, suffix: str) -> Path:
    """A process may run pytest more than once."""
    return root / f"{kind}-{len(list(root.glob(f'{kind}-*'))):04}-{os.getpid()}.{suffix}"


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> None:
    """Our variables are hidden before any of the project's code runs, so a pytest that a test starts is left alone."""
    if "ANTHILL_PROBE" not in os.environ:
        return
    given = {name: os.environ.pop(name) for name in _VARIABLES if name in os.environ}
    early_config.add_cleanup(lambda: os.environ.update(given))
    ours = f"--junitxml={given['ANTHILL_PROBE']}/report.xml"  # for a pytest that does not load plug-ins
    args[:] = [argument for argument in args if argument != ours]
    if theirs := given.get("PYTEST_ADDOPTS", "").replace(shlex.quote(ours), "").strip():
        os.environ["PYTEST_ADDOPTS"] = theirs
    if not {"--version", "-V", "--help", "-h"}.intersection(args):
        Path(given["ANTHILL_PROBE"], "report-0.xml").touch()  # shows that it started, if it never gets to its end
    early_config.pluginmanager.register(Session(given["ANTHILL_PROBE"]))


def pytest_configure(config: Any) -> None:
    if root := getattr(config, "workerinput", {}).get("anthill_probe"):
        config.pluginmanager.register(Session(root))


# pytest rewrites the assertions in every plug-in's whole package, and caches the result beside it. The toolchain is
# read-only, so that would be redone on every run, and can take longer than the tests. The probe is loaded first.
for _hook in sys.meta_path:
    getattr(_hook, "_must_rewrite", set()).clear()
