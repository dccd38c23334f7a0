"""An agent's tree, through the client that cells use. Every file that a command reaches for is the test's own."""

import asyncio
import io
import itertools
import os
import tarfile
import uuid
from pathlib import Path

import pytest

from anthill.base.errors import AnthillError, Refusal
from anthill.clients.agent_tree import AgentTreeClient
from anthill.clients.guardians import WorkspaceClient
from anthill.clients.http import open_http
from anthill.contracts.guardians import trees
from anthill.contracts.guardians.workspaces import Preparation
from anthill.contracts.turn.grants import Grant, GrantSigner
from tests.harness.stack import SECRET, git, wait_for

FILES = {
    ".gitignore": b"build/\n",
    "calc.py": b"def add(a, b):\n    return a - b\n",
    "docs/notes.txt": "caf\xe9\r\ntwo\r\n".encode("latin-1"),
    "docs/logo.png": b"\x89PNG\0\0",
    "run.sh": b"#!/bin/sh\necho ran\n",
}
_NUMBERS = itertools.count()


class Ant:
    """Follows its commit, as a cell does."""

    def __init__(self, project, conversation="turn-1", epoch=1, actions=("read", "search", "write", "run")):
        self.project, self.commit = project, project.first
        names = {"colony_id": project.id, "ant_id": "agent", "turn_id": "turn-1", "conversation": conversation}
        grant = Grant(**names, commit=self.commit, actions=list(actions), max_total_tokens=1)
        self.client = AgentTreeClient(project.http, project.url, GrantSigner(SECRET).sign(grant), epoch)

    async def run(self, command, max_characters=2000, **more):
        request = trees.CommandRequest(commit=self.commit, command=command, max_characters=max_characters, **more)
        result = await self.client.run(request)
        self.commit = result.commit
        return result

    async def says(self, command):
        return (await self.run(command)).output

    async def save(self, files):
        saved = await self.client.save(trees.SaveRequest(commit=self.commit, files=files))
        self.commit = saved.commit
        return saved

    async def lines(self, path, **more):
        return await self.client.lines(trees.LinesRequest(commit=self.commit, path=path, **more))

    async def grep(self, pattern, path="", **more):
        return await self.client.grep(trees.GrepRequest(commit=self.commit, pattern=pattern, path=path, **more))

    def changed(self):
        return self.project.git("diff", "--name-status", "--no-renames", self.project.first, self.commit).splitlines()


class Project:
    def __init__(self, stack, http):
        self.id, self.http, self.url = f"trees-{next(_NUMBERS)}", http, f"http://127.0.0.1:{stack.port_base + 2}"
        self.workspace = WorkspaceClient(http, self.url, SECRET, self.id)
        self._folder = stack.home / "colonies" / self.id / "repository.git"

    async def upload(self, files, setup=None):
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
            for name, content in files.items():
                (entry := tarfile.TarInfo(name)).size = len(content)
                tar.addfile(entry, io.BytesIO(content))

        async def chunks():
            yield packed.getvalue()

        self.first = (await self.workspace.upload_source(chunks(), [])).origin
        await self.workspace.prepare(Preparation(commit=self.first, setup=setup, toolchain=None))

    def git(self, *arguments):
        return git(self._folder, *arguments)


@pytest.fixture
async def project(guarded):
    async with open_http() as http:
        await (project := Project(guarded, http)).upload(FILES)
        yield project
        await project.workspace.destroy()


@pytest.fixture
def agent(project):
    return Ant(project)


def sleeping(stack):
    return [process for process in stack.processes() if process.info["name"] == "sleep"]


async def test_files_are_read_by_lines_and_saved_as_they_were_encoded(agent, project):
    assert await agent.lines("./calc.py", first=2, count=5) == trees.Lines(text="    return a - b\n", total=2)
    assert (await agent.lines("docs/notes.txt")).text == "café\ntwo\n"
    assert await agent.lines("") == trees.Lines(text=".gitignore\ncalc.py\ndocs/\nrun.sh\n", total=4, is_folder=True)
    assert (await agent.lines((await agent.says("pwd")).strip() + "/calc.py")).total == 2

    saved = await agent.save({"docs/notes.txt": "café\n2\n", "a/é b.py": "", "build/x": "1", "../try.py": "print(7)"})
    assert saved.left_out == ["build/x", "../try.py"]
    assert agent.changed() == ['A\t"a/\\303\\251 b.py"', "M\tdocs/notes.txt"]
    assert (await agent.says("od -An -c docs/notes.txt; python -S ../try.py")).split() == (
        [r"c", r"a", r"f", r"351", r"\r", r"\n", r"2", r"\r", r"\n", r"7"]
    )
    assert (await agent.save({"docs/notes.txt": "café\n2\n"})).commit == saved.commit
    assert (await agent.save({"build/y": "", "new/[id].js": "", ":x": ""})).left_out == ["build/y"]
    await agent.save({".gitignore": ""})
    assert {"A\tbuild/x", "A\tnew/[id].js", "A\t:x"} < set(agent.changed())


async def test_what_cannot_be_read_or_saved_is_refused_with_the_reason(agent, project):
    with pytest.raises(AnthillError, match=r"no src/note\.txt\. Similar paths: docs/notes\.txt") as missing:
        await agent.lines("src/note.txt")
    assert missing.value.code == "FILE_NOT_FOUND"
    with pytest.raises(Refusal, match="binary"):
        await agent.lines("docs/logo.png")
    for path, cause in {
        "docs": "not a regular file",
        "calc.py/x": "not a folder",
        "docs/logo.png": "binary",
        ".git/config": "outside the project",
        "../../x": "outside the project",
        "a\nb": "not a usable file name",
        "é" * 200: "too long",
        "": "is a folder",
    }.items():
        with pytest.raises(Refusal, match=cause):
            await agent.save({"new.txt": "", path: "x"})
    assert (await agent.run("ls")).output.split() == ["calc.py", "docs", "run.sh"]
    agent.commit = "1" * 40
    with pytest.raises(Refusal, match="no commit 111"):
        await agent.lines("calc.py")


async def test_a_search_takes_patterns_places_and_globs(agent):
    await agent.save({"build/made.py": "def made(): ...\n", "many.txt": "x\n" * 600})
    assert (await agent.grep(r"def \w+\(")).text == "calc.py:1:def add(a, b):"
    assert (await agent.grep("add(")).text == "calc.py:1:def add(a, b):"  # not a valid expression
    assert (await agent.grep("^TWO$", "docs", ignore_case=True)).text == "docs/notes.txt:2:two"
    assert (await agent.grep("echo", "**/*.{sh,js}", context=1)).text == "run.sh-1-#!/bin/sh\nrun.sh:2:echo ran"
    assert (await agent.grep("two", "*.txt")).text == "docs/notes.txt:2:two"
    assert (await agent.grep("def", "build")).text == "build/made.py:1:def made(): ..."
    assert await agent.grep("--nothing") == trees.Matches(text="", is_cut_short=False)
    assert ((many := await agent.grep("^x")).is_cut_short, many.text.count("\n")) == (True, 499)
    with pytest.raises(AnthillError, match="There is no src"):
        await agent.grep("a", "src")


@pytest.mark.needs("bwrap")
async def test_a_command_deletes_renames_links_and_changes_modes(agent, project):
    result = await agent.run("mv docs manual && ln -s manual docs && rm calc.py && chmod +x run.sh && ./run.sh")
    assert (result.exit_code, result.output, result.left_out) == (0, "ran\n", [])
    modes = {row.split()[3]: row.split()[0] for row in project.git("ls-tree", agent.commit).splitlines()}
    assert modes == {".gitignore": "100644", "docs": "120000", "manual": "040000", "run.sh": "100755"}
    await agent.save({"run.sh": "#!/bin/sh\necho again\n", "/tmp/try.sh": "sh /tmp/a", "$TMPDIR/a": "./run.sh"})
    assert await agent.says("sh /tmp/try.sh") == "again\n"
    assert (await agent.lines("docs/notes.txt")).total == 2


async def test_build_products_and_caches_last_and_stay_out_of_the_commit(agent, project):
    result = await agent.run(
        "mkdir -p build node_modules/a .pytest_cache x.egg-info env sub; python -S -c 'import calc'; git init -q sub;"
        "touch build/a node_modules/a/b .pytest_cache/c x.egg-info/d env/{pyvenv.cfg,e} .coverage; cp /bin/true a.out"
    )
    assert result.commit == project.first
    assert [line.partition(":")[0] for line in result.left_out] == ["a.out", "sub/"]
    again = await agent.run("ls build/a __pycache__ node_modules/a/b")
    assert (again.exit_code, again.left_out) == (0, [])
    many = await agent.run("mkdir data; touch data/{0..1000} new.py; echo >>calc.py")
    assert many.left_out[0].startswith("1,001 new files in data/")
    assert agent.changed() == ["M\tcalc.py", "A\tnew.py"]


async def test_files_that_could_not_be_added_can_be_moved(project):
    await project.upload({"old/tool": b"\x7fELF"} | {f"old/{number}": b"" for number in range(1001)})
    agent = Ant(project)
    assert ((await agent.run("mv old new")).left_out, len(agent.changed())) == ([], 2 * 1002)


async def test_python_sees_an_edit_of_the_same_size_in_the_same_second(agent):
    adding = "touch -d 2020-01-01 calc.py; python -S -c 'import calc; print(calc.add(3, 2))'"
    assert await agent.says(adding) == "1\n"
    await agent.save({"calc.py": "def add(a, b):\n    return a + b\n"})
    assert await agent.says(adding) == "5\n"


async def test_line_ends_that_git_would_convert_are_no_change(project):
    await project.upload({".gitattributes": b"* text\n", "a.txt": b"one\r\n"})
    assert (await Ant(project).run("touch a.txt")).commit == project.first


async def test_output_is_plain_and_the_middle_of_a_long_one_is_in_a_file(agent):
    result = await agent.run(r"printf '\033[1;31mred\033[0m\r\n'; echo err >&2; printf '1%%\r2%%\0\n'; exit 3")
    assert (result.exit_code, result.output) == (3, "red\nerr\n2%\n")
    assert "syntax error" in await agent.says("if (")
    output = (await agent.run("seq 5000", max_characters=200)).output
    assert output.startswith("1\n2\n") and output.endswith("\n5000\n") and len(output) <= 200
    assert "../output/1.txt" in output and "../output/2.txt" in await agent.says("seq 6000")
    assert await agent.lines("../output/1.txt", first=2500, count=1) == trees.Lines(text="2500\n", total=5000)
    assert (await agent.grep("^5500$", "../output")).text == "../output/2.txt:5500:5500"
    assert await agent.says("sed -n 77p ../output/1.txt") == "77\n"


async def test_a_command_is_stopped_at_its_time_and_leaves_no_process(agent, guarded):
    assert await agent.says("export A=1; cd docs; sleep 600 & nohup sleep 600 >/dev/null 2>&1 & echo $A") == "1\n"
    result = await agent.run("echo ${A:-fresh} >kept; cat kept; sleep 600", timeout=0.5)
    assert (result.limit, result.output, agent.changed()) == ("time", "fresh\n", ["A\tkept"])
    wait_for(lambda: not sleeping(guarded), 5)


async def test_short_commands_cannot_fill_the_disk(agent):
    await agent.save({"kept": "1"})
    for number in range(8):
        if (result := await agent.run(f"mkdir -p build; head -c 5M /dev/zero >build/{number}")).limit:
            break
    assert result.limit == "disk" and "16 MiB" in result.left_out[0]
    assert (await agent.says("ls")).split() == ["calc.py", "docs", "kept", "run.sh"]


async def test_git_works_against_the_first_commit_and_knows_no_other(agent, project):
    earlier = Ant(project, "turn-0")
    await earlier.save({"calc.py": "def add(a, b):\n    return a + b\n"})
    await agent.client.open(trees.OpenRequest(commit=agent.commit, offered=(project.first, earlier.commit)))
    assert await agent.says("git apply ../earlier.patch && git status --short") == " M calc.py\n"
    assert "+    return a + b" in await agent.says("git diff")
    assert (await agent.run("git stash")).exit_code == 0 and agent.changed() == []
    assert (await agent.run("git stash pop && git commit -qam Fix && git log")).exit_code == 0
    assert agent.changed() == ["M\tcalc.py"]
    assert (await agent.run(f"git cat-file -e {earlier.commit}")).exit_code != 0


async def test_the_guardians_obey_no_git_configuration_of_a_commands(agent, project, tmp_path):
    hook = f"touch {tmp_path}/obeyed"
    await agent.run(
        f"git init -q sub; for r in . sub; do git -C $r config core.fsmonitor '{hook}';"
        f"git -C $r config filter.x.clean '{hook}'; done; echo '* filter=x' >.gitattributes; echo >>calc.py"
    )
    assert agent.changed() == ["A\t.gitattributes", "M\tcalc.py"]
    agent.commit = project.first
    assert (await agent.grep("add")).text and not (tmp_path / "obeyed").exists()


async def test_no_link_is_followed_out_of_the_tree(agent, tmp_path):
    (tmp_path / "private").write_text("hidden\n")
    await agent.run(f"ln -s {tmp_path}/private file; rm -r docs; ln -s {tmp_path} docs; ln -s {tmp_path} ../output")
    for path in ("file", "docs/private", "docs", "../output/private"):
        for attempt in (agent.lines(path), agent.save({path: "x"}), agent.grep("hidden", path)):
            with pytest.raises(Refusal, match="leads out"):
                await attempt
    await agent.run("ln -s loop loop")
    with pytest.raises(Refusal, match="loop of links"):
        await agent.grep("hidden", "loop/../docs/private")
    assert (await agent.grep("hidden")).text == ""
    await agent.run("seq 5000")
    assert (await agent.lines("../output/1.txt")).total == 5000

    for name in ("tree", "tmp", "home"):
        before = agent.commit
        result = await agent.run(f"cd ..; mv {name} old; ln -s {tmp_path} {name}")
        assert result.commit == before and "It is restored" in result.left_out[0]
        assert await agent.says("ls -d calc.py; ls $TMPDIR ~ | grep private") == "calc.py\n"
    assert await asyncio.to_thread(os.listdir, tmp_path) == ["private"]


async def test_a_step_that_was_not_recorded_leaves_nothing(agent, project):
    await agent.run("mkdir build; touch build/kept; echo 1 >one")
    recorded = agent.commit
    await agent.run("rm -r docs one; echo 2 >two; echo >calc.py")
    agent.commit = recorded
    assert (
        await agent.says("cat one; wc -l <calc.py; echo * build/*")
        == "1\n2\nbuild calc.py docs one run.sh build/kept\n"
    )
    assert agent.commit == recorded


async def test_a_newer_epoch_kills_the_older_ones_command_and_fences_it(agent, project, guarded):
    stale = asyncio.create_task(agent.run("touch half; sleep 600"))
    await asyncio.to_thread(wait_for, lambda: sleeping(guarded))
    assert "half" not in (await Ant(project, epoch=2).lines("")).text
    for attempt in (stale, agent.lines("calc.py")):
        with pytest.raises(AnthillError) as fenced:
            await attempt
        assert fenced.value.code == "FENCED"
    wait_for(lambda: not sleeping(guarded), 5)
    assert (await Ant(project, "another").lines("calc.py")).total == 2


async def test_a_caller_that_hangs_up_ends_its_command(agent, guarded):
    running = asyncio.create_task(agent.run("touch half; sleep 600"))
    await asyncio.to_thread(wait_for, lambda: sleeping(guarded))
    running.cancel()
    assert "half" not in (await agent.lines("")).text
    wait_for(lambda: not sleeping(guarded), 5)


async def test_the_tree_is_rebuilt_after_the_guardians_are_killed(project, guarded):
    agent = Ant(project, epoch=2)
    await agent.run("echo >>calc.py; seq 5000")
    place = await agent.says("pwd")
    cut_short = asyncio.create_task(agent.run("[ -e half ] && echo left; touch half; sleep 1; rm half"))
    await asyncio.to_thread(wait_for, lambda: sleeping(guarded))
    guarded.service("guardians").kill()
    assert (await cut_short).output == ""
    assert await agent.says("pwd; git status --short; tail -1 ../output/1.txt") == f"{place} M calc.py\n5000\n"
    with pytest.raises(AnthillError, match="later delivery"):
        await Ant(project, epoch=1).lines("calc.py")


async def test_each_route_needs_its_action_and_is_audited(project, operator):
    nobody = Ant(project, actions=[])
    attempts = {"read": nobody.lines("a"), "search": nobody.grep("a"), "write": nobody.save({}), "run": nobody.run("a")}
    for action, attempt in attempts.items():
        with pytest.raises(Refusal, match=f"may not {action}"):
            await attempt
    with pytest.raises(Refusal, match="only an agent's turn"):
        await Ant(project, None).lines("calc.py")
    reviewer, word = Ant(project, actions=["read", "run"]), uuid.uuid4().hex
    result = await reviewer.run(f"rm calc.py # {word}")
    assert (result.commit, result.left_out) == (project.first, ["Everything: this turn may not write."])
    assert (await reviewer.lines("calc.py")).total == 2
    rows = [row for row in operator.get("/audit?limit=50").json() if word in str(row["params"])]
    assert [(row["guardian"], row["operation"], row["outcome"]) for row in rows] == [
        ("antking", "run", "begun"),
        ("antking", "run", "ok"),
    ]


async def test_what_the_set_up_installed_is_there_and_its_password_is_hidden(project):
    await project.upload({"a.txt": b""}, setup="TOKEN=s3cr3t-t0ken-1234; mkdir deps; echo $TOKEN >deps/lib")
    agent = Ant(project)
    for _ in range(2):
        assert (await agent.says("cat deps/lib; rm deps"), agent.changed()) == ("[hidden]\n", [])


@pytest.mark.parametrize("ending", ["drop_trees", "destroy"])
async def test_trees_end_with_their_colony(agent, project, guarded, ending):
    tree = (await agent.says("pwd")).strip()
    running = asyncio.create_task(agent.run("sleep 600"))
    await asyncio.to_thread(wait_for, lambda: sleeping(guarded))
    await getattr(project.workspace, ending)()
    with pytest.raises(AnthillError, match="colony has ended"):
        await running
    assert not await asyncio.to_thread(Path(tree).parent.exists)
    wait_for(lambda: not sleeping(guarded), 5)
