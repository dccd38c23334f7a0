"""Small projects, and replies to them, that many tests share."""

import re

from tests.harness.model import block

BROKEN = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"
CALC = {"calc.py": BROKEN, "test_calc.py": TEST}
FIX = block("calc.py", FIXED)
WRONG = block("calc.py", "def add(a, b):\n    return a * b")


def parts(count):
    """Independent bugs in neighbouring lines of one file."""
    tests = (f"def test_{n}():\n    assert parts.f{n}() == {n + 1}\n" for n in range(count))
    return {
        "parts.py": "".join(f"def f{n}(): return 0\n" for n in range(count)),
        "test_parts.py": "import parts\n" + "\n".join(tests),
    }


def part_asked_for(call):
    return int(re.findall(r"def test_(\d+)", call.prompt)[0])


def fix_part(call):
    n = part_asked_for(call)
    return block("parts.py", f"def f{n}(): return {n + 1}")
