"""Antking: runs one command, in the caller's nest or in a throwaway tree. Only the sandbox restricts the command."""

import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

from anthill.base.settings import Settings
from anthill.contracts.guardians.workspaces import ExecRequest, ExecResult, safe_path
from anthill_guardians.callers import Caller, Owner
from anthill_guardians.nests.access import NestAccess
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.process import Ran
from anthill_guardians.workspace import Workspace, WorkspaceContext


class Antking:
    def __init__(self, context: WorkspaceContext, access: NestAccess, settings: Settings) -> None:
        self._context = context
        self._access = access
        self._settings = settings

    async def execute(self, caller: Caller, request: ExecRequest) -> ExecResult:
        owner = caller.allowed_to("run")
        if caller.grant and not caller.may("write"):
            attempt = partial(
                self._in_tree, Workspace(self._context, caller.grant.colony_id), caller.grant.commit, request
            )
            ran = await self._context.sandbox.retry_if_interrupted(attempt, attempt)
        else:
            ran = await self._in_nest(owner, request)
        return ExecResult(
            status="timeout" if ran.limit == "time" else "error" if ran.limit or ran.exit_code else "ok",
            exit_code=-1 if ran.limit else ran.exit_code,
            stdout=ran.stdout[-self._settings.antking_max_output :],
            stderr=ran.stderr[-self._settings.antking_max_output :],
            limit=ran.limit,
        )

    async def _in_tree(self, workspace: Workspace, commit: str, request: ExecRequest) -> Ran:
        """The tree is thrown away afterwards, so running a command twice does no harm."""
        enter = f"cd ./{shlex.quote(safe_path(request.cwd))} || exit; " if request.cwd else ""
        async with workspace.tree(commit) as tree:
            job = self._job(enter + request.cmd, tree.root, request)
            job = replace(job, variables=tree.variables, readable=tree.readable)
            ran = await workspace.backing.run(job, commit, asked=request.cmd)
            redact = await tree.redactor()
        return replace(ran, stdout=redact(ran.stdout), stderr=redact(ran.stderr))

    async def _in_nest(self, owner: Owner, request: ExecRequest) -> Ran:
        async with self._context.sandbox.folder() as root:
            launch = await self._access.launch(owner, request.cmd, request.cwd)
            job = replace(self._job(launch.command, root, request), measured=launch.measured)
            ran = await self._context.sandbox.run(
                replace(job, variables=launch.variables, readable=launch.readable, writable=launch.writable)
            )
        nest = self._access.nests.of(owner)
        return replace(ran, stdout=nest.to_shown_paths(ran.stdout), stderr=nest.to_shown_paths(ran.stderr))

    def _job(self, command: str, root: Path, request: ExecRequest) -> Job:
        longest = min(self._settings.antking_timeout, self._context.check_timeout)
        return Job(
            command,
            root,
            min(request.timeout or longest, longest),
            cpu_seconds=self._settings.antking_max_cpu_seconds,
            memory_bytes=self._settings.antking_max_mem_bytes,
        )
