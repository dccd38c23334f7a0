"""The public API: runs a project's set-up and first check as a build would, with no model, and keeps nothing."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, Request

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.checks import ProjectCheck, ProjectCheckRequest
from anthill.contracts.kernel.colonies import ColonyRequest, Failure
from anthill.serving.access import Calling, allows
from anthill.serving.app import while_connected
from anthill_kernel.engine.colonies import AnyColony, Colonies, ScenarioSetup
from anthill_kernel.scenarios.builds.scenario import Build
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.web.deps import ColoniesDep
from anthill_kernel.web.forms import Part, parse_part, parts_of
from anthill_kernel.web.media import takes_form

router = APIRouter(prefix="/api/v1")

_SHAPE = "body: the form has `request` first, then `source`, and nothing else."
_FORM = takes_form(
    request="First: JSON with any of a colony's `check`, `setup`, `toolchain` and `selection`.",
    source="A git bundle, or a tar archive, compressed or not: 512 MiB at most.",
)


@router.post("/checks", **_FORM)
@allows("operate")
async def check_project(request: Request, caller: Calling, colonies: ColoniesDep) -> ProjectCheck:
    """Run a project's set-up and check in the sandbox, as a colony would before its first model call."""
    parts = parts_of(request.headers.get("content-type"), request.stream())
    body = await parse_part(await _next_part(parts, "request"), ProjectCheckRequest)
    if body.toolchain:
        caller.require("admin", "A toolchain")
    source, checked = await _next_part(parts, "source"), list[ProjectCheck]()

    # The colony is never done being created, so it cannot be started or backed up, and is removed after a crash.
    async def check_and_destroy(colony: AnyColony) -> None:
        try:
            await colonies.receive(colony, source.content)
            if await anext(parts, None):
                raise AnthillError(_SHAPE)
            checked.append(await while_connected(request, _first_check(colony, colonies)))
        finally:
            await colonies.destroy(colony, has_indexes=False)

    wanted = ColonyRequest(task="anthill check", **dict(body))
    await colonies.create(wanted, caller.owner, ScenarioSetup(populate=check_and_destroy))
    return checked[0]


async def _next_part(parts: AsyncIterator[Part], name: str) -> Part:
    if (part := await anext(parts, None)) is None or part.name != name:
        raise AnthillError(_SHAPE)
    return part


async def _first_check(colony: BuildColony, colonies: Colonies) -> ProjectCheck:
    build, failure = Build(colony, colonies.log, colonies.workspace(colony.state.id), hosts=[], gated=[]), None
    try:
        await build.prepare_project()
    except AnthillError as error:
        if error.status >= 500:  # the stack's fault, which says nothing about the project
            raise
        failure = Failure(code=error.code, detail=str(error))
    command, result = colony.state.request.check, None
    if first := colony.work.first_check:
        command, result = next(iter(first.commands), None), await build.project.result(first.score.result)
    elif command and failure and failure.code == "CHECK_CANNOT_RUN":  # the guardians have cached that run
        result = await build.project.check(colony.work.base, commands=[command])
    return ProjectCheck(
        command=command,
        source=colony.state.check_source,
        passed_over=colony.state.found_check.passed_over if colony.state.found_check else [],
        result=result,
        failure=failure,
        files=sorted(await build.project.workspace.listing(colony.work.base)),
        left_out=colony.work.left_out,
    )
