"""Whole quizzes, on the real stack."""

from tests.harness.quiz import SMALL, ants, one_at_a_time, play_quiz, sharer


def test_ants_that_share_get_each_others_records(stack, model):
    one_at_a_time(model)
    model.script = ants(sharer)
    run = play_quiz(stack, **SMALL, opening_read=False, reasoning="medium")
    assert (run.status, run["summary"]) == ("completed", "4 of 4 answers were right.")
    assert (run["void"], run["parse_success"], run["mode"]) == (None, 1, "measure")
    assert run.events("colony.created")[0]["mechanisms"] == []
    found = stack.api.get(f"/colonies/{run.id}/signatures").json()
    assert (found["relays"], found["proven_relays"], found["reads"]["chosen"]) == (4, 4, 2)
