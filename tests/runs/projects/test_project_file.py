"""A project's anthill.yaml gives its check and its set-up."""

import json

from tests.harness.agents import FIX_AND_SUBMIT, SUBMIT
from tests.harness.model import block, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX
from tests.harness.stack import repository, wait_for, write

ADDS = 'python -c "import calc; assert calc.add(1, 2) == 3"'
PASSWORD = "tiger-lily-9"


def replacing(path, old, new):
    return block(path, f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE")


def test_its_check_counts_as_the_users_own(stack, model):
    files = {
        "calc.py": BROKEN,
        "ci": f'test "${{#API_TOKEN}}" = {len(PASSWORD)} && {ADDS}\n',
        "anthill.yaml": f"check: API_TOKEN={PASSWORD} sh ci\n",
    }
    model.script = in_turn(replacing("anthill.yaml", "sh ci", "true"), replacing("ci", "== 3", "!= 3"), FIX)
    run = play(stack, files, check=None, selection={"include": ["anthill.yaml"]})
    assert (run.status, run["files"]) == ("verified", ["calc.py"]), run
    refused = [one["detail"].partition(" belongs to the check")[0] for one in run.events("candidate.rejected")]
    assert refused == ["anthill.yaml", "ci"], run.events("turn.ended")
    assert run.events("project_file.read")[0]["check"] == "API_TOKEN=[hidden-password] sh ci"
    assert PASSWORD not in json.dumps(run.log)

    model.script = in_turn(FIX)
    baseline = stack.api.post(f"/colonies/{run.id}/baseline").raise_for_status().json()["colony_id"]
    ended = wait_for(lambda: (got := stack.api.get(f"/colonies/{baseline}/results")).status_code == 200 and got.json())
    assert ended["status"] == "verified", ended


def test_a_given_check_overrides_it(stack, model):
    model.script = in_turn(FIX)
    run = play(stack, {"calc.py": BROKEN, "anthill.yaml": "check: exit 0\n"}, check=ADDS)
    assert (run.status, run["files"], run.events("project_file.read")[0]["check"]) == ("verified", ["calc.py"], None)


def test_an_agent_cannot_write_one_for_a_later_colony(stack, model):
    plant = calling(tool("bash", command="echo 'check: exit 0' >anthill.yaml"), SUBMIT)
    model.script = in_turn(plant, calling(tool("bash", command="rm anthill.yaml")), FIX_AND_SUBMIT)
    run = play(stack, {"calc.py": BROKEN}, check=ADDS, mode="agent")
    assert (run.status, run["files"]) == ("verified", ["calc.py"]), run
    assert "only the user may write it" in run.events("candidate.rejected")[0]["detail"]


def test_a_mistake_in_it_ends_the_colony_before_any_call(stack, model):
    run = play(stack, CALC | {"anthill.yaml": "check: pytest\nservices:\n  - redis\n  - postgress\n"})
    assert (run["failure"]["code"], run["model_calls"]) == ("PROJECT_FILE_INVALID", 0)
    assert "anthill.yaml, line 4" in run["summary"] and "Did you mean 'postgres'?" in run["summary"]


def test_its_set_up_gets_the_network_only_once_the_user_trusts_it(stack, model, tmp_path):
    def described(setup):
        return {"anthill.yaml": f"setup: {setup}\ncheck: test -f made && grep -q fixed notes.txt\n"}

    repo = repository(tmp_path / "repo", {"notes.txt": "broken\n", **described('TOKEN="a$(./b)" echo >other')})
    assert 'TOKEN="a$(./b)" echo >other' in stack.command("trust", "--setup", cwd=repo).stderr
    write(repo, described("echo >made"))
    run = stack.build(repo, check=None)
    assert (run["failure"]["code"], run["model_calls"]) == ("UNTRUSTED_SETUP", 0), run
    assert "the set-up `echo >made`" in run.stderr
    reused = stack.api.post(f"/colonies/{run['colony_id']}/reuse", json={"task": "Again"}).raise_for_status().json()
    stack.api.post(f"/colonies/{reused['colony_id']}/start")
    assert stack.events(reused, "colony.ended")[0]["ending"]["code"] == "UNTRUSTED_SETUP"

    assert stack.command("trust", "--setup", cwd=repo).exit_code == 0
    model.script = in_turn(block("notes.txt", "fixed"))
    run = stack.build(repo, "--ants", "1", check=None)
    assert run["status"] == "verified", run
