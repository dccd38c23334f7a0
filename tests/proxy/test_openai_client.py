"""The official client, unchanged, against the proxy."""

import asyncio
import json
import uuid

import openai
import pytest

from anthill.contracts.turn.grants import Grant, GrantSigner
from tests.harness.model import Reply, in_turn
from tests.harness.stack import SECRET, wait_for

HELLO = [{"role": "user", "content": "Hello"}]
CALL = {
    "index": 0,
    "id": "a",
    "type": "function",
    "function": {"name": "add", "arguments": "{}"},
    "extra_content": {"google": {"thought_signature": "s"}},
}


@pytest.fixture
def client(stack):
    with stack.client("proxy") as proxy, openai.OpenAI(base_url=f"{proxy.base_url}/v1", api_key=SECRET) as client:
        proxy.get("/model")
        yield client


def test_models_choices_tools_schemas_and_unknown_fields(client, model):
    assert [found.id for found in client.models.list()] == [client.models.retrieve("scripted").id] == ["scripted"]
    choices = [
        {"index": index, "message": {"role": "assistant", "tool_calls": [CALL]}, "finish_reason": "tool_calls"}
        for index in (0, 1)
    ]
    model.script = in_turn(Reply(json.dumps({"choices": choices, "timings": {"cache_n": 3}}), status=203))
    asked = {
        "n": 2,
        "tools": [{"type": "function", "function": {"name": "add"}}],
        "response_format": {"type": "json_object"},
    }
    answer = client.chat.completions.create(model="light", messages=HELLO, extra_body={"min_p": 0.1}, **asked)
    assert model.calls[0].body == {"model": "scripted", "messages": HELLO, "min_p": 0.1, **asked}
    assert (len(answer.choices), answer.timings) == (2, {"cache_n": 3})
    assert answer.choices[1].message.tool_calls[0].extra_content == CALL["extra_content"]


@pytest.mark.parametrize("with_usage", [False, True])
def test_a_stream_has_usage_only_if_it_was_asked_for(client, model, with_usage):
    model.script = in_turn("Hi there")
    chunks = list(
        client.chat.completions.create(
            model="scripted", messages=HELLO, stream=True, stream_options={"include_usage": with_usage}
        )
    )
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices) == "Hi there"
    assert [chunk.usage.completion_tokens for chunk in chunks if not chunk.choices] == [2] * with_usage


def test_a_stream_that_is_cut_is_an_error_and_is_not_repeated(client, model):
    model.script = in_turn(Reply("Hi", finish_reason=None))
    with pytest.raises(openai.APIError, match="broke off"):
        list(client.chat.completions.create(model="scripted", messages=HELLO, stream=True))
    assert len(model.calls) == 1


def test_neither_we_nor_the_client_retry_a_bill_or_a_budget(client, model):
    model.script = in_turn(Reply('{"error": {"type": "insufficient_quota"}}', status=429))
    with pytest.raises(openai.APIStatusError) as billed:
        client.chat.completions.create(model="scripted", messages=HELLO, stream=True)
    who = {"colony_id": uuid.uuid4().hex, "ant_id": "a", "turn_id": "t", "commit": "", "actions": []}
    poor = client.with_options(api_key=GrantSigner(SECRET).sign(Grant(**who, max_total_tokens=10)))
    with pytest.raises(openai.APIStatusError) as refused:
        poor.chat.completions.create(model="scripted", messages=HELLO, max_tokens=100)
    assert (billed.value.code, refused.value.code, len(model.calls)) == ("MODEL_BILLING", "OVER_BUDGET", 1)
    assert (refused.value.status_code, refused.value.request.headers["x-stainless-retry-count"]) == (402, "0")


@pytest.mark.parametrize("stream", [False, True])
async def test_a_caller_that_goes_away_takes_its_call_with_it(client, model, stream):
    model.script = in_turn(Reply(seconds=600))
    async with openai.AsyncOpenAI(base_url=client.base_url, api_key=SECRET) as caller:
        asking = asyncio.create_task(caller.chat.completions.create(model="scripted", messages=HELLO, stream=stream))
        (call,) = await asyncio.to_thread(wait_for, lambda: model.calls)
        asking.cancel()
        await asyncio.to_thread(wait_for, lambda: call.hung_up)
