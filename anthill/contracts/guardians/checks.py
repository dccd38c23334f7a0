"""The request and the result of running a check, in the same shape for every test runner."""

from collections.abc import Iterable
from typing import Literal

from anthill.base.wire import ObjectId, Wire

# The id of the case that stands for the command as a whole. It is reported when the command failed and no test did.
WHOLE_CHECK = "(check)"

Limit = Literal["time", "memory", "processes", "disk", "output"]


class Frame(Wire):
    path: str
    line: int


class Case(Wire):
    id: str
    status: Literal["passed", "failed", "skipped"]
    path: str | None = None
    """The file that holds the test, if the report says."""
    unloaded: bool = False
    """It stands for a file or package that did not load, whose tests are not known yet."""
    message: str = ""
    frames: list[Frame] = []
    """Where it failed, outermost first. Only places in the tree."""
    calls: list[Frame] = []
    """The functions that a failing test ran, where the runner can tell."""


class CheckRequest(Wire):
    commit: ObjectId
    command: str
    timeout: float | None = None
    """Seconds; never more than the stack's own limit, which is the default."""
    only: list[str] = []
    """Run just these tests, if the runner can."""
    trace: list[str] | None = None
    """The tests whose calls are noted, if the runner can. That slows them. By default, all."""
    watch: bool = False
    """Whether to fill in the result's `opened`."""
    rerun: int = 0
    """Results are cached by request and tree, so running the same check again needs another number."""
    observe: bool = False
    """After the tests, call the functions that they called with other arguments, if the runner can."""


class CheckResult(Wire):
    exit_code: int
    limit: Limit | None = None
    """The sandbox limit that stopped it."""
    seconds: float
    output: str
    """The end of what it printed."""
    cases: list[Case]
    runners: list[str] = []
    """The test runners that started, by their own hooks or reports."""
    opened: list[str] | None = None
    """With `watch`, if it reported no test: the project's files that it opened. Null if that is not known."""
    file_seconds: dict[str, float] = {}
    """How long each file's tests took, where the runner can tell."""
    passing_calls: list[tuple[Frame, int]] = []
    """For each function that a failing test ran, how many passing tests ran it too."""
    answers: dict[str, str | None] = {}
    """With `observe`: what each generated call gave, in brief. Null if it raised or took too long."""

    @property
    def has_tests(self) -> bool:
        return any(case.id != WHOLE_CHECK and not case.unloaded for case in self.cases)

    @property
    def failing(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases if case.status == "failed"}

    def failures_of(self, tests: Iterable[str]) -> list[Case]:
        failing = self.failing
        return [failing[test] for test in tests if test in failing]

    @property
    def passing(self) -> set[str]:
        return {case.id for case in self.cases if case.status == "passed"}


class OutsideRequest(Wire):
    """Asks for a check in the user's own folder, to compare with the sandbox's."""

    command: str
    timeout: float
    files: list[str]
    """The files that the sandbox got, so that tests are named alike on both sides."""
