"""Builds the prompt in which an ant proposes a project, and turns its reply into events."""

import re
import zlib
from typing import Any

from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.life import MAX_NOTE
from anthill.contracts.turn.models import Message, estimate_prompt
from anthill.contracts.turn.turns import JsonFormat, Outcome, TurnSpec
from anthill.events import Payload
from anthill.events.life import Idea, NotePosted, ProjectBegun, ProposalRefused
from anthill_kernel.engine.prompts import render
from anthill_kernel.scenarios.life import novelty, traits
from anthill_kernel.scenarios.life.dna import Dna
from anthill_kernel.scenarios.life.population import Population
from anthill_kernel.scenarios.life.state import Ant, LifeColony, LifeState
from anthill_kernel.state.core import Task

WASTED_TURN = -5
"""The health that an unusable or repeated proposal costs."""
_REPLY_TOKENS, _DOUBLINGS = 256, 5
_MAX_DESCRIPTION = 400
_NOTES_SHOWN, _PROJECTS_SHOWN = 3, 12
_WORDS = {"type": "string", "minLength": 1}
_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"name": _WORDS, "description": _WORDS, "note": {"type": "string"}},
    "required": ["name", "description", "note"],
    "additionalProperties": False,
}


def known_ideas(work: LifeState) -> list[Idea]:
    """Dropped projects are left out: they were cut short, so they may be proposed again."""
    return [*work.earlier, *(project.begun.idea for project in work.projects.values() if project.status != "dropped")]


def brief(colony: LifeColony, dna: Dna, ant: Ant, task: Task) -> TurnSpec:
    assert colony.state.model, "the model is found before the first round"
    window, notes = colony.state.model.window, colony.work.notes
    from_operator = [note for note in notes if note.author == "operator"][-1:]
    from_ants = [note for note in notes if note.author != "operator"][-_NOTES_SHOWN:]
    taken = [idea.name for idea in known_ideas(colony.work)[-_PROJECTS_SHOWN:]]
    everything: dict[str, Any] = {"notes": from_ants + from_operator, "memory": ant.memory, "taken": taken}
    # A small model repeats the very projects that it is told to avoid. One that has done so is not told of them.
    least: dict[str, Any] = {"notes": from_operator, "memory": [], "taken": []}
    for shown in [least] if ant.in_a_rut else [everything, least]:
        messages = [Message(role="system", content=dna.identity)] if dna.identity else []
        messages.append(Message(role="user", content=_text("propose", dna=dna, skill=dna.skill(ant.skill), **shown)))
        if (room := window - estimate_prompt(messages)) >= _REPLY_TOKENS:
            return TurnSpec(
                messages=messages,
                reply=JsonFormat(json_schema=_SCHEMA),
                commit="",
                max_reply_tokens=min(room, _REPLY_TOKENS * 2 ** min(ant.cut_offs, _DOUBLINGS)),
                window=window,
                temperature=traits.temperature(ant),
                seed=zlib.crc32(f"{colony.state.id} {task.id}".encode()) >> 1,
            )
    raise AnthillError(f"The DNA leaves no room in the model's window of {window:,} tokens. Shorten it.", "OVERFLOW")


def handle_outcome(colony: LifeColony, dna: Dna, population: Population, ant: Ant, outcome: Outcome) -> list[Payload]:
    # While the reply limit still doubles, a cut-off is not the ant's fault: a thinking model or the budget causes it.
    is_blank = outcome.kind == "answered" and not _line(outcome.data["description"], 1)
    if is_blank or outcome.kind == "unusable" or (outcome.kind == "cut_off" and ant.cut_offs >= _DOUBLINGS):
        return population.assess(ant.id, WASTED_TURN, "Your last reply was not the JSON that was asked for.")
    if outcome.kind != "answered":  # the budget, the server or a crash: nothing that the ant did
        return []
    work, said = colony.work, outcome.data
    idea = Idea(name=novelty.service_name(said["name"], ()), description=_line(said["description"], _MAX_DESCRIPTION))
    if like := novelty.find_repeat(idea, known_ideas(work)):
        refused = ProposalRefused(ant_id=ant.id, idea=idea, like=like)
        return [refused, *population.assess(ant.id, WASTED_TURN, f"You proposed {like} again, and were refused.")]
    taken = {*work.projects, *(earlier.name for earlier in work.earlier)}
    idea = idea.model_copy(update={"name": novelty.service_name(idea.name, taken)})
    skill = dna.skill(ant.skill)
    begun = ProjectBegun(
        ant_id=ant.id,
        idea=idea,
        colony_id=f"{colony.state.id}-{len(work.projects) + 1}",
        goal=_text("project", idea=idea, rules=dna.rules + (skill.rules if skill else [])),
        max_rounds=traits.attempts(ant),
    )
    note = _line(said["note"], MAX_NOTE)
    return [begun, *([NotePosted(author=ant.id, text=note)] if note else [])]


def _text(prompt: str, **variables: object) -> str:
    return render(f"prompts/{prompt}.j2", **variables).strip()


def _line(text: str, most: int) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()[:most]
