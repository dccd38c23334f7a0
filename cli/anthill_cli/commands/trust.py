"""`anthill trust`: records whether the current folder's .env may be read, or its project's set-up may run."""

from pathlib import Path
from typing import Annotated

import typer

from anthill.base.errors import AnthillError
from anthill.base.passwords import hide_passwords
from anthill.base.settings import load_settings
from anthill_cli.client.connect import reported
from anthill_cli.client.trust import DotEnv, ProjectSetup
from anthill_cli.terminal import say

app = typer.Typer()


@app.command()
def trust(
    deny: Annotated[bool, typer.Option("--deny", help="Leave it unread, without asking.")] = False,
    setup: Annotated[bool, typer.Option("--setup", help="Trust the set-up in anthill.yaml, and not the .env.")] = False,
) -> None:
    """Let commands take settings from this folder's .env. The trust ends when that file changes."""
    with reported(as_json=False):
        if setup:
            _trust_setup(deny)
            return
        if (found := DotEnv.here()) is None:
            raise AnthillError("There is no .env file in the current folder.")
        if not deny:
            load_settings(found.show())
        found.record("denied" if deny else "trusted")
        say(f"{found.path} is {'left unread' if deny else 'trusted'} until it changes.")


def _trust_setup(deny: bool) -> None:
    if (found := ProjectSetup.of(Path())) is None:
        raise AnthillError("There is no anthill.yaml with a `setup` in the current folder.")
    say(f"  {hide_passwords(found.content.decode())}")
    found.record("denied" if deny else "trusted")
    verdict = "is not trusted" if deny else "may run with this machine's network, until the command changes"
    say(f"This set-up, from {found.path}, {verdict}.")
