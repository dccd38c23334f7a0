"""What each release stored opens in this one. sample.py says what a sample holds."""

import json
import re
import subprocess

import pytest

from anthill.base.settings import Settings
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.detector.files import scan
from anthill_attention.embedder import Embedder
from anthill_attention.memory.indexes import Indexes
from anthill_attention.vectors import Vectors
from anthill_cli.experiments.bench import records as bench
from anthill_cli.experiments.bench.suites import read_suite
from anthill_cli.experiments.lab import records as lab
from tests.harness.model import in_turn
from tests.harness.projects import FIX, FIXED
from tests.harness.stack import git, wait_for
from tests.release.sample import SAMPLES, stack_of


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda file: file.name)
def sample(request, tmp_path):
    subprocess.run(["tar", "--no-same-owner", "-xf", request.param, "-C", tmp_path], check=True)
    return tmp_path


def as_far_as(then, now):
    """`now`, without the fields that have been added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


@pytest.mark.needs("bwrap")
def test_a_data_folder_opens_whole_and_its_work_goes_on(sample, model):
    expected = json.loads((sample / "expected.json").read_text())
    stack = stack_of(sample, model)
    # The sample has no paths of the machine that wrote it, so the build that is at work gets this one's pytest.
    (stack.home / "colonies/paused/toolchain.json").write_text(find_toolchain(stack.environment).model_dump_json())
    keys = stack.home / "keys/keys.json"  # they are kept by address, and the model has a new port
    keys.write_text(re.sub(r"http://[\d.:]+/v1", model.url, keys.read_text()))
    with stack:
        api = stack.api

        def get(route, **options):
            return api.get(route, **options).raise_for_status()

        def ended(colony_id):
            get(f"colonies/{colony_id}/events")
            return get(f"colonies/{colony_id}/results").json()["status"]

        for route, then in expected["answers"].items():
            assert as_far_as(then, get(route).json()) == then, route
        for colony in expected["answers"]["colonies"]["items"]:
            for view in ("_farm/scene?at=3", "chronicle", "metrics", "export"):  # folded afresh from the log
                get(f"colonies/{colony['colony_id']}/{view}")
        owned = get("colonies", headers={"X-Life-Secret": expected["key"]}).json()["items"]
        assert [colony["colony_id"] for colony in owned] == ["owned"]
        (sample / "result").write_bytes(get("colonies/mended/results/bundle").content)
        git(sample, "clone", "-q", "-b", "anthill/mended", "result", "clone")
        assert (sample / "clone/calc.py").read_text() == FIXED
        assert "doubler" in stack.client("guardians").get("/audit?limit=200").text
        answer = wait_for(
            lambda: (got := stack.client("apps", None).get("/svc/doubler/double?number=21")).is_success and got
        )
        assert answer.json() == {"result": 42}
        assert not model.calls

        model.script = in_turn(FIX)
        stack.client("proxy").post(
            "/v1/chat/completions", json={"model": "light", "messages": [{"role": "user", "content": "Hi"}]}
        ).raise_for_status()
        assert (model.calls[0].body["model"], model.calls[0].headers["Authorization"]) == ("small", "Bearer sample-key")
        api.post("colonies/paused/resume").raise_for_status()
        api.post("colonies/unfinished/extend", json={"rounds": 2}).raise_for_status()
        assert (ended("paused"), ended("unfinished")) == ("verified", "verified")

        api.post("colonies/import?new_id=copy", content=(sample / "mended.anthill").read_bytes()).raise_for_status()
        assert get("colonies/copy/results/patch").text == get("colonies/mended/results/patch").text
        for route in ("colonies/mended", "colonies/quiz", "colonies/city", "prompts/tester"):
            api.delete(route).raise_for_status()
        restored = api.post("admin/restore", content=(sample / "stack.backup").read_bytes()).raise_for_status().json()
        outcomes = {one["source_id"]: one["outcome"] for one in restored["colonies"] if one["outcome"] != "present"}
        assert outcomes == dict.fromkeys(("mended", "quiz", "city"), "restored")
        assert all(problem.startswith("backends, spare") for problem in restored["problems"])  # its port has moved
        assert get("prompts/tester").json()["content"] == "Write few tests."


def test_a_colony_with_no_recorded_address_goes_unasked_only_to_its_own_model_on_a_private_server(sample, model):
    # `model` is the HTTP proxy too, so it would see a call to the public server, and nothing leaves this machine.
    through = dict.fromkeys(("HTTP_PROXY", "http_proxy"), model.url.removesuffix("/v1"))
    with stack_of(sample, model, OPENAI_BASE_URL="http://models.invalid/v1", **through) as stack:

        def change():
            return stack.api.get("colonies/paused/servers").json()["change"]

        stack.api.post("colonies/paused/resume").raise_for_status()
        wait_for(lambda: stack.api.get("colonies/paused/timeline?type=servers.awaited").json()["total"])
        assert "http://models.invalid/v1" in change()["addresses"] and "which served scripted" in change()["detail"]
        stack.api.put("tiers/balanced", json={"backend": "spare", "model": "another"}).raise_for_status()
        assert (change()["addresses"], model.calls) == ([f"{model.url}/spare"], [])
        stack.api.put("tiers/balanced", json={"backend": "spare", "model": "scripted"}).raise_for_status()
        assert wait_for(lambda: stack.api.get("colonies/paused/servers").json()["allowed"]) == [
            {"backend": "spare", "address": f"{model.url}/spare"}
        ]


def test_a_bench_a_sweep_and_their_logs_read(sample):
    [task] = read_suite(sample / "suite.jsonl")
    assert bench.Folder(sample / "bench").conditions().max_tokens == 3000
    assert [record.solved for record in bench.Folder(sample / "bench").records(task).values()] == [True]
    sweep = lab.Folder(sample / "sweep")
    assert [record.slot for record in sweep.records()] == list(sweep.plan().slots())
    verdicts = sorted(scan(log).found.verdict for log in sample.glob("sweep/runs/*.jsonl"))
    assert verdicts == sorted(record.fingerprint.verdict for record in sweep.records())


async def test_its_vectors_are_where_memory_looks_for_them(sample):
    vectors = Vectors(None, sample / "home/vectors")
    collection = Indexes(Embedder(Settings.model_fields["anthill_embedding_model"].default), vectors)._collection
    assert await vectors.run(lambda client: client.count(collection).count) > 0
    await vectors.run(lambda client: client.close())
