"""What a colony keeps from the stack that created it: the model servers that it may use, and the caps on spending."""

from collections.abc import Iterable, Sequence
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field, StringConstraints

from anthill.base.wire import Wire, example

STARTER = "starter"
"""The address of the starter model's server, whose port changes at each start."""
ADDRESS_CHANGED = "ADDRESS_CHANGED"
_PRIVATE_NAMES = (".localhost", ".local", ".internal", ".home.arpa")


class ModelServer(Wire):
    backend: str
    address: str
    """Without a password or query. The starter model's is `starter`."""


class StackCaps(Wire):
    """ANTHILL_DAY_MAX_* and ANTHILL_STACK_MAX_*."""

    day_tokens: int | None = None
    day_usd: float | None = None
    stack_tokens: int | None = None
    stack_usd: float | None = None


class Terms(Wire):
    servers: list[ModelServer]
    caps: StackCaps


class AddressChange(Wire):
    detail: str
    """The old and the new addresses, and the command that allows the new ones."""
    addresses: list[str]
    """The new ones."""


class ColonyServers(Wire):
    allowed: list[ModelServer]
    """The servers that it may use. Empty for a colony from release 0.1.0 that has not run since."""
    change: AddressChange | None
    """Set if this stack would send the colony's calls to other servers."""


class AllowRequest(Wire):
    model_config = example(addresses=["http://192.168.1.20:8080/v1"])

    addresses: list[Annotated[str, StringConstraints(max_length=2100)]] = Field(min_length=1, max_length=256)
    """Each of the new addresses that the colony waits to be allowed."""


def is_private(address: str) -> bool:
    """Whether the address is on this machine or a private network, judged without a DNS look-up."""
    host = urlsplit(address).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_NAMES)


def not_allowed(wanted: Iterable[ModelServer], allowed: Sequence[ModelServer]) -> list[ModelServer]:
    """A back end may be renamed. It may not take another's address, which may have been meant for a few calls only."""
    names, addresses = {one.backend for one in allowed}, {one.address for one in allowed}
    return [one for one in wanted if one not in allowed and (one.backend in names or one.address not in addresses)]
