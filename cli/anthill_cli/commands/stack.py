"""The commands that start, open and check a stack: `up`, `farm`, `secret` and `diag`."""

import signal
from contextlib import suppress
from typing import Annotated

import httpx2 as httpx
import typer

from anthill_cli.client.connect import Json, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.embedded.home import Address
from anthill_cli.embedded.stack import own_stack, stack_secret
from anthill_cli.terminal import say

app = typer.Typer()


@app.command()
def secret() -> None:
    """Print the stack's secret, for X-Life-Secret. For Compose: docker compose exec kernel anthill secret."""
    with reported(as_json=False):
        print(stack_secret(command_settings()))


@app.command()
def farm() -> None:
    """Print a one-time login link for the ant farm dashboard. For Compose: docker compose exec kernel anthill farm."""
    with reported(as_json=False):
        settings = command_settings()
        bind = settings.anthill_bind if settings.anthill_runner else None  # only Compose publishes elsewhere
        host = str(bind) if bind and not bind.is_unspecified else "127.0.0.1"
        url = settings.anthill_url or httpx.URL(scheme="http", host=host, port=settings.port("kernel"))
        print(Address(url=str(url), secret=stack_secret(settings)).login_link())


@app.command()
def up() -> None:
    """Run the services in the foreground, until Ctrl-C."""
    with reported(as_json=False), suppress(KeyboardInterrupt):
        settings = command_settings()
        with own_stack(settings) as address:
            say(f"Anthill is up at {address.url} (API reference at /docs; `anthill secret` prints the secret).")
            say(f"The ant farm: {address.farm_link()}", "bold")
            say(f"Apps that ants build are at http://127.0.0.1:{settings.apps_port}/svc/.")
            say("`anthill run`, `life` and `diag` in another terminal will use it. Ctrl-C stops it.")
            while True:
                signal.pause()


@app.command()
def diag(
    view: Annotated[str | None, typer.Argument(help="services, cells, logs, test or board.")] = None,
    name: Annotated[str | None, typer.Argument(help="With logs: one service.")] = None,
    as_json: Json = False,
) -> None:
    """Check a running stack, and say how to fix each fault. The exit code is 1 if there is one."""
    from anthill_cli.diag import diag  # slow to import

    with reported(as_json=False):
        raise typer.Exit(diag(command_settings(), view, name, as_json))
