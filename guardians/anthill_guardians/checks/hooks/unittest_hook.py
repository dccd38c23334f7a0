"""Records each test that unittest or Django runs, whatever prints its results. Installed as `anthill_unittest`."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from json import dumps  # bound now, like those of os, since a test may replace them
from os import close, getpid, write
from os import open as open_file
from traceback import format_exception, format_exception_only
from typing import Any

__unittest = True  # keeps these frames out of unittest's tracebacks
_startup = sys.modules["anthill_startup"]
_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


class _Log:
    """The file of records that records.py reads."""

    def __init__(self, runner: str) -> None:
        self._pid = getpid()
        self._path = f"{_startup.settings['root']}/cases-{os.urandom(8).hex()}.jsonl"
        self.busy = False
        self.write(runner=runner, folder=os.getcwd())  # noqa: PTH109

    def write(self, **record: object) -> None:
        if getpid() == self._pid:  # and not a fork that a test made
            with suppress(OSError):
                file = open_file(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
                try:
                    write(file, f"{dumps(record)}\n".encode())
                finally:
                    close(file)


_logs: list[_Log] = []


def patch(module: Any) -> None:
    if module.__name__ == "unittest":
        _announce(module.TestProgram, "__init__", "unittest")
        _record(module.TestSuite)
    else:
        _announce(module.DiscoverRunner, "run_tests", "django")
        _record(module.ParallelTestSuite)


def _claim(runner: str) -> _Log | None:
    """None inside another runner, such as pytest."""
    if "withdrawn" not in _startup.settings:
        _startup.withdraw()
        _logs.append(_Log(runner))
    return _logs[0] if _logs else None


def _announce(owner: Any, method: str, runner: str) -> None:
    original = getattr(owner, method)

    @wraps(original)
    def announced(*arguments: Any, **keywords: Any) -> Any:
        _claim(runner)
        return original(*arguments, **keywords)

    setattr(owner, method, announced)


def _record(suite_class: Any) -> None:
    original = suite_class.run

    @wraps(original)
    def run(suite: Any, result: Any, *arguments: Any, **keywords: Any) -> Any:
        log = _claim("unittest")
        if log is None or log.busy:  # a part of the suite, or one that a test runs
            return original(suite, result, *arguments, **keywords)
        with suppress(Exception):
            _narrow(suite)
            _Listener(log, suite).listen(result)
            result.failfast = suite.failfast = False  # it would hide the tests after the first failure
        log.busy = True
        try:
            return original(suite, result, *arguments, **keywords)
        finally:
            log.busy = False

    suite_class.run = run


def _members(suite: Any) -> Any:
    """None for a test. Django's parallel suite has `subsuites`."""
    return getattr(suite, "subsuites", getattr(suite, "_tests", None)) if hasattr(suite, "addTest") else None


def _tests(suite: Any) -> Iterator[Any]:
    if _members(suite) is None:
        yield suite
    for member in _members(suite) or ():
        yield from _tests(member)


def _narrow(suite: Any) -> None:
    with open(f"{_startup.settings['root']}/hooks/files.json", "rb") as file:  # noqa: PTH123
        wanted = set(json.load(file))

    def prune(part: Any) -> bool:
        members = _members(part)
        if members is None:
            return _describe(part)["file"] in wanted or type(part).__module__ == "unittest.loader"
        members[:] = filter(prune, members)
        return bool(members)

    if wanted and any(_describe(test)["file"] in wanted for test in _tests(suite)):
        prune(suite)


def _describe(test: Any) -> dict[str, Any]:
    kind, name = type(test), test.id()
    if kind.__module__ == "unittest.loader":  # it stands for a module that raised when it was imported
        return {"key": name, "file": "", "module": test._testMethodName, "unloaded": True}
    if hasattr(test, "_dt_test"):
        return {"key": name, "file": test._dt_test.filename or "", "name": name}
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    own = name[len(kind.__module__) + 1 :] if name.startswith(f"{kind.__module__}.") else name
    return {"key": name, "file": file, "name": own.replace(".", "::", 1)}


def _explain(error: Any) -> dict[str, str]:
    if not isinstance(error, tuple):
        return {"message": str(error), "stack": _explain(sys.exc_info())["stack"] if sys.exc_info()[0] else ""}
    return {"message": "".join(format_exception_only(*error[:2])), "stack": "".join(format_exception(*error))}


class _Listener:
    def __init__(self, log: _Log, suite: Any) -> None:
        self._log = log
        self._tests = [_describe(test) for test in _tests(suite)]

    def listen(self, result: Any) -> None:
        hearers = {name: self._outcome(status) for name, status in _OUTCOMES.items()}
        hearers.update(startTest=self._outcome("started"), addSubTest=self._subtest)
        for name, hear in hearers.items():
            if hasattr(result, name):
                setattr(result, name, _overheard(getattr(result, name), hear))

    def _outcome(self, status: str) -> Callable[..., None]:
        def hear(test: Any, error: Any = None) -> None:
            unexpected = {"message": "It was expected to fail, and passed."} if status == "failed" else {}
            details = unexpected if error is None else _explain(error)
            if hasattr(test, "test_case"):  # a skipped subtest, after which its test gets no outcome of its own
                parent = _describe(test.test_case)
                self._log.write(**parent, status="passed")
                tests = [{**parent, "key": f"{parent['key']} (subtest)", "name": f"{parent['name']} (subtest)"}]
            elif hasattr(test, "_testMethodName"):
                tests = [_describe(test)]
            else:  # a fixture of a class or a module, which stands for all of its tests
                owner = re.sub(r".*\((.*)\)", r"\1.", test.id())
                tests = [one for one in self._tests if one["key"].startswith(owner)]
            for one in tests:
                self._log.write(**one, **details, status=status)

        return hear

    def _subtest(self, test: Any, subtest: Any, error: Any) -> None:
        if error is not None:
            details = _explain(error)
            details["message"] = f"{subtest.id()[len(test.id()) :]} {details['message']}"
            self._log.write(**_describe(test), **details, status="failed")


def _overheard(method: Callable[..., Any], hear: Callable[..., None]) -> Callable[..., Any]:
    def both(*arguments: Any, **keywords: Any) -> Any:
        with suppress(Exception):  # a test's mocks may still be in place
            hear(*arguments, *keywords.values())
        return method(*arguments, **keywords)

    return both
