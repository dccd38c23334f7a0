"""A loopback relay between git and the server, so git sees no URL or password, does no DNS and follows no redirect."""

import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

from aiohttp import web

from anthill.base.errors import AnthillError
from anthill_guardians.cloning.remote import MEDIA_TYPES, Remote

_FORWARDED_HEADERS = ("accept", "content-type", "git-protocol", "user-agent")


@asynccontextmanager
async def relaying(remote: Remote) -> AsyncIterator[dict[str, str]]:
    """Yields the git configuration that makes the relay `origin`. An error from the server is raised on exit."""
    token = secrets.token_hex()  # or anyone on this machine could read a private repository meanwhile
    failures: list[AnthillError] = []

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        if request.headers.get("x-relay-token") != token or request.path not in MEDIA_TYPES:
            return web.Response(status=404)
        headers = {name: request.headers[name] for name in _FORWARDED_HEADERS if name in request.headers}
        response = web.StreamResponse(headers={"content-type": MEDIA_TYPES[request.path]})
        with suppress(ConnectionError):  # git has exited, and reports its own error
            await response.prepare(request)
            try:
                async with aclosing(remote.ask(request.path, headers, await request.read())) as chunks:
                    async for chunk in chunks:
                        await response.write(chunk)
            except AnthillError as failure:
                failures.append(failure)
                if request.transport:
                    request.transport.abort()  # after a clean close, git could wait for more data
        return response

    runner = web.ServerRunner(web.Server(answer, handler_cancellation=True), shutdown_timeout=1)
    await runner.setup()
    try:
        listener = socket.create_server(("127.0.0.1", 0))
        await web.SockSite(runner, listener).start()
        yield {
            "remote.origin.url": f"http://127.0.0.1:{listener.getsockname()[1]}",
            "http.extraHeader": f"X-Relay-Token: {token}",
        }
    except AnthillError as error:
        raise failures[0] if failures else error from None
    finally:
        await runner.cleanup()
