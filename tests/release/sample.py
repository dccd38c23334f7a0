"""Writes what a user of this release has on disk, for later releases to open.

The sample is one tar file, because git keeps neither the modes nor the empty folders of a data folder.
"""

import json
import re
import shutil
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import redis

from anthill.contracts.guardians.workspaces import Toolchain
from tests.harness import city, quiz
from tests.harness.compose import ROOT
from tests.harness.life import living, proposal
from tests.harness.model import Reply, block, in_turn
from tests.harness.play import play, tar
from tests.harness.projects import CALC, FIX, WRONG
from tests.harness.receiver import receiver
from tests.harness.stack import PYTEST, SECRET, Stack, git, wait_for, write

SAMPLES = Path(__file__).with_name("stored")
SUITE = {"task_id": 1, "prompt": "Double a number.", "test_list": ["assert double(2) == 4", "assert double(3) == 6"]}
_OF_THE_STACK = ("colonies", "skills", "keys", "prompts/tester", "webhooks/logs")
_OF_A_COLONY = ("timeline?limit=200", "results", "episodes", "documents")
_OF_A_SCENARIO = {"build": ["workspace/files"], "life": [], "quiz": ["quiz"], "city": ["city/citizens", "city/debates"]}


def stack_of(folder, model, **settings):
    """Its secret is the one in its home, and its second back end is at the address that `model` has today."""
    (folder / "models.yaml").write_text(f"backends:\n  spare: {{url: '{model.url}/spare'}}\n")
    own = {"ANTHILL_HOME": str(folder / "home"), "ANTHILL_MODELS": "models.yaml", "LIFE_API_SECRET": ""}
    stack = Stack(folder, model.url, **own, **settings)
    stack.home = folder / "home"
    return stack


def write_sample(folder, model):
    stack = stack_of(
        folder, model, ANTHILL_EMBEDDING_MODEL="", ANTHILL_WEBHOOK_ALLOWLIST="127.0.0.2", MAX_POPULATION="1"
    )
    # A plug-in of our own environment warns, with its path, in every check that an ant writes.
    write(folder, {"quiet/sitecustomize.py": "import warnings; warnings.showwarning = lambda *_: None"})
    stack.environment["PYTHONPATH"] = str(folder / "quiet")
    stack.home.mkdir(mode=0o700)
    (stack.home / "secret").write_text(f"{SECRET}\n")
    with stack:
        assert stack.client("attention").get("/embeddings?wait=600", timeout=None).json()["status"] == "ready"
        _play_builds(stack, model)
        _play_other_scenarios(stack, model)
        _measure(stack, model)
        key = _change_settings(stack, model)
        _command(stack, "export", "mended", "mended.anthill")
        _command(stack, "backup", "stack.backup")
        (folder / "expected.json").write_text(json.dumps({"key": key, "answers": _answers(stack)}, indent=1))
        _spell_out(stack.home / "redis/redis.conf")
    _leave_this_machine_out(folder)
    file = SAMPLES / f"{version('anthill')}.tar.xz"
    with tarfile.open(file, "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name, filter=lambda one: one.replace(uid=0, gid=0, uname="", gname="", deep=False))
    return file


def _command(stack, *arguments, **settings):
    run = stack.command(*arguments, **settings)
    assert run.exit_code == 0, run


def _play_builds(stack, model):
    """One that has ended, one that can be extended, and one that is at work."""
    model.script = lambda call: FIX if call.number else WRONG
    notes = [{"filename": "notes é.md", "content": "# Sums\nAdding gives a sum."}]
    with receiver() as hook:
        assert (
            play(stack, CALC, colony_id="mended", injected_documents=notes, webhook_url=hook.url).status == "verified"
        )
        wait_for(
            lambda: [one for one in stack.api.get("/webhooks/logs").json()["items"] if one["status"] == "delivered"]
        )
    stack.api.get("/colonies/mended/memory/search?query=add").raise_for_status()
    model.script = in_turn(WRONG)
    assert (
        play(stack, CALC, colony_id="unfinished", check="grep -qF 'a + b' calc.py", max_rounds=1).status
        == "budget_exhausted"
    )
    request = {"colony_id": "paused", "task": "Mend add", "check": PYTEST, "agents": [{}]}
    stack.api.post("/colonies", json=request).raise_for_status()
    stack.api.put("/colonies/paused/source", content=tar(CALC)).raise_for_status()
    stack.api.post("/colonies/paused/start?paused=true").raise_for_status()


def _play_other_scenarios(stack, model):
    model.script = quiz.ants(quiz.sharer)
    quiz.play_quiz(stack, request={"colony_id": "quiz"}, **quiz.SMALL)
    model.script = city.townsfolk()
    assert city.play_city(stack, city.ONE_COUNCIL, colony_id="city", ticks=12).events("council.decided")
    model.script = living(proposal("doubler", note="Try small things"), Reply(seconds=600))
    kernel = stack.client("kernel")
    kernel.post("/init").raise_for_status()
    wait_for(lambda: "served" in [project["status"] for project in kernel.get("/state").json()["projects"]], 300)
    _command(stack, "life", "--stop")


def _measure(stack, model):
    """With a key, whose holder sends no paths of its own tools."""
    key = stack.api.post("/keys", json={"name": "Bench", "owner": "bench", "role": "operate"}).json()["key"]
    model.script = in_turn(block("solution.py", "def double(n):\n    return 2 * n"))
    (stack.folder / "suite.jsonl").write_text(json.dumps(SUITE))
    _command(stack, "bench", "suite.jsonl", "--out", "bench", "--arms", "one_call", LIFE_API_SECRET=key)
    model.script = quiz.ants(quiz.sharer)
    small = [f"--set={name}={value}" for name, value in (quiz.SMALL | {"stagger": 0}).items()]
    _command(stack, "lab", "--out", "sweep", "--layouts", "B", "--seeds", 1, *small)


def _change_settings(stack, model):
    """Returns a key, which opens this sample and nothing else."""
    api = stack.api
    api.post("/skills", json={"content": "Look at the sign first."}).raise_for_status()
    api.put("/prompts/tester", json={"content": "Write few tests."}).raise_for_status()
    api.put("/backends/spare", json={"url": f"{model.url}/spare", "slots": 3, "key": "sample-key"}).raise_for_status()
    api.put("/tiers/light", json={"backend": "spare", "model": "small"}).raise_for_status()
    api.put("/castes/tester/model", json={"backend": "spare", "model": "tuned"}).raise_for_status()
    revoked, kept = (api.post("/keys", json={"name": "Sample", "owner": "ci", "role": "operate"}).json() for _ in "12")
    api.delete(f"/keys/{revoked['key_id']}").raise_for_status()
    owned = {"colony_id": "owned", "task": "Not started"}
    api.post("/colonies", json=owned, headers={"X-Life-Secret": kept["key"]}).raise_for_status()
    return kept["key"]


def _answers(stack):
    """What was stored, and none of the views that a later release may word or draw otherwise."""
    routes = list(_OF_THE_STACK)
    for colony in stack.api.get("/colonies").json()["items"]:
        routes.append(f"costs?colony_id={colony['colony_id']}")
        if colony["status"] not in ("created", "paused"):
            routes += [
                f"colonies/{colony['colony_id']}/{one}" for one in (*_OF_A_COLONY, *_OF_A_SCENARIO[colony["scenario"]])
            ]
    answers = {route: stack.api.get(route).raise_for_status().json() for route in routes}
    for answer in answers.values():
        for of_today in ("date", "day"):
            answer.pop(of_today, None)
    return answers


def _spell_out(settings_file):
    """As plain commands, which any Redis or Valkey from 7.0 on can read, and which can be searched."""
    settings = dict(line.split(" ", 1) for line in settings_file.read_text().splitlines())
    with redis.Redis(port=int(settings["port"]), password=settings["requirepass"]) as client:
        client.config_set("aof-use-rdb-preamble", "no")
        client.bgrewriteaof()
        wait_for(lambda: (now := client.info("persistence"))["aof_rewrites"] and not now["aof_rewrite_in_progress"])


def _leave_this_machine_out(folder):
    home = folder / "home"
    for made in [folder / "quiet", home / "trees", home / "run", *home.rglob("__pycache__")]:
        shutil.rmtree(made)
    for file in [*home.glob("logs/*.log"), home / "redis/redis.conf", *folder.glob("*/*.png")]:
        file.unlink()
    for file in home.glob("colonies/*/toolchain.json"):
        file.write_text(Toolchain(variables={"PATH": "/usr/bin:/bin"}).model_dump_json())
    places = {folder, Path.home(), ROOT, Path(sys.prefix), Path(sys.base_prefix)} - {Path("/usr")}
    paths = re.compile(b"|".join(re.escape(f"{place}/".encode()) for place in places))
    found = [
        f"{name}: {text[max(0, hit.start() - 80) : hit.end() + 80]}"
        for name, text in _contents(folder)
        for hit in paths.finditer(text)
    ]
    assert not found, "\n".join(["These hold a path of this machine:", *found])


def _contents(folder):
    for file in filter(Path.is_file, folder.rglob("*")):
        if is_zipfile(file):
            with ZipFile(file) as archive:
                yield from ((f"{file}/{name}", archive.read(name)) for name in archive.namelist())
        yield file, f"/{file.relative_to(folder)}\n".encode() + file.read_bytes()
    for repository in folder.glob("home/colonies/*/repository.git"):
        yield repository, git(repository, "log", "--all", "--patch").encode()
