"""Benchmarks locating from prose: how often an agent's first prompt holds the code that a real commit changed.

python -m benchmarks.first_prompt FOLDER [--cases FILE] [--tokens 20000]

FOLDER holds cases.jsonl, and a clone of each repository under its name. A case has `id`, `repo` (owner/name), `parent`,
`commit`, `goal` and `source_files`. No model and no test is run. A commit counts as held if the excerpts show every
source line that it changes or removes, and the nearest line of code on each side of each insertion. A case with no
source files is only timed.
"""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from statistics import mean

from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES
from anthill_kernel.scenarios.builds.check.guards.guard import Guard
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from anthill_kernel.scenarios.builds.locate.packing import Excerpt
from anthill_kernel.scenarios.builds.locate.paths import worth_reading
from anthill_kernel.scenarios.builds.locate.ranking import Locator
from anthill_kernel.scenarios.builds.locate.survey import survey

NO_RESULT = CheckResult(exit_code=0, seconds=0, output="", cases=[])
parsed = lru_cache(5000)(SourceFile)


def git(clone: Path, *arguments: str, given: bytes = b"") -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], input=given, capture_output=True, check=True).stdout


def codebase_at(clone: Path, commit: str, goal: str) -> Codebase:
    """With the files that a build would load."""
    listing = re.findall(r"100\d+ blob (\w+) +(\d+)\t([^\0]+)", git(clone, "ls-tree", "-rlz", commit).decode())
    blobs = {path: blob for blob, size, path in listing if int(size) <= MAX_TEXT_BYTES}
    main, further = worth_reading(blobs, goal)
    paths = main + further
    output = git(clone, "cat-file", "--batch", given="".join(f"{blobs[path]}\n" for path in paths).encode())
    texts, end = {}, -1
    for path in paths:
        start = output.index(b"\n", end + 1) + 1
        end = start + int(output[end + 1 : start].split()[2])
        if b"\0" not in output[start:end]:
            texts[path] = output[start:end].decode(errors="replace").replace("\r\n", "\n")
    files, more = ([parsed(path, texts[path]) for path in some if path in texts] for some in (main, further))
    return Codebase(files, [path for _, _, path in listing], more)


def changed_rows(clone: Path, change: dict[str, str], path: str) -> Iterator[int]:
    diff = git(clone, "diff", "-U0", change["parent"], change["commit"], "--", path).decode(errors="replace")
    lines = git(clone, "show", f"{change['parent']}:{path}").split(b"\n") if "\n--- /dev/null" not in diff else []
    code = [row for row, line in enumerate(lines) if line.strip()]
    for first, count in re.findall(r"^@@ -(\d+)(?:,(\d+))? ", diff, re.MULTILINE):
        if count == "0":
            yield from [row for row in code if row < int(first)][-1:] + [row for row in code if row >= int(first)][:1]
        else:
            yield from range(int(first) - 1, int(first) - 1 + int(count or 1))


def shown_rows(excerpt: Excerpt) -> Iterator[int]:
    """Read from the text, as a model would have to."""
    row = 0
    for line in excerpt.code.split("\n"):
        if gap := re.fullmatch(r"\[\.\.\. lines \d+-(\d+) not shown \.\.\.\]", line):
            row = int(gap[1])
        else:
            assert line == excerpt.file.lines[row], f"{excerpt.file.path}:{row + 1} is not verbatim"
            yield row
            row += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", type=Path, help="in place of the folder's cases.jsonl")
    parser.add_argument("--tokens", type=int, default=20_000, help="a window of 64K gives a little over the default")
    options = parser.parse_args()
    rows = []
    for change in map(json.loads, (options.cases or options.folder / "cases.jsonl").read_text().splitlines()):
        clone = options.folder / change["repo"].rpartition("/")[2]
        started = time.process_time()
        codebase = codebase_at(clone, change["parent"], change["goal"])
        ready = time.process_time()
        found = survey(codebase, Locator(codebase, NO_RESULT, Guard(()).protects), change["goal"], [], options.tokens)
        seconds = time.process_time() - ready
        needed = {(path, row) for path in change["source_files"] for row in changed_rows(clone, change, path)}
        missed = needed - {(excerpt.file.path, row) for excerpt in found.excerpts for row in shown_rows(excerpt)}
        verdict = "timed" if not needed else "held" if not missed else "part" if missed < needed else "MISSED"
        rows.append((verdict, found.tokens, ready - started, seconds))
        print(f"{verdict:6} {change['id']}: {len(needed - missed)} of {len(needed)} lines, {found.tokens} tokens")
    verdicts, tokens, parsing, surveying = zip(*rows, strict=True)
    held, partly, judged = verdicts.count("held"), verdicts.count("part"), len(rows) - verdicts.count("timed")
    print(f"Held: {held} of {judged}, and {partly} more in part. Mean tokens: {mean(tokens):,.0f}.")
    print(f"Most processor time: {max(parsing):.2f} s to parse, {max(surveying):.2f} s to survey.")


if __name__ == "__main__":
    main()
