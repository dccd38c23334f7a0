"""Clones a git URL into a scratch repository first, so that a failed clone leaves the colony's unchanged."""

import asyncio
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from anthill.base.destinations import Allowlist, Destinations
from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.guardians.remotes import CloneRequest
from anthill.contracts.guardians.workspaces import MAX_SOURCE_BYTES
from anthill.selection.head import read_head
from anthill.selection.overlay import Head
from anthill_guardians import intake
from anthill_guardians.checkouts.overlay import bare, keep_overlay, overlay_for
from anthill_guardians.cloning.remote import CloneFailed, Remote
from anthill_guardians.repository import GitError, Repository, first_bytes

MAX_SECONDS = 300
MAX_AT_ONCE = 4
_FETCH = ("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", "origin")
_FETCH_HISTORY = (
    "fetch",
    "--quiet",
    "--depth=1000",
    "--filter=tree:0",
    "--update-head-ok",
    "--no-recurse-submodules",
    "--",
    "origin",
)
_HISTORY_SECONDS, _HISTORY_BYTES = 20, 32 * 2**20
_FETCH_CONFIG = {
    "fetch.fsckObjects": "true",  # refuses paths such as .. and .git
    "fetch.fsck.zeroPaddedFilemode": "ignore",  # harmless, and common in old repositories
    "fetch.unpackLimit": "1",
    "maintenance.auto": "false",
}
# A small pack can ask for any amount of memory.
_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "http", "GIT_ALLOC_LIMIT": str(MAX_SOURCE_BYTES)}


class Cloner:
    def __init__(self, settings: Settings, seconds: float = MAX_SECONDS, max_bytes: int = MAX_SOURCE_BYTES) -> None:
        allowlist = Allowlist(settings.anthill_git_allowlist, "ANTHILL_GIT_ALLOWLIST", all_public=True)
        self._destinations = Destinations(allowlist, settings)
        self._seconds = seconds
        self._max_bytes = max_bytes
        self._semaphore = asyncio.Semaphore(MAX_AT_ONCE)

    async def clone(self, request: CloneRequest, into: Repository) -> str:
        """Returns the commit. It keeps the id that it has on the server, so that later commits apply there."""
        if self._semaphore.locked():
            raise AnthillError(f"{MAX_AT_ONCE} clones are under way. Try again shortly.", "TOO_MANY_CLONES", 429)
        remote = Remote(request.url, self._destinations, self._max_bytes)
        with tempfile.TemporaryDirectory(dir=into.folder, ignore_cleanup_errors=True) as folder:
            scratch = Repository(Path(folder))
            try:
                async with self._semaphore, asyncio.timeout(self._seconds):
                    base = await _fetch(scratch, remote, request.ref)
                    await intake.check_tree(scratch, base)
            except TimeoutError:
                cause = f"Cloning {remote.name} took more than {self._seconds:g} s."
                raise AnthillError(f"{cause} Try again, or upload the folder.", "CLONE_TIMEOUT", 504) from None
            scratch.mark_foreign(base)
            await scratch.copy_to(into, base)
        await keep_overlay(into, await overlay_for(into, base, await self._head(request.url, base, into.folder)))
        return base

    async def _head(self, url: str, base: str, beside: Path) -> Head:
        """Finds the tags in a second fetch, of commits alone. A project can do without them, so no failure counts."""
        with tempfile.TemporaryDirectory(dir=beside, ignore_cleanup_errors=True) as folder:
            scratch, loop = bare(Path(folder)), asyncio.get_running_loop()

            def ask(*arguments: str) -> str:
                answer = asyncio.run_coroutine_threadsafe(scratch.git(*arguments, ok=(0, 1, 128)), loop).result()
                return os.fsdecode(answer).removesuffix("\n")

            with suppress(AnthillError, TimeoutError):
                async with self._semaphore, asyncio.timeout(min(self._seconds, _HISTORY_SECONDS)):
                    remote = Remote(url, self._destinations, min(self._max_bytes, _HISTORY_BYTES))
                    await _ask_origin(scratch, remote, *_FETCH_HISTORY, f"{base}:refs/heads/main")
                    return await asyncio.to_thread(read_head, ask)
        return Head()


async def _ask_origin(scratch: Repository, remote: Remote, *command: str) -> None:
    from anthill_guardians.cloning.relay import relaying  # aiohttp would slow every start of the guardians

    async with relaying(remote) as origin:
        fetching = scratch.stream(*command, config=_FETCH_CONFIG | origin, stdin=None, ok=(0,), **_VARIABLES)
        await first_bytes(fetching, 2**16)


async def _fetch(scratch: Repository, remote: Remote, ref: str | None) -> str:
    await scratch.create()
    try:
        await _ask_origin(scratch, remote, *_FETCH, ref or "HEAD")
        return (await scratch.git("rev-parse", "--verify", "FETCH_HEAD^{commit}")).decode().strip()
    except GitError as error:
        if "couldn't find remote ref" in str(error) or "not our ref" in str(error):
            lacking = f"branch, tag or full commit id {ref!r}" if ref else "default branch. It may be empty"
            raise CloneFailed(f"{remote.name} has no {lacking}.") from None
        raise CloneFailed(f"{remote.name} could not be cloned: {error}") from None
