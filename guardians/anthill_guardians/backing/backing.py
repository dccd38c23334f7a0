"""Runs a colony's jobs with its backing services, which start afresh inside each job and die with it."""

import asyncio
import re
import secrets
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.passwords import echoes
from anthill.base.redaction import OutputRedactor
from anthill.base.wire import Wire
from anthill.contracts.guardians.backing import BackingService
from anthill_guardians.backing import scripts
from anthill_guardians.backing.needs import may_use_services
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.sandbox.sandbox import Sandbox, remove

_TEMPLATE_SECONDS = 300
_QUOTED_CHARACTERS = 600
_INSTALL = {
    "redis": "Install Redis or Valkey (on Debian and Ubuntu, the package redis-server).",
    "postgres": "Install PostgreSQL's server (on Debian and Ubuntu, the package postgresql).",
    "command": "Install its program, or correct its `command` in anthill.yaml.",
}


class _Declared(Wire):
    services: list[BackingService] = []
    base: str = ""
    """The commit on which they were tried first."""


class Backing:
    def __init__(self, sandbox: Sandbox, folder: Path) -> None:
        """`folder` is the colony's own, which no job can reach."""
        self._sandbox = sandbox
        self._record = folder / "backing.json"
        self._template = folder / scripts.TEMPLATE

    async def prepare(self, services: list[BackingService], base: str, job: Job) -> None:
        """Runs the slow initdb once. Then runs `job`, in a tree of `base`, to show that every service starts."""
        if not self._sandbox.can_serve:
            cause = "jobs have no loopback of their own on this machine"
            raise _cannot_start(services[0], cause, "", "`anthill diag` says how to give them one.")
        for postgres in (service for service in services if service.kind == "postgres"):
            making = replace(
                job, command=scripts.making_template(postgres), timeout=_TEMPLATE_SECONDS, refuses_root=True
            )
            ran, made = await self._sandbox.run(making), job.root / scripts.TEMPLATE
            if ran.limit or ran.exit_code or made.is_symlink() or not made.is_file():
                raise _failure(postgres, ran.limit or str(ran.exit_code), ran.stdout)
            await asyncio.to_thread(shutil.copyfile, made, beside := self._template.with_suffix(".new"))
            beside.replace(self._template)
        await asyncio.to_thread(write_private, self._record, _Declared(services=services, base=base).model_dump_json())
        await self.run(job, base)

    async def run(self, job: Job, commit: str, *, asked: str | None = None) -> Ran:
        """The result is that of the job's command alone.

        `asked` is an ant's own command, for which they start only if it may use them.
        """
        declared = self._declared()
        job = replace(job, variables=scripts.variables(declared.services) | job.variables)
        job = replace(job, refuses_root=any(service.kind != "redis" for service in declared.services))
        if not declared.services or (asked is not None and not may_use_services(asked)):
            return await self._sandbox.run(job)
        folder, mark = job.root / scripts.FOLDER, secrets.token_hex(8)
        await remove(folder)  # an agent's last command may have left a link there
        await asyncio.to_thread(self._furnish, folder, declared.services, mark, job.timeout)
        # The script keeps the command's own time limit, so that a slow start takes nothing from it.
        allowance = (scripts.START_SECONDS + 1) * len(declared.services)
        command = f"bash {shlex.quote(str(folder / 'start'))} || exit; {job.command}"
        ran = await self._sandbox.run(replace(job, command=command, timeout=job.timeout + allowance))
        await remove(folder)  # or it would count against an agent's disk

        if ready := re.search(rf"{mark} ready (\d+)\n", ran.stderr):
            stderr, is_late = re.subn(rf"{mark} late 0\n", "", ran.stderr[ready.end() :])
            seconds = max(0, ran.seconds - int(ready[1]) / 1e6)
            return replace(ran, stderr=stderr, seconds=seconds, limit="time" if is_late else ran.limit)
        if not (reports := re.findall(rf"{mark} (?:starting|failed) (\S+) ?(\w*)\n", ran.stderr)):
            return ran  # bash could not parse the command
        name, reason = reports[-1]
        service = next((one for one in declared.services if one.name == name), declared.services[0])
        error = _failure(service, reason or ran.limit or "silent", ran.stderr.rpartition(mark)[2].partition("\n")[2])
        if service.kind != "command" or commit == declared.base:
            raise error
        # It starts on the base, and may run the project's code. A change that breaks it must not end the colony.
        return replace(ran, exit_code=1, stderr=f"{error}\nIt did start before the project was changed.\n")

    def _declared(self) -> _Declared:
        return _Declared.model_validate_json(self._record.read_bytes()) if self._record.exists() else _Declared()

    def _furnish(self, folder: Path, services: list[BackingService], mark: str, timeout: float) -> None:
        folder.mkdir()
        (folder / "start").write_text(scripts.starting(services, str(folder), mark, timeout), encoding="utf-8")
        if any(service.kind == "postgres" for service in services):
            shutil.copyfile(self._template, folder / scripts.TEMPLATE)
        self._sandbox.hand_over([folder, *folder.iterdir()])


def _failure(service: BackingService, reason: str, log: str) -> AnthillError:
    """`reason` is an exit code, a limit of the sandbox, or a word of the script's."""
    if reason == str(scripts.NOT_FOUND):
        fix = f"{_INSTALL[service.kind]} In Compose, add it to ANTHILL_RUNNER_PACKAGES."
        return _cannot_start(service, "a program is missing", log, fix)
    if reason == "taken":
        return _cannot_start(service, "its port is in use", log, "Give it another `port` in anthill.yaml.")
    if reason == "silent":
        cause = f"it did not listen within {scripts.START_SECONDS} s"
        return _cannot_start(service, cause, log, "In anthill.yaml, `port` must be the one that it listens on.")
    if re.search(r"\b(as|by) root\b", log):
        return _cannot_start(service, "it refuses root", log, "Run Anthill as another user.")
    if reason.isdigit():
        fix = "It has no network, and can write only in the tree, $HOME and $TMPDIR."
        return _cannot_start(service, f"it exited with {reason}", log, fix)
    return _cannot_start(service, f"it passed the sandbox's {reason} limit", log, "Raise that limit.")


def _cannot_start(service: BackingService, cause: str, log: str, fix: str) -> AnthillError:
    end = " ".join(OutputRedactor(echoes(service.command))(log).split())[-_QUOTED_CHARACTERS:]
    return AnthillError(f"The service {service} cannot start: {cause}{end and f' ({end})'}. {fix}", "CHECK_CANNOT_RUN")
