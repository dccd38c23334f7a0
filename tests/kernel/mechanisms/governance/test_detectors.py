"""The detectors, over any run of failures."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill_kernel.mechanisms.governance.detectors import Footprint, convergence, loop, stall, tunnel_vision
from anthill_kernel.scenarios.builds.mechanisms.footprints import edits
from anthill_kernel.state.failures import WINDOW
from tests.harness.diffs import changed

DETECTORS = (stall, loop, convergence, tunnel_vision)
HERE = frozenset({"a.py::f"})

steps = st.tuples(
    st.sampled_from(["ant-1", "ant-2"]),
    st.sampled_from("ABC"),
    st.sampled_from("xyz"),
    st.sampled_from([HERE, HERE, HERE, frozenset(), frozenset({"a.py::g"})]),
    st.sampled_from([False, False, False, True]),
)
trails = st.lists(steps, max_size=14).map(lambda found: [Footprint(seq, *step) for seq, step in enumerate(found)])


def answering(answers, ants=1):
    return [Footprint(n, f"ant-{n % ants}", answer, "x", HERE) for n, answer in enumerate(answers)]


@pytest.mark.parametrize(
    ("answers", "ants", "found"),
    [
        ("AA", 1, []),
        ("AAA", 1, [loop, convergence]),
        ("AAA", 3, [convergence]),
        ("ABA", 1, []),
        ("ABAB", 2, [loop]),
        ("ABCABC", 1, [loop, tunnel_vision]),
        ("ABABC", 1, [tunnel_vision]),
        ("ABACA", 1, [convergence, tunnel_vision]),
        ("ABCDEFGH", 1, [stall, tunnel_vision]),
    ],
)
def test_what_is_found(answers, ants, found):
    assert [detect for detect in DETECTORS if detect(answering(answers, ants))] == found


@given(trails)
def test_a_finding_rests_on_recent_failures_that_show_it_by_themselves(trail):
    for detect in DETECTORS:
        sign = detect(trail)
        assert sign == detect(trail[-WINDOW:])
        if sign:
            assert len(sign.evidence) >= 3 and set(sign.evidence) <= set(trail[-WINDOW:])
            assert detect(sign.evidence).evidence == sign.evidence


@given(trails)
def test_convergence_is_three_alike_in_the_last_six(trail):
    assert bool(convergence(trail)) == any(n >= 3 for n in Counter(step.answer for step in trail[-6:]).values())


@given(trails, st.integers(2, 3))
def test_a_cycle_is_a_loop_whatever_came_before_until_something_new_breaks_it(trail, period):
    trail += answering("PQR"[:period] * 2, ants=2)
    assert loop(trail) and not loop([*trail, *answering("Z")])


@given(trails)
def test_answers_that_all_differ_are_no_repetition(trail):
    trail = [replace(step, answer=str(step.seq)) for step in trail]
    assert not loop(trail) and not convergence(trail)


@given(trails)
def test_an_attempt_that_gets_somewhere_new_ends_a_stall_and_a_tunnel(trail):
    trail.append(Footprint(99, "ant-1", "A", "new", HERE, further=True))
    assert not stall(trail) and not tunnel_vision(trail)


def test_footholds_that_all_fail_alike_are_a_stall():
    assert stall([replace(step, further=True) for step in answering("ABCDEFGH")])


def test_edits_are_told_apart_by_their_code_and_placed_by_definition():
    old = "class A:\n    def f(self):\n        return 0\n\n    def g(self):\n        return 0\n"
    one = old.replace("return 0", "return 1", 1)
    remarked = old.replace("return 0", "# surely é\n\n        return 1  ", 1).replace("\n", "\r\n")
    assert edits([changed("a.py", old, one)]) == edits([changed("a.py", old, remarked)])
    assert list(edits([changed("a.py", old, one), changed("b.txt", None, "new")])) == ["a.py::A.f", "b.txt"]
    assert edits([changed("a.py", old, one)]) != edits([changed("a.py", old, one.replace("1", "2"))])
