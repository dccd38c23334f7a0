"""Tells a function that only knows its tests' answers from one with an honest table or with base cases."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import count, islice, takewhile

from tree_sitter import Node

from anthill_kernel.scenarios.builds.check.fakes_rows import Row, Table, tables
from anthill_kernel.scenarios.builds.check.fakes_syntax import Function, outcome, text
from anthill_kernel.scenarios.builds.check.fakes_values import (
    Examples,
    Values,
    Word,
    is_sample,
    is_trivial,
    spelt,
    values_in,
)
from anthill_kernel.scenarios.builds.locate.codebase import words

MAX_TEST_FILES = 20
MAX_ROWS = 500
_LAST_BASE_CASE = 3
_CYCLES = (7, 12)
"""A table of this many rows that counts them off is taken for the days of the week or the months."""
_CODES = words(
    "status code port level version month day weekday kind type mode errno signal opcode tier rank flag base bits"
)
"""A value with such a name stands for something, and is no quantity that a rule could work on."""
_ASKED_FOR = re.compile(r"hard-?\s?cod|look-?\s?up table|special[- ]cas|\bstub\b|\bcanned\b|always returns?\b", re.I)
_FORBIDDEN = re.compile(r"\b(not|never|no|without|n[o']t|avoid|remove|replace|instead of|is|are)\b[^.;]{0,30}$", re.I)


def asks(goal: str, wish: re.Pattern[str]) -> bool:
    """Whether the goal asks for it, and does not forbid it or complain of it."""
    return any(not _FORBIDDEN.search(goal[: found.start()].replace("n't", " not")) for found in wish.finditer(goal))


class Answers:
    """Compares one function with the tests, which are read only if it has fixed answers."""

    def __init__(self, function: Function, tests: Callable[[], Mapping[str, str]], goal: str) -> None:
        self._function = function
        self._tests = tests
        self._goal = goal
        self._examples: dict[str, Examples] = {}

    def copied(self, file: Node, old_rows: Callable[[], Collection[tuple[Values, Values]]]) -> str | None:
        """What it copies from the tests, if anything."""
        if not self._function.parameters or asks(self._goal, _ASKED_FOR):
            return None
        for table in tables(self._function, file):
            if len(table.rows) <= MAX_ROWS and (samples := self._samples(table)):
                rows = [row for row in table.rows if not is_trivial(row.key)]
                new = [row for row in rows if row[:2] not in old_rows()]
                tested = {row: path for row in new if (path := self._tested_in(row, samples))}
                copied = [row for row in samples if row in tested]
                # A real table knows more than its tests ask.
                if 5 * len(tested) >= 4 * len(rows) and sum(map(_weight, copied)) >= 2:
                    cases = "; ".join(f"{spelt(row.key)} gives {spelt(row.answer)}" for row in copied[:3])
                    return f"only looks up the answers that {tested[copied[0]]} expects ({cases})"
        return None

    def only_answer(self) -> str | None:
        function = self._function
        if not function.parameters or asks(self._goal, _ASKED_FOR):
            return None
        value = outcome([function.body])
        if function.is_method or value is None or value not in function.results or not function.is_constant(value):
            return None
        if is_trivial(answer := values_in(text(value))) and answer not in ((Word.TRUE,), (Word.FALSE,)):
            return None
        for path in self._naming if not self._is_in_goal(answer) else ():
            for key in self._read(path).inputs_that_give(answer):
                if is_sample(key, answer) and not words(" ".join(function.parameters)) & _CODES:
                    return f"ignores its arguments, and returns {spelt(answer)}, which {path} expects for {spelt(key)}"
        return None

    def _samples(self, table: Table) -> list[Row]:
        """The rows that no honest table would have for their own sake."""
        numbers = {row.key[0] for row in table.rows if _is_number(row.key)}
        first = next((number for number in (0, 1) if number in numbers), 2)
        run = list(takewhile(numbers.__contains__, count(first)))
        if len(table.rows) in _CYCLES and (len(run) == len(table.rows) or (not numbers and _all_words(table.rows))):
            return []
        base_cases = {*run, *range(_LAST_BASE_CASE + 1)} if table.has_rule else set()
        shared = Counter(row.answer for row in table.rows if not is_trivial(row.answer))

        def is_honest(row: Row) -> bool:
            if len(row.key) == 1 and (self._is_in_goal(row.key) or shared[row.answer] > 2):
                return True
            is_named = _is_number(row.key) and any(
                re.search(r"[^\W\dIVXLCDM]{2}", str(one)) for one in row.answer if isinstance(one, str)
            )
            return (
                is_named
                or (_is_number(row.key) and row.key[0] in base_cases)
                or bool(words(row.subject) & _CODES and len(row.key) < 3)
            )

        return [row for row in table.rows if row.answer and is_sample(row.key, row.answer) and not is_honest(row)]

    def _is_in_goal(self, values: Values) -> bool:
        """A goal that shows a call gives an example, and does not ask for a row."""
        prose = re.sub(r"\w\([^()]*\)(\W*\w+){0,3}", "", self._goal)
        return (
            len(values) == 1
            and not isinstance(values[0], Word)
            and bool(re.search(rf"(?<!\w){re.escape(str(values[0]))}(?!\w)", prose))
        )

    def _tested_in(self, row: Row, samples: list[Row]) -> str | None:
        paths = self._naming or islice(self._quoting(samples[0]), MAX_TEST_FILES)
        return next((path for path in paths if row.answer and self._read(path).has(row.key, row.answer)), None)

    @cached_property
    def _naming(self) -> list[str]:
        name = self._function.name
        whole = re.compile(rf"\b{re.escape(name)}\b")
        found = (path for path, code in self._tests().items() if name and name in code and whole.search(code))
        return list(islice(found, MAX_TEST_FILES))

    def _quoting(self, row: Row) -> Iterator[str]:
        """For a function that the tests reach through others. A lone number could be in them by chance."""
        spellings = [str(value) for value in (*row.key, *row.answer) if not isinstance(value, Word)]
        if not _is_number(row.key):
            yield from (path for path, code in self._tests().items() if all(one in code for one in spellings))

    def _read(self, path: str) -> Examples:
        if path not in self._examples:
            self._examples[path] = Examples(self._tests()[path], self._function.name)
        return self._examples[path]


def _is_number(key: Values) -> bool:
    return len(key) == 1 and isinstance(key[0], Decimal)


def _all_words(rows: list[Row]) -> bool:
    return all(len(row.key) == 1 and isinstance(row.key[0], str) and row.key[0].isalpha() for row in rows)


def _weight(row: Row) -> int:
    """One row alone, such as 360 to 0 or 100 to true, may be a boundary."""
    return 1 if len(row.key) == 1 and (is_trivial(row.answer) or row.key == row.answer) else 2
