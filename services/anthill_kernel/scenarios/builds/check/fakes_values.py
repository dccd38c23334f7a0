"""Reads the literal values in code of any language, and tells a test's sample from a name or a base case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum


class Word(Enum):
    TRUE = "true"
    FALSE = "false"
    CALL = "call"
    """Where the tests name the function."""


Value = str | Decimal | Word
Values = tuple[Value, ...]

_TOKEN = re.compile(
    r"""(?P<comment>(?:\#(?![\[!])|//)[^\n]*)
    |(?P<quote>\"\"\"|'''|`)(?P<long>(?s:.{0,2000}?))(?P=quote)
    |"(?P<double>(?:[^"\\\n]|\\.){0,2000})"|(?<![&<])'(?P<single>(?:[^'\\\n]|\\.){0,2000})'
    |(?P<size>\[\d+\](?=[a-z]))
    |(?P<number>-?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d{1,3})?)\w*
    |(?P<word>\w+)""",
    re.VERBOSE,
)
_NAME = re.compile(r"\W{0,3}|\W{0,2}[^\W\d][\w./+#-]*( [^\W\d]+)?")
_PLACEHOLDER = re.compile(r"\b(foo|bar|baz|hello|abc\w*|xyz|racecar|banana|lorem|alice|bob)\b", re.IGNORECASE)
_LONGEST_SUFFIX = 3
_MOST_COMPARED = 200


def values_in(code: str, function: str = "") -> Values:
    """In order, and without their brackets: `f([1, 2], "a")` and `(1, 2, 'a')` hold the same."""
    found: list[Value] = []
    for token in _TOKEN.finditer(code):
        if token.lastgroup == "number":
            found.append(Decimal(token["number"].replace("_", "")))
        elif token.lastgroup in ("long", "double", "single"):
            found.append(re.sub(r"\\(['\"])", r"\1", token[token.lastgroup]))
        elif token[0] == function:
            found.append(Word.CALL)
        elif token[0] in ("true", "True", "false", "False"):
            found.append(Word(token[0].lower()))
    return tuple(found)


def is_trivial(values: Values) -> bool:
    return all(isinstance(value, Word) or value in (0, 1, -1, "") for value in values)


def is_sample(key: Values, answer: Values) -> bool:
    """Whether it is one input of endlessly many. A name, such as "red", may be one of a few that all have a row."""
    if any(isinstance(value, Decimal) and not is_trivial((value,)) for value in key):
        return True
    words = [value for value in key if isinstance(value, str) and value]
    if any(not _NAME.fullmatch(word) or _PLACEHOLDER.search(word) for word in words):
        return True
    given, made = _letters(key), _letters(answer)
    if len(given) < 2 or key == answer:
        return False
    is_extended = made.startswith(given) and len(made) <= len(given) + _LONGEST_SUFFIX
    return is_extended or Counter(given) == Counter(made)


def _letters(values: Values) -> str:
    return re.sub(r"[\W_]", "", "".join(value for value in values if isinstance(value, str))).lower()


def spelt(values: Values) -> str:
    shown = (
        value.value if isinstance(value, Word) else repr(value) if isinstance(value, str) else str(value)
        for value in values
    )
    return ", ".join(shown)[:80]


class Examples:
    """A test file's values. An input stands next to its answer in assertions, tables of cases and doctests."""

    def __init__(self, code: str, function: str) -> None:
        self._values = values_in(code, function)
        self._places = defaultdict[Value, list[int]](list)
        for place, value in enumerate(self._values):
            self._places[value].append(place)

    def has(self, key: Values, answer: Values) -> bool:
        keys = [key, values_in(key[0])] if len(key) == 1 and isinstance(key[0], str) and "," in key[0] else [key]
        for start, end in (span for one in keys for span in self._spans(one)):
            is_called = self._values[start - 1 : start] == (Word.CALL,)
            if is_called and answer in ((Word.TRUE,), (Word.FALSE,)):  # an assertion need not spell these out
                return True
            if self._is_at(answer, end) or self._is_at(answer, start - is_called - len(answer)):
                return True
            if self._values[end : end + 1] == (Word.CALL,) and self._is_at(answer, end + 1):
                return True
        return False

    def inputs_that_give(self, answer: Values) -> Iterator[Values]:
        for call in self._places[Word.CALL]:
            after = self._values[call + 1 : call + _MOST_COMPARED]
            after = after[: after.index(Word.CALL)] if Word.CALL in after else after
            if after[-len(answer) :] == answer:
                yield after[: -len(answer)]
            elif self._is_at(answer, call - len(answer)):
                yield after

    def _spans(self, key: Values) -> Iterator[tuple[int, int]]:
        """In any order, since a condition may compare the arguments in any."""
        wanted = Counter(key)
        for start in (place for value in wanted for place in self._places[value][:_MOST_COMPARED]):
            if Counter(self._values[start : start + len(key)]) == wanted:
                yield start, start + len(key)

    def _is_at(self, values: Values, start: int) -> bool:
        return start >= 0 and self._values[start : start + len(values)] == values
