"""Prints diag's findings as text or JSON."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any, Self

from pydantic import computed_field

from anthill.base.wire import Wire
from anthill.contracts.findings import Finding
from anthill.contracts.guardians.apps import ServiceView
from anthill.contracts.scenarios.life import Note, RuntimeCell
from anthill_cli.diag import fixes
from anthill_cli.diag.target import Kind
from anthill_cli.terminal import printable

_SETTING = re.compile(r"\b(ANTHILL_(MODEL|SANDBOX)|OPENAI|CELL|WISEOLDANT)_[A-Z]")


class Report(Wire):
    """A view that was not asked for, or could not be read, is null."""

    stack: Kind | None = None
    findings: list[Finding] = []
    services: list[ServiceView] | None = None
    logs: dict[str, list[str]] | None = None
    cells: dict[str, RuntimeCell] | None = None
    notes: list[Note] | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return all(finding.status != "fault" for finding in self.findings)

    @classmethod
    def joined(cls, parts: list[Self], stack: Kind | None) -> Self:
        views: dict[str, Any] = {name: view for part in parts for name, view in part if view is not None}
        findings = dict.fromkeys(finding for part in parts for finding in part.findings)  # each cause only once
        return cls(**views | {"stack": stack, "findings": list(findings)})


def show(report: Report, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(report.model_dump(mode="json")))
        return
    blocks = (_findings(report), _services(report), _logs(report), _ants(report), _notes(report))
    texts = ("\n".join(map(printable, block)) for block in blocks)
    print("\n\n".join(filter(None, texts)))


def _findings(report: Report) -> Iterator[str]:
    rows = []
    for finding in report.findings:
        rows.append([finding.status.replace("fault", "FAULT"), finding.name, finding.detail])
        rows += [["", "", f"Fix: {finding.fix}"]] * bool(finding.fix)
    yield from _table(rows)
    if any(_SETTING.search(finding.fix) for finding in report.findings):
        yield from ("", fixes.new_settings(report.stack))


def _services(report: Report) -> Iterator[str]:
    if report.services is not None:
        running = sum(service.running for service in report.services)
        yield f"Services: {running} running, {len(report.services) - running} crashed"
        yield from _table(
            ["", one.name, "running" if one.running else "crashed", f"port {one.port}", one.url, one.description]
            for one in report.services
        )


def _logs(report: Report) -> Iterator[str]:
    if report.logs == {}:
        yield "There are no services, and so no logs."
    for name, lines in (report.logs or {}).items():
        yield f"Log of {name}:" if lines else f"Log of {name}: empty"
        yield from (f"  | {line}" for line in lines)


def _ants(report: Report) -> Iterator[str]:
    if report.cells is not None:
        dead = sum(ant.status == "dead" for ant in report.cells.values())
        yield f"Ants: {len(report.cells) - dead} alive, {dead} dead"
        yield from _table(
            ["", ant.cell_id, f"health {ant.health}", f"cycle {ant.cycle}", _doing(ant), ant.project or ""]
            for ant in report.cells.values()
        )


def _doing(ant: RuntimeCell) -> str:
    return f"{ant.status} ({ant.waiting_for})" if ant.waiting_for else ant.status


def _notes(report: Report) -> Iterator[str]:
    if report.notes == []:
        yield "The board is empty."
    yield from _table(
        [time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(note.ts)), note.author, note.text]
        for note in report.notes or ()
    )


def _table(rows: Iterable[list[str]]) -> Iterator[str]:
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
