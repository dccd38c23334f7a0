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
    """The definitions that the ant was shown, likeliest first."""
    whole: bool = True
    """Whether it saw all of the file."""
    tests: bool = False
    """Whether the file is meant to hold tests."""


class EditsFormat(Wire):
    kind: Literal["edits"] = "edits"
    targets: list[Target]
    """Where code goes when the reply names no file, likeliest first."""
    prefill: str = ""
    """The prefilled start of the reply: an opening fence, and perhaps a signature."""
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
    """No failover, escalation or refinement to another model."""
    reasoning: Reasoning | None = None
    """In place of the models file's `thinking`."""
    clearance: Clearance = Clearance()
    transcript: list[Message] = []
    """The turn's messages before it waited for approval. If they end in a reply, the action in that was approved."""
    route: list[str] = []
    """The failovers, escalations and refinements of its calls before it waited."""


OutcomeKind = Literal[
    "answered",  # with a commit, JSON or text
    "unusable",  # the reply held nothing that may be applied
    "cut_off",  # the reply ran into its token limit
    "overflow",  # the prompt did not fit the server's window
    "over_budget",
    "model_down",  # the server may come back
    "model_refused",  # a retry would be refused too
    "lost",  # its cell crashed every time
    "cancelled",
    "waiting",  # for a person's approval; the turn is not over
    "delayed",  # by a full disk; the turn is not over
    "address_changed",  # the proxy would have to use a server that the grant does not name; the turn is not over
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
