"""Settles a colony's check, set-up and services, from its request and its project's anthill.yaml."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field

from anthill.base.errors import AnthillError
from anthill.base.passwords import hide_passwords
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.backing import BackingService
from anthill.contracts.guardians.workspaces import Preparation, Toolchain
from anthill.contracts.kernel.project_file import ProjectFile, find_project_file
from anthill.events.build import ProjectFileRead
from anthill.selection.wire import LeftOut


@dataclass(frozen=True)
class Recipe:
    """A command from the file is whole, passwords and all. Log only `taken`."""

    commit: str
    check: str | None
    setup: str | None
    services: list[BackingService] = field(default_factory=list)
    taken: ProjectFileRead | None = None
    """What came from the file, if there is one."""

    def preparation(self, toolchain: Toolchain | None) -> Preparation:
        return Preparation(
            commit=self.commit,
            setup=self.setup,
            setup_is_from_file=bool(self.taken and self.taken.setup),
            toolchain=toolchain,
            check=self.check or "",
            services=self.services,
        )


async def read_recipe(
    workspace: WorkspaceClient, commit: str, check: str | None, setup: str | None, left_out: Iterable[LeftOut] = ()
) -> Recipe:
    """`check` and `setup` are the user's, which override the file's."""
    listing = await workspace.listing(commit)
    for kept in left_out:
        if find_project_file([kept.path]):
            fix = f"If the ants may read it, send it with --include {kept.path}."
            raise AnthillError(f"The colony did not get your {kept}. {fix}", "PROJECT_FILE_INVALID")
    if (path := find_project_file(listing)) is None:
        return Recipe(commit, check, setup)
    if (text := (await workspace.texts([listing[path]])).get(listing[path])) is None:
        raise AnthillError(f"{path} is binary, UTF-16 or far too long. Save it as UTF-8.", "PROJECT_FILE_INVALID")
    file = await asyncio.to_thread(ProjectFile.parse, path, text.encode())
    services = file.backing()
    taken = ProjectFileRead(
        path=path,
        check=None if check else file.check and hide_passwords(file.check),
        setup=None if setup else file.setup and hide_passwords(file.setup),
        services={service.name: service.port for service in services},
        service_commands=[hide_passwords(service.command) for service in services if service.command],
    )
    return Recipe(commit, check or file.check, setup or file.setup, services, taken)
