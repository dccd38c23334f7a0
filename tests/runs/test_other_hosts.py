"""Cell runtimes that join a stack from elsewhere. 127.0.0.2 stands for its address on a private network."""

import shutil
import subprocess
import sys

import httpx2 as httpx
import pytest

from anthill_cli.embedded.children import free_port, is_listening
from tests.harness.compose import ROOT
from tests.harness.model import in_turn
from tests.harness.projects import FIX
from tests.harness.stack import Stack, wait_for


def test_a_runtime_joins_with_the_stacks_file_and_runs_its_turns(tmp_path, model, calc):
    model.script, port = in_turn(FIX), free_port()
    with Stack(tmp_path, model.url, ANTHILL_CELLS_BIND="127.0.0.2") as stack:
        file = shutil.copy(stack.home / "cells.env", tmp_path)
        other = stack.spawn("cell-runtime", file, ANTHILL_PORT_BASE=str(port - 4), LIFE_API_SECRET="")
        own = stack.service("anthill_cells")
        own.suspend()
        try:
            wait_for(lambda: is_listening(port) or other.poll() is not None)
            assert stack.build(calc)["status"] == "verified"
            assert (
                "anthill_turns_played_total 1.0" in httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
            )
        finally:
            own.resume()
            other.kill()
        proxy = f"http://127.0.0.%d:{stack.port_base + 3}/metrics"
        assert [httpx.get(proxy % host, trust_env=False).status_code for host in (1, 2)] == [200, 403]
    refused = stack.command("cell-runtime", file)
    assert refused.exit_code == 1 and "Redis cannot be reached" in refused.stderr


def test_the_file_outlasts_a_restart_and_a_bad_address_is_refused(tmp_path, model):
    stack, files = Stack(tmp_path, model.url, ANTHILL_CELLS_BIND="127.0.0.2"), set()
    for _ in range(2):
        with stack:
            files.add((stack.home / "cells.env").read_text())
    assert len(files) == 1 and (stack.home / "cells.env").stat().st_mode & 0o077 == 0
    for address, cause in (("0.0.0.0", "private network"), ("192.0.2.1", "cannot be opened")):
        assert cause in stack.command("up", ANTHILL_CELLS_BIND=address).stderr


@pytest.mark.early
@pytest.mark.needs("ip", "ss", "unshare", "nsenter")
def test_two_hosts_share_a_run_and_one_is_cut_off():
    command = [sys.executable, "-m", "benchmarks.scale.hosts", "10"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
