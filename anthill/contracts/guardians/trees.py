"""Requests and responses of the routes on an agent's tree, which lasts for its conversation.

Each request names the commit that the ant's files are at. The guardians bring the tree to that commit first, so a step
that a crash cut short leaves nothing behind in it.
"""

from typing import Annotated

from pydantic import Field, StringConstraints

from anthill.base.wire import ObjectId, Wire
from anthill.contracts.guardians.checks import Limit

EPOCH_HEADER = "Anthill-Epoch"
"""Each delivery of a turn has a higher number than any before it."""
OFFERED_PATCH = "../earlier.patch"
MAX_COMMAND_CHARACTERS = 100_000

TreePath = Annotated[str, StringConstraints(max_length=4096, pattern=r"^[^\x00]*$")]


class AtCommit(Wire):
    commit: ObjectId


class OpenRequest(AtCommit):
    offered: tuple[ObjectId, ObjectId] | None = None
    """Two commits, whose diff is saved as OFFERED_PATCH."""


class LinesRequest(AtCommit):
    path: TreePath
    """A file or folder of the tree, or a file that a command's result named."""
    first: int = Field(1, ge=1)
    count: int | None = Field(None, ge=1)


class Lines(Wire):
    text: str
    """With LF line ends. For a folder, a line for each entry. With no `count`, it is all of the file."""
    total: int
    """How many lines the whole has."""
    is_folder: bool = False


class GrepRequest(AtCommit):
    pattern: str = Field(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")
    """A regular expression. One that is not valid is searched for as plain text."""
    path: TreePath = ""
    """A file, a folder or a glob, to search only there."""
    ignore_case: bool = False
    context: int = Field(0, ge=0, le=50)


class Matches(Wire):
    text: str
    """As grep -n prints them."""
    is_cut_short: bool


class SaveRequest(AtCommit):
    files: dict[TreePath, str]
    """The new text of each file. A file keeps its encoding, line ends and mode."""


class Changed(AtCommit):
    changes_manifest: bool = False
    """If so, an install should follow."""


class Saved(Changed):
    left_out: list[str] = []
    """The paths that were written and are not in the commit, since git ignores them or they lie beside the tree."""


class CommandRequest(AtCommit):
    command: str = Field(min_length=1, max_length=MAX_COMMAND_CHARACTERS, pattern=r"^[^\x00]*$")
    timeout: float | None = Field(None, gt=0, allow_inf_nan=False)
    """Seconds; never more than a check gets, which is the default."""
    max_characters: int = Field(ge=200, le=200_000)


class CommandResult(Changed):
    exit_code: int
    limit: Limit | None
    """The sandbox limit that stopped it."""
    seconds: float
    output: str
    """Both streams, with no colour codes. If too long, its two ends, and between them the file that has all of it."""
    left_out: list[str] = []
    """A line for each change that could not be committed, with the reason. Ignored files and caches are not listed."""


class InstallRequest(AtCommit):
    since: ObjectId | None = None
    """Nothing is done unless the dependencies differ from this commit's. By default, from the user's."""
