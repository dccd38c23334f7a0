"""An API client that runs one build to its end, retries while the stack is down, and records every event it gets."""

import json
import threading
import time
from contextlib import suppress
from typing import Any

import httpx2 as httpx

from benchmarks.chaos.builds import Build
from tests.harness.play import tar
from tests.harness.stack import Stack

Event = dict[str, Any]


class Client:
    def __init__(self, stack: Stack, build: Build, colony_id: str) -> None:
        self.build = build
        self.colony_id = colony_id
        self.path = f"/colonies/{colony_id}"
        self.heard: list[Event] = []
        self.refusal: str | None = None
        """A 4xx response, after which the client gave up."""
        self._api = stack.api
        self._stopped = threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def done(self) -> bool:
        return bool(self.refusal or (self.heard and self.heard[-1]["payload"]["type"] == "colony.ended"))

    def open_turns(self) -> set[str]:
        heard = list(self.heard)
        return _turns(heard, "turn.opened") - _turns(heard, "turn.ended")

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        self._request_with_retries(
            "POST", "/colonies", json=self.build.colony(self.colony_id), headers={"Idempotency-Key": self.colony_id}
        )
        if self.build.files:
            self._request_with_retries("PUT", f"{self.path}/source", content=tar(self.build.files))
        self._request_with_retries("POST", f"{self.path}/start")
        while not (self.done or self._stopped.wait(0.1)):
            after = {"Last-Event-ID": str(self.heard[-1]["seq"] if self.heard else 0)}
            with suppress(httpx.TransportError), self._api.stream("GET", f"{self.path}/events", headers=after) as lines:
                for line in lines.iter_lines():
                    if line.startswith("data:"):
                        self.heard.append(json.loads(line.removeprefix("data:")))

    def _request_with_retries(self, method: str, path: str, **options: Any) -> None:
        repeated = False
        while not (self.refusal or self._stopped.is_set()):
            with suppress(httpx.TransportError):
                answer = self._api.request(method, path, **options)
                if answer.is_success or (repeated and path.endswith("/start") and answer.status_code == 409):
                    return
                if answer.is_client_error:
                    self.refusal = f"{method} {path}: {answer.text}"
            repeated = True
            time.sleep(0.25)


def _turns(events: list[Event], kind: str) -> set[str]:
    return {event["payload"]["turn_id"] for event in events if event["payload"]["type"] == kind}
