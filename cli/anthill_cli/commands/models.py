"""`anthill models`: lists each model on each back end, as its server describes it now."""

import getpass
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from anthill.base.files import require_within
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable

if TYPE_CHECKING:
    from anthill.contracts.kernel.backends import Roster, ServedModel

app = typer.Typer()

_MAX_LINE = 2**16
_HEADINGS = ("MODEL", "BACK END", "STATUS", "PROVIDER", "WINDOW", "SLOTS", "$/M IN, OUT", "KEY", "")


@app.command()
def models(
    set_key: Annotated[str | None, typer.Option(metavar="BACKEND", help="First read a key for this back end.")] = None,
    as_json: Json = False,
) -> None:
    """List the models, and ask each back end what it serves. The exit code is 1 if one is down."""
    from anthill.contracts.kernel.backends import Roster

    with reported(as_json), open_kernel(command_settings()) as kernel:
        if set_key:
            kernel.set_key(set_key, _read_key(set_key))
        all_up = _show(Roster.model_validate_json(kernel.models()), as_json=as_json)
    raise typer.Exit(0 if all_up else 1)


def _read_key(backend: str) -> str:
    """Never from an argument, which other users and the shell's history could read."""
    key = getpass.getpass(f"Key for {backend}: ") if sys.stdin.isatty() else sys.stdin.readline(_MAX_LINE + 1)
    require_within("The key", len(key), _MAX_LINE)
    return key


def _show(roster: "Roster", *, as_json: bool) -> bool:
    """Returns whether every model that is in use answers."""
    if as_json:
        print(roster.model_dump_json())
    else:
        rows = [_HEADINGS, *map(_row, roster.models)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row in rows:
            print(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
        for title, choices in (("Tiers", roster.tiers), ("Castes", roster.castes)):
            print(printable(f"{title}: " + ", ".join(f"{name} = {choice}" for name, choice in choices.items())))
    return all(model.status in ("ok", "disabled") for model in roster.models)


def _row(model: "ServedModel") -> tuple[str, ...]:
    price = ", ".join(f"{usd:g}" for usd in model.usd_per_million) if model.usd_per_million else "unknown"
    facts = (model.provider, model.window, model.slots, model.provider and price)
    status = model.status + f", breaker {model.breaker}" * (model.breaker != "closed")
    key = "set" if model.key_set else "none"
    return model.model, model.backend, status, *(str(fact or "-") for fact in facts), key, model.detail
