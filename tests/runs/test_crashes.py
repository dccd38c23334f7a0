"""Kill a part of the stack in the middle of a build. The log decides what happens next."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.harness.model import Reply, block, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, FIXED, fix_part, parts
from tests.harness.sleepers import finish_waking, sleepers
from tests.harness.stack import git, repository, wait_for


@pytest.mark.parametrize("victim", ["anthill_kernel", "anthill_cells", "anthill_proxy", "redis-server"])
def test_a_service_that_dies_during_model_calls_loses_no_work(stack, model, tmp_path, victim):
    killed = threading.Event()
    model.script = lambda call: killed.wait(60) and fix_part(call)
    process = stack.begin(repository(tmp_path, parts(3)))
    wait_for(lambda: len(model.calls) == 3)
    stack.service(victim).kill()
    killed.set()
    run = stack.finish(process)
    assert (run["status"], len(stack.events(run, "turn.opened"))) == ("verified", 3), run
    assert sum(len(merge["candidate_ids"]) for merge in stack.events(run, "merged")) == 3
    assert run["model_calls"] == len(model.calls)  # those that a crash interrupted are on the bill
    if victim == "anthill_proxy":
        assert run["estimated_tokens"] > sum(call.body["max_tokens"] for call in model.calls[:3])
    if victim == "anthill_kernel":
        assert len(model.calls) == 3


def test_a_turn_that_is_delivered_again_reuses_the_replies_it_paid_for(stack, model, calc):
    model.script = in_turn("RUN sleep 600; echo $((6 * 7)) winks", FIX)
    process = stack.begin(calc)
    interrupted = wait_for(lambda: sleepers(stack))
    stack.service("anthill_cells").kill()
    run = finish_waking(stack, process, but=interrupted)
    assert (run["status"], len(model.calls)) == ("verified", 2), run
    assert "42 winks" in model.calls[1].prompt


@pytest.mark.parametrize("fault", ["a crash", "a shutdown"])
def test_guardians_that_die_during_a_check_leave_nothing_behind(stack, model, calc, fault):
    model.script = in_turn(block("calc.py", f"import os\nos.system('sleep 600')\n{FIXED}"))
    process = stack.begin(calc)
    orphans = wait_for(lambda: sleepers(stack))
    guardians = stack.service("anthill_guardians")
    if fault == "a crash":
        guardians.kill()
    else:  # the check is ended too, and that is no result of the candidate's
        for ended in (guardians, *guardians.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                ended.terminate()
    run = finish_waking(stack, process, but=orphans)
    assert (run["status"], run["model_calls"]) == ("verified", 1), run
    assert not psutil.wait_procs(orphans, timeout=60)[1]
    wait_for(lambda: not list((stack.home / "trees").iterdir()))


def test_a_ref_that_a_crash_left_apart_from_the_log_is_repaired(stack, model, tmp_path):
    model.script = lambda call: fix_part(call) if call.number == 0 else Reply(seconds=600)
    process = stack.begin(repository(tmp_path, parts(2)))
    colony = process.stderr.readline().split()[1]
    bare, branch = stack.home / "colonies" / colony / "repository.git", f"refs/heads/anthill/{colony}"
    wait_for(lambda: stack.api.get(f"/colonies/{colony}/timeline?type=merged").json()["items"])
    merged = git(bare, "rev-parse", branch)
    git(bare, "update-ref", branch, f"{branch}^")
    stack.service("anthill_kernel").kill()
    wait_for(lambda: git(bare, "rev-parse", branch) == merged)
    process.terminate()
    assert git(bare, "diff", stack.finish(process)["commit"], merged.strip()) == ""


def test_a_run_that_is_killed_outright_leaves_no_process_and_can_be_picked_up(idle, model, calc):
    model.script = in_turn(Reply(seconds=600), FIX)
    process = idle.begin(calc)
    colony = process.stderr.readline().split()[1]
    wait_for(lambda: model.calls)
    process.kill()
    idle.finish(process)
    wait_for(lambda: not idle.processes())
    run = idle.command("attach", colony, "--repo", calc, "--json")
    assert git(calc, "show", f"{run['branch']}:calc.py") == FIXED, run


def test_a_build_waits_for_a_model_server_that_has_gone_away(stack, model):
    def go_away(_):
        model.script = in_turn(FIX)
        model.close()
        return Reply(finish_reason=None)

    model.script = go_away
    with ThreadPoolExecutor() as beside:
        playing = beside.submit(play, stack, CALC, colony_id="outage")
        try:
            wait_for(lambda: playing.done() or "model.awaited" in stack.api.get("/colonies/outage/timeline").text)
        finally:
            model.reopen()
    run = playing.result()
    assert (run["status"], len(run.events("turn.opened")), len(run.events("model.awaited"))) == ("verified", 1, 1), run


def test_a_turn_waits_while_redis_takes_no_writes(stack, model):
    def fill_redis(_):
        model.script = in_turn(FIX)
        redis.config_set("maxmemory", 1)
        return "READ calc.py"

    model.script = fill_redis
    with stack.redis() as redis, ThreadPoolExecutor() as beside:
        playing = beside.submit(play, stack, CALC, colony_id="no-room")
        try:
            wait_for(lambda: playing.done() or "Redis did not take" in (stack.home / "logs/proxy.log").read_text())
        finally:
            redis.config_set("maxmemory", 0)
    run = playing.result()
    assert (run["status"], [turn["kind"] for turn in run.events("turn.ended")]) == ("verified", ["answered"]), run


@pytest.mark.parametrize("ending", ["verified", "stopped"])
def test_a_turn_that_meets_a_full_disk_says_so_and_waits_or_is_stopped(stack, model, ending):
    colony = f"/colonies/full-{ending}"
    folder, aside = stack.home / colony[1:], stack.folder / f"aside-{ending}"

    def fill_disk(_):
        # A disk that is really full keeps its files. This one hides them from the first check's rerun, so let that end.
        wait_for(lambda: len(list(folder.glob("checks/*.json"))) == 2)
        folder.rename(aside)
        folder.symlink_to("/proc")  # it has no free blocks
        return FIX

    model.script = fill_disk
    with ThreadPoolExecutor() as beside:
        playing = beside.submit(play, stack, CALC, colony_id=folder.name)
        try:
            wait_for(lambda: playing.done() or "colony.delayed" in stack.api.get(f"{colony}/timeline").text)
            if ending == "stopped":
                stack.api.post(f"{colony}/stop").raise_for_status()
                wait_for(lambda: stack.api.get(colony).json()["status"] == "stopped")
        finally:
            folder.unlink()
            aside.rename(folder)
    run = playing.result()
    assert [ended["ending"]["status"] for ended in run.events("colony.ended")] == [ending]
    assert (len(run.events("colony.delayed")), len(model.calls)) == (1, 1)
