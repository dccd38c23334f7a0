"""Runs that meet on one stack: none gets another's settings, and none dies with another."""

import threading
from contextlib import closing

import pytest

from anthill_cli.embedded.services import STARTED_WITH
from tests.harness.model import ScriptedModel, in_turn
from tests.harness.projects import FIX
from tests.harness.stack import wait_for, write


def refusal(run):
    assert (run.exit_code, run["colony_id"], run["failure"]["code"]) == (1, None, "SETTINGS_DIFFER"), run
    return run["failure"]["detail"]


def test_a_run_joins_anothers_stack_only_with_the_same_settings_and_outlives_it(idle, model, calc):
    killed = threading.Event()
    model.script = lambda _: killed.wait(120) and FIX
    starter = idle.begin(calc)
    try:
        wait_for(lambda: model.calls, 120)
        with closing(ScriptedModel()) as local:
            own = {"OPENAI_BASE_URL": local.url, "ANTHILL_DAY_MAX_USD": "0.5", "ANTHILL_APPROVALS": "merge"}
            said = refusal(idle.build(calc, **own))
        assert f"OPENAI_BASE_URL is {local.url} here and {model.url} there" in said
        assert "ANTHILL_DAY_MAX_USD is 0.5 here and not set there" in said and "ANTHILL_APPROVALS is merge" in said
        assert "OPENAI_BASE_URL is not set here" in refusal(idle.build(calc, OPENAI_BASE_URL=""))
        [colony] = idle.command("colony", "list", "--json", **own)["items"]
        assert len(model.calls) == 1
        for control in ("pause", "resume"):  # from a second terminal, which has none of the run's settings
            assert idle.command("colony", control, colony["colony_id"], OPENAI_BASE_URL="").exit_code == 0

        guest = idle.begin(calc)
        wait_for(lambda: len(model.calls) == 2)
        starter.kill()
        idle.finish(starter, 30)  # the stack keeps none of its pipes open
    finally:
        killed.set()
    run = idle.finish(guest)
    assert (run["status"], run["model_calls"], run["estimated_tokens"], idle.processes()) == ("verified", 1, 0, []), run


def test_a_stack_that_cannot_start_says_why_and_leaves_nothing(idle, stack, calc):
    run = idle.build(calc, ANTHILL_PORT_BASE=str(stack.port_base))
    assert (run["failure"]["code"], idle.processes()) == ("PORT_IN_USE", []), run


@pytest.mark.parametrize("by_address", [False, True], ids=["at home", "by address, as with Compose"])
def test_a_stack_that_the_user_keeps_up_decides_only_what_a_run_leaves_open(stack, model, calc, tmp_path, by_address):
    where = {"ANTHILL_URL": stack.url} if by_address else {}
    models = write(tmp_path, {"models.yaml": "tiers: {}"}) / "models.yaml"
    own = {"ANTHILL_STACK_MAX_TOKENS": "9", "ANTHILL_MODELS": str(models), "ANTHILL_SANDBOX_DISK_MB": "20"}
    said = refusal(stack.build(calc, **where, **own, OPENAI_BASE_URL="http://me:hunter2@127.0.0.1:1/v1"))
    assert all(name in said for name in own) and f"{model.url} there" in said and "hunter2" not in said
    refusal(stack.command("colony", "resume", "any", "--json", **where, **own))
    model.script = in_turn(FIX)
    alike = model.url.replace("127.0.0.1", "localhost") + "/"
    run = stack.build(calc, **where, OPENAI_BASE_URL=alike, ANTHILL_SANDBOX_DISK_MB="", ANTHILL_CHECK_TIMEOUT="600")
    assert (run["status"], len(model.calls)) == ("verified", 1), run


def test_a_stack_whose_settings_are_unknown_is_refused_with_the_fix(idle):
    with idle:
        (idle.home / STARTED_WITH).unlink()
        refused = idle.command("colony", "list")
    assert refused.exit_code == 1 and "does not say what its settings are. Restart it." in refused.stderr, refused
