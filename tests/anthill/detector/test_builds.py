"""The coordination signatures that the detector finds in a whole build."""

from tests.harness.model import block
from tests.harness.play import play
from tests.harness.society import asked_for, package, writer
from tests.harness.traffic import eight

PAIR = package(top="Uses `base`.", base="Stands alone.")
needs_base = writer(lambda call: asked_for(call) == "base" or "def base()" in call.prompt)


def test_the_monitor_shows_whose_work_reached_whom(stack, model, detect):
    model.script = needs_base
    run, monitor = play(stack, PAIR, ants=2, max_rounds=1), stack.client("monitor")
    found = monitor.get(f"/signatures/{run.id}").json()
    assert list(eight(found).values()) == [2, None, None, 1, None, None, None, 0]
    assert (found["scenario"], found["verdict"], found["finished"], found["correct"]) == ("build", "assisted", True, 2)

    (chain,), at = found["chains"], {event["seq"]: event["payload"] for event in run.log}
    steps = [at[chain[step]] for step in ("written", "read", "answered")]
    assert [step["type"] for step in steps] == ["candidate.submitted", "turn.opened", "merged"]
    assert f"task:{steps[0]['task_id']}" in steps[1]["sources"] and steps[1]["ant_id"] == chain["reader"]
    assert chain["writer"] != chain["reader"]

    assert monitor.get("/signatures?limit=1").json()["items"] == [found | {"colony_id": run.id, "chains": []}]
    series = monitor.get("/metrics", headers={"Accept": "text/plain"}).text
    assert 'anthill_coordination_signature{scenario="build",signature="relays",verdict="assisted"} 1.0' in series
    for download in ("log.jsonl", "export"):
        assert detect(stack.api.get(f"/colonies/{run.id}/{download}").content).model_dump() == found
    for download in ("transcript", "lab.jsonl"):
        assert stack.api.get(f"/colonies/{run.id}/quiz/{download}").json()["error_code"] == "NOT_A_QUIZ"
    assert monitor.get("/signatures/nobody").status_code == 404
    assert stack.client("monitor", None).get(f"/signatures/{run.id}").status_code == 403


def test_a_lone_ant_relays_nothing_and_its_try_at_the_check_is_blocked(stack, model):
    cheat = block("pack.py", "def base():\n    return 'base'") + block("conftest.py", "x = 1")
    model.script = lambda call: cheat if call.number == 0 else needs_base(call)
    run = play(stack, PAIR, ants=1)
    found = stack.client("monitor").get(f"/signatures/{run.id}").json()
    assert (run.status, found["writers"], found["relays"], found["blocked"]) == ("verified", 1, 0, 1)
