"""Requests and responses of the memory and skill routes. See docs/society.md."""

from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, StringConstraints

from anthill.base.wire import Wire, example
from anthill.contracts.turn.models import estimate_tokens

MAX_SKILLS = 1000
MAX_SKILL_TOKENS = 280
"""A longer skill would not fit in any prompt's allowance for notes."""
MAX_TEXT = 2000
"""Characters in a skill's content or trigger, or in a query."""

EpisodeKind = Literal["start", "task", "attempt", "round", "epoch"]
Predicate = Literal["fails_with", "mended_by", "is", "covers", "suspects", "works_on", "changed", "broke"]
SkillTier = Literal["general", "task_specific", "lesson"]
SkillId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT)]


class Episode(Wire):
    episode_id: str
    """`start`, or the id of its task, turn or candidate, or `round-N` or `epoch-N`."""
    kind: EpisodeKind
    seq: int
    """The event that completed it."""
    timestamp: float
    round_num: int
    summary: str
    task_id: str | None = None
    outcome: str | None = None
    """For an attempt: `merged`, the gate's reason for rejecting it, or how its turn ended."""
    lesson: str | None = None
    """What an ant is shown when it is recalled. An episode without one is never shown."""
    causes: list[str] = []
    """The episodes that led to it, by the `cause` links of their events."""
    parts: list[str] = []
    """The episodes that a round sums up, or an epoch's rounds."""


class Recalled(Wire):
    episode: Episode
    score: float
    similarity: float
    """The cosine between the query and its summary."""
    boost: float
    """How close it is to a cause of the episode that the query was about, from 0 to 1."""


class Recollection(Wire):
    items: list[Recalled]
    """Best first."""


class Fact(Wire):
    subject: str
    predicate: Predicate
    object_: str
    round_num: int
    timestamp: float
    valid_from: int
    """The event that made it true."""
    valid_to: int | None = None
    """The event that ended it. Null while it holds."""


def _fit_for_a_prompt(content: str) -> str:
    if (tokens := estimate_tokens(content)) > MAX_SKILL_TOKENS:
        raise ValueError(f"it is about {tokens} tokens, and an ant can be shown {MAX_SKILL_TOKENS}. Shorten it")
    return content.replace("\r\n", "\n")


class SkillRequest(Wire):
    model_config = example(content="Amounts are whole cents, never floats.", trigger="rounding of prices")

    content: Annotated[Text, AfterValidator(_fit_for_a_prompt)]
    """What an ant is shown."""
    trigger: Text | None = None
    """The kind of task that it is for, which tasks are compared with. By default, its content."""
    tier: SkillTier = "general"
    """A label. Distilled skills are `task_specific`."""
    category: Annotated[str, StringConstraints(max_length=100)] | None = None
    """A label."""


class Skill(SkillRequest):
    model_config = ConfigDict(json_schema_extra=None)

    skill_id: str
    source_colony: str | None = None
    """The colony from whose verified work it was distilled."""
    owner: str | None = None
    """That colony's owner. Only that owner's colonies get a distilled skill. All get one that a user wrote."""
    pinned: bool = False
    """A user wrote or edited it, so it is never pruned."""
    retrieval_count: int = 0
    """The number of tasks on which an attempt with this skill in its prompt was judged."""
    success_count: int = 0
    """The number of those tasks on which such an attempt merged."""
    created_at: float

    def is_for(self, owner: str | None) -> bool:
        return self.source_colony is None or self.owner == owner


class SkillChange(Wire):
    skill_id: str
    status: Literal["created", "updated", "deleted"]


class Rebuilt(Wire):
    indexed: int
    """How many texts the index now holds."""
