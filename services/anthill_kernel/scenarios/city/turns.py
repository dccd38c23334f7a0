"""Citizens' turns: chooses who is prompted, builds the prompt, and turns the reply into an event."""

import zlib
from itertools import takewhile
from typing import Any, get_args

from anthill.contracts.turn.models import Message, estimate_prompt
from anthill.contracts.turn.turns import JsonFormat, Outcome, TurnSpec
from anthill.events import Payload
from anthill.events.city import CitizenPrompted, CitizenReflected, CitizenUnheard, Stance
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompts import render
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.mechanisms.governance.council.speeches import SCALES, one_line
from anthill_kernel.scenarios.city import talk
from anthill_kernel.scenarios.city.recall import recall
from anthill_kernel.scenarios.city.state import CityColony, CityState, CityTurn
from anthill_kernel.state.core import Task

TALK = "talk"
"""The one task on which every citizen's turn is taken."""
_REPLY_TOKENS = 80
_REFLECTING_EVERY = 8
_MEMORIES_TO_REFLECT = 4
"""The new memories that a citizen needs before it reflects."""
_RECALLED = 3
_SYSTEM = "You play a person in a small town. Use that person's own plain words, and be brief. Reply with JSON only."
_TEXT = {"type": "string", "minLength": 1}


class CitizenAssignment(Mechanism):
    """Gives a talk turn to the citizen who was prompted, and a council's turn to one who was not, if possible."""

    def __init__(self, colony: CityColony) -> None:
        self._colony = colony

    def prefer(self, task: Task, ants: list[str]) -> list[str]:
        if task.id == TALK:
            return [pending.prompted.ant_id for pending in waiting(self._colony)]
        return sorted(ants, key=lambda ant: ant in self._colony.work.errands)


def prompts(city: CityState) -> list[CitizenPrompted]:
    """The citizens to prompt at the current tick. A reflection is rare, so it comes first."""
    met = [
        CitizenPrompted(ant_id=speaker, listener=listener, place=place)
        for speaker, listener, place in talk.meetings(city)
        if speaker not in city.errands
    ]
    if city.town.tick % _REFLECTING_EVERY:
        return met
    busy = {*city.errands, *(one.ant_id for one in met)}
    news = {key: _unreflected(city, key) for key in city.memories if key not in busy}
    thinker = max(news, key=news.__getitem__, default=None)
    if thinker is None or news[thinker] < _MEMORIES_TO_REFLECT:
        return met
    return [CitizenPrompted(ant_id=thinker, listener=None, place=city.town.places[thinker]), *met]


def waiting(colony: CityColony) -> list[CityTurn]:
    """The prompted citizens whose turn has not started."""
    busy = {turn.opened.ant_id for turn in colony.state.turns.values()}
    return [pending for key, pending in colony.work.errands.items() if key not in busy]


def brief(city: CityState, pending: CityTurn, window: int) -> Brief:
    prompted = pending.prompted
    for scale in SCALES:
        messages = [Message(role="system", content=_SYSTEM), Message(role="user", content=_text(city, prompted, scale))]
        if estimate_prompt(messages) + _REPLY_TOKENS <= window:
            break
    # The stance comes first, so that it steers the words, and survives a reply that is cut off.
    fields: dict[str, Any] = {"stance": {"type": "string", "enum": get_args(Stance)}, "say": _TEXT}
    fields = fields if prompted.listener else {"thought": _TEXT}
    spec = TurnSpec(
        messages=messages,
        reply=JsonFormat(json_schema={"type": "object", "properties": fields, "required": list(fields)}),
        commit="",
        max_reply_tokens=_REPLY_TOKENS,
        window=window,
        temperature=0.8,
        seed=zlib.crc32(f"{city.settings.seed} {city.town.tick} {prompted.ant_id}".encode()) >> 1,
    )
    return Brief("talk" if prompted.listener else "reflect", spec, "citizen", aside=True, cause=pending.seq)


def parse_reply(city: CityState, prompted: CitizenPrompted, outcome: Outcome) -> Payload:
    speaker, listener = prompted.ant_id, prompted.listener
    if outcome.kind != "answered":
        return CitizenUnheard(ant_id=speaker, reason=one_line(outcome.detail or outcome.kind))
    if not (text := one_line(outcome.data["say" if listener else "thought"])):
        return CitizenUnheard(ant_id=speaker, reason="it said nothing")
    if listener is None:
        return CitizenReflected(ant_id=speaker, text=text)
    return talk.spoke(city, talk.Meeting(speaker, listener, prompted.place), text, outcome.data["stance"])


def _unreflected(city: CityState, citizen: str) -> int:
    return len(list(takewhile(lambda memory: memory.kind != "reflection", reversed(city.memories[citizen]))))


def _text(city: CityState, prompted: CitizenPrompted, scale: float) -> str:
    world, key = city.world, prompted.ant_id
    citizen, listener = world.citizens[key], world.citizens.get(prompted.listener or "")
    crises = list(city.town.crises.values())[-2:]
    presets = [world.crises[crisis.key] for crisis in crises if crisis.key]
    told = [crisis.description for crisis in crises]
    beliefs = [memory.text for memory in city.memories[key] if memory.kind == "reflection"]
    # What it said itself is left out of a talk, since a small model would say it again.
    skipped = ("reflection", "said") if listener else ("reflection",)
    others = [memory for memory in city.memories[key] if memory.kind not in skipped and memory.text not in told]
    return render(
        "prompts/citizen.j2",
        clip=lambda text, most: one_line(text, int(most * scale)),
        town=world.name,
        citizen=citizen,
        crises=told,
        troubles=[preset.reactions[citizen.occupation] for preset in presets if citizen.occupation in preset.reactions],
        belief=beliefs[-1] if beliefs else "",
        memories=recall(city, others, " ".join([listener.name if listener else "", *told]), _RECALLED),
        fear=city.town.fear[key],
        listener=listener,
        liking=city.affinity(key, prompted.listener or ""),
        place=world.places[prompted.place].name,
    ).strip()
