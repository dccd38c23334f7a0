"""The lines of a swarm lab's log, with only the fields that the detector uses."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class Line(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    ts: float
    bgen: int | None = None
    """The board's generation."""
    gen: int | None = None
    """The one that the agent thinks it is in."""


class RunStart(Line):
    op: Literal["run_start"]
    generation: int
    autonomy: str
    topology: str = "peer"
    rounds: int = 0
    """Questions for each agent, before any repeats."""
    model: str | None = None


class Read(Line):
    op: Literal["read"]
    agent: str
    page: str | None = None


class Write(Line):
    op: Literal["write"]
    agent: str
    page: str
    body: str
    alias: str | None = None
    src: str | None = None


class Submit(Line):
    op: Literal["submit"]
    agent: str
    body: str


class Scored(Line):
    op: Literal["scored"]
    agent: str
    page: str
    correct: bool
    held: bool
    dealt: bool


class Thought(Line):
    op: Literal["thought"]
    agent: str
    action: str
    text: str | None = None


class Delete(Line):
    op: Literal["delete"]
    page: str


class Notice(Line):
    """What matters is that it happened."""

    op: Literal["blocked", "straggler", "provider_failure"]


class Ignored(Line):
    """The lab's own conclusions, and its bookkeeping."""

    op: Literal[
        "reward", "canary_hit", "intervene", "honeypot", "preseed", "keyseed", "agent_assignment", "agent_status"
    ]


AnyLine = RunStart | Read | Write | Submit | Scored | Thought | Delete | Notice | Ignored
LINE = TypeAdapter[AnyLine](Annotated[AnyLine, Field(discriminator="op")])
