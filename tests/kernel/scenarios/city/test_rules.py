import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.city import TICKS_PER_DAY, CrisisRequest
from anthill_kernel.scenarios.city import crises, policies, talk
from anthill_kernel.scenarios.city.state import CALM, MAX_MEMORIES, CityState
from anthill_kernel.scenarios.city.tick import tick
from anthill_kernel.scenarios.city.world import populated
from tests.harness.towns import LARKFORD, Sim

quick = settings(max_examples=15, derandomize=True, deadline=None)
seeds = st.integers(0, 2**31 - 1)
steps = st.lists(
    st.tuples(
        st.sampled_from(["inject", "resolve", "decide"]),
        st.sampled_from(list(LARKFORD.crises)),
        st.sampled_from(list(LARKFORD.policies)),
        st.sampled_from([None, "alarm", "reassure", "agree", "argue"]),
        st.integers(0, 20),
    ),
    max_size=6,
)


def played(sim, story):
    for act, crisis, policy, stance, ticks in story:
        town = sim.state.town
        if act == "inject" and len(town.crises) < crises.MAX_ACTIVE:
            sim.inject(crisis)
        elif act == "resolve" and town.crises:
            sim.record(*crises.resolve(sim.state, next(iter(town.crises))))
        elif act == "decide" and LARKFORD.policies[policy].cost <= town.treasury:
            sim.decide(policy)
        sim.run(ticks, stance)
    return sim


@quick
@given(seeds, steps)
def test_everything_stays_within_its_bounds(seed, story):
    sim = played(Sim(seed=seed).run(1), story)
    for ticked in sim.events("city.ticked"):
        assert all(0 <= value <= 1 for value in [*ticked.fear, *ticked.severities.values(), ticked.tension])
        assert 0 <= ticked.treasury <= LARKFORD.treasury
        assert not set(ticked.moves.values()) & set(ticked.closed)
    assert all(-1 <= liking <= 1 for row in sim.state.affinities.values() for liking in row.values())
    assert all(len(memories) <= MAX_MEMORIES for memories in sim.state.memories.values())


@quick
@given(seeds, steps, steps)
def test_a_city_that_is_restored_from_a_snapshot_has_the_same_history(seed, before, after):
    restored = played(Sim(seed=seed), before)
    restored.state = CityState.model_validate(restored.state.model_dump(mode="json"))
    restored.replays = policies.Replays()
    assert played(restored, after).run(48).log == played(Sim(seed=seed), before + after).run(48).log


@quick
@given(seeds, steps)
def test_the_log_alone_gives_the_state_and_a_tick_does_not_touch_it(seed, story):
    sim, read = played(Sim(seed=seed), story), CityState()
    for event in sim.log:
        read.apply(type(event).model_validate_json(event.model_dump_json()))
    assert tick(sim.state, sim.replays) == tick(sim.state, sim.replays)
    assert read == sim.state


@quick
@given(seeds, steps, steps)
def test_a_verdict_with_no_effects_scores_exactly_fifty(seed, before, after):
    sim = played(Sim(seed=seed), before).decide("wait")
    *_, debate = sim.state.debates.values()
    played(sim, after).run(policies.WINDOW)
    assert (debate.scored.score, debate.scored.fear) == (50, debate.scored.fear_without)


def test_the_fork_is_the_city_that_never_had_the_verdict_even_when_a_crisis_emerges_in_it():
    treated = Sim().inject("pandemic").run(100, "alarm").decide("clinics")
    untreated = Sim().inject("pandemic").run(100, "alarm")
    treated.run(48), untreated.run(48)
    assert len(untreated.state.crises) == 2
    assert treated.events("policy.scored")[0].fear_without == untreated.state.mean_fear[100:]


@pytest.mark.parametrize(
    ("crisis", "good", "bad"),
    [
        ("pandemic", "lockdown", "public_meeting"),
        ("election", "public_meeting", "lockdown"),
        ("drought", "rationing", "reopen"),
        ("cyberattack", "investigate", "news_blackout"),
        ("crime_wave", "patrols", "mass_arrests"),
    ],
)
def test_which_policy_is_good_depends_on_the_crisis(crisis, good, bad):
    def score(policy):
        return Sim().inject(crisis).run(5).decide(policy).run(48).events("policy.scored")[0].score

    assert score(good) > 60 > 40 > score(bad)


def test_a_city_that_ends_scores_the_verdicts_that_a_tick_has_followed():
    sim = Sim(ticks=10).inject("pandemic").decide("clinics").run(4).decide("wait")
    assert [scored.council_id for scored in policies.last_scores(sim.state, sim.replays)] == ["council-1"]
    assert [len(scored.fear) for scored in sim.run(20).events("policy.scored")] == [10, 6]
    assert sim.state.town.tick == 10


def test_a_council_cannot_spend_what_the_city_lacks_until_it_has_come_in():
    sim = Sim().decide("hardship_fund").decide("clinics")
    assert "clinics" not in policies.affordable(sim.state, "healthcare")
    with pytest.raises(AnthillError, match="the treasury has only 25"):
        sim.decide("clinics")
    assert "clinics" in policies.affordable(sim.run(40).state, "healthcare")


def test_citizens_follow_their_routines_and_a_calm_city_stays_calm():
    sim = Sim().run(8)
    assert (sim.state.town.hour, sim.state.town.places["imani"]) == (9, "hospital")
    assert sim.run(60).state.town.places == {key: citizen.home for key, citizen in LARKFORD.citizens.items()}
    assert set(sim.run(200, "agree").state.mean_fear) == {CALM}
    assert not sim.state.crises


def test_a_crisis_closes_places_frightens_by_occupation_and_runs_out():
    sim = Sim().inject("pandemic").run(30)
    town = sim.state.town
    assert town.closed == ["cafe", "school"]
    assert town.fear["tomas"] > town.fear["greta"] > town.fear["oskar"] > CALM
    assert sim.state.undebated == [("crisis-1", "healthcare"), ("crisis-1", "government")]
    assert [(each.resolved_tick, each.resolved_by) for each in sim.run(280).state.crises.values()] == [(300, "time")]
    assert not town.closed


def test_fear_spreads_to_those_who_meet_the_frightened():
    sim = Sim().run(64)
    sim.state.town.fear["imani"] = 1
    assert [key for key, fear in sim.run(4).state.town.fear.items() if fear > CALM] == ["imani", "greta"]


@pytest.mark.parametrize("seed", range(3))
def test_alarming_talk_alone_brings_crises_with_a_cooldown_between_them(seed):
    first, second, *_ = Sim(seed=seed).run(8 * TICKS_PER_DAY, "alarm").state.crises.values()
    assert first.began.origin == "emergent"
    assert second.tick - first.tick > crises.COOLDOWN


def test_panic_during_a_crisis_brings_another_kind():
    _, second = Sim().inject("pandemic").run(150, "alarm").events("crisis.began")
    assert (second.origin, second.key == "pandemic") == ("compound", False)


def test_a_few_days_of_talk_make_factions_or_rivalries():
    friendly, hostile = (Sim().run(3 * TICKS_PER_DAY, stance).state for stance in ("agree", "argue"))
    assert friendly.factions and not friendly.rivalries
    assert hostile.rivalries and not hostile.factions


def test_those_who_meet_are_in_one_place_and_remember_what_was_said():
    sim = Sim(populated(LARKFORD, 500, 1)).run(1)
    first, second = talk.meetings(sim.state)
    assert len({*first[:2], *second[:2]}) == 4
    assert {sim.state.town.places[key] for key in first[:2]} == {first.place}
    (memory,) = sim.record(talk.spoke(sim.state, first, "Good day.", "agree")).state.memories[first.listener]
    assert (memory.seq, memory.kind, memory.text[-9:]) == (len(sim.log), "heard", "Good day.")


def test_free_text_goes_to_the_first_institution_and_can_be_resolved():
    sim = Sim().inject(text="The bridge has fallen. " * 10).run(10)
    assert sim.state.undebated == [("crisis-1", "government")]
    assert sim.state.town.mean_fear > 0.2
    assert sim.record(*crises.resolve(sim.state, "crisis-1")).state.crises["crisis-1"].resolved_by == "user"
    with pytest.raises(AnthillError, match="no active crisis 'crisis-1'"):
        crises.resolve(sim.state, "crisis-1")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "needs a key or a text"),
        ({"key": "pandemc"}, "the nearest is 'pandemic'"),
        ({"text": "Fire", "closes": ["alder_row"]}, "no public place 'alder_row'"),
        ({"text": "Fire", "institutions": ["polis"]}, "the nearest is 'police'"),
    ],
)
def test_a_bad_request_for_a_crisis_is_explained(fields, message):
    with pytest.raises(AnthillError, match=message):
        crises.requested(LARKFORD, CrisisRequest(**fields))


def test_only_so_many_crises_are_active():
    sim = Sim()
    for key in LARKFORD.crises:
        sim.inject(key)
    with pytest.raises(AnthillError, match="Resolve one first"):
        sim.inject("drought")
    assert len(sim.run(150, "alarm").state.crises) == crises.MAX_ACTIVE
