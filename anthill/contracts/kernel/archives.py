"""The layout and limits of export and backup files, and the responses of the import and restore routes."""

from typing import Literal

from anthill.base.formats import Stored
from anthill.base.wire import ColonyId, Wire
from anthill.contracts.kernel.colonies import Status

MANIFEST, STACK_DATA = "anthill.json", "stack.json"
Kind = Literal["export", "backup"]
Part = Literal["colony.json", "events.jsonl", "bodies.jsonl", "objects.pack"]

MAX_FILE_BYTES: dict[Kind, int] = {"export": 3 * 2**30, "backup": 64 * 2**30}
"""The limit on the file, and also on its uncompressed size."""
MAX_COLONIES = 20_000
MAX_LOG_BYTES = 512 * 2**20
"""The limit on an export's events and bodies, which Redis keeps in memory. A backup's have fitted there before."""
MAX_RECORD_BYTES = 64 * 2**20
"""The limit on one line, or one JSON member."""
MAX_EVENTS = 1_000_000


def member(colony_id: str, part: Part) -> str:
    return f"colonies/{colony_id}/{part}"


class Manifest(Stored):
    kind: Kind
    created_at: float
    colonies: list[ColonyId]
    """The colonies that are complete in the file, oldest first."""
    left_out: dict[ColonyId, str] = {}
    """The colonies that could not be read, and why."""
    warnings: list[str] = []
    """What in the file is over a limit, and so will be refused by an import or a restore."""


class Imported(Wire):
    colony_id: str
    """The colony's id on this stack."""
    source_id: str
    """Its id in the file."""
    status: Status
    """A colony that was queued or running is `stopped`."""


class RestoredColony(Wire):
    colony_id: str
    """The colony's id on this stack, which is a new one if the old id was taken."""
    source_id: str
    """Its id in the backup."""
    outcome: Literal["restored", "present", "failed"]
    """A colony that was `present` already is left unchanged."""
    detail: str = ""
    """Why it failed, or what else there is to know."""


class Restored(Wire):
    colonies: list[RestoredColony]
    """Every colony that the backup names."""
    added: dict[str, int]
    """How many `skills`, `prompts`, `keys`, `backends` and `tiers` were new here."""
    problems: list[str]
    """Each prompt, back end or tier that could not be added, and why; and each back end that needs its key."""
