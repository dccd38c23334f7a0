"""`anthill attach`, `apply` and `followup`: fetch a colony's result, bring it into the project, or go on from it."""

from pathlib import Path
from typing import Annotated

import typer

from anthill.contracts.kernel.colonies import exit_code_of
from anthill.contracts.kernel.queue import ReuseRequest
from anthill_cli.client import report
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.client.goals import GoalFile, read_goal
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.project import Project, open_project, project_of
from anthill_cli.client.scratch import scratch_folder
from anthill_cli.results.apply import apply_result
from anthill_cli.results.follow_up import follow_up

app = typer.Typer()

Id = Annotated[str, typer.Argument(help="From `anthill run` or `anthill colony list`.")]
Repo = Annotated[Path | None, typer.Option(help="The project. By default, the one that the colony started from.")]


@app.command()
def attach(
    colony_id: str,
    repo: Annotated[Path | None, typer.Option(help="The project that it started from, if it had one.")] = None,
    as_json: Json = False,
) -> None:
    """Follow a colony, and fetch its result. Use it after `anthill run` was killed."""
    with reported(as_json):
        settings = command_settings()
        project = open_project(repo, settings.anthill_home)

        def would_start(kernel: Kernel) -> bool:
            return bool(kernel.api("GET", "colonies", colony_id).json()["status"] == "created")

        with open_kernel(settings, for_work=would_start) as kernel:
            follow_and_fetch(kernel, colony_id, project, as_json)


@app.command()
def apply(
    colony_id: Id,
    repo: Repo = None,
    unfinished: Annotated[bool, typer.Option("--unfinished", help="Take work that did not meet its goal.")] = False,
    as_json: Json = False,
) -> None:
    """Bring a result into your branch or files. On a conflict, it names the files and changes nothing.

    It is committed to the current branch, unless it changes a file with uncommitted changes. Then, and in a plain
    folder or a subfolder, only the files change.
    """
    with reported(as_json):
        apply_result(command_settings(), colony_id, repo, unfinished=unfinished, as_json=as_json)


@app.command()
def followup(
    context: typer.Context,
    colony_id: Id,
    goal: Annotated[str | None, typer.Argument(help="What else should be true. With -, it is read from stdin.")] = None,
    goal_file: GoalFile = None,
    repo: Repo = None,
    check: Annotated[str | None, typer.Option(help="By default, the earlier colony's.")] = None,
    setup: Annotated[str | None, typer.Option(help="By default, the earlier colony's.")] = None,
    as_json: Json = False,
) -> None:
    """Go on from a result, on the same branch. The options and exit codes are those of the run before."""
    with reported(as_json):
        wish = ReuseRequest(task=read_goal(context, goal, goal_file), check=check, setup=setup)
        settings = command_settings()
        project = project_of(colony_id, repo, settings.anthill_home)
        with open_kernel(settings, for_work=True) as kernel:
            follow_and_fetch(kernel, *follow_up(kernel, colony_id, wish, project, settings.anthill_home), as_json)


def follow_and_fetch(kernel: Kernel, colony_id: str, project: Project, as_json: bool) -> None:
    try:
        kernel.start(colony_id)
        from anthill_cli.follow.build import watch  # slow to import, so it happens while the check runs
    except KeyboardInterrupt:
        kernel.stop(colony_id)
        raise
    watch(kernel, colony_id)
    result = kernel.result(colony_id)
    with scratch_folder(project.folder or Path()) as scratch:
        report.show(result, project.receive(kernel, result, scratch), as_json=as_json)
    raise typer.Exit(exit_code_of(result.status))
