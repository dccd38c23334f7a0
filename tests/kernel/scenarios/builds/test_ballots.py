"""Ranking by agreement, and the generated inputs that it rests on."""

import copy

from hypothesis import given
from hypothesis import strategies as st

from anthill.events.build import CandidateObserved
from anthill_guardians.checks.inputs import answer, brief, variations
from anthill_kernel.scenarios.builds.gate import ballots

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.tuples(inner, inner) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


def ranked(**functions):
    seen, observed = {}, []
    for name, function in functions.items():
        answers = seen[name] = {str(given): answer(function, given, {}) for given in variations([[3, 1, 2]], 32)}
        shares = {other: ballots.agreement(answers, theirs) for other, theirs in seen.items()}
        constant = ballots.is_constant(answers)
        observed.append(
            CandidateObserved(candidate_id=name, inputs=32, answers="", agreement=shares, constant=constant)
        )
    return ballots.clusters(observed)


def test_code_that_only_fits_its_test_loses_however_often_it_is_written():
    def raises(items):
        return {(3, 1, 2): 3}[tuple(items)]

    found = ranked(a=lambda _: 3, b=lambda _: 3, c=raises, d=raises, first=lambda items: items[0], e=max, f=max)
    assert [cluster.members for cluster in found[:2]] == [["e", "f"], ["first"]]
    assert (ballots.lead(found), ballots.is_tied(found)) == (1, False)
    assert ballots.lead(ranked(a=lambda _: 3, b=lambda _: 3)) == 0


def test_two_that_differ_are_tied_and_the_earlier_is_first():
    found = ranked(first=lambda items: items[0], most=max)
    assert ballots.is_tied(found) and found[0].members == ["first"]


@given(st.lists(VALUES, max_size=3))
def test_variations_repeat_and_keep_types_and_leave_their_source_alone(arguments):
    before = copy.deepcopy(arguments)
    made = variations(arguments, 3)
    assert brief(made) == brief(variations(arguments, 3)) and brief(arguments) == brief(before)
    assert all([*map(type, new)] == [*map(type, arguments)] for new in made)


def test_variations_keep_likely_preconditions():
    for items, size, other in variations([[1, 2, 5, 9], 4, "abcd"], 32):
        assert items == sorted(items) and size == len(items) == len(other)


def test_an_answer_is_what_a_test_would_compare():
    def spins():
        while True:
            try:
                sum(range(100))
            except Exception:
                continue

    assert answer(lambda: {"a": 0.1 + 0.2, "b": 2.0}, [], {}) == answer(lambda: {"b": 2, "a": 0.3}, [], {})
    assert answer(list.sort, [[2, 1]], {}) != answer(list.copy, [[2, 1]], {}) != answer(tuple, [[2, 1]], {})
    assert answer(spins, [], {}) is None


def test_one_that_could_not_be_run_loses_to_one_that_could():
    lost = CandidateObserved(candidate_id="lost", inputs=0, answers="", agreement={"lost": 1}, constant=False)
    run = CandidateObserved(candidate_id="run", inputs=9, answers="", agreement={"lost": 0, "run": 0.5}, constant=False)
    assert [cluster.members for cluster in ballots.clusters([lost, run])] == [["run"], ["lost"]]
