"""Confidence intervals and the sign test, for paired differences between two arms on the same tasks."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev

from anthill.base.wire import Wire

CONFIDENCE = 0.95


class Difference(Wire):
    """One arm minus another, in percentage points."""

    points: float
    low: float
    high: float
    wins: int
    losses: int
    p: float
    """Of the exact, two-sided sign test on wins and losses. For solved tasks, that is McNemar's test."""


def of_outcomes(ours: Sequence[bool], theirs: Sequence[bool]) -> Difference:
    """Bonett and Price's interval, which adds a win and a loss so that it holds when there are few of either."""
    gaps = [mine - other for mine, other in zip(ours, theirs, strict=True)]
    count = len(gaps) + 2
    won, lost = (gaps.count(1) + 1) / count, (gaps.count(-1) + 1) / count
    spread = NormalDist().inv_cdf((1 + CONFIDENCE) / 2) * math.sqrt((won + lost - (won - lost) ** 2) / count)
    return _difference(gaps, won - lost, spread)


def of_shares(ours: Sequence[float], theirs: Sequence[float]) -> Difference:
    """Student's paired interval. Tasks are the unit, since the tests of one task are correlated."""
    gaps = [mine - other for mine, other in zip(ours, theirs, strict=True)]
    return _difference(gaps, fmean(gaps), margin(gaps))


def margin(values: Sequence[float]) -> float:
    """Half of Student's interval for their mean. Values that are all alike say nothing of their spread."""
    return t_critical(len(values) - 1) * stdev(values) / math.sqrt(len(values)) if len(set(values)) > 1 else math.inf


def sign_test(gaps: Sequence[float]) -> tuple[int, int, float]:
    """The wins, the losses, and the exact two-sided p."""
    wins, losses = sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)
    tail = sum(math.comb(wins + losses, fewer) for fewer in range(min(wins, losses) + 1))
    return wins, losses, min(1, 2 * tail / 2 ** (wins + losses))


def t_critical(freedom: int) -> float:
    """Student's two-sided t at CONFIDENCE. With t = sqrt(freedom) tan a, the density is cos(a) ^ (freedom - 1)."""

    def mass(angle: float) -> float:
        area = angle if freedom % 2 else math.sin(angle)
        for power in range(3 - freedom % 2, freedom, 2):  # the reduction formula for a power of the cosine
            area = (math.cos(angle) ** (power - 1) * math.sin(angle) + (power - 1) * area) / power
        return area

    low, high, wanted = 0.0, math.pi / 2, CONFIDENCE * mass(math.pi / 2)
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if mass(middle) < wanted else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _difference(gaps: Sequence[float], centre: float, spread: float) -> Difference:
    wins, losses, p = sign_test(gaps)
    return Difference(
        points=round(100 * fmean(gaps), 2),
        low=round(100 * max(-1, centre - spread), 2),
        high=round(100 * min(1, centre + spread), 2),
        wins=wins,
        losses=losses,
        p=p,
    )
