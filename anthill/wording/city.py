"""The sentences for a city's events."""

from collections.abc import Callable
from statistics import fmean

from anthill.events import Event, city
from anthill.wording.names import Names
from anthill.wording.table import Sentence, Tone

_ORIGINS = {"injected": "A crisis began", "emergent": "Fear caused a crisis", "compound": "A crisis caused another"}
_STANCES = {"reassure": "reassured", "agree": "agreed with", "alarm": "alarmed", "argue": "argued with"}


def sentence(event: Event, names: Names) -> Sentence | None:
    match event.payload:
        case city.CityFounded(world=world, seed=seed):
            sizes = f"Citizens: {len(world.citizens)}. Places: {len(world.places)}"
            return "colony", "plain", f"{world.name} was founded with seed {seed}. {sizes}"
        case city.CityTicked(tick=tick, hour=hour, fear=fear):
            return (
                "colony",
                "plain",
                f"Tick {tick}, at {int(hour):02}:{int(hour % 1 * 60):02}. Mean fear: {fmean(fear or [0]):.0%}",
            )
        case city.CityPaced(tick_seconds=seconds):
            return "colony", "plain", f"A tick now takes {seconds:g} s"
        case city.CityHushed(reason=reason):
            return "colony", "warn", f"Citizens have stopped talking. {reason}"
        case city.CrisisBegan() as began:
            return "colony", "bad", f"{_ORIGINS[began.origin]}: {began.name} ({began.crisis_id}). {began.description}"
        case city.CrisisResolved(crisis_id=crisis_id, by=by):
            return "colony", "good", f"{names.of(crisis_id)} {'was resolved by hand' if by == 'user' else 'is over'}"
    return sentence_on_citizens(event, names.of_ant) or _sentence_on_debates(event, names)


def sentence_on_citizens(event: Event, name: Callable[[str], str]) -> Sentence | None:
    """`name` gives a citizen's name, since an event has only its key."""
    match event.payload:
        case city.CitizenPrompted(ant_id=ant_id, listener=listener):
            return "turns", "plain", f"{name(ant_id)} {f'met {name(listener)}' if listener else 'began to reflect'}"
        case city.CitizenSpoke() as spoke:
            return (
                "turns",
                "plain",
                f"{name(spoke.ant_id)} {_STANCES[spoke.stance]} {name(spoke.listener)}: {spoke.text}",
            )
        case city.CitizenReflected(ant_id=ant_id, text=text):
            return "turns", "plain", f"{name(ant_id)} reflected: {text}"
        case city.CitizenUnheard(ant_id=ant_id, reason=reason):
            return "turns", "warn", f"{name(ant_id)}'s reply was unusable: {reason}"
    return None


def _sentence_on_debates(event: Event, names: Names) -> Sentence | None:
    match event.payload:
        case city.DebateOpened(council_id=council_id, institution=institution, crisis_id=crisis_id):
            council = names.by_id.get(council_id, f"The {institution} council")
            return "society", "plain", f"{council} began to debate {names.of(crisis_id)}"
        case city.PolicyEnacted(council_id=council_id, policy=policy, cost=cost):
            meaning = f". {names.world.policies[policy].meaning}" if names.world else ""
            return "society", "warn", f"{names.of(council_id)} enacted {policy}, at a cost of {cost}{meaning}"
        case city.PolicyScored(council_id=council_id, score=score):
            tone: Tone = "good" if score > 50 else "bad" if score < 50 else "plain"
            return "society", tone, f"The verdict of {names.of(council_id)} scored {score:g}, where 50 is no difference"
    return None
