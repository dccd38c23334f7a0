"""Parses TAP, as tape, node-tap and bats print it, into test cases."""

import re
from textwrap import dedent

from anthill.contracts.guardians.checks import Case
from anthill_guardians.checks.locations import PathResolver

_POINT = re.compile(r"( *)(not )?ok\b(?: \d+)?(?: -)? ?(.*?)(?: # ((?i:SKIP|TODO)).*)?")


def read_tap(output: str, places: PathResolver) -> list[Case]:
    if not re.search(r"^(TAP version \d+|1\.\.\d+)$", output, re.MULTILINE):
        return []
    lines, at, printed = output.split("\n"), 0, list[str]()
    found: list[tuple[int, Case]] = []
    # tape reports assertions, under a comment that names their test.
    is_tape, title = bool(re.search(r"^TAP version 13\n# (?!Subtest)", output, re.MULTILINE)), ""
    while at < len(lines):
        line, at = lines[at], at + 1
        if not (point := _POINT.fullmatch(line[:2000])):
            printed += [line[2:]] if line.startswith("# ") and not line.startswith("# Subtest") else []
            continue
        start = at
        if lines[at : at + 1] == [f"{point[1]}  ---"]:
            at = next((end for end in range(at, len(lines)) if lines[end] == f"{point[1]}  ..."), len(lines))
        depth, details = len(point[1]), dedent("\n".join(lines[start + 1 : at]))
        case = _case(point, details, "\n".join(printed), places)
        if is_tape:
            title = printed[-1] if printed else title
            case = case.model_copy(update={"id": f"{title} > {case.id}"})
        printed = []
        # A suite is reported after its tests, and only repeats what they said, unless it failed by itself.
        first = len(found)
        while first and found[first - 1][0] > depth:
            first -= 1
        inner = [child.model_copy(update={"id": f"{case.id} > {child.id}"}) for _, child in found[first:]]
        own_failure = case.status == "failed" and all(child.status != "failed" for child in inner)
        found[first:] = [(depth, each) for each in (*inner, *([case] if own_failure or not inner else []))]
    return [case for _, case in found]


def _case(point: re.Match[str], details: str, printed: str, places: PathResolver) -> Case:
    name = places.relative(point[3].replace("\\#", "#"))
    if point[4] or not point[2]:
        return Case(id=name, status="skipped" if point[4] else "passed")
    location = re.search(r"^location: '(.*):\d+:\d+'", details, re.MULTILINE)
    if path := places.resolve(name):  # the file itself failed, and what it printed says why
        text = "\n".join(line for line in printed.split("\n") if not re.match(r"\s+at |Node\.js v", line))
        frames = places.frames(printed)[::-1]
        return Case(id=name, status="failed", path=path, unloaded=True, message=places.message(text), frames=frames)
    error = re.search(r"^error: (?:\|-\n)?(.*(?:\n(?: .*|$))*)", details, re.MULTILINE)
    return Case(
        id=name,
        status="failed",
        path=places.resolve(location[1]) if location else None,
        message=places.message(dedent(error[1]) if error else details),
        frames=places.frames(details.partition("\nstack:")[2])[::-1] or places.frames(details.replace("'", " ")),
    )
