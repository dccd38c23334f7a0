"""Collects what a batch of builds left behind: event logs, the ledger, git history, and stray processes and files."""

import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from benchmarks.chaos.client import Client, Event
from tests.harness.stack import Stack, git

_PAGE = 100
_TIDYING_SECONDS = 10


@dataclass
class ColonyEvidence:
    """The evidence for one colony."""

    colony_id: str
    build: str
    heard: list[Event]
    log: list[Event]
    result: dict[str, Any]
    ledger: dict[str, int]
    commits: list[tuple[str, str]]
    """Each commit of its working history and that commit's tree, from the base on."""
    delivered: tuple[str, str]
    """The commit in its bundle, and that commit's tree."""

    @property
    def ending(self) -> dict[str, Any]:
        return {name: self.result[name] for name in ("status", "passing", "failing")} | {"tree": self.commits[-1][1]}


@dataclass
class Evidence:
    colonies: list[ColonyEvidence] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    model_calls: int = 0
    """The calls that reached the model server."""
    billed_tokens: int = 0
    """The tokens that the model server reported for its answers."""
    leftovers: list[str] = field(default_factory=list)
    recoveries: list[tuple[str, float]] = field(default_factory=list)
    """For each disturbance: its name, and the seconds until work went on."""


def collect_colony(stack: Stack, client: Client) -> ColonyEvidence:
    def get(path: str, **query: object) -> Any:
        return stack.api.get(path, params=query).raise_for_status()

    log: list[Event] = []
    while page := get(f"{client.path}/timeline", limit=_PAGE, offset=len(log)).json()["items"]:
        log += page
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bundle").write_bytes(get(f"{client.path}/results/bundle").content)
        git(folder, "clone", "--quiet", "--bare", "bundle", "clone")
        commit, tree = git(Path(folder, "clone"), "log", "-1", "--format=%H %T").split()
    own = stack.home / "colonies" / client.colony_id / "repository.git"
    history = git(own, "log", "--reverse", "--format=%H %T", f"anthill/{client.colony_id}")
    return ColonyEvidence(
        colony_id=client.colony_id,
        build=client.build.name,
        heard=list(client.heard),
        log=log,
        result=get(f"{client.path}/results").json(),
        ledger=get("/costs", colony_id=client.colony_id).json()["spend"],
        commits=[(line[:40], line[41:]) for line in history.splitlines()],
        delivered=(commit, tree),
    )


def leftovers(stack: Stack) -> list[str]:
    """Processes other than the services, work trees, and temporary folders in repositories."""
    found = []
    for process in stack.processes():
        with suppress(psutil.NoSuchProcess):
            if process.ppid() != stack.supervisor.pid:
                found.append(f"process {process.pid}: {' '.join(process.cmdline())[:100]}")
    for pattern in ("trees/*", "colonies/*/repository.git/tmp*"):
        found += [str(path.relative_to(stack.home)) for path in stack.home.glob(pattern)]
    return found


def within(seconds: float, condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return bool(met)


def lasting_leftovers(stack: Stack) -> list[str]:
    """The leftovers that remain after a wait, since a cancelled check takes a moment to be cleaned up."""
    deadline = time.monotonic() + _TIDYING_SECONDS
    while (found := leftovers(stack)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return found
