"""API keys: requests and responses of /api/v1/keys, and the rights of each role."""

from typing import Annotated, Literal, get_args

from pydantic import Field, StringConstraints

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire, example

KEY_PREFIX = "ahk_"
MAX_KEYS = 1000
ACTING_HEADER = "X-Anthill-Acting-Key"
"""Sent with the secret, holding a key's id: the request then has only that key's rights. The dashboard uses it."""

Role = Literal["view", "operate", "admin"]
"""Each role includes the rights of those before it."""
KeyId = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{16}$")]


class Caller(Wire):
    """Whoever sent a request to the kernel."""

    role: Role
    """`view` reads its owner's colonies, `operate` also makes and steers them, and `admin` may do everything."""
    owner: str | None
    """The owner whose colonies the caller has. Null for the secret."""
    name: str
    """The key's name, or `secret`."""
    key_id: str | None
    """Null for the secret."""

    def may_see(self, owner: str | None) -> bool:
        """Whether this caller may see what belongs to `owner`."""
        return self.role == "admin" or (owner is not None and owner == self.owner)

    def require(self, role: Role, what: str = "This") -> None:
        if get_args(Role).index(self.role) < get_args(Role).index(role):
            cause = f"{what} needs the role {role}, and your key {self.name!r} has the role {self.role}."
            raise AnthillError(f"{cause} An admin can make you another.", "ROLE_TOO_LOW", 403)


SECRET_HOLDER = Caller(role="admin", owner=None, name="secret", key_id=None)


class KeyRequest(Wire):
    model_config = example(name="Ana's laptop", role="operate", owner="ana")

    name: str = Field(min_length=1, max_length=100, pattern=r"^[^\x00-\x1f\x7f-\x9f]*$")
    """What it is for, in one line."""
    role: Role
    """`view` reads its owner's colonies, `operate` also makes and steers them, and `admin` may do everything."""
    owner: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.@+-]{0,63}$")
    """A person or a team. Keys with the same owner share their colonies."""


class Key(Wire):
    key_id: str
    """Identifies the key in lists. It is not a credential."""
    name: str
    """What it is for."""
    role: Role
    """What it may do."""
    owner: str
    """The owner whose colonies the key gives access to."""
    created_at: float
    """Seconds since 1970."""
    created_by: str
    """The name of the key that made it, or `secret`."""


class NewKey(Key):
    key: str
    """Send it as `X-Life-Secret` or as a bearer token. It is not stored, so no other response has it."""


class Ticket(Wire):
    ticket: str
    """Append `/#login=` and this to the dashboard's address to log one browser in, with the caller's rights."""
