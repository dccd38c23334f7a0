"""Requests and responses of exams, which run hidden tests on the result of a colony that has ended."""

from pydantic import Field

from anthill.base.wire import Wire, example
from anthill.contracts.guardians.checks import Limit
from anthill.contracts.guardians.workspaces import MAX_EDITED_FILES
from anthill.contracts.kernel.colonies import Text


class ExamRequest(Wire):
    model_config = example(check="pytest -q test_hidden.py", files={"test_hidden.py": "def test_it(): import calc\n"})

    check: Text
    """The shell command that runs the tests."""
    files: dict[str, str] = Field(default_factory=dict, max_length=MAX_EDITED_FILES)
    """Text files to write over the result first, by path. They reach neither its branch nor its log."""
    timeout: float | None = Field(None, gt=0, allow_inf_nan=False)
    """Seconds; never more than the stack's limit for a check, which is the default."""


class ExamTest(Wire):
    id: str
    path: str | None
    """The file that holds it, if the runner says."""
    passed: bool
    """False for a test that was skipped."""


class ExamResult(Wire):
    passed: bool
    """The command succeeded, a test passed, and none failed."""
    tests: list[ExamTest]
    limit: Limit | None
    """The sandbox limit that stopped it."""
    output: str
    """The end of what it printed."""


class ReplyExamRequest(Wire):
    model_config = example(reply="calc.py\n```\ndef add(a, b):\n    return a + b\n```")

    reply: str = Field(max_length=200_000)
    """A model's reply, including any text that the turn prefilled."""


class ReplyExamResult(Wire):
    passed: bool
    """It applies, the guard allows it, all of its task's tests pass, and no other test has begun to fail."""
    detail: str
    """Why it did not pass."""
