"""Whole runs on projects that need more than their commit: tags, ignored files, submodules, or fewer files."""

import subprocess

import pytest

from tests.harness.model import block, in_turn
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, TEST
from tests.harness.stack import git, repository, wait_for, write


def changed(repo, run):
    return git(repo, "diff", "--name-only", "--no-renames", "HEAD", run["branch"]).split()


def test_a_generated_file_is_there_for_the_check_and_for_every_colony_that_follows(stack, model, tmp_path):
    test = f"{TEST}\n\ndef test_version():\n    from _version import version\n\n    assert version == '1.2.0'\n"
    files = {".gitignore": "_version.py\n", "_version.py": "version = '1.2.0'\n"}
    repo = repository(tmp_path / "shop", CALC | files | {"test_calc.py": test})
    model.script = in_turn(block("_version.py", "version = '0.1.0'") + FIX, FIX)
    run = stack.build(repo, "--ants", "1")
    assert (run["status"], run["overlay"], changed(repo, run)) == ("verified", ["_version.py"], ["calc.py"]), run
    assert "never to be committed: _version.py" in run.stderr
    assert "_version.py is ignored by git" in model.calls[1].prompt

    archive = stack.api.get(f"/colonies/{run['colony_id']}/export").raise_for_status().content
    imported = stack.api.post("/colonies/import", content=archive, params={"new_id": "with-an-overlay"})
    model.script = in_turn(FIX)
    baseline = stack.api.post(f"/colonies/{imported.raise_for_status().json()['colony_id']}/baseline")
    result = f"/colonies/{baseline.raise_for_status().json()['colony_id']}/results"
    wait_for(lambda: stack.api.get(result).is_success)
    assert stack.api.get(result).json()["status"] == "verified"


def test_setuptools_scm_finds_the_users_version(stack, model, tmp_path):
    test = "import pytest\nfrom setuptools_scm import get_version\n\n\n"
    test += "@pytest.mark.filterwarnings('error')\ndef test_version():\n    assert get_version() == '1.0.0'\n"
    git(repo := repository(tmp_path, CALC | {"test_version.py": test}), "tag", "v1.0.0")
    model.script = in_turn(FIX)
    run = stack.build(repo)
    assert (run["status"], run["model_calls"], run["passing"]) == ("verified", 1, 2), run


def test_a_submodule_is_imported_and_cannot_be_changed(stack, model, tmp_path):
    repository(tmp_path / "vendor/money", {"units.py": "CENTS = 100\n"})
    repo = repository(tmp_path, CALC | {"calc.py": f"import vendor.money.units\n{BROKEN}"})
    model.script = in_turn(block("vendor/money/units.py", "CENTS = 1") + FIX, FIX)
    run = stack.build(repo, "--ants", "1")
    assert (run["status"], changed(repo, run)) == ("verified", ["calc.py"]), run
    assert "vendor/money/units.py belongs to a submodule" in model.calls[1].prompt


@pytest.mark.parametrize("sparse_index", ["--no-sparse-index", "--sparse-index"])
def test_a_sparse_partial_clone_fetches_nothing_and_its_branch_has_every_path(stack, model, tmp_path, sparse_index):
    others = {"billing/test_billing.py": "import stripe\n", "shop/old/data.txt": "old\n"}
    server = repository(tmp_path / "server", {f"shop/new/{name}": text for name, text in CALC.items()} | others)
    git(server, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", "--sparse", server.as_uri(), repo := tmp_path / "clone")
    git(repo, "sparse-checkout", "set", sparse_index, "shop/new")
    is_dirty = sparse_index == "--sparse-index"
    write(repo, {"notes.txt": "mine\n"} if is_dirty else {})

    def state():
        missing = git(repo, "rev-list", "--objects", "--missing=print", "HEAD").count("?")
        return missing, (repo / ".git/index").read_bytes(), git(repo, "rev-parse", "HEAD")

    before, fix = state(), block("shop/new/calc.py", FIXED)
    model.script = in_turn(block("billing/rates.py", "RATE = 1") + fix, fix)
    run = stack.build(repo, "--ants", "1")
    assert (run["status"], before[0], state()) == ("verified", 2, before), run
    assert changed(repo, run) == [*["notes.txt"] * is_dirty, "shop/new/calc.py"]
    assert "billing/rates.py is outside the user's sparse checkout" in model.calls[1].prompt
    assert git(repo, "rev-parse", run["branch"]).strip() == run["commit"]
    assert stack.command("attach", run["colony_id"], "--repo", repo, "--json")["commit"] == run["commit"]
    subprocess.run(run["next"], shell=True, check=True, capture_output=True)
    assert (repo / "shop/new/calc.py").read_text() == FIXED and not (repo / "billing").exists()
