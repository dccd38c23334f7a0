"""A batch of builds that run side by side on one stack, and the evidence collected when they end."""

import random
import threading
import time
from collections.abc import Callable, Sequence

from benchmarks.chaos import builds
from benchmarks.chaos.client import Client
from benchmarks.chaos.evidence import Evidence, collect_colony, lasting_leftovers, within
from tests.harness.model import Call, Reply, ScriptedModel
from tests.harness.stack import Stack

HUNG_SECONDS = 180
"""With no progress for this long, a build counts as one that never ends."""


class Batch:
    def __init__(self, stack: Stack, model: ScriptedModel, name: str, wanted: Sequence[builds.Build]) -> None:
        self.stack = stack
        self.model = model
        self._evidence = Evidence()
        self._replies: dict[int, Reply] = {}
        self._released = threading.Event()
        model.reset()
        model.props["total_slots"] = 16
        model.script = self._reply
        self._clients = [Client(stack, build, f"{name}-{n}-{build.name}") for n, build in enumerate(wanted, 1)]

    @property
    def at_work(self) -> list[Client]:
        waiting = None if self._released.is_set() else builds.LINGERING.name
        return [client for client in self._clients if not client.done and client.build.name != waiting]

    def wait_for_random_moment(self, rng: random.Random) -> bool:
        """Whether a build is still running then. Half of the moments come right after an event, where races are."""
        which, events, delay = rng.random(), rng.randint(0, 6), max(0, rng.uniform(-1, 1))
        if not (clients := self.at_work):
            return False
        client = clients[int(which * len(clients))]
        wanted = len(client.heard) + events
        if not within(HUNG_SECONDS, lambda: client.done or len(client.heard) >= wanted):
            return False
        time.sleep(delay)
        return bool(self.at_work)

    def time_recovery(self, name: str, restart: Callable[[], object]) -> bool:
        """Times recovery: until `restart` has returned, each build has logged again, and each open turn has ended."""
        began, turns = time.time(), {client: client.open_turns() for client in self.at_work}
        restart()
        back = time.time()

        def has_resumed(client: Client) -> bool:
            goes_on = client.done or (client.heard and client.heard[-1]["ts"] > back)
            return bool(goes_on) and not turns[client] & client.open_turns()

        resumed = within(HUNG_SECONDS, lambda: all(map(has_resumed, turns)))
        self._evidence.recoveries.append((name, time.time() - began))
        return resumed

    def finish(self, hung_seconds: float = HUNG_SECONDS) -> Evidence:
        self._wait(hung_seconds)
        self._released.set()
        self._wait(hung_seconds)
        evidence = self._evidence
        for client in self._clients:
            client.stop()
            if client.refusal or not client.done:
                evidence.unfinished.append(f"{client.colony_id}, after {client.refusal or client.heard[-1:]}")
            else:
                evidence.colonies.append(collect_colony(self.stack, client))
        evidence.leftovers = lasting_leftovers(self.stack)
        evidence.model_calls = len(self.model.calls)
        answered = (call for call in self.model.calls if call.answered)
        evidence.billed_tokens = sum(
            len(call.prompt) // 4 + len(self._replies[call.number].text) // 4 for call in answered
        )
        return evidence

    def _wait(self, hung_seconds: float) -> None:
        while self.at_work and self._receives_more(hung_seconds):
            pass

    def _receives_more(self, seconds: float) -> bool:
        def heard() -> int:
            return sum(len(client.heard) for client in self._clients)

        before = heard()
        return within(seconds, lambda: heard() > before or not self.at_work)

    def _reply(self, call: Call) -> Reply:
        if builds.LINGERING.request["task"] in call.prompt:
            self._released.wait()
        self._replies[call.number] = builds.reply(call)
        return self._replies[call.number]
