"""Exports and backups: how their files are laid out, their limits, and what the routes that take them answer."""

from typing import Literal

from anthill.base.formats import Stored
from anthill.base.wire import ColonyId, Wire
from anthill.contracts.kernel.colonies import Status

MANIFEST, STACK_DATA = "anthill.json", "stack.json"
Kind = Literal["export", "backup"]
Part = Literal["colony.json", "events.jsonl", "bodies.jsonl", "objects.pack"]

MAX_FILE_BYTES: dict[Kind, int] = {"export": 3 * 2**30, "backup": 64 * 2**30}
"""Of the file, and also of what it expands to."""
MAX_COLONIES = 20_000
MAX_LOG_BYTES = 512 * 2**20
"""An export's events and bodies together, all of which Redis keeps in memory. A backup's were there once already."""
MAX_RECORD_BYTES = 64 * 2**20
"""One line, or one JSON member."""
MAX_EVENTS = 1_000_000


def member(colony_id: str, part: Part) -> str:
    return f"colonies/{colony_id}/{part}"


class Manifest(Stored):
    kind: Kind
    created_at: float
    colonies: list[ColonyId]
    """Those that are in the file whole, oldest first."""
    left_out: dict[ColonyId, str] = {}
    """Those that could not be read, and why."""
    warnings: list[str] = []
    """What in it is past a limit, and so will be refused on the way back."""


class Imported(Wire):
    colony_id: str
    """Its id here."""
    source_id: str
    """Its id in the file."""
    status: Status
    """One that was queued or at work is `stopped`."""


class RestoredColony(Wire):
    colony_id: str
    """Its id here, which is a new one if another colony had its own."""
    source_id: str
    """Its id in the backup."""
    outcome: Literal["restored", "present", "failed"]
    """One that was `present` already has been left as it is."""
    detail: str = ""
    """Why it failed, or what else there is to know."""


class Restored(Wire):
    colonies: list[RestoredColony]
    """Each one that the backup names."""
    added: dict[str, int]
    """How many `skills`, `prompts`, `keys`, `backends` and `tiers` were new here."""
    problems: list[str]
    """Each prompt, back end or tier that could not be added, and why; and each back end that needs its key."""
