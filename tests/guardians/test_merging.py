"""Every kind of change is in the typed diff, and survives a merge."""

import pytest

from anthill.contracts.guardians.workspaces import MergeRequest
from anthill_guardians.diffs import diff, diff_stat
from anthill_guardians.merging import merge
from anthill_guardians.repository import DELETE, EXECUTABLE, LINK, REGULAR, Repository

LINES = b"".join(b"line %d\n" % number for number in range(20))


def text(path, content=b"new\n", mode=REGULAR):
    return path, mode, content


def gone(path):
    return path, DELETE, b""


BASE = [text("a.txt", LINES), text("b.txt", b"b\n"), text("c.sh", b"c\n"), text("d/e", b"e\n"), text("f.png", b"\0f")]
RENAME = [gone("a.txt"), text("é z.txt", LINES)]
EDIT = [text("a.txt", LINES + b"more\n")]
EVERYTHING = [
    *RENAME,
    gone("b.txt"),
    text("c.sh", b"c\n", EXECUTABLE),
    gone("d/e"),
    text("d"),
    text("f.png", b"\0g"),
    text("link", b"c.sh", LINK),
]


@pytest.fixture
async def repository(tmp_path):
    await (made := Repository(tmp_path / "one.git")).create()
    made.base = await made.commit(None, BASE, "")
    return made


async def merged(repository, ours, theirs, **more):
    head = await repository.commit(repository.base, ours, "") if ours else repository.base
    candidate = await repository.commit(repository.base, theirs, "")
    return await merge(
        repository, MergeRequest(head=head, base=repository.base, candidate=candidate, message="", **more)
    )


async def holds(repository, result, files):
    expected = await repository.commit(repository.base, files, "")
    return await repository.tree_of(result.commit) == await repository.tree_of(expected)


async def test_each_kind_of_change_is_named(repository):
    commit = await repository.commit(repository.base, EVERYTHING, "")
    files = {file.path: file for file in await diff(repository, repository.base, commit)}
    assert {path: file.kind for path, file in files.items()} == {
        "a.txt": "rename",
        "é z.txt": "rename",
        "b.txt": "delete",
        "c.sh": "mode",
        "d/e": "delete",
        "d": "add",
        "f.png": "binary",
        "link": "link",
    }
    assert (files["link"].new.text, files["link"].new_text, files["b.txt"].old_text) == ("c.sh", "", "b\n")
    lines = [change.in_a_line for change in await diff_stat(repository, repository.base, commit)]
    assert {"é z.txt +0 -0 (was a.txt)", "b.txt +0 -1 (deleted)", "c.sh +0 -0 (mode)", "d +1 -0"} < set(lines)


@pytest.mark.parametrize(
    ("ours", "theirs", "both"),
    [
        ([], EVERYTHING, EVERYTHING),
        ([text("other", b"x\n")], EVERYTHING, [text("other", b"x\n"), *EVERYTHING]),
        (EVERYTHING, EVERYTHING, EVERYTHING),
        (EDIT, RENAME, [gone("a.txt"), text("é z.txt", LINES + b"more\n")]),
        (RENAME, EDIT, [gone("a.txt"), text("é z.txt", LINES + b"more\n")]),
        ([text("c.sh")], [text("c.sh", b"c\n", EXECUTABLE)], [text("c.sh", mode=EXECUTABLE)]),
    ],
)
async def test_both_sides_changes_reach_the_merge(repository, ours, theirs, both):
    assert await holds(repository, await merged(repository, ours, theirs), both)


@pytest.mark.parametrize(
    ("ours", "theirs", "path"),
    [
        (EDIT, [gone("a.txt")], "a.txt"),
        ([gone("a.txt")], RENAME, "a.txt"),
        ([gone("a.txt"), text("y.txt", LINES)], RENAME, "a.txt"),
        ([text("f.png", b"\0one")], [text("f.png", b"\0two")], "f.png"),
        ([text("b.txt")], [text("b.txt", b"c.sh", LINK)], "b.txt"),
        ([text("x/y")], [text("x")], "x"),
    ],
)
async def test_changes_that_exclude_each_other_conflict(repository, ours, theirs, path):
    for one, other in ((ours, theirs), (theirs, ours)):
        result = await merged(repository, one, other)
        assert (result.commit, result.conflicts) == (None, [path])


async def test_a_merge_can_take_only_some_paths(repository):
    result = await merged(repository, [], EVERYTHING, only=["b.txt", "link"])
    assert await holds(repository, result, [gone("b.txt"), text("link", b"c.sh", LINK)])
