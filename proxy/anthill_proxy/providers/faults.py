"""Maps a model server's error responses and connection errors to the proxy's errors, each with a cause and a fix."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

import aiohttp

from anthill_proxy.failures import MALFORMED_CALL, NO_TOOLS, CacheFull, Outage, Overflow, ReplyLimitTooHigh, ServerFault
from anthill_proxy.providers.events import TooLong
from anthill_proxy.providers.schema import ErrorRule

CONNECT_ERRORS = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError)
FORMAT_ERRORS = (ValueError, AttributeError, LookupError, TypeError, RecursionError)
SERVER_ERRORS = (aiohttp.ClientError, OSError, TooLong, *FORMAT_ERRORS)
"""Every exception that a faulty server can cause in the code that reads its response."""

_MAX_EXCERPT = 300
_KNOWN_STATUSES = frozenset(status.value for status in HTTPStatus if status >= 400)


class Faults:
    def __init__(self, label: str, *, env: bool) -> None:
        self._label = label
        self._address = "OPENAI_BASE_URL" if env else "its url"
        self._key = "OPENAI_API_KEY" if env else "its key"
        self._model = "CELL_MODEL" if env else "the model's name"

    def broken_off(self) -> Outage:
        return Outage(f"{self._label} broke off its reply.", "See its log.", "MODEL_DOWN")

    def malformed_call(self, said: str) -> ServerFault:
        """The model is shown this, so it names no address."""
        cause = f"The model server could not parse the tool call ({said})."
        return ServerFault(cause, "Its syntax must be exact.", MALFORMED_CALL, 422)

    def bad_key(self) -> ServerFault:
        cause = f"{self._label} cannot be sent its key, which has a character that no key has."
        return ServerFault(cause, f"Check {self._key}.", "MODEL_REFUSED")

    def explain(self, error: Exception, *, mid_reply: bool = False) -> ServerFault:
        if isinstance(error, CONNECT_ERRORS):
            # Not the error's own text, which can quote an address with its password.
            reason = str(error.os_error) if isinstance(error, aiohttp.ClientConnectorError) else ""
            cause = f"{self._label} is unreachable ({reason or 'no answer'})."
            return Outage(cause, f"Start it, or correct {self._address}.", "MODEL_UNREACHABLE")
        if isinstance(error, TimeoutError):
            fix = f"If it is only slow, raise {'ANTHILL_MODEL_IDLE_TIMEOUT' if mid_reply else 'ANTHILL_MODEL_TIMEOUT'}."
            return ServerFault(f"{self._label} went silent.", fix, "MODEL_DOWN", 504)
        if isinstance(error, TooLong):
            cause = f"{self._label} sent more than {error.limit // 2**20} MiB in one piece."
            return ServerFault(cause, "Ask for a shorter reply.", "MODEL_REFUSED")
        if isinstance(error, FORMAT_ERRORS):
            cause = f"{self._label} does not answer in OpenAI's format."
            return ServerFault(cause, f"Correct {self._address}.", "MODEL_REFUSED")
        return self.broken_off()

    def answered(self, status: int, body: str, headers: Mapping[str, str], rules: list[ErrorRule]) -> ServerFault:
        """The error for an HTTP error response. `body` must already have its keys redacted."""
        excerpt = " ".join("".join(c if c.isprintable() else " " for c in body[: 8 * _MAX_EXCERPT]).split())[
            :_MAX_EXCERPT
        ]
        passed_on = status if status in _KNOWN_STATUSES else 502
        rule = next((r for r in rules if (not r.status or status in r.status) and r.says.search(body)), None)
        kind = rule.kind if rule else None
        wait = _retry_after(headers)
        if wait is None and rule:
            wait = _number(rule.retry_after, body)
        if rule and kind == "overflow":
            return Overflow(excerpt, _number(rule.window, body), _number(rule.prompt_tokens, body))
        if kind == "malformed_call":
            return self.malformed_call(excerpt)
        if kind == "no_tools":
            fix = "Turn on its tool calling, choose a model that has it, or use --mode quick."
            return ServerFault(f"{self._label} does not take tools ({excerpt}).", fix, NO_TOOLS, 422)
        if kind == "loading":
            fix = "Wait for it, or raise ANTHILL_MODEL_WAIT."
            return Outage(f"{self._label} is still loading its model.", fix, "MODEL_LOADING", 503, wait)
        if kind == "crowded":
            cause = f"{self._label} has no room for so many calls at once ({excerpt})."
            return CacheFull(cause, "Give each of its slots a window of its own.", "MODEL_DOWN", 503, wait)
        if kind == "throttled" or (kind is None and status >= 500):
            return Outage(
                f"{self._label} answered {status} ({excerpt}).", "See its log.", "MODEL_DOWN", passed_on, wait
            )
        cause = f"{self._label} refused with {status} ({excerpt})."
        if rule and kind == "long_reply" and (max_reply := _number(rule.max_reply, body)):
            return ReplyLimitTooHigh(cause, max_reply)
        if kind == "refused":
            return ServerFault(cause, "Check the model's chat template.", "MODEL_REFUSED", 400)
        if kind == "billing":
            return ServerFault(cause, f"Check {self._key}, and its account's credit.", "MODEL_BILLING", passed_on)
        suspect = self._key if status in (401, 403, 429) else f"{self._model} and {self._address}"
        return ServerFault(cause, f"Check {suspect}.", "MODEL_REFUSED", passed_on)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, in_a_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        try:
            seconds = float(headers.get(name, "")) / in_a_second
        except ValueError:
            continue
        if 0 <= seconds < math.inf:
            return seconds
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def _number(pattern: re.Pattern[str] | None, body: str) -> int | None:
    found = pattern.search(body) if pattern else None
    return (math.ceil(float(found[1])) or None) if found else None
