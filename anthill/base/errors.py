"""Anthill's exceptions: errors for the user, refusals that are shown to an ant, and failures that are retried."""

from anthill.base.passwords import hide_url_passwords


class AnthillError(Exception):
    """A problem for the user, in one line that names the cause and, where there is one, the fix."""

    verbatim = False
    """Whether the message quotes an ant's request, and must not change. If not, its URLs' passwords are hidden."""

    def __init__(self, message: str, code: str = "INVALID_REQUEST", status: int = 422) -> None:
        super().__init__(message if self.verbatim else hide_url_passwords(message))
        self.code = code
        self.status = status


class Refusal(AnthillError):
    """An ant asked for something that it may not have. The ant is told why, and the run goes on."""

    verbatim = True

    def __init__(self, message: str) -> None:
        super().__init__(message, "REFUSED", 403)


class TransientError(AnthillError):
    """The disk is full, Redis is down or git was ended. A colony waits and tries again, for as long as it takes."""

    CODES = ("DISK_FULL", "REDIS_DOWN", "GIT_INTERRUPTED")
