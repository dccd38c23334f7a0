"""Which model servers the proxy lets a turn's call reach, and by which route."""

from contextlib import closing

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.turn.grants import Grant, GrantSigner
from anthill.contracts.turn.terms import ModelServer, is_private, not_allowed
from tests.harness.model import Reply, ScriptedModel, in_turn
from tests.harness.stack import SECRET

BODY = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 64}
SERVER = st.builds(ModelServer, backend=st.sampled_from("abc"), address=st.sampled_from("xyz"))


@pytest.fixture
def other():
    with closing(ScriptedModel()) as server:
        yield server


def call(proxy, servers, body=BODY, **turn):
    who = {"colony_id": "c", "ant_id": "a", "turn_id": "t", "commit": "", "actions": []}
    token = GrantSigner(SECRET).sign(Grant(**who, max_total_tokens=10**6, servers=servers, **turn))
    request = proxy.build_request("POST", "/v1/chat/completions", json=body)
    del request.headers["X-Life-Secret"]
    request.headers["Authorization"] = f"Bearer {token}"
    return proxy.send(request)


def test_no_failover_escalation_refinement_or_order_leads_to_a_server_outside_the_grant(
    start_proxy, model, other, tmp_path
):
    plan = {
        "backends": {"new": {"url": other.url}, "unused": {"url": f"{other.url}/unused"}},
        "models": {"shaky": {"failover": "far"}, "far": {"backends": ["new"]}, "odd": {"backends": ["unused"]}},
        "tiers": {"light": {"model": "default", "refine_with": "far"}, "heavy": "far"},
    }
    (tmp_path / "models.yaml").write_text(yaml.safe_dump(plan))
    (tmp_path / "castes.yaml").write_text("castes: {coder: {escalate_to: heavy}}")
    proxy = start_proxy(**{f"ANTHILL_{name.upper()}": str(tmp_path / f"{name}.yaml") for name in ("models", "castes")})
    own, new = proxy.get("/_terms").json()["servers"]
    assert (own["address"], new["address"]) == (model.url, other.url)
    assert proxy.get("/_terms?model=odd").json()["servers"][-1]["backend"] == "unused"

    assert call(proxy, [own]).is_success
    ways = [{"model": "shaky"}, {"failures": 99}, {"model": "light"}, {"tier": "heavy"}]
    for way in [*ways, {"model": "far", "pinned": True}, {"body": BODY | {"model": "far"}}]:
        assert call(proxy, [own], **way).json()["error_code"] == "ADDRESS_CHANGED", way
    assert not other.calls
    assert call(proxy, [own, new], tier="heavy").is_success and len(other.calls) == 1


def test_the_starter_is_the_same_server_on_any_port(start_proxy, model, other):
    servers = start_proxy(ANTHILL_STARTER="true").get("/_terms").json()["servers"]
    assert call(start_proxy(OPENAI_BASE_URL=other.url), servers).status_code == 403 and not other.calls
    assert call(start_proxy(OPENAI_BASE_URL=other.url, ANTHILL_STARTER="true"), servers).is_success


def test_only_a_public_server_is_reached_through_the_http_proxy_and_never_by_an_old_token(start_proxy, model, other):
    """`other` stands for the HTTP proxy, and answers in place of the public server, so nothing leaves this machine."""
    through = dict.fromkeys(("HTTP_PROXY", "http_proxy"), other.url.removesuffix("/v1"))
    everywhere = model.url.replace("127.0.0.1", "0.0.0.0")
    proxy = start_proxy(OPENAI_BASE_URL=everywhere, **through, NO_PROXY="", no_proxy="")
    assert call(proxy, []).is_success and (len(model.calls), other.calls) == (1, [])

    proxy.put("/backends/hosted", json={"url": "http://models.invalid/v1"}).raise_for_status()
    proxy.put("/tiers/balanced", json={"backend": "hosted", "model": "m"}).raise_for_status()
    assert call(proxy, []).json()["error_code"] == "ADDRESS_CHANGED" and not other.calls
    assert call(proxy, proxy.get("/_terms").json()["servers"]).is_success and len(other.calls) == 1


def test_a_redirect_is_not_followed(start_proxy, model, other):
    model.script = in_turn(Reply(status=307, headers={"Location": f"{other.url}/chat/completions"}))
    assert not call(start_proxy(ANTHILL_MODEL_WAIT="0"), []).is_success and not other.calls


def test_which_addresses_are_private():
    private = (
        "localhost 127.8.0.1 0.0.0.0 [::] [::1] 10.0.0.2 192.168.1.20 100.64.0.9 llama host.docker.internal a.local"
    )
    public = "api.example.com 8.8.8.8 [2606:4700::1] [::ffff:8.8.8.8] localhost.example.com 10.0.0.2.example.com"
    assert [host for host in f"{private} {public}".split() if is_private(f"http://{host}:80/v1")] == private.split()


@given(st.lists(SERVER, unique_by=lambda one: one.backend), st.lists(SERVER, max_size=4))
def test_no_unknown_address_is_allowed_and_one_word_is_enough(wanted, allowed):
    new = not_allowed(wanted, allowed)
    assert {one.address for one in wanted if one not in new} <= {one.address for one in allowed}
    assert not not_allowed(wanted, allowed + new)
