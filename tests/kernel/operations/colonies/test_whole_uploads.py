"""A colony never starts without the files that it was promised, and one whose making fails is not left behind."""

import asyncio
import json
import secrets
import signal
import sys

import httpx2 as httpx
import pytest

from tests.harness.archives import amended, members_of, zipped
from tests.harness.git_server import git_server
from tests.harness.model import in_turn
from tests.harness.play import tar
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST, SECRET, wait_for, write
from tests.harness.uploads import half_sent, stalling

IN_THE_SOURCE, IN_THE_DOCUMENT = " git bundle\n", "The second half."


def newest(stack):
    return [colony["colony_id"] for colony in stack.api.get("/colonies?limit=1").json()["items"]]


def is_gone(stack, colony_id):
    with stack.redis() as redis:
        keys = redis.keys(f"anthill:colony:{colony_id}:*")
    in_list, on_disk = stack.api.get(f"/colonies/{colony_id}").is_success, stack.home / "colonies" / colony_id
    return not (keys or in_list or on_disk.exists())


def form(colony_id, *parts, **fields):
    colony = {"colony_id": colony_id, "task": "Mend add", "check": PYTEST, "agents": [{}], **fields}
    return [("colony", (None, json.dumps(colony))), *parts]


def start(stack, colony_id):
    answer = stack.api.post(f"/colonies/{colony_id}/start?paused=true").json()
    return answer.get("error_code") and (answer["error_code"], answer["detail"])


@pytest.fixture
def colony_id():
    return secrets.token_hex(4)


def test_one_request_makes_a_colony_with_its_source_and_documents_and_a_repeat_makes_no_other(stack, model, colony_id):
    model.script = in_turn(FIX)
    parts = [("source", tar(CALC)), ("document", ('the "é" rules.md', b"Sum.")), ("document", ("b.txt", b"Add."))]
    for _ in range(2):
        made = stack.api.post("/colonies/upload", files=form(colony_id, *parts), headers={"Idempotency-Key": colony_id})
        assert (made.json()["status"], made.json()["docs_ingested"]) == ("created", 2)
    held = stack.api.get(f"/colonies/{colony_id}/documents").json()["items"]
    assert [document["filename"] for document in held] == ['the "é" rules.md', "b.txt"]
    stack.api.post(f"/colonies/{colony_id}/start").raise_for_status()
    assert stack.events({"colony_id": colony_id}, "colony.ended")[0]["ending"]["status"] == "verified"


REFUSED = {
    "neither": [("source", b"plain text")],
    "not UTF-8": [("source", tar(CALC)), ("document", ("a.txt", b"caf\xe9"))],
    "Two of the documents": [("document", ("a.txt", b"One.")), ("document", ("a.txt", b"Two."))],
    "a.txt is over the limit of 16 MiB": [("document", ("a.txt", b"a" * (2**24 + 1)))],
    "url: it must start with": [("clone", (None, '{"url": "git@host:calc"}'))],
    "at most one `source`": [("source", tar(CALC)), ("source", tar(CALC))],
    "the form has `colony` first": [("sauce", tar(CALC))],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refused_part_is_named_and_leaves_nothing(stack, colony_id, cause):
    answer = stack.api.post("/colonies/upload", files=form(colony_id, *REFUSED[cause]))
    assert answer.is_client_error and cause in answer.json()["detail"]
    assert is_gone(stack, colony_id)


def test_a_bad_request_in_the_form_names_its_field(stack, colony_id):
    answer = stack.api.post("/colonies/upload", files=form(colony_id, max_rounds=101))
    assert answer.status_code == 422 and answer.json()["detail"].startswith("max_rounds: ")


@pytest.mark.parametrize(
    ("ending", "place"),
    [(signal.SIGINT, IN_THE_SOURCE), (signal.SIGKILL, IN_THE_SOURCE), (signal.SIGKILL, IN_THE_DOCUMENT)],
)
def test_a_command_that_ends_in_mid_upload_leaves_nothing_to_attach_to(stack, model, calc, tmp_path, ending, place):
    before, notes = newest(stack), write(tmp_path, {"notes.md": f"The first half. {IN_THE_DOCUMENT}"}) / "notes.md"
    with stalling(stack.port_base + 1, place) as way:
        process = stack.begin(calc, "--document", notes, ANTHILL_URL=way.url)
        wait_for(lambda: way.stalled.is_set() or process.poll() is not None, 120)
        assert process.poll() is None, stack.finish(process)
        [colony_id] = wait_for(lambda: (now := newest(stack)) != before and now)
        assert start(stack, colony_id)[0] == "UPLOAD_INCOMPLETE"
        process.send_signal(ending)
        assert "Traceback" not in stack.finish(process).stderr
        wait_for(lambda: is_gone(stack, colony_id))
    assert not model.calls


async def test_an_editor_that_quits_in_mid_upload_leaves_nothing(stack, calc):
    from mcp import Client, StdioServerParameters

    before = newest(stack)
    with stalling(stack.port_base + 1, IN_THE_SOURCE) as way:
        command, environment = ["-P", "-m", "anthill_cli", "mcp"], stack.environment | {"ANTHILL_URL": way.url}
        async with Client(StdioServerParameters(command=sys.executable, args=command, env=environment)) as editor:
            await editor.call_tool("start_colony", {"goal": "Mend add", "folder": str(calc), "wait_seconds": 0})
            [colony_id] = await asyncio.to_thread(wait_for, lambda: (now := newest(stack)) != before and now)
        await asyncio.to_thread(wait_for, lambda: is_gone(stack, colony_id))


def test_a_colony_whose_source_was_refused_cannot_start_until_one_arrives(stack, model, tmp_path):
    with git_server(tmp_path) as server:
        attempts = [
            lambda path: stack.api.put(f"{path}/source", content=b"plain text"),
            lambda path: stack.api.post(f"{path}/source/clone", json={"url": "git@host:calc"}),
            lambda path: stack.api.post(f"{path}/source/clone", json={"url": f"http://{server.place}/missing"}),
        ]
        for attempt in attempts:
            colony_id = stack.api.post("/colonies", json={"task": "Mend add"}).json()["colony_id"]
            assert attempt(f"/colonies/{colony_id}").status_code == 422
            assert start(stack, colony_id)[0] == "UPLOAD_INCOMPLETE"
    attached = stack.command("attach", colony_id)
    assert (attached.exit_code, model.calls) == (1, []) and "cannot start without its source" in attached.stderr
    stack.api.put(f"/colonies/{colony_id}/source", content=tar(CALC)).raise_for_status()
    assert not start(stack, colony_id)


@pytest.mark.parametrize(
    ("method", "route", "what"),
    [
        ("PUT", "source", "its source"),
        ("POST", "documents?filename=a.md", "the document a.md"),
        ("POST", "workspace/upload?path=a.csv", "the file a.csv"),
    ],
)
def test_an_upload_that_was_cut_has_to_be_sent_again(stack, colony_id, method, route, what):
    stack.api.post("/colonies", json={"colony_id": colony_id, "task": "Mend add"}).raise_for_status()
    path, body = f"/colonies/{colony_id}/{route}", tar(CALC) if route == "source" else b"Some words."
    headers = {"X-Life-Secret": SECRET, "Expect": "100-continue"}
    with half_sent(stack.url, method, f"/api/v1{path}", headers, body) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 100")  # the route has begun to read
    assert f"cannot start without {what}:" in start(stack, colony_id)[1]
    stack.api.request(method, path, content=body).raise_for_status()
    assert not start(stack, colony_id)


def test_a_caller_may_go_on_without_a_document_or_a_second_source_that_was_refused(stack, colony_id):
    stack.api.post("/colonies/upload", files=form(colony_id, ("source", tar(CALC)))).raise_for_status()
    assert stack.api.put(f"/colonies/{colony_id}/source", content=b"plain text").status_code == 422
    assert stack.api.post(f"/colonies/{colony_id}/documents?filename=a.txt", content=b"\xe9").status_code == 422
    assert not start(stack, colony_id)


def test_a_backup_has_no_colony_whose_files_are_still_arriving(stack, colony_id):
    request = httpx.Request("POST", stack.url, files=form(colony_id, ("source", tar(CALC))))
    headers = {"X-Life-Secret": SECRET, "Content-Type": request.headers["Content-Type"]}
    with half_sent(stack.url, "POST", "/api/v1/colonies/upload", headers, request.read()):
        wait_for(lambda: newest(stack) == [colony_id])
        assert f"colonies/{colony_id}/".encode() not in stack.api.get("/admin/backup").raise_for_status().content
        assert stack.api.get(f"/colonies/{colony_id}/export").json()["error_code"] == "UPLOAD_INCOMPLETE"
    wait_for(lambda: is_gone(stack, colony_id))


@pytest.mark.parametrize(
    ("save", "load"), [("/colonies/{}/export", "/colonies/import"), ("/admin/backup", "/admin/restore")]
)
def test_a_colony_that_lacks_its_source_still_does_when_it_is_brought_back(stack, colony_id, save, load):
    stack.api.post("/colonies", json={"colony_id": colony_id, "task": "Mend add"}).raise_for_status()
    assert stack.api.put(f"/colonies/{colony_id}/source", content=b"plain text").status_code == 422
    file = stack.api.get(save.format(colony_id)).raise_for_status().content
    stack.api.delete(f"/colonies/{colony_id}").raise_for_status()
    wait_for(lambda: is_gone(stack, colony_id))
    only_it = zipped(amended(members_of(file), "anthill.json", colonies=[colony_id]))
    stack.api.post(load, content=only_it).raise_for_status()
    assert "cannot start without its source" in start(stack, colony_id)[1]
    stack.api.put(f"/colonies/{colony_id}/source", content=tar(CALC)).raise_for_status()
    assert not start(stack, colony_id)
