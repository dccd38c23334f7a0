"""Builds and caches a colony's toolchain: the caller's own, plus whatever the set-up command installs."""

import asyncio
import hashlib
import json
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.passwords import echoes, hide_passwords, hide_url_passwords
from anthill.base.redaction import OutputRedactor
from anthill.contracts.guardians.toolchain import named_folders
from anthill.contracts.guardians.workspaces import Preparation, Toolchain
from anthill_guardians.checkouts.fill import fill_tree
from anthill_guardians.checkouts.overlay import overlay_of
from anthill_guardians.repository import Repository
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.sandbox import Sandbox, make_job_folders, remove
from anthill_guardians.toolchains.offline import with_cargo_home
from anthill_guardians.toolchains.setups import installed_toolchain, setup_variables
from anthill_guardians.trees import Prepared

SETUP_SECONDS = 1800
SETUP_DISK_BYTES = 20 * 2**30
_MAX_READ = 200_000
_LAYOUT = "2"
"""Keeps out the environments that release 0.1.0 built, which have no `origin`."""
_MANIFEST = re.compile(
    r"(.*/)?([^/]*(requirements|constraints)[^/]*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|package\.json"
    r"|[^/]*[.-]lock(\.json|\.yaml)?|go\.(mod|sum)|Cargo\.toml|requirements/[^/]*|npm-shrinkwrap\.json"
    r"|go\.work|pnpm-workspace\.yaml|\.npmrc|\.yarnrc(\.yml)?|\.python-version|(uv|poetry)\.toml|pom\.xml|.*\.gradle(\.kts)?)"
)
_INSTALLED = re.compile(r"node_modules|\.venv|Cargo\.lock|go\.sum|.*\.egg-info|_*version_*\.py")
"""The files to keep from an inferred set-up. The rest was built from code that the ants will change."""


@dataclass(frozen=True)
class Setup:
    command: str
    inferred: bool = False
    functions: str = ""
    """Shell functions that the command calls. An error leaves them out."""

    def failure(self, ran: Ran, variables: dict[str, str]) -> AnthillError:
        printed = OutputRedactor(echoes(self.command, variables=variables))(ran.stderr.strip() or ran.stdout.strip())
        lines = hide_url_passwords(printed[-_MAX_READ:]).split("\n")  # a requirements file can name such URLs too
        # pip and npm end with advice, and give the cause before it.
        errors = [
            line.strip()
            for line in lines
            if re.match(r"(?i)\s*(npm err|err_pnpm|(\w+ )?\w*error:(?! subprocess-))", line)
        ]
        excerpt = " ".join(errors[:2])[:300] or " ".join(lines[-2:])[-300:]
        cause = f"passed the {ran.limit} limit" if ran.limit else f"exited with {ran.exit_code} ({excerpt})"
        if not self.inferred:
            return AnthillError(f"The set-up command {cause}. Correct --setup.", "SETUP_FAILED")
        what = f"The set-up that was inferred from the project's manifests, `{hide_passwords(self.command)[:500]}`,"
        return AnthillError(f"{what} {cause}. --setup overrides it.", "SETUP_FAILED")


class Environments:
    def __init__(self, folder: Path, sandbox: Sandbox) -> None:
        self.folder = folder
        self._sandbox = sandbox
        self.building: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def installer(self) -> tuple[Sandbox, dict[str, str]]:
        """The sandbox that has a network, and the variables that name its own registries."""
        return self._sandbox, {}

    async def prepare(self, repository: Repository, request: Preparation) -> Toolchain:
        tools = request.toolchain or await self._sandbox.toolchain()
        if request.setup is not None:
            tools = await self._installed(repository, request, Setup(request.setup), tools, [])
        return await asyncio.to_thread(with_cargo_home, tools, self.folder)

    async def _installed(
        self, repository: Repository, request: Preparation, setup: Setup, tools: Toolchain, depends_on: list[str]
    ) -> Toolchain:
        entries = await repository.entries(commit := request.commit)
        inputs = {
            path: entry.blob for path, entry in entries.items() if _MANIFEST.fullmatch(path) or path in setup.command
        }
        folders = named_folders(request.check, {path.rpartition("/")[0] for path in inputs}.__contains__)
        depends_on = [*depends_on, _LAYOUT, setup.functions, *folders]
        # What the set-up builds from the project's own files must not be served to another project.
        names = sorted({path.partition("/")[0] for path in entries})
        facts = json.dumps(
            [setup.command, inputs, names, tools.variables, (await overlay_of(repository)).key, *depends_on]
        )
        key = hashlib.sha256(facts.encode()).hexdigest()[:24]
        record = self.folder / f"{key}.json"
        async with self.building[key]:
            if not record.exists():
                build = partial(self._build, self.folder / key, repository, commit, setup, tools, folders)
                try:
                    built = await self._sandbox.retry_if_interrupted(build, build)
                except BaseException:
                    await asyncio.shield(remove(self.folder / key))
                    raise
                await asyncio.to_thread(write_private, record, built.model_dump_json())
        return Prepared(**dict(Toolchain.model_validate_json(record.read_bytes())), setup=setup.command)

    async def _build(
        self, root: Path, repository: Repository, commit: str, setup: Setup, tools: Toolchain, folders: list[str]
    ) -> Toolchain:
        await remove(root)
        make_job_folders(root)
        tree, venv = root / "tree", root / "venv"
        await fill_tree(repository, commit, tree)
        exported = set(await asyncio.to_thread(list, tree.rglob("*")))
        variables = await asyncio.to_thread(setup_variables, root, tools)
        command = setup.functions + setup.command
        # An empty virtual environment would hide our pytest from a project that asked for none.
        has_python = any(path.suffix == ".py" for path in exported) or re.search(r"\b(pip3?|uv|python3?)\b", command)
        if has_python and not setup.inferred:
            command = f"python3 -m venv {shlex.quote(str(venv))} || exit\n{command}"
        job = Job(command, root, SETUP_SECONDS, variables, tools.readable, setup=True)
        await self._sandbox.hand_over_all(root)
        ran = await self._sandbox.run(job, disk_bytes=SETUP_DISK_BYTES)
        if ran.exit_code != 0:
            raise setup.failure(ran, variables)
        added = await asyncio.to_thread(list, _added(tree, exported))
        built = {path for path in added if setup.inferred and not _INSTALLED.fullmatch(path.name)}
        kept = [path for path in added if path not in built]
        installed = await asyncio.to_thread(installed_toolchain, root, tools, kept, folders)
        await asyncio.to_thread(_remove_sources, exported)
        for path in (*built, root / "home/.cache", root / "home/.npm"):
            if _is_within(path.parent, root):
                await remove(path)
        return installed


def _is_within(path: Path, root: Path) -> bool:
    """Resolves links, since the set-up may have put one in the path."""
    return path.resolve().is_relative_to(root.resolve())


def _added(folder: Path, exported: set[Path]) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name == ".git":
            continue
        if path not in exported and path.name != "__pycache__":
            yield path
        elif path in exported and path.is_dir() and not path.is_symlink():
            yield from _added(path, exported)


def _remove_sources(exported: set[Path]) -> None:
    """An editable install points at these files. Deleting them keeps them from shadowing a candidate's."""
    for path in exported:
        if path.is_file() and path.resolve() == path:
            path.unlink()
