"""Models of what was taken from a user's folder, and what was left out."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from anthill.base.wire import ObjectId, Wire, example

MAX_LEFT_OUT = 10_000
MAX_UNCOMMITTED = 1000
MAX_INCLUDED = 100

Kind = Literal["secret", "edits", "dependencies", "repository", "name", "large"]
PathText = Annotated[str, StringConstraints(max_length=4096)]
Included = Annotated[list[Annotated[str, StringConstraints(max_length=256)]], Field(max_length=MAX_INCLUDED)]


class LeftOut(Wire):
    path: PathText
    """A folder's path ends with a slash."""
    kind: Kind
    """With `edits`, the colony has the committed version."""
    reason: str = Field(max_length=200)
    """In words. It never quotes the secret."""

    def __str__(self) -> str:
        return f"{self.path} ({self.reason})"


class IgnoreFile(Wire):
    text: str = Field(max_length=2**20)
    """As in a .gitignore."""
    folder: PathText = ""
    """The project's folder that it applies to, with a slash at the end. Empty for all of them."""
    prefix: PathText = ""
    """If it lies above the project: the path from there down to the project, with a slash at the end."""


class Selection(Wire):
    model_config = ConfigDict(extra="forbid")

    include: Included = []
    """Paths, folders or globs to take, although they look like secrets or dependencies."""
    left_out: list[LeftOut] = Field([], max_length=MAX_LEFT_OUT)
    """What the sender left out. The colony's work never touches it."""
    uncommitted: list[PathText] = Field([], max_length=MAX_UNCOMMITTED)
    """Files whose uncommitted changes are in the source: the first 1,000."""
    uncommitted_count: int = Field(0, ge=0, le=2**31)
    """How many there are in all."""
    overlay: list[PathText] = Field([], max_length=MAX_UNCOMMITTED)
    """Ignored files, submodules and LFS files that are sent for the check, and never committed: the first 1,000."""
    ignore_files: list[IgnoreFile] = Field([], max_length=10_000)
    """Ignore rules besides the source's own .gitignore files, the weakest first. No path that they match is added."""


class Source(Wire):
    origin: ObjectId
    left_out: list[LeftOut]


class SourceView(Wire):
    origin: str | None
    """The commit that holds the user's files. Null until the colony has a source."""
    left_out: list[LeftOut]
    """What was left out of the upload, besides ignored files and caches."""
    uncommitted: list[str]
    """Files whose uncommitted changes it got: the first 1,000."""
    uncommitted_count: int


class FolderContents(Wire):
    """A folder that is about to be uploaded."""

    model_config = example(names={"": ["calc.py", ".env"], "tests/": ["test_calc.py"]})

    names: dict[PathText, list[PathText]]
    """The names of its files, by folder. The root is the empty string; any other ends with a slash."""
    ignore_files: list[IgnoreFile] = Field([], max_length=10_000)
    """Its .git/info/exclude, and then its .gitignore files."""
    include: Included = []
    """As in a colony's `selection`."""


class FolderSelection(Wire):
    paths: list[str]
    """The files to put in the archive. Their content is looked at when it arrives."""
    selection: Selection
    """For the request that creates the colony."""
