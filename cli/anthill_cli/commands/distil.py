"""The commands that turn verified turns into an adapter. Their slow imports wait until one is run."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer

from anthill.base.errors import AnthillError
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.commands.answers import ask, facts
from anthill_cli.embedded.home import Home
from anthill_cli.terminal import say

app, _distil = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(
    _distil, name="distil", help="Train a LoRA adapter on verified turns. It is used only if it beats its base."
)

Where = Annotated[Path, typer.Argument(metavar="FOLDER", help="It holds the data set, the adapter and the report.")]
_EXTRA = ("torch", "transformers", "peft", "mlflow", "sqlalchemy", "alembic")


@_distil.command()
def export(
    where: Where,
    caste: Annotated[Literal["coder", "council", "synthesizer"], typer.Option(help="Whose turns.")] = "coder",
    held_out: Annotated[float, typer.Option(min=0, max=0.9, help="The share of the tasks to keep for the gate.")] = 0.3,
    as_json: Json = False,
) -> None:
    """Write the turns that proved good as a chat data set, without duplicates and split by task."""
    from anthill_cli.experiments.distil.examples import count_tasks, split
    from anthill_cli.experiments.distil.export import find_conversations, find_turns
    from anthill_cli.experiments.distil.folder import Folder
    from anthill_cli.experiments.distil.gate import FEWEST_TASKS

    with reported(as_json=False):
        if not held_out >= 0:
            raise AnthillError("--held-out is not valid: it must be a number.")
        (folder := Folder(where)).require_empty()
        with open_kernel(command_settings()) as kernel:
            found = find_turns(kernel, caste)
            conversations = find_conversations(kernel) if caste == "coder" else []
        if not (found or conversations):
            wanted = "merged in a verified colony" if caste == "coder" else "led to a verdict that measured well"
            raise AnthillError(f"No turn of the {caste} has {wanted}.", "TOO_LITTLE_DATA")
        folder.keep_data(data := split(found, held_out), conversations)
    counts = {"duplicates": len(found) - len(data.train) - len(data.held_out), "conversations": len(conversations)}
    for name, examples in (("train", data.train), ("held_out", data.held_out)):
        counts |= {f"{name}_turns": len(examples), f"{name}_tasks": count_tasks(examples)}
    print(json.dumps(counts)) if as_json else facts(counts)
    if conversations:
        say(f"Agents' conversations are in {folder.conversations_file}. `distil train` uses only quick turns.")
    if counts["held_out_tasks"] < FEWEST_TASKS:
        say(f"That is too little to train on: the gate needs {FEWEST_TASKS} held-out tasks.", "yellow")


@_distil.command()
def train(
    where: Where,
    base: Annotated[str, typer.Option(help="A chat model: its name on Hugging Face, or its folder.")],
    rank: Annotated[int, typer.Option(min=1, max=256)] = 16,
    epochs: Annotated[int, typer.Option(min=1, max=100)] = 2,
    learning_rate: Annotated[float, typer.Option(min=1e-8, max=1)] = 2e-4,
    max_length: Annotated[int, typer.Option(min=16, max=131_072, help="A turn with more tokens is left out.")] = 2048,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    as_json: Json = False,
) -> None:
    """Train an adapter on the data set's replies, and track the run in MLflow."""
    from anthill_cli.experiments.distil.folder import Folder, Training
    from anthill_cli.experiments.distil.gate import require_enough

    with reported(as_json=False):
        _require_extra()
        folder, home = Folder(where), Home(command_settings().anthill_home)
        require_enough(folder.data().held_out)
        if not learning_rate > 0:
            raise AnthillError("--learning-rate is not valid: it must be a number.")
        from anthill_cli.experiments.distil import pipeline

        base = str(Path(base).resolve()) if Path(base).is_dir() else base
        training = Training(
            base=base, rank=rank, epochs=epochs, learning_rate=learning_rate, max_length=max_length, seed=seed
        )
        made = {"adapter": str(folder.adapter), "run_id": pipeline.train(folder, training, home).run_id}
    print(json.dumps(made)) if as_json else facts(made)


@_distil.command()
def evaluate(where: Where, as_json: Json = False) -> None:
    """Compare the adapter with its base on the held-out tasks. The exit code is 0 only if it beats the base."""
    from anthill_cli.experiments.distil.folder import Folder

    with reported(as_json=False):
        _require_extra()
        settings, folder = command_settings(), Folder(where)
        folder.trained()
        from anthill_cli.experiments.distil import pipeline

        with open_kernel(settings, for_work=True) as kernel:
            report = pipeline.evaluate(folder, kernel, Home(settings.anthill_home))
    if as_json:
        print(report.model_dump_json(ensure_ascii=True))
    else:
        for name, scores in (("base", report.base), ("adapter", report.adapter)):
            passed = sum(answer.passed for answer in scores.answers)
            print(f"{name:<7}  passed {passed} of {len(scores.answers)} turns  held-out loss {scores.loss:.3f}")
        print(report.reason)
    raise typer.Exit(0 if report.beats_base else 1)


@_distil.command()
def register(
    where: Where,
    backend: Annotated[str, typer.Option(help="The back end that serves the adapter.")],
    model: Annotated[str, typer.Option(help="The adapter's name there.")],
    as_json: Json = False,
) -> None:
    """Send the caste's turns to the adapter, if it beat its base."""
    from anthill.contracts.kernel.backends import ConnectionReport, TierRequest
    from anthill_cli.experiments.distil.folder import Folder

    with reported(as_json=False):
        report, choice = Folder(where).report(), TierRequest(backend=backend, model=model)
        if not report.beats_base:
            raise AnthillError(f"It is not registered. {report.reason}")
        with open_kernel(command_settings()) as kernel:
            answer = kernel.api("POST", "backends", backend, "test", json={"model": choice.model})
            if not (tried := ConnectionReport.model_validate_json(answer.content)).ok:
                faults = " ".join(f"{one.detail} {one.fix}" for one in tried.findings if one.status == "fault")
                raise AnthillError(f"It is not registered. {faults}")
            routing = kernel.api("PUT", "castes", report.caste, "model", json=choice.model_dump()).text
    undo = f"`anthill distil unregister {report.caste}` undoes that."
    print(routing) if as_json else say(f"The {report.caste}'s turns now go to {model} on {backend}. {undo}")


@_distil.command()
def unregister(caste: str, as_json: Json = False) -> None:
    """Send a caste's turns to its tier again."""
    ask("DELETE", "castes", caste, "model", as_json=as_json, show=lambda _: say(f"The {caste} has its tier again."))


def _require_extra() -> None:
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        fix = 'In Anthill\'s folder, run: pip install -c constraints.txt ".[distil]"'
        raise AnthillError(f"This needs the distil extra, and {missing[0]} is not installed. {fix}")
