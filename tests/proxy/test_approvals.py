"""A turn's call reaches a paid back end, by escalation, an order or failover, only with a person's approval."""

from contextlib import closing

import yaml

from anthill.contracts.turn.approvals import Ask, Clearance
from anthill.contracts.turn.grants import Grant, GrantSigner
from tests.harness.model import Reply, ScriptedModel, in_turn
from tests.harness.stack import SECRET


def test_each_way_to_a_paid_back_end_waits_and_a_yes_is_for_one_call(start_proxy, model, tmp_path):
    with closing(ScriptedModel()) as cloud:
        plan = {
            "backends": {"cloud": {"url": cloud.url, "provider": "openai", "allow_paid": True}},
            "models": {"own": {"failover": "dear"}, "dear": {"backends": ["cloud"]}},
            "tiers": {"balanced": "own", "heavy": "dear"},
        }
        (tmp_path / "models.yaml").write_text(yaml.safe_dump(plan))
        (tmp_path / "castes.yaml").write_text("castes: {coder: {escalate_to: heavy}}")
        files = {f"ANTHILL_{name.upper()}": str(tmp_path / f"{name}.yaml") for name in ("models", "castes")}
        proxy = start_proxy(**files, ANTHILL_MODEL_WAIT="0", CIRCUIT_BREAKER_THRESHOLD="99")
        del proxy.headers["X-Life-Secret"]

        def call(turn, step=0, **clearance):
            limits = {"commit": "", "actions": [], "max_total_tokens": 10**6}
            clearance = Clearance(gated=["cloud_escalation"], **clearance)
            token = GrantSigner(SECRET).sign(Grant(colony_id="c", ant_id="a", clearance=clearance, **limits, **turn))
            body = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 64}
            headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": str(step)}
            return proxy.post("/v1/chat/completions", json=body, headers=headers)

        def waits_then_goes(turn, by):
            paid = len(cloud.calls)
            ask = Ask.model_validate_json(call(turn).json()["detail"])
            assert (ask.tool, ask.arguments["by"], len(cloud.calls)) == ("dear", by, paid)
            assert call(turn, 1, permits=[ask.permit]).json()["error_code"] == "APPROVAL_NEEDED"
            assert [call(turn, permits=[ask.permit]).status_code for _ in range(2)] == [200, 200]
            after_a_no = call(turn, 1, unpaid=True)
            assert len(cloud.calls) == paid + 1
            return after_a_no

        assert call({"turn_id": "plain"}).is_success and not cloud.calls
        assert call({"turn_id": "manager", "caste": "manager"}).is_success and cloud.calls  # the tier is its own
        for turn in ({"turn_id": "stuck", "failures": 4}, {"turn_id": "ordered", "tier": "heavy"}):
            assert waits_then_goes(turn, "escalation").json()["route"][-1].startswith("went back to own")
        model.script = in_turn(Reply("down", status=500))
        assert waits_then_goes({"turn_id": "down"}, "failover").status_code == 500
