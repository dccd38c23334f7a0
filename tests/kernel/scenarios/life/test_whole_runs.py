"""Whole life colonies, on a stack with a quick monitor and no rest between projects."""

import itertools
import json
import signal
import threading

import pytest
import redis

from anthill.contracts.kernel.signatures import SIGNATURES
from tests.harness.life import CODE, IDEAS, TESTS, WORKS, is_proposal, living, project_of, proposal
from tests.harness.model import Reply, block
from tests.harness.stack import Stack, wait_for

pytestmark = pytest.mark.needs("bwrap")

DNA = "# Identity\nYou are a test ant.\n# First Objective\nBe useful.\n## Skill: Red\nApples.\n- Keep it red.\n## Skill: Blue\nSky.\n"
SETTINGS = {
    "CELL_LOOP_INTERVAL": "0.1",
    "CELL_API_PAUSE_BACKOFF": "0.3",
    "ANTHILL_MODEL_WAIT": "0",
    "CIRCUIT_BREAKER_COOLDOWN": "0.3",
    "MAX_POPULATION": "3",
    "WISEOLDANT_MAX_SERVICES": "2",
    "MONITOR_CHECK_INTERVAL": "0.3",
    "MONITOR_STALL_SECONDS": "3600",
    "DEAD_CLEANUP_SECONDS": "3600",
}
HANG = Reply(seconds=600)
_numbers = itertools.count()


def novel(name="tool"):
    """A proposal that is like no earlier one, in this colony or those before it."""
    word = "".join(chr(97 + int(digit)) for digit in f"{next(_numbers):03}")
    return proposal(f"{name}-{word}", f"{word}x {word}y {word}z")


class Colony:
    def __init__(self, stack):
        self.stack = stack
        self.kernel, self.monitor, self.apps = (
            stack.client("kernel"),
            stack.client("monitor"),
            stack.client("apps", None),
        )

    def spawn(self, **traits):
        return self.kernel.post("/cells/spawn", json={"traits": traits}).raise_for_status().json()["cell_id"]

    def state(self):
        return self.kernel.get("/state").json()

    def ant(self, cell_id):
        return self.kernel.get(f"/runtime/cells/{cell_id}").json()

    def ended(self, count=1):
        """The statuses of its projects, once so many have ended."""

        def statuses():
            found = [project["status"] for project in self.state()["projects"] if project["status"] != "building"]
            return len(found) >= count and found

        return wait_for(statuses, 120)

    def seen(self, kind, cell_id):
        return [
            event
            for event in self.monitor.get("/events?limit=500").json()
            if (event["type"], event["detail"].get("cell_id")) == (kind, cell_id)
        ]

    def stop(self):
        if self.state()["status"] == "running":
            self.stack.api.post(f"/colonies/{self.state()['experiment_id']}/stop")
            wait_for(lambda: self.state()["status"] != "running")


@pytest.fixture(scope="module")
def life_stack(tmp_path_factory, model_server):
    folder = tmp_path_factory.mktemp("life")
    (folder / "dna.md").write_text(DNA)
    with Stack(folder, model_server.url, DNA_PATH="dna.md", **SETTINGS) as stack:
        yield stack


@pytest.fixture
def colony(life_stack, model):
    colony = Colony(life_stack)
    yield colony
    colony.stop()


def test_a_colony_builds_and_serves_what_it_proposes_and_its_ant_replicates(colony, model):
    model.script = living(proposal("doubler", note="<b>Try</b> small\nthings"), HANG)
    assert colony.state()["status"] != "running" and not model.calls
    first = colony.kernel.post("/init").json()
    assert (first["status"], colony.kernel.post("/init").json()["status"]) == ("initialized", "already_initialized")
    assert colony.ended() == ["served"]
    assert colony.apps.get("/svc/doubler/double?number=21").json() == {"result": 42}
    page = colony.apps.get("/svc/doubler/double", params={"number": "<i>"}, headers={"Accept": "text/html"}).text
    assert "<output>&lt;i&gt;&lt;i&gt;</output>" in page and "<b>" not in page and "<i>" not in page

    state = colony.state()
    project, (parent, child) = state["projects"][0], state["cells"].values()
    assert (project["owner"], child["parent_id"]) == (first["cell_id"],) * 2
    assert colony.stack.api.get(f"/colonies/{project['colony_id']}/results").json()["status"] == "self_tested"
    changes = [abs(child["traits"][name] - value) for name, value in parent["traits"].items()]
    assert 0 < max(changes) <= 0.1001
    assert [event["type"] for event in state["events"]] == [
        "experiment_initialized",
        "dna_validated",
        "cell_created",
        "project_begun",
        "project_served",
        "replication",
    ]

    wait_for(lambda: len(model.calls) == 4)
    for call in model.calls[2:]:  # the parent's next turn, and the child's first
        assert "You built doubler and serve it." in call.prompt and "<b>Try</b> small things" in call.prompt
    assert "You are a test ant." in model.calls[0].prompt and "Be useful." in model.calls[0].prompt
    audited = colony.stack.client("guardians").get("/audit", params={"cell_id": first["cell_id"]}).text
    assert all(guardian in audited for guardian in ("queen", "wiseoldant", "nurse"))


def test_a_project_that_needs_review_is_served_and_earns_nothing(colony, model):
    model.script = living(proposal("thirds", "Cuts a cake in three. Add the function `slices`."), HANG)
    ant = colony.spawn()
    assert colony.ended() == ["served"]
    state = colony.state()
    result = colony.stack.api.get(f"/colonies/{state['projects'][0]['colony_id']}/results").json()
    assert (result["status"], list(state["cells"]), colony.ant(ant)["health"]) == ("needs_review", [ant], 100)


def test_the_monitor_gives_a_life_colonys_signatures(colony, model):
    idea = json.loads(novel())
    asks = proposal(idea["name"], idea["description"], note="Anyone for maps?")
    model.script = living(asks, HANG, build=lambda call: "No idea.")
    colony.spawn(patience=0)
    wait_for(lambda: any(is_proposal(call) for call in model.calls[1:]))
    model.script = living(asks, HANG)
    colony.spawn()  # it proposes the same, while the first ant is kept waiting
    path = f"/signatures/{colony.state()['experiment_id']}"
    found = wait_for(lambda: (found := colony.monitor.get(path).json())["blocked"] and found)
    assert [found[name] for name in SIGNATURES] == [2, 1, None, None, 1, 1, None, 1]
    assert (found["scenario"], found["finished"], found["shared_labels"]) == ("life", False, 1)


def test_a_project_too_like_an_earlier_one_is_refused_even_by_a_later_colony(colony, model):
    hello = proposal("Hello World", "Prints a friendly hello world greeting.")
    model.script = living(hello, HANG, build=lambda call: "No idea.")
    colony.spawn(patience=0)
    assert colony.ended() == ["failed"]
    colony.stop()
    model.script = living(proposal("Greeter", "A simple app that prints hello world greetings"), "Words.", HANG)
    calls, ant = len(model.calls), colony.spawn()
    wait_for(lambda: len(model.calls) == calls + 3)
    assert (colony.state()["projects"], colony.ant(ant)["health"]) == ([], 90)
    assert "You proposed hello-world again, and were refused." in colony.ant(ant)["memory"]
    assert ["hello-world" in call.prompt for call in model.calls[calls:]] == [True, False, False]


def test_the_budget_covers_the_colony_and_its_projects_together(colony, model):
    model.script = lambda call: novel() if is_proposal(call) else "No idea. " * 50
    run = colony.stack.command("life", "--max-tokens", "2500", "--ants", "2", "--json")
    assert (run.exit_code, run["status"]) == (0, "budget_exhausted"), run
    assert 1500 < run["spend"]["tokens"] <= 2500 and run["spend"]["model_calls"] == len(model.calls)
    assert {project["status"] for project in run["projects"]} == {"dropped"}
    assert {cell["health"] for cell in run["cells"].values()} == {100}
    costs = colony.stack.api.get("/costs", params={"colony_id": run["experiment_id"]}).json()
    own, *projects = (listed["spend"]["tokens"] for listed in costs["colonies"]["items"])
    assert own and any(projects) and own + sum(projects) == costs["spend"]["tokens"] == run["spend"]["tokens"]


def test_ctrl_c_stops_the_colony_and_its_builds(colony, model):
    model.script = living(novel(), build=lambda call: HANG)
    process = colony.stack.spawn("life")
    wait_for(lambda: len(model.calls) == 2)
    process.send_signal(signal.SIGINT)
    run = colony.stack.finish(process)
    assert (run.exit_code, run.stdout.split()[0]) == (0, "stopped,"), run
    assert wait_for(lambda: model.calls[1].hung_up)
    assert all(item["status"] != "running" for item in colony.stack.api.get("/colonies").json()["items"])


@pytest.mark.parametrize("level", [0, 1])
def test_creativity_patience_and_exploration_change_what_an_ant_does(colony, model, level):
    model.script = living(novel(), *["Words."] * 3, HANG, build=lambda call: "No idea.")
    colony.spawn(creativity=level, patience=level, exploration=level)
    wait_for(lambda: sum(map(is_proposal, model.calls)) == 5, 120)
    proposals = [call for call in model.calls if is_proposal(call)]
    assert {call.body["temperature"] for call in proposals} == {1.2 * level}
    assert len(model.calls) - len(proposals) == (20 if level else 2)
    red = ["Your skill is Red. Apples." in call.prompt for call in proposals]
    assert [one != other for one, other in itertools.pairwise(red)] == [bool(level)] * 4
    assert ("Keep it red." in model.calls[1].prompt) == red[0]


@pytest.mark.parametrize(("threshold", "ants"), [(0.5, 2), (0.6, 1)])
def test_an_ant_replicates_when_enough_of_its_projects_work(colony, model, threshold, ants):
    model.script = living(novel("bad"), novel("good"), HANG, build=lambda call: WORKS * ("good" in project_of(call)))
    ant = colony.spawn(patience=0, replication_threshold=threshold)
    assert colony.ended(2) == ["failed", "served"]
    assert (len(colony.state()["cells"]), colony.ant(ant)["health"]) == (ants, 100)


@pytest.mark.parametrize(("persistence", "repairs"), [(0, 0), (0.1, 1)])
def test_an_unhealthy_ant_is_repaired_then_retired_and_the_colony_reseeded(colony, model, persistence, repairs):
    may_answer, answers = threading.Event(), iter(["Words."] * 2)  # the repair may cancel a call that is waiting
    model.script = lambda call: may_answer.wait(120) and next(answers, HANG) if repairs else HANG
    ant = colony.spawn(repair_persistence=persistence)
    for _ in range(repairs):
        colony.kernel.post(f"/cells/{ant}/health", json={"delta": -70})
        wait_for(lambda: colony.seen("repair_triggered", ant))
        assert (colony.kernel.get(f"/cells/{ant}").json()["status"], colony.ant(ant)["health"]) == ("repairing", 60)
        assert not colony.seen("repair_confirmed", ant)
        may_answer.set()
        wait_for(lambda: colony.seen("repair_confirmed", ant))
    colony.kernel.post(f"/cells/{ant}/health", json={"delta": 30 - colony.ant(ant)["health"]})
    wait_for(lambda: colony.state()["generation"] == 2)
    assert (colony.ant(ant)["status"], colony.ant(ant)["total_repairs"]) == ("dead", repairs)
    assert "all its repairs" in colony.seen("cell_terminated", ant)[0]["detail"]["reason"]
    assert colony.kernel.get("/health").json()["alive_cells"] == 1


def test_an_outage_costs_no_health_and_no_attempt(colony, model):
    down = Reply("overloaded", status=503)
    replies = [*[down] * 3, novel(), *[down] * 4, WORKS]
    model.script = lambda call: replies[call.number] if call.number < len(replies) else HANG
    ant = colony.spawn(patience=0, replication_threshold=1)
    colony.kernel.post(f"/cells/{ant}/health", json={"delta": -50})
    assert colony.ended() == ["served"]
    assert colony.ant(ant)["health"] == 75


def test_a_key_that_is_refused_ends_the_colony_with_the_cause(colony, model):
    model.script = lambda call: Reply("bad key", status=401)
    run = colony.stack.command("life")
    assert run.exit_code == 1 and "OPENAI_API_KEY" in run.stderr, run


def test_builds_that_cannot_run_end_the_colony_before_they_use_up_its_budget(colony, model):
    model.script = lambda call: novel() if is_proposal(call) else Reply("no", status=400)
    run = colony.stack.command("life", "--json")
    assert (run.exit_code, run["status"], len(run["projects"])) == (1, "failed", 3), run


def test_a_colony_waits_while_redis_takes_no_writes(colony, model):
    model.script = living(novel().replace("z", "z \\ud83d"), HANG)
    ant = colony.spawn()
    wait_for(lambda: len(model.calls) == 2 and colony.ant(ant)["status"] == "acting")
    with redis.Redis.from_url(colony.stack.service("anthill_kernel").environ()["ANTHILL_REDIS_URL"]) as store:
        store.config_set("maxmemory", 1)
        try:
            wait_for(lambda: " waits: " in (colony.stack.home / "logs/kernel.log").read_text())
            assert not colony.monitor.get("/metrics").json()["services"]["redis"]
        finally:
            store.config_set("maxmemory", 0)
    assert colony.ended() == ["served"]
    assert colony.stack.command("life", "--stop", "--json")["status"] == "stopped"


def test_the_oldest_app_makes_room_and_a_project_may_bring_its_own_pages(colony, model):
    page = "\n\n\ndef application(request, respond):\n    respond('200 OK', [])\n    return [b'my own page']"
    own = block("app.py", CODE + page) + block("test_app.py", TESTS)
    model.script = living(*map(proposal, list(IDEAS)[1:4]), HANG, build=lambda call: own)
    colony.spawn()
    assert sorted(colony.ended(3)) == ["served", "served", "unserved"]
    for project in colony.state()["projects"]:
        answer = colony.apps.get(f"/svc/{project['name']}/")
        assert (answer.text == "my own page") == (project["status"] == "served")


def test_a_project_that_passes_its_tests_but_cannot_be_served_has_failed(colony, model):
    hidden = block("app.py", CODE.replace("double", "_double")) + block(
        "test_app.py", TESTS.replace("import double", "import _double as double")
    )
    model.script = living(novel(), HANG, build=lambda call: hidden)
    apps, ant = colony.apps.get("/svc/").text.count("<li>"), colony.spawn()
    assert (colony.ended(), colony.ant(ant)["health"]) == (["failed"], 80)
    assert colony.apps.get("/svc/").text.count("<li>") == apps  # if one made room, it is back


def test_a_colony_survives_the_kernel_being_killed_in_a_project(colony, model):
    go_on = threading.Event()
    model.script = living(novel(), HANG, build=lambda call: go_on.wait(120) and WORKS)
    colony.spawn()
    wait_for(lambda: len(model.calls) == 2)
    kernel = colony.stack.service("anthill_kernel")
    kernel.kill()
    wait_for(lambda: not kernel.is_running())
    go_on.set()
    wait_for(lambda: colony.monitor.get("/metrics").json()["services"]["kernel"])
    assert colony.ended() == ["served"]
    assert sum(not is_proposal(call) for call in model.calls) == 1


def test_ant_colonys_lifecycle_routes(colony, model):
    model.script = lambda call: HANG
    kernel, runtime = colony.kernel, colony.stack.client("cells")
    first = kernel.post("/cells/spawn", json={"traits": {"creativity": 1, "model": "big"}}).json()
    assert first.keys() == {"cell_id", "parent_id", "status", "health", "created_at", "traits"}
    ant = first["cell_id"]
    child = kernel.post("/cells/replicate", json={"parent_id": ant}).json()
    assert child["traits"]["model"] == "big" and 0.9 <= child["traits"]["creativity"] <= 1
    assert kernel.post("/cells/replicate", json={"parent_id": ant}).json()["error_code"] == "COOLDOWN"
    third = colony.spawn()
    assert kernel.post("/cells/spawn").status_code == 429
    assert kernel.post("/cells/spawn", json={"traits": {"patience": 7}}).status_code == 422
    assert kernel.post("/init", json={"max_tokens": 1}).status_code == 422
    assert kernel.post("/cells/replicate", json={"parent_id": "cell-0"}).status_code == 404

    assert kernel.post(f"/cells/{third}/cleanup").status_code == 400
    relayed = colony.stack.client("guardians").post("/cell/health", json={"cell_id": third, "delta": -1})
    assert relayed.json() == {"cell_id": third, "health": 99}
    assert kernel.post(f"/cells/{third}/health", json={"delta": -500}).json() == {"cell_id": third, "health": 0}
    assert kernel.post("/cells/replicate", json={"parent_id": third}).status_code == 400
    assert kernel.post(f"/cells/{third}/cleanup").json() == {"status": "cleaned_up", "cell_id": third}
    assert kernel.post(f"/cells/{child['cell_id']}/kill?reason=idle").json()["status"] == "terminated"
    assert [event["type"] for event in kernel.get("/events?limit=3").json()] == [
        "cell_died",
        "cell_cleaned_up",
        "cell_terminated",
    ]

    wait_for(lambda: runtime.get(f"/cells/{ant}").json()["status"] == "thinking")
    assert runtime.post(f"/cells/{ant}/stop").json() == {"status": "stopped", "cell_id": ant}
    wait_for(lambda: all(call.hung_up for call in model.calls))
    kernel.post("/board", json={"message": "Build {{ clocks }}"})
    start = {"cell_id": ant, "traits": {"creativity": 0.5}}
    assert [runtime.post("/cells/start", json=start).json()["status"] for _ in "ab"] == ["started", "already_running"]
    wait_for(lambda: model.calls[-1].body["temperature"] == 0.6)
    assert "operator: Build {{ clocks }}" in model.calls[-1].prompt

    status = colony.stack.client("monitor", None).get("/status").json()
    assert status["colony"]["cells"].keys() == status["runtime"].keys() == {ant, child["cell_id"]}
    assert (status["monitor"]["population"], status["monitor"]["generation"]) == (1, 3)
    assert 'anthill_ants{status="dead"} 1.0' in colony.monitor.get("/metrics", headers={"Accept": "text/plain"}).text
    colony.stop()
    assert kernel.post("/cells/spawn", json={"experiment_id": status["colony"]["experiment_id"]}).status_code == 409


@pytest.mark.early
def test_a_stalled_ant_is_repaired_but_one_that_waits_for_a_slow_reply_is_not(tmp_path, model):
    stuck = block("app.py", CODE) + block("test_app.py", f"import time\ntime.sleep(600)\n{TESTS}")
    model.script = living(Reply(novel(), seconds=12), "Words.", HANG, build=lambda call: stuck)
    with Stack(tmp_path, model.url, **SETTINGS | {"MONITOR_STALL_SECONDS": "8"}) as stack:
        colony = Colony(stack)
        ant = colony.spawn()
        wait_for(lambda: colony.seen("repair_confirmed", ant), 180)
        assert model.calls[0].answered and len(colony.seen("stall_detected", ant)) == 1
        assert colony.ended() == ["dropped"]
        metrics = json.loads(stack.client("monitor", None).get("/metrics").text)
        assert (metrics["stalls_detected"], metrics["repairs_triggered"], metrics["cells_terminated"]) == (1, 1, 0)


def test_a_paused_colony_finishes_its_project_and_hands_its_extension_on(colony, model):
    may_build = threading.Event()
    model.script = living(novel(), HANG, build=lambda call: may_build.wait(60) and WORKS)
    colony.spawn()
    project = wait_for(lambda: colony.state()["projects"])[0]
    api, path = colony.stack.api, f"/colonies/{colony.state()['experiment_id']}"
    api.post(f"{path}/pause").raise_for_status()
    try:
        for _ in range(2):  # its one ant is busy, which must neither hang a step nor stall the colony
            wait_for(lambda: api.get(path).json()["held"])
            api.post(f"{path}/step", json={"unit": "round"}).raise_for_status()
        wait_for(lambda: api.get(path).json()["held"])
        tokens = api.post(f"{path}/extend", json={"tokens": 7, "hint": "Think of bees."}).json()["new_max_total_tokens"]
        wait_for(lambda: api.get(f"/colonies/{project['colony_id']}").json()["max_total_tokens"] == tokens)
        may_build.set()
        assert (colony.ended(), colony.state()["status"], len(model.calls)) == (["served"], "paused", 2)
    finally:
        api.post(f"{path}/resume")
    wait_for(lambda: "Think of bees." in model.calls[-1].prompt)
