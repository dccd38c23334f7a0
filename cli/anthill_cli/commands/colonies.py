"""`anthill colony` and `anthill stop`: each command calls one route of the kernel."""

from typing import Annotated, Any

import typer

from anthill.contracts.kernel.colonies import StepUnit
from anthill_cli.client.connect import Json
from anthill_cli.commands.answers import Limit, Offset, Show, ask, facts, table
from anthill_cli.commands.run import RunCommand, run
from anthill_cli.terminal import say

app, colony = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(
    colony,
    name="colony",
    help="List, inspect and steer colonies. They work only while a stack is up: see `anthill up`.",
)
colony.command(
    "create", cls=RunCommand, help="Make a colony as `anthill run` would, and print its id. It is not started."
)(run)

Id = Annotated[str, typer.Argument(help="From `anthill colony list`.")]

_PLAIN = {
    "show": ("GET", (), "Show its state: its ants, tasks, checks and spend."),
    "pause": ("POST", ("pause",), "Let each ant finish its turn, or an agent its step, and start no more."),
    "resume": ("POST", ("resume",), "Resume a paused colony."),
    "servers": ("GET", ("servers",), "Show the model servers that it may use, and any new ones that it waits for."),
    "baseline": ("POST", ("baseline",), "Start a single agent on the same goal, to compare it with."),
    "results": ("GET", ("results",), "Show how it ended. `anthill attach` fetches its branch."),
    "metrics": ("GET", ("metrics",), "Show where its time, tokens and attempts went."),
    "topology": ("GET", ("topology",), "Show the latest round's edges between tasks."),
}
_PAGED = {
    "topology-history": (
        ("topology", "history"),
        table("round", "season", "order", "edges"),
        "List each round's edges.",
    ),
    "decisions": (
        ("decisions",),
        table("seq", "round", "task_id", "order", "reason"),
        "List its orders, with reasons.",
    ),
    "episodes": (("episodes",), table("episode_id", "kind", "outcome", "summary"), "List the episodes in its memory."),
    "graph": (
        ("tkg",),
        table("subject", "predicate", "object_", "valid_from", "valid_to"),
        "List the facts in its knowledge graph.",
    ),
    "files": (("results", "files"), table("path", "added", "removed"), "List the files that it changed."),
}


@colony.command("list")
def list_colonies(limit: Limit = 50, offset: Offset = 0, as_json: Json = False) -> None:
    """List colonies, newest first."""

    def show(page: Any) -> None:
        table("colony_id", "status", "round", "client_id", "created_at", "task")(page)
        for change in filter(None, (one.get("address_change") for one in page["items"])):
            say(change["detail"], "yellow")

    ask("GET", "colonies", as_json=as_json, show=show, limit=limit, offset=offset)


@colony.command()
def queue(limit: Limit = 50, offset: Offset = 0, as_json: Json = False) -> None:
    """List the colonies that wait to start, the next one first."""

    def show(answer: Any) -> None:
        table("position", "colony_id", "priority", "queued_at", "task")(answer)
        if answer["waiting_for"]:
            say(f"The queue waits for: {answer['waiting_for']}.", "dim")

    ask("GET", "queue", as_json=as_json, show=show, limit=limit, offset=offset)


@colony.command()
def start(
    colony_id: Id,
    paused: Annotated[bool, typer.Option("--paused", help="Hold it before its first round.")] = False,
    as_json: Json = False,
) -> None:
    """Start a colony, or queue it if there is no room."""
    ask("POST", "colonies", colony_id, "start", as_json=as_json, paused=paused)


@app.command()
@colony.command()
def stop(colony_id: Id, as_json: Json = False) -> None:
    """Stop a colony, and keep its best work so far. `anthill attach` fetches that."""
    ask("POST", "colonies", colony_id, "stop", as_json=as_json)


@colony.command()
def pace(colony_id: Id, seconds: float, as_json: Json = False) -> None:
    """Have it wait before each phase and each new turn. 0 is full speed."""
    ask("PUT", "colonies", colony_id, "pace", as_json=as_json, body={"seconds": seconds})


@colony.command()
def allow(
    colony_id: Id,
    addresses: Annotated[list[str], typer.Argument(help="The new ones, as `anthill colony servers` names them.")],
    as_json: Json = False,
) -> None:
    """Let it send its code to model servers that it was not created for."""
    ask("POST", "colonies", colony_id, "allow", as_json=as_json, body={"addresses": addresses})


@colony.command()
def conflict(
    colony_id: Id,
    text: str,
    task: Annotated[str | None, typer.Option(metavar="TASK_ID", help="By default, the one most tried.")] = None,
    as_json: Json = False,
) -> None:
    """Raise a concern with a council, whose verdict changes a task's next attempts."""
    ask("POST", "colonies", colony_id, "conflict", as_json=as_json, body={"text": text, "task_id": task})


@colony.command()
def step(
    colony_id: Id, unit: Annotated[StepUnit, typer.Option(help="How far to run.")] = "phase", as_json: Json = False
) -> None:
    """Have a held colony run one phase, or the rest of its round."""
    ask("POST", "colonies", colony_id, "step", as_json=as_json, body={"unit": unit})


@colony.command()
def extend(
    colony_id: Id,
    rounds: Annotated[int | None, typer.Option(help="Rounds to add.")] = None,
    tokens: Annotated[int | None, typer.Option(help="Tokens to add.")] = None,
    usd_cents: Annotated[int | None, typer.Option(help="Money to add, in US cents.")] = None,
    hint: Annotated[str | None, typer.Option(help="Guidance for every task.")] = None,
    as_json: Json = False,
) -> None:
    """Add to its limits. One that was stopped, or ran out, continues."""
    body = {"rounds": rounds, "tokens": tokens, "usd_cents": usd_cents, "hint": hint}
    ask("POST", "colonies", colony_id, "extend", as_json=as_json, body=body)


@colony.command()
def intervene(
    colony_id: Id,
    hint: str,
    task: Annotated[str | None, typer.Option(metavar="TASK_ID", help="An open task. By default, all.")] = None,
    as_json: Json = False,
) -> None:
    """Give its ants a hint, which they read at their next turn or step."""
    ask("POST", "colonies", colony_id, "intervene", as_json=as_json, body={"hint": hint, "task_id": task})


@colony.command()
def reuse(
    colony_id: Id,
    goal: str,
    check: Annotated[str | None, typer.Option(help="By default, the old colony's.")] = None,
    setup: Annotated[str | None, typer.Option(help="By default, the old colony's.")] = None,
    max_rounds: Annotated[int | None, typer.Option(help="By default, the old colony's.")] = None,
    priority: Annotated[int | None, typer.Option(help="By default, the old colony's.")] = None,
    history: Annotated[bool, typer.Option(help="Keep its documents, hints and earlier goals.")] = True,
    files: Annotated[bool, typer.Option(help="Begin from its best commit, and not from nothing.")] = True,
    start: Annotated[bool, typer.Option(help="Start it now.")] = True,
    as_json: Json = False,
) -> None:
    """Make a new colony, with another goal, from one that has ended."""
    body = {"task": goal, "check": check, "setup": setup, "max_rounds": max_rounds, "priority": priority}
    choices = {"preserve_history": history, "clear_workspace": not files, "start_immediately": start}
    ask("POST", "colonies", colony_id, "reuse", as_json=as_json, body=body | choices)


@colony.command()
def destroy(
    colony_id: Id, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False, as_json: Json = False
) -> None:
    """Stop it, and remove its log, code and indexes permanently."""
    if not yes:
        typer.confirm(f"Remove colony {colony_id!r}, with its log and code, permanently?", abort=True, err=True)
    ask("DELETE", "colonies", colony_id, as_json=as_json)


@colony.command()
def timeline(
    colony_id: Id,
    types: Annotated[list[str] | None, typer.Option("--type", help="Only such events, as in turn.ended.")] = None,
    limit: Limit = 50,
    offset: Offset = 0,
    as_json: Json = False,
) -> None:
    """List the events in its log, oldest first."""

    def rows(page: Any) -> list[dict[str, Any]]:
        return [event | {"payload": event["payload"] | {"type": None}} for event in page["items"]]

    show = table("seq", "ts", "cause", "type", "payload", rows=rows)
    ask("GET", "colonies", colony_id, "timeline", as_json=as_json, show=show, type=types, limit=limit, offset=offset)


def _add_plain(name: str, method: str, route: tuple[str, ...], about: str) -> None:
    @colony.command(name, help=about)
    def command(colony_id: Id, as_json: Json = False) -> None:
        ask(method, "colonies", colony_id, *route, as_json=as_json, show=facts)


def _add_paged(name: str, route: tuple[str, ...], show: Show, about: str) -> None:
    @colony.command(name, help=about)
    def command(colony_id: Id, limit: Limit = 50, offset: Offset = 0, as_json: Json = False) -> None:
        ask("GET", "colonies", colony_id, *route, as_json=as_json, show=show, limit=limit, offset=offset)


for _name, _plain in _PLAIN.items():
    _add_plain(_name, *_plain)
for _name, _paged in _PAGED.items():
    _add_paged(_name, *_paged)
