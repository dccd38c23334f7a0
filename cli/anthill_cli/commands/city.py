"""`anthill city`: runs a city, and injects and resolves its crises."""

from pathlib import Path
from typing import Annotated, Any

import typer

from anthill.base.config_files import require
from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.colonies import MAX_TOKENS, BudgetConstraints
from anthill.contracts.scenarios.city import DEFAULT_CITY_TOKENS, MAX_TICKS, TICKS_PER_DAY, CityRequest, CrisisRequest
from anthill.contracts.scenarios.world_file import load_world
from anthill.contracts.scenarios.worlds import MAX_CITIZENS, World
from anthill_cli.client.connect import Json, is_local, open_kernel, refuse_flags_before_subcommand, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.client.kernel import Kernel
from anthill_cli.commands.answers import ask
from anthill_cli.embedded.home import Home
from anthill_cli.terminal import printable

app, city = typer.Typer(), typer.Typer()
app.add_typer(city, name="city")

Colony = Annotated[str, typer.Argument(help="As `anthill city` prints it.")]
Text = Annotated[str | None, typer.Option(help="A crisis in your own words. With a preset, it replaces its words.")]
Severity = Annotated[float | None, typer.Option(min=0, max=1, help="Of the crisis. By default, the preset's.")]


@city.callback(invoke_without_command=True)
def run(
    context: typer.Context,
    crisis: Annotated[str | None, typer.Option(metavar="KEY", help="A preset to begin with, such as pandemic.")] = None,
    text: Text = None,
    severity: Severity = None,
    ticks: Annotated[
        int | None,
        typer.Option(min=1, max=MAX_TICKS, help=f"By default {TICKS_PER_DAY}, a day. With --live, {MAX_TICKS:,}."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="The same seed and replies give the same run.")
    ] = None,
    citizens: Annotated[int | None, typer.Option(min=1, max=MAX_CITIZENS, help="By default, the world's.")] = None,
    world_file: Annotated[Path | None, typer.Option("--world", metavar="FILE", help="A city of your own.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Tick by the clock, and do not wait for replies.")] = False,
    tick_seconds: Annotated[float | None, typer.Option(min=0.1, max=60, help="With --live. By default 1.")] = None,
    max_tokens: Annotated[int, typer.Option(min=1, max=MAX_TOKENS, help="Tokens to spend.")] = DEFAULT_CITY_TOKENS,
    as_json: Json = False,
) -> None:
    """Simulate a city, whose councils debate its crises. The exit code is 1 if it ends early."""
    if context.invoked_subcommand:
        with reported(as_json):
            return refuse_flags_before_subcommand("city", context)
    from anthill_cli.follow.city import run_city

    with reported(as_json):
        if tick_seconds is not None and not live:
            raise AnthillError("--tick-seconds needs --live. Without it, a tick comes as soon as every reply is in.")
        settings = command_settings()
        world = load_world(world_file, "--world") if world_file else None
        known = world or _world_of_a_new_stack(settings)
        opening = _crisis(known, crisis, text, severity) if known else None  # before a stack starts its model
        request = CityRequest(
            world=world,
            citizens=citizens,
            ticks=ticks or (MAX_TICKS if live else TICKS_PER_DAY),
            tick_seconds=tick_seconds or 1,
            lockstep=not live,
            seed=seed,
            budget_constraints=BudgetConstraints(max_total_tokens=max_tokens),
        )
        with open_kernel(settings, for_work=True) as kernel:
            opening = opening if known else _crisis(_world(kernel), crisis, text, severity)
            went_well = run_city(kernel, request.model_copy(update={"crisis": opening}), as_json=as_json)
    raise typer.Exit(0 if went_well else 1)


@city.command()
def inject(
    colony_id: Colony,
    crisis: Annotated[str | None, typer.Argument(metavar="[KEY]", help="One of its world's presets.")] = None,
    text: Text = None,
    severity: Severity = None,
    as_json: Json = False,
) -> None:
    """Begin a crisis in a running city."""
    with reported(as_json):
        if crisis is None and text is None:
            raise AnthillError("Name a preset, such as pandemic, or give --text.")
        with open_kernel(command_settings()) as kernel:
            request = _crisis(_world(kernel, "colonies", colony_id), crisis, text, severity)
            assert request
            began = kernel.api("POST", "colonies", colony_id, "city", "crises", json=request.model_dump())
    print(began.text if as_json else printable("{crisis_id} has begun: {name}".format_map(began.json())))


@city.command()
def resolve(
    colony_id: Colony,
    crisis: Annotated[str, typer.Argument(help="A crisis's id, or a preset's key.")],
    as_json: Json = False,
) -> None:
    """End a crisis in a running city."""

    def show(answer: Any) -> None:
        for ended in answer["resolved"]:
            print(printable(f"{ended['crisis_id']} is over: {ended['name']}"))

    ask("POST", "colonies", colony_id, "city", "crises", crisis, "resolve", as_json=as_json, show=show)


def _world_of_a_new_stack(settings: Settings) -> World | None:
    """None if a stack is up, since that may have been started with another world."""
    is_up = settings.anthill_url or not is_local(settings) or Home(settings.anthill_home).address_file.exists()
    return None if is_up else load_world(settings.anthill_city)


def _world(kernel: Kernel, *of: str) -> World:
    return World.model_validate_json(kernel.api("GET", *of, "city", "world").content)


def _crisis(world: World, key: str | None, text: str | None, severity: float | None) -> CrisisRequest | None:
    if key is None and text is None:
        if severity is not None:
            raise AnthillError("--severity needs a crisis. Give --crisis or --text.")
        return None
    try:
        key = None if key is None else require(key, world.crises, "crisis")
    except ValueError as error:
        raise AnthillError(
            f"In {world.name} {error}. For a crisis of your own, use --text.", "INVALID_CRISIS"
        ) from None
    return CrisisRequest(key=key, text=text, severity=severity)
