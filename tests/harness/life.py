"""A model script for a life colony: it proposes these projects in order, and builds those that it is told to."""

import json
import re
import threading

from tests.harness.model import block

IDEAS = {
    "doubler": "Doubles a number.",
    "vowel-count": "Counts the vowels in a word.",
    "tip-split": "Shares a restaurant bill among friends.",
    "leap-year": "Tells whether February has an extra day.",
    "cube-volume": "Gives the space inside a box.",
    "dice-score": "Adds up the pips that were rolled.",
    "paint-tins": "Estimates paint for a wall.",
    "morse": "Encodes messages as dots and dashes.",
}
CODE = 'def double(number):\n    """Twice <b>as much</b>."""\n    return 2 * number'
TESTS = "from app import double\n\n\ndef test_double():\n    assert double(2) == 4"
WORKS = block("app.py", CODE) + block("test_app.py", TESTS)
"""Every project gets the same code, which passes in one call: /svc/NAME/double?number=21 gives {"result": 42}."""


def proposal(name, description=None, note=""):
    return json.dumps({"name": name, "description": description or IDEAS[name], "note": note})


def is_proposal(call):
    return "Propose one new project" in call.prompt


def project_of(call):
    return re.search(r"Write app\.py, for ([\w-]+):", call.prompt)[1]


def living(*proposals, build=lambda call: WORKS):
    """With no `proposals`, each of IDEAS. The last is repeated, and so refused."""
    left, lock = list(proposals or map(proposal, IDEAS)), threading.Lock()

    def script(call):
        if not is_proposal(call):
            return build(call)
        with lock:
            return left.pop(0) if len(left) > 1 else left[0]

    return script
