"""Reads and writes the files in and beside a tree. No command runs meanwhile, and no link is followed out."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import StringIO
from pathlib import Path, PurePosixPath

from anthill.base.disks import disk_full, is_out_of_space
from anthill.base.errors import Refusal
from anthill.contracts.guardians.trees import Lines, LinesRequest
from anthill.contracts.guardians.workspaces import MAX_EDITED_FILES, MAX_TEXT_BYTES, safe_path
from anthill.selection.rule import readable
from anthill_guardians.nests.handles import open_entry, open_folder
from anthill_guardians.sandbox.sandbox import Sandbox
from anthill_guardians.texts import as_bytes, as_text

MAX_READ_BYTES = 64 * 2**20
Parts = tuple[str, ...]
"""A path under the job's root, with no link in it. Those in the tree start with "tree"."""


class Files:
    def __init__(self, root: Path, sandbox: Sandbox) -> None:
        self.root = root
        self.tree = root / "tree"
        self._sandbox = sandbox

    def find(self, path: str) -> Parts:
        """Where `path` leads for a command that starts in the tree."""
        named = self.tree / re.sub(r"^\$(TMPDIR|\{TMPDIR\})/", "/tmp/", path)  # where agents are told to keep scratch
        if self._sandbox.has_own_tmp and named.is_relative_to("/tmp") and not named.is_relative_to(self.root):
            named = self.root / named.relative_to("/")
        if not Path(os.path.normpath(named)).is_relative_to(self.root):
            raise Refusal(f"{path[:200]!r} is outside the project; use a path relative to its root, or a command")
        try:
            real, root = named.resolve(), self.root.resolve()
            if real.resolve() != real:  # past a loop, nothing is resolved
                raise RuntimeError
        except RuntimeError:
            raise Refusal(f"{path[:200]!r} goes through a loop of links, or too many") from None
        if not real.is_relative_to(root):
            raise Refusal(
                f"{path[:200]!r} goes through a link that leads out of the project; only a command can follow it"
            )
        return real.relative_to(root).parts

    def shown(self, parts: Parts) -> str:
        return readable("/".join(parts[1:] if parts[:1] == ("tree",) else ("..", *parts))) or "."

    def lines(self, request: LinesRequest) -> Lines | None:
        """None if there is no such file."""
        parts = self.find(request.path)
        with suppress(FileNotFoundError), self._explained(parts):
            is_folder = self.root.joinpath(*parts).is_dir()
            rows = self._entries(parts) if is_folder else StringIO(self._text(parts), newline="\n").readlines()
            text = "".join(rows[request.first - 1 :][: request.count])
            if len(text) > MAX_TEXT_BYTES:
                cause = f"over {MAX_TEXT_BYTES:,} characters of {self.shown(parts)} were asked for"
                raise Refusal(f"{cause}; read fewer lines, or use a command")
            return Lines(text=text, total=len(rows), is_folder=is_folder)
        return None

    def encode(self, texts: Mapping[str, str]) -> dict[Parts, bytes]:
        """The bytes of each file that would change. Raises `Refusal` if any cannot be saved."""
        if len(texts) > MAX_EDITED_FILES:
            raise Refusal(f"an edit may change at most {MAX_EDITED_FILES} files")
        contents = {}
        for path, text in texts.items():
            parts = self.find(path)
            if path.endswith("/") or parts in ((), ("tree",)):
                raise Refusal(f"{path!r} is a folder; name a file in it")
            safe_path("/".join(parts[1:] if parts[0] == "tree" else parts))
            if re.search(r"[\ud800-\udfff]", text):
                raise Refusal(f"{path} has half of a surrogate pair, which UTF-8 cannot hold")
            old = None
            with suppress(FileNotFoundError), self._explained(parts):
                old = self._read(parts)
            if old and as_text(old) is None:
                raise Refusal(f"{path} is binary or UTF-16, so only a command can change it")
            content = as_bytes(text, old or b"", path)
            if len(content) > MAX_TEXT_BYTES or b"\0" in content:
                raise Refusal(f"{path} would not be a text file of at most {MAX_TEXT_BYTES:,} bytes")
            if content != old:
                contents[parts] = content
        return contents

    def write(self, contents: Mapping[Parts, bytes]) -> None:
        for parts, content in contents.items():
            with self._explained(parts), open_folder(self.root, parts[:-1], create=True) as folder:
                with suppress(FileExistsError):
                    os.close(os.open(parts[-1], os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder))
                with (
                    open_entry(folder, parts[-1], os.O_WRONLY | os.O_TRUNC) as fd,
                    os.fdopen(fd, "wb", closefd=False) as file,
                ):
                    file.write(content)
            self._hand_over(parts)

    def discard(self, parts: Parts) -> None:
        if self.root.exists():
            with suppress(OSError, Refusal), open_folder(self.root, parts[:-1]) as folder:
                os.unlink(parts[-1], dir_fd=folder)

    def renew(self, paths: Iterable[str]) -> None:
        """Call it for paths of the tree that have changed."""
        for path in map(PurePosixPath, paths):
            self._hand_over(("tree", *path.parts))
            # Python trusts its cache if the source has the same size and was written in the same second.
            if path.suffix == ".py":
                cache = ("tree", *path.parent.parts, "__pycache__")
                with suppress(OSError, Refusal), open_folder(self.root, cache) as folder:
                    for name in os.listdir(folder):  # noqa: PTH208
                        if name.startswith(f"{path.stem}."):
                            os.unlink(name, dir_fd=folder)

    async def hand_over_all(self) -> None:
        await self._sandbox.hand_over_all(self.root)

    def _hand_over(self, parts: Parts) -> None:
        with suppress(OSError, Refusal), open_folder(self.root, parts[:-1]):  # so none of them is a link
            self._sandbox.hand_over(self.root.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))

    def _entries(self, parts: Parts) -> list[str]:
        with open_folder(self.root, parts) as folder, os.scandir(folder) as entries:
            names = [entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in entries]
        return [readable(name).replace("\n", "\\n") + "\n" for name in sorted(names) if name != ".git/"]

    def _text(self, parts: Parts) -> str:
        if (text := as_text(self._read(parts))) is None:
            raise Refusal(f"{self.shown(parts)} is binary or UTF-16, so only a command can read it")
        return text

    def _read(self, parts: Parts) -> bytes:
        with (
            open_folder(self.root, parts[:-1]) as folder,
            open_entry(folder, parts[-1], os.O_RDONLY) as fd,
            os.fdopen(fd, "rb", closefd=False) as file,
        ):
            if os.fstat(fd).st_size > MAX_READ_BYTES:
                raise Refusal(
                    f"{self.shown(parts)} is over {MAX_READ_BYTES // 2**20} MiB, so only a command can use it"
                )
            return file.read()

    @contextmanager
    def _explained(self, parts: Parts) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except OSError as error:
            if is_out_of_space(error):
                raise disk_full(self.root) from None
            raise Refusal(f"{self.shown(parts)[:200]} cannot be used: {error.strerror}") from None
