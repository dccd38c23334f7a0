"""One colony's workspace: its repository, toolchain and cached check results, and the operations on them."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

from anthill.base.disks import NO_SPACE, with_room
from anthill.base.errors import AnthillError, Refusal
from anthill.base.files import write_private
from anthill.base.wire import Wire
from anthill.contracts.guardians import workspaces as ws
from anthill.contracts.guardians.checks import CheckRequest, CheckResult
from anthill.contracts.kernel.colonies import branch_of
from anthill.selection.rule import Rule
from anthill_guardians import intake
from anthill_guardians.backing.backing import Backing
from anthill_guardians.checkouts.overlay import keep_overlay, overlay_commit, overlay_of
from anthill_guardians.checks.run import run_check
from anthill_guardians.dependencies.store import Dependencies
from anthill_guardians.environments import Environments
from anthill_guardians.repository import REGULAR, Entry, ObjectCache, Repository
from anthill_guardians.sandbox.host import Host
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.sandbox import Sandbox, remove
from anthill_guardians.texts import as_bytes, as_text
from anthill_guardians.toolchains.caches import save_caches, warm_go
from anthill_guardians.trees import Prepared, Tree, clean_tree

MAX_MATCHES = 40


@dataclass(frozen=True)
class WorkspaceContext:
    """What all workspaces share."""

    folder: Path
    sandbox: Sandbox
    environments: Environments
    check_timeout: float
    locks: WeakValueDictionary[Path, asyncio.Lock] = field(default_factory=WeakValueDictionary)
    cache: ObjectCache = field(default_factory=ObjectCache)

    def sweep(self) -> None:
        for folder in self.folder.glob("*/repository.git"):
            Repository(folder).sweep()


class _Copied(Wire):
    """Where a colony that goes on from another's result began."""

    commit: str
    origin: str
    """What the other's set-up ran on, or else the user's files."""
    setup: str | None
    """The other's, if that is known."""


class Workspace:
    def __init__(self, context: WorkspaceContext, colony_id: str) -> None:
        self._context = context
        self._folder = context.folder / colony_id
        self._branch = f"refs/heads/{branch_of(colony_id)}"
        self.repository = Repository(self._folder / "repository.git", context.cache)
        self.caches = self._folder / "caches"
        self.backing = Backing(context.sandbox, self._folder)
        self.dependencies = Dependencies(context.environments, self.repository, self._folder)

    async def create(self) -> None:
        async with self._repository_lock():  # or `git init` could bring back a folder that is being destroyed
            (self._folder / "checks").mkdir(parents=True, exist_ok=True)
            await self.repository.create()

    async def destroy(self) -> None:
        async with self._repository_lock():
            await remove(self._folder)
            await self.dependencies.remove()
        self._context.cache.clear()  # its id may be used again

    async def adopt(self, colony_id: str) -> None:
        """Replaces this workspace with that of `colony_id`, by a rename. If that one is gone, this was already done."""
        async with self._context.locks.setdefault(self._folder, asyncio.Lock()):
            if (theirs := self._context.folder / colony_id).exists():
                await self.destroy()
                theirs.rename(self._folder)

    async def import_source(self, upload: AsyncIterable[bytes] | None, rule: Rule | None = None) -> str:
        await self.create()
        if upload is None:
            return await self.repository.commit(None, [], "Anthill base: an empty project")
        return await intake.import_source(self.repository, upload, rule)

    async def copy_from(self, colony_id: str, commit: str, origin: str | None = None) -> None:
        await self.create()
        theirs = (earlier := Workspace(self._context, colony_id)).repository
        tools = earlier.toolchain() if (earlier._folder / "toolchain.json").exists() else None
        users, overlay = (tools and tools.built_for) or origin, overlay_commit(theirs)
        await theirs.copy_to(self.repository, commit, *filter(None, [origin, users, overlay]))
        await keep_overlay(self.repository, overlay)
        if users and users != commit:
            copied = _Copied(commit=commit, origin=users, setup=tools.setup if tools else None)
            await asyncio.to_thread(write_private, self._folder / "copied.json", copied.model_dump_json())

    async def prepare(self, request: ws.Preparation) -> None:
        # Compose's installer is a container that runs any project's install scripts. Here the network is the user's.
        if request.setup_is_from_file and isinstance(self._context.sandbox.executor, Host):
            raise AnthillError(
                "The set-up in anthill.yaml would run with this machine's network, and is not trusted. Read it. Then "
                "run `anthill trust --setup` in the project's folder, or give the command yourself, as --setup.",
                "UNTRUSTED_SETUP",
            )
        users_commit = self._users_commit(request)
        with with_room(self._folder):
            on_users_files = request.model_copy(update={"commit": users_commit or request.commit})
            tools = await self._context.environments.prepare(self.repository, on_users_files)
        prepared = Prepared(**dict(tools) | {"commit": request.commit, "users_commit": users_commit})
        if users_commit:
            await self.dependencies.inherit(prepared)
        await asyncio.to_thread(write_private, self._folder / "toolchain.json", prepared.model_dump_json())
        if request.services:
            start = partial(self._try_services, request)
            await self._context.sandbox.retry_if_interrupted(start, start)

    async def texts(self, blobs: list[str]) -> dict[str, str]:
        contents = await self.repository.read(blobs, ws.MAX_TEXT_BYTES)
        return {blob: text for blob, content in contents.items() if (text := as_text(content)) is not None}

    async def read(self, commit: str, path: str) -> str:
        entry = (await overlay_of(self.repository)).files.get(ws.safe_path(path))
        entry = entry or (await self.repository.entries(commit)).get(path)
        if entry is None:
            raise AnthillError(f"There is no {path}.", "FILE_NOT_FOUND", 404)
        return as_text(await self._content(path, entry)) or ""

    async def search(self, commit: str, text: str) -> str:
        found = await self.repository.git("grep", "-n", "-I", "-F", "-e", text, commit, ok=(0, 1))
        lines = found.decode(errors="replace").split("\n", MAX_MATCHES)[:MAX_MATCHES]
        return "\n".join(line.removeprefix(f"{commit}:")[:200].rstrip() for line in lines).strip()

    async def commit(self, parent: str, files: dict[str, str], message: str) -> str:
        if len(files) > ws.MAX_EDITED_FILES:
            raise Refusal(f"an edit may change at most {ws.MAX_EDITED_FILES} files")
        entries, overlay = await self.repository.entries(parent), await overlay_of(self.repository)
        written = []
        for path, text in files.items():
            entry = entries.get(ws.safe_path(path))
            if objection := overlay.objection(path):
                raise Refusal(objection)
            if not entry and any(
                f"{other}/".startswith(f"{path}/") != f"{path}/".startswith(f"{other}/") for other in (*entries, *files)
            ):
                raise Refusal(f"{path} is a folder, or lies under a file or link")
            if re.search(r"[\ud800-\udfff]", text):
                raise Refusal(f"{path} has half of a surrogate pair, which UTF-8 cannot hold")
            content = await asyncio.to_thread(as_bytes, text, await self._content(path, entry) if entry else b"", path)
            if len(content) > ws.MAX_TEXT_BYTES or b"\0" in content:
                raise Refusal(f"{path} would not be a text file of at most {ws.MAX_TEXT_BYTES:,} bytes")
            written.append((path, entry.mode if entry else REGULAR, content))
        return await self.repository.edit(parent, written, message)

    async def check(self, request: CheckRequest) -> CheckResult:
        key = await self.repository.tree_of(request.commit) + request.model_dump_json(exclude={"commit"})
        key += "".join(await self.dependencies.layers_at(request.commit, self.toolchain))
        # The `.3` skips results that earlier releases cached, which name tests differently and may hold passwords.
        cached = self._folder / "checks" / f"{hashlib.sha256(key.encode()).hexdigest()}.3.json"
        async with self._context.locks.setdefault(cached, asyncio.Lock()):
            if cached.exists():
                return CheckResult.model_validate_json(cached.read_bytes())
            timeout = min(request.timeout or self._context.check_timeout, self._context.check_timeout)
            samples = (path for path in (await overlay_of(self.repository)).files if path.endswith(".xml"))
            paths = {*await self.repository.entries(request.commit), *samples}  # or they would be read as reports
            for _ in range(2):  # the disk may have been full for only a part of the first run
                async with self.tree(request.commit) as tree:
                    result = await run_check(tree, request, timeout, paths)
                    await self._keep_caches(tree, request.commit)
                if not any(NO_SPACE in case.message for case in result.failing.values()):
                    break
            await asyncio.to_thread(write_private, cached, result.model_dump_json())
            return result

    async def move_branch(self, commit: str) -> None:
        async with self._repository_lock():
            (self.repository.folder / f"{self._branch}.lock").unlink(missing_ok=True)  # left by a crash
            await self.repository.git("update-ref", self._branch, commit)

    async def bundle(self, commit: str) -> bytes:
        return await self.repository.bundle(self._branch, commit)

    def toolchain(self) -> Prepared:
        try:
            return Prepared.model_validate_json((self._folder / "toolchain.json").read_bytes())
        except FileNotFoundError:
            raise Refusal("this colony has no project to run commands in") from None

    @asynccontextmanager
    async def tree(self, commit: str) -> AsyncIterator[Tree]:
        """Free space is measured after the tree is removed, so code that fills the disk by itself is still blamed."""
        tools = await self.dependencies.toolchain_at(commit, self.toolchain())
        with with_room(self._folder):
            async with clean_tree(
                self._context.sandbox, self.repository, commit, tools, self.caches, self.backing
            ) as tree:
                yield tree

    def _users_commit(self, request: ws.Preparation) -> str:
        """A set-up has the network, so it gets an earlier colony's result only if the user gave a new one for that."""
        if not (file := self._folder / "copied.json").exists():
            return ""
        copied = _Copied.model_validate_json(file.read_bytes())
        is_same_setup = request.setup in (None, copied.setup) or copied.setup is None
        return copied.origin if copied.commit == request.commit and is_same_setup else ""

    async def _try_services(self, request: ws.Preparation) -> None:
        async with self.tree(request.commit) as tree:
            job = Job("true", tree.root, self._context.check_timeout, tree.variables, self.toolchain().readable)
            await self.backing.prepare(request.services, request.commit, job)

    async def _keep_caches(self, tree: Tree, commit: str) -> None:
        if commit == self.toolchain().commit:
            await asyncio.to_thread(save_caches, tree.root, self.caches)
        else:
            await warm_go(self._context.sandbox, self.toolchain(), tree.root, self.caches)

    def _repository_lock(self) -> asyncio.Lock:
        return self._context.locks.setdefault(self.repository.folder, asyncio.Lock())

    async def _content(self, path: str, entry: Entry) -> bytes:
        content = (await self.repository.read([entry.blob], ws.MAX_TEXT_BYTES)).get(entry.blob)
        if not entry.is_file or content is None or as_text(content) is None:
            raise Refusal(
                f"{path} is a link, binary, UTF-16 or over {ws.MAX_TEXT_BYTES:,} bytes, so it cannot be edited"
            )
        return content
