"""`anthill check`: runs a project's check in the sandbox with no model, and compares that with a run outside."""

from pathlib import Path
from typing import Annotated

import typer

from anthill_cli.client.connect import Json, reported
from anthill_cli.client.env_files import command_settings

app = typer.Typer()


@app.command()
def check(
    repo: Annotated[Path, typer.Option(help="A git repository or plain folder.")] = Path(),
    command: Annotated[
        str | None, typer.Option("--check", help="The command to try. Without it, the one that a run would use.")
    ] = None,
    setup: Annotated[
        str | None, typer.Option(help="Installs dependencies, in the sandbox only. Without it, yours are used.")
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Send this file, folder or glob, although it looks like a secret."),
    ] = None,
    outside: Annotated[
        bool | None,
        typer.Option(
            "--outside/--no-outside",
            help="Run it in your folder too, with no sandbox. By default, only a command that you typed or trust.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Try a project's check in the sandbox, with no model. It shows what differs from running it outside.

    The exit code is 0 if both give the same results, or, with no run outside, if the check starts.
    """
    from anthill_cli.check import trial, verdict  # other commands need not import these

    with reported(as_json):
        found = trial.try_check(command_settings(), repo, command, setup, include or [], outside)
        if as_json:
            print(found.model_dump_json())
        else:
            verdict.show(found)
    raise typer.Exit(0 if found.status in ("same", "started") else 1)
