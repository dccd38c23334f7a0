"""`anthill trust`: records whether the current folder's .env may be read, or a command in its anthill.yaml may run."""

from pathlib import Path
from typing import Annotated

import typer

from anthill.base.errors import AnthillError
from anthill.base.settings import load_settings
from anthill_cli.client.connect import reported
from anthill_cli.client.trust import CommandKey, DotEnv, ProjectCommand
from anthill_cli.terminal import say

app = typer.Typer()


@app.command()
def trust(
    deny: Annotated[bool, typer.Option("--deny", help="Leave it unread, without asking.")] = False,
    setup: Annotated[bool, typer.Option("--setup", help="Trust the set-up in anthill.yaml, and not the .env.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Let `anthill check` run the check in anthill.yaml with no sandbox.")
    ] = False,
) -> None:
    """Let commands take settings from this folder's .env. The trust ends when that file changes."""
    with reported(as_json=False):
        if setup:
            _trust_command("setup", "set-up", "with this machine's network", deny)
        if check:
            _trust_command("check", "check", "as you, with no sandbox", deny)
        if setup or check:
            return
        if (found := DotEnv.here()) is None:
            raise AnthillError("There is no .env file in the current folder.")
        if not deny:
            load_settings(found.show())
        found.record("denied" if deny else "trusted")
        say(f"{found.path} is {'left unread' if deny else 'trusted'} until it changes.")


def _trust_command(key: CommandKey, name: str, how: str, deny: bool) -> None:
    if (found := ProjectCommand.of(Path(), key)) is None:
        raise AnthillError(f"There is no anthill.yaml with a `{key}` in the current folder.")
    say(f"  {found.content.decode()}")  # whole: what looks like a password may be a command
    found.record("denied" if deny else "trusted")
    verdict = "is not trusted" if deny else f"may run {how}, until the command changes"
    say(f"This {name}, from {found.path}, {verdict}.")
