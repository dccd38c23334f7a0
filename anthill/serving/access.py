"""Authentication for routes: by the secret, a key or a turn's token. Summaries are open to this machine."""

import hmac
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, params
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.requests import HTTPConnection

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.keys import Caller, Role
from anthill.contracts.turn.grants import Grant, GrantSigner

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_Header = Annotated[str | None, Depends(APIKeyHeader(name="X-Life-Secret", auto_error=False))]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
# An address, or a name that public DNS cannot give. A web page can point any other name at this machine.
_LOCAL_HOST = re.compile(r"([\w-]+|[\d.]+|\[[\da-f:.]+\])(:\d+)?", re.IGNORECASE)


async def _caller(connection: HTTPConnection) -> Caller:
    caller: Caller = connection.state.caller
    return caller


Calling = Annotated[Caller, Depends(_caller)]


def allows(role: Role) -> Callable[[Endpoint], Endpoint]:
    """Sets the lowest role that may call a kernel route, in place of the default.

    By default a route with `{colony_id}` in its path needs `view` to read and `operate` to change, and any other
    needs `admin`. A route that asks for less must itself leave out whatever its caller may not see.
    """

    def declare(endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["least_role"] = role
        return endpoint

    return declare


def needs_secret(secret: str) -> params.Depends:
    """In `X-Life-Secret`, or as a bearer token, which is all that Prometheus and OpenAI's clients can send."""

    async def check(header: _Header, bearer: _Bearer) -> None:
        _require(secret, header or (bearer.credentials if bearer else ""))

    return params.Depends(check)


async def names_credentials(header: _Header, bearer: _Bearer) -> None:
    """A dependency that checks nothing: it only puts both headers on the OpenAPI page."""


def credential_of(connection: HTTPConnection) -> str:
    """A WebSocket client sends the same headers in its handshake, which a web page cannot do."""
    scheme, token = get_authorization_scheme_param(connection.headers.get("authorization"))
    return connection.headers.get("x-life-secret") or (token if scheme.lower() == "bearer" else "")


def needs_secret_if_remote(settings: Settings) -> params.Depends:
    """For summaries, which hold no code or prompts: they are open while the ports are on loopback."""

    async def check(request: Request, header: _Header, bearer: _Bearer) -> None:
        if not is_open_to(request, settings):
            _require(settings.secret, header or (bearer.credentials if bearer else ""))

    return params.Depends(check)


def is_open_to(request: Request, settings: Settings) -> bool:
    """Whether the request may read summaries with no secret. If it sends a credential, that is always checked."""
    if "x-life-secret" in request.headers or "authorization" in request.headers:
        return False
    if request.scope.get("server") and request.scope["server"][0] == str(settings.anthill_cells_bind):
        return False
    return settings.anthill_bind.is_loopback and names_this_machine(request.headers.get("host", ""))


def names_this_machine(host: str) -> bool:
    return bool(_LOCAL_HOST.fullmatch(host))


def needs_grant_or_secret(secret: str) -> params.Depends:
    """Gives a turn's `Grant`, or None for the operator."""
    signer = GrantSigner(secret)

    async def check(header: _Header, bearer: _Bearer) -> Grant | None:
        return _identify(secret, signer, header, bearer.credentials if bearer else "")

    return params.Depends(check)


def identify(request: Request, secret: str, signer: GrantSigner) -> Grant | None:
    """Like `needs_grant_or_secret`, for a route where a FastAPI dependency would be too slow."""
    _, bearer = get_authorization_scheme_param(request.headers.get("authorization"))
    return _identify(secret, signer, request.headers.get("x-life-secret"), bearer)


def _identify(secret: str, signer: GrantSigner, header: str | None, bearer: str) -> Grant | None:
    if bearer and not header and not is_secret(secret, bearer):
        return signer.verify(bearer)
    _require(secret, header or bearer)
    return None


def _require(secret: str, given: str) -> None:
    if not is_secret(secret, given):
        raise AnthillError(
            "X-Life-Secret is missing or wrong. Send LIFE_API_SECRET, which `anthill secret` prints.", "FORBIDDEN", 403
        )


def is_secret(secret: str, given: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
