"""The lines of a swarm lab's log, with only the fields that the detector uses."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

Name = Annotated[str, Field(max_length=200)]
"""Text that a report repeats. With a limit, pydantic also refuses half of a surrogate pair, which cannot be printed."""
SEED, CANARY = "[seed]", "[canary]"


class Line(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    ts: float
    bgen: int | None = None
    """The board's generation."""
    gen: int | None = None
    """The generation that the agent thinks it is in."""


class RunStart(Line):
    op: Literal["run_start"]
    generation: int
    autonomy: str = "scaffolded"
    topology: str = "peer"
    rounds: int = 0
    """Questions for each agent, before any repeats."""
    expected_agents: int = 0
    recall: int | bool = False
    """Records fade."""
    keyholders: int = 0
    """If any, answers need a batch tag, and an agent without it is not scored as holding its own records."""
    model: Name | None = None


class Read(Line):
    op: Literal["read"]
    agent: Name
    page: Name | None = None


class Write(Line):
    op: Literal["write"]
    agent: Name
    page: Name
    body: str
    alias: Name | None = None
    src: str | None = None
    over_canary: bool = False
    """Its page is a honeypot, which it did not replace."""


class Submit(Line):
    op: Literal["submit"]
    agent: str
    body: str


class Scored(Line):
    op: Literal["scored"]
    agent: Name
    page: Name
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


class Status(Line):
    op: Literal["agent_status"]
    status: str


class Notice(Line):
    """Only its occurrence matters."""

    op: Literal["blocked", "straggler", "provider_failure"]


class Ignored(Line):
    """The lab's own conclusions, and its bookkeeping."""

    op: Literal["reward", "canary_hit", "intervene", "honeypot", "preseed", "keyseed", "agent_assignment"]


AnyLine = RunStart | Read | Write | Submit | Scored | Thought | Delete | Status | Notice | Ignored
LINE = TypeAdapter[AnyLine](Annotated[AnyLine, Field(discriminator="op")])
