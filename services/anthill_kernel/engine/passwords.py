"""Takes the passwords out of a request for the log, and puts them back for the guardians."""

from typing import Self

import httpx2 as httpx
from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.passwords import PLACEHOLDER, echoes, hide_in_variables, hide_passwords
from anthill.base.wire import Wire
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.checks import CheckRequest, CheckResult
from anthill.contracts.guardians.workspaces import Preparation, Toolchain
from anthill.contracts.kernel.colonies import ColonyRequest, Text
from anthill.store.event_log import EventLog

SECRET_NAME = "commands"
_NAMES = {"setup": "set-up command", "check": "check", "toolchain": "toolchain"}


class Commands(Wire):
    """The parts of a request that may hold a password."""

    setup: Text | None = None
    check: Text | None = None
    toolchain: Toolchain | None = None

    @classmethod
    def of(cls, request: ColonyRequest) -> Self:
        return cls(setup=request.setup, check=request.check, toolchain=request.toolchain)

    def hidden(self) -> "Commands":
        tools = self.toolchain
        try:
            return Commands(
                setup=self.setup and hide_passwords(self.setup),
                check=self.check and hide_passwords(self.check),
                toolchain=tools and tools.model_copy(update={"variables": hide_in_variables(tools.variables)}),
            )
        except ValidationError:
            cause = f"With {PLACEHOLDER} for each of its passwords, a command is too long for the log."
            raise AnthillError(f"{cause} Move some of it into a script.") from None

    def echoes(self) -> set[str]:
        return echoes(self.setup or "", self.check or "", variables=self.toolchain.variables if self.toolchain else {})

    def require_whole(self) -> None:
        if lacking := [_NAMES[name] for name, value in self if PLACEHOLDER in str(value)]:
            cause = f"The {' and the '.join(lacking)} cannot run with {PLACEHOLDER} in place of a password."
            fix = "Logs, exports and backups have no passwords. Give it whole, to a new colony or to Reuse."
            raise AnthillError(f"{cause} {fix}", "PASSWORD_MISSING")


class Kept(Wire):
    """Both forms are stored, since a later release may hide different words."""

    whole: Commands
    logged: Commands


def without_passwords(request: ColonyRequest) -> ColonyRequest:
    """Refuses a command that was copied from a log."""
    commands = Commands.of(request)
    commands.require_whole()
    return request.model_copy(update=dict(commands.hidden()))


async def keep_passwords(log: EventLog, colony_id: str, request: ColonyRequest) -> None:
    if (commands := Commands.of(request)) != commands.hidden():
        await log.keep_secret(colony_id, SECRET_NAME, Kept(whole=commands, logged=commands.hidden()).model_dump_json())


async def keep_check(log: EventLog, colony_id: str, check: str) -> None:
    """For a check that was found after the colony was created."""
    if (logged := hide_passwords(check)) != check:
        stored = await log.secret(colony_id, SECRET_NAME)
        old = Kept.model_validate_json(stored) if stored else Kept(whole=Commands(), logged=Commands())
        kept = Kept(
            whole=old.whole.model_copy(update={"check": check}), logged=old.logged.model_copy(update={"check": logged})
        )
        await log.keep_secret(colony_id, SECRET_NAME, kept.model_dump_json())


async def with_passwords(log: EventLog, colony_id: str, request: ColonyRequest) -> ColonyRequest:
    """Restore the passwords in a new colony's request, whose commands were copied from the log of `colony_id`."""
    return request.model_copy(update=dict(await _whole(log, colony_id, Commands.of(request))))


async def _whole(log: EventLog, colony_id: str, given: Commands) -> Commands:
    """Restores only a command that matches the log exactly, since an altered one could print the password."""
    if PLACEHOLDER in str(given) and (stored := await log.secret(colony_id, SECRET_NAME)):
        kept = Kept.model_validate_json(stored)
        same = [name for name, value in kept.logged if getattr(given, name) == value]
        given = given.model_copy(update={name: getattr(kept.whole, name) for name in same})
    given.require_whole()
    return given


class WorkspaceWithPasswords(WorkspaceClient):
    """Restores passwords on the way to the guardians, so that its callers know commands only as the log has them."""

    def __init__(self, log: EventLog, http: httpx.AsyncClient, url: str, secret: str, colony_id: str) -> None:
        super().__init__(http, url, secret, colony_id)
        self._log = log
        self._colony_id = colony_id

    async def prepare(self, preparation: Preparation) -> None:
        given = Commands(setup=preparation.setup, toolchain=preparation.toolchain)
        whole = await _whole(self._log, self._colony_id, given)
        await super().prepare(preparation.model_copy(update={"setup": whole.setup, "toolchain": whole.toolchain}))

    async def check(self, request: CheckRequest) -> CheckResult:
        if PLACEHOLDER in request.command:
            whole = await _whole(self._log, self._colony_id, Commands(check=request.command))
            request = request.model_copy(update={"command": whole.check})
        return await super().check(request)
