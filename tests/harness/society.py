"""Packages of stubs that call one another, and a model that writes them."""

import re

from anthill.contracts.kernel.society import SWITCHES
from tests.harness.stack import wait_for


def only(*names):
    return {name: name in names for name in SWITCHES}


def package(**docstrings):
    """Each function is to return its own name."""
    stubs = (f'def {name}():\n    """{doc}"""\n    raise NotImplementedError\n' for name, doc in docstrings.items())
    tests = (f"def test_{n}():\n    assert pack.{name}() == {name!r}\n" for n, name in enumerate(docstrings))
    return {"pack.py": "\n\n".join(stubs), "test_pack.py": "import pack\n" + "\n".join(tests)}


def asked_for(call):
    return (re.findall(r"assert pack\.(\w+)\(", call.prompt) or [None])[0]


def writer(can=lambda call: True):
    """Writes what is asked for when it `can`, and otherwise nothing that parses."""
    return lambda call: (
        f"pack.py\n```\ndef {asked_for(call)}():\n    return {asked_for(call)!r}\n```" if can(call) else "("
    )


def all_but_last(stack):
    """Fails at `last`, but only once the rest has merged: instant failures would use up the rounds before that."""

    def is_alone():
        latest = stack.api.get("/colonies?limit=1").json()["items"][0]["colony_id"]
        return stack.api.get(f"/colonies/{latest}").json()["checks_failing"] == 1

    return writer(lambda call: asked_for(call) != "last" or not wait_for(is_alone))


def sources(run, task_id):
    """For each attempt at the task: its round, and whose work was in its prompt."""
    found, number = [], 0
    for payload in (event["payload"] for event in run.log):
        number = payload["round"] if payload["type"] == "round.started" else number
        if payload["type"] == "turn.opened" and payload["task_id"] == task_id:
            found.append((number, payload["sources"]))
    return found
