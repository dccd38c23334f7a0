"""The servers that people run themselves. Each class names the sources of what it plays back."""

import pytest

from anthill_proxy.failures import CacheFull, Outage, Overflow
from anthill_proxy.providers.server import Server
from tests.proxy.providers.replay import USAGE, Answer, Stream, ask, call, chunk, error, failure, listing, whole

NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}


class TestLlamaCpp:
    """Seen on llama-server at commit 0c1e570. test_real_llama_cpp.py holds the program itself to the same."""

    @pytest.fixture(autouse=True)
    def pages(self, replay):
        replay.pages = {
            "/v1/models": listing("smol.gguf", owned_by="llamacpp", meta={"n_ctx_train": 8192}),
            "/props": {"default_generation_settings": {"n_ctx": 2048}, "total_slots": 4, "build_info": "b1-0c1e570"},
            "/apply-template": {"prompt": "<|im_start|>user\nHello"},
            "/tokenize": {"tokens": [1, 4093, 198, 19556]},
        }

    async def test_the_served_window_is_learnt_not_the_trained_one(self, replay):
        _, info = await replay.discovered("any name")
        assert (info.provider, info.window, info.slots, info.pool) == ("llama.cpp", 2048, 4, None)
        assert info.prefill and info.answers_to_any_name and info.may_share and not info.cuts_silently
        assert replay.posted == []

    async def test_loading_is_an_outage(self, replay):
        replay.reply = replay.pages["/v1/models"] = error(503, "Loading model", type="unavailable_error", code=503)
        with pytest.raises(Outage, match="is still loading its model"):
            await replay.discovered()
        assert (await failure(replay.server())).code == "MODEL_LOADING"

    @pytest.mark.parametrize("provider", ["llama.cpp", None])
    async def test_an_overflow_gives_the_real_window(self, replay, provider):
        replay.reply = error(400, "too long", type="exceed_context_size_error", n_prompt_tokens=3100, n_ctx=2048)
        fault = await failure(replay.server(provider))
        assert (type(fault), fault.window, fault.prompt_tokens, fault.began) == (Overflow, 2048, 3100, False)

    @pytest.mark.parametrize("stream", [False, True])
    async def test_a_full_shared_cache_is_no_overflow_and_teaches_the_pool(self, replay, stream):
        full = error(500, "Context size has been exceeded.", code=500, type="server_error")
        replay.reply = Stream(chunk(content="a"), full.body) if stream else full
        server, _ = await replay.discovered()
        assert isinstance(await failure(server, stream=stream), CacheFull)
        assert (await server.discover(None)).pool == 2048

    async def test_a_prompt_is_counted_through_its_template(self, replay):
        server, _ = await replay.discovered()
        assert await server.count(ask(), thinking=False) == 4
        assert replay.posted == [ask() | NO_THINKING, {"content": "<|im_start|>user\nHello", "add_special": True}]

    async def test_there_is_no_count_of_a_picture_or_from_a_failing_server(self, replay):
        server, _ = await replay.discovered()
        picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]
        assert await server.count(ask(messages=picture)) is None
        for page in (error(503, "Loading model"), error(500, "no"), {"tokens": 7}):
            replay.pages["/tokenize"] = page
            assert await server.count(ask()) is None

    async def test_thinking_is_turned_off_in_the_template_beside_other_options(self, replay):
        body = ask(chat_template_kwargs={"style": "short"})
        await call(replay.server("llama.cpp"), body, thinking=False)
        assert replay.sent["chat_template_kwargs"] == {"style": "short", "enable_thinking": False}
        assert body == ask(chat_template_kwargs={"style": "short"})

    @pytest.mark.parametrize("field", ["n_predict", "n_cmpl"])
    async def test_its_own_names_for_the_limits_are_refused(self, replay, field):
        fault = await failure(replay.server("llama.cpp"), ask(**{field: 4}))
        assert (fault.status, field in fault.cause, replay.posted) == (400, True, [])

    async def test_the_usage_of_several_choices_is_added_up(self, replay):
        counted = {"choices": [], "usage": USAGE}
        replay.reply = Stream(chunk("stop", 1, content="b"), counted, chunk("stop", 0, content="a"), counted)
        answer = await call(replay.server("llama.cpp"), ask(n=2))
        assert [choice["message"]["content"] for choice in answer["choices"]] == ["a", "b"]
        assert answer["usage"] == {"prompt_tokens": 9, "completion_tokens": 4, "total_tokens": 13}
        assert replay.sent["stream"] is True


class TestOllama:
    """https://docs.ollama.com/api/ps.md; docs/api/openai-compatibility.mdx, openai/openai.go and server/prompt.go in
    https://github.com/ollama/ollama."""

    @pytest.fixture(autouse=True)
    def pages(self, replay):
        replay.pages = {
            "/v1/models": listing("gemma3:latest", "qwen3:4b", owned_by="library"),
            "/api/ps": {"models": [{"name": "gemma3:latest", "model": "gemma3:latest", "context_length": 8192}]},
        }

    async def test_the_window_that_it_would_cut_a_prompt_to_is_learnt(self, replay):
        _, info = await replay.discovered("gemma3")
        assert (info.provider, info.window, info.cuts_silently) == ("ollama", 8192, True)
        assert info.has("gemma3") and not info.has("qwen3")

    @pytest.mark.parametrize("others_loaded", [True, False])
    async def test_a_model_that_is_not_loaded_has_only_the_default_window(self, replay, others_loaded):
        replay.pages["/api/ps"]["models"] *= others_loaded
        _, info = await replay.discovered("qwen3:4b")
        assert (info.provider, info.window, info.assumed_window, info.assumed_slots) == (
            "ollama",
            None,
            4096,
            1,
        )

    async def test_the_reply_limit_keeps_the_only_name_that_it_reads(self, replay):
        server, _ = await replay.discovered()
        await call(server, thinking=False)
        assert replay.sent == ask(reasoning_effort="none")

    async def test_choices_that_it_would_ignore_are_refused(self, replay):
        fault = await failure(replay.server("ollama"), ask(n=2))
        assert (fault.code, fault.fix, fault.began, replay.posted) == ("MODEL_REFUSED", "Lower n to 1.", False, [])

    async def test_a_reply_that_is_all_thought_keeps_its_thought_and_its_ending(self, replay):
        replay.reply = Stream(chunk(reasoning="Let me"), chunk(reasoning=" see"), chunk("length", content=""))
        (choice,) = (await call(replay.server("ollama")))["choices"]
        assert choice["message"] == {"role": "assistant", "content": "", "reasoning": "Let me see"}
        assert choice["finish_reason"] == "length"


class TestVllm:
    """vllm/entrypoints/serve/tokenize/protocol.py and vllm/renderers/params.py in
    https://github.com/vllm-project/vllm."""

    @pytest.fixture(autouse=True)
    def pages(self, replay):
        replay.pages = {
            "/v1/models": listing("Qwen/Qwen3-8B", owned_by="vllm", max_model_len=16384),
            "/tokenize": {"count": 3, "max_model_len": 16384, "tokens": [5, 6, 7]},
        }

    async def test_its_window_is_learnt_and_it_counts_a_chat(self, replay):
        server, info = await replay.discovered()
        assert (info.provider, info.window, info.slots, info.prefill) == ("vllm", 16384, None, False)
        assert await server.count(ask()) == 3
        assert replay.sent["messages"] == ask()["messages"]

    async def test_thinking_is_turned_off_in_the_template(self, replay):
        await call(replay.server("vllm"), thinking=False)
        assert replay.sent == ask() | NO_THINKING

    @pytest.mark.parametrize(
        ("message", "prompt_tokens"),
        [
            ("This model's maximum context length is 16384 tokens. However, your prompt contains 17000 input tokens", 17000),
            ("This model's maximum context length is 16384 tokens. However, your prompt contains at least 16385 input tokens", None),
            ("max_tokens=20000 cannot be greater than max_model_len=16384. Please request fewer output tokens.", None),
        ],
    )  # fmt: skip
    async def test_an_overflow_gives_the_window_but_a_lower_bound_is_no_count(self, replay, message, prompt_tokens):
        replay.reply = error(400, message, type="BadRequestError", code=400)
        fault = await failure(replay.server("vllm"))
        assert (type(fault), fault.window, fault.prompt_tokens) == (Overflow, 16384, prompt_tokens)


class TestLmStudio:
    """1_developer/2_rest/{list,endpoints}.md and 3_openai-compat/chat-completions.md in
    https://github.com/lmstudio-ai/docs. The errors are from https://github.com/dyad-sh/dyad/issues/925 and
    https://github.com/Gitlawb/openclaude/issues/353."""

    @pytest.fixture(autouse=True)
    def pages(self, replay):
        loaded = {"id": "gemma", "config": {"context_length": 6000, "parallel": 4}}
        replay.pages = {
            "/v1/models": listing("gemma", "deepseek-r1"),
            "/api/v0/models": listing("gemma", "deepseek-r1", compatibility_type="gguf", max_context_length=131072),
            "/api/v1/models": {
                "models": [
                    {"key": "gemma", "loaded_instances": [loaded], "max_context_length": 262144},
                    {"key": "deepseek-r1", "loaded_instances": [], "max_context_length": 131072},
                ]
            },
        }

    @pytest.mark.parametrize(("model", "window", "slots"), [("gemma", 6000, 4), ("deepseek-r1", None, None)])
    async def test_only_a_loaded_model_has_a_window_and_slots(self, replay, model, window, slots):
        _, info = await replay.discovered(model)
        assert (info.provider, info.window, info.slots, info.cuts_silently) == ("lmstudio", window, slots, True)

    async def test_it_is_recognised_without_its_deprecated_api(self, replay):
        del replay.pages["/api/v0/models"]
        assert (await replay.discovered())[1].provider == "lmstudio"

    @pytest.mark.parametrize(
        "said",
        [
            "Trying to keep the first 14538 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens",
            "The number of tokens to keep from the initial prompt is greater than the context length (n_keep: 13055>= n_ctx: 4096).",
        ],
    )
    async def test_an_overflow_is_a_bare_string_that_may_come_in_a_stream(self, replay, said):
        for replay.reply in (Answer({"error": said}, 400), Stream({"error": said})):
            fault = await failure(replay.server("lmstudio"), stream=True)
            assert (type(fault), fault.window) == (Overflow, 4096)

    async def test_it_gives_one_choice(self, replay):
        assert await call(replay.server("lmstudio"), ask(n=1)) == whole()
        assert (await failure(replay.server("lmstudio"), ask(n=3))).status == 400


class TestGeneric:
    async def test_it_is_discovered_and_never_asked_to_count(self, http, model):
        server = Server(http, model.url, None, str, 30, 30)
        info = await server.discover(None)
        assert (info.provider, info.only_model, info.window, info.slots) == ("generic", "scripted", 8192, 8)
        assert (await server.count(ask()), model.calls) == (None, [])
        assert (await call(server))["choices"][0]["message"]["content"] == "I have nothing to say."

    async def test_a_listed_window_is_read(self, replay):
        replay.pages = {"/v1/models": listing("a", "b", max_model_len=3000)}
        _, info = await replay.discovered("b")
        assert (info.provider, info.window, info.offer) == ("generic", 3000, "a, b")

    async def test_a_server_with_no_pages_has_no_models(self, replay):
        _, info = await replay.discovered("m")
        assert (info.provider, info.window, info.offer) == ("generic", None, "no list of models")

    @pytest.mark.parametrize("odd", [True, -1, 0, "4096", 1.5, {"a": 1}, [3], [["m", "x"]]])
    async def test_an_odd_size_is_not_believed(self, replay, odd):
        replay.pages = {"/props": {"total_slots": odd, "default_generation_settings": {"n_ctx": odd}}}
        _, info = await replay.discovered("m")
        assert (info.window, info.slots) == (None, None)

    async def test_a_server_that_was_replaced_is_recognised_afresh(self, replay):
        replay.pages = {"/api/ps": {"models": []}}
        server, first = await replay.discovered()
        replay.pages = {"/props": {"build_info": "b1"}}
        assert (first.provider, (await server.discover(None)).provider) == ("ollama", "llama.cpp")
