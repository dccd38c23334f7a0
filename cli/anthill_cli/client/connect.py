"""Connects a command to a kernel, and reports its errors in one line."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.base.settings_summary import SettingsSummary, summarise
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.contracts.guardians.workspaces import Toolchain
from anthill.contracts.kernel.keys import KEY_PREFIX
from anthill_cli.client import report
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.trust import declared_commands, declares_check
from anthill_cli.embedded.services import StartedWith, without_starter
from anthill_cli.embedded.stack import any_stack, is_on_this_machine

Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def is_local(settings: Settings) -> bool:
    """Whether the stack can use this machine's tools. With an API key, the stack's own are used."""
    if settings.life_api_secret and settings.secret.startswith(KEY_PREFIX):
        return False
    return is_on_this_machine(settings)


def toolchain_for(settings: Settings, folder: Path | None, check: str | None, setup: str | None) -> Toolchain | None:
    if not is_local(settings):
        return None
    declared, finds_check = declared_commands(folder, with_check=not check), not (check or declares_check(folder))
    return find_toolchain(os.environ, folder, f"{check} {setup}", declared, finds_check=finds_check)


def refuse_flags_before_subcommand(what: str, context: typer.Context) -> None:
    """A group's own flags would be silently ignored before one of its subcommands."""
    defaults = {one.name: one.default for one in context.command.params}
    if any(value not in (defaults[name], ()) for name, value in context.params.items()):
        raise AnthillError(
            f"The flags before `{context.invoked_subcommand}` are those of a new {what}. Leave them out."
        )


@contextmanager
def open_kernel(
    settings: Settings,
    *,
    for_work: bool | Callable[[Kernel], bool] = False,
    steers: bool = False,
    with_model: bool = True,
) -> Iterator[Kernel]:
    """`for_work` requires a stack with this command's settings, as model calls need. Otherwise any stack will do.

    A command that `steers` a colony may leave settings unset, since the colony keeps those it was created with.
    Without `with_model`, a stack that has to be started gets no starter model.
    """
    wanted = settings if with_model else without_starter(settings)
    with any_stack(wanted) as (address, started), Kernel(address.url, address.secret) as kernel:
        if for_work(kernel) if callable(for_work) else for_work:
            _require_same_settings(settings, kernel, started, steers)
        yield kernel


def _require_same_settings(settings: Settings, kernel: Kernel, started: StartedWith | None, steers: bool) -> None:
    """Unset settings follow a stack that the user keeps up. On one that another run started, they must match too."""
    ours, from_another_run = summarise(settings, with_key=True), started is not None and not started.lasting
    if not (from_another_run or any(value.given for value in ours.values.values())):
        return
    if started:
        theirs = started.settings
    else:
        theirs = SettingsSummary.model_validate_json(kernel.api("GET", "system", "_settings").content)
    if differences := ours.differences(theirs, defaults_too=from_another_run and not steers):
        fix = "Restart it with these settings, or leave them out of this run."
        if from_another_run:
            fix = "Another run started it. Use its settings, wait, or set another ANTHILL_HOME and ANTHILL_PORT_BASE."
        cause = f"The stack that is up has other settings: {'; '.join(differences)}."
        raise AnthillError(f"{cause} {fix}", "SETTINGS_DIFFER")


@contextmanager
def reported(as_json: bool) -> Iterator[None]:
    """Reports an error in one line, never as a traceback, and exits with 1."""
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
