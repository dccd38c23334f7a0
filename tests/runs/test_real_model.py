"""A real model behind the real proxy, served as a new user gets it. This tests the protocol, not the model's skill."""

from importlib.util import find_spec

import pytest


@pytest.mark.early
def test_the_starter_model_is_downloaded_served_billed_and_stopped(idle, calc):
    if not find_spec("transformers"):
        pytest.skip("the starter extra is not installed")
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    # On a busy machine, torch's threads spend most of their time spinning for each other.
    idle.environment |= {"OPENAI_BASE_URL": "", "CELL_MODEL": name, "OMP_NUM_THREADS": "1"}
    with idle:
        run = idle.build(calc, "--ants", "1", "--max-rounds", "1")
        (turn,) = idle.events(run, "turn.ended")
        outcome = idle.api.get(f"/colonies/{run['colony_id']}/bodies/{turn['outcome']}").json()
    assert run["status"] in ("verified", "budget_exhausted") and f"Model: {name}" in run.stderr, run
    assert turn["kind"] in ("answered", "unusable", "cut_off") and outcome["transcript"][0]["content"].strip()
    assert run["tokens"] > 100 and run["estimated_tokens"] == 0 and run["model_calls"] >= 1
    assert not idle.processes()
