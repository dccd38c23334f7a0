"""Councils in whole runs: what calls one, what each verdict does, and what interrupts one."""

import json
import re
import threading
from contextlib import closing

import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from anthill.contracts.turn.models import estimate_tokens
from tests.harness.model import Reply, ScriptedModel, block
from tests.harness.projects import CALC, FIX, TEST, WRONG
from tests.harness.stack import wait_for

ROLES = ["historian", "strategist", "skeptic", "predictor", "synthesizer"]


def role_of(call):
    found = re.search(r"^You are the (\w+)\. ", call.body["messages"][-1]["content"], re.M)
    return found[1] if found and found[1] in ROLES else None


def speak(call, action=None):
    """The synthesizer chooses whatever the conflict says, unless it is given an action."""
    if (role := role_of(call)) != "synthesizer":
        return json.dumps({"say": f"So says\nthe {role}."})
    action = action or re.search(r"conflict: (\w+)", call.prompt)[1]
    return json.dumps({"action": action, "reason": f"It is time to {action}."})


def attempts_after(colony, order):
    return [turn for turn in colony.log("turn.opened") if turn["seq"] > order["seq"] and not turn["aside"]]


def test_injected_conflicts_split_widen_reassign_and_stop(colony, model):
    plan = {"steps": [{"instruction": "Use a plus sign", "files": ["calc.py"], "tests": ["test_add"]}]}

    def script(call):
        if role_of(call) == "skeptic" and "conflict: widen" in call.prompt:
            return "I object."
        if role_of(call):
            return speak(call)
        if "Split the work" in call.prompt:
            return json.dumps(plan)
        return "No idea." if call.number else WRONG  # which is right for 2 and 2

    model.script, model.props["default_generation_settings"]["n_ctx"] = script, 1024
    wishes = ["split", "widen", "reassign", "revise_tests", "stop " + "é\x1b" * 497]
    files = CALC | {"test_two.py": TEST.replace("test_add", "test_two").replace("(1, 2) == 3", "(2, 2) == 4")}
    run = colony(files, ants=2, conflicts=wishes, max_rounds=None).start()
    result, heard = run.result(), run.get("councils")
    assert (result["status"], result["summary"]) == ("stalled", "A council stopped it: It is time to stop.")
    assert (result["files"], result["passing"]) == (["calc.py"], 1)
    councils = heard["councils"]
    assert [council["action"] for council in councils] == ["split", "widen", "reassign", None, "stop"]
    assert [council["conflict_id"] for council in councils] == [f"conflict-{n}" for n in range(1, 6)]
    assert all(council["actions"] == ["split", "widen", "reassign", "stop"] for council in councils)
    assert "unusable" in councils[3]["outcome"]  # the user's tests are not the council's to revise
    assert [speech["usable"] for speech in councils[1]["speeches"]] == [True, True, False, True, True]

    split, widen, reassign = run.log("task.ordered")
    assert attempts_after(run, split)[0]["purpose"] == "plan"
    assert run.log("council.called")[0]["cause"] == run.log("conflict.injected")[0]["seq"]
    assert [task["title"] for task in run.log("task.posted") if task["parent"]] == ["Use a plus sign"]
    widened = [run.get(f"bodies/{turn['spec']}")["messages"][-1]["content"] for turn in attempts_after(run, widen)[:3]]
    assert ["SEARCH <text>" in prompt and "time to widen" in prompt for prompt in widened] == [True, True, False]
    assert [turn["ant_id"] for turn in attempts_after(run, reassign)[:3]] == [reassign["ant_id"]] * 3
    assert not attempts_after(run, run.log("colony.halted")[0])

    spoken = [call for call in model.calls if role_of(call)]
    assert [role_of(call) for call in spoken] == ROLES * 5
    assert [call.prompt.count("said: So says the") for call in spoken[:10]] == [0, 1, 2, 3, 4, 0, 1, 2, 2, 3]
    assert "An earlier council chose widen, and the work left went from 50% to 50%." in spoken[-1].prompt
    assert all(estimate_tokens(call.prompt) + call.body["max_tokens"] <= 1024 for call in spoken)
    assert "\x1b" not in spoken[-1].prompt
    assert run.inject(text="More").status_code == 409


def test_a_council_survives_a_crash_and_has_generated_tests_revised(colony, model, stack):
    tests, killed = block("test_calc.py", TEST), threading.Event()

    def script(call):
        if role_of(call):
            return (role_of(call) != "skeptic" or killed.wait(300)) and speak(call)
        return tests if "may be wrong" in call.prompt else FIX if call.number else FIX + tests.replace("== 3", "== 4")

    model.script = script
    run = colony({}, task="Write calc.py, which adds", check=None, conflicts=["revise_tests"]).start()
    wait_for(lambda: "skeptic" in map(role_of, model.calls), 300)
    (kernel := stack.service("anthill_kernel")).kill()
    killed.set()
    wait_for(lambda: not kernel.is_running())
    Retrying(stop=stop_after_delay(120), wait=wait_fixed(0.1))(run.get)
    assert run.result()["status"] == "self_tested"
    assert [role for role in map(role_of, model.calls) if role] == ROLES
    purposes = [turn["purpose"] for turn in run.log("turn.opened")]
    assert run.log("turn.opened")[purposes.index("revise")]["cause"] == run.log("task.ordered")[0]["seq"]
    assert purposes[purposes.index("council") :][:6] == ["council"] * 5 + ["revise"] and run.log("tests.revised")
    record = {"action": "revise_tests", "verdicts": 1, "helped": 1, "mean_regret_change": -1}
    assert run.get("councils")["track_record"] == [record]


def test_a_council_adjourns_when_its_task_closes(colony, model):
    def script(call):
        if role_of(call):
            return speak(call) if role_of(call) == "historian" else Reply(seconds=600)
        if call.number == 1:  # it is still out when the council sits
            return wait_for(lambda: "strategist" in map(role_of, model.calls), 300) and FIX
        return "No idea."

    model.script = script
    run = colony(CALC, "council", ants=2).start()
    assert run.result()["status"] == "verified"
    (council,), (adjourned,) = run.get("councils")["councils"], run.log("council.adjourned")
    assert (council["status"], len(council["speeches"]), council["regret_after"]) == ("adjourned", 1, None)
    assert adjourned["cause"] == run.log("task.closed")[0]["seq"]


def test_a_council_adjourns_when_its_colony_is_stopped(colony, model, stack):
    model.script = lambda call: Reply(seconds=600) if role_of(call) else "No idea."
    run = colony(CALC, conflicts=["widen"]).start()
    wait_for(lambda: any(map(role_of, model.calls)), 300)
    stack.api.post(f"{run.path}/stop")
    (stop,), (adjourned,) = run.log("colony.stop_requested"), run.log("council.adjourned")
    assert (adjourned["cause"], run.get("councils")["councils"][0]["status"]) == (stop["seq"], "adjourned")


def test_high_regret_calls_councils_up_to_a_cap_and_they_escalate(colony_on, idle, model):
    with closing(ScriptedModel()) as heavy:
        plan = {"backends": {"far": {"url": heavy.url}}, "models": {"big": {"backends": {"far": "scripted"}}}}
        (models := idle.folder / "models.yaml").write_text(json.dumps(plan | {"tiers": {"heavy": "big"}}))
        idle.environment["ANTHILL_MODELS"] = str(models)
        model.script = heavy.script = lambda call: speak(call, "escalate") if role_of(call) else "No idea."
        with idle:
            run = colony_on(idle, CALC, "council", max_rounds=None).start()
            assert run.result()["status"] == "stalled"
            log, called = run.log(), run.log("council.called")
            record = run.get("councils")["track_record"]
    rounds = [sum(event["type"] == "round.started" for event in log[: each["seq"]]) for each in called]
    assert rounds == [6, 12, 18] and {log[each["cause"] - 1]["type"] for each in called} == {"round.audited"}
    on_heavy = [role_of(call) or "attempt" for call in heavy.calls if "Split the work" not in call.prompt]
    assert on_heavy[:5] == ["synthesizer", "attempt", "attempt", "attempt", "synthesizer"]
    assert record == [{"action": "escalate", "verdicts": 3, "helped": 0, "mean_regret_change": 0}]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"text": " "}, 422),
        ({"text": "x" * 1001}, 422),
        ({"text": "x", "rounds": 1}, 422),
        ({"text": "x", "task_id": "task-9"}, 404),
    ],
)
def test_a_bad_conflict_is_refused(colony, body, status):
    run = colony({})
    assert run.inject(**body).status_code == status and not run.get("councils")["conflicts"]


def test_a_colony_hears_only_so_many_conflicts(colony):
    refused = colony({}, conflicts=["x"] * 8).inject(text="x")
    assert refused.status_code == 409 and "at most 8" in refused.text
