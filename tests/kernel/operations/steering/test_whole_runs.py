"""An operator steers whole builds."""

import io
import json
import tarfile
import threading
from contextlib import suppress

import httpx2 as httpx
import pytest

from tests.harness.projects import CALC, FIX, WRONG
from tests.harness.stack import PYTEST, wait_for

HINT = "Use a plus, {{ naïve }} as it is."


class Steered:
    def __init__(self, stack, colony_id):
        self.api, self.path = stack.api, f"/colonies/{colony_id}"

    def post(self, route, **body):
        return self.api.post(f"{self.path}/{route}", json=body).raise_for_status().json()

    def refusal(self, route, **body):
        response = self.api.post(f"{self.path}/{route}", json=body)
        return f"{response.status_code} {response.json()['detail']}"

    def pace(self, seconds):
        self.api.put(f"{self.path}/pace", json={"seconds": seconds}).raise_for_status()

    def view(self):
        with suppress(httpx.TransportError):  # the kernel may be restarting
            return self.api.get(self.path).json()
        return {}

    def held(self):
        return tuple(wait_for(lambda: self.view().get("held")).values())

    def step(self, unit):
        self.post("step", unit=unit)
        return self.held()

    def log(self):
        """Once it has ended."""
        lines = self.api.get(f"{self.path}/events").text.split("\n")
        return [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]

    def events(self, kind):
        return [event["payload"] for event in self.log() if event["type"] == kind]

    def result(self):
        self.log()
        return self.api.get(f"{self.path}/results").json()


@pytest.fixture
def found(stack):
    colonies = []

    def create(**request):
        request = {"task": "Make the tests pass", "check": PYTEST, "agents": [{}], **request}
        colonies.append(colony := Steered(stack, stack.api.post("/colonies", json=request).json()["colony_id"]))
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
            for name, text in CALC.items():
                member = tarfile.TarInfo(name)
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        stack.api.put(f"{colony.path}/source", content=packed.getvalue()).raise_for_status()
        return colony

    yield create
    for colony in colonies:
        wait_for(colony.view)
        stack.api.post(f"{colony.path}/stop")


def test_a_colony_is_stepped_through_a_restart_and_reopened_with_a_hint(stack, model, found):
    model.script = lambda call: FIX if HINT in call.prompt else WRONG
    colony = found(max_rounds=2, seed=7, mechanisms={"skills": False})
    assert "has not started" in colony.refusal("pause")
    colony.post("start?paused=true")
    assert [colony.held(), colony.step("phase"), colony.step("phase")] == [
        ("decompose", 1),
        ("attend", 1),
        ("perform", 1),
    ]
    assert (colony.view()["status"], model.calls) == ("paused", [])
    assert (colony.step("phase"), len(model.calls)) == (("audit", 1), 1)

    kernel = stack.service("anthill_kernel")
    kernel.kill()
    wait_for(lambda: not kernel.is_running())
    assert [colony.held(), colony.step("phase"), colony.step("round")] == [
        ("audit", 1),
        ("conflict", 1),
        ("decompose", 2),
    ]
    colony.post("resume")
    assert (colony.result()["status"], len(model.calls)) == ("budget_exhausted", 2)
    assert colony.refusal("extend", tokens=5).endswith("has run all 2 of its rounds. Add rounds.")

    extended = colony.post("extend", rounds=3, hint=HINT)
    assert (extended["new_max_rounds"], extended["new_max_total_tokens"]) == (5, 100_000)
    result = colony.result()
    assert (result["status"], result["model_calls"]) == ("verified", 3)
    assert [ended["ending"]["status"] for ended in colony.events("colony.ended")] == ["budget_exhausted", "verified"]
    assert len(colony.events("round.audited")) == len(colony.events("round.started"))
    assert colony.events("turn.opened")[-1]["sources"][-1] == "guidance:guidance-1"
    assert sum(ended["cost"]["tokens"] for ended in colony.events("turn.ended")) == result["tokens"]
    assert colony.refusal("extend", rounds=1).startswith("409") and "verified" in colony.refusal("resume")

    model.script = lambda call: FIX
    started = colony.post("baseline")
    control = Steered(stack, started["colony_id"])
    assert (started["strategy"], started["agent_count"]) == ("repair", 1)
    assert (control.result()["status"], control.result()["base"]) == ("verified", result["base"])
    assert control.events("colony.created")[0]["request"]["seed"] == 7 and HINT not in model.calls[-1].prompt
    assert colony.post("baseline")["colony_id"] == started["colony_id"] == colony.view()["baseline_id"]
    assert [event["type"] for event in colony.log()[-2:]] == ["colony.ended", "baseline.started"]
    assert colony.result() == result
    assert "is a single agent itself" in control.refusal("baseline")


def test_a_pause_lets_the_open_turn_finish_and_a_budget_that_ran_out_is_raised(model, found):
    may_answer = threading.Event()
    model.script = lambda call: may_answer.wait(60) and FIX
    colony = found(max_rounds=None, budget_constraints={"max_total_tokens": 1})
    colony.pace(30)
    colony.post("start")
    wait_for(lambda: colony.view()["checks_failing"])
    colony.post("pause")
    assert colony.held() == ("decompose", 1)
    colony.post("stop")
    assert colony.result()["status"] == "stopped"

    colony.post("extend", tokens=1)
    colony.pace(0)
    assert (colony.result()["status"], model.calls) == ("budget_exhausted", [])
    assert "needs tokens" in colony.refusal("extend", rounds=1)

    colony.post("extend", tokens=50_000)
    wait_for(lambda: model.calls)
    colony.post("pause")
    assert colony.refusal("intervene", hint="Hm.", task_id="task-9").startswith("404")
    assert "Step once it is held" in colony.refusal("step", unit="phase")
    may_answer.set()
    wait_for(lambda: colony.view()["checks_passing"])
    assert colony.held()[0] == "perform" and colony.view()["status"] == "paused"
    colony.post("resume")
    assert (colony.result()["status"], len(model.calls)) == ("verified", 1)
