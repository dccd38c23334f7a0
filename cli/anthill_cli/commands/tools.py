"""The commands for MCP: the tools that ants may use, and Anthill as a tool."""

import signal
from typing import TYPE_CHECKING, Annotated

import typer

from anthill.base.wire import Page
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable, say

if TYPE_CHECKING:
    from anthill.contracts.turn.tools import ToolServer

app = typer.Typer()


@app.command()
def tools(
    reconnect: Annotated[bool, typer.Option("--reconnect", help="First read the file of servers again.")] = False,
    as_json: Json = False,
) -> None:
    """List the MCP servers, their tools, and who may use each. The exit code is 1 if one is not connected."""
    from anthill.contracts.turn.tools import ToolServer

    with reported(as_json), open_kernel(command_settings()) as kernel:
        answer = kernel.api("POST", "mcp", "reconnect") if reconnect else kernel.api("GET", "tools")
        page = Page[ToolServer].model_validate_json(answer.content)
        if as_json:
            print(page.model_dump_json(ensure_ascii=True))
        elif not page.items:
            say(
                "There are no MCP servers. List them in a file, and start the stack with ANTHILL_MCP_SERVERS naming it."
            )
        else:
            for server in page.items:
                _show(server)
    raise typer.Exit(0 if all(server.state == "connected" for server in page.items) else 1)


@app.command()
def mcp() -> None:
    """Serve Anthill to an editor's agent, over MCP on stdio. The agent sends a goal, and gets a branch back."""
    with reported(as_json=False):
        from anthill_cli.mcp.server import create_server

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)  # the thread that reads stdin cannot be interrupted
        create_server(command_settings).run("stdio")


def _show(server: "ToolServer") -> None:
    print(printable(f"{server.name} ({server.transport}): {server.state}. {server.detail}".rstrip()))
    for tool in server.tools:
        print(printable(f"  {tool.name} {tool.arguments}, for {', '.join(tool.castes) or 'nobody'}"))
        if tool.description:
            print(printable(f"    {tool.description}"))
