"""Detects stalls, loops, convergence and tunnel vision. Each detector reads one task's failures, oldest first."""

from collections.abc import Sequence
from dataclasses import dataclass

from anthill_kernel.state.failures import WINDOW

_REPEATS = 3
_CONVERGENCE_WINDOW = 6
_TUNNEL = 5
_LONGEST_CYCLE = 3


@dataclass(frozen=True)
class Footprint:
    """A summary of one failed attempt."""

    seq: int
    ant_id: str
    answer: str
    """A fingerprint of its edit, or of its reply if it made none."""
    failure: str
    """A fingerprint of how it failed."""
    places: frozenset[str] = frozenset()
    """The definitions or files that it edited."""
    further: bool = False
    """The gate kept it as a foothold."""


@dataclass(frozen=True)
class Detection:
    evidence: Sequence[Footprint]
    reason: str


def stall(trail: Sequence[Footprint]) -> Detection | None:
    recent = trail[-WINDOW:]
    if len(recent) < WINDOW or _has_gain(recent):
        return None
    ways = len({step.failure for step in recent})
    how = "all in the same way" if ways == 1 else f"in {ways} ways"
    return Detection(recent, f"{WINDOW} attempts in a row failed, {how}, and came no nearer.")


def loop(trail: Sequence[Footprint]) -> Detection | None:
    """One ant that repeats itself, or answers that cycle: A, B, A, B. It must still be going on."""
    recent = trail[-_REPEATS:]
    if len(recent) == _REPEATS and len({(step.ant_id, step.answer) for step in recent}) == 1:
        return Detection(recent, f"{recent[0].ant_id} gave the same failing answer {_REPEATS} times in a row.")
    for period in range(2, _LONGEST_CYCLE + 1):
        recent = trail[-2 * period :]
        answers = [step.answer for step in recent]
        if len(set(answers)) == period and answers[:period] == answers[period:]:
            return Detection(
                recent, f"The last {len(recent)} attempts went twice round the same {period} failing answers."
            )
    return None


def convergence(trail: Sequence[Footprint]) -> Detection | None:
    recent = trail[-_CONVERGENCE_WINDOW:]
    alike = max(([other for other in recent if other.answer == step.answer] for step in recent), key=len, default=[])
    if len(alike) < _REPEATS:
        return None
    ants = len({step.ant_id for step in alike})
    who = f", by {ants} ants," if ants > 1 else ""
    return Detection(alike, f"{len(alike)} of the last {len(recent)} attempts{who} gave the same failing answer.")


def tunnel_vision(trail: Sequence[Footprint]) -> Detection | None:
    recent = [step for step in trail[-WINDOW:] if step.places][-_TUNNEL:]
    places = frozenset[str]().union(*(step.places for step in recent))
    if len(recent) < _TUNNEL or len(places) > 1 or _has_gain(recent):
        return None
    return Detection(recent, f"{_TUNNEL} edits in a row changed only {min(places)}, and gained nothing.")


def _has_gain(trail: Sequence[Footprint]) -> bool:
    """With only an exit code the gate builds on anything, so a gain must also fail unlike the others."""
    failures = [step.failure for step in trail]
    return any(step.further and failures.count(step.failure) == 1 for step in trail)
