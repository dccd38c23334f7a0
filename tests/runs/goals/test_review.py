"""A reviewer reads the goal and the diff. It can send the work back twice, and never raises a status."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.builds.agents.reviewer import _fitted
from tests.harness.model import Reply, calling, in_turn, review, tool
from tests.harness.play import play
from tests.harness.shelf import COUNT, SHELF, TEST_COUNT, append, bash, hand_in

GOAL = "Add a `shelf count` command, and tell users of it"
WORK = hand_in(COUNT, TEST_COUNT)
TOLD = append("README.md", "`shelf count` counts them.")


def test_a_missing_part_goes_back_to_the_same_conversation(stack, agent):
    agent.script, agent.reviewer = in_turn(WORK, hand_in(TOLD)), in_turn(review("Users are not told"), review())
    run = play(stack, SHELF, task=GOAL)
    assert (run.status, run["evidence"]["review"], "README.md" in run["files"]) == ("self_tested", "held", True), run
    assert agent.calls[1].step == 1 and "- Users are not told" in agent.calls[1].told
    first, second = (call.prompt for call in agent.reviews)
    assert GOAL in first and "+        return len(books)" in second and "counts them" in second
    assert "Do what the goal asks" not in first and "tools" not in agent.reviews[0].body


def test_what_stays_missing_after_two_returns_is_named(stack, agent):
    agent.script = in_turn(WORK, hand_in(append("README.md", "Soon.")))
    agent.reviewer = in_turn(review("Users are not told"))
    run = play(stack, SHELF, task=GOAL)
    assert (run.status, len(agent.calls), len(agent.reviews)) == ("needs_review", 3, 3), run
    assert run["summary"].split("\n")[1] == "Undone: Users are not told"


def test_a_missing_part_counts_until_a_review_has_seen_it_done(stack, agent):
    agent.script = in_turn(WORK, hand_in(append("README.md", "Soon.")))
    agent.reviewer = in_turn(review("Users are not told"))
    run = play(stack, SHELF, task=GOAL, max_rounds=2)
    assert (run.status, len(agent.reviews)) == ("needs_review", 1) and "Undone: Users are not told" in run["summary"]


def test_a_return_cannot_undo_the_work_and_ends_a_caveat_that_it_answers(stack, agent):
    undo = hand_in(bash("git checkout HEAD -- shelf tests"), TOLD)
    agent.script = in_turn(hand_in(COUNT, TEST_COUNT, caveat="No README."), undo, WORK)
    agent.reviewer = in_turn(review("Users are not told"), review())
    run = play(stack, SHELF, task=GOAL)
    assert (run.status, len(run["files"])) == ("self_tested", 3) and "undoes merged work" in agent.calls[2].told, run


@pytest.mark.parametrize("tried", [[], [TOLD, bash("git checkout HEAD README.md")]], ids=["at once", "after undoing"])
def test_an_agent_that_disagrees_does_not_overrule_it(stack, agent, tried):
    agent.script = in_turn(WORK, hand_in(*tried, caveat="They know."))
    agent.reviewer = in_turn(review("Users are not told"))
    run = play(stack, SHELF, task=GOAL)
    assert (run.status, run["model_calls"], run["evidence"]["caveat"]) == ("needs_review", 3, "They know."), run


def test_merged_work_survives_an_agent_that_then_stalls(stack, agent):
    agent.script = in_turn(WORK, calling(tool("write", path="shelf/cli.py", content="")), "I am lost.")
    agent.reviewer = in_turn(review("Users are not told"))
    run = play(stack, SHELF, task=GOAL)
    assert (run.status, run["passing"], run["evidence"]["undone"]) == ("needs_review", 4, ["Users are not told"]), run


def test_code_sees_a_missing_part_that_the_reviewer_passed(stack, agent):
    agent.script = in_turn(WORK, hand_in(append("CHANGELOG.md", "- `shelf count`")))
    run = play(stack, SHELF, task="Add a `shelf count` command, with a changelog line")
    assert (run.status, len(agent.reviews)) == ("self_tested", 2) and "changelog" in agent.calls[1].told, run


@pytest.mark.parametrize("reply", ["Looks fine to me!", Reply("No.", status=400)], ids=["prose", "a refusal"])
def test_an_unusable_review_withholds_nothing(stack, agent, reply):
    agent.script, agent.reviewer = in_turn(WORK), in_turn(reply)
    run = play(stack, SHELF, task=GOAL)
    assert (run.status, run["summary"].split("\n")[-1]) == ("self_tested", "No review was held."), run


def test_it_can_be_switched_off(stack, agent):
    agent.script = in_turn(WORK)
    run = play(stack, SHELF, task=GOAL, mechanisms={"review": False})
    assert (run.status, run["model_calls"], run["evidence"]["review"]) == ("self_tested", 1, None), run


@given(st.lists(st.integers(0, 400), max_size=8), st.integers(1000, 3000))
def test_a_long_diff_is_cut_to_fit_and_still_shows_every_file(sizes, tokens):
    patch = "".join(f"diff --git a/{name} b/{name}\n" + "+a line\n" * size for name, size in enumerate(sizes))
    shown = _fitted(patch, tokens)
    assert shown.count("diff --git") == len(sizes) and estimate_tokens(shown) <= tokens * 1.1
    assert shown == patch or estimate_tokens(patch) > tokens
