"""Webhooks: the payloads that a receiver gets, the delivery log, and the kernel's requests to the guardians."""

import re
from typing import Annotated, Literal

import httpx2 as httpx
from pydantic import Field

from anthill.base.destinations import port_of
from anthill.base.errors import AnthillError
from anthill.base.settings import GatedAction
from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import EndStatus, Failure
from anthill.contracts.kernel.evidence import ShortEvidence
from anthill.contracts.turn.models import Spend

ANSWER_SECONDS = 10
DeliveryStatus = Literal["pending", "delivered", "failed"]


class _News(Wire):
    colony_id: str
    client_id: str | None
    """The colony's owner. Null if it was created with the secret."""
    seq: int
    """The event in the colony's log that this reports."""
    timestamp: float
    """When that happened."""


class EndingNews(_News):
    type: Literal["colony.ended"] = "colony.ended"
    status: EndStatus
    summary: str
    """Why it ended, in a sentence. For a finished build, a line follows for each kind of evidence."""
    evidence: ShortEvidence | None = None
    """Set for a finished build. Each list has its first 50 items."""
    failure: Failure | None
    """Set when the status is `failed`."""
    rounds_completed: int
    """As `rounds` in its results."""
    metrics: Spend
    """All that it has spent."""


class ApprovalNews(_News):
    type: Literal["approval.requested"] = "approval.requested"
    request_id: str
    """What to resolve. The list of pending approvals has its arguments or its diff."""
    agent_id: str | None
    """The ant that asks."""
    action: GatedAction
    tool: str
    summary: str
    """What would happen, in a line."""


News = Annotated[EndingNews | ApprovalNews, Field(discriminator="type")]


class DeliveryAttempt(Wire):
    started_at: float
    seconds: float
    status_code: int | None
    """The receiver's HTTP status. Null if there was no response."""
    error: str | None
    """Why there was no response."""


class Delivery(Wire):
    delivery_id: str
    """Sent as `webhook-id`, the same on every attempt."""
    colony_id: str
    destination: str
    """The URL's scheme, host and port. The rest may hold a token, so it is never shown."""
    body: News
    status: DeliveryStatus
    attempts: int = 0
    history: list[DeliveryAttempt] = []
    """The last 10 attempts, oldest first."""
    created_at: float
    next_attempt_at: float | None
    """Null unless it is pending."""
    retry_until: float
    """No retry is planned for later than this."""


class SigningSecret(Wire):
    source: Literal["derived", "setting"]
    """Each owner has a key of its own, unless ANTHILL_WEBHOOK_SECRET is set."""
    secret: str | None
    """`whsec_`, and the key in base64. Null if it comes from the setting, which is never shown."""


class Destination(Wire):
    url: str = Field(repr=False)


class Letter(Destination):
    headers: dict[str, str]
    body: str


class Receipt(Wire):
    status_code: int | None = None
    retry_after: str | None = None
    error: str | None = None
    refused: bool = False
    """The destination is not allowed, so nothing was sent."""


def parse_url(text: str) -> httpx.URL:
    """No error message may quote the URL, since it can hold a password."""
    # Otherwise part of a password with /, ? or # in it would be taken for the host, which messages do name.
    if re.search(r"://[^/?#]*[/?#].*@", text, re.DOTALL):
        raise refusal("it has an @ after its host; percent-encode that, and any password")
    try:
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 < port_of(url) < 65_536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise refusal("it must start with http:// or https://, and name a host and a usable port")


def origin_of(text: str) -> str:
    url = parse_url(text)
    return f"{url.scheme}://{url.netloc.decode()}"


def refusal(cause: str) -> AnthillError:
    return AnthillError(f"webhook_url: {cause.removesuffix('.')}.", "WEBHOOK_REFUSED", 422)
