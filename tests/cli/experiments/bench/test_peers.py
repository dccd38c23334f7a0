import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from anthill_cli.experiments.bench.suites.functions import Mbpp
from benchmarks.peers.relay import Meter, Relay
from benchmarks.peers.report import Record, table
from benchmarks.peers.systems import judge
from tests.harness.stack import write


async def llama(request):
    """A word is a token. It writes up to the limit, but falls silent after two tokens if asked to stall."""
    if request.path == "/props":
        return web.json_response({"total_slots": 2, "default_generation_settings": {"n_ctx": 50}})
    asked = await request.json()
    if request.path == "/apply-template":
        return web.json_response({"prompt": asked["messages"][0]["content"]})
    if request.path == "/tokenize":
        return web.json_response({"tokens": asked["content"].split()})
    if "fail" in json.dumps(asked):
        raise web.HTTPInternalServerError
    if "stall" in json.dumps(asked):
        await (response := web.StreamResponse()).prepare(request)
        await response.write(b'data: {"choices":[{"delta":{"content":"x"}}]}\n\n' * 2)
        await asyncio.Event().wait()
    return web.json_response({"choices": [{"finish_reason": "length"}], "usage": {"completion_tokens": asked["max_tokens"]}})  # fmt: skip


async def test_the_relay_charges_each_run_and_holds_it_to_the_limits():
    (app := web.Application()).add_routes([web.route("*", "/{path:.*}", llama)])
    async with TestServer(app) as upstream:
        relay = Relay(str(upstream.make_url("/v1")), max_tokens=30, max_reply=10)
        relay.meters = meters = {name: Meter() for name in ("spender", "quitter", "verbose", "unlucky")}
        async with TestClient(TestServer(relay.app())) as client:

            async def ask(name, text, **fields):
                return await client.post(f"/{name}/v1/chat/completions", json={"messages": [{"content": text}], **fields})  # fmt: skip

            stalled = await ask("quitter", "please stall now")
            await stalled.content.readline()
            statuses = [(await ask("spender", "a b c d e", max_tokens=limit)).status for limit in (4, 99, None, None)]
            stalled.close()
            assert statuses == [200, 200, 200, 400]
            assert [(await ask("verbose", "a " * 50)).status, (await ask("unlucky", "fail")).status] == [400, 502]
            assert (await client.post("/spender/completion", json={})).status == 404
    assert [(call.prompt, call.written, call.cut_off) for call in meters["spender"].calls] == [(5, 4, True), (5, 10, True), (5, 10, True)]  # fmt: skip
    assert [(meter.tokens, meter.refusal, bool(meter.outage)) for meter in meters.values()] == [(39, "tokens", False), (5, None, False), (0, "window", False), (1, None, True)]  # fmt: skip
    assert 0 < meters["spender"].model_seconds <= meters["spender"].asking_seconds / 2  # it never had the server alone


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(("body", "solved"), [("2 * n", True), ("n * n", False), ("n + n * (n != 2)", False)])
async def test_the_judge_runs_the_hidden_tests_and_the_visible_one_as_it_was(tmp_path, body, solved):
    task = Mbpp(task_id=1, prompt="Double it.", test_list=["assert double(2) == 4", "assert double(7) == 14"]).task()
    write(tmp_path, {"solution.py": f"def double(n):\n    return {body}\n", "test_solution.py": ""})
    assert await judge(task, tmp_path) == solved


def test_the_table_compares_only_tasks_that_every_system_finished():
    def run(solved, tokens):
        counts = {"tokens": tokens, "tokens_to_answer": tokens, "written": 10, "calls": 2, "cut_off": 0}
        return Record(solved=solved, refusal=None, model_seconds=1.5, other_seconds=2, **counts)

    first = {"anthill": run(True, 100), "aider": run(True, 5000), "mini": run(False, 100)}
    second = {"anthill": run(False, 300), "aider": run(True, 1000), "mini": run(False, 100)}
    assert table([first, second, {"anthill": run(True, 9)}]).splitlines()[2:] == [
        "| Anthill | 1 | 1 |  |  | 200 | 10 | 2.0 | 1.5 | 2.0 |",
        "| Aider | 2 | 1 | -50 (-100 to +56) | 0, 1 | 3,000 | 10 | 2.0 | 1.5 | 2.0 |",
        "| mini-swe-agent | 0 | 0 | +50 (-56 to +100) | 1, 0 | 100 | 10 | 2.0 | 1.5 | 2.0 |",
    ]
