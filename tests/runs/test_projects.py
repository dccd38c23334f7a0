"""Projects as people really have them, their dependencies, and their checks."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.harness.compose import ROOT
from tests.harness.model import block, in_turn
from tests.harness.packages import serving, wheel
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, TEST
from tests.harness.stack import PYTEST, git, repository, write

BINARY = bytes(range(256))


def test_a_dirty_tree_is_worked_on_as_it_is_and_left_as_it_was(stack, model, tmp_path):
    repo = repository(tmp_path / "my café", {"calc.py": FIXED, "gone.txt": "", ".gitignore": "*.log\n"})
    write(repo, {"calc.py": BROKEN, "tést dir/test_calc.py": TEST, "big.log": "", "logo.png": BINARY, "staged": "1"})
    git(repo, "add", "staged")
    (repo / "gone.txt").unlink()
    (repo / "outside").symlink_to(tmp_path)
    hook = (
        write(repo, {".git/hooks/reference-transaction": "#!/bin/sh\ntouch hooked\n"})
        / ".git/hooks/reference-transaction"
    )
    hook.chmod(0o755)

    def state():
        return git(repo, "--no-optional-locks", "status", "-sb"), (repo / ".git/index").read_bytes(), git(repo, "log")

    before = state()
    model.script = in_turn(block("outside/x.py", "X = 1"), block("logo.png", "text"), FIX)
    run = stack.build(repo, "--ants", "1")
    assert (run["status"], run["files"], state()) == ("verified", ["calc.py"], before), run
    assert (
        git(repo, "log", "--format=%s", f"HEAD..{run['branch']}").splitlines()[-1]
        == "Anthill base: uncommitted changes"
    )
    names = git(repo, "ls-tree", "-z", "--name-only", run["branch"]).split("\0")[:-1]
    assert names == [".gitignore", "calc.py", "logo.png", "outside", "staged", "tést dir"]
    assert not (tmp_path / "x.py").exists()
    git(repo, "fsck", "--strict")


def test_crlf_and_a_byte_order_mark_survive(stack, model, tmp_path):
    def saved(text):
        return "\ufeff" + f"# café\n\n{text}".replace("\n", "\r\n")

    model.script = in_turn(FIX)
    run = stack.build(repo := repository(tmp_path, {name: saved(text) for name, text in CALC.items()}))
    assert git(repo, "show", f"{run['branch']}:calc.py") == saved(FIXED), run


def test_a_repository_with_no_commit_and_a_shallow_clone(stack, model, tmp_path, calc):
    git(write(tmp_path / "new", CALC), "init", "-q")
    git(calc, "commit", "-q", "--allow-empty", "-m", "More")
    git(tmp_path, "clone", "-q", "--depth", "1", calc.as_uri(), "shallow")
    model.script = in_turn(FIX)
    for repo in (tmp_path / "new", tmp_path / "shallow"):
        run = stack.build(repo)
        assert git(repo, "show", f"{run['branch']}:calc.py") == FIXED, run


def test_a_plain_folder_gets_a_patch(stack, model, tmp_path):
    folder = write(tmp_path / "plain é", {"calc.py": BROKEN.replace("\n", "\r\n"), "test_calc.py": TEST})
    model.script = in_turn(FIX)
    run = stack.command("run", "Fix it", "--repo", folder, "--check", "python -m pytest -q")
    assert run.exit_code == 0 and sorted(path.name for path in folder.iterdir()) == sorted(CALC), run
    assert " for task-1: 1 passing, 0 failing [" in run.stderr
    assert all(part in run.stdout for part in ("verified", "calc.py +1 -1", "1 passing, 0 failing", "1 model call"))
    subprocess.run(run.stdout.partition("Next")[2], shell=True, check=True)
    assert (folder / "calc.py").read_bytes() == FIXED.replace("\n", "\r\n").encode()


def test_a_subfolder_goes_by_its_repositorys_ignore_rules(stack, model, tmp_path):
    repo = repository(tmp_path, {".gitignore": "*.key\n", **{f"part/{name}": text for name, text in CALC.items()}})
    write(repo, {"part/secret.key": "x"})
    model.script = in_turn(FIX)
    run = stack.build(repo / "part", check=f"test ! -e secret.key && {PYTEST}")
    assert (run["status"], run["files"], run["branch"]) == ("verified", ["calc.py"], None), run


def test_an_editable_install_does_not_stand_in_for_the_candidate(stack, model, tmp_path):
    repo = repository(tmp_path, {"lib/calc.py": BROKEN, "tests/test_calc.py": TEST})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo / "env"], check=True)
    (packages,) = repo.glob("env/lib/*/site-packages")
    (packages / "calc.pth").write_text(f"{repo / 'lib'}\n{sysconfig.get_path('purelib')}\n")
    model.script = in_turn(block("lib/calc.py", FIXED))
    run = stack.build(repo, check="env/bin/python -m pytest")
    assert (run["status"], run["model_calls"]) == ("verified", 1), run


def test_setup_installs_once_from_a_registry_and_is_read_only_afterwards(stack, model, tmp_path):
    wheel(tmp_path, "three", "1", {"three.py": "THREE = 3\n"})
    check = "import calc, os, three\nassert calc.add(1, 2) == three.THREE and open('generated.txt').read()\n"
    check += "try:\n    open(three.__file__, 'a')\nexcept OSError:\n    pass\nelse:\n    assert False\n"
    repo = repository(tmp_path / "repo", {"calc.py": BROKEN, "check.py": check, "requirements.txt": "three\n"})
    model.script = in_turn(FIX)
    with serving(tmp_path) as url:
        setup = f"pip install -q --no-index --find-links {url} -r requirements.txt && echo 1 >generated.txt"
        first = stack.build(repo, "--setup", setup, check="python check.py")
    cached = stack.build(repo, "--setup", setup, check="python check.py")
    assert (first["status"], first["files"], cached["status"]) == ("verified", ["calc.py"], "verified"), (first, cached)
    without = stack.build(repo, check="python check.py")
    assert "`three` is not installed" in without["failure"]["detail"]


@pytest.mark.needs("node")
@pytest.mark.parametrize("check", ["node --test", "npm test"])
def test_node(stack, model, check):
    files = {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "src/calc.js": "const add = (a, b) => a - b;\nconst neg = (a) => a;\nmodule.exports = { add, neg };\n",
        "test/calc.test.js": """const { describe, it } = require("node:test");
const assert = require("node:assert");
const { add, neg } = require("../src/calc");
describe("calc", () => {
  it("adds", () => assert.strictEqual(add(1, 2), 3));
  it("negates", () => assert.strictEqual(neg(1), -1));
});
""",
    }
    fixes = {True: "const add = (a, b) => a + b;", False: "const neg = (a) => -a;"}
    model.script = lambda call: f"```js\n{fixes['adds' in call.prompt]}\n```"
    run = play(stack, files, ants=2, check=check)
    assert (run["status"], run["passing"], run["model_calls"]) == ("verified", 2, 2), run
    assert stack.events(run, "baseline.measured")[0]["score"]["failing"] == [
        f"test/calc.test.js::calc > {name}" for name in ("adds", "negates")
    ]


@pytest.mark.needs("go")
def test_go(stack, model, tmp_path):
    test = 'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Error("no")\n\t}\n}\n'
    code = "func Add(a, b int) int { return a - b }"
    files = {"go.mod": "module x\n\ngo 1.21\n", "calc/calc.go": f"package calc\n\n{code}\n", "calc/calc_test.go": test}
    model.script = in_turn(*(f"```go\n{code.replace('a - b', body)}\n```" for body in ("undefined", "a + b")))
    run = stack.build(repository(tmp_path, files), "--ants", "1", check="go test ./...")
    assert (run["status"], run["files"], run["model_calls"]) == ("verified", ["calc/calc.go"], 2), run
    assert "a - b" in model.calls[0].prompt and "func TestAdd" in model.calls[0].prompt


def test_any_command_gets_chains_of_attempts(stack, model):
    files = {
        "a.conf": "speed=low\n",
        "b.conf": "doors=open\n",
        "check.sh": "grep -q high a.conf && grep -q shut b.conf",
    }
    model.script = in_turn(block("a.conf", "speed=high"), block("b.conf", "doors=shut"))
    run = play(stack, files, check="sh check.sh")
    assert (run["status"], run["files"], run["model_calls"]) == ("verified", ["a.conf", "b.conf"], 2), run


@pytest.mark.needs("node")
def test_everything_works_with_landlock_only(idle, model, tmp_path):
    js = {
        "a.js": "exports.one = 0;\n",
        "a.test.js": "require('node:test')('one', () => require('assert')(require('./a').one));\n",
    }
    model.script = lambda call: FIX if "test_add" in call.prompt else block("a.js", "exports.one = 1;")
    run = idle.build(
        repository(tmp_path / "repo", CALC | js), check="pytest -q; node --test", ANTHILL_BUBBLEWRAP="false"
    )
    assert (run["status"], run["passing"]) == ("verified", 2), run


def test_the_examples_start_out_failing(stack, model):
    for example, failing in (("calc", 2), ("textkit", 8)):
        folder = ROOT / "examples" / example
        run = stack.build(folder, "--max-tokens", "1", check="pytest -q")
        assert len(run["failing"]) == failing, run
        by_hand = [Path(sys.executable).with_name("pytest"), "-q", "-p", "no:cacheprovider"]
        assert f"{failing} failed" in subprocess.run(by_hand, cwd=folder, capture_output=True, text=True).stdout


def test_attach_asks_for_the_project_that_the_colony_started_from(stack, model, tmp_path):
    repo, other = repository(tmp_path / "repo", CALC), repository(tmp_path / "other", {"notes.txt": "Other work"})
    model.script = in_turn(FIX)
    colony_id = stack.build(repo)["colony_id"]
    for arguments, problem in (((), "a project of yours"), (("--repo", other), f"a commit that {other} does not")):
        attached = stack.command("attach", colony_id, *arguments)
        assert attached.exit_code == 1 and problem in attached.stderr, attached.stderr
        assert f"anthill attach {colony_id} --repo FOLDER" in attached.stderr
    assert not git(other, "branch", "--list", "anthill/*")
