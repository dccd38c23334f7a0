"""The proxy's routes, as the operator and as an ant."""

import json
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx2 as httpx
import pytest

from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill_proxy.meter import Meter
from tests.harness.model import Reply, in_turn
from tests.harness.stack import API_KEY, SECRET, wait_for

HELLO = [{"role": "user", "content": "Hello"}]
TOOL_CALL = {
    "id": "chatcmpl-1",
    "choices": [{"message": {"content": None, "tool_calls": [{"id": "a", "extra": 1}]}, "finish_reason": "tool_calls"}],
    "usage": {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42},
    "timings": {"cache_n": 3},
}
WHOLE = Reply(json.dumps(TOOL_CALL), status=203)  # the scripted server streams what has a 200


@pytest.fixture
def proxy(stack):
    with stack.client("proxy") as client:
        client.get("/model")  # as a new colony does, which ends any cooldown that another test left
        yield client


def ask(proxy, **body):
    return proxy.post("/v1/chat/completions", json={"messages": HELLO} | body)


def ask_as_ant(proxy, colony="colony", cap=10_000, parent=None, step=None, **body):
    who = {"colony_id": colony, "ant_id": f"ant-of-{colony}", "turn_id": "turn-1", "commit": "", "actions": []}
    token = GrantSigner(SECRET).sign(Grant(**who, max_total_tokens=cap, parent=parent))
    body = {"messages": HELLO, "max_tokens": 100} | body
    headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": step} if step else {})
    with httpx.Client(base_url=proxy.base_url, headers=headers, timeout=60, trust_env=False) as ant:
        return ant.post("/v1/chat/completions", json=body)


def metric(proxy, name):
    return next(float(line.split()[-1]) for line in proxy.get("/metrics").text.splitlines() if line.startswith(name))


def test_the_operators_fields_and_the_servers_answer_pass_through_whole(proxy, model):
    model.script = in_turn(WHOLE)
    before, tokens = proxy.get("/spend/@operator").json(), metric(proxy, "anthill_model_tokens_total")
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Hello"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "a"}]},
        {"role": "tool", "tool_call_id": "a", "content": "42"},
    ]
    request = {"model": "scripted", "messages": messages, "tools": [{"type": "function"}], "n": 2, "min_p": 0.1}
    assert ask(proxy, **request).json() == TOOL_CALL
    assert model.calls[0].body == request
    assert model.calls[0].headers["Authorization"] == f"Bearer {API_KEY}" and SECRET not in str(model.calls[0].headers)
    assert proxy.get("/spend/@operator").json()["tokens"] == before["tokens"] + 42
    assert metric(proxy, "anthill_model_tokens_total") == tokens + 42


def test_a_step_that_is_asked_for_again_while_it_is_open_is_paid_for_once(proxy, model):
    model.script, colony = in_turn(Reply("Once", seconds=0.5), "Twice"), uuid.uuid4().hex
    with ThreadPoolExecutor() as pool:
        answers = [pool.submit(ask_as_ant, proxy, colony, step="0") for _ in range(2)]
    assert [answer.result().json()["choices"][0]["message"]["content"] for answer in answers] == ["Once"] * 2
    assert len(model.calls) == 1


def test_what_is_refused_never_reaches_the_server(proxy, stack, model):
    def raw(text):
        return proxy.post("/v1/chat/completions", content=text, headers={"Content-Type": "application/json"})

    for refusal, status, word in [
        (ask(stack.client("proxy", secret=None)), 403, "X-Life-Secret"),
        (ask(proxy, model="gpt-4o"), 403, "OPENAI_MODEL_ALLOWLIST"),
        (ask(proxy, n=True), 422, "n: "),
        (ask(proxy, messages=[]), 422, "messages"),
        (ask(proxy, max_tokens=0), 422, "max_tokens"),
        (raw(json.dumps({"messages": HELLO, "temperature": float("nan")})), 422, "not JSON"),
        (raw(json.dumps({"messages": HELLO, "user": "\ud800"})), 422, "not JSON"),
        (ask(proxy, user="x" * 2**22), 413, "4 MiB"),
        (ask_as_ant(proxy, model="gpt-4o"), 403, "MODEL_REFUSED"),
        (ask_as_ant(proxy, max_tokens=None), 422, "MODEL_REFUSED"),
        (ask_as_ant(proxy, n=8), 422, "MODEL_REFUSED"),
    ]:
        assert (refusal.status_code, word in refusal.text) == (status, True), refusal.text
    assert not model.calls


@pytest.mark.parametrize(("status", "passed_on"), [(400, 400), (401, 401), (404, 404), (499, 502)])
def test_a_servers_refusal_keeps_its_status_and_hides_the_key(proxy, model, status, passed_on):
    model.script = in_turn(Reply(f"no, {API_KEY}", status=status))
    refusal = ask(proxy)
    assert (refusal.status_code, refusal.json()["error_code"], len(model.calls)) == (passed_on, "MODEL_REFUSED", 1)
    assert "no, [key]" in refusal.text


def test_projects_spend_their_parents_budget(proxy, model):
    life, first, second = (f"{name}-{uuid.uuid4().hex}" for name in ("life", "first", "second"))
    model.script, parent = in_turn("x" * 4000), {"colony_id": life, "max_total_tokens": 320}
    answers = [ask_as_ant(proxy, child, parent=parent) for child in (first, second, second)]
    assert [answer.status_code for answer in answers] == [200, 200, 402]
    assert (
        "320 tokens" in answers[2].text and life in answers[2].text and answers[2].json()["error_code"] == "OVER_BUDGET"
    )
    assert [proxy.get(f"/spend/{colony}").json()["tokens"] for colony in (first, second, life)] == [101, 101, 202]


def test_an_ant_is_listed_while_it_waits_for_a_retry_or_a_reply(proxy, model):
    seen = threading.Event()
    model.script = lambda call: Reply("busy", status=500) if call.number == 0 else seen.wait(60) and "Hi"
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(ask_as_ant, proxy, "slow")
        for calls in (1, 2):
            wait_for(lambda calls=calls: len(model.calls) >= calls)
            assert proxy.get("/calls").json() == {"ants": ["ant-of-slow"]}
        seen.set()
    assert (answer.result().status_code, proxy.get("/calls").json()) == (200, {"ants": []})


def test_the_allowlist_the_clamp_the_rate_limit_and_the_usage_log(start_proxy, model, tmp_path):
    limits = {"OPENAI_MAX_TOKENS_PER_REQUEST": "64", "OPENAI_RATE_LIMIT_RPM": "3"}
    proxy = start_proxy(OPENAI_MODEL_ALLOWLIST="big, small", **limits)
    listed = proxy.get("/v1/models").json()
    assert listed["models"] == [entry["id"] for entry in listed["data"]] == ["scripted", "big", "small"]
    model.script = in_turn(WHOLE, WHOLE, "Hi there")
    ask(proxy, model="big"), ask(proxy, max_completion_tokens=999), ask_as_ant(proxy)
    sent = [
        (call.body["model"], call.body.get("max_tokens"), call.body.get("max_completion_tokens"))
        for call in model.calls
    ]
    assert sent == [("big", 64, None), ("scripted", 64, None), ("scripted", 64, None)]

    refusal = ask(proxy)
    assert refusal.status_code == 429 and 1 <= int(refusal.headers["Retry-After"]) <= 60
    waiting = ThreadPoolExecutor().submit(ask_as_ant, proxy, "patient")  # it ends with the proxy
    wait_for(lambda: proxy.get("/calls").json()["ants"] == ["ant-of-patient"])
    assert not waiting.done() and len(model.calls) == 3

    log = tmp_path / "proxy_usage.jsonl"
    wait_for(lambda: log.read_text().count("\n") == 3)
    rows = [json.loads(line) for line in log.read_text().splitlines()]
    fields = ("model", "prompt_tokens", "completion_tokens", "total_tokens", "status", "colony_id", "cell_id")
    assert [tuple(row[field] for field in fields) for row in rows] == [
        ("big", 30, 12, 42, 200, None, None),
        ("scripted", 30, 12, 42, 200, None, None),
        ("scripted", 1, 2, 3, 200, "colony", "ant-of-colony"),
    ]
    assert metric(proxy, 'anthill_model_calls_total{outcome="ok"}') == 3


def test_the_breaker_ignores_a_blip_opens_on_an_outage_and_recovers(start_proxy, model):
    proxy = start_proxy(CIRCUIT_BREAKER_THRESHOLD="2", CIRCUIT_BREAKER_COOLDOWN="600", ANTHILL_MODEL_WAIT="0.5")

    def breaker():
        health = proxy.get("/health").json()
        return health["circuit_breaker"], health["consecutive_failures"]

    down = Reply("down", status=500)
    model.script = in_turn(down, down, WHOLE, down)
    assert (ask(proxy).status_code, breaker()) == (200, ("closed", 0))
    assert (ask(proxy).status_code, ask_as_ant(proxy).json()["error_code"]) == (500, "MODEL_DOWN")
    made, refusal = len(model.calls), ask(proxy)
    assert (refusal.status_code, "Retry-After" in refusal.headers, len(model.calls)) == (503, True, made)
    assert (breaker(), metric(proxy, "anthill_model_breaker_open")) == (("open", 2), 1)
    assert proxy.get("/diagnostics").json()["findings"][-1]["name"] == "circuit breaker"

    proxy.get("/model")
    assert (breaker(), ask(proxy).status_code, breaker()) == (("half_open", 2), 500, ("open", 3))

    model.script = in_turn("Back again")
    with ThreadPoolExecutor() as pool:
        held_back = pool.submit(ask_as_ant, proxy)
        wait_for(lambda: proxy.get("/calls").json()["ants"])
        proxy.get("/model")
    assert (held_back.result().status_code, breaker()) == (200, ("closed", 0))


def test_health_needs_neither_the_secret_nor_the_server(proxy, stack, model):
    model.loading_for = 5
    health = stack.client("proxy", secret=None).get("/health").json()
    assert (health["status"], health["service"], health["api_key_set"]) == ("ok", "proxy", True)
    assert (health["models"], model.loading_for) == (["scripted"], 5)


def test_a_server_that_counts_far_less_than_it_was_sent_is_suspected_of_cutting(proxy, model):
    long = [{"role": "user", "content": "word " * 4000}]
    model.script = in_turn("Hi", Reply("Hi", prompt_tokens=1024))
    whole, cut = (ask_as_ant(proxy, "cutter", 10**6, messages=long).json()["route"] for _ in range(2))
    assert not whole and "counted only 1,024 tokens" in cut[0]


def test_a_stream_that_is_slow_to_start_is_kept_alive_and_unbuffered(proxy, model):
    pinged = threading.Event()
    model.script = lambda call: pinged.wait(120) and "Hi"
    with proxy.stream("POST", "/v1/chat/completions", json={"messages": HELLO, "stream": True}) as answer:
        lines = filter(None, answer.iter_lines())
        first = next(lines)
        pinged.set()
        assert (first, list(lines)[-1]) == (": ping", "data: [DONE]")
    assert (answer.headers["x-accel-buffering"], answer.headers["cache-control"]) == ("no", "no-cache")


@pytest.mark.parametrize(
    ("delta", "written", "thought"),
    [({"reasoning": "Hm."}, 1, True), ({"content": "def"}, 500, True), ({"content": "def add"}, 2, False)],
)
def test_thinking_that_cut_a_reply_off_is_known_without_tags(delta, written, thought):
    (meter := Meter()).see({"choices": [{"delta": delta, "finish_reason": "length"}]})
    assert meter.was_cut_in_thought(written) == thought
