"""Approvals: what a person is asked to allow, what a turn is cleared for, and the routes' requests and responses."""

import hashlib
import json
from operator import not_
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, StringConstraints

from anthill.base.errors import AnthillError
from anthill.base.settings import GatedAction
from anthill.base.wire import Wire, example

Verdict = Literal["approved", "denied", "timed_out", "withdrawn"]

NEEDED = "APPROVAL_NEEDED"
MAX_DIFF_CHARACTERS = 65_536

RequestId = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}\.[0-9]{1,9}$")]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500, pattern=r"^[^\x00]*$")]


class Ask(Wire):
    """One thing that a person is asked to allow."""

    action: GatedAction
    tool: str
    """`fetch`, `install`, `merge`, an MCP tool's name, or a model's."""
    arguments: dict[str, Any]
    """Everything that determines what the call would do."""
    key: str | None = Field(default=None, exclude_if=not_)
    """An agent's step and call. It may make the same call again later, which then needs an approval of its own."""

    @property
    def permit(self) -> str:
        """A hash that identifies exactly this call in a grant."""
        return hashlib.sha256(json.dumps(self.model_dump(), sort_keys=True).encode()).hexdigest()[:32]

    @property
    def at_any_step(self) -> str:
        """A hash under which a denial lasts for the turn, so that nobody is asked again."""
        return self.model_copy(update={"key": None}).permit


class Clearance(Wire):
    """It is signed into a turn's grant, for the proxy and the guardians to check."""

    gated: list[GatedAction] = []
    permits: list[str] = []
    """One for each approval that the turn has been given."""
    denials: dict[str, str] = {}
    """By `Ask.at_any_step`: what the ant is told of each call that was not approved."""
    unpaid: bool = False
    """The turn was denied a paid back end, and does not ask again."""


class ApprovalNeeded(AnthillError):
    """A service's response to a call that needs approval. Its detail is the `Ask`."""

    verbatim = True

    def __init__(self, ask: Ask) -> None:
        super().__init__(json.dumps(ask.model_dump()), NEEDED, 403)


class MustWait(Exception):
    """`ApprovalNeeded`, as a cell receives it. Not an `AnthillError`, so the ant never sees it as a failure."""

    def __init__(self, ask: Ask) -> None:
        super().__init__(f"{ask.tool} waits for a person's approval")
        self.ask = ask


class PendingApproval(Ask):
    request_id: str
    colony_id: str
    agent_id: str | None
    """The ant that asks. Null for work that the gate itself resubmitted."""
    task_id: str
    summary: str
    """What would happen, in a line."""
    diff: str | None
    """For a merge: the change to the colony's branch."""
    truncated: bool
    """Whether the diff was cut short. `arguments` has the two commits, for the workspace's diff route."""
    requested_at: float
    expires_at: float
    """When it is denied, unless someone decides first."""


class ResolveRequest(Wire):
    model_config = example(approved=False, reason="Keep parse_date: other projects call it.")

    approved: StrictBool
    """Whether it may go ahead."""
    reason: Reason | None = None
    """It is logged, and after a denial it is shown to the ant."""


class OverrideRequest(ResolveRequest):
    model_config = example(request_id="demo.1", approved=True)

    request_id: RequestId
    """As the list of pending approvals gives it."""


class Resolution(Wire):
    request_id: str
    colony_id: str
    approved: bool
    decided_by: str
    """The key's name, or `secret`."""
