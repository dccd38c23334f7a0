"""Serialises events as JSON lines for a download, without the toolchain and the webhook's URL."""

from anthill.events import Event
from anthill.events.colony import ColonyCreated


def portable(created: ColonyCreated) -> ColonyCreated:
    """Without what belongs to one machine, or may hold a token."""
    request = created.request.model_copy(update={"toolchain": None, "webhook_url": None})
    return created.model_copy(update={"request": request})


def event_line(event: Event) -> bytes:
    if isinstance(event.payload, ColonyCreated):
        event = event.model_copy(update={"payload": portable(event.payload)})
    return f"{event.model_dump_json()}\n".encode()
