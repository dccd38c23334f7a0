import io
import json
import tarfile
from dataclasses import dataclass
from functools import partial

import pytest

from tests.harness.society import only
from tests.harness.stack import PYTEST, Stack


@dataclass
class Colony:
    """One build, through the API, so that a conflict can be in its log before it starts."""

    stack: Stack
    path: str

    @classmethod
    def create(cls, stack, files, *switches, ants=1, conflicts=(), **request):
        request = {"task": "Make the tests pass", "check": PYTEST, "agents": [{}] * ants, "seed": 1} | request
        request["mechanisms"] = only(*switches)
        colony = cls(stack, f"/colonies/{stack.api.post('/colonies', json=request).json()['colony_id']}")
        if files:
            stack.api.put(f"{colony.path}/source", content=_tar(files)).raise_for_status()
        for text in conflicts:
            colony.inject(text=text).raise_for_status()
        return colony

    def inject(self, **body):
        return self.stack.api.post(f"{self.path}/conflict", json=body)

    def start(self):
        self.stack.api.post(f"{self.path}/start").raise_for_status()
        return self

    def get(self, part=""):
        return self.stack.api.get(f"{self.path}/{part}".rstrip("/")).raise_for_status().json()

    def log(self, *kinds):
        """Waits for its end. Each payload has its event's `seq` and `cause` too."""
        lines = self.stack.api.get(f"{self.path}/events").text.split("\n")
        events = [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]
        flat = [event["payload"] | {"seq": event["seq"], "cause": event["cause"]} for event in events]
        return [event for event in flat if not kinds or event["type"] in kinds]

    def result(self):
        self.log()
        return self.get("results")


def _tar(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        for name, text in files.items():
            (entry := tarfile.TarInfo(name)).size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.fixture
def colony_on():
    return Colony.create


@pytest.fixture
def colony(stack):
    return partial(Colony.create, stack)
