from pathlib import Path

import pytest

from anthill.base.disks import with_room
from anthill.base.errors import TransientError
from anthill_guardians.repository import REGULAR, GitError, Repository

FULL = Path("/proc")  # it has no free blocks


@pytest.mark.parametrize("failure", [None, GitError("it failed")])
def test_neither_a_result_nor_a_failure_counts_if_the_disk_filled_meanwhile(tmp_path, failure):
    (home := tmp_path / "home").symlink_to(tmp_path)
    with pytest.raises(TransientError, match="less than 32 MiB free"), with_room(home):
        home.unlink()
        home.symlink_to(FULL)
        if failure:
            raise failure


async def test_git_that_fails_on_a_full_disk_is_transient_and_elsewhere_an_error(tmp_path):
    with pytest.raises(TransientError):
        await Repository(FULL).create()
    with pytest.raises(GitError):
        await Repository(tmp_path).tree_of("nothing")


async def test_a_sweep_removes_what_a_killed_git_left_and_nothing_else(tmp_path):
    await (repository := Repository(tmp_path)).create()
    await repository.commit(None, [("a", REGULAR, b"a")], "One")
    before = set(tmp_path.rglob("*"))
    (tmp_path / "tmpabc").mkdir()
    (tmp_path / "tmpabc/index.lock").touch()
    (tmp_path / "objects/pack/tmp_pack_abc").touch()
    repository.sweep()
    assert set(tmp_path.rglob("*")) == before
