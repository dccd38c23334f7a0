"""Maps the paths that a caller uses, such as /data/workspace/app.py, to real paths in that caller's nest, and back."""

import posixpath
import re
import shlex
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from anthill.base.errors import AnthillError, Refusal
from anthill.base.settings import Settings
from anthill_guardians.callers import Owner

MAX_DEPTH = 32


@dataclass(frozen=True)
class Place:
    shown: str
    """The path as the caller sees it."""
    root: tuple[str, ...]
    """The caller's workspace or memory folder, relative to the folder that holds all nests."""
    inside: tuple[str, ...] = ()

    @property
    def parts(self) -> tuple[str, ...]:
        return self.root + self.inside


class Nests:
    def __init__(self, settings: Settings) -> None:
        self.folder = settings.anthill_home / "nests"
        self._shown = (_normal(settings.workspace_dir), _normal(settings.memory_dir))
        workspace, memory = map(PurePosixPath, self._shown)
        nested = workspace.is_relative_to(memory) or memory.is_relative_to(workspace)
        if nested or not (workspace.is_absolute() and memory.is_absolute()):
            raise AnthillError("WORKSPACE_DIR and MEMORY_DIR must be absolute paths, and neither inside the other.")

    def of(self, owner: Owner) -> "Nest":
        own = (owner.colony_id, owner.cell_id) if owner.colony_id and owner.cell_id else ()
        workspace, memory = self._shown
        return Nest(self.folder, Place(workspace, ("workspace", *own)), Place(memory, ("memory", *own)))


@dataclass(frozen=True)
class Nest:
    folder: Path
    workspace: Place
    memory: Place

    @property
    def roots(self) -> tuple[Place, Place]:
        return self.workspace, self.memory

    @property
    def is_operators(self) -> bool:
        """The operator's nest contains every ant's nest, so its size has no limit."""
        return len(self.workspace.root) == 1

    def find(self, path: str) -> Place:
        shown = PurePosixPath(_normal(path))
        root = next((root for root in self.roots if shown.is_relative_to(root.shown)), None)
        if root is None:
            raise Refusal(
                f"{path[:80]!r} is outside the project and the nest; "
                f"a path in the nest starts with {self.workspace.shown} or {self.memory.shown}"
            )
        inside = shown.relative_to(root.shown).parts
        if len(path) > 1024 or len(inside) > MAX_DEPTH:
            raise Refusal(f"a path may have 1,024 characters, and go {MAX_DEPTH} folders deep")
        if re.search(r"[\x00-\x1f\ud800-\udfff]", path) or any(len(part.encode()) > 255 for part in inside):
            raise Refusal(f"{path[:80]!r} is not a usable file name")
        return Place(str(shown), root.root, inside)

    def real(self, place: Place) -> str:
        """The real path, only for sandboxed commands. The guardians themselves never open a nest's files by path."""
        return str(self.folder.joinpath(*place.parts))

    def translate(self, command: str) -> str:
        """Put the real folders into a shell command, each quoted to suit the place where it stands."""
        real = {root.shown: self.real(root) for root in self.roots}
        names = rf"(?<![\w./~}}-])({'|'.join(map(re.escape, real))})(?![\w.-])"
        quote, escaped = "", -1

        def replace(found: re.Match[str]) -> str:
            nonlocal quote, escaped
            if found[1]:
                return _quoted(real[found[1]], quote)
            if found.start() == escaped:
                return found[0]
            if found[0] == "\\":
                escaped = -1 if quote == "'" else found.end()
            elif quote in ("", found[0]):
                quote = "" if quote else found[0]
            return found[0]

        return re.sub(rf"""{names}|['"\\]""", replace, command)

    def to_shown_paths(self, output: str) -> str:
        """The reverse of `translate`, so that a path that a command prints can be passed to queen."""
        for root in self.roots:
            output = output.replace(self.real(root), root.shown)
        return output


def _normal(path: str) -> str:
    return posixpath.normpath(re.sub("^/+", "/", path))


def _quoted(path: str, within: str) -> str:
    if within == '"':
        return re.sub(r'[$`"\\]', r"\\\g<0>", path)
    return path.replace("'", r"'\''") if within else shlex.quote(path)
