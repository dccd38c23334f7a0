"""The MCP server's tools. Their docstrings are sent to the editor's agent."""

import asyncio
import os
import secrets
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, TypeVar

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.base.wire import ColonyId
from anthill.contracts.kernel import colonies as api
from anthill.contracts.kernel.queue import ReuseRequest
from anthill.contracts.kernel.steering import Hint
from anthill.contracts.turn.models import ModeChoice
from anthill.selection.wire import Included
from anthill_cli.client.connect import toolchain_for
from anthill_cli.client.git import UsersGit
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.project import Project, open_project, project_of
from anthill_cli.client.trust import trusted_setup
from anthill_cli.flags import MODE_HELP, TOKENS_HELP, only_given
from anthill_cli.mcp.background_run import BackgroundRun
from anthill_cli.mcp.reports import Report, report_on
from anthill_cli.results.follow_up import follow_up

T = TypeVar("T")
MAX_RUNS = 32
_WAIT = 25
_INSTRUCTIONS = (
    "Anthill is a colony of coding agents that works on a copy of a project, and judges the result by running tests. "
    "Hand it well-defined work. Call start_colony, then follow_colony until `ended` is true. Tell the user the status "
    "as it is: only `verified` means that their own tests prove the work. `needs_review` is finished work that they "
    "must judge, for the reasons in its summary: do not start it again."
)

Wait = Annotated[float, Field(ge=0, le=50, description="How long to wait for the colony to end before answering.")]


class _Tools:
    def __init__(self, read_settings: Callable[[], Settings]) -> None:
        self._read_settings = read_settings
        self._runs: dict[str, BackgroundRun] = {}

    async def start_colony(
        self,
        goal: Annotated[api.Text, Field(description="What should be true when it is done. It sees no conversation.")],
        folder: Annotated[str, Field(description="The absolute path of the repository's root, or of a plain folder.")],
        check: Annotated[
            api.Text | None,
            Field(
                description="The shell command that must pass, such as `pytest -q`. By default anthill.yaml's,"
                " or else the project's own."
            ),
        ] = None,
        setup: Annotated[
            api.Text | None, Field(description="A command that installs dependencies. The check has no network.")
        ] = None,
        mode: Annotated[ModeChoice, Field(description=MODE_HELP)] = "auto",
        max_tokens: Annotated[int | None, Field(ge=1, le=api.MAX_TOKENS, description=TOKENS_HELP)] = None,
        include: Annotated[
            Included,
            Field(
                description="Files to send although they are ignored or look like secrets. Only if the user says so."
            ),
        ] = [],  # noqa: B006 (it is not changed)
        wait_seconds: Wait = _WAIT,
    ) -> Report:
        """Hand a goal to a new colony. It copies the folder, with uncommitted changes. It never edits a failing test.
        What looks like a secret is left out. The result comes back as a new branch, anthill/<colony_id>.
        Files, index and HEAD are never touched."""
        (settings, project), colony_id = await _in_thread(lambda: self._open(folder, include)), secrets.token_hex(4)

        def request() -> api.ColonyRequest:
            used_setup = setup or trusted_setup(project.folder)
            return api.ColonyRequest(
                colony_id=colony_id,
                task=goal,
                check=check,
                setup=used_setup,
                selection=project.selection,
                author=UsersGit(project.folder or Path()).author(),
                mode=mode,
                budget_constraints=api.BudgetConstraints(**only_given(max_total_tokens=max_tokens)),
                toolchain=toolchain_for(settings, project.folder, check, used_setup),
            )

        def send(bundle: Path | None, kernel: Kernel) -> Project:
            project.remember(kernel.create(request(), bundle))
            return project

        self._runs[colony_id] = BackgroundRun(
            settings, colony_id, project, lambda scratch: partial(send, project.pack(scratch))
        )
        return await self._report(colony_id, wait_seconds)

    async def follow_up_colony(
        self,
        colony_id: Annotated[ColonyId, Field(description="A colony that has ended.")],
        goal: Annotated[api.Text, Field(description="What else should be true. It is told the earlier goal.")],
        folder: Annotated[str, Field(description="The absolute path of the earlier colony's project.")],
        wait_seconds: Wait = _WAIT,
    ) -> Report:
        """Hand a further goal to a new colony, which goes on from an earlier result with the same check. Its commit
        lands on the same branch. If that branch is checked out, the folder's files move on with it."""
        (settings, given), new_id = await _in_thread(lambda: self._open(folder)), secrets.token_hex(4)
        project = await _in_thread(lambda: project_of(colony_id, given.folder, settings.anthill_home))

        def send(kernel: Kernel) -> Project:
            wish = ReuseRequest(task=goal, colony_id=new_id)
            return follow_up(kernel, colony_id, wish, project, settings.anthill_home)[1]

        self._runs[new_id] = BackgroundRun(settings, new_id, project, lambda _: send)
        return await self._report(new_id, wait_seconds)

    async def follow_colony(
        self,
        colony_id: ColonyId,
        wait_seconds: Wait = _WAIT,
        folder: Annotated[
            str | None, Field(description="Where its branch goes. Only for a colony from an earlier session.")
        ] = None,
    ) -> Report:
        """Wait for a colony, and say how it stands. Once `ended` is true, its branch is in the repository."""
        known = self._runs.get(colony_id)
        if folder and (known is None or known.ended.is_set()):
            settings, project = await _in_thread(lambda: self._open(folder))
            self._runs[colony_id] = BackgroundRun(settings, colony_id, project, None)
        return await self._report(colony_id, wait_seconds)

    async def guide_colony(
        self, colony_id: ColonyId, hint: Annotated[Hint, Field(description="A sentence or two, such as what to try.")]
    ) -> Report:
        """Put a hint in the next prompts of a colony that is at work."""
        if (kernel := (background_run := self._run_of(colony_id)).kernel) is None:
            when = "has ended" if background_run.ended.is_set() else "is still starting; follow it, and try again"
            raise ToolError(f"The hint was not given: colony {colony_id} {when}.")
        await _in_thread(lambda: kernel.api("POST", "colonies", colony_id, "intervene", json={"hint": hint}))
        return await self._report(colony_id, 0)

    async def stop_colony(self, colony_id: ColonyId) -> Report:
        """Stop a colony. Its best work so far still comes back as a branch."""
        await _in_thread(self._run_of(colony_id).stop)
        return await self._report(colony_id, _WAIT)

    def _open(self, folder: str, include: Sequence[str] = ()) -> tuple[Settings, Project]:
        if sum(not background_run.ended.is_set() for background_run in list(self._runs.values())) >= MAX_RUNS:
            raise ToolError(f"{MAX_RUNS} colonies are under way. Stop one, or wait for it.")
        if not (os.path.isabs(path := os.path.expanduser(folder)) and os.path.isdir(path)):  # noqa: PTH111, PTH112, PTH117
            raise ToolError(f"folder must be the absolute path of a folder that exists, and {folder[:200]!r} is not.")
        try:
            settings = self._read_settings()
        except AnthillError as error:
            raise ToolError(f"Only the user may choose or trust settings. Tell them: {error}") from None
        return settings, open_project(Path(path), settings.anthill_home, include)

    def _run_of(self, colony_id: str) -> BackgroundRun:
        if colony_id not in self._runs:
            raise ToolError(f"This session has no colony {colony_id}. Call follow_colony with its folder first.")
        return self._runs[colony_id]

    async def _report(self, colony_id: str, seconds: float) -> Report:
        background_run, deadline = self._run_of(colony_id), time.monotonic() + seconds
        while not background_run.ended.is_set() and time.monotonic() < deadline:  # noqa: ASYNC110 (a thread would delay exit)
            await asyncio.sleep(0.1)
        return await _in_thread(lambda: report_on(background_run))


async def _in_thread(work: Callable[[], T]) -> T:
    try:
        return await asyncio.to_thread(work)
    except (AnthillError, OSError) as error:
        raise ToolError(str(error)) from None


def create_server(read_settings: Callable[[], Settings]) -> MCPServer[Any]:
    """Settings are read for each colony, since an editor starts us unasked and shows nobody our stderr."""
    server: MCPServer[Any] = MCPServer(
        "anthill", instructions=_INSTRUCTIONS, version=version("anthill"), log_level="WARNING"
    )
    tools = _Tools(read_settings)
    for tool in (
        tools.start_colony,
        tools.follow_colony,
        tools.guide_colony,
        tools.stop_colony,
        tools.follow_up_colony,
    ):
        words = " ".join((tool.__doc__ or "").split())
        server.add_tool(tool, description=words, annotations=ToolAnnotations(destructive_hint=False))
    return server
