"""Folds a city's events into the scene that the dashboard shows: its town, talk, crises and debates."""

from dataclasses import replace

from anthill.contracts.scenarios.worlds import World
from anthill.events import Event, city, governance
from anthill.wording.city import sentence_on_citizens
from anthill_kernel.scenarios.city.scene_records import (
    City,
    CityScene,
    Crisis,
    Debate,
    Fears,
    Moment,
    Reading,
    Remark,
    Ties,
)
from anthill_kernel.scenarios.city.state import CALM
from anthill_kernel.scenarios.city.town import Town
from anthill_kernel.views.scene.editor import Editor
from anthill_kernel.views.scene.fold import SceneFold
from anthill_kernel.views.scene.records import brief

_FEARS_EVERY = 2
_MOVES_THE_TOWN = (
    city.CityFounded | city.CityTicked | city.CrisisBegan | city.CrisisResolved | city.CitizenSpoke | city.PolicyEnacted
)


def _apply(edit: Editor[CityScene], event: Event) -> None:
    if isinstance(event.payload, city.CityFounded):
        _initialise(edit, event.payload, event.seq)
    if founded := edit.scene.colony.city:
        _apply_town(edit, event, founded.world)
        _apply_talk(edit, event)
        _apply_crises(edit, event)
        _apply_debates(edit, event)
        if named := sentence_on_citizens(event, lambda key: founded.world.citizens[key].name):
            edit.scene.lines[str(event.seq)].text = brief(named[2])


def _initialise(edit: Editor[CityScene], founded: city.CityFounded, seq: int) -> None:
    world = founded.world
    homes = {key: citizen.home for key, citizen in world.citizens.items()}
    edit.scene.town = Town(places=homes, fear=dict.fromkeys(homes, CALM), treasury=world.treasury)
    edit.scene.colony.city = City(seq, world, founded.seed, founded.ticks, founded.lockstep)
    edit.scene.colony.whereabouts, edit.scene.colony.tick_seconds = list(homes.values()), founded.tick_seconds


def _apply_town(edit: Editor[CityScene], event: Event, world: World) -> None:
    """Per-citizen values are sent as lists in the world's order, which takes a third of the size."""
    now, town, payload = edit.scene.colony, edit.scene.town, event.payload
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


def _chart(edit: Editor[CityScene], town: Town, seq: int) -> None:
    readings, fears = edit.scene.readings, edit.scene.fears
    if last := readings.get(str(town.tick - 1)):
        edit.drop("lines", str(last.seq))  # or the ticks would push all else out of the activity
    stride = 1 << (town.tick // CityScene.KEPT["readings"]).bit_length()  # a chart keeps its whole span
    for key in [key for key, reading in readings.items() if reading.tick % stride]:
        edit.drop("readings", key)
    edit.put("readings", town.tick, Reading(town.tick, seq, town.mean_fear, town.tension, town.treasury))
    if town.tick % _FEARS_EVERY == 0:
        edit.put("fears", town.tick, Fears(town.tick, [round(fear, 2) for fear in town.fear.values()]))
        if len(fears) > CityScene.KEPT["fears"]:
            edit.drop("fears", next(iter(fears)))


def _apply_talk(edit: Editor[CityScene], event: Event) -> None:
    town = edit.scene.town
    match event.payload:
        case city.CitizenSpoke(ant_id=speaker, listener=listener) as spoke:
            remark = Remark(event.seq, town.tick, speaker, brief(spoke.text), spoke.place, listener, spoke.stance)
            edit.put("remarks", event.seq, remark)
            likes = edit.put("ties", listener, edit.record("ties", listener, Ties)).likes
            likes[speaker] = round(min(1.0, max(-1.0, likes.get(speaker, 0) + spoke.affinity)), 4)
        case city.CitizenReflected(ant_id=ant_id, text=text):
            edit.put("remarks", event.seq, Remark(event.seq, town.tick, ant_id, brief(text), town.places[ant_id]))


def _apply_crises(edit: Editor[CityScene], event: Event) -> None:
    tick = edit.scene.town.tick
    match event.payload:
        case city.CrisisBegan() as began:
            edit.put("crises", began.crisis_id, Crisis(event.seq, tick, began))
        case city.CrisisResolved(crisis_id=key, by=by) if crisis := edit.scene.crises.get(key):
            edit.put("crises", key, replace(crisis, resolved_seq=event.seq, resolved_tick=tick, resolved_by=by))


def _apply_debates(edit: Editor[CityScene], event: Event) -> None:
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


CITY_SCENE = SceneFold(CityScene, _apply)
