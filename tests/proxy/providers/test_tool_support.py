"""What servers say of a model's tools and size, and how they fail an agent's call. The wordings are from llama.cpp's
source, and from users' reports on the other servers."""

import pytest

from anthill_proxy.failures import Outage
from tests.proxy.providers.replay import CUT, Answer, Stream, ask, call, chunk, error, failure, listing

CAPS = {"supports_tools": True, "supports_tool_calls": True}
LOW = {"enable_thinking": True, "reasoning_effort": "low"}
OLLAMA = {"/v1/models": listing("m:latest", "other"), "/api/ps": {"models": []}}
SHOWN = {"capabilities": ["completion", "tools"], "model_info": {"general.parameter_count": 27_781_427_952}}


def llama(**props):
    return {"/v1/models": listing("x-7b.gguf", meta={"n_params": 3_075_098_624}), "/props": {"build_info": "b"} | props}


def studio(key, loaded, **facts):
    other = {"key": "other", "loaded_instances": [], "capabilities": {"trained_for_tool_use": False}}
    return {"/api/v1/models": {"models": [other, {"key": key, "loaded_instances": loaded} | facts]}}


@pytest.mark.parametrize(
    ("provider", "pages", "tools", "parameters"),
    [
        (None, llama(chat_template_caps=CAPS), True, 3_075_098_624),
        (None, llama(chat_template_caps=CAPS | {"supports_tool_calls": False}), False, 3_075_098_624),
        (None, llama(), None, 3_075_098_624),
        (None, OLLAMA | {"/api/show": SHOWN}, True, 27_781_427_952),
        (None, OLLAMA | {"/api/show": {"capabilities": ["completion"], "details": {"parameter_size": "494.03M"}}}, False, 494_030_000),
        (None, OLLAMA | {"/api/show": {"capabilities": 7, "model_info": {"general.parameter_count": True}}}, None, None),
        (None, OLLAMA, None, None),
        (None, studio("m", [], params_string="9B", capabilities={"trained_for_tool_use": True}), True, 9 * 10**9),
        (None, studio("a/b", [{"id": "m"}], params_string=None, capabilities={"trained_for_tool_use": True}), True, None),
        (None, {"/api/v0/models": listing("m", compatibility_type="gguf", capabilities=["tool_use"])}, True, None),
        ("openrouter", {"/v1/models": listing("m", supported_parameters=["seed", "tools"])}, True, None),
        ("openrouter", {"/v1/models": listing("m", supported_parameters=["seed"])}, False, None),
        (None, {"/props": {"chat_template_caps": CAPS}}, True, None),
        (None, {"/props": {"chat_template_caps": dict.fromkeys(CAPS, "yes")}}, None, None),
    ],
)  # fmt: skip
async def test_tools_and_size_are_what_the_server_says(replay, provider, pages, tools, parameters):
    replay.pages = pages
    info = await replay.server(provider).discover("m")
    assert (info.tools, info.parameters) == (tools, parameters)
    assert replay.posted == [{"model": "m"}] * ("/api/ps" in pages)


@pytest.mark.parametrize(
    ("name", "millions"),
    [
        ("qwen2.5-coder:7b", 7000),
        ("Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF:Q4_K_M", 1500),
        ("Qwen3.6-35B-A3B", 35_000),
        ("mlx-community/Mixtral-8x7B-4bit", 56_000),
        ("gemma-3n-E4B-it", 4000),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", 135),
        (r"C:\70b\llama_3_8b.gguf", 8000),
        ("glm-1m-9b", 9000),
        ("claude-sonnet-4-1m", None),
        ("gpt-5-mini", None),
        ("tuned-5f3b", None),
    ],
)
async def test_otherwise_the_size_is_in_the_name(replay, name, millions):
    assert (await replay.discovered(name))[1].parameters == (millions and millions * 10**6)


@pytest.mark.parametrize(
    ("provider", "status", "said", "code"),
    [
        ("llama.cpp", 500, "tools param requires --jinja flag", "NO_TOOLS"),
        ("vllm", 400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set', "NO_TOOLS"),
        ("ollama", 400, "library/gemma3:4b does not support tools", "NO_TOOLS"),
        ("openrouter", 404, "No endpoints found that support tool use.", "NO_TOOLS"),
        ("openai", 400, "Unsupported parameter: 'tools' is not supported with this model.", "NO_TOOLS"),
        ("openai", 400, "Function tools with reasoning_effort are not supported for x in /v1/chat/completions.", "NO_TOOLS"),
        ("gemini", 400, "Function calling is not enabled for models/gemma-3-4b-it", "NO_TOOLS"),
        ("llama.cpp", 500, "The model produced output that does not match the expected peg-native format", "MALFORMED_CALL"),
        ("llama.cpp", 500, "Failed to parse input at pos 9: <tool_call>context length does not support tools", "MALFORMED_CALL"),
        ("ollama", 500, "error parsing tool call: raw='{\"a\":]', err=", "MALFORMED_CALL"),
        ("ollama", 500, "XML syntax error on line 8: element <function> closed by </parameter>", "MALFORMED_CALL"),
        ("ollama", 500, "EOF", "MALFORMED_CALL"),
        ("llama.cpp", 500, "Jinja Exception: No user query found in messages.", "MODEL_REFUSED"),
        ("openai", 400, "Invalid schema for function 'read' in tools[0].", "MODEL_REFUSED"),
        ("ollama", 500, "model runner has unexpectedly stopped: unexpected EOF", "MODEL_DOWN"),
        ("llama.cpp", 400, "the request exceeds the available context size", "OVERFLOW"),
    ],
)  # fmt: skip
async def test_a_failure_over_tools_is_no_outage(replay, provider, status, said, code):
    refusal = error(status, said, code=status)
    for replay.reply in (refusal, Stream(chunk(content="I will"), refusal.body)):
        fault = await failure(replay.server(provider), stream=True, agent=True)
        assert (fault.code, isinstance(fault, Outage)) == (code, code == "MODEL_DOWN")
        assert (await failure(replay.server(provider), stream=True)).code not in ("NO_TOOLS", "MALFORMED_CALL")


@pytest.mark.parametrize(
    ("provider", "ending", "code"),
    [
        ("ollama", "data: [DONE]\n\n", "MALFORMED_CALL"),
        ("ollama", "", "MALFORMED_CALL"),
        ("ollama", CUT, "MODEL_DOWN"),
        ("vllm", "", "MODEL_DOWN"),
        ("openrouter", {"choices": [{"finish_reason": "error", "native_finish_reason": "MALFORMED_FUNCTION_CALL"}]}, "MALFORMED_CALL"),
    ],
)  # fmt: skip
async def test_an_unfinished_stream_is_a_bad_call_only_where_the_server_ends_one_so(replay, provider, ending, code):
    replay.reply = Stream(chunk(reasoning="Hm"), ending)
    assert (await failure(replay.server(provider), stream=True, agent=True)).code == code


@pytest.mark.parametrize(
    "said",
    [
        "max_tokens is too large: 32768. This model supports at most 8192 completion tokens, whereas you provided 32768.",
        "Range of max_tokens should be [1, 8192]",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "max_tokens: 32768 > 8192, which is the maximum allowed number of output tokens",
        "`max_tokens` must be less than or equal to `8192`, the maximum value is less than the `context_window`",
    ],
)
async def test_a_refused_reply_limit_gives_the_models_own(replay, said):
    replay.reply = Answer({"error": {"message": said}}, 400)
    assert (await failure(replay.server(), agent=True)).max_reply == 8192


async def test_an_agents_model_may_be_silent_for_as_long_as_its_reply_could_take(replay):
    server, long = replay.server(first_token=0.1, idle=0.05), ask(max_tokens=8192 * 300)
    replay.reply = Stream(0.2, chunk(content="I will"), 0.2, chunk("stop", content=" write"))
    assert len(await call(server, long, stream=True, agent=True)) == 2
    assert (await failure(server, long, stream=True)).status == 504
    replay.reply = Stream(chunk(content="I will"), 60)
    assert "raise ANTHILL_MODEL_TIMEOUT" in (await failure(server, stream=True, agent=True)).fix


@pytest.mark.parametrize(
    ("provider", "given", "sent"),
    [
        ("llama.cpp", ["reasoning_content"], ["reasoning_content"]),
        ("llama.cpp", ["reasoning", "reasoning_details"], ["reasoning_content"]),
        ("ollama", ["reasoning_content"], ["reasoning"]),
        ("vllm", ["reasoning", "reasoning_content"], ["reasoning", "reasoning_content"]),
        ("dashscope", ["reasoning"], ["reasoning_content"]),
        ("openrouter", ["reasoning", "reasoning_details"], ["reasoning", "reasoning_details"]),
        ("generic", ["reasoning_content"], ["reasoning_content"]),
        ("openai", ["reasoning_content", "reasoning_details"], []),
    ],
)
async def test_reasoning_goes_back_under_the_name_that_the_server_reads(replay, provider, given, sent):
    reply = {"role": "assistant", "content": "", "tool_calls": [{"id": "a"}]}
    await call(replay.server(provider), body := ask(messages=[reply | dict.fromkeys(given, "Hm")]))
    assert replay.sent["messages"] == [reply | dict.fromkeys(sent, "Hm")]
    assert body["messages"] == [reply | dict.fromkeys(given, "Hm")]


async def test_gemini_gets_no_seed_and_a_signature_on_each_replys_first_call(replay):
    def signed(signature):
        return {"id": "a", "extra_content": {"google": {"thought_signature": signature}}}

    replies = [{"role": "assistant", "tool_calls": [first, {"id": "b"}]} for first in (signed("c2ln"), {"id": "a"})]
    await call(replay.server("gemini"), ask("gemini-3-pro", messages=replies, seed=1))
    expected = [[signed(signature), {"id": "b"}] for signature in ("c2ln", "skip_thought_signature_validator")]
    assert [reply["tool_calls"] for reply in replay.sent["messages"]] == expected and "seed" not in replay.sent


@pytest.mark.parametrize(
    ("provider", "model", "field", "with_tools", "without"),
    [
        ("openai", "gpt-5.4-mini", "reasoning_effort", "none", "low"),
        ("openai", "gpt-5.2", "reasoning_effort", "low", "low"),
        ("dashscope", "qwen3-max", "parallel_tool_calls", True, None),
        ("openrouter", "anthropic/claude-sonnet-5", "cache_control", {"type": "ephemeral"}, None),
        ("vllm", "m", "chat_template_kwargs", LOW | {"preserve_thinking": True, "clear_thinking": False}, LOW),
    ],
)
async def test_tools_bring_the_fields_that_they_need_unless_the_caller_set_them(
    replay, provider, model, field, with_tools, without
):
    tools = [{"type": "function"}]
    await call(replay.server(provider), ask(model, tools=tools), thinking="low")
    await call(replay.server(provider), ask(model), thinking="low")
    await call(replay.server(provider), ask(model, tools=tools, **{field: False}))
    assert [body.get(field) for body in replay.posted] == [with_tools, without, False]
