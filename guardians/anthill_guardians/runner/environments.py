"""Toolchains for the runner: the tools in its image, plus what the installer adds by running the set-up."""

from pathlib import Path

from anthill.base.errors import AnthillError, Refusal
from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES, Preparation, Toolchain
from anthill_guardians.environments import Environments, Setup
from anthill_guardians.repository import Repository
from anthill_guardians.runner.manifests import MANIFESTS, infer_setup
from anthill_guardians.sandbox.sandbox import Sandbox


class RunnerEnvironments(Environments):
    """A caller's toolchain is ignored, since its paths are the host's."""

    def __init__(self, folder: Path, runner: Sandbox, installer: Sandbox | None) -> None:
        super().__init__(folder, installer or runner)
        self._runner = runner
        self._installer = installer

    async def installer(self) -> tuple[Sandbox, dict[str, str]]:
        if self._installer is None:
            raise Refusal("This stack has no installer.")
        if fault := await self._installer.isolation_fault(setup=True):
            raise Refusal(f"The installer's sandbox does not work ({fault}).")
        variables = (await self._installer.toolchain()).variables
        return self._installer, {name: value for name, value in variables.items() if not name.endswith("PATH")}

    async def prepare(self, repository: Repository, request: Preparation) -> Toolchain:
        if self._installer is None:
            if request.setup is not None:
                raise AnthillError(
                    "This stack has no installer. Set ANTHILL_INSTALLER, or drop --setup.", "SETUP_FAILED"
                )
            return await self._runner.toolchain()
        setup = await _inferred(repository, request) if request.setup is None else Setup(request.setup)
        if setup is None:
            return await self._runner.toolchain()
        tools = await self._installer.toolchain()  # the same image, and the registries' addresses
        if fault := await self._installer.isolation_fault(setup=True):
            raise AnthillError(f"The installer's sandbox does not work ({fault}).", "RUNNER_REFUSED", 503)
        # The paths hold Python's version, so a new image gets new environments.
        return await self._installed(repository, request, setup, tools, tools.readable)


async def _inferred(repository: Repository, request: Preparation) -> Setup | None:
    entries = await repository.entries(request.commit)
    blobs = {path: entry.blob for path, entry in entries.items() if entry.is_file and MANIFESTS.fullmatch(path)}
    contents = await repository.read(list(blobs.values()), MAX_TEXT_BYTES) if blobs else {}
    texts = {path: contents.get(blob, b"").decode("utf-8-sig", "replace") for path, blob in blobs.items()}
    return infer_setup(texts, request.check)
