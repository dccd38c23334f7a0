"""The request and response of POST /api/v1/checks, which runs a project's first check with no model."""

from anthill.base.wire import Wire
from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.guardians.workspaces import Toolchain
from anthill.contracts.kernel.colonies import Failure, StrictRequest, Text
from anthill.selection.wire import LeftOut, Selection


class ProjectCheckRequest(StrictRequest):
    """Each field means what it does in a colony's request."""

    check: Text | None = None
    setup: Text | None = None
    toolchain: Toolchain | None = None
    selection: Selection = Selection()


class ProjectCheck(Wire):
    command: str | None
    """The check that ran, without its passwords. Null if none was given or found."""
    source: str | None = None
    """Where that comes from, such as anthill.yaml or package.json. Null if the request gave it."""
    passed_over: list[str] = []
    """Each command that was found, tried and not taken, and why."""
    result: CheckResult | None
    """Null if it did not get that far, or if no check that was found can run."""
    failure: Failure | None
    """Why a colony would have ended before its first model call."""
    files: list[str]
    """The files that the sandbox got."""
    left_out: list[LeftOut]
    """What it did not get, besides ignored files and caches."""
