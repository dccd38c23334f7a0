"""The guardians' cache of a repository agrees with git."""

from anthill_guardians.diffs import diff
from anthill_guardians.repository import EXECUTABLE, REGULAR, ObjectCache, Repository


async def test_an_edit_is_remembered_as_git_stored_it(tmp_path):
    await (repository := Repository(tmp_path / "one.git", cache := ObjectCache())).create()
    commit = await repository.commit(None, [("a", REGULAR, b"1"), ("é/b", REGULAR, b"2"), ("\udcff", REGULAR, b"")], "")
    for edit in (
        ("é/b", EXECUTABLE, b"\r\n"),
        ("a", REGULAR, b""),
        ("a/under", REGULAR, b"it displaces a file"),
        ("\N{REPLACEMENT CHARACTER}", REGULAR, b"not the one whose name is not UTF-8"),
    ):
        parent, commit = commit, await repository.edit(commit, [edit], "")
        afresh, entries = Repository(repository.folder), await repository.entries(commit)
        assert entries == await afresh.entries(commit)
        assert await diff(repository, parent, commit) == await diff(afresh, parent, commit)
        blobs = [entry.blob for entry in entries.values()]
        assert await repository.read(blobs, 10) == await afresh.read(blobs, 10)
    await (other := Repository(tmp_path / "other.git", cache)).create()
    assert await other.read(blobs, 100) == {}
