"""Names a tester's files, and completes them with the imports that it forgot and a test that launches the program."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count

from anthill.contracts.guardians.diffs import FileDiff
from anthill.source.outline import MAIN_GUARD, outline
from anthill_kernel.engine.prompts import render
from anthill_kernel.scenarios.builds.check.languages import GO, NODE, PYTHON, LanguageKit
from anthill_kernel.scenarios.builds.goal.names import subject_words

_NUMBERED = re.compile(r"_\d(?=(?:_test|\.test|\.spec)?\.\w+$)")


def unused_path(kit: LanguageKit, source: str, goal: str, paths: Collection[str]) -> str:
    """Named after the source file, and if that is taken, after what the goal is about too."""
    folder, name = posixpath.split(posixpath.splitext(source)[0])
    folder, name = kit.test_folder or folder, name.strip("_")
    if kit is PYTHON:
        folder = next((known for known in ("tests", "test") if any(path.split("/")[0] == known for path in paths)), "")
    names = chain([name], (name + ending for ending in _endings(goal, source)))
    return next(path for one in names if (path := posixpath.join(folder, kit.test_name.format(one))) not in paths)


def unnumbered(path: str, goal: str, paths: Collection[str]) -> str:
    """A model that finds test_x.py taken writes test_x_2.py."""
    if not (number := _NUMBERED.search(path)) or re.search(rf"(?<!\d){number[0][1:]}(?!\d)", goal):
        return path
    return next(
        new for ending in chain([""], _endings(goal, path)) if (new := _NUMBERED.sub(ending, path)) not in paths
    )


def with_imports(tests: str, sources: Sequence[FileDiff]) -> str:
    """Small models test names that they never import."""
    imported = " ".join(found.name for found in outline("python", tests) if found.kind != "statement")
    for path, text in ((file.path, file.new_text) for file in sources):
        defined = [found.name for found in outline("python", text) if found.kind in ("function", "class")]
        missing = [
            name
            for name in defined
            if re.search(rf"(?<![\w.]){name}\(", tests) and not re.search(rf"\b{name}\b|\*", imported)
        ]
        if missing and path.endswith(".py"):
            tests = f"from {_module(path)} import {', '.join(missing)}\n{tests}"
    return tests


def launch_test(kit: LanguageKit, sources: Sequence[FileDiff], goal: str, paths: Collection[str]) -> dict[str, str]:
    """A test that starts a new program, since unit tests still pass on one that crashes at once."""
    own = (file for file in sources if kit in (PYTHON, NODE, GO) and file.path.endswith(kit.suffix))
    entries = [file for file in own if _starts(kit, file.new_text) and not _starts(kit, file.old_text)]
    if not entries:
        return {}
    entry = max(entries, key=lambda file: MAIN_GUARD in file.new_text).path
    path = unused_path(kit, posixpath.join(posixpath.dirname(entry), "launch"), goal, paths)
    return {path: render(f"launch/{kit.language}.j2", entry=entry, module=_module(entry), depth=path.count("/"))}


def _starts(kit: LanguageKit, text: str) -> bool:
    if kit is GO:
        return "func main()" in text
    runs = r"(?:await |asyncio\.run\(|sys\.exit\()?(?:main|run|cli|print|console\.log)\(|while "
    return any(
        one.name == MAIN_GUARD or (one.kind == "statement" and re.match(runs, one.name))
        for one in outline(kit.language, text)
    )


def _endings(goal: str, path: str) -> Iterator[str]:
    words = [word for word in subject_words(goal) if word not in path.lower()][:4] or ["behaviour"]
    by_words = (f"_{'_'.join(words[:length])}" for length in range(min(2, len(words)), len(words) + 1))
    return chain(by_words, (f"_{words[0]}{'_more' * times}" for times in count(1)))


def _module(path: str) -> str:
    return path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
