"""Uploads to a colony's documents and to its workspace, on a stack that has no embeddings."""

import io
import json
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

from typer.testing import CliRunner

from anthill_cli.commands import documents as commands
from tests.harness.model import in_turn
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST, SECRET, write
from tests.kernel.mechanisms.documents.pdfs import pdf
from tests.kernel.operations.colonies.test_api import create
from tests.kernel.operations.test_workspace import problem

BYTES = b"\xef\xbb\xbf\x00\xff\r\n"


def test_uploads_are_kept_or_refused_and_a_run_says_that_it_went_without_documents(stack, model, tmp_path, monkeypatch):
    notes = {"filename": "notes", "content": "# Adding\nMind the sign.", "mime_type": "text/markdown"}
    colony = create(stack, check=PYTEST, agents=[{}], injected_documents=[notes])
    colony_id, api = colony.rpartition("/")[2], stack.api
    monkeypatch.chdir(write(tmp_path, {**CALC, "re\u0301sume\u0301 1.pdf": pdf("One", "", "Three")}))

    def anthill(group, command, *arguments):
        reach = {"ANTHILL_URL": stack.url, "LIFE_API_SECRET": SECRET, "ANTHILL_HOME": str(stack.home)}
        return CliRunner().invoke(commands.app, [group, command, colony_id, *arguments], env=reach)

    def add(name, content):
        return api.post(f"{colony}/documents", params={"filename": name}, content=content)

    def put(path, content=BYTES):
        return api.post(f"{colony}/workspace/upload", params={"path": path}, content=content)

    [added] = json.loads(anthill("documents", "add", "re\u0301sume\u0301 1.pdf", "--json").stdout)["items"]
    assert added.items() >= {"filename": "résumé 1.pdf", "pages_without_text": [2], "indexed": False}.items()
    assert "ANTHILL_EMBEDDING_MODEL is off" in added["detail"]
    document = f"{colony}/documents/{added['document_id']}"
    assert api.get(document).json()["text"] == "One\f\fThree\f"
    assert api.get(f"{document}/passages?offset=1").json()["items"][0]["source"] == "résumé 1.pdf (page 3)"
    assert add("résumé 1.pdf", pdf("New")).json()["replaced"] and api.get(document).json()["text"] == "New\f"
    assert "notes" in (listed := anthill("documents", "list").stdout) and listed.count("résumé 1.pdf") == 1
    assert anthill("documents", "remove", "résumé 1.pdf").exit_code == 0
    problem(api.get(document), 404, "DOCUMENT_NOT_FOUND")
    assert "is off" in anthill("documents", "search", "sign").stderr
    problem(add("a\nb", b"x"), 422, "INVALID_REQUEST")
    problem(add("a.txt", b"\xff"), 422, "DOCUMENT_UNREADABLE")
    problem(add("a.txt", b"x" * (16 * 2**20 + 1)), 413, "TOO_LARGE")
    twice = {"task": "x", "colony_id": f"{colony_id}-2", "injected_documents": [notes, notes]}
    assert "two of them" in problem(api.post("/colonies", json=twice), 422, "INVALID_REQUEST")

    assert put("first").is_success, "it makes a base where there is none"
    with tarfile.open(fileobj=(source := io.BytesIO()), mode="w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "data"
        archive.addfile(link)
    api.put(f"{colony}/source", content=source.getvalue()).raise_for_status()
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda path: put(path).is_success, ["data/é 1.bin", "data/2.bin"]))
    assert all(anthill("workspace", "upload", name).exit_code == 0 for name in CALC)
    for path in ("../x", "/etc/x", "a/.git/config", ".git. /x", "a\\b", "", "link", "link/x", "data", "calc.py/x"):
        problem(put(path), 422, "INVALID_PATH")
    problem(put("big", b"x" * (16 * 2**20 + 1)), 413, "TOO_LARGE")

    model.script = in_turn(FIX)
    api.post(f"{colony}/start").raise_for_status()
    log = stack.events({"colony_id": colony_id})
    assert api.get(f"{colony}/results").json()["status"] == "verified" and "sign" not in model.calls[0].prompt
    kinds = [event["type"].partition(".")[2] for event in log if event["type"].startswith("document")]
    assert kinds == ["added", "deferred"] * 3 + ["removed", "missed"]
    assert "only checked work" in problem(put("late"), 409, "INVALID_TRANSITION")
    assert "has ended" in problem(add("late", b"x"), 409, "INVALID_TRANSITION")

    paths = [one["path"] for one in json.loads(anthill("workspace", "list", "--json").stdout)["items"]]
    assert paths == ["calc.py", "data/2.bin", "data/é 1.bin", "link", "test_calc.py"]
    assert "a + b" in anthill("workspace", "read", "calc.py").stdout
    assert [anthill("workspace", "archive", "-o", "all.zip").exit_code for _ in range(2)] == [0, 1]
    with zipfile.ZipFile("all.zip") as archive:
        assert archive.read("data/é 1.bin") == BYTES
