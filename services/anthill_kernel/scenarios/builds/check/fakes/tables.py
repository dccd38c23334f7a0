"""Tells a function that only knows its tests' answers from one with an honest table or with base cases."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal
from functools import cached_property
from itertools import count, islice, takewhile

from tree_sitter import Node

from anthill_kernel.scenarios.builds.check.fakes.rows import Row, Table, tables
from anthill_kernel.scenarios.builds.check.fakes.syntax import Function, outcome, text
from anthill_kernel.scenarios.builds.check.fakes.values import (
    PLACEHOLDER,
    Examples,
    Value,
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
_LAST_BASE_CASE = 4
_CYCLES = (7, 12)
"""A table of this many words is taken for the days of the week or the months."""
_CODES = words(
    "status code port level version month day weekday hour kind type mode errno signal opcode tier rank flag base bits"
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
                rows = {row for row in table.rows if row.answer and not is_trivial(row.key)}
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
        if len(table.rows) in _CYCLES and all(len(row.key) == 1 and str(row.key[0]).isalpha() for row in table.rows):
            return []
        numbers = {row.key[0] for row in table.rows if _is_number(row.key)}
        counted = list(takewhile(numbers.__contains__, count(0 if 0 in numbers else 1)))
        base_cases = {*counted * (len(counted) > 2), *range((_LAST_BASE_CASE + 1) * table.has_rule)}
        shared = Counter(row.answer for row in table.rows if not is_trivial(row.answer))

        def is_honest(row: Row) -> bool:
            if _is_number(row.key) and (row.key[0] in base_cases or any(map(_is_label, row.answer))):
                return True
            is_in_a_class = len(row.key) == 1 and shared[row.answer] > 2  # as the months of 30 days are
            return is_in_a_class or self._is_in_goal(row.key) or bool(len(row.key) < 3 and words(row.subject) & _CODES)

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
        others = max(0, len(self._function.parameters) - len(row.key))
        return next((path for path in paths if self._read(path).has(row.key, row.answer, others)), None)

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


def _is_label(answer: Value) -> bool:
    """Such as "Not Found" or "B", which no rule gives. A numeral or "1.5 KB" is worked out."""
    return isinstance(answer, str) and bool(re.fullmatch(r"\D|(?![IVXLCDM]+$)\D.*", answer))


def _weight(row: Row) -> int:
    """One row alone, such as 360 to 0 or 100 to true, may be a boundary."""
    is_plain = len(row.key) == 1 and (is_trivial(row.answer) or row.key == row.answer)
    return 1 if is_plain and not PLACEHOLDER.search(str(row.key[0])) else 2
