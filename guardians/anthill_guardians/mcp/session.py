"""A session with one MCP server. The only module that imports the MCP SDK, which is slow to import."""

import asyncio
import json
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from threading import Thread
from typing import TextIO

import httpx2 as httpx
from mcp import Client, ConnectionClosedError, MCPError, StdioServerParameters, stdio_client, types
from mcp.client import Transport
from mcp.client.streamable_http import streamable_http_client

from anthill.base.errors import AnthillError
from anthill.base.redaction import Redactor
from anthill.contracts.turn.tools import ToolCall, ToolResult
from anthill_guardians.mcp.file import Server
from anthill_guardians.mcp.schemas import one_line

MAX_TOOLS = 500
MAX_RESULT = 16_000
_MAX_LOG_BYTES = 2**20
# A server need not exit when its stdin closes. So a subshell in its process group kills the group when a pipe of ours
# closes, as it does when we die. The SDK passes no descriptors on, so the subshell opens that pipe through /proc.
_KILL_GROUP_ON_EXIT = """exec 3<"$0"; (trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-"""


class Session:
    def __init__(self, client: Client, server: Server) -> None:
        self._client = client
        self._server = server

    async def tools(self) -> list[types.Tool]:
        found: list[types.Tool] = []
        cursor = None
        while len(found) < MAX_TOOLS:
            page = await self._client.list_tools(cursor=cursor)
            found += page.tools
            if not (page.tools and (cursor := page.next_cursor)):
                break
        return found[:MAX_TOOLS]

    async def call(self, call: ToolCall) -> ToolResult:
        """The call is sent at most once, and never retried."""
        try:
            async with asyncio.timeout(self._server.timeout):
                result = await self._client.call_tool(call.tool.partition(".")[2], call.arguments)
        except TimeoutError:
            return ToolResult(status="unknown", text=f"No answer came in {self._server.timeout:g} s.")
        except ConnectionClosedError:
            return ToolResult(status="unknown", text="The connection closed before the answer came.")
        except MCPError as error:
            return ToolResult(status="error", text=_truncated(self._server.redacted(error.message)))
        except (ValueError, RuntimeError):
            return ToolResult(status="unknown", text="The answer could not be read.")
        text = "\n".join(map(_as_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        if result.is_error:
            return ToolResult(status="error", text=_truncated(self._server.redacted(text)))
        return ToolResult(status="ok", text=_truncated(text))


@asynccontextmanager
async def open_session(server: Server, log: Path) -> AsyncIterator[Session]:
    async with AsyncExitStack() as stack:
        transport = await _http_transport(server, stack) if server.url else _stdio_transport(server, log, stack)
        client_info = types.Implementation(name="anthill", version=version("anthill"))
        client = Client(transport, client_info=client_info, cache=None, validate_tool_results=False)
        yield Session(await stack.enter_async_context(client), server)


def cause_of(error: BaseException, server: Server, log: Path) -> str:
    """Why a connection failed. A library's own message is left out, since it can quote a URL or a header."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, AnthillError):
        return str(error)
    if isinstance(error, TimeoutError):
        return "It did not answer in time."
    if isinstance(error, ConnectionClosedError):
        return "Its URL cannot be reached." if server.url else f"Its program ended. {log} has what it wrote."
    if isinstance(error, MCPError):
        hint = " Check its url and headers." * bool(server.url)
        return f"It answered: {one_line(server.redacted(error.message), 200).rstrip('.')}.{hint}"
    return f"It failed with {type(error).__name__}."


async def _http_transport(server: Server, stack: AsyncExitStack) -> Transport:
    http = httpx.AsyncClient(headers=server.headers, timeout=httpx.Timeout(10, read=None), trust_env=False)
    await stack.enter_async_context(http)
    return streamable_http_client(str(server.url), http_client=http, keep_open_on_network_error=True)


def _stdio_transport(server: Server, log: Path, stack: AsyncExitStack) -> Transport:
    """Of our environment, the SDK gives the server only HOME, LOGNAME, PATH, SHELL, TERM and USER."""
    command = os.path.expanduser(server.command or "")  # noqa: PTH111 (Path's own raises for an unknown user)
    if not Path(server.cwd).is_dir():
        raise AnthillError("Its cwd is not a folder that the guardians can see.")
    if not (
        program := shutil.which(Path(server.cwd, command) if "/" in command else command, path=server.env.get("PATH"))
    ):
        raise AnthillError("Its command was not found. Give the program's full path, and its arguments under args.")
    liveness_pipe = os.pipe()
    for end in liveness_pipe:
        stack.callback(os.close, end)
    arguments = ["-c", _KILL_GROUP_ON_EXIT, f"/proc/{os.getpid()}/fd/{liveness_pipe[0]}", str(program), *server.args]
    parameters = StdioServerParameters(command="/bin/sh", args=arguments, env=server.env, cwd=server.cwd)
    return stdio_client(parameters, stack.enter_context(_redacting_pipe(log, Redactor(server.passwords))))


def _redacting_pipe(log: Path, redact: Redactor) -> TextIO:
    """A pipe to the log. It is read until the last process that can write to it has gone."""
    too_long = log.exists() and log.stat().st_size > _MAX_LOG_BYTES
    file, (source, sink) = log.open("wb" if too_long else "ab", buffering=0), os.pipe()

    def copy() -> None:
        with file, os.fdopen(source, errors="replace") as output:
            while line := output.readline(_MAX_LOG_BYTES):
                with suppress(OSError):  # a full disk must not break the server's pipe
                    file.write(redact(line).encode())

    Thread(target=copy, daemon=True).start()
    return os.fdopen(sink, "w")


def _as_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[{block.type} left out]"


def _truncated(text: str) -> str:
    return text[:MAX_RESULT].encode(errors="replace").decode() + "\n[cut short]" * (len(text) > MAX_RESULT)
