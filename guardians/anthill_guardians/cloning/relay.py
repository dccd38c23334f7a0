"""Stands in for a git server on loopback. So git sees no URL or password, looks up no name and follows no redirect."""

import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

from aiohttp import web

from anthill.base.errors import AnthillError
from anthill_guardians.cloning.remote import MEDIA_TYPES, Remote

_PASSED_ON = ("accept", "content-type", "git-protocol", "user-agent")


@asynccontextmanager
async def relaying(remote: Remote) -> AsyncIterator[dict[str, str]]:
    """Gives the configuration that makes it git's `origin`. What went wrong on the far side is raised on leaving."""
    token = secrets.token_hex()  # or anyone on this machine could read a private repository meanwhile
    failures: list[AnthillError] = []

    async def answer(request: web.BaseRequest) -> web.StreamResponse:
        if request.headers.get("x-relay-token") != token or request.path not in MEDIA_TYPES:
            return web.Response(status=404)
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers}
        response = web.StreamResponse(headers={"content-type": MEDIA_TYPES[request.path]})
        with suppress(ConnectionError):  # git has gone, and says why itself
            await response.prepare(request)
            try:
                async with aclosing(remote.ask(request.path, headers, await request.read())) as chunks:
                    async for chunk in chunks:
                        await response.write(chunk)
            except AnthillError as failure:
                failures.append(failure)
                if request.transport:
                    request.transport.abort()  # after a tidy end, git could wait for the rest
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
