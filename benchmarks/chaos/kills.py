"""The kill fault: SIGKILL for one service, or for `anthill up` and so for the whole stack."""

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
_OFF_THE_PATH = ("attention", "monitor", "dashboard")
_SECOND_KILLS = 0.2


def plan_kills(rng: random.Random, kills: int) -> list[tuple[str, ...]]:
    """Groups of victims, drawn from shuffled decks. In a pair, the second is killed while the first restarts."""
    victims: list[str] = []
    while len(victims) < kills:
        victims += rng.sample(deck := [*ON_THE_PATH, *ON_THE_PATH, *_OFF_THE_PATH], len(deck))
    del victims[kills:]
    strikes = []
    while victims:
        size = 1 + (rng.random() < _SECOND_KILLS and victims[0] != "stack")
        strikes.append(tuple(victims[:size]))
        del victims[:size]
    return strikes


def strike(batch: Batch, rng: random.Random, strikes: list[tuple[str, ...]]) -> None:
    """Pops and carries out `strikes` for as long as a build is running."""
    while strikes:
        for victim in strikes[0]:
            _await_answer(batch.stack, victim)  # the dashboard is not started until then
        if not batch.wait_for_random_moment(rng):
            return
        *earlier, last = victims = strikes.pop(0)
        for victim in earlier:
            _kill(batch.stack, victim)
            time.sleep(rng.uniform(0, 2))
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
        with suppress(StopIteration, psutil.NoSuchProcess):  # it is restarting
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
