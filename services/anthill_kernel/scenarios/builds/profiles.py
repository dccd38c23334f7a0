"""Describes a build's tasks and merged changes for routing and negotiation, from the code alone."""

import asyncio
import re

from anthill.contracts.guardians.diffs import FileDiff
from anthill_kernel.engine.prompts import render
from anthill_kernel.engine.scenario import Profile
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile, Unit
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

_FAILURES_WEIGHED = 5
_DESCRIPTOR_CHARACTERS = 400
_MOST_KEYS = 16
_UNITS_SHOWN = 2
_EXAMPLE_TOKENS = 150
# In prose, a name counts only where it looks like code: "the words of a text" does not call `words`.
_MENTION = re.compile(r"`(\w+)|(\w+)\(|(\w+_\w+)")


class BuildProfiler:
    def __init__(self, colony: BuildColony, project: Project) -> None:
        self._work = colony.work
        self._project = project

    async def describe(self, task: Task) -> Profile:
        commit, score = self._work.head, self._work.score  # read together: the head may move
        result, codebase = await self._project.result(score.result), await self._project.codebase(commit)
        cases = result.failures_of(task.tests)
        failures = await self._project.evidence(commit, cases[:_FAILURES_WEIGHED])
        locator = await self._project.locator(commit, result)
        unit = next((unit for unit, _ in await asyncio.to_thread(locator.group, failures) if unit), None)
        files = {"file": task.files[:_MOST_KEYS]}
        if unit is None:
            return Profile(task.title, task.title, files, files)
        callees = sorted({_key(callee) for callee in _callees(unit, failures, codebase) if callee is not unit})
        purpose = _purpose([unit])
        return Profile(purpose, purpose, files | {"calls": callees[:_MOST_KEYS]}, files | {"calls": [_key(unit)]})

    async def describe_change(self, base: str, commit: str) -> Profile:
        diff = await self._project.diff(base, commit)
        units = await asyncio.to_thread(_changed_units, diff)
        has = {"file": [file.path for file in diff][:_MOST_KEYS], "calls": [_key(unit) for unit in units[:_MOST_KEYS]]}
        shown = units[:_UNITS_SHOWN]
        return Profile(
            need="",
            offer=_purpose(units),
            wants={},
            has=has,
            interfaces={_key(unit): render("prompts/interface.j2", unit=unit).strip() for unit in units[:_MOST_KEYS]},
            example=render("prompts/example.j2", units=[u for u in shown if u.tokens <= _EXAMPLE_TOKENS]).strip(),
        )


def _callees(unit: Unit, failures: list[Evidence], codebase: Codebase) -> set[Unit]:
    """The functions that `unit` or its tests name, or that its tests ran."""
    names = {name for match in _MENTION.findall(unit.definition.header) for name in match} | unit.identifiers
    names |= {name for failure in failures for test in failure.test[:1] for name in test.identifiers}
    named = {callee for name in names for callee in codebase.by_name.get(name, ())}
    found = named.union(*(failure.ran.difference(failure.frames) for failure in failures))
    return {callee for callee in found if callee.definition.kind == "function"}


def _changed_units(diff: list[FileDiff]) -> list[Unit]:
    units = []
    for file in diff:
        before = {unit.text for unit in SourceFile(file.path, file.old_text).units}
        after = SourceFile(file.path, file.new_text).units
        units += [unit for unit in after if unit.definition.kind == "function" and unit.text not in before]
    return units


def _key(unit: Unit) -> str:
    return f"{unit.path}::{unit.name}"[-200:]


def _purpose(units: list[Unit]) -> str:
    """Names and docstrings, as plain words: the embedding model was trained on sentences."""
    text = " ".join(" ".join([unit.name, *unit.definition.docstring(unit.file.lines)]) for unit in units)
    return " ".join(re.findall(r"[^\W_]+", text))[:_DESCRIPTOR_CHARACTERS]
