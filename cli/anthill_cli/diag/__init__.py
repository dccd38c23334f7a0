"""`anthill diag`: finds a running stack's faults, and says how to fix them. It starts nothing and calls no model."""

import asyncio

import httpx2 as httpx

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill_cli.diag import checks, views
from anthill_cli.diag.probe import Probe
from anthill_cli.diag.report import Report, show
from anthill_cli.diag.target import Target, find_target


def diag(settings: Settings, view: str | None, name: str | None, as_json: bool) -> int:
    """Returns the exit code."""
    if view not in (None, *views.VIEWS):
        raise AnthillError(f"There is no view called {view!r}. Choose from {', '.join(views.VIEWS)}.")
    if name is not None and view != "logs":
        raise AnthillError(f"`anthill diag {view}` takes no name. Only `logs` does.")
    report = asyncio.run(_examine(find_target(settings), view, name))
    show(report, as_json=as_json)
    return 0 if report.ok else 1


async def _examine(target: Target, view: str | None, name: str | None) -> Report:
    async with httpx.AsyncClient(timeout=None, limits=httpx.Limits(max_connections=None), trust_env=False) as http:
        probe = Probe(http, target, needs_secret=view is not None)
        if view is None:
            parts = [*checks.everything(probe), views.services(probe), views.cells(probe)]
        else:
            parts = [views.logs(probe, name) if name is not None else views.VIEWS[view](probe)]
        return Report.joined(await asyncio.gather(*map(probe.guarded, parts)), await probe.kind())
