"""Signed tokens that let one turn use the proxy and the guardians, and nothing else."""

import hashlib

from itsdangerous import BadData, URLSafeTimedSerializer

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.turn.approvals import Clearance
from anthill.contracts.turn.models import Reasoning
from anthill.contracts.turn.terms import ModelServer, StackCaps
from anthill.contracts.turn.turns import Action

_LIFETIME = 7 * 86_400  # a queued turn may have to wait through a long outage


class Budget(Wire):
    colony_id: str
    max_total_tokens: int
    max_usd_cents: int | None = None


class Grant(Wire):
    colony_id: str
    ant_id: str
    turn_id: str
    commit: str
    actions: list[Action]
    max_total_tokens: int
    max_usd_cents: int | None = None
    caste: str = "coder"
    """The ant's role in this turn, which decides its model."""
    tier: str | None = None
    """In place of its caste's."""
    model: str | None = None
    """This, `pinned` and `reasoning` are copied from the `TurnSpec`."""
    pinned: bool = False
    reasoning: Reasoning | None = None
    failures: int = 0
    """Earlier attempts at its task, which decide whether it escalates."""
    parent: Budget | None = None
    """The colony that started this one. Calls count against its budget too."""
    clearance: Clearance = Clearance()
    servers: list[ModelServer] = []
    """Where its calls may go. With none, as in a token from release 0.1.0, only to a private network."""
    caps: StackCaps = StackCaps()
    """They apply as well as the proxy's own caps."""
    conversation: str | None = None
    """In agent mode, the conversation whose tree it may use."""


class GrantSigner:
    def __init__(self, secret: str) -> None:
        self._signer = URLSafeTimedSerializer(secret, salt="turn", signer_kwargs={"digest_method": hashlib.sha256})

    def sign(self, grant: Grant) -> str:
        return self._signer.dumps(grant.model_dump())

    def verify(self, token: str) -> Grant:
        try:
            return Grant.model_validate(self._signer.loads(token, max_age=_LIFETIME))
        except BadData:
            raise AnthillError("The bearer token is neither the secret nor a turn's.", "FORBIDDEN", 403) from None
