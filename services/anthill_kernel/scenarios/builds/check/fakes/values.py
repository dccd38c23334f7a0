"""Reads the literal values in code of any language, and tells a test's sample from a name or a base case."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum
from itertools import islice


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
_NAME = re.compile(
    r"\W{0,3}|\W{0,2}[^\W\d][\w./+#-]*( [^\W\d]+)?"
    r"|[A-Z]\w*( \w+)* [A-Z]\w*"  # such as a country's
    r"|\d+(\.\d+){3}|::1"
)
PLACEHOLDER = re.compile(r"\b(foo|bar|baz|hello|abc\w*|xyz|racecar|banana|lorem|alice|bob)\b", re.IGNORECASE)
_MOST_NAMES = 3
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
    return all(isinstance(value, Word) or value in (0, 1, -1, "", "0", "1") for value in values)


def is_sample(key: Values, answer: Values) -> bool:
    """Whether it is one input of endlessly many. A name, such as "red", may be one of a few that all have a row."""
    if any(isinstance(value, Decimal) and not is_trivial((value,)) for value in key):
        return True
    words = [value for value in key if isinstance(value, str) and not is_trivial((value,))]
    if len(words) > _MOST_NAMES or any(not _NAME.fullmatch(word) or PLACEHOLDER.search(word) for word in words):
        return True
    given, made = _letters(key), _letters(answer)
    if given == made:  # one word in another spelling is an alias
        return key != answer and max(len(answer), len(" ".join(words).split())) > 1
    return bool(given) and (made in (f"{given}s", f"{given}es") or Counter(given) == Counter(made))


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
        self._code = code
        self._function = function
        self._values = values_in(code, function)
        self._places = defaultdict[Value, list[int]](list)
        for place, value in enumerate(self._values):
            self._places[value].append(place)

    def has(self, key: Values, answer: Values, others: int) -> bool:
        """`others` is how many arguments the key may leave out."""
        keys = [key, values_in(key[0])] if len(key) == 1 and isinstance(key[0], str) and "," in key[0] else [key]
        for start, end in (span for one in keys for span in self._spans(one)):
            is_called = self._values[start - 1 : start] == (Word.CALL,)
            if is_called and answer in ((Word.TRUE,), (Word.FALSE,)):  # an assertion need not spell these out
                return True
            starts = [start - is_called - len(answer), *range(end, end + 1 + others * is_called)]
            if any(self._is_at(answer, place) for place in starts):
                return True
            if self._values[end : end + 1] == (Word.CALL,) and self._is_at(answer, end + 1):
                return True
        return False

    def inputs_that_give(self, answer: Values) -> Iterator[Values]:
        """The arguments of direct calls, whose result is compared on their own line or on the next."""
        call = rf"\b{re.escape(self._function)}\(((?:[^()]|(?<!\w)\([^()]*\)){{1,2000}})\)(?=(.*)\n?(.*))"
        for found in islice(re.finditer(call, self._code), _MOST_COMPARED):
            before = self._code[self._code.rfind("\n", 0, found.start()) + 1 : found.start()]
            expected = values_in(found[2]) or values_in(before) or values_in(found[3], self._function)
            if expected[: len(answer)] == answer:
                yield values_in(found[1])

    def _spans(self, key: Values) -> Iterator[tuple[int, int]]:
        """In any order, since a condition may compare the arguments in any."""
        wanted = Counter(key)
        for start in (place for value in wanted for place in self._places[value][:_MOST_COMPARED]):
            if Counter(self._values[start : start + len(key)]) == wanted:
                yield start, start + len(key)

    def _is_at(self, values: Values, start: int) -> bool:
        return start >= 0 and self._values[start : start + len(values)] == values
