"""The single agents that a colony is measured against, and the seed that lets them ask for the same samples."""

from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, WRONG, fix_part, parts


def test_the_baseline_repairs_its_last_attempt_and_with_a_seed_starts_as_the_colony_does(stack, model, calc):
    model.script = in_turn(WRONG, FIX, FIX)
    run = stack.build(calc, "--baseline", "--seed", "7")
    assert (run["status"], run["model_calls"], model.most_busy) == ("verified", 2, 1), run
    assert "a * b" in model.calls[1].prompt and "assert 2 == 3" in model.calls[1].prompt
    assert stack.build(calc, "--seed", "7")["status"] == "verified"
    assert model.calls[2].body == model.calls[0].body


def test_best_of_n_samples_one_prompt_afresh_and_one_call_stops_at_one(stack, model):
    model.script = in_turn("(", "(", FIX)
    assert play(stack, CALC, ants=4, strategy="best_of_n").status == "verified"
    assert [call.greedy for call in model.calls] == [True, False, False]
    assert len({call.prompt for call in model.calls}) == 1 and len({call.body["seed"] for call in model.calls}) == 3

    model.reset()
    model.script = fix_part
    run = play(stack, parts(2), ants=4, strategy="one_call")
    assert (run.status, run.result["passing"], len(model.calls)) == ("stalled", 1, 1)
    assert "def f0" in model.calls[0].prompt and "def f1" in model.calls[0].prompt
