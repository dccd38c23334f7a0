"""What a command finds in its tree, from the user's folder through the upload to the sandbox."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import pytest

from anthill.base.errors import AnthillError, Refusal
from anthill.contracts.guardians.checks import CheckRequest
from anthill.contracts.guardians.trees import CommandRequest, SaveRequest
from anthill.contracts.guardians.workspaces import Preparation, Toolchain
from anthill.contracts.turn.grants import Grant
from anthill.selection.overlay import REF
from anthill_cli.client import overlay
from anthill_cli.client.project import open_project
from anthill_guardians.agent_trees.registry import AgentTrees
from anthill_guardians.checkouts import git_folder
from anthill_guardians.environments import Environments
from anthill_guardians.sandbox.isolation import Limits
from anthill_guardians.sandbox.sandbox import open_sandbox
from anthill_guardians.workspace import Workspace, WorkspaceContext
from tests.anthill.selection.samples import TOKEN
from tests.harness.projects import CALC, FIXED
from tests.harness.stack import git, repository, write

DESCRIBE = (
    "for how in --tags '' '--tags --match v*'; do set -f; git describe --long $how | sed 's/-g[0-9a-f]*$//'; done"
)


class Colony:
    def __init__(self, context):
        self.workspace, self._trees = Workspace(context, "colony"), AgentTrees(context)

    async def receive(self, bundle, setup=None):
        async def upload():
            yield bundle.read_bytes()

        self.base = self.head = await self.workspace.import_source(upload())
        tools = Toolchain(variables={"PATH": os.defpath})
        await self.workspace.prepare(Preparation(commit=self.base, setup=setup, toolchain=tools))

    async def send(self, folder, *include, setup=None):
        with tempfile.TemporaryDirectory() as scratch:
            await self.receive((project := open_project(folder, folder, include)).pack(Path(scratch)), setup)
        return project.selection

    async def says(self, command, commit=None):
        async with self.workspace.tree(commit or self.base) as tree:
            ran = await tree.run(command, 60, {})
        return ran.stdout + ran.stderr

    async def agent(self, work):
        names = {"colony_id": "colony", "ant_id": "a", "turn_id": "t", "conversation": "c"}
        result = await self._trees.use(Grant(**names, commit="", actions=[], max_total_tokens=1), 1, self.head, work)
        self.head = result.commit
        return result

    async def agent_runs(self, command):
        request = CommandRequest(commit=self.head, command=command, max_characters=1000)
        return await self.agent(lambda tree, stop: tree.run(request, "Step", stop))


@pytest.fixture
async def colony(tmp_path):
    home = tmp_path / "a: höme"
    sandbox = await open_sandbox(tmp_path / "trees", Limits(2**30, 2**28, 32), bubblewrap=True)
    return Colony(WorkspaceContext(home, sandbox, Environments(tmp_path / "environments", sandbox), 60))


def commit(repo, files):
    git(write(repo, files), "add", "-A")
    git(repo, "commit", "-q", "--allow-empty", "-m", "A private message")


def outside(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True).stdout


@pytest.mark.parametrize("part", ["", "part/"], ids=["repository", "subfolder"])
async def test_git_answers_as_it_does_for_the_user_and_has_none_of_their_history(colony, tmp_path, part):
    repo = repository(tmp_path / "repo", {f"{part}old.txt": "deleted long ago"})
    git(repo, "tag", "-a", "-m", "A private note", "rélease/0.9")
    (repo / part / "old.txt").unlink()
    commit(repo, {part + name: text for name, text in CALC.items()})
    for tag in ("v1.0.0", "docs-3"):
        git(repo, "tag", tag)
        commit(repo, {})
    git(repo, "checkout", "-q", "-b", "fix/it's")
    command = f"{DESCRIBE}; git ls-files; git status --short; git branch --show-current; git log -1 --format=%ct"
    expected = outside(command, repo / part)
    assert expected.startswith("docs-3-1\nrélease/0.9-3\nv1.0.0-2\ncalc.py\n")

    await colony.send(repo / part, setup="git describe --tags --abbrev=0 >built.txt")
    await colony.workspace.commit(colony.base, {"calc.py": "# a rival's"}, "Rival")
    candidate = await colony.workspace.commit(colony.base, {"calc.py": FIXED}, "Fix")
    assert await colony.says(command) == await colony.says(command, candidate) == expected
    assert (await colony.agent_runs(command)).output == expected
    assert (
        await colony.says("cat built.txt; git clone -q . ../copy; cat ../copy/calc.py", candidate) == "docs-3\n" + FIXED
    )
    seen = await colony.says("git cat-file --batch-all-objects --batch | tr -cd '[:print:]'", candidate)
    sent = (await colony.workspace.repository.git("cat-file", "--batch-all-objects", "--batch")).decode("latin-1")
    assert "a + b" in seen and "rival" not in seen and "private" not in seen
    assert "long ago" not in sent and "private note" not in sent


async def test_a_large_projects_repository_lacks_only_its_large_files(colony, tmp_path, monkeypatch):
    monkeypatch.setattr(git_folder, "_MAX_WHOLE_BYTES", 2**16)
    await colony.send(repository(tmp_path / "repo", CALC | {"data": "x" * 2**17}))
    candidate = await colony.workspace.commit(colony.base, {"calc.py": FIXED}, "Fix")
    command = "touch data; git status --short; git show HEAD:calc.py; git cat-file -e HEAD:data 2>&- || wc -c data"
    assert await colony.says(command, candidate) == f"{FIXED}{2**17} data\n"


async def test_a_plain_folder_has_its_generated_files_and_no_repository(colony, tmp_path):
    await colony.send(write(tmp_path / "plain", {".gitignore": "_version.py", "a/b.py": "", "a/_version.py": "V = 1"}))
    assert await colony.says("ls -A . a") == ".:\n.gitignore\na\n\na:\n_version.py\nb.py\n"


async def test_submodules_come_without_secrets_and_no_ant_changes_the_overlay(colony, tmp_path):
    report = '<testsuite><testcase name="old"><failure/></testcase></testsuite>'
    repository(tmp_path / "repo/lib/deep", {"inner.txt": "inner\n", ".netrc": "", "live.yml": TOKEN})
    lib = repository(tmp_path / "repo/lib", {"units.py": "A\n", "conf.py": "committed\n", "sample.xml": report})
    files = {".gitignore": "_version.py\n", ".gitattributes": "* eol=crlf\n", "_version.py": "V\n"}
    repo = repository(tmp_path / "repo", CALC | files)
    write(lib, {"units.py": "edited\n", "conf.py": TOKEN, ".env": "A=1", "test.key": "made up\n"})
    selection = await colony.send(repo, "lib/test.key")
    assert [one.path for one in selection.left_out] == [
        "lib/.env",
        "lib/conf.py",
        "lib/deep/.netrc",
        "lib/deep/live.yml",
    ]
    command = "cat _version.py lib/{units.py,conf.py,test.key,deep/inner.txt}; ls lib/{.env,deep/.netrc,deep/live.yml} 2>&-; git status --short"
    expected = "V\nedited\ncommitted\nmade up\ninner\n"
    assert await colony.says(command) == (await colony.agent_runs(command)).output == expected
    assert await colony.says("[ _version.py -ot calc.py ] && echo older") == "older\n"
    assert not (await colony.workspace.check(CheckRequest(commit=colony.base, command="true"))).failing

    changed = await colony.agent_runs("echo mine | tee -a lib/units.py _version.py new.txt; : >.gitignore")
    assert [line.partition(",")[0] for line in changed.left_out] == [
        "_version.py is ignored by git",
        "lib/units.py belongs to a submodule",
    ]
    differing = await colony.workspace.repository.git("diff", "--name-only", colony.base, colony.head)
    assert (differing, await colony.says(command, colony.head)) == (b".gitignore\nnew.txt\n", expected)
    with pytest.raises(Refusal, match="belongs to a submodule"):
        await colony.agent(lambda tree, _: tree.save(SaveRequest(commit=colony.head, files={"lib/a.py": ""}), "Save"))


@pytest.mark.needs("git-lfs")
async def test_lfs_files_have_their_content_and_the_commit_keeps_its_pointers(colony, tmp_path, monkeypatch):
    repo = repository(tmp_path / "repo", CALC)
    git(repo, "lfs", "install", "--local")
    git(repo, "lfs", "track", "*.bin")
    commit(repo, {"data/a b.bin": "content\n", "huge.bin": "x" * 2000})
    monkeypatch.setattr(overlay, "MAX_BYTES", 1000)
    selection = await colony.send(repo)
    assert (selection.overlay, [one.path for one in selection.left_out]) == (["data/a b.bin"], ["huge.bin"])
    command = "cat data/*; git status --short; head -c 7 huge.bin"
    assert await colony.says(command) == (await colony.agent_runs(command)).output == "content\nversion"
    assert "Git LFS" in (await colony.agent_runs("echo more >>'data/a b.bin'")).left_out[0]
    assert colony.head == colony.base == git(repo, "rev-parse", "HEAD").strip()
    with pytest.raises(Refusal, match="Git LFS"):
        await colony.workspace.commit(colony.base, {"data/a b.bin": "mine"}, "Edit")


async def test_a_bundle_needs_no_overlay_but_one_that_it_has_must_be_valid(colony, tmp_path):
    git(repo := repository(tmp_path / "repo", CALC), "bundle", "create", "-q", bundle := tmp_path / "bundle", "HEAD")
    await colony.receive(bundle)
    assert await colony.says("git ls-files; git status --short") == "calc.py\ntest_calc.py\n"
    for facts, cause in (('{"head": {"branch": "a\\nb"}}', "no valid facts.json"), ("{}", "another commit")):
        commit(repo, {"facts.json": facts})
        git(repo, "update-ref", REF, "HEAD")
        git(repo, "bundle", "create", "-q", bundle, "HEAD", REF)
        with pytest.raises(AnthillError, match=cause):
            await colony.receive(bundle)


@pytest.mark.needs("bwrap")
async def test_a_command_owns_its_files_and_has_the_users_id(colony, tmp_path):
    await colony.send(repository(tmp_path / "repo", CALC))
    command = "touch -d @5 calc.py . && chmod 640 calc.py && stat -c '%Y %a %u' calc.py && id -u"
    command += " && tar -cf a.tar --owner 7 calc.py && tar -xf a.tar"  # as root, it restores owners
    expected = f"5 640 {os.getuid()}\n{os.getuid()}\n"
    assert await colony.says(command) == (await colony.agent_runs(command)).output == expected
    # Whatever its id reads as, it is not the machine's root, whom the kernel would let pass the process limit.
    forking = "import os, resource\nresource.setrlimit(resource.RLIMIT_NPROC, (1, 1))\nos.fork()"
    assert "BlockingIOError" in await colony.says(f"python3 -c {shlex.quote(forking)}")
    assert "PermissionError" in await colony.says("python3 -c 'import os; os.setuid(65534 - (os.getuid() == 65534))'")
