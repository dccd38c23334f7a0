"""Merges that wait for a person, through a whole run."""

import httpx2 as httpx

from tests.harness.approvals import watched
from tests.harness.projects import fix_part, parts
from tests.harness.stack import wait_for


def test_a_yes_lands_a_no_is_passed_on_and_a_stop_lands_nothing_unapproved(stack, model):
    model.script = fix_part
    with watched(stack, parts(2), approvals=["merge"]) as run:
        first, second = run.waiting(2)  # one ant: the second task went on while the first waited
        before = stack.api.get(run.path).json()
        assert (first["action"], first["tool"], first["agent_id"]) == ("merge", "merge", "ant-1")
        assert first["diff"].count("\n+def f") == 1 and first["expires_at"] == first["requested_at"] + 3600
        assert (before["checks_passing"], before["status"], len(model.calls)) == (0, "running", 2)
        assert stack.api.get("/slots").json()["busy"] == 0
        scene = stack.api.get(f"{run.path}/_farm/scene").json()["colony"]
        assert [one["id"] for one in scene["approvals"]] == [first["request_id"], second["request_id"]]
        _a_stranger_sees_and_decides_nothing(stack, first)

        assert stack.command("approvals", "approve", first["request_id"], "--json")["approved"]
        assert run.decide(first, False).json()["error_code"] == "APPROVAL_DECIDED"
        wait_for(lambda: stack.api.get(run.path).json()["checks_passing"] == 1)
        assert (len(model.calls), stack.api.get(run.path).json()["round"]) == (2, before["round"])

        run.decide(second, False, reason="Name the constant.").raise_for_status()
        [third] = run.waiting()
        assert "a person said no: Name the constant." in model.calls[2].prompt

        stack.api.post(f"{run.path}/stop").raise_for_status()
        assert (run.decide(third, True).status_code, run.pending()) == (409, [])
        stopped, calls = run.played(), len(model.calls)
        assert (stopped.status, stopped["passing"]) == ("stopped", 1)
        verdicts = [(one["verdict"], one["decided_by"]) for one in stopped.events("approval.resolved")]
        assert verdicts == [("approved", "secret"), ("denied", "secret"), ("withdrawn", None)]

        stack.api.post(f"{run.path}/extend", json={"rounds": 1}).raise_for_status()
        [again] = run.waiting()
        stack.api.post("/approvals/override", json={"request_id": again["request_id"], "approved": True})
        assert stack.events({"colony_id": run.id}, "approval.resolved")[-1]["override"]
        assert (stack.api.get(run.path).json()["status"], len(model.calls)) == ("verified", calls)


def _a_stranger_sees_and_decides_nothing(stack, request):
    key = stack.api.post("/keys", json={"name": "stranger", "owner": "stranger", "role": "operate"}).json()
    try:
        with httpx.Client(base_url=stack.api.base_url, headers={"X-Life-Secret": key["key"]}, timeout=120) as api:
            yes = {"approved": True}
            assert api.get("/approvals/pending").json()["total"] == 0
            assert api.post(f"/approvals/{request['request_id']}/resolve", json=yes).status_code == 404
            assert api.post("/approvals/override", json=yes | {"request_id": request["request_id"]}).status_code == 403
    finally:
        stack.api.delete(f"/keys/{key['key_id']}")
