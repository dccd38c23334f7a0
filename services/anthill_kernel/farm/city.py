"""A city's town, talk, crises and debates, as a scene shows them, and its events in sentences."""

from collections.abc import Callable
from dataclasses import replace

from anthill.events import Event, city, governance
from anthill.worlds import World
from anthill_kernel.city.state import CALM
from anthill_kernel.city.town import Town, mean
from anthill_kernel.farm.city_records import City, Crisis, Debate, Fears, Moment, Reading, Remark, Ties
from anthill_kernel.farm.editor import KEPT, Editor
from anthill_kernel.farm.records import Sentence, Tone, brief

_FEARS_EVERY = 2
_MOVES_THE_TOWN = (
    city.CityFounded | city.CityTicked | city.CrisisBegan | city.CrisisResolved | city.CitizenSpoke | city.PolicyEnacted
)
_ORIGINS = {"injected": "A crisis began", "emergent": "Fear brought a crisis", "compound": "One crisis bred another"}
_STANCES = {"reassure": "reassured", "agree": "agreed with", "alarm": "alarmed", "argue": "argued with"}


def apply(edit: Editor, event: Event) -> None:
    if isinstance(event.payload, city.CityFounded):
        _found(edit, event.payload, event.seq)
    if founded := edit.colony.city:
        _apply_town(edit, event, founded.world)
        _apply_talk(edit, event)
        _apply_crises(edit, event)
        _apply_debates(edit, event)
        if named := _sentence_on_citizens(event, lambda key: founded.world.citizens[key].name):
            edit.scene.lines[str(event.seq)].text = brief(named[2])


def sentence(event: Event) -> Sentence | None:
    match event.payload:
        case city.CityFounded(world=world):
            sizes = f"Citizens: {len(world.citizens)}. Places: {len(world.places)}"
            return "colony", "plain", f"{world.name} was founded. {sizes}"
        case city.CityTicked(tick=tick, hour=hour, fear=fear):
            return (
                "colony",
                "plain",
                f"Tick {tick}, at {int(hour):02}:{int(hour % 1 * 60):02}. Mean fear: {mean(fear):.0%}",
            )
        case city.CityPaced(tick_seconds=seconds):
            return "colony", "plain", f"A tick now takes {seconds:g} s"
        case city.CityHushed(reason=reason):
            return "colony", "warn", f"Small talk has stopped. {reason}"
        case city.CrisisBegan() as began:
            return "colony", "bad", f"{_ORIGINS[began.origin]}: {began.name}. {began.description}"
        case city.CrisisResolved(crisis_id=crisis_id, by=by):
            return "colony", "good", f"{crisis_id} {'was resolved by hand' if by == 'user' else 'ran its course'}"
    return _sentence_on_citizens(event, str) or _sentence_on_debates(event)


def _sentence_on_citizens(event: Event, name: Callable[[str], str]) -> Sentence | None:
    """An event has only their keys. A scene knows their names."""
    match event.payload:
        case city.CitizenPrompted(ant_id=ant_id, listener=listener):
            return "turns", "plain", f"{name(ant_id)} {f'met {name(listener)}' if listener else 'fell to thinking'}"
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


def _sentence_on_debates(event: Event) -> Sentence | None:
    match event.payload:
        case city.DebateOpened(institution=institution, crisis_id=crisis_id):
            return "society", "plain", f"The {institution} council took up {crisis_id}"
        case city.PolicyEnacted(council_id=council_id, policy=policy, cost=cost):
            return "society", "warn", f"{council_id} enacted {policy}, at a cost of {cost}"
        case city.PolicyScored(council_id=council_id, score=score):
            tone: Tone = "good" if score > 50 else "bad" if score < 50 else "plain"
            return "society", tone, f"The verdict of {council_id} scored {score:g}, where 50 is no difference"
    return None


def _found(edit: Editor, founded: city.CityFounded, seq: int) -> None:
    world = founded.world
    homes = {key: citizen.home for key, citizen in world.citizens.items()}
    edit.scene.town = Town(places=homes, fear=dict.fromkeys(homes, CALM), treasury=world.treasury)
    edit.colony.city = City(seq, world, founded.seed, founded.ticks, founded.lockstep)
    edit.colony.whereabouts, edit.colony.tick_seconds = list(homes.values()), founded.tick_seconds


def _apply_town(edit: Editor, event: Event, world: World) -> None:
    """What is said of every citizen goes as a list, in the world's order, which is a third of the size."""
    now, town, payload = edit.colony, edit.scene.town, event.payload
    if isinstance(payload, city.CityPaced):
        now.tick_seconds = payload.tick_seconds
    if not isinstance(payload, _MOVES_THE_TOWN):
        return
    town.apply(world, payload)
    now.town = Moment(
        tick=town.tick,
        hour=town.hour,
        fear=[round(fear, 3) for fear in town.fear.values()],
        mean_fear=town.mean_fear,
        closed=town.closed,
        severities=dict(town.severities),
        in_force={order.council_id: order.until for order in town.orders},
        tension=town.tension,
        treasury=town.treasury,
    )
    if isinstance(payload, city.CityTicked):
        if payload.moves:
            now.whereabouts = list(town.places.values())
        _chart(edit, town, event.seq)


def _chart(edit: Editor, town: Town, seq: int) -> None:
    readings, fears = edit.scene.readings, edit.scene.fears
    if last := readings.get(str(town.tick - 1)):
        edit.drop("lines", str(last.seq))  # or the ticks would push all else out of the activity
    stride = 1 << (town.tick // KEPT["readings"]).bit_length()  # a chart keeps its whole span
    for key in [key for key, reading in readings.items() if reading.tick % stride]:
        edit.drop("readings", key)
    edit.put("readings", town.tick, Reading(town.tick, seq, town.mean_fear, town.tension, town.treasury))
    if town.tick % _FEARS_EVERY == 0:
        edit.put("fears", town.tick, Fears(town.tick, [round(fear, 2) for fear in town.fear.values()]))
        if len(fears) > KEPT["fears"]:
            edit.drop("fears", next(iter(fears)))


def _apply_talk(edit: Editor, event: Event) -> None:
    town = edit.scene.town
    match event.payload:
        case city.CitizenSpoke(ant_id=speaker, listener=listener) as spoke:
            remark = Remark(event.seq, town.tick, speaker, brief(spoke.text), spoke.place, listener, spoke.stance)
            edit.put("remarks", event.seq, remark)
            likes = edit.put("ties", listener, edit.record("ties", listener, Ties)).likes
            likes[speaker] = round(min(1.0, max(-1.0, likes.get(speaker, 0) + spoke.affinity)), 4)
        case city.CitizenReflected(ant_id=ant_id, text=text):
            edit.put("remarks", event.seq, Remark(event.seq, town.tick, ant_id, brief(text), town.places[ant_id]))


def _apply_crises(edit: Editor, event: Event) -> None:
    tick = edit.scene.town.tick
    match event.payload:
        case city.CrisisBegan() as began:
            edit.put("crises", began.crisis_id, Crisis(event.seq, tick, began))
        case city.CrisisResolved(crisis_id=key, by=by) if crisis := edit.scene.crises.get(key):
            edit.put("crises", key, replace(crisis, resolved_seq=event.seq, resolved_tick=tick, resolved_by=by))


def _apply_debates(edit: Editor, event: Event) -> None:
    tick = edit.scene.town.tick
    match event.payload:
        case city.DebateOpened(council_id=key) as opened:
            edit.put("debates", key, Debate(key, event.seq, tick, opened.institution, opened.crisis_id))
        case governance.CouncilAdjourned(council_id=key):
            debate = edit.record("debates", key, Debate)
            debate.status, debate.ended_seq = "adjourned", event.seq
        case city.PolicyEnacted(council_id=key, policy=policy, cost=cost):
            debate = edit.record("debates", key, Debate)
            debate.status, debate.policy, debate.cost, debate.enacted_tick = "enacted", policy, cost, tick
            debate.ended_seq = event.seq
        case city.PolicyScored(council_id=key) as scored:
            debate = edit.record("debates", key, Debate)
            debate.status, debate.scored, debate.scored_seq = "scored", scored, event.seq
