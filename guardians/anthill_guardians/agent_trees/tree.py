"""One conversation's tree: builds it, brings it to a commit, and commits what a save or a command changes."""

import asyncio
import os
import shutil
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from anthill.base.disks import free_bytes, require_room
from anthill.base.errors import Refusal
from anthill.base.files import write_private
from anthill.base.redaction import Redactor
from anthill.base.wire import Wire
from anthill.contracts.guardians import trees
from anthill.source.dependencies import lists_dependencies
from anthill_guardians.agent_trees import output
from anthill_guardians.agent_trees.changes import MAX_FILE_BYTES, Changes
from anthill_guardians.agent_trees.checkout import Checkout
from anthill_guardians.agent_trees.files import Files
from anthill_guardians.repository import REGULAR, GitError
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.sandbox import JOB_FOLDERS, make_job_folders, remove
from anthill_guardians.sandbox.watchdog import are_too_big
from anthill_guardians.texts import as_bytes
from anthill_guardians.toolchains.caches import restore_caches
from anthill_guardians.toolchains.linking import link_toolchain
from anthill_guardians.trees import output_redactor
from anthill_guardians.workspace import Workspace, WorkspaceContext

MAX_COMMAND_BYTES = 120 * 2**10
"""Linux allows an argument 128 KiB."""
KEPT_OUTPUTS = 20
_REPLACED = "Everything: the tree, or a folder beside it, was removed or replaced. It is restored."
T = TypeVar("T")


class Stopped(Exception):
    """The request's caller hung up, or was fenced."""


async def unless_stopped(work: Coroutine[Any, Any, T], stop: asyncio.Event) -> T:
    task, stopped = asyncio.create_task(work), asyncio.create_task(stop.wait())
    await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
    task.cancel()
    stopped.cancel()
    await asyncio.wait([task])
    if task.cancelled():
        raise Stopped
    return task.result()


class _Record(Wire):
    """What outlasts a crash of the guardians."""

    epoch: int = 0
    first_commit: str | None = None


class AgentTree:
    def __init__(self, context: WorkspaceContext, workspace: Workspace, records: Path) -> None:
        """`records` is a folder that no command can reach."""
        self._context, self.workspace, self._records = context, workspace, records
        self._tools = workspace.toolchain()
        self._root = context.sandbox.lasting_root(records.name)
        self._given = records / "given"  # a copy of each file that is put beside the tree, for a rebuild
        self._record_file = records / "record.json"
        saved = self._record_file.read_bytes() if self._record_file.exists() else b"{}"
        self._record = _Record.model_validate_json(saved)
        self._redact = Redactor()
        self._unmeasured_bytes = 0
        self._told: set[str] = set()
        self._links = self._tools.links
        self.epoch = self._record.epoch
        self.is_on_disk = False
        self.files = Files(self._root, context.sandbox)
        self.checkout = Checkout(workspace.repository, records / "git", self.files, set(self._tools.links))

    async def bring_to(self, commit: str) -> None:
        if self.checkout.commit != commit:
            await self._require(commit)
        record = _Record(epoch=self.epoch, first_commit=self._record.first_commit or commit)
        if record != self._record:
            self._records.mkdir(parents=True, exist_ok=True)
            await asyncio.to_thread(write_private, self._record_file, record.model_dump_json())
            self._record = record
        if self.is_on_disk and self._is_whole() and self._given.exists():
            with suppress(GitError):  # a command left something that git cannot remove
                await self.checkout.reset(commit)
                return
        await self._build(record.first_commit or commit)
        await self.checkout.reset(commit)

    async def remove(self) -> None:
        self.is_on_disk, self.checkout.commit = False, None
        for folder in (self._root, self._records / "git"):
            if folder.exists():
                await remove(folder)

    async def offer(self, base: str, commit: str) -> None:
        await self._require(base, commit)
        patch = await self.workspace.repository.git("diff-tree", "-p", "--binary", base, commit)
        await self._give(trees.OFFERED_PATCH.removeprefix("../"), patch)

    async def save(self, request: trees.SaveRequest, message: str) -> trees.Saved:
        contents = await asyncio.to_thread(self.files.encode, request.files)
        for parts in contents:
            if parts[0] == "tree" and (objection := self.checkout.overlay.objection("/".join(parts[1:]))):
                raise Refusal(objection)
        require_room(self._root)
        self.checkout.commit = None
        await asyncio.to_thread(self.files.write, contents)
        if await self._is_too_big(sum(map(len, contents.values()))):
            await self.remove()
            raise Refusal(f"nothing was saved: {self._over_disk_limit()}")
        is_simple = all(parts[0] == "tree" and parts[-1] != ".gitignore" for parts in contents)
        only = ["/".join(parts[1:]) for parts in contents if is_simple]
        try:
            commit, changes = await self.checkout.commit_changes(request.commit, message, only)
        except GitError as error:
            raise Refusal(f"nothing was saved: {error}") from None
        names = map(self.files.shown, contents)
        return trees.Saved(
            commit=commit,
            left_out=[name for name in names if name not in changes.written],
            changes_manifest=_has_manifest(changes),
        )

    async def put(self, parent: str, texts: dict[str, str], message: str) -> str:
        """Commits lock files, which may be larger than an ant's edit."""
        entries, repository = await self.workspace.repository.entries(parent), self.workspace.repository
        old = await repository.read([entries[path].blob for path in texts], MAX_FILE_BYTES)
        contents = {
            path: as_bytes(text.replace("\r\n", "\n"), old.get(entries[path].blob, b""), path)
            for path, text in texts.items()
        }
        changed = [
            (path, REGULAR, content) for path, content in contents.items() if content != old.get(entries[path].blob)
        ]
        return await repository.edit(parent, changed, message) if changed else parent

    async def run(self, request: trees.CommandRequest, message: str | None, stop: asyncio.Event) -> trees.CommandResult:
        """With no `message`, what the command changes is undone."""
        if len(request.command.encode()) > MAX_COMMAND_BYTES:
            raise Refusal(f"a command may have {MAX_COMMAND_BYTES // 2**10} KiB; write a script, and run that")
        require_room(self._root)
        free = free_bytes(self._root)
        ran, commit = await unless_stopped(self._execute(request), stop), request.commit
        if ran.limit == "disk" or await self._is_too_big(free - free_bytes(self._root)):
            await self.remove()
            ran, changes = replace(ran, limit="disk"), Changes(left_out=[f"Everything: {self._over_disk_limit()}."])
        else:
            commit, changes = await self._commit(request.commit, message)
        return trees.CommandResult(
            commit=commit,
            exit_code=ran.exit_code,
            limit=ran.limit,
            seconds=ran.seconds,
            output=await self._shown_output(ran, request.max_characters),
            left_out=changes.left_out,
            changes_manifest=_has_manifest(changes),
        )

    async def _execute(self, request: trees.CommandRequest) -> Ran:
        sandbox, longest = self._context.sandbox, self._context.check_timeout

        async def attempt() -> Ran:
            self.checkout.commit = None
            tools = await self.workspace.dependencies.toolchain_at(request.commit, self._tools)
            await self._unlink_modules(tools.links, request.commit)
            variables = await asyncio.to_thread(link_toolchain, self.files.tree, tools)
            timeout = min(request.timeout or longest, longest)
            command = f"exec 2>&1; {request.command}"
            job = Job(command, self._root, timeout, variables, tools.readable, keep_tmp=True)
            return await self.workspace.backing.run(job, request.commit, asked=request.command)

        async def again() -> Ran:
            await self.bring_to(request.commit)
            return await attempt()

        async with sandbox.slot():
            return await sandbox.retry_if_interrupted(attempt, again)

    async def _unlink_modules(self, links: dict[str, str], commit: str) -> None:
        """Removes each node_modules whose packages differ from `links`, so that it is made again."""
        for name in {name.partition("node_modules")[0] for name, _ in links.items() ^ self._links.items()}:
            paths = await self.workspace.repository.entries(commit)
            is_committed = any(path.startswith(f"{name}node_modules/") for path in paths)
            if not is_committed and (self.files.tree / name).resolve() == self.files.tree.resolve() / name:
                await remove(self.files.tree / name / "node_modules")
        self._links = links

    async def _commit(self, parent: str, message: str | None) -> tuple[str, Changes]:
        """The commit that the ant's files are now at, what it changed, and why any change is not in it."""
        if not self._is_whole():
            return parent, Changes(left_out=[_REPLACED])
        try:
            if message is None:
                changes = await self.checkout.changes()
                has_changed = bool(changes.written or changes.removed)
                return parent, Changes(left_out=["Everything: this turn may not write."] * has_changed)
            commit, changes = await self.checkout.commit_changes(parent, message)
        except GitError as error:
            return parent, Changes(left_out=[f"Everything, and it is undone: {error}"])
        told, self._told = self._told, set(changes.left_out)  # a file that is left out stays, and is found again
        untold = [line for line in changes.left_out if line not in told]
        return commit, replace(changes, left_out=[*untold, *await self.checkout.overlay_changes()])

    async def _build(self, first_commit: str) -> None:
        await self.remove()
        require_room(self._root)
        self.is_on_disk = True
        try:
            self._root.mkdir(mode=0o700)
            make_job_folders(self._root)
            await self.checkout.create(first_commit, self._furnish)
            self._redact = await output_redactor(self.workspace.repository, first_commit, self._tools)
        except BaseException:
            await self.remove()
            raise

    def _furnish(self) -> None:
        link_toolchain(self.files.tree, self._tools)
        self._links = self._tools.links
        restore_caches(self.workspace.caches, self._root)
        self._given.mkdir(mode=0o700, exist_ok=True)  # the root gets its mode
        shutil.copytree(self._given, self._root, dirs_exist_ok=True)

    def _is_whole(self) -> bool:
        """A command can swap these folders for links, which git and the next sandbox's mounts would follow."""
        folders = [self._root / name for name in JOB_FOLDERS]
        return all(
            os.access(folder, os.R_OK | os.W_OK | os.X_OK) and folder.is_dir() and not folder.is_symlink()
            for folder in folders
        )

    async def _is_too_big(self, grown_bytes: int) -> bool:
        """The watchdog misses short commands. Measuring takes long, so it waits until the disk has filled somewhat."""
        limit = self._context.sandbox.limits.disk_bytes
        self._unmeasured_bytes += max(0, grown_bytes)
        if self._unmeasured_bytes < limit // 16:
            return False
        self._unmeasured_bytes = 0
        return await asyncio.to_thread(are_too_big, [str(self._root)], limit)

    def _over_disk_limit(self) -> str:
        limit = self._context.sandbox.limits.disk_bytes // 2**20
        return (
            f"the files passed the limit of {limit} MiB, so the tree is back at its last commit, with no ignored files"
        )

    async def _shown_output(self, ran: Ran, max_characters: int) -> str:
        text = await asyncio.to_thread(lambda: self._redact(output.plain(ran.stdout + ran.stderr)))
        if len(text) <= max_characters:
            return text
        number = 1 + max((int(file.stem) for file in self._given.glob("output/*.txt")), default=0)
        await self._give(f"output/{number}.txt", text.encode())
        (self._given / (old := f"output/{number - KEPT_OUTPUTS}.txt")).unlink(missing_ok=True)
        self.files.discard(tuple(old.split("/")))
        return output.ends(text, max_characters, f"../output/{number}.txt")

    async def _give(self, name: str, content: bytes) -> None:
        (self._given / name).parent.mkdir(exist_ok=True)
        await asyncio.to_thread((self._given / name).write_bytes, content)
        try:
            if self.is_on_disk:
                await asyncio.to_thread(self.files.write, {tuple(name.split("/")): content})
        except Refusal:  # a command put something else in its place
            await self.remove()

    async def _require(self, *commits: str) -> None:
        for commit in commits:
            if await self.workspace.repository.git("cat-file", "-t", commit, ok=(0, 128)) != b"commit\n":
                raise Refusal(f"this colony has no commit {commit}")


def _has_manifest(changes: Changes) -> bool:
    return any(map(lists_dependencies, (*changes.written, *changes.removed)))
