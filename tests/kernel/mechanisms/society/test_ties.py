"""Bargaining, weights and groups, on any input."""

from unittest.mock import AsyncMock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.events.colony import ColonyCreated
from anthill_kernel.mechanisms.society.credit import factions_of, groups, reweighed
from anthill_kernel.mechanisms.society.negotiation import bargain, deal
from anthill_kernel.mechanisms.society.reform import MISSES, Reform
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.society import Ant

ANTS, TASKS = list("abcde"), [f"task-{n}" for n in range(6)]
ants, tasks = st.sampled_from(ANTS), st.sampled_from(TASKS)
credits = st.dictionaries(ants, st.dictionaries(ants, st.sampled_from([0, 1])))


@given(st.dictionaries(ants, st.dictionaries(tasks, st.integers(1, 3))))
def test_bargaining_gives_an_ant_one_task_that_it_claimed_and_the_better_deal_stands(claims):
    holders, disputes = bargain(claims)
    assert len(set(holders.values())) == len(holders)
    assert all(task in claims[ant] for task, ant in holders.items())
    for dispute in disputes:
        best = max(dispute.proposal, dispute.counter_offer, key=lambda offer: offer.worth)
        assert dispute.winner == best.ant_id
    dealt = deal(TASKS, ANTS, holders)
    assert dealt.keys() == set(TASKS)
    assert dealt.items() >= holders.items()
    assert set(dealt.values()) == set(ANTS)


def test_an_ant_with_a_good_second_choice_gives_way():
    holders, (dispute,) = bargain({"a": {"task-1": 3, "task-2": 2}, "b": {"task-1": 2}})
    assert (dispute.proposal.worth, dispute.counter_offer.worth) == (3, 4)
    assert holders == {"task-1": "b", "task-2": "a"}


@given(st.lists(credits, max_size=8))
def test_weights_stay_in_range_and_evaporate(rounds):
    weights = {}
    for credit in rounds:
        weights = reweighed(weights, credit)
        assert all(0 < weight < 1 for row in weights.values() for weight in row.values())
    for _ in range(80):
        weights = reweighed(weights, {})
    assert weights == {}


def test_a_faction_needs_strength_both_ways_between_the_living():
    weights = reweighed({}, {"a": {"b": 1, "c": 1}, "b": {"a": 1}, "c": {"a": 0}})
    assert weights == {"a": {"b": 0.65, "c": 0.65}, "b": {"a": 0.65}, "c": {"a": 0.35}}
    assert factions_of(weights, ANTS) == [["a", "b"]]
    assert factions_of(weights, ["a", "c"]) == []


@given(st.lists(st.tuples(ants, ants)))
def test_groups_are_apart_and_hold_every_pair(pairs):
    found = groups(pairs)
    assert sorted(ant for group in found for ant in group) == sorted({ant for pair in pairs for ant in pair})
    assert all(any(set(pair) <= set(group) for group in found) for pair in pairs)


@pytest.mark.parametrize(("merges", "after"), [({"a": 2, "b": 1}, ["b"]), ({"a": 2, "b": 0}, [])])
async def test_a_failing_ant_never_takes_after_itself(merges, after):
    log = AsyncMock()
    created = ColonyCreated(request=ColonyRequest(task="Mend it"), ants=list(merges))
    colony = await Colony.create(log, "colony", created, BuildState)
    colony.folds.ties.ants = {ant: Ant(merges=count, children=count) for ant, count in merges.items()}
    colony.folds.ties.ants["a"].misses = MISSES
    await Reform(colony).reform()
    assert [call.args[0][0].payload.after for call in log.append.call_args_list[1:]] == after
