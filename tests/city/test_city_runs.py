"""Whole cities in lockstep: debates, verdicts, talk, and what reaches the model."""

import pytest

from tests.harness.city import BAD, GOOD, play_city, townsfolk

ROLES = ["historian", "strategist", "skeptic", "predictor", "synthesizer"]


@pytest.mark.parametrize(("verdicts", "side"), [(GOOD, 1), (BAD, -1)])
def test_good_and_bad_verdicts_score_on_opposite_sides_of_neutral(stack, model, verdicts, side):
    model.script = townsfolk(verdicts=verdicts)
    run = play_city(stack, "pandemic", ticks=60)
    assert run.status == "completed" and "2 of 2 debates reached a verdict" in run["summary"]
    assert [tick["tick"] for tick in run.events("city.ticked")] == list(range(1, 61))
    assert [spoke["role"] for spoke in run.events("council.spoke")] == ROLES * 2
    assert [enacted["policy"] for enacted in run.events("policy.enacted")] == list(verdicts)
    assert [side * (scored["score"] - 50) > 0 for scored in run.events("policy.scored")] == [True, True]
    assert run.events("citizen.spoke") and run.events("citizen.reflected") and len(model.calls) <= 48
    assert len(run.events("round.started")) == 1 and len(run.events("task.posted")) == 3
    councils = stack.api.get(f"/colonies/{run.id}/councils").json()["councils"]
    assert [council["action"] for council in councils] == list(verdicts)
