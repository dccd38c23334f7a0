"""A colony's bare git repository. It stays outside the sandbox, which only ever gets exported trees."""

import asyncio
import hashlib
import os
import re
import shutil
import signal
import tempfile
import time
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from cachetools import LRUCache

from anthill.base.disks import disk_full, git_is_out_of_space, require_room
from anthill.base.errors import AnthillError, Refusal, TransientError
from anthill.base.git import EMAIL, NAME, isolated_environment
from anthill.contracts.guardians.workspaces import MAX_SOURCE_FILES, check_source_size

REGULAR, EXECUTABLE, LINK = "100644", "100755", "120000"
COPY = "copy"
"""In place of a mode: the content is the path of an earlier file."""
DELETE = "delete"
"""In place of a mode: the path is removed."""
_TEMPORARY = ("tmp*", "objects/*/tmp_*", "fast_import_crash_*")
_MAX_LISTING_BYTES = 512 * MAX_SOURCE_FILES
_CACHE_BYTES, _MAX_CACHED_BLOB, _OVERHEAD = 2**23, 2**20, 100
_OBJECT_ID = re.compile("[0-9a-f]{40}")


class GitError(AnthillError):
    def __init__(self, message: str) -> None:
        super().__init__(message, "GIT_FAILED")


@dataclass(frozen=True)
class Entry:
    mode: str
    blob: str
    size: int

    @property
    def is_file(self) -> bool:
        return self.mode in (REGULAR, EXECUTABLE)


Edit = tuple[str, str, bytes | Entry]
"""A file's path, mode and content. The content is bytes, or an entry whose blob is here already."""
File = Edit | tuple[str, str, tuple[int, Iterable[bytes]]]
"""Here the content may also be a size and an iterable of chunks."""


class ObjectCache:
    """An LRU cache of listings and blobs, by repository and object id. Objects never change, and git is slow to ask."""

    def __init__(self) -> None:
        self.entries = LRUCache[tuple[Path, str], Mapping[str, Entry]](
            2 * MAX_SOURCE_FILES, lambda entries: len(entries) + _OVERHEAD
        )
        self.blobs = LRUCache[tuple[Path, str], bytes](_CACHE_BYTES, lambda content: len(content) + 8 * _OVERHEAD)

    def clear(self) -> None:
        self.entries.clear()
        self.blobs.clear()


class Repository:
    def __init__(self, folder: Path, cache: ObjectCache | None = None, **variables: str) -> None:
        self.folder = folder
        self._cache = cache or ObjectCache()
        self._variables = variables

    async def git(
        self, *arguments: str | Path, stdin: bytes | IO[bytes] = b"", ok: tuple[int, ...] = (0,), **env: str
    ) -> bytes:
        process = await asyncio.create_subprocess_exec(
            "git",
            *arguments,
            stdin=asyncio.subprocess.PIPE if isinstance(stdin, bytes) else stdin,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            env=self._environment(env),
        )
        output, errors = await asyncio.shield(process.communicate(stdin if isinstance(stdin, bytes) else None))
        if process.returncode not in ok:
            raise self._failure(arguments[0], errors, process.returncode)
        return output

    async def stream(
        self,
        *arguments: str,
        config: Mapping[str, str] | None = None,
        stdin: IO[bytes] | None = None,
        ok: tuple[int, ...] = (0,),
        **env: str,
    ) -> AsyncGenerator[bytes]:
        """For a git command with unbounded output: it is killed, with its children, when the caller stops reading."""
        for count, (key, value) in enumerate((config or {}).items()):  # not as arguments, which anyone can see
            env |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
        if not self.folder.exists():
            raise self._failure(arguments[0], b"")
        with tempfile.TemporaryFile(dir=self.folder) as errors:
            process = await asyncio.create_subprocess_exec(
                "git",
                *arguments,
                stdin=stdin or asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env=self._environment(env | {"GIT_CONFIG_COUNT": str(len(config or {}))}),
                start_new_session=True,
            )
            assert process.stdout
            try:
                while chunk := await process.stdout.read(2**16):
                    yield chunk
                await process.wait()
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
                await asyncio.shield(process.communicate())
            if process.returncode not in ok:
                errors.seek(0)
                raise self._failure(arguments[0], errors.read(2**12), process.returncode)

    async def create(self) -> None:
        await self.git("init", "--bare", "--quiet", "--template=")

    @contextmanager
    def quarantine(self) -> Iterator["Repository"]:
        """An empty object store, whose packs move into this repository only if the block raises nothing."""
        with tempfile.TemporaryDirectory(dir=self.folder) as store:
            (packs := Path(store, "pack")).mkdir()
            yield Repository(self.folder, GIT_OBJECT_DIRECTORY=store)
            for file in (*packs.glob("*.pack"), *packs.glob("*.idx")):  # git sees a pack once it has its index
                file.rename(self.folder / "objects/pack" / file.name)

    def sweep(self) -> None:
        """Remove the temporary files that a crash left. Nothing else may be using the repository."""
        for path in (path for name in _TEMPORARY for path in self.folder.glob(name)):
            with suppress(OSError):  # a git that outlived the crash may be done with it
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def mark_foreign(self, commit: str) -> None:
        """Marks a commit from a user's own repository as shallow: its history is not needed, and may be absent."""
        # Append, since this source may yet be refused, and the colony then keeps its earlier one.
        with (self.folder / "shallow").open("a") as shallow:
            shallow.write(f"{commit}\n")

    async def tree_of(self, commit: str) -> str:
        return (await self.git("rev-parse", f"{commit}^{{tree}}")).decode().strip()

    async def listing(self, commit: str, *flags: str) -> list[bytes]:
        # A few trees that name each other can make a listing of any length.
        rows = await first_bytes(self.stream("ls-tree", "-r", "-z", "-l", *flags, commit), _MAX_LISTING_BYTES)
        if len(rows) == _MAX_LISTING_BYTES:
            check_source_size(0, MAX_SOURCE_FILES + 1)
        return rows.split(b"\0")[:-1]

    async def entries(self, commit: str) -> Mapping[str, Entry]:
        if (known := self._cache.entries.get((self.folder, commit))) is not None:
            return known
        found = {}
        for row in await self.listing(commit):
            facts, _, path = row.partition(b"\t")
            mode, _, blob, size = facts.decode().split()
            found[path.decode(errors="replace")] = Entry(mode, blob, int(size) if size.isdigit() else 0)
        self._cache_entries(commit, found)
        return found

    async def read(self, blobs: list[str], limit: int) -> dict[str, bytes]:
        """The blobs that have at most `limit` bytes."""
        known = {blob: self._cache.blobs.get((self.folder, blob)) for blob in blobs}
        found = {blob: content for blob, content in known.items() if content is not None and len(content) <= limit}
        if not (unknown := [blob for blob, content in known.items() if content is None]):
            return found
        sizes = await self.git("cat-file", "--batch-check", stdin=lines(unknown))
        rows = [row.split() for row in sizes.decode().splitlines()]
        wanted = [(row[0], int(row[2])) for row in rows if row[1] == "blob" and int(row[2]) <= limit]
        output = await self.git("cat-file", "--batch", stdin=lines(blob for blob, _ in wanted))
        at = 0
        for blob, size in wanted:
            at = output.index(b"\n", at) + 1
            found[blob] = output[at : at + size]
            self._cache_blob(blob, found[blob])
            at += size + 1
        return found

    async def commit(self, parent: str | None, files: Iterable[File], message: str) -> str:
        """Write `files` over `parent`. No ref moves, and no file touches the disk by its name."""
        require_room(self.folder)  # or each try would leave a broken pack
        with tempfile.TemporaryFile(dir=self.folder) as script:
            await asyncio.to_thread(_write_import, script, parent, files, message)
            return (await self.git("fast-import", "--quiet", stdin=script)).decode().strip()

    async def edit(self, parent: str, files: Sequence[Edit], message: str) -> str:
        """Like `commit`, but also caches the new blobs and listing, since they will be read next."""
        before, commit = await self.entries(parent), await self.commit(parent, files, message)
        written = {}
        for path, mode, content in files:
            if isinstance(content, Entry):
                written[path] = Entry(mode, content.blob, content.size)
            elif mode != DELETE:
                blob = blob_id(content)
                written[path] = Entry(mode, blob, len(content))
                self._cache_blob(blob, content)
        # Only git knows what a new path displaces, and a name that was not UTF-8 stands for another.
        if all(path in before and path in written and "\N{REPLACEMENT CHARACTER}" not in path for path, _, _ in files):
            self._cache_entries(commit, {**before, **written})
        return commit

    async def copy_to(self, other: "Repository", *commits: str) -> None:
        """Copies commits with their ids, the history that is here, and the marks on foreign commits under them."""
        packs = other.folder / "objects/pack/pack"
        await self.git("pack-objects", "--quiet", "--revs", packs, stdin=lines(commits))
        for theirs in await self.foreign_under(*commits):
            other.mark_foreign(theirs)

    async def bundle(self, branch: str, head: str) -> bytes:
        """A git bundle that omits foreign commits, which their sender has. It names HEAD too, for `git clone`."""
        theirs = await self.foreign_under(head)
        # Not `git bundle create`, which refuses a branch that has not moved from the foreign commit.
        header = ["# v2 git bundle", *(f"-{commit} base" for commit in theirs), f"{head} HEAD", f"{head} {branch}"]
        wanted = lines([head, *(f"^{commit}" for commit in theirs)])
        pack = await self.git("pack-objects", "--quiet", "--revs", "--stdout", stdin=wanted)
        return "\n".join([*header, "", ""]).encode() + pack

    async def pack(self, commits: Iterable[str]) -> AsyncGenerator[bytes]:
        """A pack of every object that these commits need, back to the foreign commits."""
        with tempfile.TemporaryFile(dir=self.folder) as wanted:
            wanted.write(lines(commits))
            wanted.seek(0)
            async with aclosing(self.stream("pack-objects", "--quiet", "--revs", "--stdout", stdin=wanted)) as output:
                async for chunk in output:
                    yield chunk

    async def merge_lines(self, versions: Mapping[str, bytes]) -> bytes | None:
        """git's three-way merge of `ours`, `base` and `theirs`; None if they conflict."""
        with tempfile.TemporaryDirectory(dir=self.folder) as private:
            paths = [Path(private, name) for name in ("ours", "base", "theirs")]
            for path in paths:
                path.write_bytes(versions[path.name])
            try:
                return await self.git("merge-file", "-p", *paths)
            except GitError:
                return None

    async def foreign_under(self, *commits: str) -> set[str]:
        shallow = self.folder / "shallow"
        foreign = set(shallow.read_text().split() if shallow.exists() else [])
        return foreign.intersection((await self.git("rev-list", "--stdin", stdin=lines(commits))).decode().split())

    def _cache_entries(self, commit: str, entries: Mapping[str, Entry]) -> None:
        if len(entries) <= MAX_SOURCE_FILES and _OBJECT_ID.fullmatch(commit):  # a ref can move
            self._cache.entries[self.folder, commit] = entries

    def _cache_blob(self, blob: str, content: bytes) -> None:
        if len(content) <= _MAX_CACHED_BLOB:
            self._cache.blobs[self.folder, blob] = content

    def _environment(self, env: dict[str, str]) -> dict[str, str]:
        return isolated_environment() | {"GIT_DIR": str(self.folder)} | self._variables | env

    def _failure(self, command: str | Path, errors: bytes, exit_code: int | None = None) -> AnthillError:
        if not self.folder.exists():
            return Refusal("this colony has no repository")
        if exit_code == -signal.SIGTERM:  # in a shutdown, git may get it before we do
            return TransientError(f"git {command} was ended from outside.", "GIT_INTERRUPTED", 503)
        if git_is_out_of_space(errors.decode(errors="replace")):
            return disk_full(self.folder)
        require_room(self.folder)  # git does not always say why it could not write
        return GitError(f"git {command} failed: {' '.join(errors.decode(errors='replace').split())[:300]}")


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def lines(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\n" for name in names).encode()


async def first_bytes(output: AsyncGenerator[bytes], limit: int) -> bytes:
    kept = bytearray()
    async with aclosing(output):
        async for chunk in output:
            kept += chunk
            if len(kept) >= limit:
                break
    return bytes(kept[:limit])


def _write_import(script: IO[bytes], parent: str | None, files: Iterable[File], message: str) -> None:
    def write(command: str, content: bytes | tuple[int, Iterable[bytes]]) -> None:
        size, pieces = (len(content), [content]) if isinstance(content, bytes) else content
        script.write(f"{command}\ndata {size}\n".encode())
        script.writelines(pieces)
        script.write(b"\n")

    def quoted(path: str | bytes) -> str:
        return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'

    write(f"commit refs/unnamed\nmark :1\ncommitter {NAME} <{EMAIL}> {int(time.time())} +0000", message.encode())
    script.write(f"from {parent}\n".encode() if parent else b"")
    for path, mode, content in files:
        if mode == DELETE:
            script.write(f"D {quoted(path)}\n".encode())
        elif isinstance(content, Entry):
            script.write(f"M {mode} {content.blob} {quoted(path)}\n".encode())
        elif mode == COPY and isinstance(content, bytes):
            script.write(f"C {quoted(content)} {quoted(path)}\n".encode())
        else:
            write(f"M {mode} inline {quoted(path)}", content)
    script.write(b"\nget-mark :1\nreset refs/unnamed\n")
    script.seek(0)
