"""Opens the sandbox that the settings ask for: on this host, or in the runner."""

from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill_guardians.environments import Environments
from anthill_guardians.sandbox.isolation import Limits
from anthill_guardians.sandbox.sandbox import SERVICE_SOCKETS, Sandbox, empty, open_sandbox


async def open_site_sandboxes(settings: Settings) -> tuple[Sandbox, Environments]:
    home = settings.anthill_home
    limits = Limits(
        memory_bytes=settings.anthill_sandbox_memory_mb * 2**20,
        disk_bytes=settings.anthill_sandbox_disk_mb * 2**20,
        processes=settings.anthill_sandbox_processes,
    )
    if settings.anthill_runner:
        return await _open_remote(home, limits, settings.anthill_runner, settings.anthill_installer)
    sandbox = await open_sandbox(home / "trees", limits, bubblewrap=settings.anthill_bubblewrap)
    return sandbox, Environments(home / "environments", sandbox)


async def _open_remote(
    home: Path, limits: Limits, runner: Path, installer: Path | None
) -> tuple[Sandbox, Environments]:
    # Imported here, so that an embedded stack does not start more slowly for them.
    from anthill_guardians.runner.environments import RunnerEnvironments
    from anthill_guardians.runner.remote import Remote

    sandbox = Sandbox(home / "trees", Remote("runner", runner), limits)
    await sandbox.executor.ensure_reachable(wait=True)
    for folder in (home / "trees", home / SERVICE_SOCKETS):
        await empty(folder)
        folder.chmod(0o300)  # Landlock keeps jobs from listing it, but not from watching it for new names
    if fault := await sandbox.isolation_fault():
        raise AnthillError(f"The runner's sandbox does not work ({fault}). Start it as docker-compose.yml does.")
    installing = None
    if installer:
        await empty(home / "setup/scratch")
        installing = Sandbox(home / "setup/scratch", Remote("installer", installer), limits)
    return sandbox, RunnerEnvironments(home / "environments", sandbox, installing)
