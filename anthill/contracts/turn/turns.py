"""A turn: a `TurnSpec` goes into a cell, and an `Outcome` comes out."""

from typing import Annotated, Any, Literal

from pydantic import Field

from anthill.base.wire import Wire
from anthill.contracts.turn.approvals import Ask, Clearance
from anthill.contracts.turn.models import Message, Reasoning

Action = Literal["read", "search", "run", "write", "serve", "fetch", "call"]


class Target(Wire):
    """A file that the ant was asked to change."""

    path: str
    definitions: list[str] = []
    """Those that it was shown, likeliest first."""
    whole: bool = True
    """Whether it saw all of the file."""
    tests: bool = False
    """Whether the file is meant to hold tests."""


class EditsFormat(Wire):
    kind: Literal["edits"] = "edits"
    targets: list[Target]
    """Where code goes when the reply names no file, likeliest first."""
    prefill: str = ""
    """The reply's first words, put in the model's mouth: an opening fence, and perhaps a signature."""
    stop: list[str] = []
    """Where a prefilled reply ends."""


class JsonFormat(Wire):
    kind: Literal["json"] = "json"
    json_schema: dict[str, Any]


class TextFormat(Wire):
    """Prose, which may come after actions."""

    kind: Literal["text"] = "text"


class TurnSpec(Wire):
    messages: list[Message]
    reply: Annotated[EditsFormat | JsonFormat | TextFormat, Field(discriminator="kind")]
    commit: str
    """The tree that the ant reads and edits."""
    actions: list[Action] = []
    max_steps: int = 1
    max_reply_tokens: int
    window: int
    temperature: float
    seed: int
    model: str | None = None
    """As the proxy names it, in place of the caste's tier."""
    pinned: bool = False
    """No other model may stand in for it, take over from it or refine its reply."""
    reasoning: Reasoning | None = None
    """In place of the models file's `thinking`."""
    clearance: Clearance = Clearance()
    transcript: list[Message] = []
    """What it had done when it began to wait. If that ends in a reply, the action in it was approved."""
    route: list[str] = []
    """What its calls had met by then."""


OutcomeKind = Literal[
    "answered",  # with a commit, JSON or text
    "unusable",  # the reply held nothing that may be applied
    "cut_off",  # the reply ran into its token limit
    "overflow",  # the prompt did not fit the server's window
    "over_budget",
    "model_down",  # it may come back
    "model_refused",  # it will say the same next time
    "lost",  # its cell crashed every time
    "cancelled",
    "waiting",  # for a person's approval; the turn is not over
    "delayed",  # by a full disk; nor is this one
    "address_changed",  # the proxy would have had to use a server that its grant does not name; nor is this one
]


class Outcome(Wire):
    kind: OutcomeKind
    detail: str = ""
    commit: str | None = None
    data: Any = None
    ask: Ask | None = None
    """What it waits for."""
    transcript: list[Message] = []
    """What followed the spec's messages: replies and the results of actions."""
    route: list[str] = []
    """Each failover, escalation and refinement that its calls met."""
