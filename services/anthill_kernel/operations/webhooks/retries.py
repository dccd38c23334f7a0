"""Decides a webhook delivery's status and next retry after an attempt."""

import random
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from anthill.contracts.kernel.webhooks import Delivery, DeliveryAttempt, Receipt

RETRY_SECONDS = 24 * 3600
_SHORTEST_WAIT, _LONGEST_WAIT = 1, 3600
_KEPT_ATTEMPTS = 10
_GONE = 410


def renewed(delivery: Delivery, now: float) -> Delivery:
    return delivery.model_copy(update={"status": "pending", "next_attempt_at": now, "retry_until": now + RETRY_SECONDS})


def attempted(delivery: Delivery, receipt: Receipt, started: float, now: float) -> Delivery:
    """The next wait is about as long as the delivery has been failing, so the waits double."""
    failing_for = now - (delivery.retry_until - RETRY_SECONDS)
    back_off = min(max(failing_for, _SHORTEST_WAIT), _LONGEST_WAIT) * random.uniform(0.75, 1.25)
    again = now + max(back_off, _asked_wait(receipt.retry_after or "", now))
    if receipt.status_code in range(200, 300):
        status = "delivered"
    elif receipt.refused or receipt.status_code == _GONE or again > delivery.retry_until:
        status = "failed"
    else:
        status = "pending"
    attempt = DeliveryAttempt(
        started_at=started, seconds=round(now - started, 3), status_code=receipt.status_code, error=receipt.error
    )
    return delivery.model_copy(
        update={
            "status": status,
            "attempts": delivery.attempts + 1,
            "history": [*delivery.history, attempt][-_KEPT_ATTEMPTS:],
            "next_attempt_at": again if status == "pending" else None,
        }
    )


def _asked_wait(retry_after: str, now: float) -> float:
    """Parse Retry-After, which has seconds or a date. Anything else means no wait."""
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return mktime_tz((*date[:9], date[9] or 0)) - now
    return 0
