"""The commands that save colonies to a file, and bring them back: export, import, backup and restore."""

import json
import os
import stat
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Annotated, Any

import httpx2 as httpx
import typer

from anthill.base.errors import AnthillError
from anthill.base.files import require_within
from anthill.contracts.kernel.archives import MAX_FILE_BYTES, Kind
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.client.scratch import naming_a_full_disk
from anthill_cli.terminal import printable, say

app = typer.Typer()
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


@app.command()
def export(
    colony_id: str,
    file: Annotated[Path | None, typer.Argument(help="By default, COLONY_ID.anthill.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Save one colony to a file. It holds the log, commits and spend, and `anthill import` reads it."""
    with reported(as_json):
        saved = _download(file or Path(f"{colony_id}.anthill"), "colonies", colony_id, "export", force=force)
        print(json.dumps(saved) if as_json else printable(f"Saved colony {colony_id} to {saved['file']}."))
    _exit_after_saving(saved)


@app.command("import")
def import_(
    file: Path,
    new_id: Annotated[str | None, typer.Option("--id", help="Its id here. By default, the one that it had.")] = None,
    as_json: Json = False,
) -> None:
    """Load an exported colony. It does nothing until it is started, extended or reused."""
    with reported(as_json):
        imported = _upload(file, "export", "colonies", "import", query={} if new_id is None else {"new_id": new_id})
        print(json.dumps(imported) if as_json else f"Imported colony {imported['colony_id']} ({imported['status']}).")


@app.command()
def backup(file: Path, force: Force = False, as_json: Json = False) -> None:
    """Save every colony and the stack's own data to a file. Colonies may be running."""
    with reported(as_json):
        saved = _download(file, "admin", "backup", force=force)
        print(json.dumps(saved) if as_json else printable(f"Saved to {file}. Colonies: {len(saved['colonies'])}."))
    _exit_after_saving(saved)


@app.command()
def restore(file: Path, as_json: Json = False) -> None:
    """Add what a backup has and this stack lacks. Nothing here is overwritten."""
    with reported(as_json):
        report = _upload(file, "backup", "admin", "restore", query={})
    outcomes = Counter(colony["outcome"] for colony in report["colonies"])
    if as_json:
        print(json.dumps(report))
    else:
        for colony in report["colonies"]:
            print(printable(f"{colony['outcome']:<9} {colony['colony_id']}  {colony['detail']}").rstrip())
        added = {"colonies": outcomes["restored"], **report["added"]}
        print(f"Added {', '.join(f'{kind}: {count}' for kind, count in added.items())}.")
        for problem in report["problems"]:
            say(f"anthill: not added: {problem}", "red")
    raise typer.Exit(bool(outcomes["failed"] or report["problems"]))


def _exit_after_saving(saved: dict[str, Any]) -> None:
    for colony_id, why in saved["left_out"].items():
        say(f"anthill: colony {colony_id} is not in the backup: {why}", "red")
    for warning in saved["warnings"]:
        say(f"anthill: too large to bring back: {warning}", "red")
    raise typer.Exit(bool(saved["left_out"] or saved["warnings"]))


def _download(file: Path, *route: str, force: bool) -> dict[str, Any]:
    """Writes the file atomically, readable only by its owner."""
    if file.exists() and not (force and file.is_file()):
        raise AnthillError(f"{file} exists. Name another file{', or add --force' * file.is_file()}.", "FILE_EXISTS")
    if not file.parent.is_dir():
        raise AnthillError(f"There is no folder {file.parent}.")
    with (
        naming_a_full_disk(file.parent),
        tempfile.TemporaryDirectory(dir=file.parent, prefix=".anthill-") as beside,
        open(part := Path(beside, "part"), "w+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as saving,
        open_kernel(command_settings()) as kernel,
        closing(kernel.api("GET", *route, stream=True)) as response,
    ):
        manifest = _receive(response, saving)
        os.fsync(saving.fileno())
        part.replace(file)
    return {"file": str(file), "bytes": file.stat().st_size, **manifest}


def _receive(response: httpx.Response, file: IO[bytes]) -> Any:
    from zipfile import BadZipFile, ZipFile

    try:
        file.writelines(response.iter_bytes())
        file.flush()
        with ZipFile(file) as archive:
            return json.loads(archive.read("anthill.json"))
    except (httpx.TransportError, BadZipFile):
        cause = "The download was cut short, so nothing was saved."
        raise AnthillError(f"{cause} The kernel's log says why.", "SERVICE_DOWN") from None


class _Chunks:
    """Reads the file from the start each time, since a request may be sent again."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(lambda: self._file.read(2**20), b"")


def _upload(file: Path, kind: Kind, *route: str, query: dict[str, str]) -> Any:
    if not stat.S_ISREG((facts := file.stat()).st_mode):  # a pipe cannot be sent again, and a device may never end
        raise AnthillError(f"{file} is not a regular file. Save the {kind} to one, and name that.")
    require_within(file, facts.st_size, MAX_FILE_BYTES[kind])
    with file.open("rb") as source, open_kernel(command_settings()) as kernel:
        headers, no_timeout = {"Content-Type": "application/zip"}, httpx.Timeout(None, connect=5)
        return kernel.api(
            "POST", *route, content=_Chunks(source), params=query, headers=headers, timeout=no_timeout
        ).json()
