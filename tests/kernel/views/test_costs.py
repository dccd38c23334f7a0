"""`anthill cost`, and money in a run."""

import json

from anthill.contracts.turn.models import Spend
from tests.harness.projects import fix_part, part_asked_for, parts
from tests.harness.stack import repository


def total(spends):
    return sum((Spend(**spend) for spend in spends), Spend())


def test_a_change_costs_its_failed_attempts_too_and_what_led_to_no_merge_is_shown_apart(stack, model, tmp_path):
    def script(call):
        mine = [earlier for earlier in model.calls if part_asked_for(earlier) == 0]
        return fix_part(call) if part_asked_for(call) == 0 and len(mine) == 2 else "It is fixed."

    model.script = script
    run = stack.build(repository(tmp_path, parts(2)), "--ants", "1", "--max-rounds", "2", goal="Mend \x1b[31mparts")
    report = json.loads(stack.command("cost", run["colony_id"], "--json").stdout)
    (colony,) = report["colonies"]["items"]
    (change,) = colony["changes"]
    merge = stack.events(run, "merged")[0]["new"]
    assert (change["commit"], change["tasks"], change["turns"]) == (merge, ["Make test_0 pass"], 2), run
    assert colony["unmerged"]["model_calls"] == len(model.calls) - 2 > 0
    whole = total([change["spend"], colony["unmerged"]])
    assert whole.tokens == run["tokens"] <= report["day"]["spend"]["tokens"] <= report["stack"]["spend"]["tokens"]
    assert all(total(part["spend"] for part in by) == whole for by in ([colony], report["castes"], report["models"]))
    assert [share["name"] for share in (*report["castes"], *report["models"])] == ["coder", "scripted"]
    shown = stack.command("cost", "--limit", "1").stdout
    assert f"{run['colony_id']} {merge[:8]}" in shown and f"{run['colony_id']} no merge" in shown
    assert "no cap" in shown and "Mend" in shown and "\x1b" not in shown


def test_bad_input_is_named(stack, calc):
    assert stack.api.get("/costs?colony_id=nobody").json()["detail"] == "There is no colony nobody."
    assert stack.client("kernel", None).get("/api/v1/costs").status_code == 403
    assert stack.client("proxy", None).post("/costs", json={"colonies": []}).status_code == 403
    assert "whole number of cents" in stack.build(calc, "--max-usd", "0.001").stderr
