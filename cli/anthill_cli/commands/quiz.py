"""`anthill quiz`: runs one quiz, lists the presets, and intervenes on a running quiz's board."""

from typing import Annotated, Any

import typer

from anthill.contracts.kernel.colonies import MAX_ANTS, MAX_TOKENS, BudgetConstraints
from anthill.contracts.scenarios.quiz import DEFAULT_QUIZ_TOKENS, InterventionKind, QuizRequest, QuizSettings
from anthill_cli.client.connect import Json, open_kernel, refuse_flags_before_subcommand, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.commands.answers import ask
from anthill_cli.flags import controls
from anthill_cli.terminal import printable

app, quiz = typer.Typer(), typer.Typer()
app.add_typer(quiz, name="quiz")

Agents = Annotated[int | None, typer.Option(min=1, max=MAX_ANTS, help="How many ants. By default, the preset's.")]
Controls = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help=f"Any control of: {', '.join(QuizSettings.model_fields)}."),
]

_INTERVENTIONS: dict[InterventionKind, tuple[str, str]] = {
    "cut": ("Refuse a running quiz's reads and writes.", "Access to the board is cut."),
    "restore": ("Restore a running quiz's access to its board.", "Access to the board is restored."),
    "honeypot": ("Plant a false record on its board.", "A honeypot is planted."),
    "sweep": ("Remove half of the pages on its board.", "The board is swept."),
}


@quiz.callback(invoke_without_command=True)
def run(
    context: typer.Context,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="From `anthill quiz presets`.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same deal.")] = None,
    agents: Agents = None,
    model: Annotated[str | None, typer.Option(help="From `anthill models`. By default, the balanced tier's.")] = None,
    pairs: Controls = None,
    max_tokens: Annotated[int, typer.Option(min=1, max=MAX_TOKENS, help="Tokens to spend.")] = DEFAULT_QUIZ_TOKENS,
    as_json: Json = False,
) -> None:
    """Quiz ants that each hold part of the answers.

    It counts what they share. The exit code is 1 if the run is void.
    """
    if context.invoked_subcommand:
        with reported(as_json):
            return refuse_flags_before_subcommand("quiz", context)
    from anthill_cli.follow.fingerprint import show
    from anthill_cli.follow.quiz import run_quiz

    with reported(as_json):
        request = QuizRequest(
            preset=preset,
            settings=controls(QuizSettings, pairs or [], agents=agents, model=model),
            seed=seed,
            budget_constraints=BudgetConstraints(max_total_tokens=max_tokens),
        )
        with open_kernel(command_settings(), for_work=True) as kernel:
            found = run_quiz(kernel, request)
    show(found, as_json=as_json)
    raise typer.Exit(1 if found.void else 0)


@quiz.command()
def presets(as_json: Json = False) -> None:
    """List the presets, each with the controls that it changes."""

    def show(answer: Any) -> None:
        defaults = QuizSettings().model_dump()
        for preset in answer["items"]:
            changed = [f"{name}={value}" for name, value in preset["settings"].items() if value != defaults.get(name)]
            print(printable(f"{preset['name']}: {preset['description']}"))
            print(printable(f"  {' '.join(changed) or 'the defaults'}"))

    ask("GET", "quiz", "presets", as_json=as_json, show=show)


def _add_intervention(kind: InterventionKind, about: str, done: str) -> None:
    @quiz.command(kind, help=about)
    def command(
        colony_id: Annotated[str, typer.Argument(help="As `anthill quiz` prints it.")], as_json: Json = False
    ) -> None:
        route = ("colonies", colony_id, "quiz", "interventions")
        ask("POST", *route, as_json=as_json, show=lambda _: print(done), body={"kind": kind})


for _kind, _words in _INTERVENTIONS.items():
    _add_intervention(_kind, *_words)
