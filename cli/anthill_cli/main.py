"""The entry point: registers the commands of each module in commands/."""

import gc
import signal
from typing import Annotated

import typer

from anthill_cli.commands import (
    approvals,
    archives,
    bench,
    castes,
    cell_runtime,
    check,
    chronicle,
    city,
    colonies,
    cost,
    detect,
    distil,
    documents,
    keys,
    lab,
    life,
    models,
    quiz,
    results,
    run,
    stack,
    system,
    tools,
    trust,
    webhooks,
)
from anthill_cli.commands.help import GroupedCommands

app = typer.Typer(
    cls=GroupedCommands,
    epilog="See `anthill run --help` for examples, and each command's own --help.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in (
    *(approvals, archives, bench, castes, cell_runtime, check, chronicle, city, colonies, cost, detect, distil),
    *(documents, keys, lab, life, models, quiz, results, run, stack, system, tools, trust, webhooks),
):
    app.add_typer(_module.app)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"anthill {version('anthill')}")
        raise typer.Exit


@app.callback()
def anthill(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """A colony of LLM agents that turns a goal into a tested git branch."""


def main() -> None:
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]  # ignored under nohup
    for number in (signal.SIGINT, signal.SIGTERM, *hang_up):
        signal.signal(number, signal.default_int_handler)
    gc.freeze()  # what was imported lives until the end, and collecting it would slow the exit
    app()
