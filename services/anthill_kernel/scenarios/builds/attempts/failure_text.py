"""Formats failing tests for a prompt: a few short ones for a quick turn, and more, in full, for an agent."""

import re
from collections import Counter
from dataclasses import dataclass
from textwrap import dedent

from anthill.base.text import clipped
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.packing import pack

_MOST_SHOWN = 3
_MOST_TOKENS = 900
_FEWEST_TOKENS = 90
_MOST_TEST_TOKENS = 700
_MOST_IN_FULL, _CASES_OF_A_TEST, _FRAMES_SHOWN = 12, 3, 8
_VARYING = re.compile(r" at 0x[0-9a-f]{6,}| in \d+\.\d+s\b|^.*\bduration_ms\b.*\n?", re.MULTILINE)
"""Addresses and timings, which tell a model nothing and would make the same failure a different prompt."""
_NOISE = re.compile(r"^ *(at .*(\bnode:|/node_modules/)|[✔✓] ).*\n?|(\x1b|#x1B)\[[\d;]*m", re.MULTILINE)
"""Frames outside the project, tests that passed, and colour codes, which JUnit reports spell out."""


@dataclass(frozen=True)
class ShownFailure:
    path: str
    code: str
    error: str
    name: str = ""

    @property
    def body(self) -> str:
        """The test's code, without a `def` line that takes no fixtures and so tells the model nothing."""
        return dedent(re.sub(r"\Adef \w+\((?:self)?\)(?: -> None)?:\n", "", self.code))


def show_failures(failures: list[Evidence], command: str, window: int) -> list[ShownFailure]:
    room = min(window // 5, _MOST_TOKENS)
    shown: dict[str, ShownFailure] = {}
    for failure in sorted(failures, key=lambda failure: sum(unit.tokens for unit in failure.test)):
        code = _test_source(failure, room * 2 // 3)
        error = _clipped(_VARYING.sub("", failure.case.message), room // 3)
        if failure.case.id == WHOLE_CHECK:
            error = f"$ {_clipped(command, 100)}\n{error}".strip()
        cost = estimate_tokens(code + error)
        if code not in shown and (not shown or cost < room):
            shown[code] = ShownFailure(failure.test[0].path if failure.test else "", code, error)
            room = max(room - cost, _FEWEST_TOKENS)
        if len(shown) == _MOST_SHOWN:
            break
    return list(shown.values())


def show_in_full(failures: list[Evidence], room: int) -> tuple[list[ShownFailure], list[str]]:
    """Those that fit in `room` tokens, and the names of others. A test's code is shown once for all of its cases."""
    shown, others, seen = list[ShownFailure](), list[str](), Counter[str]()
    each, for_names = room // 2, room // 10
    for failure in failures:
        case, code = failure.case, _test_source(failure, min(each // 2, _MOST_TEST_TOKENS), innermost=True)
        places = " > ".join(f"{frame.path}:{frame.line}" for frame in case.frames[-_FRAMES_SHOWN:])
        error = _clipped(
            _NOISE.sub("", _VARYING.sub("", case.message)), each - estimate_tokens(code)
        ) + f"\nAt {places}" * bool(places)
        path, name = failure.test[0].path if failure.test else "", clipped(case.id, 200)
        one = ShownFailure(path, "" if seen[code] else code, error, name)
        cost = estimate_tokens(one.code + error + name)
        if len(shown) < _MOST_IN_FULL and cost <= room - for_names and (not code or seen[code] < _CASES_OF_A_TEST):
            shown.append(one)
            room -= cost
            seen[code] += 1
        elif (name := name.partition("[")[0]) not in others and (cost := estimate_tokens(name)) <= for_names:
            others.append(name)
            room, for_names = room - cost, for_names - cost
    return shown, others


def _test_source(failure: Evidence, room: int, *, innermost: bool = False) -> str:
    if not failure.test:
        return ""
    if len(failure.test) == 1 and failure.test[0].tokens <= room:
        return dedent(failure.test[0].text)
    frames = failure.case.frames[:: -1 if innermost else 1]
    line = next((frame.line for frame in frames if frame.path == failure.test[0].path), 0)
    return dedent(pack(failure.test, room + 20, near_line=line)[0].code)


def _clipped(text: str, room: int) -> str:
    """Cuts out the middle of the text until it fits in `room` tokens."""
    keep, shown = len(text), text
    while estimate_tokens(shown) > room and keep > 20:
        keep = keep * 3 // 4
        shown = f"{text[: keep // 2]}\n...\n{text[-keep // 2 :]}"
    return shown
