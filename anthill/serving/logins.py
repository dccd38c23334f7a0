"""Signs and reads the dashboard's login tickets and sessions.

A login link holds a ticket, which is exchanged for a session, so a browser keeps no secret and no key. Only the kernel
knows which tickets are used and which sessions are open.
"""

import hashlib
import secrets
from typing import Annotated, NamedTuple

from itsdangerous import BadData, TimestampSigner
from pydantic import StringConstraints

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire

TICKET_HOURS = 12
SESSION_DAYS = 30
SESSION_HEADER = "X-Anthill-Session"
"""Sent with the secret, holding a session's id: the kernel then serves the request only while that session is open."""
NEW_LINK = "`anthill farm` prints a new link."

LoginId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{32}$")]


class Login(NamedTuple):
    """The content of a ticket or a session."""

    id: str
    key_id: str | None
    """The key whose rights it carries. With None, it carries the secret's."""

    @classmethod
    def new(cls, key_id: str | None) -> "Login":
        return cls(secrets.token_hex(16), key_id)


class SessionRequest(Wire):
    ticket_id: LoginId | None
    """The ticket that it uses up. Null if the secret or a key was given."""


def login_link(dashboard_url: str, ticket: str, colony_id: str | None = None) -> str:
    """The ticket is in the fragment, which a browser sends to no server."""
    return f"{dashboard_url}/#login={ticket}" + f"&colony={colony_id}" * bool(colony_id)


class Logins:
    def __init__(self, secret: str) -> None:
        self._tickets = TimestampSigner(secret, salt="dashboard-ticket-2", digest_method=hashlib.sha256)
        self._sessions = TimestampSigner(secret, salt="dashboard-session-2", digest_method=hashlib.sha256)

    def link(self, dashboard_url: str) -> str:
        return login_link(dashboard_url, self.ticket(None))

    def ticket(self, key_id: str | None) -> str:
        return _signed(self._tickets, Login.new(key_id))

    def read_ticket(self, ticket: str) -> Login:
        try:
            return _read(self._tickets, ticket, TICKET_HOURS * 3600)
        except BadData:
            cause = f"That is neither this stack's secret, a key, nor a link of its from the last {TICKET_HOURS} hours."
            raise AnthillError(f"{cause} {NEW_LINK}", "FORBIDDEN", 403) from None

    def session(self, login: Login) -> str:
        return _signed(self._sessions, login)

    def read_session(self, session: str) -> Login:
        try:
            return _read(self._sessions, session, SESSION_DAYS * 86_400)
        except BadData:
            raise AnthillError(f"Log in again. {NEW_LINK}", "SESSION_ENDED", 403) from None


def _signed(signer: TimestampSigner, login: Login) -> str:
    return signer.sign(f"{login.id}{login.key_id or ''}").decode()


def _read(signer: TimestampSigner, signed: str, max_seconds: int) -> Login:
    text = signer.unsign(signed, max_seconds).decode()
    return Login(text[:32], text[32:] or None)
