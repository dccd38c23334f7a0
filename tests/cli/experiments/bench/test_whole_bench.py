"""`anthill bench` as a user runs it, against the scripted model."""

import json
import signal

from anthill_cli.experiments.bench.runner import _is_outage
from anthill_proxy.accounts.ledger import _STACK, _over_budget
from anthill_proxy.accounts.terms import Account
from tests.harness.model import Reply, block, in_turn
from tests.harness.projects import FIX
from tests.harness.stack import wait_for

TASKS = [
    {"task_id": 1, "prompt": "Double a number.", "test_list": ["assert double(2) == 4", "assert double(7001) == 14002"]},
    {"task_id": 2, "prompt": "Square a number.", "test_list": ["assert square(2) == 4", "assert square(7001) == 49014001", "assert square(0) == 0"]},
]  # fmt: skip


def answer(call):
    """`square` fits the visible test and one hidden one. `double` is wrong on the greedy first try."""
    if "Square" in call.prompt:
        return block("solution.py", "def square(n):\n    return n + n")
    return block("solution.py", f"def double(n):\n    return n * {3 if call.greedy else 2}")


def test_a_bench_survives_an_interruption_and_an_outage_and_takes_another_arm(stack, model, tmp_path):
    suite, out = tmp_path / "tasks.jsonl", tmp_path / "out"
    suite.write_text("\n".join(map(json.dumps, TASKS)))
    bench = ("bench", suite, "--out", out, "--json")

    def scored():
        return sorted(str(path.relative_to(out / "runs")) for path in out.glob("runs/*/*"))

    model.script = lambda call: Reply(seconds=600) if "Square" in call.prompt else answer(call)
    process = stack.spawn(*bench, "--arms", "one_call", "--jobs", 2, "--max-tokens", 2500)
    wait_for(lambda: "one_call/1.json" in scored() and len(model.calls) == 2, 240)
    process.send_signal(signal.SIGINT)
    run = stack.finish(process)
    assert (run.exit_code, scored()) == (1, ["one_call/1.json"]) and "resumes from there" in run.stderr, run
    wait_for(lambda: any(call.hung_up for call in model.calls))

    model.script = lambda call: Reply('{"error": {"message": "No such grammar"}}', status=400)
    run = stack.command(*bench)
    assert (run.exit_code, scored()) == (1, ["one_call/1.json"]) and "No such grammar" in run.stderr, run

    model.reset()
    model.script = answer
    first = (out / "runs/one_call/1.json").read_text()
    run = stack.command(*bench, "--arms", "colony-memory,one_call")
    assert run.exit_code == 0 and (out / "runs/one_call/1.json").read_text() == first, run
    totals = [[arm[key] for key in ("arm", "solved", "false_accepts", "hidden_passing", "hidden_tests")] for arm in run["arms"]]  # fmt: skip
    assert totals == [["one_call", 0, 1, 1, 3], ["colony-memory", 1, 1, 2, 3]]
    [gap] = run["comparisons"]
    assert (gap["against"], gap["solved"]["points"], gap["solved"]["wins"]) == ("one_call", 50, 1)
    assert "1 of 2 " in (out / "report.md").read_text() and (out / "report.png").read_bytes().startswith(b"\x89PNG")

    created = [stack.events(each, "colony.created")[0]["request"] for each in run["runs"]]
    asked = [(each["strategy"], len(each["agents"]), each["mechanisms"]) for each in created]
    assert asked == [("one_call", 1, {})] * 2 + [("colony", 4, {"memory": False})] * 2
    assert created[0]["seed"] == created[2]["seed"] != created[1]["seed"]
    assert {each["budget_constraints"]["max_total_tokens"] for each in created} == {2500}
    assert not any("7001" in call.prompt for call in model.calls)
    for each in run["runs"]:
        assert "test_hidden" not in json.dumps(stack.events(each))
        assert "test_hidden" not in stack.api.get(f"/colonies/{each['colony_id']}/results/patch").text


def test_a_colony_that_has_not_ended_cannot_be_examined(stack):
    colony_id = stack.api.post("/colonies", json={"task": "Anything"}).json()["colony_id"]
    refusal = stack.api.post(f"/colonies/{colony_id}/exams", json={"check": "true"})
    assert (refusal.status_code, refusal.json()["error_code"]) == (409, "INVALID_TRANSITION")


def test_only_a_colonys_own_budget_ends_a_run_fairly():
    """The bench tells whose budget it was from the ledger's words, so the two must agree."""
    refusals = [str(_over_budget(Account(name, 9), in_money=False, is_kept=False)) for name in ("c0ffee42", _STACK)]
    assert [_is_outage("over_budget", words, "c0ffee42") for words in refusals] == [False, True]


def test_run_has_the_control_for_any_goal(stack, model, calc):
    model.script = in_turn(FIX)
    run = stack.build(
        calc, "--baseline", "--seed", 5, "--with", "heads,seasons", "--with", "weights", "--without", "reform"
    )
    [created] = stack.events(run, "colony.created")
    assert (run["status"], created["ants"], created["mechanisms"]) == (
        "verified",
        ["ant-1"],
        ["heads", "seasons", "weights"],
    )
    assert (created["request"]["strategy"], created["request"]["seed"]) == ("repair", 5)
