"""The data set's rows, and a train/held-out split that keeps each task on one side."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from anthill.base.wire import ColonyId, Wire
from anthill.contracts.turn.models import Message, TurnId

Caste = Literal["coder", "council", "synthesizer"]


class Example(Wire):
    messages: list[Message] = Field(min_length=2)
    """The last is the reply to learn."""
    caste: Caste
    task: str = ""
    """Shared by the rows that must stay on one side of the split."""
    colony_id: ColonyId
    turn_id: TurnId
    prefill: str = ""
    """The start of the reply, which the model was given."""
    stop: list[str] = []
    max_reply_tokens: int = Field(ge=1)
    role: str = ""
    choices: list[str] = []
    """For a speech, the last prompt as each other role would have had it. For a verdict, the other actions."""

    @model_validator(mode="after")
    def _ends_in_its_reply(self) -> Self:
        if self.messages[-1].role != "assistant" or not self.reply.startswith(self.prefill):
            raise ValueError("its last message must be the assistant's, and begin with its prefill")
        return self

    @property
    def prompt(self) -> list[Message]:
        return self.messages[:-1]

    @property
    def reply(self) -> str:
        return self.messages[-1].content


class Conversation(Wire):
    """An agent's work, for other trainers. The gate judges one reply, so it cannot score these."""

    messages: list[dict[str, Any]]
    """In OpenAI's shape, up to the last reply before its work merged."""
    colony_id: ColonyId
    turn_id: TurnId
    """Its last turn."""


@dataclass(frozen=True)
class Found:
    example: Example
    marks: frozenset[str]
    """Turns that share any of these are of one task."""


@dataclass(frozen=True)
class Split:
    train: list[Example]
    held_out: list[Example]


def digest(*texts: str) -> str:
    """Ignores differences in white space."""
    return hashlib.sha256("\0".join(" ".join(text.split()) for text in texts).encode()).hexdigest()[:16]


def count_tasks(examples: Sequence[Example]) -> int:
    return len({example.task for example in examples})


def split(found: Sequence[Found], share: float) -> Split:
    """Keeps the first of turns with the same prompt or reply. Tasks are split by digest, which is as if at random."""
    seen: set[str] = set()
    kept = []
    for one, task in zip(found, _tasks(found), strict=True):
        texts = {digest(*(message.content for message in one.example.prompt)), digest("reply", one.example.reply)}
        if seen.isdisjoint(texts):
            kept.append(one.example.model_copy(update={"task": task}))
            seen |= texts
    tasks = sorted({example.task for example in kept})
    held = set(tasks[: round(share * len(tasks))])
    return Split([one for one in kept if one.task not in held], [one for one in kept if one.task in held])


def _tasks(found: Sequence[Found]) -> list[str]:
    """Names each turn's task. Turns are linked transitively by their marks, including those of duplicates."""
    marked = defaultdict(list)
    for number, one in enumerate(found):
        for mark in one.marks:
            marked[mark].append(number)
    names: dict[int, str] = {}
    for least in sorted(marked):
        reached = [least]
        while reached:
            for number in marked.pop(reached.pop(), []):
                if number not in names:
                    names[number] = digest(least)
                    reached += found[number].marks
    return [names[number] for number in range(len(found))]
