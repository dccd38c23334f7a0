"""A turn that names its model, and one that no other model may answer."""

from contextlib import closing

import pytest
import yaml

from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill_proxy.providers.dialect import translate
from anthill_proxy.providers.schema import providers
from tests.harness.model import Reply, ScriptedModel, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX
from tests.harness.stack import SECRET, Stack, repository


def test_a_pinned_call_is_answered_by_its_model_or_not_at_all(start_proxy, model, tmp_path):
    with closing(ScriptedModel()) as spare:
        spare.script = in_turn("From the spare")
        hosted = {"provider": "openrouter", "allow_paid": True}
        plan = {
            "backends": {"spare": {"url": spare.url, "window": 2048, "slots": 3, **hosted}},
            "models": {"own": {"failover": "spare"}, "spare": {"backends": ["spare"]}},
            "tiers": {"balanced": {"model": "own", "refine_with": "spare"}, "heavy": "spare"},
        }
        (tmp_path / "models.yaml").write_text(yaml.safe_dump(plan))
        (tmp_path / "castes.yaml").write_text("castes: {coder: {escalate_to: heavy}}")
        files = {f"ANTHILL_{name.upper()}": str(tmp_path / f"{name}.yaml") for name in ("models", "castes")}
        proxy = start_proxy(**files, ANTHILL_MODEL_WAIT="0", CIRCUIT_BREAKER_THRESHOLD="99")

        def call(**turn):
            who = {"colony_id": "pin", "ant_id": "a", "turn_id": "t", "commit": "", "actions": []}
            token = GrantSigner(SECRET).sign(Grant(**who, max_total_tokens=10**6, **turn))
            body = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 64}
            request = proxy.build_request("POST", "/v1/chat/completions", json=body)
            del request.headers["X-Life-Secret"]
            request.headers["Authorization"] = f"Bearer {token}"
            return proxy.send(request)

        found = proxy.get("/model", params={"name": "heavy"}).json()
        assert (found["pin"], found["window"], found["slots"]) == ("spare", 2048, 3)
        assert proxy.get("/model", params={"name": "balanced"}).json()["window"] > 2048
        for refusal in (proxy.get("/model", params={"name": "spore"}), call(model="spore", pinned=True)):
            assert refusal.status_code == 403 and "'spore' is not allowed" in refusal.text

        model.script = in_turn("From its own")
        assert "From its own" in call(pinned=True, failures=9).text
        model.script = in_turn(Reply("down", status=500))
        assert call(model="own", pinned=True).status_code == 500
        assert not spare.calls

        assert "From the spare" in call(model="own").text
        assert call(model="spare", reasoning="high").json()["route"] == []
        assert [asked.body["reasoning"] for asked in spare.calls] == [{"enabled": False}, {"effort": "high"}]


@pytest.mark.parametrize(
    ("provider", "name", "fields"),
    [
        ("llama.cpp", "any", {"chat_template_kwargs": {"enable_thinking": True, "reasoning_effort": "low"}}),
        ("ollama", "qwen3", {"reasoning_effort": "low"}),
        ("openai", "gpt-5.2", {"reasoning_effort": "low"}),
        ("openai", "gpt-4o", {}),
        ("gemini", "gemini-2.5-flash", {"reasoning_effort": "low"}),
        ("dashscope", "qwen-plus", {"enable_thinking": True, "thinking_budget": 50}),
        ("anthropic", "claude-sonnet-5", {}),
    ],
)
def test_an_effort_is_put_in_each_providers_words(provider, name, fields):
    request = translate({"max_tokens": 100}, providers()[provider].quirks(name), provider, thinking="low")
    assert {key: value for key, value in request.items() if not key.startswith("max_")} == fields


def test_a_colony_chooses_a_model_that_cannot_stop_thinking_and_it_gets_the_room(model, tmp_path):
    def think(call):
        thought = "<think>" + "Hm. " * 3000
        if call.body["max_tokens"] < len(thought) // 4:
            return Reply(thought[: 4 * call.body["max_tokens"]], finish_reason="length")
        return f"{thought}</think>{FIX}"

    with closing(ScriptedModel()) as deep:
        deep.script = think
        plan = {
            "backends": {"deep": {"url": deep.url, "prefill": False}},
            "models": {"deep": {"backends": {"deep": "scripted"}}},
            "tiers": {"balanced": "default"},
        }
        (tmp_path / "models.yaml").write_text(yaml.safe_dump(plan))
        with Stack(tmp_path, model.url, ANTHILL_MODELS=str(tmp_path / "models.yaml")) as stack:
            run = stack.build(repository(tmp_path / "calc", CALC), "--model", "deep", "--ants", "1")
            assert (run["status"], len(deep.calls), model.calls) == ("verified", 2, []), run
            assert "deep ran out of reply tokens by thinking: its next calls get more" in run.stderr
            assert "'deap' is not allowed" in play(stack, CALC, model="deap")["failure"]["detail"]
