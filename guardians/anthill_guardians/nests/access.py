"""Builds the command, variables and folder permissions with which the sandbox runs a command in its owner's nest."""

import shlex
from dataclasses import dataclass

from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.callers import Owner
from anthill_guardians.nests.queen import Queen
from anthill_guardians.sandbox.sandbox import Sandbox


@dataclass(frozen=True)
class Launch:
    command: str
    variables: dict[str, str]
    readable: list[str]
    writable: list[str]
    measured: bool


class NestAccess:
    def __init__(self, queen: Queen, sandbox: Sandbox) -> None:
        self.nests = queen.nests
        self._queen = queen
        self._sandbox = sandbox
        self._tools: Toolchain | None = None

    async def launch(self, owner: Owner, command: str, cwd: str | None) -> Launch:
        """Grants only the nest's roots. The `cd` runs inside the sandbox, so a link in `cwd` cannot lead outside."""
        self._tools = tools = self._tools or await self._sandbox.toolchain()
        nest, folder = self.nests.of(owner), await self._queen.enter(owner, cwd)
        workspace, memory = map(nest.real, nest.roots)
        return Launch(
            f"cd {shlex.quote(nest.real(folder))} || exit; {nest.translate(command)}",
            tools.variables | {"WORKSPACE_DIR": workspace, "MEMORY_DIR": memory, "NO_COLOR": "1"},
            tools.readable,
            [workspace, memory],
            measured=not nest.is_operators,
        )
