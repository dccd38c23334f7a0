"""What holds for every provider."""

import asyncio
import json
import socket
import time
import traceback
from email.utils import formatdate

import pytest
from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill_proxy.failures import Outage, ServerFault
from anthill_proxy.providers.schema import Provider, providers
from anthill_proxy.providers.server import Server
from tests.proxy.providers.replay import CUT, KEY, USAGE, Answer, Stream, ask, call, chunk, error, failure, whole

PING = ": ping\n\n"


def unconnected(url, provider=None, **options):
    """It has no session, so it can reach nothing."""
    return Server(None, url, provider, str, 1, 1, **options)


@pytest.mark.parametrize("name", [name for name, entry in providers().items() if entry.url])
def test_a_paid_service_is_known_by_its_name_or_its_host(name):
    paid = name in ("openai", "openrouter", "dashscope", "gemini", "anthropic")
    url = unconnected(None, name).url
    assert [unconnected(None, name).paid, unconnected(url).paid, unconnected(url, "generic").paid] == [paid] * 3
    assert unconnected(url).provider == (name if paid else "generic")


def test_a_host_is_matched_whole_in_any_spelling():
    assert unconnected("https://API.OpenAI.com.:443").paid
    assert not unconnected("https://api.openai.com.example/v1").paid


@pytest.mark.parametrize(
    ("url", "provider", "said"),
    [
        (None, None, "OPENAI_BASE_URL is not set"),
        (None, "olama", "no provider called 'olama'. Choose from llama.cpp"),
        ("localhost:8080", None, "must be like http://"),
        ("http://host:port", None, "must be like http://"),
    ],
)
def test_a_bad_back_end_is_explained(url, provider, said):
    with pytest.raises(AnthillError, match=said):
        unconnected(url, provider)


@pytest.mark.parametrize(
    "entry",
    [
        {"request": {"drop": ["n"]}},
        {"models": {"x": {"clamp": {"max_tokens": [1, 9]}}}},
        {"window": [{"at": "{api}/models", "read": "data["}]},
        {"window": [{"at": "http://elsewhere.example/", "read": "a"}]},
        {"errors": [{"kind": "overflow", "says": "("}]},
        {"assumed_windwo": 1},
    ],
)
def test_a_bad_entry_is_refused(entry):
    good = {"assumed_window": 1, "assumed_slots": 1}
    Provider(**good)
    with pytest.raises(ValidationError):
        Provider(**good | entry)


@pytest.mark.parametrize("name", list(providers()))
async def test_unknown_fields_pass_both_ways_and_the_reply_limit_always_arrives(replay, name):
    replay.reply = whole(novel=1) | {"timings": {"cache_n": 3}}
    assert await call(replay.server(name), ask(mirostat=2)) == replay.reply
    assert (replay.sent["mirostat"], replay.sent.get("max_tokens") or replay.sent["max_completion_tokens"]) == (2, 50)


async def test_a_whole_answer_becomes_a_stream_that_assembles_to_it(replay):
    tool_call = {"id": "a", "type": "function", "function": {"name": "ls", "arguments": "{}"}}
    original = replay.reply = whole("Hi", "tool_calls", tool_calls=[tool_call]) | {"novel": 1}
    chunks = await call(replay.server(), stream=True)
    assert (chunks[0]["choices"][0]["delta"]["tool_calls"][0]["index"], chunks[-1]["usage"]) == (0, USAGE)
    replay.reply = Stream(*chunks)
    assert await call(replay.server()) == original


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    "parts",
    [
        [],
        [chunk(content="Hal")],
        [chunk(content="Hal"), CUT],
        [chunk(content="Hal"), 'data: {"choices": [{"finish_rea'],
        [chunk(content="Hal"), "data: [DONE]\n\n"],
        [chunk(index=1, content="b"), chunk("stop", content="a"), "data: [DONE]\n\n"],
    ],
)
async def test_a_stream_with_an_unfinished_choice_is_a_failure(replay, parts, stream):
    replay.reply = Stream(*parts)
    fault = await failure(replay.server(), stream=stream)
    assert (type(fault), fault.code, fault.began) == (Outage, "MODEL_DOWN", True)
    assert "broke off its reply" in fault.cause


async def test_a_slow_prompt_is_waited_for_even_after_a_role(replay):
    replay.reply = Stream(chunk(role="assistant", content=""), PING, 0.6, chunk("stop", content="Hi"))
    assert len(await call(replay.server(idle=0.3), stream=True)) == 2


@pytest.mark.parametrize("filler", [PING, chunk(role="assistant"), chunk(content="")])
async def test_only_tokens_keep_a_call_alive(replay, filler):
    replay.reply = Stream(then_for_ever=filler)
    fault = await failure(replay.server(first_token=0.1), stream=True)
    assert (type(fault), fault.code, fault.status, fault.began) == (ServerFault, "MODEL_DOWN", 504, True)
    assert "ANTHILL_MODEL_TIMEOUT" in fault.fix
    replay.reply = Stream(chunk(reasoning_content="Hm"), then_for_ever=filler)
    assert "ANTHILL_MODEL_IDLE_TIMEOUT" in (await failure(replay.server(idle=0.1), stream=True)).fix


async def test_a_slow_caller_is_not_a_silent_server(replay):
    replay.reply = Stream(chunk(content="a"), 0.5, chunk("stop"))
    parts = replay.server(idle=0.4).complete(ask(), stream=True)
    await anext(parts)
    await asyncio.sleep(0.5)
    assert [part async for part in parts] == [chunk("stop")]


@pytest.mark.parametrize("how", ["closed", "cancelled"])
async def test_leaving_hangs_up(replay, how):
    replay.reply = Stream(chunk(content="a"), 60)
    parts = replay.server().complete(ask(), stream=True)
    await anext(parts)
    if how == "closed":
        await parts.aclose()
    else:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(parts), 0.01)
    assert await asyncio.wait_for(replay.hung_up.wait(), 30)


async def test_calls_share_a_connection(replay):
    server = replay.server()
    await call(server)
    await call(server)
    assert len({request.protocol for request in replay.requests}) == 1


@pytest.mark.parametrize(
    ("said", "seconds"), [("7", 7), ("0.5", 0.5), (formatdate(0), 0), ("soon", None), ("nan", None), ("-1", None)]
)
async def test_retry_after(replay, said, seconds):
    replay.reply = error(503, "busy", {"Retry-After": said})
    assert (await failure(replay.server())).retry_after == seconds


async def test_retry_after_a_date(replay):
    replay.reply = error(429, "busy", {"Retry-After": formatdate(time.time() + 3600, usegmt=True)})
    assert 3000 < (await failure(replay.server())).retry_after <= 3600


@pytest.mark.parametrize("body", ["<html>", "[]", "3", {}, {"choices": []}, {"choices": [{"text": "a"}]}, "[" * 9999])
async def test_an_answer_in_another_format_is_not_retried(replay, body):
    replay.reply = Answer(body)
    fault = await failure(replay.server())
    assert (type(fault), "does not answer in OpenAI's format" in fault.cause) == (ServerFault, True)


async def test_text_that_cannot_be_encoded_is_repaired(replay):
    replay.reply = Stream(b'data: {"choices": [{"delta": {"content": "a\\ud83d\xff"}, "finish_reason": "stop"}]}\n\n')
    assert (await call(replay.server()))["choices"][0]["message"]["content"] == "a?\ufffd"


async def test_sizes_are_bounded(replay):
    replay.reply = Stream("data: ", then_for_ever="x" * 2**20)
    assert "more than 4 MiB" in (await failure(replay.server(), stream=True)).cause
    replay.reply = Answer(" " * (32 * 2**20 + 1))
    assert "more than 32 MiB" in (await failure(replay.server())).cause
    replay.reply = Answer("\x1b[31m no\n" * 2**17, 400)
    cause = (await failure(replay.server())).cause
    assert len(cause) < 400 and cause.isprintable()


async def test_the_key_is_in_no_error_or_reply(replay):
    escaped = json.dumps(whole(f"it is {KEY}")).replace("/", "\\/")
    for replay.reply in (whole(f"it is {KEY}"), Answer(escaped), Stream(chunk("stop", content=f"it is {KEY}"))):
        assert (await call(replay.server()))["choices"][0]["message"]["content"] == "it is [key]"
    for replay.reply in (error(401, f"no {KEY}"), error(200, "x" * 270 + KEY), Answer(escaped, 500)):
        assert KEY[:9] not in "".join(traceback.format_exception(await failure(replay.server())))


async def test_a_placeholder_key_does_not_spoil_a_reply(replay):
    replay.reply = whole("Ask me anything")
    assert await call(replay.server(key="anything")) == replay.reply


async def test_the_key_is_read_at_each_call(replay):
    keys = ["first", "", "line\nbreak"]
    server = Server(replay.http, replay.root, None, lambda: keys.pop(0), 30, 30)
    await call(server)
    await call(server)
    assert [request.headers.get("Authorization") for request in replay.requests] == ["Bearer first", None]
    assert (await failure(server)).fix == "Check OPENAI_API_KEY."


async def test_credentials_in_an_address_are_used_and_never_shown(replay):
    url = replay.root.replace("//", "//me:open-sesame@") + "/?token=t0"
    server = Server(replay.http, url, None, str, 30, 30)
    replay.reply = error(401, "open-sesame is wrong")
    assert "sesame" not in str(await failure(server))
    assert server.label == f"The model server at {replay.root}/v1"
    (request,) = replay.requests
    assert (request.headers["Authorization"], request.query_string) == ("Basic bWU6b3Blbi1zZXNhbWU=", "token=t0")


async def test_a_redirect_is_not_followed(replay):
    replay.reply = Answer("", 307, {"Location": "/elsewhere"})
    assert ((await failure(replay.server())).code, len(replay.requests)) == ("MODEL_REFUSED", 1)


@pytest.mark.parametrize(("env", "fix"), [(True, "OPENAI_BASE_URL"), (False, "its url")])
async def test_an_unreachable_server_never_began(http, env, fix):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        server = Server(http, f"http://127.0.0.1:{unheard.getsockname()[1]}", None, str, 30, 30, env=env)
        fault = await failure(server)
        with pytest.raises(Outage, match="is unreachable"):
            await server.discover(None)
    assert (fault.code, fault.began, fault.fix) == ("MODEL_UNREACHABLE", False, f"Start it, or correct {fix}.")
