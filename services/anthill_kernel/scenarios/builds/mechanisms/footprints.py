"""Fingerprints what a failed attempt changed and how it failed, for governance's detectors to compare."""

import asyncio
import hashlib
import re

from anthill.contracts.guardians.checks import CheckResult
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.turn.turns import Outcome, Step
from anthill_kernel.mechanisms.governance.detectors import Footprint
from anthill_kernel.scenarios.builds.attempts.context import gather_context
from anthill_kernel.scenarios.builds.attempts.policy import Attempt
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.locate.codebase import SourceFile, Unit
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task
from anthill_kernel.state.failures import FailedAttempt

_SUSPECTS = 2
_COMMENT = re.compile(r"^\s*(#|//).*", re.M)
_VARYING = re.compile(r"0x[0-9a-f]+|\b\d+(\.\d+)? ?m?s\b")  # addresses and durations


class Footprints:
    def __init__(self, colony: BuildColony, project: Project) -> None:
        self._colony = colony
        self._project = project

    async def footprint(self, miss: FailedAttempt) -> Footprint:
        failure, places = [miss.detail], frozenset[str]()
        if miss.result:
            result = await self._colony.fetch(miss.result, CheckResult)
            failure += [f"{test} {_VARYING.sub('', case.message)}" for test, case in sorted(result.failing.items())]
        if miss.edit:
            edited = await asyncio.to_thread(edits, await self._project.diff(*miss.edit))
            answer = [f"{place}\n{code}" for place, code in sorted(edited.items())]
            places = frozenset(place for place in edited if "::" in place) or frozenset(edited)
        else:
            transcript = (await self._colony.fetch(miss.outcome, Outcome)).transcript
            if not transcript and miss.last_step:
                transcript = (await self._colony.fetch(miss.last_step, Step)).messages
            answer = [" ".join(message.content.split()) for message in transcript[-1:]]
        return Footprint(miss.seq, miss.ant_id, _digest(answer), _digest(failure), places, miss.further)

    async def elsewhere(self, task: Task, place: str) -> tuple[int, str] | None:
        if self._colony.work.needs_tests or not task.open:
            return None
        context = await gather_context(self._colony, self._project, task, Attempt("fix"))
        suspects = (context.suspect(Attempt("fix", suspect=rank)) for rank in range(_SUSPECTS))
        return next(
            ((rank, _place(unit)) for rank, unit in enumerate(suspects) if unit and _place(unit) != place), None
        )


def edits(diff: list[FileDiff]) -> dict[str, str]:
    """The new code at each place that changed. Comment lines, blank lines and trailing spaces are ignored."""
    edited: dict[str, str] = {}
    for file in diff:
        if file.kind not in ("add", "change"):
            edited[file.path] = f"{file.kind} {file.new.blob if file.new else ''}"
            continue
        before = {(_place(unit), _normalised(unit.text)) for unit in SourceFile(file.path, file.old_text).units}
        for unit in SourceFile(file.path, file.new_text).units:
            if (place := _place(unit), code := _normalised(unit.text)) not in before:
                edited[place] = edited.get(place, "") + code
    return edited


def _place(unit: Unit) -> str:
    """Imports and top-level statements have only their file."""
    named = unit.file.grammar and unit.definition.kind in ("function", "class", "variable", "test")
    return f"{unit.path}::{unit.name}" if named else unit.path


def _normalised(code: str) -> str:
    return "".join(f"{line.rstrip()}\n" for line in _COMMENT.sub("", code).splitlines() if line.strip())


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
