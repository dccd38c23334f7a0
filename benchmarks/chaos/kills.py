"""SIGKILL for a service, or for `anthill up` and so for the whole stack."""

import random
import time
from contextlib import suppress
from functools import partial

import httpx2 as httpx
import psutil
import redis

from anthill.base.settings import PORT_OFFSETS
from benchmarks.chaos.batch import HUNG_SECONDS, Batch
from benchmarks.chaos.evidence import within
from tests.harness.stack import Stack

ON_THE_PATH = ("redis", "kernel", "guardians", "proxy", "cells", "stack")
"""No build can go on without these."""
_BESIDE = ("attention", "monitor", "dashboard")
_SECOND_KILLS = 0.2


def deal(chance: random.Random, kills: int) -> list[tuple[str, ...]]:
    """Strikes, from shuffled packs. One with two victims kills the second while the first is coming back."""
    victims: list[str] = []
    while len(victims) < kills:
        victims += chance.sample(pack := [*ON_THE_PATH, *ON_THE_PATH, *_BESIDE], len(pack))
    del victims[kills:]
    strikes = []
    while victims:
        size = 1 + (chance.random() < _SECOND_KILLS and victims[0] != "stack")
        strikes.append(tuple(victims[:size]))
        del victims[:size]
    return strikes


def strike(batch: Batch, chance: random.Random, strikes: list[tuple[str, ...]]) -> None:
    """Takes from `strikes` for as long as a build is at work."""
    while strikes:
        for victim in strikes[0]:
            _await_answer(batch.stack, victim)  # the dashboard is not started until then
        if not batch.await_a_moment(chance):
            return
        *earlier, last = victims = strikes.pop(0)
        for victim in earlier:
            _kill(batch.stack, victim)
            time.sleep(chance.uniform(0, 2))
        if not batch.time_recovery(" and ".join(victims), partial(_kill_last, batch.stack, last, victims)):
            return


def _kill_last(stack: Stack, last: str, victims: tuple[str, ...]) -> None:
    _kill(stack, last)
    for victim in victims:
        _await_answer(stack, victim)


def _kill(stack: Stack, victim: str) -> None:
    if victim == "stack":
        stack.supervisor.kill()
        stack.finish(stack.supervisor)
        stack.__enter__()
        return

    def killed() -> bool:
        with suppress(StopIteration, psutil.NoSuchProcess):  # it is between two lives
            (process := stack.service("redis-server" if victim == "redis" else f"anthill_{victim}")).kill()
            return within(HUNG_SECONDS, lambda: not process.is_running())
        return False

    assert within(HUNG_SECONDS, killed), f"the {victim} was not restarted"


def _await_answer(stack: Stack, victim: str) -> None:
    deadline = time.monotonic() + HUNG_SECONDS
    while not _answers(stack, victim):
        assert time.monotonic() < deadline, f"the {victim} does not answer; see {stack.home}/logs"
        time.sleep(0.1)


def _answers(stack: Stack, victim: str) -> bool:
    with suppress(httpx.TransportError, redis.RedisError):
        if victim == "redis":
            with stack.redis() as client:
                return bool(client.dbsize())
        port = stack.port_base + PORT_OFFSETS["kernel" if victim == "stack" else victim]
        return stack.api.get(f"http://127.0.0.1:{port}/health").is_success
    return False
