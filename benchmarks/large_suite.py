"""Benchmarks what trying a one-line fix costs on a large suite, in full runs of that suite.

python -m benchmarks.large_suite [--tests 5000] [--repeats 3]

A scripted model mends one line of a made-up project at once. The time runs from its candidate to the merge.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harness.model import ScriptedModel, block, in_turn
from tests.harness.play import play
from tests.harness.stack import Stack, write

CHECK = "python -m pytest -q"
TESTS_IN_A_FILE = 25
PART = "from shop.text import count_words\n\n\ndef price_{n}(text):\n    return count_words(text) * {n}\n"
TEXT = "def is_word(text):\n    return text.isalpha()\n\n\ndef count_words(text):\n    return {}\n"
COUNT = "sum(is_word(word) for word in text.split())"
TEST = "def test_{row}():\n    assert price_{n}('a b 1 ' * {size}) == {words} * {n}\n"
EMPTY = "from shop.text import count_words\n\n\ndef test_none():\n    assert not count_words('')\n"


def project(tests):
    """Each test makes some 10,000 calls, and all of them pass through shop/text.py."""
    files = {"shop/__init__.py": "", "shop/text.py": TEXT.format(COUNT)}
    for n in range(1, tests // TESTS_IN_A_FILE + 1):
        rows = (TEST.format(n=n, row=row, size=3000 + row, words=2 * (3000 + row)) for row in range(TESTS_IN_A_FILE))
        files[f"shop/part_{n}.py"] = PART.format(n=n)
        files[f"tests/test_part_{n}.py"] = "\n\n".join([f"from shop.part_{n} import price_{n}\n", *rows])
    return files


def faults(files):
    """Where the fault is, the project with it, and the reply that mends it."""
    part, text = "shop/part_7.py", "shop/text.py"
    yield "in one module", files | {part: files[part].replace("* 7", "* 8")}, block(part, files[part])
    empty = {"tests/test_text.py": EMPTY}
    yield "under every test", files | empty | {text: TEXT.format(f"{COUNT} or 1")}, block(text, files[text])


def outside(folder, files):
    """In a fresh folder, as in the sandbox, so neither has compiled files."""
    write(folder, files)
    started = time.perf_counter()
    subprocess.run([sys.executable, *CHECK.split()[1:]], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def inside(stack, files):
    run = play(stack, files, check=CHECK)
    assert (run["status"], run["model_calls"]) == ("verified", 1), run
    times = {event["type"]: event["ts"] for event in run.log}
    first = run.events("baseline.measured")[0]["seconds"]
    return (
        first,
        times["candidate.passed"] - times["candidate.submitted"],
        times["merged"] - times["candidate.submitted"],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tests", type=int, default=5000)
    parser.add_argument("--repeats", type=int, default=3)
    options, model = parser.parse_args(), ScriptedModel()
    files = project(options.tests)
    print(
        "| The fault is | Plain pytest | First check | Trial | Candidate to merge | In plain runs |\n"
        + "|---" * 6
        + "|"
    )
    try:
        with TemporaryDirectory() as folder, Stack(Path(folder), model.url) as stack:
            for place, faulty, fix in faults(files):
                model.script = in_turn(fix)
                runs = [
                    (outside(Path(folder, f"{place} {repeat}"), files), *inside(stack, faulty))
                    for repeat in range(options.repeats)
                ]
                medians = [statistics.median(column) for column in zip(*runs, strict=True)]
                print(f"| {place} | {' | '.join(f'{one:.1f} s' for one in medians)} | {medians[-1] / medians[0]:.2f} |")
    finally:
        model.close()


if __name__ == "__main__":
    main()
