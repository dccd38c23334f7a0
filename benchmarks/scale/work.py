"""Generates projects of any size for a scripted model to fix, and runs colonies on them through the API."""

import io
import re
import tarfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from tests.harness.model import Call, Reply, ScriptedModel, block
from tests.harness.stack import Stack

_PER_MODULE = 8
_FUNCTION = '''def {name}(rows, limit=10):
    """The heaviest {name} rows, in order."""
    kept = [row for row in rows if row.weight > limit]
    return sorted(kept, key=lambda row: row.weight)[:limit]
'''


# pytest takes half a second to start, which would hide everything else. This takes a fortieth of that.
QUICK = "python -S -B check.py"
_RUNNER = """import os, sys
rows = []
for file in sorted(name for name in os.listdir() if name.startswith("test_")):
    for name, test in vars(__import__(file[:-3])).items():
        if name.startswith("test_"):
            try:
                failure = test() or ""
            except AssertionError as error:
                failure = f'<failure message="AssertionError">{file}:{error.__traceback__.tb_next.tb_lineno}</failure>'
            rows.append(f'<testcase classname="{file[:-3]}" name="{name}">{failure}</testcase>')
with open("report.xml", "w") as report:
    report.write(f"<testsuite>{''.join(rows)}</testsuite>")
sys.exit(any("<failure" in row for row in rows))
"""


def project(tasks: int, files: int = 0) -> dict[str, str]:
    """Independent bugs with a test each, eight to a module, and `files` modules of 120 lines that are sound."""
    sources = {
        f"library/shelf{n // 20}/book{n}.py": "\n\n".join(_FUNCTION.format(name=f"pick_{n}_{k}") for k in range(20))
        for n in range(files)
    }
    for first in range(0, tasks, _PER_MODULE):
        numbers, module = range(first, min(tasks, first + _PER_MODULE)), f"part{first // _PER_MODULE}"
        sources[f"{module}.py"] = "\n\n".join(f"def add{n}(x):\n    return x - {n + 1}\n" for n in numbers)
        tests = (f"def test_{n}():\n    assert {module}.add{n}(0) == {n + 1}\n" for n in numbers)
        sources[f"test_{module}.py"] = "\n\n".join([f"import {module}\n", *tests])
    return sources | {"check.py": _RUNNER}


def fixer(seconds: float = 0, misses: int = 0) -> Callable[[Call], Reply]:
    """A script whose replies take `seconds`, give or take half. The first `misses` on a task are wrong or only talk."""
    asked = Counter[int]()

    def script(call: Call) -> Reply:
        n = int(re.findall(r"test_(\d+)", call.prompt)[0])
        asked[n] += 1
        code = f"def add{n}(x):\n    return x {'+' if asked[n] > misses else '*'} {n + 1}"
        text = "Let me think." if 1 < asked[n] <= misses and asked[n] % 4 else block(f"part{n // _PER_MODULE}.py", code)
        return Reply(text, seconds=seconds * Random(call.number).uniform(0.5, 1.5))

    return script


def model_with(slots: int, script: Callable[[Call], Reply]) -> ScriptedModel:
    model = ScriptedModel()
    model.script, model.props["total_slots"] = script, slots
    return model


@dataclass(frozen=True)
class Result:
    status: str
    turns: int
    events: int


def begin(stack: Stack, sources: dict[str, str], ants: int, **request: Any) -> str:
    request = {
        "task": "Make the tests pass",
        "check": QUICK,
        "agents": [{}] * ants,
        "max_rounds": None,
        "budget_constraints": {"max_total_tokens": 10**10},
    } | request
    colony_id = stack.api.post("/colonies", json=request).raise_for_status().json()["colony_id"]
    stack.api.put(f"/colonies/{colony_id}/source", content=_tar(sources)).raise_for_status()
    stack.api.post(f"/colonies/{colony_id}/start").raise_for_status()
    return colony_id


def follow(stack: Stack, colony_id: str) -> Result:
    """Follows a colony's event stream to its end, as `anthill run` does."""
    events = stack.events({"colony_id": colony_id})
    assert events[-1]["ending"]["status"] != "failed", events[-1]
    return Result(events[-1]["ending"]["status"], sum(event["type"] == "turn.opened" for event in events), len(events))


def _tar(sources: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, text in sources.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(text), int(time.time())
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()
