"""Wherever an upload or a download meets a full disk, the message names that disk, and no colony is left.

A colony at work waits for room.
"""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.compose import ROOT
from tests.harness.model import ScriptedModel
from tests.harness.play import tar
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST, Stack, repository, wait_for, write

MIB = 2**20


@pytest.mark.needs("unshare")
def test_the_full_disk_is_named(tmp_path):
    """It mounts small disks, so it runs in a mount namespace of its own."""
    command = ["unshare", "--map-root-user", "--mount", sys.executable, "-m", __name__, tmp_path]
    inside = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert inside.returncode == 0, inside.stderr


def disk(folder, mib):
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={mib}m", "tmpfs", folder], check=True)
    return folder


def leave(folder, mib):
    (filling := folder / "filling").unlink(missing_ok=True)
    filling.write_bytes(bytes(shutil.disk_usage(folder).free - mib * MIB))


def meet_full_disks(folder, model):
    home, small, saved = disk(folder / "home", 100), disk(folder / "small", 4), folder / "saved.anthill"
    files = {"data.bin": os.urandom(20 * MIB)}
    repo, plain = repository(folder / "repo", files), write(folder / "plain", files)

    def names(full, said):
        assert f"mounted at {full}, is full" in said, said
        assert stack.api.get("/colonies").json()["total"] == 1
        assert [path.name for path in (stack.home / "colonies").iterdir()] == [kept]

    def create(project, **settings):
        return stack.command("colony", "create", "Mend add", "--repo", project, **settings)

    with Stack(home, model.url) as stack:
        kept = create(repo).stdout.strip()
        saved.write_bytes(stack.api.get(f"/colonies/{kept}/export").raise_for_status().content)

        for project in (repo, plain):
            names(small, create(project, TMPDIR=str(small)).stderr)
        names(small, stack.command("export", kept, small / "saved").stderr)
        assert not list(small.iterdir())

        leave(home, 10)
        names(home, create(repo).stderr)
        for free in (10, 60):  # the kernel cannot keep the file; then the guardians cannot keep its commits
            leave(home, free)
            names(home, stack.api.post("/colonies/import?new_id=again", content=saved.read_bytes()).text)

        packed = gzip.compress(tar({"zeros.txt": "0" * 80 * MIB}), 1)  # the disk fills only as this is unpacked
        answer = stack.api.post("/colonies/upload", files={"colony": (None, '{"task": "x"}'), "source": packed})
        names(home, answer.text)

        wait_for_room_for_a_body(stack, model)


def wait_for_room_for_a_body(stack, model):
    """Bodies have a disk of their own, as they may in Compose. It fills while the model writes."""
    shutil.rmtree(stack.home / "bodies", ignore_errors=True)
    bodies = disk(stack.home / "bodies", 20)
    model.script = lambda _: leave(bodies, 0) or FIX
    stack.api.post("/colonies", json={"colony_id": "waits", "task": "Mend add", "check": PYTEST, "agents": [{}]})
    stack.api.put("/colonies/waits/source", content=tar(CALC)).raise_for_status()
    stack.api.post("/colonies/waits/start").raise_for_status()
    delays = wait_for(lambda: stack.api.get("/colonies/waits/timeline?type=colony.delayed").json()["items"])
    assert f"mounted at {bodies}, is full" in delays[0]["payload"]["detail"]
    (bodies / "filling").unlink()
    assert stack.events({"colony_id": "waits"}, "colony.ended")[0]["ending"]["status"] == "verified"
    assert len(model.calls) == 1


if __name__ == "__main__":
    model = ScriptedModel()
    try:
        meet_full_disks(Path(sys.argv[1]), model)
    finally:
        model.close()
