"""The routes, as someone with only curl would use them."""

import io
import json
import re
import tarfile
import threading

import pytest

from tests.harness.model import Reply, in_turn
from tests.harness.projects import CALC, FIX, fix_part, parts
from tests.harness.stack import PYTEST, wait_for


def tar(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def create(stack, **fields):
    return (
        "/colonies/" + stack.api.post("/colonies", json={"task": "x", "check": "pytest", **fields}).json()["colony_id"]
    )


def test_state_list_and_resumed_events(stack, model):
    model.script = in_turn(FIX)
    colony = create(stack, agents=[{"agent_id": "ada"}], max_rounds=3)
    stack.api.put(f"{colony}/source", content=tar(CALC))
    assert stack.api.post(f"{colony}/start").json()["status"] == "started"
    stream = stack.api.get(f"{colony}/events", headers={"Last-Event-ID": "2"})
    assert (stream.headers["x-accel-buffering"], stream.headers["cache-control"]) == ("no", "no-store")
    lines = stream.text.split("\n")
    events = [json.loads(line[5:]) for line in lines if line.startswith("data:")]
    assert [event["seq"] for event in events] == list(range(3, len(events) + 3)) and events[-1][
        "type"
    ] == "colony.ended"
    state = stack.api.get(colony).json()
    assert (state["status"], state["agents"][0]["agent_id"], state["tasks"][0]["files"]) == (
        "verified",
        "ada",
        ["calc.py"],
    )
    assert stack.api.get("/colonies?limit=1").json()["items"][0]["colony_id"] == state["colony_id"]
    assert stack.api.post(f"{colony}/start").json()["error_code"] == "INVALID_TRANSITION"


def test_colonies_take_turns_at_a_busy_model(stack, model):
    model.props["total_slots"] = 1
    both = [create(stack, task=goal, check=PYTEST) for goal in ("Goal A", "Goal B")]
    resumed = threading.Event()
    model.script = lambda call: resumed.wait(120) and Reply(fix_part(call), seconds=0.3)  # time for calls to overlap
    for colony in both:
        stack.api.put(f"{colony}/source", content=tar(parts(4)))
        stack.api.post(f"{colony}/start?paused=true")  # or the second would queue behind the first
        while wait_for(lambda colony=colony: stack.api.get(colony).json()["held"])["phase"] != "perform":
            stack.api.post(f"{colony}/step", json={"unit": "phase"}).raise_for_status()
    for colony in both:
        stack.api.post(f"{colony}/resume")
    resumed.set()
    for colony in both:
        stack.api.get(f"{colony}/events")
    runs = [stack.api.get(f"{colony}/results").json() for colony in both]
    order = "".join("A" if "Goal A" in call.prompt else "B" for call in model.calls)
    assert ([run["status"] for run in runs], model.most_busy) == (["verified"] * 2, 1)
    assert "AAAA" not in order and "BBBB" not in order


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"task": ""}, "task"),
        ({"colony_id": "../x"}, "colony_id"),
        ({"max_rounds": 101}, "max_rounds"),
        ({"chek": "x"}, "chek"),
    ],
)
def test_a_bad_request_names_its_field(stack, fields, named):
    response = stack.api.post("/colonies", json={"task": "x", **fields})
    assert response.status_code == 422 and response.json()["detail"].startswith(named)


def test_a_bad_upload_is_refused_and_a_good_one_may_follow(stack):
    colony = create(stack)
    for content, cause in ((b"text", "neither"), (tar({"../x": ""}), "outside"), (b"# v2 git bundle\nx", "bundle")):
        assert cause in stack.api.put(f"{colony}/source", content=content).json()["detail"]
    assert stack.api.put(f"{colony}/source", content=tar(CALC)).status_code == 200
    assert stack.api.get(f"{colony}/results").status_code == 409
    assert stack.api.get("/colonies/nobody").json()["error_code"] == "COLONY_NOT_FOUND"


SUMMARIES = {
    "kernel": ["/state", "/cells", "/cells/{cell_id}", "/events", "/runtime/cells", "/runtime/cells/{cell_id}"],
    "guardians": [],
    "proxy": ["/v1/models"],
    "cells": ["/cells", "/cells/{cell_id}"],
    "monitor": ["/status", "/events"],
}


def open_routes(service, headers):
    paths = service.get("/openapi.json").json()["paths"]
    return {
        f"{method} {path}"
        for path, methods in paths.items()
        for method in methods
        if service.request(method, re.sub(r"{\w+}", "a" * 40, path), headers=headers).status_code != 403
    }


@pytest.mark.parametrize("name", SUMMARIES)
def test_only_summaries_are_open_and_only_to_this_machine(stack, name):
    with stack.client(name, secret=None) as service:
        assert open_routes(service, {}) == {f"get {path}" for path in ("/health", "/metrics", *SUMMARIES[name])}
        for headers in ({"X-Life-Secret": "wrong"}, {"Authorization": "Bearer wrong"}, {"Host": "rebound.example"}):
            assert open_routes(service, headers) == {"get /health"}
        series = service.get("/metrics", headers={"Accept": "application/openmetrics-text, text/plain;q=0.5"}).text
        assert 'anthill_http_requests_total{route="/metrics",status="403"}' in series
