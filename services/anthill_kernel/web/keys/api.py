"""The public API: /api/v1/keys. docs/keys.md describes it."""

from fastapi import APIRouter

from anthill.base.wire import Page
from anthill.contracts.kernel.keys import Caller, Key, KeyId, KeyRequest, NewKey, Ticket
from anthill.serving.access import Calling, allows
from anthill.serving.logins import LoginId, Logins, SessionRequest
from anthill_kernel.web.keys.sessions import Sessions
from anthill_kernel.web.keys.store import KeyStore
from anthill_kernel.web.paging import Paging


def key_routes(keys: KeyStore, logins: Logins) -> APIRouter:
    router = APIRouter(prefix="/api/v1/keys", tags=["keys"])

    @router.get("")
    async def list_keys(page: Paging) -> Page[Key]:
        """Newest first."""
        return page.of(await keys.newest_first())

    @router.post("")
    async def create_key(body: KeyRequest, caller: Calling) -> NewKey:
        """Create a key. Only this response holds it."""
        return await keys.create(body, caller.name)

    @router.get("/self")
    @allows("view")
    async def own_key(caller: Calling) -> Caller:
        """The rights that this request came with."""
        return caller

    @router.post("/self/ticket")
    @allows("view")
    async def login_ticket(caller: Calling) -> Ticket:
        """A ticket for a link that logs a browser in to the dashboard. It holds no key, and works once, in 12 hours."""
        return Ticket(ticket=logins.ticket(caller.key_id))

    @router.delete("/{key_id}", status_code=204)
    async def revoke_key(key_id: KeyId) -> None:
        """Revoke a key. Its sockets, event streams and dashboard sessions end. Its owner's colonies go on."""
        await keys.revoke(key_id)

    return router


def session_routes(sessions: Sessions) -> APIRouter:
    """For the dashboard's server. They lie outside /api/v1, which is all that it relays for a browser."""
    router = APIRouter(prefix="/_sessions/{session_id}", include_in_schema=False)

    @router.put("", status_code=204)
    async def open_session(session_id: LoginId, body: SessionRequest) -> None:
        await sessions.open(session_id, body.ticket_id)

    @router.delete("", status_code=204)
    async def end_session(session_id: LoginId) -> None:
        await sessions.end(session_id)

    return router
