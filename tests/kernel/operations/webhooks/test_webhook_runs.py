import base64

import httpx2 as httpx

from tests.harness.model import in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX
from tests.harness.receiver import answer, is_genuine, receiver
from tests.harness.stack import API_KEY, SECRET, wait_for


def test_a_receiver_hears_of_both_endings_and_an_approval_and_no_secret_is_shown(stack, model):
    def deliveries():
        return stack.api.get("/webhooks/logs", params={"colony_id": run.id}).json()["items"]

    def settled(count):
        return wait_for(
            lambda: (found := deliveries()) and [d["status"] for d in found] == ["delivered"] * count and found
        )

    model.script = in_turn(FIX)
    with receiver(answer(503)) as hook:
        url = f"http://ci:planted%2Fpassword@{hook.place}/planted-path?token=planted-query"
        run = play(stack, CALC, webhook_url=url, approvals=["merge"], budget_constraints={"max_total_tokens": 1})
        try:
            [first] = settled(1)
            assert [attempt["status_code"] for attempt in first["history"]] == [503, 204]

            stack.api.post(f"/colonies/{run.id}/extend", json={"tokens": 50_000}).raise_for_status()
            asked = settled(2)[0]["body"]
            assert (asked["type"], asked["action"]) == ("approval.requested", "merge")
            stack.api.post(f"/approvals/{asked['request_id']}/resolve", json={"approved": True}).raise_for_status()
            last, _, _ = settled(3)
            result = stack.api.get(f"/colonies/{run.id}/results").json()
            assert (first["body"]["status"], last["body"]["status"]) == ("budget_exhausted", "verified")
            assert (last["body"]["metrics"]["tokens"], last["body"]["rounds_completed"]) == (
                result["tokens"],
                result["rounds"],
            )

            assert stack.command("webhooks", "resend", first["delivery_id"], "--json")["status"] == "pending"
            assert settled(3)[2]["attempts"] == 3
            ids = [post.headers["webhook-id"] for post in hook.posts]
            assert ids[0] == ids[1] == ids[4] == first["delivery_id"] and len(set(ids)) == 3 and len(ids) == 5
            secret = stack.api.get("/webhooks/secret").json()["secret"]
            for post in hook.posts:
                assert is_genuine(secret, post.headers, post.body) and not is_genuine(
                    secret, post.headers, post.body + b" "
                )
                assert post.path == "/planted-path?token=planted-query"
                assert base64.b64decode(post.headers["authorization"].removeprefix("Basic ")) == b"ci:planted/password"

            listed = stack.command("webhooks", "logs", "--colony", run.id).stdout
            assert (
                f"{first['delivery_id']}  delivered  {run.id}  colony.ended  {hook.url}  3 attempts; answered 204"
                in listed
            )
            diagnostics = stack.api.get("/admin/diagnostics").raise_for_status()
            routes = ("/webhooks/logs", f"/colonies/{run.id}", f"/colonies/{run.id}/events")
            logs = [log.read_text(errors="replace") for log in (stack.home / "logs").rglob("*") if log.is_file()]
            assert "planted-" not in "".join(
                [diagnostics.text, *logs, *(stack.api.get(route).text for route in routes)]
            )
            redis_password = (stack.home / "redis/redis.conf").read_text().split("requirepass ")[1].split()[0]
            assert not [
                text for text in (SECRET, API_KEY, secret, redis_password, "planted") if text in diagnostics.text
            ]

            report = diagnostics.json()
            assert report["settings"]["LIFE_API_SECRET"] == "[hidden]" and report["system"]["colonies"]["verified"] >= 1
            assert {"kernel", "guardians", "proxy"} <= set(report["findings"])
            for kind in ("api_requests", "turns", "checks"):
                assert 0 < report["metrics"][kind]["p50_ms"] <= report["metrics"][kind]["p99_ms"]
        finally:
            stack.api.delete(f"/colonies/{run.id}")
    assert run.id not in stack.api.get("/webhooks/logs").text


def test_an_owner_has_its_own_deliveries_and_key_and_cannot_post_elsewhere(stack):
    keys = [
        stack.api.post("/keys", json={"name": "n", "owner": owner, "role": "operate"}).json()
        for owner in ("ida", "max")
    ]
    ida, other = (
        httpx.Client(base_url=stack.api.base_url, headers={"X-Life-Secret": key["key"]}, timeout=120) for key in keys
    )
    with ida, other, receiver() as hook:
        try:
            for url, cause in {
                f"{stack.url}/planted": "part of Anthill itself",
                f"http://127.0.0.1:{hook.server_port}/planted": "ANTHILL_WEBHOOK_ALLOWLIST",
                f"http://ci:planted/word@{hook.place}/": "percent-encode",
            }.items():
                refused = ida.post("/colonies", json={"task": "x", "webhook_url": url})
                assert (refused.status_code, refused.json()["error_code"]) == (422, "WEBHOOK_REFUSED")
                assert cause in refused.text and "planted" not in refused.text

            request = {"task": "x", "colony_id": "idas-hook", "check": "exit 127", "webhook_url": hook.url}
            ida.post("/colonies", json=request).raise_for_status()
            ida.post("/colonies/idas-hook/start").raise_for_status()
            ida.post("/colonies/idas-hook/stop").raise_for_status()
            [post] = wait_for(lambda: hook.posts)
            assert post.news["client_id"] == "ida"
            verdicts = [
                is_genuine(api.get("/webhooks/secret").json()["secret"], post.headers, post.body)
                for api in (ida, other, stack.api)
            ]
            assert verdicts == [True, False, False]
            assert other.get("/webhooks/secret?owner=ida").status_code == 403
            assert [api.get("/webhooks/logs").json()["total"] for api in (ida, other)] == [1, 0]
            assert other.post(f"/webhooks/logs/{post.headers['webhook-id']}/resend").status_code == 404
            assert [api.get("/system").json()["colonies"] for api in (ida, other)] == [{post.news["status"]: 1}, {}]

            seen = ida.get("/webhooks/secret").json()["secret"]
            stack.api.delete(f"/keys/{keys[1]['key_id']}").raise_for_status()  # it never read Ida's
            assert stack.api.get("/webhooks/secret?owner=ida").json()["secret"] == seen
            stack.api.delete(f"/keys/{keys[0]['key_id']}").raise_for_status()
            stack.api.post(f"/webhooks/logs/{post.headers['webhook-id']}/resend").raise_for_status()
            [again] = wait_for(lambda: hook.posts[1:])
            new = stack.api.get("/webhooks/secret?owner=ida").json()["secret"]
            assert [is_genuine(secret, again.headers, again.body) for secret in (seen, new)] == [False, True]
        finally:
            stack.api.delete("/colonies/idas-hook")
            for key in keys:
                stack.api.delete(f"/keys/{key['key_id']}")
