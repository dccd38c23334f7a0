"""The paid services, each named and given a loopback address. Each class names the sources of what it plays back."""

import pytest

from anthill_proxy.failures import Outage, Overflow, ServerFault
from tests.proxy.providers.replay import KEY, USAGE, Answer, Stream, ask, call, chunk, error, failure, listing, whole

SAMPLING = {"temperature": 0.2, "top_p": 0.9, "stop": ["END"]}


def added(replay, model):
    """What was sent besides the plain request."""
    return {key: value for key, value in replay.sent.items() if key not in ask(model)}


class TestOpenAi:
    """types/chat/completion_create_params.py and _base_client.py in the `openai` package, 3.76. Efforts are from
    https://community.openai.com/t/request-for-compatibility-matrix-reasoning-effort-sampling-parameters-across-gpt-5-series/1371738,
    and the billing error from https://github.com/xtekky/gpt4free/issues/80."""

    async def test_the_reply_limit_has_its_new_name(self, replay):
        await call(replay.server("openai"), ask("gpt-4.1", n=2, **SAMPLING), thinking=False)
        assert added(replay, "gpt-4.1") == {"max_completion_tokens": 50, "n": 2} | SAMPLING
        assert "max_tokens" not in replay.sent
        assert replay.requests[0].headers["Authorization"] == f"Bearer {KEY}"

    @pytest.mark.parametrize(
        ("model", "effort"),
        [("o4-mini", "low"), ("gpt-5-mini", "minimal"), ("gpt-5.2-2025-12-11", "none"), ("gpt-5-pro", None)],
    )
    async def test_a_reasoning_model_gets_no_sampling_and_its_least_effort(self, replay, model, effort):
        await call(replay.server("openai"), ask(model, **SAMPLING), thinking=False)
        assert added(replay, model) == {"max_completion_tokens": 50} | ({"reasoning_effort": effort} if effort else {})

    async def test_usage_is_asked_for_only_in_a_stream_and_comes_without_choices(self, replay):
        await call(replay.server("openai"), ask(stream_options={"include_usage": True}))
        assert "stream_options" not in replay.sent
        parts = [chunk(role="assistant", content=""), chunk("stop", content="Hi"), {"choices": [], "usage": USAGE}]
        replay.reply = Stream(*parts, "data: [DONE]\n\n")
        assert await call(replay.server("openai"), ask(stream_options={"other": 1}), stream=True) == parts
        assert replay.sent["stream_options"] == {"other": 1, "include_usage": True}

    async def test_no_credit_is_not_retried_but_a_rate_limit_is(self, replay):
        replay.reply = error(429, "You exceeded your current quota", type="insufficient_quota", code=None)
        fault = await failure(replay.server("openai"))
        assert (type(fault), fault.code, fault.began) == (ServerFault, "MODEL_BILLING", False)
        replay.reply = error(429, "Rate limit reached", {"retry-after-ms": "1500", "retry-after": "2"})
        fault = await failure(replay.server("openai"))
        assert (type(fault), fault.status, fault.retry_after) == (Outage, 429, 1.5)


class TestOpenRouter:
    """https://openrouter.ai/docs/api/reference/errors-and-debugging, /docs/transforms and
    /docs/use-cases/reasoning-tokens."""

    async def test_a_models_window_is_listed(self, replay):
        replay.pages = {"/api/v1/models": listing("a/b", context_length=64000, top_provider={"context_length": 32000})}
        assert (await replay.server("openrouter", "/api/v1").discover("a/b")).window == 32000

    async def test_it_is_told_not_to_cut_a_prompt(self, replay):
        await call(replay.server("openrouter"))
        assert added(replay, "m") == {"transforms": [], "plugins": [{"id": "context-compression", "enabled": False}]}

    @pytest.mark.parametrize(
        ("model", "off"), [("qwen/qwen3-8b", {"enabled": False}), ("openai/o3", {"effort": "low"})]
    )
    async def test_thinking_is_turned_off_or_down(self, replay, model, off):
        await call(replay.server("openrouter"), ask(model), thinking=False)
        assert replay.sent["reasoning"] == off

    async def test_fallback_models_would_pass_the_allowlist(self, replay):
        assert (await failure(replay.server("openrouter"), ask(models=["x/dear"]))).status == 400
        assert replay.posted == []

    @pytest.mark.parametrize(
        ("number", "kind", "code"),
        [(502, Outage, "MODEL_DOWN"), (408, Outage, "MODEL_DOWN"), (402, ServerFault, "MODEL_BILLING"), (403, ServerFault, "MODEL_REFUSED")],
    )  # fmt: skip
    async def test_an_error_in_a_200_is_a_failure_of_its_own_kind(self, replay, number, kind, code):
        replay.reply = error(200, "no", code=number)
        fault = await failure(replay.server("openrouter"))
        assert (type(fault), fault.code, fault.status, fault.began) == (kind, code, number, False)

    @pytest.mark.parametrize("told", [{"error": {"code": "server_error", "message": "gone"}}, {}])
    async def test_an_error_in_mid_stream_is_no_ending(self, replay, told):
        replay.reply = Stream(": OPENROUTER PROCESSING\n\n", chunk(content="Hal"), chunk("error") | told)
        fault = await failure(replay.server("openrouter"), stream=True)
        assert (type(fault), fault.began) == (Outage, True)

    async def test_its_cost_is_passed_on(self, replay):
        replay.reply = Stream(chunk("stop", content="Hi"), chunk(content="") | {"usage": USAGE | {"cost": 0.002}})
        assert (await call(replay.server("openrouter"), stream=True))[-1]["usage"]["cost"] == 0.002


class TestDashScope:
    """error-code, coding-plan-faq, deep-thinking and api-compatibility-upgrade-notice under
    https://www.alibabacloud.com/help/en/model-studio/, and
    https://docs.qwencloud.com/developer-guides/text-generation/thinking. The throttle's wording is from
    https://github.com/QwenLM/Qwen/issues/2254."""

    async def test_the_thinking_switch_is_at_the_top_level(self, replay):
        server = replay.server("dashscope", "/compatible-mode/v1")
        await call(server, ask("glm-5"), thinking=False)
        assert replay.sent == ask("glm-5", enable_thinking=False)
        await call(server, ask("glm-5", chat_template_kwargs={"enable_thinking": False}))
        assert replay.sent == ask("glm-5", enable_thinking=False)

    async def test_thinking_that_the_reply_limit_leaves_out_is_off_or_bounded(self, replay):
        server = replay.server("dashscope")
        await call(server, ask("qwen-plus"))
        assert added(replay, "qwen-plus") == {"enable_thinking": False}
        await call(server, ask("qwen-plus", enable_thinking=True))
        assert added(replay, "qwen-plus") == {"enable_thinking": True, "thinking_budget": 25}
        assert replay.sent["max_tokens"] == 25
        await call(server, ask("qwen3-30b-a3b-thinking-2507"), thinking=False)
        assert (replay.sent["thinking_budget"], "enable_thinking" in replay.sent) == (25, False)

    async def test_a_model_that_only_streams_still_gives_a_whole_answer(self, replay):
        streamed = Stream(chunk(reasoning_content="Hm"), chunk("stop", content="Hi"), {"choices": [], "usage": USAGE})
        refused = error(400, "This model only support stream mode", code="invalid_parameter_error")
        replay.reply = lambda body: streamed if body.get("stream") else refused
        assert await call(replay.server("dashscope"), ask("qwq-plus")) == whole(reasoning_content="Hm")

    @pytest.mark.parametrize(
        ("answer", "kind", "code"),
        [
            (error(429, "Allocated quota exceeded", code="insufficient_quota"), Outage, "MODEL_DOWN"),
            (error(400, "Access denied", code="Arrearage"), ServerFault, "MODEL_BILLING"),
        ],
    )
    async def test_its_quota_is_a_throttle_and_its_debt_is_a_400(self, replay, answer, kind, code):
        replay.reply = answer
        fault = await failure(replay.server("dashscope"))
        assert (type(fault), fault.code) == (kind, code)

    async def test_an_overflow_gives_the_window(self, replay):
        replay.reply = error(400, "Range of input length should be [1, 30720]", code="InvalidParameter")
        fault = await failure(replay.server("dashscope"))
        assert (type(fault), fault.window) == (Overflow, 30720)


class TestGemini:
    """https://ai.google.dev/gemini-api/docs/openai. The errors are from
    https://github.com/google-gemini/gemini-cli/issues/6678, https://github.com/dyad-sh/dyad/issues/1469 and
    https://github.com/TokenRhythm/opensquilla/issues/225."""

    async def test_its_address_has_no_v1_and_its_models_have_a_prefix(self, replay):
        replay.pages = {"/v1beta/openai/models": listing("models/gemini-2.5-flash")}
        server = replay.server("gemini", "/v1beta/openai/")
        assert (await server.discover(None)).has("gemini-2.5-flash")
        await call(server)
        assert [request.path for request in replay.requests] == [*replay.pages, "/v1beta/openai/chat/completions"]

    @pytest.mark.parametrize(
        ("model", "effort"),
        [("gemini-2.5-flash", "none"), ("gemini-2.5-pro", "low"), ("gemini-3.8-flash", "low"), ("gemma-3-4b-it", None)],
    )
    async def test_thinking_is_turned_off_only_where_it_can_be(self, replay, model, effort):
        await call(replay.server("gemini"), ask(model), thinking=False)
        assert replay.sent.get("reasoning_effort") == effort

    @pytest.mark.parametrize("streams", [False, True])
    async def test_a_thought_signature_goes_there_and_back(self, replay, streams):
        signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
        calls = [{"id": "a", "type": "function", "function": {"name": "ls", "arguments": "{}"}} | signed]
        calls += [{"id": "b", "type": "function", "function": {"name": "cat", "arguments": "{}"}}]
        stream = Stream(chunk(tool_calls=calls[:1]), chunk("stop", tool_calls=calls[1:]))
        replay.reply = stream if streams else whole(None, tool_calls=calls)
        message = (await call(replay.server("gemini")))["choices"][0]["message"]
        await call(replay.server("gemini"), ask(messages=[message]))
        assert replay.sent["messages"][0]["tool_calls"] == calls

    @pytest.mark.parametrize("status", [400, 200])
    async def test_an_error_comes_in_an_array(self, replay, status):
        said = "The input token count (1200293) exceeds the maximum number of tokens allowed (1048576)."
        replay.reply = Answer([{"error": {"code": 400, "message": said, "status": "INVALID_ARGUMENT"}}], status)
        fault = await failure(replay.server("gemini"))
        assert (type(fault), fault.window, fault.prompt_tokens) == (Overflow, 1048576, 1200293)

    async def test_the_time_to_wait_is_in_the_body(self, replay):
        said = "You exceeded your current quota, please check your plan and billing details. Please retry in 30.63s."
        replay.reply = Answer([{"error": {"code": 429, "message": said}}], 429)
        fault = await failure(replay.server("gemini"))
        assert (type(fault), fault.retry_after) == (Outage, 31)


class TestAnthropic:
    """https://docs.anthropic.com/es/api/openai-sdk, and src/anthropic/types/model_info.py in
    https://github.com/anthropics/anthropic-sdk-python. Sampling and billing are from
    https://github.com/expectedparrot/edsl/issues/2458, https://github.com/gptme/gptme/issues/1110 and
    https://github.com/anthropics/claude-code/issues/4208."""

    async def test_its_own_list_gives_the_window_of_a_dated_model(self, replay):
        replay.pages = {"/v1/models": listing("claude-sonnet-4-5-20250929", max_input_tokens=1000000)}
        info = await replay.server("anthropic").discover("claude-sonnet-4-5")
        assert (info.window, info.has("claude-sonnet-4-5"), info.has("claude-sonnet-4")) == (1000000, True, False)
        assert replay.requests[0].headers["x-api-key"] == KEY

    @pytest.mark.parametrize(("model", "kept"), [("claude-sonnet-4-5", {"temperature": 1}), ("claude-opus-4-7", {})])
    async def test_sampling_that_a_model_refuses_is_left_out(self, replay, model, kept):
        await call(replay.server("anthropic"), ask(model, temperature=1.4, top_p=0.9))
        assert replay.sent == ask(model) | kept

    async def test_it_gives_one_choice(self, replay):
        assert (await failure(replay.server("anthropic"), ask(n=2))).fix == "Lower n to 1."

    @pytest.mark.parametrize(
        ("answer", "kind", "code", "status"),
        [
            (error(400, "Your credit balance is too low to access the Anthropic API."), ServerFault, "MODEL_BILLING", 400),
            (error(529, "Overloaded", type="overloaded_error"), Outage, "MODEL_DOWN", 502),
            (error(400, "prompt is too long: 250000 tokens > 200000 maximum"), Overflow, "OVERFLOW", 400),
        ],
    )  # fmt: skip
    async def test_errors(self, replay, answer, kind, code, status):
        replay.reply = answer
        fault = await failure(replay.server("anthropic"))
        assert (type(fault), fault.code, fault.status) == (kind, code, status)
