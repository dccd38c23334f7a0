"""`anthill lab`: its flags. The work is done in experiments/lab."""

from pathlib import Path
from typing import Annotated

import typer

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import MAX_TOKENS
from anthill.contracts.scenarios.quiz import DEFAULT_QUIZ_TOKENS, QuizSettings
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.commands.quiz import Agents, Controls
from anthill_cli.flags import controls, listed

app = typer.Typer()


@app.command()
def lab(
    out: Annotated[Path, typer.Option(help="The folder for results. A sweep that is there is resumed.")],
    models: Annotated[
        list[str] | None, typer.Option(metavar="NAME,...", help="Models or tiers. By default, balanced.")
    ] = None,
    layouts: Annotated[list[str] | None, typer.Option(metavar="PRESET,...", help="By default A,B,C.")] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", help="Run the seeds from 1 to N. By default 6.")] = None,
    agents: Agents = None,
    pairs: Controls = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, max=MAX_TOKENS, help=f"For each run. By default {DEFAULT_QUIZ_TOKENS:,}.")
    ] = None,
    retry_void: Annotated[bool, typer.Option("--retry-void", help="Repeat void runs. They stay listed.")] = False,
    only_report: Annotated[bool, typer.Option("--report", help="Run nothing, and report on what is finished.")] = False,
    as_json: Json = False,
) -> None:
    """Sweep quizzes over models, layouts and seeds. Each has a no-board control. A void run gives exit code 1."""
    from anthill_cli.experiments.lab.command import report, sweep
    from anthill_cli.experiments.lab.records import Folder

    with reported(as_json=False):
        chosen = controls(QuizSettings, pairs or [], agents=agents).model_dump(exclude_unset=True)
        if "model" in chosen:
            raise AnthillError("A sweep names its models with --models, and not with --set model.")
        flags = {"models": _names(models), "layouts": _names(layouts), "seeds": seeds, "max_tokens": max_tokens}
        given = {name: value for name, value in (flags | {"controls": chosen or None}).items() if value is not None}
        folder, settings = Folder(out), command_settings()
        if only_report:
            folder.widened(given)  # raises if the flags differ from those of the stored runs
        else:
            sweep(folder, given, lambda: open_kernel(settings, for_work=True), retry_void=retry_void)
        if void := {
            (run.model, run.layout, run.seed, run.board)
            for run in report(folder, as_json=as_json).void
            if not run.replayed
        }:
            raise AnthillError(f"Void runs: {len(void)}. They are in no figure; --retry-void repeats them.")


def _names(values: list[str] | None) -> list[str] | None:
    return list(dict.fromkeys(listed(values))) if values else None
