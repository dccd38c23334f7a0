"""The audit log, diagnostics, and the routes that are relayed to the kernel."""

import json
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from anthill_guardians.audit import MAX_BYTES, AuditLog, Row, summarize
from tests.harness.guardians import call, refused
from tests.harness.stack import wait_for


def test_every_operation_leaves_a_row_that_names_the_ant_and_keeps_no_secret(ant, operator, guarded):
    call(ant, "/queen/write", path="/data/memory/a", content="private words")
    call(ant, "/antking/exec", cmd="exit 1")
    refused(ant, "/queen/delete", 403, path="/data/memory")
    refused(ant, "/queen/mkdir", 422, path=7)
    url = f"http://me:private@127.0.0.1:{guarded.port_base + 1}/health?key=private"
    refused(ant, "/nurse/post", 403, url=url, headers={"X-Key": "private"}, json_body="private")
    rows = operator.get("/audit", params={"cell_id": ant.grant.ant_id}).json()
    assert [(row["guardian"], row["operation"], row["result_status"], row["outcome"]) for row in rows] == [
        ("queen", "write", "ok", "ok"),
        ("antking", "exec", None, "begun"),
        ("antking", "exec", "error", "ok"),
        ("queen", "delete", None, "refused"),
        ("queen", "mkdir", None, "refused"),
        ("nurse", "post", None, "begun"),
        ("nurse", "post", None, "refused"),
    ]
    assert {(row["caller"], row["colony_id"], row["turn_id"]) for row in rows} == {
        ("ant", ant.grant.colony_id, "turn-1")
    }
    assert rows[0]["params"] == {"path": "/data/memory/a", "content_length": 13} and "deleted" in rows[3]["error"]
    stored = (guarded.home / "logs/guardian_audit.jsonl").read_text().splitlines()[-7:]
    assert [*map(json.loads, stored)] == rows and "private" not in "".join(stored)
    assert 'anthill_guardian_operations_total{guardian="queen",outcome="refused"}' in operator.get("/metrics").text


def test_a_wrong_secret_and_a_broken_body_are_logged_too(operator, ant):
    as_json = {"Content-Type": "application/json"}
    assert operator.post("/queen/ls", json={"path": "/data"}, headers={"X-Life-Secret": "wrong"}).status_code == 403
    for body in (
        b"{",
        b'{"path": "/data/memory/\\ud800", "content": ""}',
        b'{"path": "/data/memory/a", "content": "\\ud800"}',
    ):
        assert operator.post("/queen/write", content=body, headers=as_json).status_code == 422
    assert ant.post("/queen/write", content=b"{", headers=as_json).status_code == 422
    rows = operator.get("/audit?limit=4").json()
    assert [row["outcome"] for row in rows] == ["refused"] * 4
    assert [row["caller"] for row in rows] == ["operator"] * 3 + ["ant"]
    (stranger,) = operator.get("/audit?limit=1&unknown=true").json()
    assert (stranger["caller"], stranger["operation"], stranger["params"]) == ("unknown", "ls", {})


def test_a_row_is_small_and_a_stranger_s_is_kept_apart(ant, guarded):
    file, long = guarded.home / "logs/guardian_audit.jsonl", "\U0001f600" * 500
    body = dict.fromkeys(("path", "text", "cmd", "cwd", "name", "base", "head", "setup"), long)
    body |= {key: {f"{number}{long}": "" for number in range(20)} for key in ("headers", "files")}
    before = file.stat().st_size
    with guarded.client("guardians", secret=None) as stranger:
        refused(stranger, "/queen/ls", 403, **body)
    assert file.stat().st_size == before
    refused(ant, "/queen/ls", 403, **body)
    assert 0 < file.stat().st_size - before <= 2048


def test_a_command_is_in_the_log_while_it_runs(ant, operator):
    with ThreadPoolExecutor() as pool:
        cmd = "touch begun; until test -e go; do sleep 0.05; done"
        running = pool.submit(call, ant, "/antking/exec", cmd=cmd)
        wait_for(lambda: ant.post("/queen/read", json={"path": "/data/workspace/begun"}).is_success)
        first = operator.get("/audit", params={"cell_id": ant.grant.ant_id, "limit": 1000}).json()
        call(ant, "/queen/write", path="/data/workspace/go", content="")
    assert [(row["outcome"], row["params"]) for row in first if row["operation"] == "exec"] == [("begun", {"cmd": cmd})]
    assert running.result()["status"] == "ok"


async def test_the_log_is_rotated_and_read_across_files(tmp_path):
    def row(operation):
        return Row(guardian="queen", operation=operation, params={}, caller="operator")

    (file := tmp_path / "guardian_audit.jsonl").write_text(f"{row('old').model_dump_json()}\n{'x' * MAX_BYTES}")
    log = AuditLog(tmp_path)
    await log.record(row("new"))
    assert file.read_text().count("\n") == 1
    assert [found.operation for found in await log.latest(5, None)] == ["old", "new"]


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text() | st.just("x" * 10**5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(["path", "url", "port", "headers", "content", "other"]), JSON))
def test_params_are_small_valid_json_whatever_was_sent(body):
    assert len(json.dumps(summarize(body), allow_nan=False, ensure_ascii=False).encode()) < 5000


def test_diagnostics_test_isolation_and_the_disk(operator):
    findings = {finding["name"]: finding for finding in operator.get("/diagnostics").json()["findings"]}
    assert findings["sandbox"]["status"] == "ok" and "GiB free" in findings["disk"]["detail"]
    assert "\nanthill_disk_free_bytes " in operator.get("/metrics").text


def test_an_ant_may_replicate_only_itself_and_may_change_no_health(ant, operator, guarded):
    assert "only itself" in refused(ant, "/cell/replicate", 403, parent_id="another")["detail"]
    refused(ant, "/cell/health", 403, cell_id=ant.grant.ant_id, delta=100)
    with guarded.client("kernel") as kernel:
        unknown = refused(kernel, "/cells/replicate", 404, parent_id=ant.grant.ant_id)
        assert refused(ant, "/cell/replicate", 404, parent_id=ant.grant.ant_id) == unknown
        unknown = refused(kernel, "/cells/nobody/health", 404, delta=1)
        assert refused(operator, "/cell/health", 404, cell_id="nobody", delta=1) == unknown
