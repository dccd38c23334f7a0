"""`anthill run`: sends a project to a colony, follows it, and fetches the result."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from anthill.base.errors import AnthillError
from anthill.base.settings import GatedAction
from anthill.contracts.kernel import colonies as api
from anthill.contracts.kernel.society import SWITCHES, Effort
from anthill.contracts.turn.models import ModeChoice
from anthill_cli.client import report
from anthill_cli.client.connect import Json, open_kernel, reported, toolchain_for
from anthill_cli.client.documents import read_documents
from anthill_cli.client.env_files import command_settings
from anthill_cli.client.git import UsersGit
from anthill_cli.client.goals import GoalFile, read_goal
from anthill_cli.client.project import open_project
from anthill_cli.client.scratch import scratch_folder
from anthill_cli.client.trust import trusted_setup
from anthill_cli.commands.help import GroupedOptions
from anthill_cli.commands.results import follow_and_fetch
from anthill_cli.flags import MODE_HELP, TOKENS_HELP, listed, only_given, switches_from

app = typer.Typer()

Repo = Annotated[Path | None, typer.Option(help="A git repository or plain folder. Leave out to build something new.")]


class RunCommand(GroupedOptions):
    headings = {
        "The project": ("--goal-file", "--repo", "--check", "--setup", "--document", "--include"),
        "Limits": ("--max-tokens", "--max-usd", "--max-rounds"),
        "The colony": (
            *("--mode", "--ants", "--max-ants", "--effort", "--team", "--model"),
            *("--with", "--without", "--baseline", "--seed"),
        ),
    }


@app.command(cls=RunCommand)
def run(
    context: typer.Context,
    goal: Annotated[
        str | None, typer.Argument(help="What should be true when the colony is done. With -, it is read from stdin.")
    ] = None,
    goal_file: GoalFile = None,
    repo: Repo = None,
    check: Annotated[
        str | None,
        typer.Option(help="The command that must pass. By default anthill.yaml's, or else the project's own."),
    ] = None,
    setup: Annotated[
        str | None, typer.Option(help="Installs dependencies. Without it, your environment is used.")
    ] = None,
    mode: Annotated[ModeChoice, typer.Option(help=MODE_HELP)] = "auto",
    ants: Annotated[
        int | None,
        typer.Option(
            min=1, max=api.MAX_ANTS, help=f"Attempts at a time. By default {api.DEFAULT_ANTS}, or the team's."
        ),
    ] = None,
    max_ants: Annotated[
        int | None, typer.Option(min=1, max=api.MAX_ANTS, help="Let ants that merge have children, up to so many.")
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help=TOKENS_HELP)] = None,
    max_usd: Annotated[
        float | None, typer.Option(min=0, max=10**6, help="US dollars to spend, in whole cents. It needs known prices.")
    ] = None,
    max_rounds: Annotated[
        int | None, typer.Option(min=1, max=100, help="The most rounds to run. By default 20, or 50 in agent mode.")
    ] = None,
    effort: Annotated[Effort, typer.Option(help="How much to spend on choosing among fixes that pass.")] = "low",
    team: Annotated[str | None, typer.Option(metavar="NAME", help="A preset of castes, or auto.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A tier, or a model of `anthill models`.")] = None,
    on: Annotated[
        list[str] | None, typer.Option("--with", metavar="NAME", help=f"Switch on any of: {', '.join(SWITCHES)}.")
    ] = None,
    off: Annotated[list[str] | None, typer.Option("--without", metavar="NAME", help="Switch any of them off.")] = None,
    baseline: Annotated[bool, typer.Option("--baseline", help="Run the single-agent control instead.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="Ask for the same samples each time.")] = None,
    priority: Annotated[
        int, typer.Option(min=1, max=100, help="Its place if it has to queue. 1 goes first.")
    ] = api.DEFAULT_PRIORITY,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="A URL to notify when the colony ends.")] = None,
    approve: Annotated[
        list[str] | None,
        typer.Option(metavar="ACTION", help=f"Wait for a person before any of: {', '.join(get_args(GatedAction))}."),
    ] = None,
    documents: Annotated[
        list[Path] | None,
        typer.Option("--document", metavar="FILE", help="Text, code or a PDF for the ants to draw on."),
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="Send this file, folder or glob, although git ignores it or it looks like a secret."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Work on a goal. The exit code is 0 for verified and self_tested, 3 for needs_review, and otherwise 1.

    \b
    Examples:
      # Fix a project. The result is a new branch.
      anthill run "Make the tests pass" --repo . --check "pytest -q"

    \b
      # Build from nothing, tests first. The result is a new folder.
      anthill run "Write slugify.py, which turns a title into a URL slug"

    \b
      # Use two ants and at most 20,000 tokens, and print the result as JSON.
      anthill run "Make the tests pass" --repo . --check "pytest -q" \\
        --ants 2 --max-tokens 20000 --json
    """
    with reported(as_json):
        goal, settings = read_goal(context, goal, goal_file), command_settings()
        project = open_project(repo, settings.anthill_home, include or [])
        if baseline and (team or (ants or 1) > 1):
            raise AnthillError("--baseline is one agent. Leave out --ants and --team.")
        if baseline and mode == "agent":
            raise AnthillError("--baseline works in quick mode. For one ant with tools, use --mode agent --ants 1.")
        setup = trusted_setup(project.folder) if setup is None else setup
        request = api.ColonyRequest(
            task=goal,
            check=check,
            setup=setup,
            mode=mode,
            **only_given(max_rounds=max_rounds),
            budget_constraints=api.BudgetConstraints(
                **only_given(max_total_tokens=max_tokens, max_usd_cents=_cents(max_usd))
            ),
            toolchain=toolchain_for(settings, project.folder, check, setup),
            strategy="repair" if baseline else "colony",
            effort=effort,
            mechanisms=switches_from(listed(on or []), listed(off or [])),
            team=team,
            model=model,
            max_agents=max_ants,
            seed=seed,
            priority=priority,
            webhook_url=webhook,
            approvals=listed(approve or []),
            author=UsersGit(project.folder or Path()).author(),
        )
        contents = read_documents(documents or [])
        if baseline or ants or not team:
            count = 1 if baseline else ants or api.DEFAULT_ANTS
            request = request.model_copy(update={"agents": [api.AgentRequest()] * count})
        with scratch_folder(project.folder, settings.anthill_home) as scratch:
            bundle = project.pack(scratch)
            report.announce(project.selection)
            request = request.model_copy(update={"selection": project.selection})
            with open_kernel(settings, for_work=True) as kernel:
                colony_id = kernel.create(request, bundle, contents)
                project.remember(colony_id)
                if context.command.name == "create":
                    print(kernel.api("GET", "colonies", colony_id).text if as_json else colony_id)
                else:
                    follow_and_fetch(kernel, colony_id, project, as_json)


def _cents(usd: float | None) -> int | None:
    if usd is not None and round(usd, 2) != usd:
        raise AnthillError(f"--max-usd is not valid: {usd} is not a whole number of cents, such as 0.25.")
    return None if usd is None else round(usd * 100)
