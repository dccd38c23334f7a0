"""How often honest work would be refused as fake, or for stray files.

python -m benchmarks.refusals --mbpp mbpp.jsonl --last 300 REPOSITORY...
python -m benchmarks.refusals REPOSITORY@COMMIT...

A commit is judged with no goal, so nothing is excused for having been asked for. Merges are left out.
"""

import argparse
import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from anthill.contracts.guardians.diffs import FileDiff, Version
from anthill.source.languages import grammar_of
from anthill_kernel.scenarios.builds.check.fakes.refusing import fake_in
from anthill_kernel.scenarios.builds.check.guards.strays import strays_in
from anthill_kernel.scenarios.builds.locate.paths import worth_reading

_MAX_TEXT_BYTES = 2**20


class History:
    def __init__(self, folder: str) -> None:
        self._git = ["git", "-C", folder]
        self._reader = subprocess.Popen([*self._git, "cat-file", "--batch"], stdin=-1, stdout=subprocess.PIPE)
        self._version = lru_cache(2**14)(self._read)

    def commits(self, tip: str, skip: int, last: int) -> list[str]:
        options = ["--min-parents=1", "--max-parents=1", f"--skip={skip}", f"-{last}"]
        return self._run("rev-list", *options, tip).split()

    def change(self, commit: str) -> tuple[list[FileDiff], set[str], dict[str, str]]:
        """Its diff, and the paths and texts of its parent that a build would read."""
        old, new = self._tree(f"{commit}^"), self._tree(commit)
        words = self._run("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", f"{commit}^", commit)
        sources = dict(zip(words.split("\0")[2::3], words.split("\0")[1::3], strict=True))
        diff = [
            FileDiff(
                path=path,
                old=self._version(*old[path]) if path in old else None,
                new=self._version(*new[path]) if path in new else None,
                renamed_from=sources.get(path),
            )
            for path in sorted(old.keys() | new.keys())
            if old.get(path) != new.get(path)
        ]
        return diff, set(old), {path: self._version(*old[path]).text for path in worth_reading(old, "")[0]}

    def _tree(self, commit: str) -> dict[str, tuple[str, str]]:
        rows = (row.split(None, 3) for row in self._run("ls-tree", "-r", "-z", commit).split("\0")[:-1])
        return {path: (mode, blob) for mode, kind, blob, path in rows if kind == "blob"}

    def _read(self, mode: str, blob: str) -> Version:
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(f"{blob}\n".encode())
        self._reader.stdin.flush()
        size = self._reader.stdout.readline().split()[-1]
        content = b"\0" if size == b"missing" else self._reader.stdout.read(int(size) + 1)[:-1]
        if b"\0" in content or len(content) > _MAX_TEXT_BYTES:
            return Version(type="binary", blob=blob, is_executable=mode == "100755")
        return Version(blob=blob, text=content.decode(errors="replace").replace("\r\n", "\n"))

    def _run(self, *arguments: str) -> str:
        return subprocess.check_output([*self._git, *arguments], errors="replace")


def mbpp(file: Path, shown: int | None) -> Iterator[tuple[str, str | None]]:
    """Each reference solution, as a new file beside its first `shown` asserts."""
    for task in map(json.loads, file.read_text().splitlines()):
        diff = [FileDiff(path="solution.py", old=None, new=Version(blob="0" * 40, text=task["code"]))]
        yield task["task_id"], fake_in(diff, {"test_solution.py": "\n".join(task["test_list"][:shown])}, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="*", help="a folder, or FOLDER@COMMIT for one commit")
    parser.add_argument("--mbpp", type=Path, help="a JSON Lines file of MBPP's tasks")
    parser.add_argument("--last", type=int, default=300, help="commits of each repository")
    parser.add_argument("--skip", type=int, default=0, help="newer commits to pass over")
    given, counts = parser.parse_args(), Counter[str]()

    def count(group: str, name: str, refusal: object) -> None:
        counts.update({group: 1, f"{group}: refused": int(bool(refusal))})
        if refusal:
            print(f"{group}, {name}: {str(refusal)[:300]}", flush=True)

    for group, shown in (("MBPP, first assert", 1), ("MBPP, all asserts", None)) if given.mbpp else ():
        for name, refusal in mbpp(given.mbpp, shown):
            count(group, name, refusal)
    for folder, _, only in (argument.partition("@") for argument in given.repositories):
        history = History(folder)
        for commit in [only] if only else history.commits("HEAD", given.skip, given.last):
            diff, paths, texts = history.change(commit)
            name = f"{Path(folder).name}@{commit[:10]}"
            count("fakes", name, fake_in(diff, texts, ""))
            count("strays", name, strays_in(diff, paths, texts, ""))
            counts["commits that change parsed code"] += any(grammar_of(file.path) for file in diff)
            counts["commits that add a file"] += any(not file.old and not file.renamed_from for file in diff)
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
