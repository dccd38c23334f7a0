"""A colony's added packages: one read-only layer for each set of them, which serves the commits that list that set."""

import asyncio
import hashlib
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from anthill.base.disks import require_room
from anthill.base.errors import Refusal
from anthill.base.files import write_private
from anthill.base.passwords import echoes, hide_url_passwords
from anthill.base.redaction import OutputRedactor
from anthill.base.wire import Wire
from anthill.contracts.guardians.installed import exists
from anthill.source.dependencies import DependencyChanges, Place, dependency_changes, manifest_or_empty
from anthill.source.manifests import Dependency, Registry, is_readable
from anthill_guardians.agent_trees import output
from anthill_guardians.dependencies.installers import INSTALLERS, Layer, Order, Script, is_the_projects
from anthill_guardians.dependencies.locks import checked_lock, lock_script
from anthill_guardians.environments import Environments
from anthill_guardians.repository import Repository
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.sandbox import make_job_folders, remove
from anthill_guardians.toolchains.places import write_new
from anthill_guardians.toolchains.setups import mirror_variables
from anthill_guardians.trees import Prepared

MAX_PACKAGES = 100
MAX_PACKAGE_CHARACTERS = 200
MAX_INSTALLS = 50
"""In a colony, with those that failed."""
INSTALL_SECONDS = 600
INSTALL_DISK_BYTES = 10 * 2**30
_MAX_LOCK_BYTES = 16 * 2**20
_SHOWN_CHARACTERS = 1500
_SETTINGS = re.compile(
    r"(.*/)?([^/]*[.-]lock(\.json|\.yaml)?|npm-shrinkwrap\.json|pnpm-workspace\.yaml|go\.sum|\.npmrc|uv\.toml)"
)


class _Installed(Wire):
    registry: Registry
    folder: str
    packages: list[Dependency]
    layer: Layer | None
    """None if all are the project's own."""


class _Record(Wire):
    installed: list[_Installed] = []
    approved: list[str] = []
    installs: int = 0


class Dependencies:
    def __init__(self, environments: Environments, repository: Repository, folder: Path) -> None:
        """`folder` is the colony's own, which no job can reach."""
        self._environments, self._repository = environments, repository
        self._file = folder / "dependencies.json"
        self._layers = environments.folder / "added" / folder.name

    async def remove(self) -> None:
        if self._layers.exists():
            await remove(self._layers)

    async def toolchain_at(self, commit: str, tools: Prepared) -> Prepared:
        """A commit gets only packages that its own manifests list, so no ant can plant one for another."""
        if self._file.exists():
            for found in await self._installed_for(commit, tools):
                tools = found.layer.over(tools) if found.layer else tools
        return tools

    async def layers_at(self, commit: str, tools: Callable[[], Prepared]) -> list[str]:
        return (await self.toolchain_at(commit, tools())).layers if self._file.exists() else []

    async def _installed_for(self, commit: str, tools: Prepared) -> list[_Installed]:
        added = (await self.changes(tools.built_for, commit)).added
        fitting = (
            one for one in self._record().installed if added.get((one.registry, one.folder), set()) >= {*one.packages}
        )
        return [
            *{(one.registry, one.folder): one for one in sorted(fitting, key=lambda one: len(one.packages))}.values()
        ]

    async def changes(self, base: str, commit: str) -> DependencyChanges:
        old, new = await self._repository.entries(base), await self._repository.entries(commit)
        paths = {path for path, _ in old.items() ^ new.items() if is_readable(path)}
        before, after = await self._texts(base, paths.__contains__), await self._texts(commit, paths.__contains__)
        return await asyncio.to_thread(
            dependency_changes, {path: (before.get(path, ""), after.get(path, "")) for path in paths}
        )

    def approve(self, changes: DependencyChanges, ask: Callable[[list[str], list[str]], None]) -> None:
        """`ask` gets the packages to add and to remove that nobody has allowed yet, and raises unless it is allowed."""
        if len(changes.packages) > MAX_PACKAGES or any(len(one) > MAX_PACKAGE_CHARACTERS for one in changes.packages):
            raise Refusal(f"At most {MAX_PACKAGES} packages may be added, of {MAX_PACKAGE_CHARACTERS} characters each.")
        record = self._record()
        added = [one for one in changes.packages if one not in record.approved]
        removed = [one for one in sorted(changes.removed) if f"-{one}" not in record.approved]
        if added or removed:
            ask(added, removed)
            self._save(record, approved=[*record.approved, *added, *(f"-{one}" for one in removed)])

    async def install(self, place: Place, packages: set[Dependency], commit: str, tools: Prepared) -> None:
        """Raises a Refusal with the installer's words."""
        (registry, folder), wanted = place, sorted(packages)
        root = self._root(ascii([place, wanted]))
        async with self._environments.building[str(root)]:
            if any((one.registry, one.folder, one.packages) == (*place, wanted) for one in self._record().installed):
                return
            # A registry's package of the same name as one of the project's own is a stranger's.
            texts = (await self._texts(commit, is_readable)).items()
            own = await asyncio.to_thread(lambda: {manifest_or_empty(*one).name for one in texts})
            layer = None
            if others := [one for one in wanted if one.name not in own]:
                order = Order(others, folder, root, tools, await self.users_files(tools))
                script = await asyncio.to_thread(INSTALLERS[registry], order)
                await self._run(script, root, tools)
                layer = await asyncio.to_thread(script.layer) if script.layer else None
            record, done = self._record(), _Installed(registry=registry, folder=folder, packages=wanted, layer=layer)
            self._save(record, installed=[*record.installed, done])

    async def inherit(self, tools: Prepared) -> None:
        """Installs what an earlier colony's result added. If that fails, the first check names what is missing."""
        changes = await self.changes(tools.built_for, tools.commit)
        with suppress(Refusal):
            self.approve(changes, lambda *_: None)  # it passed that colony's gate
            for place, packages in changes.added.items():
                await self.install(place, packages, tools.commit, tools)

    async def lock(self, path: str, commit: str, tools: Prepared) -> str:
        """The new text of a lock file. Raises a Refusal that says why there is none."""
        users, root = await self.users_files(tools), self._root(f"{path} {commit}")
        ants = await self._texts(commit, is_readable)
        script = await asyncio.to_thread(lock_script, path, users, ants, tools.setup)
        async with self._environments.building[str(root)]:
            try:
                await self._run(script, root, tools)
                file = root / "tree" / path
                is_own = exists(file) and file.resolve() == root.resolve() / "tree" / path
                is_usable = is_own and file.is_file() and file.stat().st_size <= _MAX_LOCK_BYTES
                return checked_lock(users[path], file.read_text(errors="replace") if is_usable else "")
            finally:
                await asyncio.shield(remove(root))

    async def users_files(self, tools: Prepared) -> dict[str, str]:
        return await self._texts(tools.built_for, lambda path: is_readable(path) or bool(_SETTINGS.fullmatch(path)))

    async def _run(self, script: Script, root: Path, tools: Prepared) -> None:
        if (record := self._record()).installs >= MAX_INSTALLS:
            raise Refusal(f"A colony may run an installer {MAX_INSTALLS} times.")
        self._save(record, installs=record.installs + 1)
        sandbox, registries = await self._environments.installer()
        variables = _trusted_variables(tools) | registries | script.variables
        variables = mirror_variables(variables) | variables | {"NO_COLOR": "1"}

        async def attempt() -> None:
            await remove(root)
            make_job_folders(root)
            require_room(root)
            for path, text in script.files.items():
                write_new(root / "tree" / path, text, root)
            await sandbox.hand_over_all(root)
            job = Job(f"exec 2>&1\n{script.command}", root, INSTALL_SECONDS, variables, tools.readable, setup=True)
            ran = await sandbox.run(job, disk_bytes=INSTALL_DISK_BYTES)
            if ran.exit_code or ran.limit:
                redact = OutputRedactor(echoes(tools.setup, variables=variables))
                said = hide_url_passwords(redact(output.plain(ran.stdout + ran.stderr))).strip()[-_SHOWN_CHARACTERS:]
                raise Refusal(f"The installer passed its {ran.limit} limit." if ran.limit else said or "It failed.")
            for path in ("home", "tmp", "tree/.npmrc"):  # caches, and logs that may hold a password
                await remove(root / path)

        try:
            await sandbox.retry_if_interrupted(attempt, attempt)
        except BaseException:
            await asyncio.shield(remove(root))
            raise

    async def _texts(self, commit: str, is_wanted: Callable[[str], bool]) -> dict[str, str]:
        entries = await self._repository.entries(commit)
        blobs = {path: entry.blob for path, entry in entries.items() if entry.is_file and is_wanted(path)}
        contents: Mapping[str, bytes] = await self._repository.read([*blobs.values()], _MAX_LOCK_BYTES) if blobs else {}
        return {path: contents[blob].decode("utf-8-sig", "replace") for path, blob in blobs.items() if blob in contents}

    def _root(self, key: str) -> Path:
        return self._layers / hashlib.sha256(key.encode()).hexdigest()[:16]

    def _record(self) -> _Record:
        return _Record.model_validate_json(self._file.read_bytes()) if self._file.exists() else _Record()

    def _save(self, record: _Record, **changed: object) -> None:
        """Never awaited, so that nothing comes between reading the record and writing it."""
        write_private(self._file, record.model_copy(update=changed).model_dump_json())


def _trusted_variables(tools: Prepared) -> dict[str, str]:
    """A cloned repository can bring an environment of its own, whose programs must not run with the network."""
    path = [one for one in tools.variables.get("PATH", os.defpath).split(":") if not is_the_projects(one, tools)]
    dropped = ("PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
    return {name: value for name, value in tools.variables.items() if name not in dropped} | {"PATH": ":".join(path)}
