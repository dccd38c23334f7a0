"""Several back ends behind one proxy."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import yaml

from tests.harness.model import Reply, ScriptedModel, in_turn
from tests.harness.projects import FIX, WRONG
from tests.harness.stack import API_KEY, Stack, git, wait_for

CASTES = """\
castes:
  coder:
    prompt: Write plain code.
    tier: light
    temperature: 0.25
    tools: [read]
    max_reply_tokens: 99
    escalate_to: heavy
    escalate_after: 2
teams:
  mine: {castes: [coder], ants: 1}
"""


@pytest.fixture
def other():
    with closing(ScriptedModel()) as server:
        server.script = in_turn("From the other")
        yield server


def ask(proxy, text="Hello", **body):
    return proxy.post("/v1/chat/completions", json={"messages": [{"role": "user", "content": text}]} | body)


def models_file(tmp_path, **plan):
    (tmp_path / "models.yaml").write_text(yaml.safe_dump(plan))
    return str(tmp_path / "models.yaml")


def test_prefixes_slots_failover_and_paid_back_ends(start_proxy, model, other, tmp_path):
    backends = {"other": {"url": other.url, "slots": 1}, "cloud": {"url": other.url, "provider": "openai"}}
    models = {
        "pair": {"backends": {"default": "scripted", "other": "second"}, "failover": "dear"},
        "dear": {"backends": ["cloud"]},
    }
    file = models_file(tmp_path, backends=backends, models=models)
    proxy = start_proxy(
        ANTHILL_MODELS=file, ANTHILL_MODEL_SLOTS="1", ANTHILL_MODEL_WAIT="0", CIRCUIT_BREAKER_THRESHOLD="2"
    )

    prefixes = [f"Goal {number} " + "x" * 2000 for number in range(12)]
    for ending in "ab":
        for prefix in prefixes:
            ask(proxy, prefix + ending, model="pair").raise_for_status()
    here, there = ({call.prompt[:-1] for call in server.calls} for server in (model, other))
    assert here and there and not here & there
    assert {call.body["model"] for call in other.calls} == {"second"} and API_KEY not in str(other.calls[0].headers)

    model.script = other.script = in_turn(Reply("Slowly", seconds=0.1))
    with ThreadPoolExecutor(6) as pool:
        assert {answer.status_code for answer in pool.map(lambda _: ask(proxy, model="pair"), range(6))} == {200}
    assert (model.most_busy, other.most_busy) == (1, 1)

    model.script, tried = in_turn(Reply("down", status=500)), len(model.calls)
    assert {ask(proxy, min(here), model="pair").status_code for _ in range(4)} == {200}
    assert len(model.calls) == tried + 2  # and then its breaker was open
    wait_for(lambda: '"failover"' in (tmp_path / "proxy_usage.jsonl").read_text().replace(" ", ""))

    other.script = in_turn(Reply("down", status=500))
    assert (ask(proxy, model="pair").status_code, ask(proxy, model="dear").status_code) == (500, 403)
    assert "dear" not in {call.body["model"] for call in other.calls}


def test_a_failover_that_cannot_be_afforded_or_is_on_the_same_server(start_proxy, model, other, tmp_path):
    models = {
        "free": {"price": {"input": 0, "output": 0}, "failover": "dear"},
        "dear": {"backends": ["cloud"], "price": {"input": 1, "output": 1}},
        "gone": {"price": {"input": 0, "output": 0}, "failover": "free"},
    }
    backends = {"cloud": {"url": other.url, "provider": "openai", "allow_paid": True}}
    proxy = start_proxy(ANTHILL_MODELS=models_file(tmp_path, backends=backends, models=models), ANTHILL_DAY_MAX_USD="0")
    refused_in_a_200 = Reply('{"error": {"code": 429}}', status=203)
    model.script = in_turn(refused_in_a_200, "Hi there", Reply("no such model", status=404), "Hi there")
    assert [ask(proxy, model=name).status_code for name in ("free", "gone")] == [200, 200]
    assert ([call.body["model"] for call in model.calls], other.calls) == (["free", "free", "gone", "free"], [])
    assert proxy.get("/spend/@operator?settled=true").json()["tokens"] == 6


def test_retry_after_is_waited_out_or_passed_on(start_proxy, model):
    proxy, arrivals = start_proxy(ANTHILL_MODEL_WAIT="5"), []
    busy = [Reply("busy", status=429, headers={"Retry-After": seconds}) for seconds in ("1", "600")]
    model.script = lambda call: arrivals.append(time.monotonic()) or [busy[0], "Hi", busy[1]][call.number]
    assert ask(proxy).status_code == 200 and arrivals[1] - arrivals[0] >= 1
    for refusal in (ask(proxy), ask(proxy)):
        assert (refusal.status_code, len(model.calls)) == (429, 3) and 500 < int(refusal.headers["Retry-After"]) <= 600


def test_a_prompt_is_never_sent_to_be_cut_and_a_reply_is_shortened_to_fit(start_proxy, model, other, tmp_path):
    backends = {"ollama": {"url": other.url, "provider": "ollama", "window": 1024}}
    proxy = start_proxy(
        ANTHILL_MODELS=models_file(tmp_path, backends=backends, models={"cuts": {"backends": ["ollama"]}}),
        ANTHILL_MODEL_PROVIDER="vllm",
    )
    assert (ask(proxy, "word " * 1000, model="cuts").json()["error_code"], other.calls) == ("OVERFLOW", [])
    assert ask(proxy, "word " * 400, model="cuts").status_code == 200 and other.calls[0].body["max_tokens"] < 624

    full = "This model's maximum context length is 2048 tokens. However, you requested 2000 output tokens and your prompt contains at least 49 input tokens."
    model.script = in_turn(Reply(json.dumps({"error": {"message": full}}), status=400), "Hi")
    assert ask(proxy, "word " * 1000, max_tokens=2000).status_code == 200
    assert 900 < model.calls[1].body["max_tokens"] <= 1048


def test_a_users_caste_escalates_and_is_refined_and_a_key_is_set_while_it_is_up(model, other, tmp_path, calc):
    key = "sk-set-while-it-runs"
    tiers = {"light": "default", "balanced": "big", "heavy": {"model": "big", "refine_with": "big"}}
    (castes := tmp_path / "castes.yaml").write_text(CASTES)
    models = {"big": {"backends": {"cloud": "scripted"}, "price": {"input": 1, "output": 2}}}
    file = models_file(
        tmp_path,
        backends={"cloud": {"url": other.url, "provider": "openrouter", "allow_paid": True}},
        models=models,
        tiers=tiers,
    )
    model.script, other.script = in_turn(WRONG), in_turn(Reply(f"Bad key {key}", status=500), WRONG, FIX)
    with Stack(tmp_path, model.url, ANTHILL_MODELS=file, ANTHILL_CASTES=str(castes)) as stack:
        setting = stack.spawn("models", "--set-key", "cloud", "--json", stdin=True)
        listed = json.loads(setting.communicate(f"{key}\n", timeout=120)[0])
        assert [(row["model"], row["status"], row["key_set"], row["usd_per_million"]) for row in listed["models"]] == [
            ("default", "ok", True, None),
            ("big", "ok", True, [1, 2]),
        ]
        run = stack.build(calc, "--ants", "1")
        assert (run["status"], len(model.calls), len(other.calls)) == ("verified", 2, 3), run
        assert "a + b" in git(calc, "show", f"{run['branch']}:calc.py") and "a * b" in other.calls[2].prompt
        assert other.calls[0].headers["Authorization"] == f"Bearer {key}"
        assert stack.events(run, "turn.ended")[-1]["route"] == [
            "escalated from default to big, after 2 attempts",
            "drafted by big, refined by big",
        ]
        assert "escalated" in run.stderr and "cloud" in stack.command("models").stdout
        assert [call.body["temperature"] for call in model.calls] == [0, 0.25]
        assert {(call.body["messages"][0]["content"], call.body["max_tokens"]) for call in model.calls} == {
            ("Write plain code.", 99)
        }
        a_colony_outlives_its_team_in_the_file(stack, model, calc, castes)
    holders = [path for path in stack.home.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]
    assert [(path.name, path.stat().st_mode & 0o777) for path in holders] == [("keys.json", 0o600)]


def a_colony_outlives_its_team_in_the_file(stack, model, calc, castes):
    model.reset()
    changed = threading.Event()
    model.script = lambda call: changed.wait(60) and in_turn("RUN echo hello", "(", FIX)(call)
    running = stack.begin(calc, "--team", "mine")
    wait_for(lambda: model.calls or running.poll() is not None)
    castes.write_text("castes: {coder: {prompt: Write bold code.}}")
    stack.service("anthill_kernel").kill()
    changed.set()
    run = stack.finish(running)
    assert (run["status"], len(stack.events(run, "team.formed"))) == ("verified", 1), run
    assert model.calls[1].prompt.endswith("Refused: RUN is not among your tools. You may use READ.")
    assert [call.prompt.partition("\n")[0] for call in model.calls] == [*["Write plain code."] * 2, "Write bold code."]
