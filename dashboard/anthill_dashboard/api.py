"""The dashboard's routes: the static page, /session, and a relay to the kernel's /api/v1 for logged-in browsers."""

from importlib.resources import files

from fastapi import Depends, FastAPI, Request, Response, WebSocket
from fastapi.security.utils import get_authorization_scheme_param
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.keys import KEY_PREFIX
from anthill.serving.access import is_secret, names_this_machine, needs_secret_if_remote
from anthill.serving.app import create_app
from anthill.serving.logins import Login, Logins
from anthill_dashboard.relay import Relay

_HEADERS = {
    # Only our own script runs, and it can talk to nobody else. The libraries for charts and dialogs write styles.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; "
    "style-src 'self' 'unsafe-inline'; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_api(relay: Relay, settings: Settings) -> FastAPI:
    app, logins = create_app("dashboard", needs_secret_if_remote(settings)), Logins(settings.secret)
    app.add_middleware(_SecurityHeaders)

    async def require_same_origin(connection: HTTPConnection) -> None:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if settings.anthill_bind.is_loopback and not names_this_machine(host):
            cause = f"The dashboard is on loopback, and was asked for as {host[:100]!r}."
            raise AnthillError(f"{cause} Open it as localhost, or set ANTHILL_BIND.", "FORBIDDEN", 403)
        if origin is not None and origin.partition("://")[2] != host:
            raise AnthillError("The dashboard answers only its own page.", "FORBIDDEN", 403)

    guarded = [Depends(require_same_origin)]

    @app.post("/session", dependencies=guarded, include_in_schema=False)
    async def log_in(request: Request) -> dict[str, str]:
        given, ticket, key_id = _bearer(request), None, None
        if given.startswith(KEY_PREFIX):
            key_id = await relay.identify(key=given)
        elif not is_secret(settings.secret, given):
            ticket = logins.read_ticket(given)
            key_id = ticket.key_id and await relay.identify(key_id=ticket.key_id)  # a link may outlive its key
        await relay.open_session(session := Login.new(key_id), ticket)
        return {"token": logins.session(session)}

    @app.delete("/session", status_code=204, dependencies=guarded, include_in_schema=False)
    async def log_out(request: Request) -> None:
        await relay.end_session(logins.read_session(_bearer(request)))

    @app.api_route(
        "/api/v1/{_:path}", methods=["GET", "POST", "PUT", "DELETE"], dependencies=guarded, include_in_schema=False
    )
    async def call(request: Request) -> Response:
        return await relay.call(request, logins.read_session(_bearer(request)))

    @app.websocket("/api/v1/{_:path}", dependencies=guarded)
    async def socket(browser: WebSocket) -> None:
        # The token comes as a subprotocol: a page can set no other WebSocket header, and a URL would be logged.
        session = logins.read_session("".join(browser.scope["subprotocols"][1:]))
        await relay.socket(browser, "anthill", session)

    if not ((page := files("anthill_dashboard") / "static") / "index.html").is_file():
        raise AnthillError("The dashboard's page was not built. Run `npm ci && npm run build` in dashboard/.")
    app.mount("/", StaticFiles(directory=str(page), html=True))
    return app


def _bearer(request: Request) -> str:
    return get_authorization_scheme_param(request.headers.get("authorization"))[1]


class _SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if scope["path"].startswith(("/api/", "/session")) else "no-cache"
                challenge = {"WWW-Authenticate": "Bearer"} if message["status"] == 401 else {}
                MutableHeaders(scope=message).update(_HEADERS | challenge | {"Cache-Control": caching})
            await send(message)

        await self._app(scope, receive, with_headers)
