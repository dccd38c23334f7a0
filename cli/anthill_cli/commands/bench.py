"""`anthill bench`: its flags. The work is done in experiments/bench."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from anthill.base.errors import AnthillError
from anthill.contracts.kernel import colonies as api
from anthill.contracts.kernel.society import Effort
from anthill.contracts.turn.models import ModeChoice
from anthill_cli.client.connect import Json, is_local, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.flags import listed

app = typer.Typer()


@app.command()
def bench(
    suite: Annotated[Path, typer.Argument(help="An MBPP or HumanEval file, or a folder of Exercism's or your tasks.")],
    out: Annotated[Path, typer.Option(help="The folder for results. A bench that is there is resumed.")],
    arms: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ARM,...", help="one_call, repair, best_of_n, colony; colony-attention, colony@high+council."
        ),
    ] = None,
    effort: Annotated[Effort, typer.Option(help="For the colonies in --arms that name none.")] = "low",
    mode: Annotated[ModeChoice | None, typer.Option(help="For every arm. By default quick.")] = None,
    span: Annotated[str, typer.Option("--slice", metavar="START:STOP", help="As in Python: :60, or -20:.")] = ":",
    max_tokens: Annotated[
        int | None, typer.Option(min=1, max=10**10, help="For each task under each arm. By default 3,000.")
    ] = None,
    ants: Annotated[int | None, typer.Option(min=1, max=api.MAX_ANTS, help="In a colony. By default 4.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The same for every arm. By default 0.")] = None,
    jobs: Annotated[int, typer.Option(min=1, max=32, help="Tasks at a time.")] = 4,
    only_report: Annotated[bool, typer.Option("--report", help="Run nothing, and report on what is finished.")] = False,
    as_json: Json = False,
) -> None:
    """Compare the colony with single agents, on hidden tests.

    Each gets the same tokens. The exit code is 1 if a run broke.
    """
    from anthill_cli.experiments.bench.arms import DEFAULT_ARMS, Arm
    from anthill_cli.experiments.bench.command import Bench
    from anthill_cli.experiments.bench.records import Folder
    from anthill_cli.experiments.bench.suites import read_suite

    with reported(as_json=False):
        settings = command_settings()
        chosen = [Arm.parse(name, effort) for name in listed(arms or (DEFAULT_ARMS if effort != "low" else ()))]
        tasks, folder = read_suite(suite, span), Folder(out)
        trial = Bench.open(tasks, chosen, folder, max_tokens=max_tokens, ants=ants, seed=seed, mode=mode)
        connect = partial(open_kernel, settings, for_work=True)
        broken = [] if only_report else trial.run(connect, jobs, local=is_local(settings))
        trial.report(as_json=as_json)
        if broken:
            raise AnthillError(f"Runs that broke: {len(broken)}. This command runs them again. One was {broken[0]}")
