import asyncio

from aiohttp.test_utils import TestClient, TestServer

from benchmarks.replay import Replay
from tests.harness.model import Reply, in_turn


async def test_only_a_whole_reply_to_the_same_request_is_replayed(model, tmp_path):
    model.script = in_turn(Reply("broken", finish_reason=None), "A" * 40, Reply("cut", "length"), "B" * 40, "C", "D")

    async def ask(client, **fields):
        body = {"messages": [{"role": "user", "content": "Hello"}], "seed": 1, "max_tokens": 50} | fields
        return await (await client.post("/v1/chat/completions", json=body)).text()

    async with TestClient(TestServer(Replay(model.url, tmp_path).app())) as client:
        assert await (await client.get("/props")).json() == model.props
        assert "broken" in await ask(client)
        whole, twin = await asyncio.gather(ask(client), ask(client))
        assert whole == twin and "AAAA" in whole and '"completion_tokens": 10' in whole
    async with TestClient(TestServer(Replay(model.url, tmp_path).app())) as client:
        assert await ask(client, max_tokens=11) == whole
        assert "cut" in await ask(client, max_tokens=5) and "cut" in await ask(client, max_tokens=5)
        assert "BBBB" in await ask(client, seed=2)
        assert await ask(client, seed=None) != await ask(client, seed=None)
        tally = await (await client.get("/replay")).json()
    assert (len(model.calls), tally["recorded"], tally["replayed"]) == (6, 2, 2)
