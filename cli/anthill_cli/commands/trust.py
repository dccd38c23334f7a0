"""`anthill trust`: records whether the current folder's .env may be read."""

from typing import Annotated

import typer

from anthill.base.errors import AnthillError
from anthill.base.settings import load_settings
from anthill_cli.client.connect import reported
from anthill_cli.client.trust import DotEnv
from anthill_cli.terminal import say

app = typer.Typer()


@app.command()
def trust(deny: Annotated[bool, typer.Option("--deny", help="Leave it unread, without asking.")] = False) -> None:
    """Let commands take settings from this folder's .env. The trust ends when that file changes."""
    with reported(as_json=False):
        if (found := DotEnv.here()) is None:
            raise AnthillError("There is no .env file in the current folder.")
        if not deny:
            load_settings(found.show())
        found.record("denied" if deny else "trusted")
        say(f"{found.path} is {'left unread' if deny else 'trusted'} until it changes.")
