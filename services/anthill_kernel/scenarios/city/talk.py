"""Pairs citizens for conversations, and works out how a speaker's stance affects the listener."""

from collections import defaultdict
from typing import NamedTuple

from anthill.events.city import CitizenSpoke, Stance
from anthill_kernel.scenarios.city.rules import is_awake, seeded_rng
from anthill_kernel.scenarios.city.state import CityState

MAX_MEETINGS = 2
"""In one tick, whatever the size of the city: each is a model call."""
_TALKATIVE = 0.12
_EFFECTS: dict[Stance, tuple[float, float]] = {
    "reassure": (0.2, -0.08),
    "agree": (0.25, 0),
    "alarm": (-0.05, 0.28),
    "argue": (-0.25, 0.03),
}
"""The change in the listener's liking for the speaker, and in the listener's fear."""


class Meeting(NamedTuple):
    speaker: str
    listener: str
    place: str


def meetings(state: CityState) -> list[Meeting]:
    """The meetings of the current tick. No citizen is in two."""
    town, rng = state.town, seeded_rng(state.settings.seed, state.town.tick, "talk")
    if not is_awake(town.hour):
        return []
    free: dict[str, list[str]] = defaultdict(list)
    for key, place in town.places.items():
        free[place].append(key)
    eager = [key for key, citizen in state.world.citizens.items() if rng.random() < _TALKATIVE * citizen.sociability]
    rng.shuffle(eager)
    found: list[Meeting] = []
    for speaker in eager:
        company = free[town.places[speaker]]
        if len(found) < MAX_MEETINGS and len(company) > 1 and speaker in company:
            company.remove(speaker)
            found.append(Meeting(speaker, company.pop(rng.randrange(len(company))), town.places[speaker]))
    return found


def spoke(state: CityState, meeting: Meeting, text: str, stance: Stance) -> CitizenSpoke:
    """A friend is believed more than a rival."""
    affinity, fear = _EFFECTS[stance]
    trust = 1 + state.affinity(meeting.listener, meeting.speaker) / 2
    return CitizenSpoke(
        ant_id=meeting.speaker,
        listener=meeting.listener,
        place=meeting.place,
        text=text,
        stance=stance,
        affinity=affinity,
        fear=round(fear * trust, 4),
    )
