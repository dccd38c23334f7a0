"""Runs a check in a plain folder, as `anthill check` does outside the sandbox."""

import asyncio
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from anthill.contracts.guardians.checks import CheckRequest
from anthill_guardians.checks.run import run_check
from anthill_guardians.sandbox.process import Ran
from tests.harness.stack import write

NODE_MODULES = Path(__file__).parents[1] / "guardians/runners/tools/node_modules"


@dataclass
class Folder:
    root: Path
    folder: Path
    variables: dict

    async def run(self, command, timeout, variables):
        options = {"cwd": self.folder, "env": self.variables | variables, "capture_output": True, "timeout": timeout}
        ran = await asyncio.to_thread(subprocess.run, ["bash", "-c", command], stdin=subprocess.DEVNULL, **options)
        return Ran(ran.returncode, ran.stdout.decode(errors="replace"), ran.stderr.decode(errors="replace"), 0, None)

    async def redactor(self, command=""):
        return str


def check(folder, files, command, only=(), watch=False, **variables):
    write(folder, files)
    search_path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    inherited = {name: value for name, value in os.environ.items() if name in ("HOME", "RUSTUP_HOME", "TMPDIR")}
    with tempfile.TemporaryDirectory(prefix="a run é") as root:
        tree = Folder(Path(root), folder, {**inherited, "PATH": search_path, **variables})
        request = CheckRequest(commit="0" * 40, command=command, only=list(only), watch=watch)
        return asyncio.run(run_check(tree, request, 500, set(files)))


def statuses(result):
    return {case.id: "unloaded" if case.unloaded else case.status for case in result.cases}


def places(case):
    return [f"{frame.path}:{frame.line}" for frame in case.frames]
