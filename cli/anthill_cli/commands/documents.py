"""The commands for a colony's documents, and for its workspace."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import httpx2 as httpx
import typer

from anthill.base.errors import AnthillError
from anthill.base.files import read_within
from anthill.contracts.guardians.browsing import MAX_PAGE, MAX_UPLOAD_BYTES
from anthill.contracts.kernel.documents import MAX_DOCUMENTS, composed
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.documents import read_documents
from anthill_cli.client.env_files import command_settings
from anthill_cli.client.scratch import naming_a_full_disk
from anthill_cli.terminal import printable, say

app = typer.Typer()
documents = typer.Typer(help="Give a colony text, code or PDF files to work from.", no_args_is_help=True)
workspace = typer.Typer(help="List, read, add to and download a colony's files.", no_args_is_help=True)
app.add_typer(documents, name="documents")
app.add_typer(workspace, name="workspace")

Colony = Annotated[str, typer.Argument(help="The colony's id.")]
Commit = Annotated[str, typer.Option(help="A full commit id. By default, the head.", show_default=False)]


@documents.command()
def add(
    colony: Colony,
    files: list[Path],
    name: Annotated[str | None, typer.Option(help="With one file: its name in prompts.")] = None,
    as_json: Json = False,
) -> None:
    """Upload files, before or while the colony runs. Each replaces any document with its name."""
    with reported(as_json):
        contents = read_documents(files, name)
    with _routes(colony, as_json) as call:
        added = []
        for filename, content in contents.items():
            added.append(one := call("POST", "documents", params={"filename": filename}, content=content).json())
            say(f"{'Replaced' if one['replaced'] else 'Added'} {filename}. Passages: {one['passages']}.")
            if one["pages_without_text"]:
                say(f"These pages have no text: {', '.join(map(str, one['pages_without_text']))}.", "yellow")
            if not one["indexed"]:
                say(f"It is kept, and not indexed yet. {one['detail']}", "yellow")
        _show({"items": added}, [], as_json)


@documents.command("list")
def list_documents(colony: Colony, as_json: Json = False) -> None:
    """List each document's id, kind, number of passages and name."""
    with _routes(colony, as_json) as call:
        page = call("GET", "documents", params={"limit": MAX_DOCUMENTS}).json()
        rows = [
            f"{one['document_id']}  {one['kind']:<8}{one['passages']:>6}  {one['filename']}" for one in page["items"]
        ]
        _show(page, rows or ["It has no documents."], as_json)


@documents.command()
def search(
    colony: Colony,
    query: Annotated[str | None, typer.Argument(help="By default, the colony's goal.")] = None,
    task: Annotated[str | None, typer.Option(help="A task's id: what that task would get.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200)] = 5,
    as_json: Json = False,
) -> None:
    """Show the nearest passages, best first. A star marks those that a prompt would get."""
    with _routes(colony, as_json) as call:
        given = {name: value for name, value in {"query": query, "task_id": task, "limit": limit}.items() if value}
        page = call("GET", "documents", "search", params=given).json()
        rows = []
        for one in page["items"]:
            rows.append(f"{'*' if one['shown'] else ' '} {one['similarity']:.2f}  {one['source']}")
            rows.extend(f"        {line}" for line in one["text"].expandtabs(4).split("\n"))
        _show(page, rows or ["It has no documents."], as_json)


@documents.command()
def remove(
    colony: Colony, document: Annotated[str, typer.Argument(help="Its name or id.")], as_json: Json = False
) -> None:
    """Keep a document out of later prompts."""
    with _routes(colony, as_json) as call:
        held = call("GET", "documents", params={"limit": MAX_DOCUMENTS}).json()["items"]
        found = next((one for one in held if composed(document) in (one["filename"], one["document_id"])), None)
        if found is None:
            raise AnthillError(f"Colony {colony} has no document {document}.", "DOCUMENT_NOT_FOUND")
        _show(call("DELETE", "documents", found["document_id"]).json(), [f"Removed {found['filename']}."], as_json)


@workspace.command("list")
def list_files(colony: Colony, commit: Commit = "", as_json: Json = False) -> None:
    """List each file's size in bytes, and its path."""
    with _routes(colony, as_json) as call:
        page = partial(call, "GET", "workspace", "files")
        first = page(params={"commit": commit, "limit": MAX_PAGE}).json()
        items = first["items"]
        for offset in range(MAX_PAGE, first["total"], MAX_PAGE):
            items += page(params={"commit": first["commit"], "limit": MAX_PAGE, "offset": offset}).json()["items"]
        rows = [f"{one['size']:>10}  {one['path']}" for one in items]
        _show({"commit": first["commit"], "items": items}, rows, as_json)


@workspace.command()
def read(colony: Colony, path: str, commit: Commit = "", as_json: Json = False) -> None:
    """Print a text file."""
    with _routes(colony, as_json) as call:
        file = call("GET", "workspace", "file", params={"path": path, "commit": commit}).json()
        if as_json:
            print(json.dumps(file))
        elif file["text"] is None:
            what = "is not UTF-8 text" if file["reason"] == "binary" else "is over 1 MiB"
            raise AnthillError(f"{path} {what}. `anthill workspace archive` has it.")
        elif sys.stdout.isatty():
            _show(file, file["text"].expandtabs(4).removesuffix("\n").split("\n"), as_json)
        else:
            sys.stdout.buffer.write(file["text"].encode())


@workspace.command()
def upload(
    colony: Colony,
    file: Path,
    path: Annotated[str | None, typer.Argument(help="From the root of the tree. By default, the file's name.")] = None,
    as_json: Json = False,
) -> None:
    """Add a file to a colony that has not started, or replace one."""
    with reported(as_json):
        content = read_within(file, MAX_UPLOAD_BYTES)
    with _routes(colony, as_json) as call:
        added = call("POST", "workspace", "upload", params={"path": path or file.name}, content=content).json()
        _show(added, [f"{added['path']} is in commit {added['commit'][:8]}."], as_json)


@workspace.command()
def archive(
    colony: Colony,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, anthill-ID.zip.")] = None,
    commit: Commit = "",
    as_json: Json = False,
) -> None:
    """Save its files as a ZIP. An existing file is never overwritten."""
    with _routes(colony, as_json) as call:
        place = output or Path(f"anthill-{colony}.zip")
        answer = call("GET", "workspace", "archive", params={"commit": commit}, stream=True)
        with closing(answer), naming_a_full_disk(place.parent), place.open("xb") as file:
            try:
                file.writelines(answer.iter_bytes())
            except BaseException as error:  # half an archive must not look whole
                place.unlink()
                if isinstance(error, httpx.TransportError):
                    raise AnthillError("The download was interrupted. Try again.", "SERVICE_DOWN") from None
                raise
        _show({"path": str(place), "size": place.stat().st_size}, [f"Saved {place}."], as_json)


@contextmanager
def _routes(colony: str, as_json: bool) -> Iterator[Callable[..., httpx.Response]]:
    """Calls the routes of one colony."""
    with reported(as_json), open_kernel(command_settings()) as kernel:
        try:
            yield lambda method, *parts, **options: kernel.api(method, "colonies", colony, *parts, **options)
        except UnicodeEncodeError as error:
            raise AnthillError(f"{error.object!r} is not UTF-8. Give it another name.") from None


def _show(answer: dict[str, Any], rows: list[str], as_json: bool) -> None:
    for line in [json.dumps(answer)] if as_json else map(printable, rows):
        print(line)
