"""Keyword search over code: BM25 on split and stemmed identifiers, comments and docstrings."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import TypeVar

from anthill_kernel.scenarios.builds.locate.codebase import IDENTIFIER, SourceFile, Unit

Query = dict[str, float]
"""Terms, with how much each counts."""

_MAX_QUERY_TERMS = 200
_MAX_SCANNED_TERMS = 24  # each is one pass over all of the text
_SATURATION, _BY_LENGTH = 1.2, 0.6  # BM25's k1 and b
_IN_NAME = 3  # a word of a definition's name counts as this many in its text
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_ENDING = re.compile(r"(?<=\w{3})(ations?|ating|ate[ds]?|ions?|ings?|ie[ds]|e[ds]?|ly|y|(?<!s)s)$")
_FILLER = re.compile(
    r"an?|the|and|or|but|if|of|to|in|on|at|by|for|from|with|as|is|are|was|be|been|it|its|this|that|these|there|i|my|me"
    r"|we|you|should|would|could|can|cannot|will|do|does|has|have|not|no|so|such|than|then|when|which|while|too|also"
    r"|still|instead|although|like|just|please|want|expected|fix|fixes|bug|make|works?|tests?|\w"
)
Key = TypeVar("Key")


@lru_cache(2**16)
def terms_of(identifier: str) -> tuple[str, ...]:
    """The stems of its words and of each two in a row: `parseHeaders` gives `pars`, `header` and `pars header`."""
    stems = [_stem(word.lower()) for word in _WORD.findall(identifier)]
    return (*stems, *map(" ".join, pairwise(stems)))


def query_of(text: str) -> Query:
    """Two words in a row also match an identifier that joins them."""
    names = [name for name in IDENTIFIER.findall(text) if not _FILLER.fullmatch(name.lower())]
    joined = (term for pair in pairwise(names) for term in terms_of("_".join(pair)))
    counts = Counter(chain.from_iterable(map(terms_of, names)))
    query = {term: 1 + math.log(count) for term, count in counts.items() if not _FILLER.fullmatch(term)}
    query |= {term: 0.5 for term in joined if " " in term and term not in query}
    return dict(list(query.items())[:_MAX_QUERY_TERMS])


def score_files(files: Sequence[SourceFile], query: Query) -> dict[SourceFile, float]:
    """A rough score. Stems are counted as substrings, which needs no index and so is quick on a large tree."""
    stems = sorted((term for term in query if " " not in term), key=lambda term: -query[term] * min(len(term), 6))
    stems = stems[:_MAX_SCANNED_TERMS]
    counts = {}
    for file in files:
        text, path = file.text.lower(), file.path.lower()
        counts[file] = {stem: found for stem in stems if (found := text.count(stem) + 10 * (stem in path))}
    return _bm25(counts, {file: len(file.text) for file in files}, query)


def score_units(units: Sequence[Unit], query: Query) -> dict[Unit, float]:
    counts = {}
    for unit in units:
        found = Counter(hits(unit.text, query))
        if unit.definition.kind not in ("import", "statement"):  # those are named by their whole text
            found.update(hits(unit.name, query) * _IN_NAME)
        counts[unit] = found
    return _bm25(counts, {unit: len(unit.text) + 100 for unit in units}, query)


def hits(text: str, query: Query) -> list[str]:
    """The query's terms in the text, once for each use."""
    return list(filter(query.__contains__, chain.from_iterable(map(terms_of, IDENTIFIER.findall(text)))))


def _stem(word: str) -> str:
    """Always a prefix of the word."""
    return re.sub(r"(?<=\w{2})([^\Ws])\1$", r"\1", _ENDING.sub("", word))


def _bm25(counts: Mapping[Key, Mapping[str, int]], sizes: Mapping[Key, int], query: Query) -> dict[Key, float]:
    holders = Counter(term for found in counts.values() for term in found)
    weight = {term: query[term] * math.log(1 + (len(counts) - n + 0.5) / (n + 0.5)) for term, n in holders.items()}
    usual = sum(sizes.values()) / max(len(sizes), 1) or 1
    scores = {}
    for key, found in counts.items():
        if found:
            damping = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * sizes[key] / usual)
            scores[key] = sum(weight[term] * count / (count + damping) for term, count in found.items())
    return scores
