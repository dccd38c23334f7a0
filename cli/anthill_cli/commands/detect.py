"""`anthill detect`: the coordination signatures of a colony, or of a log in a file."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from anthill.base.errors import AnthillError
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings

if TYPE_CHECKING:
    from anthill.contracts.kernel.signatures import Fingerprint

app = typer.Typer()


@app.command()
def detect(
    run_or_file: Annotated[str, typer.Argument(help="A colony's id, its JSONL or export, or a swarm lab's JSONL.")],
    partial: Annotated[bool, typer.Option("--partial", help="Read a file that stops before its run's end.")] = False,
    as_json: Json = False,
) -> None:
    """Count the eight signatures of coordination in a run. A file needs no stack."""
    from anthill_cli.follow.fingerprint import show

    with reported(as_json):
        found, last_line = _find(run_or_file, partial=partial)
    show(found, as_json=as_json, last_line=last_line)


def _find(run_or_file: str, *, partial: bool) -> tuple["Fingerprint", int | None]:
    from anthill.contracts.kernel.signatures import Fingerprint
    from anthill.detector.files import scan

    path = Path(run_or_file)
    if path.is_file() or not re.fullmatch(r"[\w-]+", run_or_file):
        return scan(path, partial=partial)
    with open_kernel(command_settings()) as kernel:
        try:
            answer = kernel.api("GET", "colonies", run_or_file, "signatures")
        except AnthillError as error:
            if error.code == "COLONY_NOT_FOUND":
                raise AnthillError(f"There is no file or colony {run_or_file}.", error.code) from None
            raise
    return Fingerprint.model_validate_json(answer.content), None
