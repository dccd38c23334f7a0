"""Stands in for the outside world, in containers: a model server, a package index and a model hub."""

import hashlib
import json
import os
import sys
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import unquote

from tests.harness.agents import FIX_AND_SUBMIT
from tests.harness.life import is_proposal, living
from tests.harness.model import Reply, ScriptedModel, block, by_step, calling, tool
from tests.harness.projects import FIX

PORT = 8000
HELD_GOAL = "Mend add, however long it takes"
HELD = "holding a reply"
JAVASCRIPT_GOAL = "Mend sum.js"
AGENT_GOAL = "Mend add, with tools"
HUB_MODEL = "test/small-GGUF:Q4_0"


class Model(ScriptedModel):
    def __init__(self):
        self.held, self.life = False, living()
        super().__init__()
        self.script = self.answer

    def server_bind(self):
        self.server_address = ("0.0.0.0", PORT)
        super().server_bind()

    def answer(self, call):
        if HELD_GOAL in call.prompt and not self.held:
            self.held = True
            print(HELD)
            return Reply(FIX, seconds=600)
        if AGENT_GOAL in call.prompt:
            move = calling(tool("bash", command="git mv old.txt new.txt && git status --short && python -m pytest -q"))
            return by_step(move, FIX_AND_SUBMIT)(call)
        if JAVASCRIPT_GOAL in call.prompt:
            return block("sum.js", "exports.sum = (a, b) => a + b;")
        return self.life(call) if is_proposal(call) or "Write app.py" in call.prompt else FIX


def model():
    Model()
    threading.Event().wait()


def index():
    os.chdir("/tmp")
    with zipfile.ZipFile("three-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("three.py", "THREE = 3\n")
        wheel.writestr("three-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: three\nVersion: 1.0\n")
        wheel.writestr("three-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("three-1.0.dist-info/RECORD", "")
    for installed in map(distribution, ("pytest", "iniconfig", "packaging", "pluggy", "pygments")):
        with zipfile.ZipFile(f"{installed.name}-{installed.version}-py3-none-any.whl", "w") as wheel:
            for file in installed.files:
                if ".." not in file.parts and file.suffix != ".pyc":
                    wheel.write(file.locate(), file)
    ThreadingHTTPServer(("0.0.0.0", PORT), SimpleHTTPRequestHandler).serve_forever()


def hub():
    """The three routes of Hugging Face that `llama-server -hf` uses."""
    os.chdir("/tmp")
    weights, repository = Path("/model.gguf"), HUB_MODEL.partition(":")[0]
    commit, name = hashlib.sha1(str(weights.stat().st_size).encode()).hexdigest(), "small-Q4_0.gguf"
    api, files = Path("api/models", repository), Path(repository, "resolve", commit)
    for folder in (api / "tree", files):
        folder.mkdir(parents=True, exist_ok=True)
    (api / "refs").write_text(json.dumps({"branches": [{"name": "main", "targetCommit": commit}]}))
    (api / "tree" / commit).write_text(json.dumps([{"type": "file", "path": name, "oid": commit}]))
    if not (files / name).is_symlink():
        (files / name).symlink_to(weights)
    ThreadingHTTPServer(("0.0.0.0", PORT), SimpleHTTPRequestHandler).serve_forever()


class EmbeddingHub(SimpleHTTPRequestHandler):
    """The routes of Hugging Face that `snapshot_download` uses, for the files in /embeddings."""

    commit = "1" * 40

    def do_GET(self):
        if not self.path.startswith("/api/"):
            super().do_GET()
            return
        files = {str(path): path.stat().st_size for path in Path().rglob("*") if path.is_file()}
        answer = {"id": "embeddings", "sha": self.commit, "siblings": [{"rfilename": name} for name in files]}
        if "/tree/" in self.path:
            answer = [{"type": "file", "path": name, "size": files[name], "oid": _digest(name)} for name in files]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def translate_path(self, path):
        return super().translate_path(unquote(path).partition(self.commit)[2])

    def end_headers(self):
        self.send_header("X-Repo-Commit", self.commit)
        self.send_header("ETag", _digest(unquote(self.path).partition(f"{self.commit}/")[2]))
        super().end_headers()


def _digest(name):
    return hashlib.sha1(name.encode()).hexdigest()


def embeddings():
    os.chdir("/embeddings")
    ThreadingHTTPServer(("0.0.0.0", PORT), EmbeddingHub).serve_forever()


if __name__ == "__main__":
    {"model": model, "index": index, "hub": hub, "embeddings": embeddings}[sys.argv[1]]()
