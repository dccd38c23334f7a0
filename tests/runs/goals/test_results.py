"""A goal's one commit, `anthill apply` and `anthill followup`, as a user meets them."""

import re
import shutil
import subprocess
from pathlib import Path

from tests.harness.agents import EDIT
from tests.harness.model import block, by_step, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import CALC, fix_part, part_asked_for, parts
from tests.harness.stack import PYTEST, git, repository, write


def adding(name, operator, answer):
    code = tool("write", path=f"{name}.py", content=f"def {name}(a, b):\n    return a {operator} b\n")
    test = f"from {name} import {name}\n\n\ndef test_{name}():\n    assert {name}(6, 3) == {answer}\n"
    submit = tool("submit", summary=f"Add {name}\n\nCallers need it.")
    return by_step(calling(code, tool("write", path=f"test_{name}.py", content=test), submit))


def subjects(repo, *commits):
    return git(repo, "log", "--format=%s", *commits).splitlines()


def test_a_goal_is_one_commit_of_the_users_and_its_follow_up_joins_it(stack, agent, tmp_path):
    repo = repository(
        tmp_path / "repo", CALC | {"test_two.py": "import calc\n\n\ndef test_two():\n    assert calc.TWO\n"}
    )
    for subject in ("feat: add calc", "fix(ci): pin python", "docs: say how"):
        git(repo, "commit", "-q", "--allow-empty", "-m", subject)
    git(repo, "config", "user.name", "Zoë O'Neil")
    git(repo, "config", "user.email", "zoe@example.org")
    summary = "Fix add, and define TWO.\n\nIt subtracted.\n\nSigned-off-by: Boss <boss@example.org>"
    agent.script = by_step(
        calling(EDIT, tool("submit", summary="Only the first half")),
        calling(tool("bash", command="echo 'TWO = 2' >>calc.py"), tool("submit", summary=summary)),
    )
    write(tmp_path, {"goal.md": "\ufeffMend the calculator\r\n"})
    run = stack.command("run", "--goal-file", tmp_path / "goal.md", "--repo", repo, "--check", PYTEST, "--json")
    assert (run["status"], len(stack.events(run, "merged"))) == ("verified", 2), run
    assert "docs: say how\nfix(ci): pin python" in agent.calls[0].prompt
    assert git(repo, "log", "--format=%H %an <%ae> %cn%n%B", f"main..{run['branch']}") == (
        f"{run['commit']} Zoë O'Neil <zoe@example.org> Zoë O'Neil\n"
        "fix: fix add, and define TWO\n\nIt subtracted.\n\nGenerated-by: Anthill (scripted)\n\n"
    )
    mail = stack.api.get(f"/colonies/{run['colony_id']}/results/patch?mail=true").text
    assert mail.startswith(f"From {run['commit']}") and mail.count("\nSubject: fix: fix add") == 1

    git(repo, "checkout", "-q", run["branch"])
    git(write(repo, {"MINE.md": "Mine\n"}), "add", "-A")
    git(repo, "commit", "-qm", "docs: mine")
    git(repo, "checkout", "-q", "main")
    agent.script, asked = adding("mul", "*", 18), len(agent.calls)
    process = stack.spawn("followup", run["colony_id"], "-", "--json", stdin=True)
    process.stdin.write("Also multiply\n")
    more = stack.finish(process)
    assert (more.exit_code, more["status"], more["branch"], more["passing"]) == (0, "self_tested", run["branch"], 3), (
        more
    )
    assert all(text in agent.calls[asked].prompt for text in ("Mend the calculator", "It subtracted.", "MINE.md"))
    assert "Mend the calculator" in agent.reviews[-1].prompt
    assert subjects(repo, f"main..{run['branch']}") == ["feat: add mul", "docs: mine", "fix: fix add, and define TWO"]
    applied = stack.command(*more["next"].split()[1:], "--json")
    assert (applied["outcome"], git(repo, "rev-parse", "main").strip()) == ("committed", more["commit"]), applied


def test_unfinished_work_says_so_and_its_commit_changes_only_with_the_work(stack, model, tmp_path):
    repo = repository(tmp_path, parts(2))
    model.script = lambda call: "No." if part_asked_for(call) else fix_part(call)
    run = stack.build(repo, "--max-rounds", "1", "--ants", "2")
    colony = f"/colonies/{run['colony_id']}"
    assert re.match(r"WIP: Make the tests pass\n\nUnfinished: .*- test_parts.py::test_1\n", run["commit_message"], re.S)
    refused = stack.command("apply", run["colony_id"], "--json")
    assert (refused.exit_code, refused["failure"]["code"], subjects(repo)) == (1, "UNFINISHED", ["Start"])

    def extended():
        stack.api.post(f"{colony}/extend", json={"rounds": 1}).raise_for_status()
        stack.api.get(f"{colony}/events")
        return stack.api.get(f"{colony}/results").json()["commit"]

    assert extended() == run["commit"]
    model.script = fix_part
    commit = extended()
    assert stack.command("apply", run["colony_id"], "--json")["commit"] == commit
    assert subjects(repo) == subjects(repo, run["branch"]) == ["Make the tests pass", "Start"]


def test_a_new_project_starts_with_its_one_commit_and_a_follow_up_moves_its_files(stack, agent, tmp_path):
    agent.script = adding("mul", "*", 18)
    run = stack.build(None, goal="Write mul.py in Python", cwd=tmp_path)
    assert subjects(folder := Path(run["path"])) == ["Add mul"], run
    agent.script = adding("div", "//", 2)
    more = stack.command("followup", run["colony_id"], "Also divide", "--json")
    assert (more["status"], more["passing"], more["next"]) == ("self_tested", 2, None), more
    assert (subjects(folder), git(folder, "status", "--short")) == (["Add div", "Add mul"], "")
    assert stack.api.get(f"/colonies/{more['colony_id']}/export").is_success


def test_a_plain_folder_is_followed_up_from_the_result_or_once_that_is_applied_as_it_is(stack, model, tmp_path):
    def follow_up(earlier, name, *flags):
        model.script = in_turn(block(name, "x=on"))
        flags += ("--check", f"grep -q on {name}", "--json")
        return stack.command("followup", earlier["colony_id"], f"Fix {name}", *flags)

    folder = write(tmp_path / "plain", dict.fromkeys(("a.conf", "b.conf"), "x=off\n"))
    model.script = in_turn(block("a.conf", "x=on"))
    first = stack.build(folder, "--ants", "1", check="grep -q on a.conf")
    assert follow_up(first, "b.conf", "--repo", shutil.copytree(folder, tmp_path / "copy"))["status"] == "verified"
    second = follow_up(first, "b.conf")  # in its own folder again
    assert stack.command("apply", second["colony_id"], "--json")["files"] == ["a.conf", "b.conf"], second
    write(folder, {"c.conf": "x=off\n"})
    subprocess.run(follow_up(second, "c.conf")["next"], shell=True, check=True, capture_output=True)
    assert [file.read_text() for file in folder.iterdir()] == ["x=on\n"] * 3


def test_a_follow_ups_set_up_has_the_uploaded_files_and_those_that_it_was_given_for(stack, model):
    def ended(colony):
        stack.events(colony)
        return stack.api.get(f"/colonies/{colony['colony_id']}/results").json()

    def reused(earlier, name, **request):
        model.script = in_turn(block("a.conf", f"x={name}"))
        request |= {"task": "Fix a.conf", "check": f"grep -q {name} a.conf"}
        return ended(stack.api.post(f"/colonies/{earlier['colony_id']}/reuse", json=request).json())

    request = {"task": "Fix a.conf", "check": "false", "setup": "false", "agents": [{}]}
    first = stack.api.post("/colonies", json=request).raise_for_status().json()
    stack.api.post(f"/colonies/{first['colony_id']}/workspace/upload?path=a.conf", content="x=mine\n")
    stack.api.post(f"/colonies/{first['colony_id']}/start")
    assert (result := ended(first))["failure"]["code"] == "SETUP_FAILED"
    setups = {"one": "grep -q mine a.conf", "two": "grep -q one a.conf", "three": None}
    for name, setup in setups.items():
        assert (result := reused(result, name, setup=setup))["status"] == "verified", result


def test_the_api_takes_an_author_and_quick_merges_become_one_commit(stack, model, tmp_path):
    for name in ("", "A\nparent 1", "A <b>"):
        assert stack.api.post("/colonies", json={"task": "x", "author": {"name": name, "email": ""}}).status_code == 422
    model.script = fix_part
    run = play(stack, parts(2), author={"name": "Ana", "email": "ana@example.org"})
    write(tmp_path, {"bundle": stack.api.get(f"/colonies/{run.id}/results/bundle").content})
    git(tmp_path, "clone", "-q", "bundle", "clone")
    assert len(run.events("merged")) == 2
    model.script = in_turn("No.")
    more = stack.api.post(f"/colonies/{run.id}/reuse", json={"task": "Also for 3", "max_rounds": 1}).json()
    stack.events(more)
    assert "An earlier goal, which was met: Make the tests pass" in model.calls[-1].prompt  # the tester's
    assert git(tmp_path / "clone", "log", "--format=%H %an").splitlines() == [
        f"{run['commit']} Ana",
        f"{run['base']} Anthill",
    ]
