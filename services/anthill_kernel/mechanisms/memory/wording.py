"""Writes the summaries of episodes. These texts are embedded, so they say what differs and little else."""

import re
from collections import Counter
from collections.abc import Sequence

from anthill.base.text import clipped
from anthill.contracts.attention.memory import Episode
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill_kernel.mechanisms.memory.edits import Edit

_MOST_NAMED = 3
_MOST_EDITS = 2
_ERROR_LINE = re.compile(r"^\W*(assert\b|[\w.]*(Error|Exception)\b).*", re.MULTILINE)


def gist(message: str) -> str:
    """The most informative line of a failure's message."""
    found = _ERROR_LINE.search(message)
    return clipped(found[0] if found else message, 120) or "no message"


def named(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(clipped(name, 80) for name in names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)


def short(test: str) -> str:
    return "the check" if test == WHOLE_CHECK else clipped(test.rpartition("::")[2], 80)


def change(edits: Sequence[Edit]) -> str | None:
    """A small change, in full."""
    lines = [edit.in_a_line() for edit in edits] if len(edits) <= _MOST_EDITS else [None]
    return None if None in lines else "; ".join(filter(None, lines))


def _of_attempts(episodes: Sequence[Episode]) -> str:
    outcomes = Counter(episode.outcome for episode in episodes if episode.outcome)
    return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()) or "none"


def of_period(title: str, episodes: Sequence[Episode], mended: Sequence[str], failing: Sequence[str]) -> str:
    summary = f"{title}. Attempts: {_of_attempts(episodes)}."
    for label, tests in (("Mended", mended), ("Still failing", failing)):
        summary += f" {label}: {named([short(test) for test in tests])}." * bool(tests)
    return summary
