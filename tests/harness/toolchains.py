"""A project in the sandbox, with the toolchain that its user's shell would give it, and no stack."""

import os
import subprocess
from dataclasses import dataclass

from anthill.contracts.guardians.checks import CheckRequest
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.contracts.guardians.workspaces import Preparation
from anthill_guardians.environments import Environments
from anthill_guardians.runner.environments import RunnerEnvironments
from anthill_guardians.sandbox.isolation import Limits
from anthill_guardians.sandbox.sandbox import open_sandbox
from anthill_guardians.workspace import Workspace, WorkspaceContext
from tests.harness.stack import git

_LIMITS = Limits(memory_bytes=4 * 2**30, disk_bytes=2**30, processes=256)


def shell_of(home, **variables):
    """The variables of a user who has this machine's programs, and a home folder of their own."""
    home.mkdir(exist_ok=True)
    rustup = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))  # noqa: PTH111
    return {"PATH": os.environ["PATH"], "HOME": str(home), "RUSTUP_HOME": rustup, "LANG": "C.UTF-8", **variables}


def outside(folder, command, shell):
    ran = subprocess.run(["bash", "-ec", command], cwd=folder, env=shell, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout.strip()


@dataclass
class Inside:
    workspace: Workspace
    base: str

    async def commit(self, edits):
        return await self.workspace.commit(self.base, edits, "An edit") if edits else self.base

    async def output(self, command, edits=None):
        async with self.workspace.tree(await self.commit(edits)) as tree:
            ran = await tree.run(command, 300, {})
        assert ran.exit_code == 0, ran.stdout + ran.stderr
        return ran.stdout.strip()

    async def check(self, command, edits=None):
        return await self.workspace.check(CheckRequest(commit=await self.commit(edits), command=command))


async def inside(repo, shell, check="", setup=None, *, bubblewrap=True, infer=False):
    """With `infer`, as in Compose: `shell` is then the installer's."""
    folder = repo.parent / "guardians é"
    sandbox = await open_sandbox(folder / "trees", _LIMITS, bubblewrap=bubblewrap)
    tools = find_toolchain(shell, None if infer else repo, check)
    environments = Environments(folder / "environments", sandbox)
    if infer:

        async def the_images():
            return tools

        sandbox.toolchain = the_images
        environments = RunnerEnvironments(folder / "environments", sandbox, sandbox)
    workspace = Workspace(WorkspaceContext(folder / "colonies", sandbox, environments, 300), "colony")

    async def upload():
        git(repo, "archive", "-o", folder / "source.tar", "HEAD")
        yield (folder / "source.tar").read_bytes()

    base = await workspace.import_source(upload())
    await workspace.prepare(Preparation(commit=base, setup=setup, toolchain=tools, check=check))
    return Inside(workspace, base)
