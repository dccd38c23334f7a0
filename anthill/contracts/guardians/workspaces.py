"""Requests and responses of the guardians' workspace, file and command routes.

A workspace is one colony's git objects and environment.
"""

import re
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from anthill.base.errors import AnthillError, Refusal
from anthill.base.wire import ColonyId, ObjectId, Wire
from anthill.contracts.guardians.backing import BackingService
from anthill.contracts.guardians.checks import Limit
from anthill.contracts.guardians.diffs import ChangeKind

MAX_SOURCE_BYTES = 512 * 2**20
MAX_SOURCE_FILES = 100_000
MAX_PACK_BYTES = 2 * 2**30
"""What the git objects of one upload may expand to."""
MAX_PACK_OBJECTS = 1_000_000
MAX_INTAKE_SECONDS = 300
MAX_TEXT_BYTES = 2**20
MAX_EDITED_FILES = 64

NestPath = Annotated[str, StringConstraints(max_length=1024, pattern=r"^[^\x00]*$")]
CommitMessage = Annotated[str, StringConstraints(max_length=100_000, pattern=r"^[^\x00]*$")]
_Identity = Annotated[str, StringConstraints(strip_whitespace=True, max_length=254, pattern=r"^[^\x00-\x1f\x7f<>]*$")]


def check_source_size(size: int, files: int) -> None:
    if size > MAX_SOURCE_BYTES or files > MAX_SOURCE_FILES:
        cause = f"The source is over the limit of {MAX_SOURCE_BYTES // 2**20} MiB or {MAX_SOURCE_FILES:,} files."
        raise AnthillError(f"{cause} Leave data and build output out, with .gitignore.", "TOO_LARGE", 413)


def safe_path(path: str) -> str:
    """Return `path` if it names a place inside a tree."""
    parts = path.split("/")
    if any(part in ("", ".", "..") or part.lower() == ".git" for part in parts) or re.match(r"~|[A-Za-z]:/", path):
        raise Refusal(f"{path!r} is outside the project; use a path relative to its root")
    if re.search(r"[\x00-\x1f\ud800-\udfff]", path) or len(path) > 1024 or any(len(part) > 255 for part in parts):
        raise Refusal(f"{path[:80]!r} is not a usable file name")
    return path


class Toolchain(Wire):
    variables: dict[str, str] = Field(default_factory=dict, max_length=200)
    """Environment variables for commands, PATH among them."""
    readable: list[str] = Field(default_factory=list, max_length=1000)
    """Absolute paths that commands may read."""
    links: dict[str, str] = Field(default_factory=dict, max_length=10_000)
    """Installed dependencies, such as node_modules: where they appear in a tree, and where they really are.

    A relative target is a folder of the tree.
    """
    import_roots: list[str] = Field(default_factory=list, max_length=200)
    """Folders of the tree that Python must import from, ahead of any installed copy."""
    origin: str | None = None
    """The folder in which the dependencies were installed. Whatever points into it is pointed at the tree instead."""
    environments: list[str] = Field(default_factory=list, max_length=1000)
    """Python environments, whose editable installs may point into `origin`."""
    copies: list[str] = Field(default_factory=list, max_length=50)
    """Packages in a node_modules of which each tree gets a copy, and not a link."""


class Preparation(Wire):
    commit: ObjectId
    setup: str | None
    toolchain: Toolchain | None
    setup_is_from_file: bool = False
    """The project's anthill.yaml gave it, and no user did."""
    services: list[BackingService] = []
    check: str = ""
    """Tells which folders of a monorepo need their dependencies."""


class Commit(Wire):
    commit: ObjectId


class CopyRequest(Commit):
    colony_id: ColonyId
    """The colony that has the commit."""
    origin: ObjectId | None = None
    """It is copied too. A new project's is no ancestor of its result."""


class Author(Wire):
    name: _Identity = Field(min_length=1)
    email: _Identity


class SquashRequest(Wire):
    base: ObjectId
    head: ObjectId
    message: CommitMessage
    author: Author | None
    time: int


class Subjects(Wire):
    subjects: list[str]
    """Of the latest commits in the user's repository, newest first."""


class History(Wire):
    commits: list[ObjectId]
    foreign: list[ObjectId] = []
    """Those commits or their ancestors that came from a user's own repository, and whose parents are not here."""
    overlay: ObjectId | None = None
    """The one of `commits` that holds what the user's folder has besides its commit."""


class AdoptRequest(Wire):
    colony_id: ColonyId
    """The workspace that is taken over."""


class Listing(Wire):
    blobs: dict[str, ObjectId]
    """Every regular file's blob, by path."""


class Links(Wire):
    targets: dict[str, str]
    """Every symbolic link's target, by path."""


class TextsRequest(Wire):
    blobs: list[ObjectId]


class Texts(Wire):
    texts: dict[ObjectId, str]
    """By blob, with LF line ends. Blobs that are too large or binary are left out."""


class Proposal(Wire):
    files: dict[str, str]
    """The new text of each changed file."""


class CommitRequest(Proposal):
    parent: ObjectId
    message: str


class MergeRequest(Wire):
    head: ObjectId
    base: ObjectId
    candidate: ObjectId
    message: str
    only: list[str] | None = None
    """Take just the changes to these paths."""


class MergeResult(Wire):
    commit: ObjectId | None
    """`head` with the changes from `base` to `candidate`, unless they conflict."""
    conflicts: list[str] = []


class FileChange(Wire):
    path: str
    added: int
    removed: int
    kind: ChangeKind = Field("change", exclude_if=lambda kind: kind == "change")
    """Left out for a change to a file's text."""
    renamed_from: str | None = Field(None, exclude_if=lambda path: path is None)
    """The old path of a renamed file."""

    @property
    def in_a_line(self) -> str:
        notes = {"delete": "deleted", "rename": f"was {self.renamed_from}", "add": "", "change": ""}
        note = notes.get(self.kind, self.kind)
        return f"{self.path} +{self.added} -{self.removed}" + f" ({note})" * bool(note)


class DiffStat(Wire):
    changes: list[FileChange]


class ReadRequest(Wire):
    path: str


class PathRequest(Wire):
    path: NestPath
    """Under /data/workspace or /data/memory."""


class WriteRequest(PathRequest):
    content: str


class Changed(Wire):
    status: Literal["ok", "deleted"] = "ok"
    path: str


class Written(Changed):
    bytes: int
    """Characters, as Ant Colony counts them."""


class FolderEntry(Wire):
    name: str
    type: Literal["dir", "file"]
    size: int | None
    """Null for anything but a regular file."""


class FolderListing(Wire):
    status: Literal["ok"] = "ok"
    entries: list[FolderEntry]
    truncated: bool = False


class SearchRequest(Wire):
    text: str = Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")


class Content(Wire):
    status: Literal["ok"] = "ok"
    content: str


class ExecRequest(Wire):
    cmd: str = Field(min_length=1, max_length=4000, pattern=r"^[^\x00]*$")
    cwd: NestPath | None = None
    """A folder in the caller's nest. By default, its workspace."""
    timeout: float | None = Field(None, gt=0, allow_inf_nan=False)
    """Seconds; never more than ANTKING_TIMEOUT, which is the default."""


class ExecResult(Wire):
    status: Literal["ok", "error", "timeout"]
    exit_code: int
    stdout: str
    stderr: str
    limit: Limit | None = None
    """The sandbox limit that stopped it."""
