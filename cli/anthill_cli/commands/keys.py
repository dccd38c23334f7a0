"""`anthill keys`: creates, lists and revokes API keys."""

import json
import time
from typing import Annotated

import typer

from anthill.base.wire import Page
from anthill.contracts.kernel.keys import Key, KeyRequest, NewKey, Role
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable, say

app, _keys = typer.Typer(), typer.Typer(no_args_is_help=True)
app.add_typer(
    _keys, name="keys", help="Create, list and revoke API keys. A key replaces the secret, with fewer rights."
)


@_keys.command()
def create(
    name: Annotated[str, typer.Option(help="What it is for.")],
    owner: Annotated[str, typer.Option(help="A person or a team. Keys with the same owner share their colonies.")],
    role: Annotated[Role, typer.Option(help="view reads them, operate also runs them, admin does all.")] = "operate",
    as_json: Json = False,
) -> None:
    """Create a key and print it. It is shown only once."""
    with reported(as_json):
        request = KeyRequest(name=name, owner=owner, role=role)
        with open_kernel(command_settings()) as kernel:
            made = NewKey.model_validate_json(kernel.api("POST", "keys", json=request.model_dump()).content)
            say(f"Made key {made.key_id}. It cannot be shown again. Its holder sets it as LIFE_API_SECRET.", "dim")
            print(made.model_dump_json() if as_json else made.key)


@_keys.command("list")
def list_keys(as_json: Json = False) -> None:
    """List every key, newest first."""
    with reported(as_json), open_kernel(command_settings()) as kernel:
        keys = list[Key]()
        while True:
            answer = kernel.api("GET", "keys", params={"limit": 200, "offset": len(keys)})
            page = Page[Key].model_validate_json(answer.content)
            keys += page.items
            if len(keys) >= page.total:
                break
        if as_json:
            print(json.dumps({"items": [key.model_dump() for key in keys], "total": len(keys)}))
        elif keys:
            _show(keys)
        else:
            say("There are no keys. `anthill keys create` makes one.")


@_keys.command()
def revoke(key_id: Annotated[str, typer.Argument(help="From `anthill keys list`.")], as_json: Json = False) -> None:
    """Revoke a key, and end its streams and dashboard sessions. Its owner's colonies continue."""
    with reported(as_json), open_kernel(command_settings()) as kernel:
        kernel.api("DELETE", "keys", key_id)
        say("If it has read a webhook secret, that has changed: `anthill webhooks secret` prints the new one.", "dim")
        print(json.dumps({"key_id": key_id, "status": "revoked"}) if as_json else f"Revoked key {key_id}.")


def _show(keys: list[Key]) -> None:
    width = max(len("Owner"), *(len(key.owner) for key in keys))
    print(f"{'Id':16}  {'Role':7}  {'Owner':{width}}  {'Made':10}  Name")
    for key in keys:
        made = time.strftime("%Y-%m-%d", time.localtime(key.created_at))
        print(f"{key.key_id}  {key.role:7}  {key.owner:{width}}  {made}  {printable(key.name)}")
