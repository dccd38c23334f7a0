"""Schemathesis against a running kernel: no server error, and no answer that the OpenAPI document does not allow."""

import json
from contextlib import suppress

import hypothesis
from hypothesis import strategies as st

from tests.harness.model import in_turn
from tests.harness.play import tar
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST, SECRET, wait_for

ONE = "/colonies/{colony_id}"

LEFT_OUT = {
    # A made-up value would name a host to contact, or choose a provider.
    f"POST {ONE}/source/clone",
    "POST /colonies/upload",
    "POST /checks",
    "PUT /backends/{name}",
    "PUT /backends/{name}/key",
    "POST /backends/{name}/test",
    "PUT /tiers/{name}",
    "PUT /castes/{caste}/model",
    # It takes no input, and is as large as all that earlier tests have left.
    "GET /admin/backup",
    # It cannot start paused, and would play until a made-up budget was spent.
    "POST /life",
}
FIXED = {"webhook_url": None, "setup": None, "toolchain": None, "check": "true", "start_immediately": False}
"""Fields that name a host, a command or a program keep these values, and no colony with a made-up goal is started."""

CHANGES = {
    "new": [
        f"PUT {ONE}/source",
        *(f"POST {ONE}/{route}" for route in ("workspace/upload", "start")),
        f"DELETE {ONE}",
    ],
    "waiting": [
        *(f"POST {ONE}/{route}" for route in ("documents", "intervene", "extend", "conflict")),
        *(f"POST {ONE}/{route}" for route in ("pause", "step", "resume", "allow")),
        f"DELETE {ONE}/documents/{{document_id}}",
        f"PUT {ONE}/pace",
        "POST /approvals/override",
        "POST /approvals/{request_id}/resolve",
        f"POST {ONE}/stop",
    ],
    "city": [f"POST {ONE}/city/crises", f"POST {ONE}/city/crises/{{crisis}}/resolve", f"PUT {ONE}/city/speed"],
    "quiz": [f"POST {ONE}/quiz/interventions", "POST /quizzes", "POST /cities"],
    "ended": [
        f"POST {ONE}/turns/{{turn_id}}/exams",
        "DELETE /castes/{caste}/model",
        *(f"POST {ONE}/{route}" for route in ("exams", "reuse", "baseline", "memory/rebuild")),
        *(f"POST /{route}" for route in ("colonies", "colonies/import", "admin/restore", "suggest-team")),
        *(f"POST /{route}" for route in ("keys", "keys/self/ticket", "skills", "skills/rebuild", "mcp/reconnect")),
        "POST /select-files",
        "POST /webhooks/logs/{delivery_id}/resend",  # its owner has no delivery
        *(f"{method} {path}" for path in ("/skills/{skill_id}", "/prompts/{caste}") for method in ("PUT", "DELETE")),
        *(f"DELETE /{route}" for route in ("keys/{key_id}", "backends/{name}", "tiers/{name}", "routing")),
    ],
}
"""Every route that changes something, under the colony that it is tried on. A new one is not called until it is here."""


class Things:
    """Real things for parameters to name, of an owner of their own."""

    def __init__(self, stack):
        self.key = stack.api.post("/keys", json={"name": "fuzz", "role": "operate", "owner": "fuzz"}).json()["key"]
        self._api = stack.client("kernel", self.key)
        self._api.base_url = stack.api.base_url
        ended, waiting = self._start(), self._start(approvals=["merge"])
        self._colonies = {"ended": ended, "waiting": waiting}
        self._colonies["quiz"] = self._api.post("/quizzes?paused=true", json={}).json()["colony_id"]
        city = {"crisis": {"key": "drought"}}
        self._colonies["city"] = self._api.post("/cities?paused=true", json=city).json()["colony_id"]
        self._api.get(f"/colonies/{ended}/events")
        log = self._api.get(f"/colonies/{ended}/timeline?type=turn.opened").json()["items"]
        self._ids = {
            "name": log[0]["payload"]["spec"],
            "turn_id": log[0]["payload"]["turn_id"],
            "document_id": self._api.get(f"/colonies/{ended}/documents").json()["items"][0]["document_id"],
            "request_id": wait_for(lambda: self._api.get("/approvals/pending").json()["items"])[0]["request_id"],
            "skill_id": stack.api.post("/skills", json={"content": "Fuzz it."}).json()["skill_id"],
            "key_id": stack.api.post("/keys", json={"name": "spare", "role": "view", "owner": "fuzz"}).json()["key_id"],
            "caste": "coder",
            "crisis": "drought",
            "citizen_id": next(iter(self._api.get("/city/world").json()["citizens"])),
            "filename": "more.md",
            "path": "calc.py",
        }

    def ids(self, colony):
        return self._ids | {"colony_id": self._colonies.get(colony) or self._create(check="true")}

    def _create(self, **fields):
        return self._api.post("/colonies", json={"task": "Add", "agents": [{}], **fields}).json()["colony_id"]

    def _start(self, **fields):
        notes = [{"filename": "notes.md", "content": "Use a plus sign."}]
        colony_id = self._create(check=PYTEST, injected_documents=notes, **fields)
        self._api.put(f"/colonies/{colony_id}/source", content=tar(CALC)).raise_for_status()
        self._api.post(f"/colonies/{colony_id}/start").raise_for_status()
        return colony_id


def is_harmless(case):
    """Fixes the fields that must be. A JSON body that is only bytes could hide one."""
    if isinstance(case.body, dict):
        case.body = case.body | {name: FIXED[name] for name in FIXED if name in case.body}
        if case.path.endswith("/reuse"):
            case.body["start_immediately"] = False
    if case.path.endswith(("/quizzes", "/cities")):  # or it would play, for thousands of calls
        case.query = {"paused": "true"}
    with suppress(TypeError):
        return case.media_type != "application/json" or bool(json.dumps(case.body))
    return False


def test_every_route_that_changes_something_is_fuzzed_or_left_out_by_name(operations):
    named = LEFT_OUT.union(*CHANGES.values())
    assert named <= set(operations) and all(label.startswith("GET ") for label in set(operations) - named)


def test_no_request_gets_a_server_error_or_an_answer_that_is_not_documented(
    stack, model, document, operations, tidy, pytestconfig
):
    import requests
    import schemathesis
    from schemathesis.checks import not_a_server_error
    from schemathesis.specs.openapi import checks

    schemathesis.serializer.alias("application/zip", "application/octet-stream")
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    # Goals of any length are drawn ten times as fast as those of a bounded one.
    loosened = json.loads(json.dumps(document).replace('"maxLength": 20000, ', ""))
    schema, session = schemathesis.openapi.from_dict(loosened, config=config), requests.Session()
    session.trust_env = False
    conformance = [checks.status_code_conformance, checks.content_type_conformance, checks.response_schema_conformance]
    model.script = in_turn(FIX)
    things, failures, reached = Things(stack), {}, set()

    def send(case, key):
        headers = {"X-Life-Secret": key}
        answer = case.call(stack.url, session, headers, timeout=120, allow_redirects=False)
        return answer, answer.status_code >= 400 and json.loads(answer.content)["error_code"]

    def fuzz(label, colony):
        method, path = label.split()
        operation = schema[f"/api/v1{path}"][method]
        cases = st.one_of(*map(operation.as_strategy, schemathesis.GenerationMode))

        @hypothesis.settings(
            max_examples=pytestconfig.getoption("fuzz_examples"),
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(cases, st.data())
        def tries(case, data):
            hypothesis.assume(is_harmless(case))
            ids = things.ids(colony)
            parts = [part for part in (case.path_parameters, case.query) if isinstance(part, dict)]
            places = [(part, name) for part in parts for name in part if name in ids]
            made_up = data.draw(st.sampled_from([None, None, *(name for _, name in places)]))
            for part, name in places:
                if name != made_up:
                    part[name] = ids[name]
            answer, code = send(case, things.key)
            if code == "ROLE_TOO_LOW":
                answer, code = send(case, SECRET)
            if not code:
                reached.add(label)
            try:
                case.validate_response(answer, conformance + [not_a_server_error] * (code != "EMBEDDINGS_UNAVAILABLE"))
            except BaseExceptionGroup as failure:
                failures.setdefault(label, failure.message)

        tries()

    for label in operations:
        if label.startswith("GET ") and label not in LEFT_OUT:
            fuzz(label, "city" if "/city" in label else "ended")
    for colony, labels in CHANGES.items():
        for label in labels:
            fuzz(label, colony)

    assert not failures, "\n".join(f"{label}\n{message}" for label, message in failures.items())
    assert len(reached) > 0.6 * len(operations), "most requests were refused before they reached their routes"
