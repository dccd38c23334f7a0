"""The typed diff of two commits, which the guard, approvals and views all read."""

from typing import Literal

from anthill.base.wire import ObjectId, Wire

MAX_DIFF_TEXT_BYTES = 64 * 2**20
"""Files past this much text in one diff count as binary."""

ChangeKind = Literal["add", "change", "delete", "rename", "mode", "link", "binary"]


class Version(Wire):
    """What is at a path in one commit."""

    type: Literal["text", "binary", "link", "submodule"] = "text"
    """A file that is too large to read counts as binary."""
    blob: ObjectId
    is_executable: bool = False
    text: str = ""
    """A text file's content with LF line ends, or a link's target."""


class FileDiff(Wire):
    """One path that differs. A rename is two of these, so that no reader can overlook either path."""

    path: str
    old: Version | None
    new: Version | None
    renamed_from: str | None = None
    renamed_to: str | None = None

    @property
    def kind(self) -> ChangeKind:
        if self.renamed_from or self.renamed_to:
            return "rename"
        if self.new is None:
            return "delete"
        if self.new.type in ("link", "submodule"):
            return "link"
        if self.old and (self.old.type, self.old.blob) == (self.new.type, self.new.blob):
            return "mode"
        return "binary" if self.new.type == "binary" else "change" if self.old else "add"

    @property
    def old_text(self) -> str:
        """Empty unless it was a text file."""
        return self.old.text if self.old and self.old.type == "text" else ""

    @property
    def new_text(self) -> str:
        """Empty unless it is a text file."""
        return self.new.text if self.new and self.new.type == "text" else ""


class Diff(Wire):
    files: list[FileDiff]
    """In the order of their paths."""
