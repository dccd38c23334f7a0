"""`anthill life`: its flags. The work is done in follow/life.py."""

from typing import Annotated

import typer

from anthill.contracts.kernel import colonies as api
from anthill.contracts.scenarios.life import InitRequest
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings

app = typer.Typer()


@app.command()
def life(
    max_tokens: Annotated[int | None, typer.Option(min=1, help="Tokens to spend. By default, LIFE_MAX_TOKENS.")] = None,
    ants: Annotated[int, typer.Option(min=1, max=api.MAX_ANTS, help="How many it starts with.")] = 1,
    stop: Annotated[bool, typer.Option("--stop", help="Stop the one that is alive, instead.")] = False,
    as_json: Json = False,
) -> None:
    """Start a colony that chooses its own projects. Its ants build and serve them until its budget ends."""
    from anthill_cli.follow.life import run_life, stop_life

    with reported(as_json), open_kernel(command_settings(), for_work=not stop) as kernel:
        request = InitRequest(max_total_tokens=max_tokens, ants=ants)
        went_well = stop_life(kernel, as_json=as_json) if stop else run_life(kernel, request, as_json=as_json)
    raise typer.Exit(0 if went_well else 1)
