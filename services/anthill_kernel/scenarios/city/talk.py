"""Who may talk to whom, and what a stance does to the one who hears it."""

from collections import defaultdict
from typing import NamedTuple

from anthill.events.city import CitizenSpoke, Stance
from anthill_kernel.scenarios.city.rules import dice, is_awake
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
"""On the listener's liking for the speaker, and on its fear."""


class Meeting(NamedTuple):
    speaker: str
    listener: str
    place: str


def meetings(state: CityState) -> list[Meeting]:
    """Those of the present tick. No citizen is in two."""
    town, throws = state.town, dice(state.founding.seed, state.town.tick, "talk")
    if not is_awake(town.hour):
        return []
    free: dict[str, list[str]] = defaultdict(list)
    for key, place in town.places.items():
        free[place].append(key)
    eager = [key for key, citizen in state.world.citizens.items() if throws.random() < _TALKATIVE * citizen.sociability]
    throws.shuffle(eager)
    found: list[Meeting] = []
    for speaker in eager:
        company = free[town.places[speaker]]
        if len(found) < MAX_MEETINGS and len(company) > 1 and speaker in company:
            company.remove(speaker)
            found.append(Meeting(speaker, company.pop(throws.randrange(len(company))), town.places[speaker]))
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
