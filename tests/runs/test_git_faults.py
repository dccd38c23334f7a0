"""Git meets a fault that says nothing about the work. The colony goes on, and its branch has every merge."""

import shlex
import shutil

import pytest

from tests.harness.moved import create
from tests.harness.projects import FIX
from tests.harness.stack import git, wait_for, write


@pytest.fixture
def next_git(idle, tmp_path):
    """The stack's next git with that subcommand runs a script first. Gives a way to ask whether it has begun."""
    folder = shlex.quote(str(faults := tmp_path / "faults"))
    take = f'[ -f {folder}/"$1" ] && mv {folder}/"$1" {folder}/taken && . {folder}/taken'
    write(faults, {"git": f'#!/bin/sh\n{take}\nexec {shutil.which("git")} "$@"\n'})
    (faults / "git").chmod(0o755)
    idle.environment["PATH"] = f"{faults}:{idle.environment['PATH']}"

    def arrange(subcommand, script):
        write(faults, {"next": script}).joinpath("next").rename(faults / subcommand)
        return lambda: not (faults / subcommand).exists()

    return arrange


def test_a_colony_outlasts_a_stop_a_signal_and_a_full_disk_that_each_meet_git(idle, model, next_git):
    def fill_the_disk_for_the_merge(_):
        next_git("update-ref", "sleep 0.5; echo 'No space left on device' >&2; exit 128")
        return FIX

    model.script, colony = fill_the_disk_for_the_merge, {"colony_id": "calc"}
    with idle as stack:
        create(stack, "calc")
        has_begun = next_git("update-ref", "sleep 600")
        stack.api.post("/colonies/calc/start").raise_for_status()
        wait_for(has_begun)
    wait_for(lambda: not stack.processes())

    next_git("update-ref", "kill -TERM $$")
    with stack:
        assert [ended["ending"]["status"] for ended in stack.events(colony, "colony.ended")] == ["verified"]
        ended, full = (delay["detail"] for delay in stack.events(colony, "colony.delayed"))
        [merged] = stack.events(colony, "merged")
    assert ended == "git update-ref was ended from outside." and "is full" in full
    assert git(stack.home / "colonies/calc/repository.git", "rev-parse", "anthill/calc").strip() == merged["new"]
