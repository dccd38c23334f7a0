"""Authenticates and authorises requests. The role follows from the route's path and method, and defaults to admin."""

from fastapi import Request
from pydantic import TypeAdapter, ValidationError
from starlette.requests import HTTPConnection

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.base.wire import ColonyId
from anthill.contracts.kernel.keys import ACTING_HEADER, SECRET_HOLDER, Caller, Role
from anthill.serving.access import credential_of, is_open_to, is_secret
from anthill.serving.logins import SESSION_HEADER
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.web.keys.sessions import Sessions
from anthill_kernel.web.keys.store import KeyStore

_COLONY_ID = TypeAdapter[str](ColonyId)


class Guard:
    def __init__(self, keys: KeyStore, sessions: Sessions, colonies: Colonies, settings: Settings) -> None:
        self._keys = keys
        self._sessions = sessions
        self._colonies = colonies
        self._settings = settings

    async def admit(self, connection: HTTPConnection) -> None:
        caller = await self._identify(connection)
        if session_id := connection.headers.get(SESSION_HEADER):
            await self._sessions.require_open(session_id)
        caller.require(_least_role(connection))
        if caller.role != "admin":
            in_path = [connection.path_params["colony_id"]] if "colony_id" in connection.path_params else []
            for colony_id in dict.fromkeys([*in_path, *connection.query_params.getlist("colony_id")]):
                await colony_for(caller, self._colonies, colony_id)
        connection.state.caller = caller

    async def admit_if_remote(self, request: Request) -> None:
        """For summaries, which hold no owner's data: they are open while the ports are on loopback."""
        if not is_open_to(request, self._settings):
            await self.admit(request)

    async def _identify(self, connection: HTTPConnection) -> Caller:
        given = credential_of(connection)
        if not is_secret(self._settings.secret, given):
            if (key := await self._keys.recognise(given)) is None:
                fix = "Send a key that has not been revoked, or LIFE_API_SECRET, which `anthill secret` prints."
                raise AnthillError(f"X-Life-Secret is missing or wrong. {fix}", "FORBIDDEN", 403)
        elif ACTING_HEADER not in connection.headers:
            return SECRET_HOLDER
        elif (key := await self._keys.find(connection.headers[ACTING_HEADER])) is None:
            raise AnthillError("The key behind this login was revoked. Log in with another.", "SESSION_ENDED", 403)
        return Caller(role=key.role, owner=key.owner, name=key.name, key_id=key.key_id)


def _least_role(connection: HTTPConnection) -> Role:
    """A `colony_id` in the query does not lower the role, since anyone can add one to any URL."""
    declared: Role | None = getattr(connection.scope["endpoint"], "least_role", None)
    if declared or "colony_id" not in connection.path_params:
        return declared or "admin"
    return "view" if connection.scope.get("method", "GET") == "GET" else "operate"


async def colony_for(caller: Caller, colonies: Colonies, colony_id: str) -> AnyColony:
    """Another owner's colony gives exactly the same 404 as a missing one."""
    try:
        colony = await colonies.find(_COLONY_ID.validate_python(colony_id))
    except ValidationError:
        colony = None
    if colony is None or not caller.may_see(colony.state.owner):
        raise AnthillError(f"There is no colony {colony_id}.", "COLONY_NOT_FOUND", 404)
    return colony
