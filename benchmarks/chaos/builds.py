"""The chaos run's builds, and a scripted model whose reply depends only on the prompt, so each has one right ending."""

import os
import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.contracts.guardians.workspaces import Toolchain
from tests.harness.model import Call, Reply, block
from tests.harness.projects import CALC, FIX, parts
from tests.harness.stack import PYTEST

_REPLY_SECONDS = 0.3
_DOUBLE = "def double(a):\n    return 2 * a\n"
_TEST_DOUBLE = "from twice import double\n\n\ndef test_double():\n    assert double(2) == 4\n"


@dataclass(frozen=True)
class Build:
    name: str
    ends: str
    files: dict[str, str]
    request: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)

    def colony(self, colony_id: str) -> dict[str, Any]:
        # A crash costs rounds and estimated tokens, so a tight limit on either would change the ending by design.
        limits = {"max_rounds": None, "budget_constraints": {"max_total_tokens": 10**7}}
        tools = _toolchain().model_dump()
        tools["variables"] |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | self.variables
        usual = {"task": "Make the tests pass", "check": PYTEST, "toolchain": tools}
        return {"colony_id": colony_id, **usual, **limits, **self.request}

    def with_test(self, body: str) -> "Build":
        """Adds a test that runs last and has nothing to do with the code. CALM in the environment turns it off."""
        test = f"import os, time\n\n\ndef test_extra():\n    if 'CALM' not in os.environ:\n        {body}\n"
        return replace(self, files=self.files | {"test_the_rest.py": test})


@cache
def _toolchain() -> Toolchain:
    return find_toolchain(os.environ)


PARTS = Build("parts", "verified", parts(6))
IMPATIENT = Build("impatient", "verified", CALC, {"check": f"{PYTEST} -x"})
"""Its first check stops at the first failure, and so says nothing of how long the whole check takes."""
LINGERING = Build("lingering", "verified", CALC, {"task": "Take your time"})
"""Its one model call lasts until the others have ended, as a slow model's might."""
_HOPELESS = {"test_never.py": "import parts\n\n\ndef test_never():\n    assert parts.never()\n"}
_HOPELESS["parts.py"] = parts(1)["parts.py"] + "def never(): return False\n"
BUILDS = (
    PARTS,
    Build("voted", "verified", CALC, {"effort": "medium"}),
    Build("new", "self_tested", {}, {"task": "Write twice.py, which doubles a number", "check": None}),
    Build("hopeless", "stalled", parts(1) | _HOPELESS),
)


def reply(call: Call) -> Reply:
    return Reply(_text(call), seconds=_REPLY_SECONDS)


def _text(call: Call) -> str:
    if "Write twice.py" in call.prompt:
        if "def test_double" in call.prompt:
            return block("twice.py", _DOUBLE)
        return block("twice.py", "def double(a):\n    pass") + block("test_twice.py", _TEST_DOUBLE)
    asked = re.search(r"def test_(\w+)", call.prompt)
    if asked and asked[1] == "add":
        return FIX
    if not (asked and asked[1].isdigit()):
        return "I cannot tell."
    n = int(asked[1])
    if n % 3 == 1 and call.greedy:
        return block("parts.py", f"def f{n}(): return -1")
    if n % 3 == 2 and "rested" not in call.prompt:
        return "RUN sleep 0.5; echo rested"
    return block("parts.py", f"def f{n}(): return {n + 1}")
