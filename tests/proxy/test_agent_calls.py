"""An agent's calls: from the cell's client, through a real proxy, to a server that plays back streams."""

import asyncio
import json
import uuid

import pytest
import yaml

from anthill.base.errors import AnthillError
from anthill.clients.http import open_http
from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill.contracts.turn.models import Message
from anthill.store.redis import connect
from anthill_cells.model import ModelClient
from tests.harness.stack import SECRET
from tests.proxy.providers.replay import CUT, Stream, chunk, error, listing

TOOLS = [{"type": "function", "function": {"name": "read", "parameters": {"type": "object"}}}]
GOAL = [Message(role="user", content="Fix it")]
PROPS = {"total_slots": 2, "default_generation_settings": {"n_ctx": 131072}}
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}


def used(prompt, written=5):
    return {"choices": [], "usage": {"prompt_tokens": prompt, "completion_tokens": written}}


def part(name=None, arguments="", **fields):
    return chunk(tool_calls=[{"function": {"name": name, "arguments": arguments}} | fields])


def reads(path="a.py", prompt=100, written=5):
    return Stream(part("read", json.dumps({"path": path})), chunk("tool_calls"), used(prompt, written))


def answered(reply, text="x = 1"):
    return [
        reply.message,
        *(Message(role="tool", content=text, tool_call_id=c["id"]) for c in reply.message.tool_calls),
    ]


class Agent:
    def __init__(self, http, proxy):
        self.http, self.proxy, self.colony, self.grant = http, proxy, uuid.uuid4().hex, {}

    async def ask(self, step, messages=GOAL, **options):
        who = {"colony_id": self.colony, "ant_id": "a", "turn_id": "t", "commit": "", "actions": []}
        grant = Grant(**who | {"max_total_tokens": 10**7, "conversation": "c"} | self.grant)
        client = ModelClient(self.http, str(self.proxy.base_url).rstrip("/"), GrantSigner(SECRET).sign(grant))
        return await client.complete(step, messages, **{"tools": TOOLS, "max_tokens": 32768} | options)

    async def refused(self, *arguments, **options):
        with pytest.raises(AnthillError) as raised:
            await self.ask(*arguments, **options)
        return raised.value.code

    async def get(self, path):
        return (await asyncio.to_thread(self.proxy.get, path)).json()

    async def spend(self):
        return await self.get(f"/spend/{self.colony}")


@pytest.fixture
async def start(start_proxy, replay, tmp_path):
    replay.pages = {"/v1/models": listing("scripted"), "/props": PROPS}
    async with open_http() as http:

        def start(plan=None, **settings):
            (tmp_path / "models.yaml").write_text(yaml.safe_dump(plan or {}))
            settings |= {"OPENAI_BASE_URL": f"{replay.root}/v1", "ANTHILL_MODELS": str(tmp_path / "models.yaml")}
            return Agent(http, start_proxy(**settings))

        yield start


async def test_calls_and_a_providers_fields_come_back_whole_and_go_out_unchanged(start, replay):
    agent = start({"tiers": {"balanced": {"model": "default", "refine_with": "default"}}})

    def detail(**fields):
        return [{"type": "reasoning.text", "index": 0, "format": "x"} | fields]

    replay.reply = Stream(
        chunk(role="assistant", reasoning="Hm", reasoning_content="Hm", reasoning_details=detail(text="Hm")),
        chunk(reasoning=", é", reasoning_content=", é", reasoning_details=detail(text=", é", signature="s")),
        chunk(content="Both.\r\n"),
        part("read", '{"path":', id="one", **SIGNED),
        part(None, ' "é.py"}'),
        part("read", "{}"),
        part("bash", '{ "command":"ls" }', id="three"),
        chunk("stop"),
        used(100),
    )
    reply = await agent.ask("step é/1")
    await agent.ask(2, GOAL + answered(reply))
    made_up = reply.message.tool_calls[1]["id"]
    assert len(made_up) == 9
    assert replay.sent["messages"][1] == {
        "role": "assistant",
        "content": "Both.\r\n",
        "reasoning": "Hm, é",
        "reasoning_content": "Hm, é",
        "reasoning_details": detail(text="Hm, é", signature="s"),
        "tool_calls": [
            {"id": "one", "type": "function", "function": {"name": "read", "arguments": '{"path": "é.py"}'}} | SIGNED,
            {"id": made_up, "type": "function", "function": {"name": "read", "arguments": "{}"}},
            {"id": "three", "type": "function", "function": {"name": "bash", "arguments": '{ "command":"ls" }'}},
        ],
    }
    assert (replay.sent["tools"], replay.sent["stream"], reply.prompt_tokens, reply.route) == (TOOLS, True, 100, ())

    await agent.ask(3, tools=None)  # calls written as text are no draft either
    assert len(replay.posted) == 3

    # The JSON around 20,000 pieces is longer than the limit on a reply's text.
    padded = part(None, "word ", index=0, type="function", id="call_" + "0" * 64)
    pieces = f"data: {json.dumps(padded)}\n\n" * 20_000
    replay.reply = Stream(part("write", '{"content": "', index=0), pieces, part(None, '"}', index=0), chunk("stop"))
    before, long = await agent.spend(), await agent.ask(4)
    assert json.loads(long.message.tool_calls[0]["function"]["arguments"]) == {"content": "word " * 20_000}
    assert not long.cut_off and 20_000 < (await agent.spend())["tokens"] - before["tokens"] < 20_200


async def test_a_finished_call_is_never_paid_again_and_old_replies_are_dropped(start, replay, redis_url):
    agent, messages = start(), list(GOAL)
    replay.reply = lambda body: reads(f"{len(replay.posted)}.py", prompt=50_000)
    for step in range(12):
        messages += answered(last := await agent.ask(step, messages), "x" * 20_000)
    agent.proxy.process.kill()
    agent.proxy = start().proxy
    assert await agent.ask("11", [*GOAL, Message(role="user", content="Use tabs")]) == last
    assert (len(replay.posted), (await agent.spend())["tokens"]) == (12, 12 * 50_005)

    agent.grant = {"turn_id": "next", "max_total_tokens": 12 * 50_005 + 75_000}  # the prompt has 240,000 bytes
    assert await agent.ask(11, messages) != last
    async with connect(redis_url) as redis:
        kept = await redis.keys(f"anthill:reply:{agent.colony}:[^@]*")
        assert sorted(key.split(":", 3)[3] for key in kept) == ["next:11", "t:10", "t:11", "t:9"]
        agent.proxy.delete(f"/spend/{agent.colony}").raise_for_status()
        assert await redis.keys(f"*{agent.colony}*") == []

    assert await agent.ask("k" * 200 + "1") != await agent.ask("k" * 200 + "2")


async def test_a_reply_is_shortened_to_the_budget_and_the_cap_is_never_passed(start, replay):
    agent = start()
    agent.grant, messages = {"max_total_tokens": 80_000}, [Message(role="user", content="word " * 9000)]
    replay.reply = reads(prompt=9000)
    messages += answered(await agent.ask(0, messages), "word " * 8000)
    assert replay.sent["max_tokens"] == 32768

    # The worst case: what was added has a token for each byte, and the model writes all that it may.
    replay.reply = lambda body: reads(prompt=9000 + 40_000, written=body["max_tokens"])
    messages += answered(await agent.ask(1, messages))
    spent = (await agent.spend())["tokens"]
    assert 20_000 < replay.sent["max_tokens"] < 22_000 and 79_000 < spent <= 80_000

    agent.grant = {"max_total_tokens": spent + 49_000 + 1500}  # enough for a few hundred tokens of reply
    assert (await agent.refused(2, messages), len(replay.posted)) == ("OVER_BUDGET", 2)


async def test_a_reply_is_shortened_to_the_models_own_limit(start, replay):
    replay.pages["/v1/models"] = listing("scripted", top_provider={"max_completion_tokens": 16000})
    agent, refusal = start(ANTHILL_MODEL_PROVIDER="openrouter"), error(400, "Range of max_tokens should be [1, 8192]")
    replay.reply = lambda body: refusal if body["max_tokens"] > 8192 else reads()
    await agent.ask(0), await agent.ask(1)
    assert [body["max_tokens"] for body in replay.posted] == [16000, 8192, 8192]
    assert len({body["session_id"] for body in replay.posted}) == 1 and (await agent.spend())["tokens"] == 210


async def test_failures_over_tools_reach_the_cell_and_only_outages_fail_over(start, replay, model):
    plan = {"backends": {"spare": {"url": model.url}}, "models": {"spare": {"backends": ["spare"]}}}
    plan["models"]["default"] = {"failover": "spare", "mode": "agent"}
    replay.pages["/props"] = PROPS | {"build_info": "b", "chat_template_caps": {"supports_tools": False}}
    replay.pages["/v1/models"] = listing("scripted", meta={"n_params": 27 * 10**9})
    agent = start(plan, CIRCUIT_BREAKER_THRESHOLD="1")
    assert {"tools": False, "parameters": 27 * 10**9, "mode": "agent"}.items() <= (await agent.get("/model")).items()

    malformed = error(500, "The model produced output that does not match the expected peg-native format", code=500)
    for replay.reply in (malformed, Stream(part("read", "{"), malformed.body)):
        assert await agent.refused(0) == "MALFORMED_CALL"
    spend = await agent.spend()
    assert (spend["model_calls"], model.calls) == (2, []) and 0 < spend["tokens"] < 200
    agent.grant, replay.reply = {"pinned": True}, error(500, "tools param requires --jinja flag")
    assert (await agent.refused(0), await agent.spend()) == ("NO_TOOLS", spend)
    assert (await agent.get("/health"))["consecutive_failures"] == 0

    replies = iter([Stream(part("read", '{"path": "lost'), CUT), reads("kept.py")])
    replay.reply = lambda _: next(replies)
    assert [call["function"]["arguments"] for call in (await agent.ask(0)).message.tool_calls] == [
        '{"path": "kept.py"}'
    ]
    assert "chat_template_kwargs" not in replay.sent  # it thinks as its server has it

    agent.grant, replay.reply = {}, Stream(part("read", '{"path": "lost'), CUT)
    reply = await agent.ask(1)
    assert (reply.message.tool_calls, reply.text) == ([], "I have nothing to say.")
    assert reply.route[0].startswith("failed over to spare") and model.calls[0].body["tools"] == TOOLS


async def test_the_live_reply_shows_thinking_and_calls(start, replay):
    agent = start({"models": {"default": {"thinking": False}}}, ANTHILL_MODEL_PROVIDER="llama.cpp")
    written = chunk(reasoning_content="H"), chunk(reasoning_content="m"), chunk(content="Both")
    replay.reply = Stream(*written, part("read", "{}", index=0), part("bash", '{"comm', index=1), 60)
    call = asyncio.create_task(agent.ask(0))
    async with asyncio.timeout(30):
        while "comm" not in (live := await agent.get(f"/calls/{agent.colony}/t"))["text"]:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    call.cancel()
    assert live == {"state": "writing", "text": 'Hm\nBoth\nread {}\nbash {"comm'}
    assert replay.sent["chat_template_kwargs"] == {"enable_thinking": False}
