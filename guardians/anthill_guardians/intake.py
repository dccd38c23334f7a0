"""Validates and imports uploads: a source (a git bundle or a tar archive), or an exported colony's commits."""

import asyncio
import tempfile
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from typing import IO

from anthill.base.disks import disk_full, is_out_of_space, require_room
from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import (
    MAX_INTAKE_SECONDS,
    MAX_PACK_BYTES,
    MAX_SOURCE_BYTES,
    History,
    check_source_size,
)
from anthill.selection.head import SUBJECTS_LOG, subjects_in
from anthill.selection.overlay import REF as OVERLAY_REF
from anthill.selection.overlay import Head
from anthill.selection.rule import Rule
from anthill_guardians import packs, tars
from anthill_guardians.checkouts.overlay import keep_overlay, overlay_for, read_overlay
from anthill_guardians.repository import Repository, first_bytes, lines

_MAX_BUNDLE_HEADER_BYTES = 4 * 2**20
_SINGLE_THREAD = {"pack.threads": "1"}  # each thread holds a whole object in memory


async def import_source(repository: Repository, upload: AsyncIterable[bytes], rule: Rule | None = None) -> str:
    """Returns the base commit. `rule` filters only a tar archive: a bundle's files were chosen by their committer."""
    async with _saved_to_file(repository, upload, MAX_SOURCE_BYTES) as file:
        is_bundle = file.read(16) in (b"# v2 git bundle\n", b"# v3 git bundle\n")
        file.seek(0)
        if not is_bundle:
            base = await repository.commit(None, tars.files_in(file, rule), "Anthill base: the uploaded folder")
            await keep_overlay(repository, None)
            return base
        async with _time_limit():
            base, overlay = await _unbundle(repository, file)
    log = b"" if overlay else await repository.git(*SUBJECTS_LOG, base, ok=(0, 128))  # its history may be cut short
    repository.mark_foreign(base)
    head = Head(subjects=subjects_in(log.decode(errors="replace")))
    await keep_overlay(repository, overlay or await overlay_for(repository, base, head))
    return base


async def take_pack(repository: Repository, upload: AsyncIterable[bytes]) -> None:
    async with _saved_to_file(repository, upload, MAX_PACK_BYTES) as file, _time_limit():
        await asyncio.to_thread(packs.measure, file)
        with open(file.name, "rb") as reopened:  # noqa: ASYNC230, PTH123  # buffering moved the first one's offset
            await first_bytes(repository.stream("index-pack", "--stdin", config=_SINGLE_THREAD, stdin=reopened), 2**16)


async def take_history(repository: Repository, history: History) -> None:
    """Checks that each commit has all its objects, and passes the same checks as an uploaded source."""
    for commit in history.foreign:
        repository.mark_foreign(commit)
    async with _time_limit():
        kinds = await repository.git("cat-file", "--batch-check=%(objecttype)", stdin=lines(history.commits))
        for commit, kind in zip(history.commits, kinds.splitlines(), strict=True):
            if kind != b"commit":
                raise AnthillError(f"The log names the commit {commit}, which is not in the file.")
        await repository.git("rev-list", "--objects", "--quiet", "--stdin", stdin=lines(history.commits))
        trees = await repository.git("log", "--no-walk", "--format=%T", "--stdin", stdin=lines(history.commits))
        for tree in set(trees.decode().split()):
            await check_tree(repository, tree)
    if history.overlay:
        await read_overlay(repository, history.overlay)
        await keep_overlay(repository, history.overlay)


async def check_tree(repository: Repository, commit: str) -> None:
    """Checks paths and sizes. Any symbolic link passes: in git it is only text, and only the sandbox follows it."""
    await asyncio.to_thread(_check_listing, await repository.listing(commit, "-t"))


def _check_listing(rows: list[bytes]) -> None:
    kinds, total, files = {b"": b"tree"}, 0, 0
    for row in rows:
        facts, _, path = row.partition(b"\t")
        _, kind, _, size = facts.split()
        folder, _, name = path.rpartition(b"/")
        if name.lower() in (b"", b".", b"..", b".git") or path.startswith(b"/") or kinds.get(folder) != b"tree":
            raise _unusable(path, "is outside the project")
        if path in kinds:
            raise _unusable(path, "is in it twice")
        kinds[path] = kind
        if kind == b"blob":
            if not size.isdigit():
                raise _unusable(path, "has no content")
            check_source_size(total := total + int(size), files := files + 1)
        check_source_size(0, len(kinds) - files)


async def _unbundle(repository: Repository, file: IO[bytes]) -> tuple[str, str | None]:
    """The source's commit, and its overlay's."""
    header, found, _ = file.read(_MAX_BUNDLE_HEADER_BYTES).partition(b"\n\n")
    if not found:
        raise AnthillError("The git bundle is damaged, or has over 4 MiB of branches. Make it of HEAD alone.")
    file.seek(len(header + found))
    await asyncio.to_thread(packs.measure, file)
    with repository.quarantine() as quarantine:
        unbundling = quarantine.stream("bundle", "unbundle", file.name, config=_SINGLE_THREAD)
        heads = (await first_bytes(unbundling, 2 * _MAX_BUNDLE_HEADER_BYTES)).decode(errors="replace").split("\n")
        tips = {name: commit for commit, _, name in (head.partition(" ") for head in heads if head)}
        overlay = tips.pop(OVERLAY_REF, None)
        if "HEAD" not in tips and len(tips) != 1:
            raise AnthillError("The bundle has several branches. Make it with `git bundle create FILE HEAD`.")
        base = tips.get("HEAD") or next(iter(tips.values()))
        await check_tree(quarantine, f"{base}^{{commit}}")
        if overlay:
            await check_tree(quarantine, f"{overlay}^{{commit}}")
            await read_overlay(quarantine, overlay)
            if (await quarantine.git("rev-parse", f"{overlay}^@")).decode().split() != [base]:
                raise AnthillError(f"The bundle's {OVERLAY_REF} belongs to another commit. Make it without that.")
    return base, overlay


@asynccontextmanager
async def _saved_to_file(repository: Repository, upload: AsyncIterable[bytes], limit: int) -> AsyncIterator[IO[bytes]]:
    try:
        with tempfile.NamedTemporaryFile(dir=repository.folder) as file:
            async for chunk in upload:
                require_room(repository.folder, file.tell() + 2 * len(chunk))  # git will write as much again
                await asyncio.to_thread(file.write, chunk)
                if file.tell() > limit:
                    cause = f"The upload is over the limit of {limit // 2**20:,} MiB."
                    raise AnthillError(f"{cause} Leave data and build output out, with .gitignore.", "TOO_LARGE", 413)
            file.seek(0)
            yield file
    except OSError as error:  # an archive may unpack to more than there is room for
        if is_out_of_space(error):
            raise disk_full(repository.folder) from None
        raise


@asynccontextmanager
async def _time_limit() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(MAX_INTAKE_SECONDS):
            yield
    except TimeoutError:
        cause = f"Reading the git objects passed the limit of {MAX_INTAKE_SECONDS} s."
        raise AnthillError(cause, "TOO_LARGE", 413) from None


def _unusable(path: bytes, why: str) -> AnthillError:
    return AnthillError(f"The commit cannot be used: {path[:200].decode(errors='replace')!r} {why}.")
