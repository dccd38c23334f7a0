"""`anthill webhooks`: lists and resends deliveries, and prints the signing secret."""

import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from anthill.base.errors import AnthillError
from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable, say

if TYPE_CHECKING:
    from anthill.contracts.kernel.webhooks import Delivery

app = typer.Typer()
webhooks = typer.Typer(no_args_is_help=True, help="List and resend webhook deliveries, and print their secret.")
app.add_typer(webhooks, name="webhooks")


@webhooks.command()
def logs(
    colony: Annotated[str | None, typer.Option(help="Only this colony's.")] = None,
    status: Annotated[Literal["pending", "delivered", "failed"] | None, typer.Option(help="Only these.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=200, help="The most to list.")] = 50,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    as_json: Json = False,
) -> None:
    """List deliveries, newest first."""
    from anthill.base.wire import Page
    from anthill.contracts.kernel.webhooks import Delivery

    query = {"colony_id": colony, "status": status, "limit": limit, "offset": offset}
    with reported(as_json), open_kernel(command_settings()) as kernel:
        answer = kernel.api("GET", "webhooks", "logs", params={k: v for k, v in query.items() if v is not None})
    if as_json:
        print(answer.text)
        return
    page = Page[Delivery].model_validate_json(answer.content)
    for delivery in page.items:
        print(printable(_line(delivery)))
    if not page.total:
        say("No deliveries. A colony posts to the webhook_url that it was created with.")
    elif (more := page.total - offset - len(page.items)) > 0:
        say(f"{more} more: use --offset {offset + len(page.items)}.", "dim")


@webhooks.command()
def resend(delivery_id: Annotated[str, typer.Argument(help="As `logs` lists it.")], as_json: Json = False) -> None:
    """Send a delivery again, with the same id and body."""
    with reported(as_json), open_kernel(command_settings()) as kernel:
        answer = kernel.api("POST", "webhooks", "logs", delivery_id, "resend")
    print(answer.text if as_json else f"{answer.json()['delivery_id']} is pending. See `anthill webhooks logs`.")


@webhooks.command()
def secret(
    owner: Annotated[str | None, typer.Option(help="Another owner's, for an admin.")] = None, as_json: Json = False
) -> None:
    """Print the key with which a receiver verifies your colonies' webhooks."""
    with reported(as_json), open_kernel(command_settings()) as kernel:
        answer = kernel.api("GET", "webhooks", "secret", params={"owner": owner} if owner else {})
        if not as_json and answer.json()["secret"] is None:
            raise AnthillError("Webhooks are signed with ANTHILL_WEBHOOK_SECRET. Ask whoever set it.")
    print(answer.text if as_json else answer.json()["secret"])


def _line(delivery: "Delivery") -> str:
    notes = [f"{delivery.attempts} attempt" + "s" * (delivery.attempts != 1)]
    if delivery.history:
        last = delivery.history[-1]
        notes.append(last.error.removesuffix(".") if last.error else f"answered {last.status_code}")
    if delivery.next_attempt_at is not None:
        notes.append(f"next in {max(0, delivery.next_attempt_at - time.time()):.0f} s")
    about = f"{delivery.colony_id}  {delivery.body.type}  {delivery.destination}"
    return f"{delivery.delivery_id}  {delivery.status:<9}  {about}  {'; '.join(notes)}"
