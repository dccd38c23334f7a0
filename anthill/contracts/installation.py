"""What came of installing the dependencies that an agent changed."""

from anthill.base.wire import ObjectId, Wire


class Installation(Wire):
    commit: ObjectId
    """With the lock files that were brought up to date."""
    installed: list[str] = []
    """All that the commit's manifests add to the user's, and that its commands can now use."""
    failed: list[str] = []
    """Those that they add, and that could not be installed."""
    problems: list[str] = []
    """In the installer's words, where it had any."""
    written: dict[str, ObjectId] = {}
    """The blob of each file that it changed."""
