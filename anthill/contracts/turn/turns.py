"""A turn: a `TurnSpec` goes into a cell, and an `Outcome` comes out."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from anthill.base.wire import Wire
from anthill.contracts.installation import Installation
from anthill.contracts.turn.approvals import Ask, Clearance
from anthill.contracts.turn.models import Message, Reasoning
from anthill.contracts.turn.tools import Tool

Action = Literal["read", "search", "run", "write", "serve", "fetch", "call"]
MAX_SUMMARY_CHARACTERS = 4000
Fault = Literal["talk", "bad_call", "cut_off"]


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


class AgentFormat(Wire):
    """Tool calls in a tree of the ant's own, until it submits."""

    kind: Literal["agent"] = "agent"
    conversation: str
    """Names the conversation and its tree. After a submit or a pause, both go on in a further turn."""
    judged: str
    """The last commit that the gate has seen, or else the first of the conversation."""
    earlier: list[str] = []
    """The bodies that hold each `Step` of the conversation's earlier turns, and each answer of the gate's."""
    native: bool = True
    """Whether tools are offered through the API. If not, the system prompt describes them."""
    targets: list[Target] = []
    """Where the code in a plain reply goes, if that names no file."""
    mcp_tools: list[Tool] = []
    hosts: list[str] = []
    """Those that the ant may fetch from."""
    offered: tuple[str, str] | None = None
    """The base and the last commit of an ant that stalled. Their diff is put beside the tree."""
    max_seconds: float = 0


class Step(Wire):
    """One reply, and the results of its calls. Or else the gate's answer to a submit, or an operator's guidance."""

    LINE_CHARACTERS: ClassVar = 160

    messages: list[Message]
    """The result of a call that was written as text is a tool's message with no id."""
    commit: str
    """The ant's tree after it."""
    number: int = 0
    """From 1, counted over all of the conversation's turns. 0 if it is no reply."""
    lines: list[str] = []
    """A line for each call, for people."""
    submitted: str | None = None
    """The ant's summary, if it submitted. The gate's answer then follows as a step of its own."""
    caveat: str = ""
    """What it submitted with that."""
    installations: list[Installation] = []
    """What followed from its changes to manifests."""
    is_verdict: bool = False
    """It is the gate's answer."""
    fault: Fault | None = None
    """Set if its reply had no well-formed call, and no edit."""
    unsent: bool = False
    """Its reply is left out of later prompts, since it was empty or cut off."""
    fingerprint: str = ""
    """The same for steps that repeat each other."""
    prompt_tokens: int = 0
    """The prompt that its reply answered, as the server counted it, or else an estimate."""
    reply_tokens: int = 0
    """As the server counted them, if it did."""
    masked: int = 0
    """Tool output in this many of the conversation's first steps was no longer sent,"""
    thoughts_masked: int = 0
    """and reasoning in this many."""
    seconds: float = 0
    route: list[str] = []
    """The failovers, escalations and refinements of its call."""


class Report(Wire):
    """What a cell tells the kernel between steps. It may be sent twice."""

    index: int
    """How many steps come before this one."""
    step: Step | None = None
    """None only asks for the steps so far."""


class Directions(Wire):
    """The kernel's answer to a report, once the step is in the log."""

    index: int
    steps: list[Step] = []
    """The conversation's steps from `index` on, which the cell lacks."""
    pause: bool = False


class TurnSpec(Wire):
    messages: list[Message]
    reply: Annotated[EditsFormat | JsonFormat | TextFormat | AgentFormat, Field(discriminator="kind")]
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
    resumes: bool = False
    """The kernel has steps of its conversation already."""
    given_reply: str | None = None
    """A reply to act on, in place of the model's."""

    @property
    def earlier_steps(self) -> list[str]:
        return self.reply.earlier if isinstance(self.reply, AgentFormat) else []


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
    "paused",  # between two steps; its conversation goes on in a further turn
    "stalled",  # it repeated itself, or met a limit of steps, time or window
    "no_tools",  # the model or its server proved unable to call tools
    "waiting",  # for a person's approval; the turn is not over
    "delayed",  # by a full disk; the turn is not over
    "address_changed",  # the proxy would have to use a server that the grant does not name; the turn is not over
]


class Outcome(Wire):
    kind: OutcomeKind
    detail: str = ""
    commit: str | None = None
    data: Any = None
    caveat: str = ""
    """What an agent submitted with the summary in `data`."""
    ask: Ask | None = None
    """What it waits for."""
    transcript: list[Message] = []
    """What followed the turn's last step, or else the spec's messages."""
    route: list[str] = []
    """Each failover, escalation and refinement that its calls met."""
