"""Choosing among candidates that all pass the tests."""

from tests.harness.model import Reply, block, in_turn
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX, FIXED

FITTED = block("calc.py", "def add(a, b):\n    return a * b + 1")
"""It passes the one test, of 1 and 2."""
REWORDED = block("calc.py", "def add(a, b, start=0):\n    return sum([b, a], start)")


def patch(stack, run):
    return stack.api.get(f"/colonies/{run.id}/results/patch").text


def test_replicas_outvote_a_fix_that_only_fits_its_test(stack, model):
    model.script = in_turn(FITTED, FIX, REWORDED, FIX)
    run = play(stack, CALC, effort="medium")
    (vote,) = run.events("vote.held")
    assert vote["clusters"] == [["candidate-2", "candidate-3", "candidate-4"], ["candidate-1"]]
    assert (run.status, vote["reason"], len(model.calls)) == ("verified", "agreement", 4)
    assert "+    return a + b" in patch(stack, run)
    assert not any("a * b" in call.prompt for call in model.calls)

    model.reset()
    model.script = in_turn(FITTED, FIX)
    run = play(stack, CALC, effort="medium", mechanisms={"voting": False})
    assert (run.status, len(model.calls)) == ("verified", 1) and "a * b + 1" in patch(stack, run)


def test_a_reviewer_breaks_a_tie_and_other_checks_than_pytest_compare_code(stack, model):
    replies = in_turn(FITTED, FIX, "(")
    model.script = lambda call: '{"better": "B"}' if "Two versions" in call.prompt else replies(call)
    files = {"calc.py": BROKEN, "check.py": "from calc import add\n\nassert add(1, 2) == 3\n"}
    run = play(stack, files, check="python -S check.py", effort="medium")
    assert [(vote["winner"], vote["reason"]) for vote in run.events("vote.held")] == [("candidate-2", "review")]
    assert [seen["inputs"] for seen in run.events("candidate.observed")] == [0, 0]
    assert (run.status, run.events("turn.opened")[-1]["caste"]) == ("verified", "reviewer")
    assert FIXED in model.calls[-1].prompt and "a * b + 1" in model.calls[-1].prompt


def test_a_passing_candidate_lands_when_the_budget_ends_before_its_vote(stack, model):
    model.script = in_turn(FIX, Reply("(" + " " * 4000))
    run = play(stack, CALC, effort="high", budget_constraints={"max_total_tokens": 1000})
    assert run.events("turn.ended")[-1]["kind"] == "over_budget"
    assert (run.status, [vote["reason"] for vote in run.events("vote.held")]) == ("verified", ["unopposed"])
