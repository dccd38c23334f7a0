"""The changes to the user's tests and check that an agent may make, and that a person must then review."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Alterations:
    tests: list[str] = field(default_factory=list)
    """The user's tests and their data that were changed beyond adding, renamed or deleted, also in source files."""
    check: list[str] = field(default_factory=list)
    """The check's scripts and configuration that were changed, added or removed, and code that could steer it."""
    dependencies: list[str] = field(default_factory=list)
    """Manifests whose change does not steer the check. They count as the program."""
    asked_for: bool = False
    """Whether the goal names every file in `check`, so that a failing test may pass thanks to them."""

    def __bool__(self) -> bool:
        return bool(self.tests or self.check)
