"""What a finished build has to show for itself."""

from typing import Literal, Self

from anthill.base.text import clipped
from anthill.base.wire import Wire

_LONGEST_ITEM = 500


class Evidence(Wire):
    fixed: list[str] = []
    """The user's tests that failed at the start, and pass now."""
    new_tests: list[str] = []
    """The colony's own tests. All of them pass."""
    proving: list[str] = []
    """New or extended tests that fail on the old code. Not looked for if the user's tests show the goal."""
    changed_tests: list[str] = []
    """Files of the user's tests that were changed, besides being added to."""
    dropped_tests: list[str] = []
    """The user's tests that passed, and that no longer pass or run as the user wrote them."""
    changed_check: list[str] = []
    """The check's scripts and configuration that changed, and code that could steer it."""
    dependencies: list[str] = []
    """Manifests whose dependencies changed."""
    unsettled: list[str] = []
    """New dependencies that were not installed, and lock files that were not brought up to date."""
    still_failing: list[str] = []
    """The user's tests that failed at the start, and still do."""
    undone: list[str] = []
    """Parts of the goal that are missing."""
    caveat: str = ""
    """The agent's own words on what its tests do not show."""
    review: Literal["held", "none"] | None = None
    """Whether a reviewer read the final change. Null if none was due."""


class ShortEvidence(Evidence):
    """Evidence whose lists are cut short. A colony's results have all of it."""

    omitted: dict[str, int] = {}
    """For each list that was cut, how many items it lost."""

    @classmethod
    def of(cls, evidence: Evidence | None, most: int) -> Self | None:
        if evidence is None:
            return None
        lists = {name: items for name, items in evidence if isinstance(items, list)}
        kept = {name: [clipped(item, _LONGEST_ITEM) for item in items[:most]] for name, items in lists.items()}
        omitted = {name: len(items) - most for name, items in lists.items() if len(items) > most}
        return cls(**dict(evidence) | kept, omitted=omitted)
