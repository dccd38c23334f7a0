"""A check that cannot start ends the colony before any call. One that fails on the project's code is work."""

import pytest

from tests.harness.model import block, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX
from tests.harness.stack import PYTEST

# Words that no list of errors could hold.
TOOL = "cat pyproject.toml >/dev/null; echo gur sebo vf hagjvqqyrq | tr a-z n-za-m; exit 3"
CONNECT = "import socket\n\ndef {}():\n    socket.create_connection(('127.0.0.1', {}))\n"
CANNOT = {
    "a tool that reads only its settings": ({}, TOOL, ["the frob is untwiddled", "`anthill check`"]),
    "the same behind a script": ({"ci.sh": f"set -e\n{TOOL}\n"}, "sh ci.sh", ["the frob is untwiddled"]),
    "a tool that writes outside": ({}, "mkdir /usr/lib/cache && pytest", ["/usr/lib/cache", "may write only"]),
    "a tool that fetches": (
        {},
        "python -c \"import calc, socket; socket.getaddrinfo('packages.invalid', 443)\"",
        ["has no network", "--setup"],
    ),
    "a test of the user's own server": (
        {"test_cache.py": CONNECT.format("test_cache", 31392)},
        PYTEST,
        ["test_cache.py::test_cache", "Connection refused", "`services` in anthill.yaml"],
    ),
    "a program that needs Redis": (
        {
            "cache.py": "import redis\n\nclient = redis.Redis(host='127.0.0.1', retry=None)\n",
            "test_cache.py": "from cache import client\n\ndef test_cache():\n    assert client.ping()\n",
        },
        PYTEST,
        ["Redis, on port 6379", "anthill.yaml"],
    ),
}


@pytest.mark.parametrize(("files", "check", "words"), CANNOT.values(), ids=CANNOT)
def test_it_ends_before_any_call(stack, model, files, check, words):
    run = play(stack, CALC | {"pyproject.toml": ""} | files, check=check)
    assert (run["status"], run["failure"]["code"], model.calls) == ("failed", "CHECK_CANNOT_RUN", []), run
    assert all(word in run["failure"]["detail"] for word in words) and "\n" not in run["failure"]["detail"], run


NEW = block("notes.txt", "done")
WORK = {
    "code that fails with a tool's words": (
        {},
        "python -c \"import calc; exit(calc.add(1, 2) != 3 and 'bash: line 1: x: Missing script')\"",
        FIX,
    ),
    "a file that is not there yet": ({}, "grep done notes.txt", NEW),
    "a script's own verdict": (
        {"ci.sh": "ls | grep -q notes || { echo 'The notes are missing'; exit 1; }"},
        "sh ci.sh",
        NEW,
    ),
    "a script that the goal asks for": ({}, "python report.py", block("report.py", "print(1)")),
    "a program that calls the wrong port": (
        {
            "calc.py": CONNECT.format("add", 9).replace("add()", "add(a, b)"),
        },
        PYTEST,
        FIX,
    ),
}


@pytest.mark.parametrize(("files", "check", "reply"), WORK.values(), ids=WORK)
def test_it_is_work(stack, model, files, check, reply):
    model.script = in_turn(reply)
    run = play(stack, CALC | files, check=check, task="Make it pass, and write the report")
    assert (run["status"], run["model_calls"]) == ("verified", 1), run
