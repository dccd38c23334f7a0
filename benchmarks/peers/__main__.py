"""Anthill, Aider and mini-swe-agent on the same MBPP or HumanEval tasks, with one llama-server and the same limits.

python -m benchmarks.peers SUITE --slice :30 --out FOLDER --aider VENV --mini VENV

It needs bwrap and socat on PATH. The same command resumes after an interruption. FOLDER/TASK/SYSTEM has a run's files.
"""

import argparse
import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import AsyncExitStack, nullcontext
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill_cli.experiments.bench.suites import read_suite
from anthill_cli.experiments.bench.suites.task import Task
from anthill_cli.experiments.results import load, locked
from benchmarks.peers.relay import Meter, Relay
from benchmarks.peers.report import SYSTEMS, Record, table
from benchmarks.peers.systems import CHECK_SECONDS, SOLUTION, judge, run_peer
from tests.harness.stack import Stack, write

# Waiting at the relay must not count against a time limit.
_LONG_TIMEOUTS = dict.fromkeys(("ANTHILL_MODEL_TIMEOUT", "ANTHILL_MODEL_IDLE_TIMEOUT", "MONITOR_STALL_SECONDS"), "3600")


class Trial:
    def __init__(self, given: argparse.Namespace) -> None:
        self._given = given
        self._relay = Relay(given.model, given.max_tokens, given.max_reply, given.pause)
        self._one_colony = asyncio.Lock()  # the relay cannot tell two apart
        self._jobs = asyncio.Semaphore(given.jobs)

    def records(self, task: Task) -> dict[str, Record]:
        return {
            system: kept for system in SYSTEMS if (kept := load(self._folder(task, system) / "record.json", Record))
        }

    async def run_all(self, tasks: list[Task]) -> None:
        async with AsyncExitStack() as opened:
            scratch = Path(opened.enter_context(tempfile.TemporaryDirectory()))
            self._relay_folder = scratch / "door"
            self._relay_folder.mkdir()
            server = web.AppRunner(self._relay.app(), handler_cancellation=True, access_log=None)
            await server.setup()
            opened.push_async_callback(server.cleanup)
            await web.TCPSite(server, "127.0.0.1", 0).start()
            url = f"http://127.0.0.1:{server.addresses[0][1]}/anthill/v1"
            await web.UnixSite(server, self._relay_folder / "relay").start()
            self._stack = Stack(scratch, url, ANTHILL_CHECK_TIMEOUT=str(CHECK_SECONDS), **_LONG_TIMEOUTS)
            await asyncio.to_thread(self._stack.__enter__)
            opened.push_async_callback(asyncio.to_thread, self._stack.__exit__)
            async with asyncio.TaskGroup() as group:
                for task in tasks:  # task by task, so that the systems meet the same load
                    for system in sorted(SYSTEMS.keys() - self.records(task).keys()):
                        group.create_task(self._run(task, system))

    async def _run(self, task: Task, system: str) -> None:
        shutil.rmtree(folder := self._folder(task, system), ignore_errors=True)
        tree = write(folder / "tree", task.files)
        name = system if system == "anthill" else f"{system}-{task.digest}"
        async with self._jobs, self._one_colony if system == "anthill" else nullcontext():
            await self._relay.unpaused()
            meter = self._relay.meters[name] = Meter()
            began = time.monotonic()
            if system == "anthill":
                printed = await asyncio.to_thread(self._run_anthill, task, tree)
            else:
                venv = getattr(self._given, system).resolve()
                printed = await run_peer(system, name, venv, task, tree, self._relay_folder, self._relay.window)
            seconds = time.monotonic() - began
        (folder / "output.txt").write_text(printed)
        if meter.outage or not meter.calls:
            raise AnthillError(f"{folder} is not scored. {meter.outage or 'It made no call: see its output.txt.'}")
        answered = (tree / SOLUTION).stat().st_mtime if (tree / SOLUTION).exists() else 0
        record = Record(
            solved=await judge(task, tree),
            tokens=meter.tokens,
            written=sum(call.written for call in meter.calls),
            tokens_to_answer=sum(call.prompt + call.written for call in meter.calls if call.sent < answered),
            calls=len(meter.calls),
            cut_off=sum(call.cut_off for call in meter.calls),
            refusal=meter.refusal,
            model_seconds=meter.model_seconds,
            other_seconds=seconds - meter.asking_seconds,
        )
        write_private(folder / "record.json", record.model_dump_json())
        print(task.name, system, record.model_dump_json(), file=sys.stderr)

    def _run_anthill(self, task: Task, tree: Path) -> str:
        seed = zlib.crc32(f"0 {task.name}".encode()) >> 1  # as anthill bench derives it
        flags = ("--max-tokens", self._given.max_tokens, "--max-rounds", 100, "--seed", seed)
        run = self._stack.finish(self._stack.begin(tree, *flags, goal=task.goal, check=task.check), None)
        if patch := json.loads(run.stdout).get("patch"):
            subprocess.run(["patch", "--silent", "-p1", "-d", tree, "-i", patch], check=True)
        return repr(run)

    def _folder(self, task: Task, system: str) -> Path:
        return Path(self._given.out, quote(task.name, safe=""), system).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", type=Path, help="an MBPP or HumanEval file")
    parser.add_argument("--slice", default=":", help="START:STOP")
    parser.add_argument("--out", type=Path, required=True, help="where results are kept")
    parser.add_argument("--aider", type=Path, required=True, help="a virtual environment with aider-chat")
    parser.add_argument("--mini", type=Path, required=True, help="one with mini-swe-agent")
    parser.add_argument("--model", default="http://127.0.0.1:8080", help="llama-server's address")
    parser.add_argument("--max-tokens", type=int, default=5000, help="for each task under each system")
    parser.add_argument("--max-reply", type=int, default=320, help="tokens in one reply")
    parser.add_argument("--jobs", type=int, default=10, help="runs at a time")
    parser.add_argument("--pause", type=Path, help="nothing new starts while this file exists")
    given = parser.parse_args()
    try:
        tasks, trial = read_suite(given.suite, given.slice), Trial(given)
        with locked(given.out):
            limits, kept = f"--max-tokens {given.max_tokens} --max-reply {given.max_reply}", given.out / "limits.txt"
            if kept.exists() and kept.read_text() != limits:
                raise AnthillError(f"{given.out} was run with {kept.read_text()}. Use those, or another --out.")
            kept.write_text(limits)
            if lacking := [task for task in tasks if len(trial.records(task)) < len(SYSTEMS)]:
                asyncio.run(trial.run_all(lacking))
        print(table([trial.records(task) for task in tasks]))
    except* AnthillError as errors:
        parser.exit(1, f"{errors.exceptions[0]}\n")


if __name__ == "__main__":
    main()
