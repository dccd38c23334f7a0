"""What every command needs: a kernel to talk to, and a way to fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from pydantic import ValidationError

from anthill.errors import AnthillError
from anthill.keys import KEY_PREFIX
from anthill.settings import Settings
from anthill_cli import report
from anthill_cli.embedded.stack import any_stack
from anthill_cli.kernel import Kernel

Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def is_local(settings: Settings) -> bool:
    """Whether the stack can use this machine's tools. A key's holder gets the stack's own."""
    if settings.life_api_secret and settings.secret.startswith(KEY_PREFIX):
        return False
    return settings.anthill_url is None or settings.anthill_url.host in ("localhost", "127.0.0.1", "[::1]")


def only_for_a_new(what: str, context: typer.Context) -> None:
    """A group's own flags would be ignored before one of its commands."""
    if any(context.params[one.name] not in (one.default, ()) for one in context.command.params if one.name):
        raise AnthillError(
            f"The flags before `{context.invoked_subcommand}` are those of a new {what}. Leave them out."
        )


@contextmanager
def open_kernel(settings: Settings) -> Iterator[Kernel]:
    with any_stack(settings) as address, Kernel(address.url, address.secret) as kernel:
        yield kernel


@contextmanager
def reported(as_json: bool) -> Iterator[None]:
    """One line for a problem, never a traceback."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        name = {
            "task": "The goal",
            "max_total_tokens": "--max-tokens",
            "webhook_url": "--webhook",
            "approvals": "--approve",
        }.get(str(first["loc"][0]), f"--{first['loc'][0]}".replace("_", "-"))
        report.fail(AnthillError(f"{name} is not valid: {first['msg']}."), as_json=as_json)
    except AnthillError as error:
        report.fail(error, as_json=as_json)
    except OSError as error:
        report.fail(
            AnthillError(f"{error.filename}: {error.strerror}." if error.filename else str(error)), as_json=as_json
        )
    except KeyboardInterrupt:
        report.fail(AnthillError("Interrupted.", "INTERRUPTED"), as_json=as_json, status="stopped")
    else:
        return
    raise typer.Exit(1)
