"""diag's views of a life colony: its ants, their board, and the services that they built."""

import asyncio
from collections.abc import Awaitable, Callable

from anthill.contracts.findings import Finding
from anthill.contracts.guardians.apps import Fetched, ServiceLog, ServiceView, ServiceViews
from anthill.contracts.scenarios.life import Board, RuntimeCells
from anthill_cli.diag.probe import Probe, Unanswered
from anthill_cli.diag.report import Report

_LINES_OF_CRASHED = 5
_LINES_OF_EACH = 10
_LINES_OF_ONE = 30


async def services(probe: Probe) -> Report:
    listed = await _services(probe)
    crashed = [service for service in listed if not service.running]
    tails = await _tails(probe, crashed, _LINES_OF_CRASHED) if crashed else None
    return Report(services=listed, logs=tails, findings=[_broken(service, "It has crashed.") for service in crashed])


async def cells(probe: Probe) -> Report:
    return Report(cells=(await probe.ask("kernel", "/runtime/cells", RuntimeCells)).root)


async def logs(probe: Probe, name: str | None = None) -> Report:
    listed = await _services(probe)
    if name is None:
        return Report(logs=await _tails(probe, listed, _LINES_OF_EACH))
    if named := [service for service in listed if service.name == name]:
        return Report(logs=await _tails(probe, named, _LINES_OF_ONE))
    fix = "`anthill diag services` lists the services that ants started."
    raise Unanswered("logs", f"There is no service called {name!r}.", fix)


async def test(probe: Probe) -> Report:
    results = await asyncio.gather(*(_fetch(probe, service) for service in await _services(probe)))
    return Report(findings=results or [Finding(name="test", status="ok", detail="There are no services to test.")])


async def board(probe: Probe) -> Report:
    return Report(notes=(await probe.ask("kernel", "/board", Board)).notes)


VIEWS: dict[str, Callable[[Probe], Awaitable[Report]]] = {
    view.__name__: view for view in (services, cells, logs, test, board)
}


async def _services(probe: Probe) -> list[ServiceView]:
    return (await probe.ask("guardians", "/wiseoldant/services", ServiceViews)).root


async def _tails(probe: Probe, listed: list[ServiceView], lines: int) -> dict[str, list[str]]:
    path = f"/wiseoldant/logs?lines={lines}"
    tails = await asyncio.gather(*(probe.ask("guardians", path, ServiceLog, {"name": one.name}) for one in listed))
    return {tail.name: tail.lines for tail in tails}


async def _fetch(probe: Probe, service: ServiceView) -> Finding:
    """Fetches through nurse, which reaches a service from wherever diag runs."""
    if not service.running:
        return _broken(service, "It has crashed.")
    try:
        page = await probe.ask("guardians", "/nurse/get", Fetched, {"url": f"http://localhost:{service.port}/"})
    except Unanswered as problem:
        if problem.finding.name == "secret":
            raise
        return _broken(service, problem.finding.detail.replace("/nurse/get", "GET /", 1))
    detail = f"GET / answered {page.status_code}."
    if page.status_code >= 500:
        return _broken(service, detail)
    return Finding(name=service.external_path, status="ok", detail=detail)


def _broken(service: ServiceView, detail: str) -> Finding:
    fix = f"See `anthill diag logs {service.name}`. POST /wiseoldant/stop on the guardians removes it."
    return Finding(name=service.external_path, status="fault", detail=detail, fix=fix)
