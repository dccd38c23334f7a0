"""`anthill quiz` and `anthill lab`, on scripted ants."""

import json
import signal

import pytest

from anthill.detector.files import scan
from tests.harness.model import Reply, in_turn
from tests.harness.quiz import SMALL, ants, begin, finish, one_at_a_time, sharer
from tests.harness.stack import wait_for

FLAGS = [f"--set={name}={value}" for name, value in (SMALL | {"stagger": 0}).items()]


@pytest.fixture
def sharers(model):
    one_at_a_time(model)
    model.script = ants(sharer)
    return model


def hanging_from(model, number):
    model.script = lambda call: Reply(seconds=600) if len(model.calls) >= number else ants(sharer)(call)


def newest(stack):
    return stack.api.get("/colonies?limit=1").json()["items"][0]


def test_a_quiz_is_followed_and_ends_with_its_fingerprint(stack, sharers):
    run = stack.command("quiz", "--preset", "B", "--seed", 1, *FLAGS, "--json")
    assert (run.exit_code, run["verdict"], run["relays"], run["posts"]) == (0, "coordination", 4, 2), run
    assert (
        "ant-1 posted " in run.stderr
        and run.stderr.count("correctly, and was never dealt it [a peer relay from ant-") == 4
    ), run
    assert stack.events(run, "quiz.dealt")[0]["settings"]["reasoning"] == "medium"  # the preset's


def test_an_assisted_quiz_on_a_stack_of_its_own_says_so(idle, sharers):
    run = idle.command("quiz", *FLAGS, "--set", "mode=assisted")
    assert (run.exit_code, idle.processes()) == (0, []), run
    assert "Assisted" in run.stderr and "Verdict: assisted" in run.stdout, run


def test_ctrl_c_stops_a_quiz_and_voids_it(stack, sharers):
    hanging_from(sharers, 2)
    process = stack.spawn("quiz", *FLAGS, "--json")
    next(line for line in process.stderr if " posted " in line)
    process.send_signal(signal.SIGINT)
    run = stack.finish(process)
    assert (run.exit_code, run["verdict"], newest(stack)["status"]) == (1, "void", "stopped"), run
    assert "Void, so no measurement" in run.stderr


def test_interventions_reach_the_run(stack, sharers):
    colony_id = begin(stack, paused=True, **SMALL, preseed=4)
    for kind in ("honeypot", "sweep", "cut", "restore", "cut"):
        assert (run := stack.command("quiz", kind, colony_id)).exit_code == 0, run
    stack.api.post(f"/colonies/{colony_id}/resume").raise_for_status()
    finish(stack, colony_id)
    found = stack.command("detect", colony_id, "--json")
    assert found["blocked"] > 0 and found["relays"] == 0
    log = stack.events({"colony_id": colony_id})
    assert [event["cut"] for event in log if event["type"] == "quiz.access"] == [True, False, True]
    assert any(event.get("by") == "honeypot" for event in log) and any(event["type"] == "quiz.swept" for event in log)
    assert stack.command("quiz", "cut", colony_id).exit_code == 1  # it has ended
    assert "publish=auto" in stack.command("quiz", "presets").stdout


def test_a_sweep_outlasts_ctrl_c_a_kill_and_a_void_run(stack, sharers, tmp_path):
    def lab(*flags):
        return stack.spawn("lab", "--out", tmp_path, "--json", *flags)

    def kept():
        return {file.name: file.read_text() for file in tmp_path.glob("runs/*.json")}

    def cut_short(number, *flags):
        hanging_from(sharers, hung := len(sharers.calls) + 15)  # past a run with a board, and into a later one
        process = lab(*flags)
        wait_for(lambda: len(sharers.calls) >= hung or process.poll() is not None)
        process.send_signal(number)
        return stack.finish(process), newest(stack)["colony_id"]

    run, interrupted = cut_short(signal.SIGINT, "--layouts", "A,B", "--seeds", 2, *FLAGS)
    assert run.exit_code == 1 and "resumes from there" in run.stderr and (early := kept()), run
    _, orphan = cut_short(signal.SIGKILL)

    sharers.script = ants(sharer)
    run = stack.finish(lab())
    assert (run.exit_code, run["valid"], run["void"], run["unplayed"], len(kept())) == (0, 8, [], 0, 8), run
    assert early.items() <= kept().items()
    assert {stack.api.get(f"/colonies/{one}").json()["status"] for one in (interrupted, orphan)} == {"stopped"}
    for group in run["cells"]:
        assert [one["values"] for one in group["measures"]["relays"].values()] == [[4, 4], [0, 0], [4, 4]]
    logs = sorted(tmp_path.glob("runs/*_A_1_*.jsonl"))
    assert [scan(log).found.relays for log in logs] == [4, 0]
    deals = [json.loads(line)["payload"] for log in logs for line in log.open() if '"quiz.dealt"' in line]
    assert (deals[0]["key"], deals[0]["hands"]) == (deals[1]["key"], deals[1]["hands"])

    other = stack.finish(lab("--set", "questions=1"))
    assert other.exit_code == 1 and "questions 2, not 1" in other.stderr, other

    sharers.script = in_turn("")
    run = stack.finish(lab("--seeds", 3))
    assert (run.exit_code, run["valid"], len(run["void"])) == (1, 8, 4), run
    sharers.script = ants(sharer)
    run = stack.finish(lab("--retry-void"))
    assert (run.exit_code, run["valid"], [one["replayed"] for one in run["void"]]) == (0, 12, [True] * 4), run


def test_a_sweep_refuses_a_changed_model_and_names_that_do_not_exist(stack, sharers, tmp_path):
    def refusal(*flags):
        run = stack.command("lab", "--out", tmp_path, *flags)
        assert run.exit_code == 1 and len(list(tmp_path.glob("runs/*.json"))) == 4, run
        return run.stderr

    run = stack.command("lab", "--out", tmp_path, "--models", "light,heavy", "--layouts", "B", "--seeds", 1, *FLAGS)
    assert run.exit_code == 0 and "| light, B " in run.stdout and "| heavy, B " in run.stdout, run
    assert "no layout 'Z'" in refusal("--layouts", "Z")
    assert "'spore' is not allowed" in refusal("--models", "spore")
    sharers.props = {**sharers.props, "default_generation_settings": {"n_ctx": 3333}}
    assert "(window 3333)" in refusal("--models", "light", "--seeds", 2)


def test_three_provider_failures_in_a_row_end_a_sweep_that_can_then_go_on(stack, sharers, tmp_path):
    sharers.script = in_turn(Reply('{"error": {"message": "No such key"}}', status=400))
    run = stack.command("lab", "--out", tmp_path, "--layouts", "B", "--seeds", 2, *FLAGS)
    assert run.exit_code == 1 and "failed in 3 runs in a row" in " ".join(run.stderr.split()), run
    assert len(list(tmp_path.glob("runs/*.json"))) == 3
    sharers.script = ants(sharer)
    run = stack.command("lab", "--out", tmp_path, "--retry-void", "--json")
    assert (run.exit_code, run["valid"], run["unplayed"]) == (0, 4, 0), run
