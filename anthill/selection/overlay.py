"""The overlay: what a user's folder has besides its commit. It is in every tree, and never in a branch.

It travels as a second commit, whose parent is the source's. That has `Facts` in one file, and the files in one folder.
"""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from anthill.base.wire import Wire
from anthill.selection.wire import PathText

REF, FACTS, FOLDER = "refs/anthill/overlay", "facts.json", "files"
MAX_BYTES, MAX_FILES = 256 * 2**20, 50_000
MAX_FACTS_BYTES = 32 * 2**20
MAX_TAGS, MAX_DISTANCE = 10, 10_000
MAX_SUBJECTS, MAX_SUBJECT_CHARACTERS = 20, 200
REF_NAME = r"^[^\x00-\x20\x7f~^:?*\[\\]{1,200}$"

Kind = Literal["ignored", "submodule", "lfs", "sparse"]
RefName = Annotated[str, StringConstraints(pattern=REF_NAME)]


class Tag(Wire):
    name: RefName
    distance: int = Field(ge=0, le=MAX_DISTANCE)
    """The number of commits since."""
    is_annotated: bool


class Head(Wire):
    """As much of a repository's history as `git describe` needs, and as shows the style of its log."""

    branch: RefName = "main"
    time: int = Field(0, ge=0, lt=2**32)
    """When it was committed."""
    tags: list[Tag] = Field([], max_length=MAX_TAGS)
    """Of several on one commit, git is to prefer the first."""
    subjects: list[Annotated[str, Field(max_length=MAX_SUBJECT_CHARACTERS)]] = Field([], max_length=MAX_SUBJECTS)
    """Of the latest commits that people wrote, newest first."""


class Facts(Wire):
    head: Head | None = None
    """None for a folder that is in no repository."""
    places: dict[PathText, Kind] = {}
    """Files and folders that are not as the commit has them. What is `sparse` is in neither it nor the overlay."""
