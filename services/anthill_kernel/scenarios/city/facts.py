"""The facts in a city council's prompt. All are read from the log: no link between events is guessed."""

from anthill_kernel.scenarios.city.policies import NEUTRAL
from anthill_kernel.scenarios.city.recall import recall
from anthill_kernel.scenarios.city.state import CityState, Crisis, Debate

_SHOWN = 2
"""How many of each kind of fact."""
_NAMES = 3
_LATEST_MEMORIES = 200


def facts(city: CityState, crisis_id: str, institution: str) -> list[str]:
    crisis, town = city.crises[crisis_id], city.town
    severity = town.severities[crisis_id]
    closed = [city.world.places[key].name for key in town.closed]
    return [
        f"This council cares about: {city.world.institutions[institution].lens}",
        f"The crisis is {severity:.0%} severe. Fear is at {town.mean_fear:.0%}, the treasury at {town.treasury}.",
        *([f"Closed: {_listed(closed)}."] if closed else []),
        *_history(city, crisis),
        *_record(city, institution),
        *_ties(city),
        *_memories(city, crisis),
    ]


def _history(city: CityState, crisis: Crisis) -> list[str]:
    """Earlier crises with their verdicts, this crisis's origin, and the verdicts on it so far."""
    lines = []
    earlier = [other for other in city.crises.values() if other.seq < crisis.seq][-_SHOWN:]
    for other in earlier:
        course = "which goes on" if other.resolved_tick is None else "which is over"
        lines.append(" ".join([f"Earlier came: {other.began.name}, {course}.", *_verdicts(city, other)]))
    if crisis.began.origin != "injected":
        lines.append("This crisis broke out because fear stayed high for too long.")
    return lines + [f"Already, in this crisis: {verdict}" for verdict in _verdicts(city, crisis)]


def _verdicts(city: CityState, crisis: Crisis) -> list[str]:
    given = [debate for debate in city.debates.values() if debate.policy and debate.crisis_id == crisis.began.crisis_id]
    return [f"{city.world.institutions[one.institution].name} chose {_result(one)}." for one in given[-_SHOWN:]]


def _record(city: CityState, institution: str) -> list[str]:
    scored = [debate for debate in city.debates.values() if debate.scored and debate.institution == institution]
    return [
        f"This council's record: against {city.crises[one.crisis_id].began.name} it chose {_result(one)}."
        for one in scored[-_SHOWN:]
    ]


def _result(debate: Debate) -> str:
    if debate.scored is None:
        return f"{debate.policy}"
    score = round(debate.scored.score)
    effect = "made no difference" if score == NEUTRAL else "lowered fear" if score > NEUTRAL else "raised fear"
    return f"{debate.policy}, which {effect} (score {score})"


def _ties(city: CityState) -> list[str]:
    groups = {"Allies": sorted(city.factions, key=len, reverse=True), "Rivals": [list(two) for two in city.rivalries]}
    return [
        f"{kind}: {_listed([city.world.citizens[key].name for key in members])}."
        for kind, found in groups.items()
        for members in found[:_SHOWN]
    ]


def _memories(city: CityState, crisis: Crisis) -> list[str]:
    """The citizens' memories of talk and reflection that are most relevant to the crisis."""
    kept = [one for memories in city.memories.values() for one in memories if one.kind in ("heard", "reflection")]
    latest = sorted(kept, key=lambda memory: memory.seq)[-_LATEST_MEMORIES:]
    best = recall(city, latest, f"{crisis.began.name} {crisis.began.description}", _SHOWN)
    return [f"A citizen remembers: {memory.text}" for memory in best]


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMES]) + (f" and {len(names) - _NAMES} more" if len(names) > _NAMES else "")
