"""`anthill apply` and the landing of branches, on results that are here already. No stack is up."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from anthill_cli.client.branches import land
from anthill_cli.client.git import Git
from anthill_cli.client.receipts import Receipt, Receipts
from anthill_cli.main import app
from tests.harness.stack import git, repository, write

LINES = "".join(f"line {number}\n" for number in range(20))
FILES = {"a é.txt": LINES, "b.txt": LINES, "old.txt": "old\n"}


def edited(**lines):
    return "".join(f"{lines.get(f'n{number}', f'line {number}')}\n" for number in range(20))


FIRST = {"a é.txt": edited(n2="first"), "new/c.bin": b"\0\1"}
SECOND = {"a é.txt": edited(n2="second")}


def commit(repo, files, message="Mine"):
    git(write(repo, files), "add", "-A")
    git(repo, "commit", "-qm", message)
    return git(repo, "rev-parse", "HEAD").strip()


def state(folder):
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts}
    return files, (folder / ".git").exists() and (git(folder, "ls-files", "--stage"), git(folder, "rev-parse", "HEAD"))


@pytest.fixture
def receipts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANTHILL_HOME", str(tmp_path / "home"))
    return Receipts(tmp_path / "home")


@pytest.fixture
def repo(tmp_path, receipts):
    """With the result `one`, and its follow-up `two`."""
    repo = repository(tmp_path / "repo", FILES)
    origin = git(repo, "rev-parse", "HEAD").strip()
    git(repo, "checkout", "-qb", "anthill/one")
    (repo / "old.txt").unlink()
    for name, files in (("one", FIRST), ("two", SECOND)):
        made = commit(repo, files, f"Do {name}\n\nWhy.")
        receipts.save(Receipt(name, str(repo), status="verified", branch="anthill/one", origin=origin, commit=made))
    git(repo, "checkout", "-q", "main")
    return repo


@pytest.fixture
def plain(tmp_path, repo, receipts):
    """The same results, for a subfolder of another repository."""
    folder, earlier = write(repository(tmp_path / "outer", {"x": ""}) / "part", FILES), []
    for receipt in map(receipts.get, ("one", "two")):
        receipts.save_patch(receipt.commit, git(repo, "show", "--format=", "--binary", receipt.commit).encode())
        receipts.save(replace(receipt, folder=str(folder), branch=None, earlier=earlier))
        earlier = [receipt.commit]
    return folder


def apply(*arguments):
    ran = CliRunner().invoke(app, ["apply", *arguments, "--json"], catch_exceptions=False)
    answer = json.loads(ran.stdout)
    assert ran.exit_code == ("failure" in answer)
    return answer


def test_a_branch_that_has_moved_on_gets_a_copy_of_each_commit_and_keeps_what_is_staged(repo):
    git(repo, "mv", "a é.txt", "moved.txt")
    commit(repo, {"moved.txt": edited(n4="mine")})
    git(write(repo, {"b.txt": "staged\n", "notes": ""}), "add", "b.txt")
    assert apply("one")["files"] == ["moved.txt", "new/c.bin", "old.txt"]
    assert [apply(name)["outcome"] for name in ("one", "two", "two", "one")] == [
        "already_applied",
        "committed",
        "already_applied",
        "already_applied",
    ]
    assert git(repo, "log", "--format=%s|%an|%b").split() == [
        "Do",
        "two|Test|Why.",
        "Do",
        "one|Test|Why.",
        "Mine|Test|",
        "Start|Test|",
    ]
    assert (repo / "moved.txt").read_text() == edited(n2="second", n4="mine")
    assert git(repo, "status", "--short") == "M  b.txt\n?? notes\n"


def test_a_file_with_uncommitted_changes_is_merged_and_nothing_is_staged(repo):
    before = state(write(repo, {"a é.txt": edited(n4="mine")}))[1]
    assert [apply(name)["outcome"] for name in ("one", "two", "two")] == ["written", "written", "already_applied"]
    assert ((repo / "a é.txt").read_text(), state(repo)[1]) == (edited(n2="second", n4="mine"), before)
    assert (repo / "new/c.bin").read_bytes() == b"\0\1" and not (repo / "old.txt").exists()


def test_uncommitted_changes_that_a_result_was_built_on_are_not_committed(repo, receipts):
    git(repo, "checkout", "-q", "--detach")
    origin, made = commit(repo, {"b.txt": "mine\n"}, "Anthill base: uncommitted changes"), commit(repo, SECOND, "Fix")
    git(repo, "checkout", "-q", "main")
    receipts.save(replace(receipts.get("one"), origin=origin, commit=made))
    write(repo, {"b.txt": "mine\n"})
    assert apply("one")["files"] == ["a é.txt"]
    assert (git(repo, "log", "--format=%s"), git(repo, "status", "--short")) == ("Fix\nStart\n", " M b.txt\n")


CLASHES = [
    ({"a é.txt": edited(n2="mine"), "old.txt": "kept\n"}, ["a é.txt", "old.txt"]),
    ({"new/c.bin": "mine"}, ["new/c.bin"]),
    ({"new": "a file"}, ["new/c.bin"]),
    ({"new/c.bin/inner": ""}, ["new/c.bin"]),
]


@pytest.mark.parametrize(("mine", "conflicts"), CLASHES)
@pytest.mark.parametrize("kind", ["committed", "uncommitted", "plain"])
def test_a_conflict_names_the_files_and_changes_nothing(request, kind, mine, conflicts):
    folder = write(request.getfixturevalue("plain" if kind == "plain" else "repo"), mine)
    if kind == "committed":
        commit(folder, {})
    before, answer = state(folder), apply("two")
    assert answer["failure"]["code"] == "CONFLICT" and state(folder) == before
    assert answer["conflicts"] in (conflicts, ["new"])


@pytest.mark.parametrize("kind", ["repo", "plain"])
def test_a_link_in_the_place_of_a_folder_is_a_conflict(request, kind, tmp_path):
    (request.getfixturevalue(kind) / "new").symlink_to(tmp_path)
    assert apply("one")["conflicts"] == ["new/c.bin"] and not (tmp_path / "c.bin").exists()


def test_an_edit_that_git_overlooks_is_kept_and_a_rebase_is_left_alone(repo):
    git(repo, "update-index", "--assume-unchanged", "old.txt")
    assert write(repo, {"old.txt": "mine\n"}) and apply("one")["conflicts"] == ["old.txt"]
    (repo / ".git/rebase-merge").mkdir()
    assert "A rebase is under way" in apply("one")["failure"]["detail"]


@pytest.mark.parametrize("order", [["two", "two", "one"], ["one", "one", "two"]])
def test_a_subfolder_gets_the_patches_that_it_lacks(plain, order):
    write(plain, {"a é.txt": edited(n12="mine")})
    assert [apply(name)["outcome"] for name in order[:2]] == ["written", "already_applied"]
    apply(order[2])
    assert (plain / "a é.txt").read_text() == edited(n2="second", n12="mine") and not (plain / "old.txt").exists()


def test_an_extended_colonys_commit_goes_on_top_of_the_one_that_it_replaced(repo, receipts):
    first = receipts.get("one")
    assert apply("one")["commit"] == first.commit
    whole = git(repo, "commit-tree", "-p", first.origin, "-m", "Do it all", "anthill/one^{tree}").strip()
    receipts.save(replace(first, commit=whole, replaced=first.commit))
    assert [apply("one")["outcome"] for _ in range(2)] == ["committed", "already_applied"]
    assert (repo / "a é.txt").read_text() == SECOND["a é.txt"]


def test_a_project_that_is_unknown_or_gone_is_named(repo):
    assert "give --repo" in apply("../nobody")["failure"]["detail"]
    assert apply("one", "--repo", str(repo.parent))["failure"]["code"] == "WRONG_PROJECT"
    repo.rename(repo.with_name("moved"))
    assert f"no longer in {repo}" in apply("one")["failure"]["detail"]


def test_a_commit_lands_on_another_branch_only_if_work_would_be_lost(repo, receipts):
    one, two = (receipts.get(name).commit for name in ("one", "two"))
    follow_up = Receipt("two", str(repo), branch="anthill/one", is_follow_up=True)

    def landed(may_check_out=True):
        branch = land(Git(repo), two, follow_up, may_check_out=may_check_out)
        assert git(repo, "rev-parse", branch).strip() == two
        return branch

    git(repo, "checkout", "-qB", "anthill/one", one)
    assert landed(may_check_out=False) == "anthill/two"
    before = state(write(repo, {"a é.txt": "mine"}))
    assert (landed(), state(repo)) == ("anthill/two", before)
    mine = commit(repo, {})
    git(repo, "checkout", "-q", "main")
    assert (landed(), git(repo, "rev-parse", "anthill/one").strip()) == ("anthill/two", mine)
    git(repo, "checkout", "-qB", "anthill/one", one)
    write(repo, {"b.txt": "mine"})
    assert (landed(), git(repo, "status", "--short")) == ("anthill/one", " M b.txt\n")
