"""The errors of a model call. Cells act on an error's code, and the operator's client on its HTTP status."""

import math

from anthill.base.errors import AnthillError

NO_TOOLS, MALFORMED_CALL = "NO_TOOLS", "MALFORMED_CALL"


class ServerFault(AnthillError):
    """The model server failed a call. `status` is the one that it answered with, if it did."""

    def __init__(self, cause: str, fix: str, code: str, status: int = 502) -> None:
        super().__init__(f"{cause} {fix}", code, status)
        self.cause = cause
        self.fix = fix
        self.began = False
        """The server accepted the call, and may have counted tokens for it."""


class Overflow(ServerFault):
    """The prompt does not fit. The sizes are the server's own, where it gave them."""

    def __init__(self, server_message: str, window: int | None = None, prompt_tokens: int | None = None) -> None:
        super().__init__(
            f"The prompt does not fit the model's window ({server_message}).", "Shorten it.", "OVERFLOW", 400
        )
        self.window = window
        self.prompt_tokens = prompt_tokens


class ReplyLimitTooHigh(ServerFault):
    """The model writes at most `max_reply` tokens in a reply, and its server refuses a higher limit."""

    def __init__(self, cause: str, max_reply: int) -> None:
        super().__init__(cause, "Ask for a shorter reply.", "MODEL_REFUSED", 400)
        self.max_reply = max_reply


class Outage(ServerFault):
    """The server may yet recover, so the call is worth repeating."""

    def __init__(self, cause: str, fix: str, code: str, status: int = 502, retry_after: float | None = None) -> None:
        super().__init__(cause, fix, code, status)
        self.retry_after = retry_after
        """The server's Retry-After, in seconds."""


class CacheFull(Outage):
    """The KV cache that the calls in flight share is full. Each might fit alone, so fewer must run at once."""


class RetryLater(AnthillError):
    """The proxy refuses the call for now, because of a rate limit or an open circuit breaker."""

    def __init__(self, cause: str, code: str, status: int, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"{cause} Try again in {self.seconds} s.", code, status)
