"""The commands and their flags."""

import gc
import os
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, get_args

import httpx2 as httpx
import typer

from anthill.base.errors import AnthillError
from anthill.base.settings import GatedAction
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill.contracts.kernel import colonies as api
from anthill.contracts.kernel.society import SWITCHES, Effort
from anthill.contracts.scenarios.life import InitRequest
from anthill_cli.client import report
from anthill_cli.client.connect import Json, is_local, open_kernel, reported
from anthill_cli.client.documents import read_documents
from anthill_cli.client.env_files import TakesEnvFile, command_settings
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.project import Project, open_project
from anthill_cli.client.scratch import scratch_folder
from anthill_cli.commands import (
    approvals,
    archives,
    castes,
    cell_runtime,
    chronicle,
    city,
    colonies,
    detect,
    distil,
    documents,
    keys,
    lab,
    quiz,
    system,
    tools,
    trust,
    webhooks,
)
from anthill_cli.embedded.home import Address
from anthill_cli.embedded.stack import own_stack, stack_secret
from anthill_cli.flags import listed, wishes
from anthill_cli.terminal import say

app = typer.Typer(
    cls=TakesEnvFile, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)

Repo = Annotated[Path | None, typer.Option(help="A git repository or plain folder. Leave out to build something new.")]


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


@app.command()
@colonies.colony.command("create", help="Make a colony as `anthill run` would, and print its id. It is not started.")
def run(
    context: typer.Context,
    goal: Annotated[str, typer.Argument(help="What should be true when the colony is done.")],
    repo: Repo = None,
    check: Annotated[str | None, typer.Option(help="The command that must pass. Without it, ants write tests.")] = None,
    setup: Annotated[
        str | None, typer.Option(help="Installs dependencies. Without it, your environment is used.")
    ] = None,
    ants: Annotated[
        int | None,
        typer.Option(
            min=1, max=api.MAX_ANTS, help=f"Attempts at a time. By default {api.DEFAULT_ANTS}, or the team's."
        ),
    ] = None,
    max_ants: Annotated[
        int | None, typer.Option(min=1, max=api.MAX_ANTS, help="Let ants that merge have children, up to so many.")
    ] = None,
    max_tokens: Annotated[int, typer.Option(min=1, help="Prompt and reply tokens to spend.")] = api.DEFAULT_TOKENS,
    max_usd: Annotated[
        float | None, typer.Option(min=0, max=10**6, help="US dollars to spend, in whole cents. It needs known prices.")
    ] = None,
    max_rounds: Annotated[int, typer.Option(min=1, max=100, help="Rounds to play.")] = api.DEFAULT_ROUNDS,
    effort: Annotated[Effort, typer.Option(help="How much to spend on choosing among fixes that pass.")] = "low",
    team: Annotated[str | None, typer.Option(metavar="NAME", help="A preset of castes, or auto.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A tier, or a model of `anthill models`.")] = None,
    on: Annotated[
        list[str] | None, typer.Option("--with", metavar="NAME", help=f"Switch on any of: {', '.join(SWITCHES)}.")
    ] = None,
    off: Annotated[list[str] | None, typer.Option("--without", metavar="NAME", help="Switch any of them off.")] = None,
    baseline: Annotated[bool, typer.Option("--baseline", help="The control: one agent that repairs its work.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="Ask for the same samples each time.")] = None,
    priority: Annotated[
        int, typer.Option(min=1, max=100, help="Its rank if it has to queue. 1 goes first.")
    ] = api.DEFAULT_PRIORITY,
    webhook: Annotated[str | None, typer.Option(metavar="URL", help="Where to post its ending.")] = None,
    approve: Annotated[
        list[str] | None,
        typer.Option(metavar="ACTION", help=f"Wait for a person before any of: {', '.join(get_args(GatedAction))}."),
    ] = None,
    papers: Annotated[
        list[Path] | None,
        typer.Option("--document", metavar="FILE", help="Text, code or a PDF for the ants to draw on."),
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Send this file, folder or glob, although it looks like a secret."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Work on a goal until its check passes. The exit code is 0 only for verified and self_tested."""
    with reported(as_json):
        settings = command_settings()
        project = open_project(repo, settings.anthill_home, include or [])
        if baseline and (team or (ants or 1) > 1):
            raise AnthillError("--baseline is one agent. Leave out --ants and --team.")
        request = api.ColonyRequest(
            task=goal,
            check=check,
            setup=setup,
            max_rounds=max_rounds,
            budget_constraints=api.BudgetConstraints(max_total_tokens=max_tokens, max_usd_cents=_cents(max_usd)),
            toolchain=find_toolchain(os.environ, project.folder, f"{check} {setup}") if is_local(settings) else None,
            strategy="repair" if baseline else "colony",
            effort=effort,
            mechanisms=wishes(listed(on or []), listed(off or [])),
            team=team,
            model=model,
            max_agents=max_ants,
            seed=seed,
            priority=priority,
            webhook_url=webhook,
            approvals=listed(approve or []),
        )
        contents = read_documents(papers or [])
        if baseline or ants or not team:
            count = 1 if baseline else ants or api.DEFAULT_ANTS
            request = request.model_copy(update={"agents": [api.AgentRequest()] * count})
        with scratch_folder(project.folder, settings.anthill_home) as scratch:
            bundle = project.pack(scratch)
            report.announce(project.selection)
            request = request.model_copy(update={"selection": project.selection})
            with open_kernel(settings, for_work=True) as kernel:
                colony_id = kernel.create(request, bundle, contents)
                if context.command.name == "create":
                    print(kernel.api("GET", "colonies", colony_id).text if as_json else colony_id)
                else:
                    _see_through(kernel, colony_id, project, as_json)


@app.command()
def attach(
    colony_id: str,
    repo: Annotated[Path | None, typer.Option(help="The project that it started from, if it had one.")] = None,
    as_json: Json = False,
) -> None:
    """Follow a colony, such as one that an interrupted `anthill run` left behind, and fetch its result."""
    with reported(as_json):
        settings = command_settings()
        project = open_project(repo, settings.anthill_home)

        def would_start(kernel: Kernel) -> bool:
            return bool(kernel.api("GET", "colonies", colony_id).json()["status"] == "created")

        with open_kernel(settings, for_work=would_start) as kernel:
            _see_through(kernel, colony_id, project, as_json)


@app.command()
def bench(
    suite: Annotated[Path, typer.Argument(help="An MBPP or HumanEval file, or a folder of Exercism's or your tasks.")],
    out: Annotated[Path, typer.Option(help="The folder for results. A bench that is there goes on.")],
    arms: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ARM,...", help="one_call, repair, best_of_n, colony; colony-attention, colony@high+council."
        ),
    ] = None,
    effort: Annotated[Effort, typer.Option(help="For the colonies in --arms that name none.")] = "low",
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
    """Compare the colony with single agents at equal tokens, on hidden tests. The exit code is 1 if a run broke."""
    from anthill_cli.experiments.bench.arms import DEFAULT_ARMS, Arm
    from anthill_cli.experiments.bench.command import Bench
    from anthill_cli.experiments.bench.records import Folder
    from anthill_cli.experiments.bench.suites import read_suite

    with reported(as_json=False):
        settings = command_settings()
        chosen = [Arm.parse(name, effort) for name in listed(arms or (DEFAULT_ARMS if effort != "low" else ()))]
        tasks, folder = read_suite(suite, span), Folder(out)
        trial = Bench.open(tasks, chosen, folder, max_tokens=max_tokens, ants=ants, seed=seed)
        connect = partial(open_kernel, settings, for_work=True)
        broken = [] if only_report else trial.play(connect, jobs, local=is_local(settings))
        trial.report(as_json=as_json)
        if broken:
            raise AnthillError(f"Runs that broke: {len(broken)}. This command plays them again. One was {broken[0]}")


@app.command()
def life(
    max_tokens: Annotated[int | None, typer.Option(min=1, help="Tokens to spend. By default, LIFE_MAX_TOKENS.")] = None,
    ants: Annotated[int, typer.Option(min=1, max=api.MAX_ANTS, help="How many it starts with.")] = 1,
    stop: Annotated[bool, typer.Option("--stop", help="Stop the one that is alive, instead.")] = False,
    as_json: Json = False,
) -> None:
    """Start a colony with no goal. Its ants think up projects, build them and serve them, until its budget ends."""
    from anthill_cli.follow.life import end, live

    with reported(as_json), open_kernel(command_settings(), for_work=not stop) as kernel:
        request = InitRequest(max_total_tokens=max_tokens, ants=ants)
        went_well = end(kernel, as_json=as_json) if stop else live(kernel, request, as_json=as_json)
    raise typer.Exit(0 if went_well else 1)


@app.command()
def cost(
    colony: Annotated[str | None, typer.Argument(help="One colony, with its projects. By default, all.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="The most colonies to list.")] = 20,
    as_json: Json = False,
) -> None:
    """Show spending by colony, caste, model and merged change, and the day's and the stack's against their caps."""
    from anthill.contracts.kernel.costs import CostReport
    from anthill_cli.commands.cost import show

    with reported(as_json=False), open_kernel(command_settings()) as kernel:
        costs = CostReport.model_validate_json(kernel.costs(colony, limit))
        if as_json:
            print(costs.model_dump_json(ensure_ascii=True))
        else:
            show(costs)


@app.command()
def models(
    set_key: Annotated[str | None, typer.Option(metavar="BACKEND", help="First read a key for this back end.")] = None,
    as_json: Json = False,
) -> None:
    """List the models, and ask each back end what it serves. The exit code is 1 if one is down."""
    from anthill.contracts.kernel.backends import Roster
    from anthill_cli.commands.models import read_key, show

    with reported(as_json), open_kernel(command_settings()) as kernel:
        if set_key:
            kernel.set_key(set_key, read_key(set_key))
        all_up = show(Roster.model_validate_json(kernel.models()), as_json=as_json)
    raise typer.Exit(0 if all_up else 1)


@app.command()
def secret() -> None:
    """Print the secret for X-Life-Secret. For Compose: docker compose exec kernel anthill secret."""
    with reported(as_json=False):
        print(stack_secret(command_settings()))


@app.command()
def farm() -> None:
    """Print a link that logs one browser in to the ant farm. For Compose: docker compose exec kernel anthill farm."""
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
    """Check a running stack, and say how to mend each fault. The exit code is 1 if there is one."""
    from anthill_cli.diag import diag  # not on every command's start-up time

    with reported(as_json=False):
        raise typer.Exit(diag(command_settings(), view, name, as_json))


for _group in (
    colonies,
    city,
    chronicle,
    castes,
    keys,
    approvals,
    webhooks,
    system,
    tools,
    documents,
    archives,
    quiz,
    lab,
    detect,
    distil,
    cell_runtime,
    trust,
):
    app.add_typer(_group.app)


def _cents(usd: float | None) -> int | None:
    if usd is not None and round(usd, 2) != usd:
        raise AnthillError(f"--max-usd is not valid: {usd} is not a whole number of cents, such as 0.25.")
    return None if usd is None else round(usd * 100)


def _see_through(kernel: Kernel, colony_id: str, project: Project, as_json: bool) -> None:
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
    raise typer.Exit(0 if result.status in ("verified", "self_tested") else 1)


def main() -> None:
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]  # ignored under nohup
    for number in (signal.SIGINT, signal.SIGTERM, *hang_up):
        signal.signal(number, signal.default_int_handler)
    gc.freeze()  # what was imported lives until the end, and collecting it would slow the exit
    app()
