"""A colony's files as the ant farm asks for them, and a git URL as its source."""

import io
import re
import subprocess
import zipfile

import pytest

from anthill.contracts.guardians.browsing import MAX_DIFF_BYTES
from tests.harness.git_server import git_server
from tests.harness.guardians import call, start_echo
from tests.harness.model import in_turn
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, WRONG
from tests.harness.stack import PYTEST, git, repository, write
from tests.kernel.operations.colonies.test_api import create, tar

ODD_NAME = "notes/café & <b> 100%+#?.txt"
FILES = CALC | {
    ".gitattributes": "test_calc.py export-ignore\nnotes export-ignore\nversion export-subst ident eol=crlf\n",
    "version": "$Format:%H$\n",
    ODD_NAME: b"\xef\xbb\xbfone\r\ntwo\r\n",
    "logo.png": b"\x89PNG\0\1",
    "wide.txt": "x" * 2**20 + "\n",
}


def problem(response, status, code):
    assert (response.status_code, response.json().get("error_code")) == (status, code), response.text
    return response.json()["detail"]


def download_bundle(stack, colony, place):
    place.write_bytes(stack.api.get(f"{colony}/results/bundle").raise_for_status().content)
    return place


def test_a_colony_is_cloned_browsed_and_fetched_back(stack, model, tmp_path):
    origin = repository(tmp_path / "calc", {"calc.py": BROKEN})
    git(write(origin, FILES), "add", "-A")
    git(origin, "commit", "-qm", "More")
    first, base = git(origin, "rev-list", "--reverse", "HEAD").split()
    colony = create(stack, check=PYTEST, agents=[{}])

    def get(route, **query):
        return stack.api.get(f"{colony}/workspace/{route}", params=query)

    assert "no source" in problem(get("files"), 409, "NO_SOURCE")
    with git_server(tmp_path, login=b"me:hunter2/@") as server:

        def clone(password, **more):
            url = f"http://me:{password}@{server.place}/calc"
            return stack.api.post(f"{colony}/source/clone", json={"url": url, **more})

        assert clone("hunter2%2F%40").json() == {"status": "received", "colony_id": colony.split("/")[-1]}
        said = [
            problem(clone("hunter2"), 422, "CLONE_FAILED"),
            problem(clone("hunter2/@"), 422, "INVALID_REQUEST"),
            problem(clone("hunter2%2F%40", ref="nope"), 422, "CLONE_FAILED"),
        ]
        assert "refused the user name" in said[0] and "percent-encode" in said[1] and "'nope'" in said[2]
        git(origin, "fetch", download_bundle(stack, colony, tmp_path / "unchanged.bundle"))
        assert git(origin, "rev-parse", "FETCH_HEAD").strip() == base

        model.script = in_turn(WRONG, FIX)
        stack.api.post(f"{colony}/start").raise_for_status()
        log = stack.api.get(f"{colony}/events").text
        problem(clone("hunter2%2F%40"), 409, "INVALID_TRANSITION")
    result = stack.api.get(f"{colony}/results").json()
    assert (result["status"], result["base"]) == ("verified", base)
    logs = [path.read_text(errors="replace") for path in (stack.home / "logs").iterdir() if path.is_file()]
    assert any(f"{server.url}/calc" in text for text in logs)
    assert not any("hunter2" in text for text in (*said, log, *logs))

    items = [{"path": path, "size": (origin / path).stat().st_size} for path in sorted(FILES)]
    page = {"commit": result["commit"], "items": items[2:5], "total": len(FILES), "limit": 3, "offset": 2}
    assert get("files", commit="", limit=3, offset=2).json() == page
    assert get("file", path=ODD_NAME).json() == {"path": ODD_NAME, "size": 13, "text": "one\ntwo\n", "reason": None}
    assert [get("file", path=path).json()["reason"] for path in ("logo.png", "wide.txt")] == ["binary", "too_large"]
    assert [get("file", path="calc.py", commit=commit).json()["text"] for commit in (base, "")] == [BROKEN, FIXED]
    assert "-    return a - b\n+    return a + b\n" in get("diff").json()["patch"]
    rejected = stack.events(result, "candidate.submitted")[0]["commit"]
    assert "+    return a * b\n" in get("diff", commit=rejected).json()["patch"]
    assert "'notes'" in problem(get("file", path="notes"), 404, "FILE_NOT_FOUND")
    for route in ("files", "diff", "archive"):
        assert first in problem(get(route, commit=first), 404, "COMMIT_NOT_FOUND")  # history was not fetched
    problem(get("files", commit="--all"), 422, "INVALID_REQUEST")

    archive = get("archive")
    assert re.fullmatch(r'attachment; filename="anthill-\w+-[0-9a-f]{12}\.zip"', archive.headers["content-disposition"])
    with zipfile.ZipFile(io.BytesIO(archive.content)) as zipped:
        packed = {name: zipped.read(name) for name in zipped.namelist() if not name.endswith("/")}
    assert packed == {path: (origin / path).read_bytes() for path in FILES} | {"calc.py": FIXED.encode()}

    bundle = download_bundle(stack, colony, tmp_path / "result.bundle")
    git(origin, "fetch", bundle, f"{result['branch']}:{result['branch']}")
    git(origin, "merge", "--ff-only", result["branch"])
    assert (origin / "calc.py").read_text() == FIXED
    with pytest.raises(subprocess.CalledProcessError) as lacking:
        git(tmp_path, "clone", bundle, "elsewhere")
    assert base in lacking.value.stderr.decode()


def test_a_diff_is_for_reading_and_ends_with_a_whole_file(stack, tmp_path):
    def upload(colony, files):
        stack.api.put(f"{colony}/source", content=tar(files)).raise_for_status()
        return stack.api.get(f"{colony}/workspace/files").json()["commit"]

    colony, other = create(stack), create(stack)
    half = "diff --git a b\n" * (MAX_DIFF_BYTES // 30)
    before, foreign = upload(colony, {}), upload(other, {"theirs": ""})
    upload(colony, {"a é.txt": "new\n", "b.bin": "\0payload", "c": half, "d": half})
    diff = stack.api.get(f"{colony}/workspace/diff", params={"base": before}).json()
    assert re.findall(r"^diff --git a/(.*) b/", diff["patch"], re.MULTILINE) == ["a é.txt", "b.bin", "c"]
    assert diff["truncated"] and diff["patch"].count("+diff --git a b\n") == half.count("\n")
    assert "Binary files" in diff["patch"] and "payload" not in diff["patch"]
    problem(stack.api.get(f"{colony}/workspace/diff", params={"base": foreign}), 404, "COMMIT_NOT_FOUND")

    git(tmp_path, "clone", download_bundle(stack, colony, tmp_path / "result.bundle"), "result")
    assert (tmp_path / "result/a é.txt").read_text() == "new\n"
    assert git(tmp_path / "result", "branch", "--show-current").startswith("anthill/")

    with stack.client("guardians") as guardians:  # as the kernel does for a baseline, perhaps twice
        for _ in range(2):
            request = {"colony_id": other.split("/")[-1], "commit": foreign}
            guardians.put(f"/workspaces/{colony.split('/')[-1]}/copy", json=request).raise_for_status()
    copied = stack.api.get(f"{colony}/workspace/files", params={"commit": foreign}).json()
    assert copied["items"] == [{"path": "theirs", "size": 0}]


def test_a_running_app_is_listed_with_a_url_that_opens(stack):
    def listed():
        return [app for app in stack.api.get("/apps").json()["items"] if app["name"] == "listed"]

    with stack.client("guardians") as guardians, stack.client("apps", secret=None) as browser:
        try:
            start_echo(guardians, "listed")
            url = str(browser.base_url.join("/svc/listed/"))
            assert listed() == [{"name": "listed", "ant_id": None, "status": "running", "url": url}]
            assert browser.get(url).json()["path"] == "/"
        finally:
            call(guardians, "/wiseoldant/stop", name="listed")
            call(guardians, "/queen/delete", path="/data/workspace/listed")
    assert listed() == []
