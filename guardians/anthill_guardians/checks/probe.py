"""A pytest plug-in that runs inside the sandbox, under the project's own Python, as `anthill_probe`.

It traces which of the project's functions each test calls, which locates a fault when no traceback points to it. It can
also narrow a run to given tests, and record what the code returns for generated inputs (call_recorder.py). Test
results do not come from here: they come from pytest's JUnit report.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from sys import gettrace, settrace  # bound now, since a test may replace those of sys
from types import CodeType, FrameType
from typing import Any, Generator  # noqa: UP035 (the project's Python may be old)

import pytest

_MAX_TRACED_CALLS = 50_000  # for each test, so that a heavy one is hardly slowed


class Probe:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._tree = f"{root / 'tree'}{os.sep}"
        self._only = set(json.loads((root / "only.json").read_text()))
        self._calls: list[str] = []
        self._failed = False
        self._failing: dict[str, list[str]] = {}
        self._passing: Counter[str] = Counter()
        self._recorder = None
        if (root / "observe").exists():
            from .call_recorder import CallRecorder  # not at the top: most runs would compile it for nothing

            self._recorder = CallRecorder()

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._only and self._only <= {item.nodeid for item in items}:
            items[:] = [item for item in items if item.nodeid in self._only]

    def pytest_runtest_logreport(self, report: Any) -> None:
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
        seen: dict[int, CodeType] = {}
        left = _MAX_TRACED_CALLS
        test_file = str(getattr(item, "path", None) or item.fspath)

        def trace(frame: FrameType, event: str, argument: object) -> None:
            nonlocal left
            seen[id(frame.f_code)] = frame.f_code
            if self._recorder and frame.f_back and frame.f_back.f_code.co_filename == test_file:
                called = frame.f_code.co_filename
                if called.startswith(self._tree) and called != test_file:
                    self._recorder.record_call(frame)
            left -= 1
            if not left:
                settrace(None)

        if gettrace() is None:  # do not displace another tracer, such as coverage
            settrace(trace)
        yield
        if gettrace() is trace:
            settrace(None)
        own = (code for code in seen.values() if code.co_filename.startswith(self._tree) and code.co_name[0] != "<")
        self._calls = [f"{code.co_filename}:{code.co_firstlineno}" for code in own]

    def pytest_sessionfinish(self) -> None:
        traces = {"failing": self._failing, "passing": self._passing}
        (self._root / f"trace-{os.getpid()}.json").write_text(json.dumps(traces))
        if self._recorder:
            (self._root / f"answers-{os.getpid()}.json").write_text(json.dumps({"answers": self._recorder.answers()}))

    def pytest_unconfigure(self, config: Any) -> None:
        """Copies the JUnit report, since the check may have sent it elsewhere, or may run pytest again."""
        with suppress(OSError, TypeError, AttributeError):
            shutil.copyfile(config.option.xmlpath, self._root / f"report-{os.getpid()}.xml")


def pytest_configure(config: Any) -> None:
    # Taken out of the environment, so that a pytest that the tests themselves start is left alone.
    if root := os.environ.pop("ANTHILL_PROBE", None):
        os.environ.pop("PYTEST_ADDOPTS", None)
        config.option.maxfail = 0  # -x would hide the tests after the first failure
        config.pluginmanager.register(Probe(Path(root)))


# pytest rewrites the assertions in every plug-in's whole package, and caches the result beside it. The toolchain is
# read-only, so that would be redone on every run, and can take longer than the tests. The probe is loaded first.
for _hook in sys.meta_path:
    getattr(_hook, "_must_rewrite", set()).clear()
