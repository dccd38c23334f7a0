"""`anthill city`, on scripted citizens and councils."""

import json
import signal

import pytest

from tests.harness.city import asked, begin, townsfolk
from tests.harness.stack import wait_for

HAMLET = """\ufeffname: Île Verte\r
places: {hut: {name: Hut, kind: home, x: 0, y: 0}, well: {name: Well, x: 3, y: 0}}\r
citizens: {ana: {name: Ana, occupation: fisher, backstory: She mends nets., home: hut, routine: {8:30: well}}}\r
crises: {flood: {name: Flood, description: The river is in the kitchen., closes: [well]}}\r
"""


def test_the_same_seed_and_replies_print_the_same_json(stack, model):
    model.script = townsfolk()
    first, second = (stack.command("city", "--crisis", "pandemic", "--ticks", 10, "--seed", 3, "--json") for _ in "12")
    assert (first.exit_code, first["status"], len(first["fear"])) == (0, "completed", 10), first
    assert first.stdout == second.stdout and first["fear"][-1] > first["fear"][0]
    assert [(one["institution"], one["policy"]) for one in first["verdicts"]] == [
        ("healthcare", "clinics"),
        ("government", "lockdown"),
    ]
    assert all(one["score"] is not None for one in first["verdicts"]) and first["unusable_replies"] == 0
    assert "Board of Health enacted clinics" in first.stderr and "The skeptic: " in first.stderr, first


def test_a_wrong_key_names_the_nearest_before_a_stack_starts(idle):
    run = idle.command("city", "--crisis", "Pandemik")
    assert run.exit_code == 1 and "the nearest is 'pandemic'" in run.stderr, run
    assert not idle.home.exists()


def test_unusable_replies_are_counted_and_give_no_verdict(stack, model):
    model.script = lambda call: "\x1b[2J???" if asked(call) == "verdict" else townsfolk()(call)
    flags = ("city", "--text", "The bridge [red]fell", "--severity", 0.9, "--ticks", 4)
    run, shown = stack.command(*flags, "--json"), stack.command(*flags)
    assert (run.exit_code, run["verdicts"], len(run["adjourned"]), run["unusable_replies"]) == (0, [], 1, 1), run
    assert (run["crises"][0]["name"], run["crises"][0]["severity"]) == ("The bridge [red]fell", 0.9)
    assert "unusable 1" in shown.stdout and "Town Council: no verdict." in shown.stdout, shown
    assert "reply was unusable" in shown.stderr and "\x1b" not in shown.stderr + shown.stdout


def test_a_world_of_your_own_runs_on_a_stack_of_its_own(idle, model, tmp_path):
    model.script = townsfolk()
    (path := tmp_path / "hamlet.yaml").write_bytes(HAMLET.encode())
    run = idle.command("city", "--world", path, "--crisis", "flood", "--citizens", 3, "--json")
    assert (run.exit_code, run["world"], run["citizens"], len(run["fear"])) == (0, "Île Verte", 3, 96), run


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--crisis", "crime wave"], "the nearest is 'crime_wave'"),
        (["--world", "nowhere.yaml"], "Correct --world"),
        (["--tick-seconds", 2], "needs --live"),
        (["--severity", 1], "needs a crisis"),
        (["--text", " "], "--text is not valid"),
        (["--seed", 1, "resolve", "a", "b"], "those of a new city"),
        (["inject", "a"], "Name a preset"),
        (["inject", "nowhere", "drought"], "There is no colony nowhere"),
    ],
)
def test_a_mistake_is_named(stack, model, flags, cause):
    run = stack.command("city", *flags)
    assert run.exit_code == 1 and cause in run.stderr and not model.calls, run


def test_a_live_city_takes_crises_until_it_is_interrupted(stack, model):
    model.script = townsfolk()
    earlier = begin(stack, paused=True)
    live = stack.spawn("city", "--live", "--tick-seconds", 0.2, "--json")
    newest = lambda: stack.api.get("/colonies?limit=1").json()["items"][0]["colony_id"]  # noqa: E731
    colony_id = wait_for(lambda: newest() != earlier and newest())
    assert stack.command("city", "inject", colony_id, "drought").stdout == "crisis-1 has begun: Drought\n"
    assert stack.command("city", "resolve", colony_id, "drought").stdout == "crisis-1 is over: Drought\n"
    live.send_signal(signal.SIGINT)
    run = stack.finish(live)
    assert (run.exit_code, run["status"], run["crises"][0]["resolved_by"]) == (0, "stopped", "user"), run
    assert json.loads(stack.command("city", "inject", colony_id, "drought", "--json").stdout)["failure"]["code"] == (
        "INVALID_TRANSITION"
    )
