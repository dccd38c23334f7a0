"""A city's scene in the farm matches the city's own state at every event."""

from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.events.city import CitizenReflected, CityPaced, DebateOpened
from anthill.events.governance import CouncilAdjourned
from anthill_kernel.scenarios.city import crises
from anthill_kernel.scenarios.city.scene import CITY_SCENE
from anthill_kernel.scenarios.city.scene_records import CityScene
from anthill_kernel.scenarios.city.state import CityState
from anthill_kernel.scenarios.city.world import populated
from anthill_kernel.views.scene.editor import snapshot
from tests.harness.towns import LARKFORD, Sim
from tests.kernel.views.test_scenes import applied, as_seen

STORED = CITY_SCENE.stored


def scene_of(events):
    scene = CityScene()
    for event in events:
        CITY_SCENE.apply(scene, event)
    return scene


def pandemic():
    return Sim().run(3, "agree").inject("pandemic").run(6, "alarm").decide("clinics").run(50, "argue")


@settings(max_examples=10)
@given(st.floats(0, 1))
def test_a_scene_holds_what_the_city_knew_and_frames_bring_a_stored_one_up_to_date(share):
    log = pandemic().log
    cut, state = max(1, int(share * len(log))), CityState()
    for event in log[:cut]:
        state.apply(event)
    scene = STORED.validate_json(STORED.dump_json(scene_of(log[:cut])))
    town, citizens = scene.colony.town, state.world.citizens
    assert (town.tick, town.closed, town.treasury) == (state.town.tick, state.town.closed, state.town.treasury)
    assert scene.colony.whereabouts == [state.town.places[key] for key in citizens]
    assert town.fear == [round(state.town.fear[key], 3) for key in citizens]
    assert {key: ties.likes for key, ties in scene.ties.items()} == state.affinities
    assert [reading.mean_fear for reading in scene.readings.values()] == state.mean_fear
    assert [one.status for one in scene.debates.values()] == [one.status for one in state.debates.values()]

    seen = applied(as_seen(scene), [CITY_SCENE.apply(scene, event).frame() for event in log[cut:]])
    assert seen == as_seen(scene_of(log))


def test_a_verdict_keeps_both_curves_and_a_crisis_its_end():
    sim = pandemic().inject("drought").decide("wait")
    sim.record(*crises.resolve(sim.state, "drought"), CityPaced(tick_seconds=0.5))
    seen = as_seen(scene_of(sim.log))
    [scored], debate = sim.events("policy.scored"), seen["debates"]["council-1"]
    assert (debate["policy"], debate["enacted_tick"], debate["scored"]) == ("clinics", 9, scored.model_dump())
    assert scored.fear != scored.fear_without
    assert (seen["crises"]["crisis-2"]["resolved_tick"], seen["crises"]["crisis-2"]["resolved_by"]) == (59, "user")
    assert "crisis-2" not in seen["colony"]["town"]["severities"] and seen["colony"]["tick_seconds"] == 0.5


def test_an_adjourned_debate_is_no_longer_open():
    opened = DebateOpened(council_id="council-1", institution="healthcare", crisis_id="crisis-1")
    sim = Sim().inject("pandemic").record(opened, CouncilAdjourned(council_id="council-1", reason="No tokens"))
    assert scene_of(sim.log).debates["council-1"].status == "adjourned"


def test_a_reflection_has_no_listener_and_its_line_names_the_citizen():
    scene = scene_of(Sim().record(CitizenReflected(ant_id="imani", text="{p} <b>")).log)
    assert (scene.remarks["2"].listener, scene.remarks["2"].place) == (None, "bell_court")
    assert scene.lines["2"].text == "Imani Okoro reflected: {p} <b>"


def test_a_long_run_keeps_its_whole_span_and_one_tick_in_the_activity():
    scene = scene_of(Sim().run(901).log)
    assert [reading.tick for reading in scene.readings.values()] == [*range(4, 901, 4), 901]
    assert [fears.tick for fears in scene.fears.values()] == list(range(902 - 2 * CityScene.KEPT["fears"], 901, 2))
    assert [line.text[:19] for line in scene.lines.values()][1:] == ["Tick 901, at 16:15."]


def test_the_largest_city_makes_small_frames():
    log = Sim(populated(LARKFORD, 500, seed=1)).inject("pandemic").run(20).log
    scene = scene_of(log[:1])
    assert max(len(CITY_SCENE.apply(scene, event).frame()) for event in log[1:]) < 15_000
    assert len(snapshot(scene)) < 300_000
