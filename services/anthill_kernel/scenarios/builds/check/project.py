"""Reads a build's files and runs its check through the guardians, with caches of parsed files and results."""

import asyncio
import math
from collections.abc import Collection
from typing import TypeVar
from weakref import WeakValueDictionary

from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckRequest, CheckResult
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.guardians.identity import with_ids_of
from anthill.events.build import Score
from anthill.source.languages import language_of
from anthill_kernel.scenarios.builds.check.guards.guard import Guard
from anthill_kernel.scenarios.builds.check.guards.judges import check_files, named_files
from anthill_kernel.scenarios.builds.check.guards.reserved import read_reserved
from anthill_kernel.scenarios.builds.check.scoring import combine
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from anthill_kernel.scenarios.builds.locate.evidence import Evidence, gather
from anthill_kernel.scenarios.builds.locate.paths import worth_reading
from anthill_kernel.scenarios.builds.locate.ranking import Locator
from anthill_kernel.scenarios.builds.state import BuildColony

QUICK_SECONDS = 2
"""A check that takes no longer is always run whole: a second run would cost more than narrowing saves."""
_KEPT_IN_MEMORY = 8
V = TypeVar("V")


class Project:
    def __init__(self, colony: BuildColony, workspace: WorkspaceClient) -> None:
        self.workspace = workspace
        self._colony = colony
        self._work = colony.work
        self._files = WeakValueDictionary[tuple[str, str], SourceFile]()
        """By path and blob. Commits share a file for as long as any of them is held."""
        self._not_text: set[str] = set()
        self._parsing = asyncio.Lock()
        self._locator: tuple[Codebase, CheckResult, Locator] | None = None
        self._codebases: dict[str, Codebase] = {}
        self._results: dict[str, CheckResult] = {}
        self._guard: Guard | None = None
        self._check_paths: set[str] = set()

    async def codebase(self, commit: str) -> Codebase:
        if codebase := self._codebases.get(commit):
            return codebase
        async with self._parsing:
            return self._codebases.get(commit) or _remember(self._codebases, commit, await self._parse(commit))

    async def diff(self, base: str, commit: str) -> list[FileDiff]:
        return await self.workspace.file_diffs(base, commit)

    async def changed(self, base: str, commit: str) -> Codebase:
        """A candidate's codebase. Only the files that it changed are parsed."""
        old, diff = await self.codebase(base), await self.diff(base, commit)
        files = await asyncio.to_thread(lambda: [SourceFile(file.path, file.new_text) for file in diff if file.new])
        touched = {file.path for file in diff}
        kept = (file for path, file in old.files.items() if path not in touched)
        return Codebase([*kept, *files], (old.paths - touched).union(file.path for file in files))

    async def locator(self, commit: str, result: CheckResult) -> Locator:
        """Cached, since every task at the same head needs the same locator."""
        codebase, guard = await self.codebase(commit), await self.guard()
        if self._locator is None or self._locator[0] is not codebase or self._locator[1] is not result:
            self._locator = codebase, result, Locator(codebase, result, guard.protects)
        return self._locator[2]

    async def guard(self) -> Guard:
        if self._guard is None and self._work.first_check:
            texts = {path: file.text for path, file in (await self.codebase(self._work.base)).files.items()}
            cases = (await self.result(self._work.first_check.score.result)).cases
            with_tests = {case.path for case in cases if case.path and _is_defined_in(case, texts.get(case.path, ""))}
            services = self._work.project_file.service_commands if self._work.project_file else []
            self._check_paths = check_files("\n".join([*self._work.first_check.commands, *services]), texts)
            self._guard = Guard(self._check_paths, await read_reserved(self._colony, self.workspace), with_tests, texts)
        return self._guard or Guard(())

    async def evidence(self, commit: str, cases: Collection[Case]) -> list[Evidence]:
        codebase, guard = await self.codebase(commit), await self.guard()

        def scripts() -> list[str]:
            named = self._check_paths.union(named_files(" ".join(self._work.commands), codebase.files))
            return sorted(named, key=lambda path: (not language_of(path), path))

        def gather_all() -> list[Evidence]:
            return [gather(codebase, one, guard.protects, scripts() if one.id == WHOLE_CHECK else ()) for one in cases]

        return await asyncio.to_thread(gather_all)

    async def check(
        self,
        commit: str,
        *,
        commands: list[str] | None = None,
        only: Collection[str] = (),
        rerun: int = 0,
        max_timeout: bool = False,
    ) -> CheckResult:
        """With `max_timeout`, the check gets the longest time that the stack allows."""
        timeout = None if max_timeout else await self._timeout()
        requests = [
            CheckRequest(
                commit=commit,
                command=command,
                timeout=timeout,
                only=sorted(only),
                trace=[] if rerun else await self._traced(),  # so a rerun shows if tracing changed a result
                watch=self._work.first_check is None,
                rerun=rerun,
            )
            for command in commands or self._work.commands
        ]
        result = combine(await asyncio.gather(*map(self.workspace.check, requests)))
        # Tasks and scores name tests, so a test keeps the id under which the colony first met it.
        return with_ids_of(await self.result(self._work.score.result), result) if self._work.first_check else result

    async def observe(self, commit: str, tests: Collection[str]) -> dict[str, str | None]:
        """What the code behind these tests does with generated inputs. Needs pytest."""
        if not any(test.partition("::")[0].endswith(".py") for test in tests):
            return {}
        timeout = await self._timeout()
        requests = [
            CheckRequest(commit=commit, command=command, timeout=timeout, only=sorted(tests), observe=True)
            for command in self._work.commands
        ]
        results = await asyncio.gather(*map(self.workspace.check, requests))
        return {call: answer for result in results for call, answer in result.answers.items()}

    async def result(self, name: str) -> CheckResult:
        return self._results.get(name) or _remember(self._results, name, await self._colony.fetch(name, CheckResult))

    async def score(self, result: CheckResult) -> Score:
        name = await self._colony.keep(result)
        _remember(self._results, name, result)
        return Score(passing=len(result.passing), failing=sorted(result.failing), result=name)

    async def _parse(self, commit: str) -> Codebase:
        listing = await self.workspace.listing(commit)
        mentioned = f"{self._colony.state.request.task} {self._colony.state.request.check}"
        main, further = await asyncio.to_thread(worth_reading, listing, mentioned)
        keys = [(path, listing[path]) for path in (*main, *further)]
        files = {key: self._files.get(key) for key in keys if key[1] not in self._not_text}
        if new := [key for key, file in files.items() if file is None]:
            texts = await self.workspace.texts([blob for _, blob in new])
            parsed = await asyncio.to_thread(_parsed, new, texts)
            self._not_text.update(blob for _, blob in new if blob not in texts)
            self._files.update(parsed)
            files |= parsed

        def loaded(paths: list[str]) -> list[SourceFile]:
            return [file for path in paths if (file := files.get((path, listing[path])))]

        return Codebase(loaded(main), listing, loaded(further))

    async def _traced(self) -> list[str] | None:
        """After the first check, a slow suite is spared the tracing of its passing tests."""
        is_slow = self._work.first_check and self._work.first_check.seconds > QUICK_SECONDS
        return self._work.score.failing if is_slow else None

    async def _timeout(self) -> float | None:
        """Long enough for a working candidate, and short enough that an endless loop does not block the gate."""
        if (first_check := self._work.first_check) is None:
            return None
        # A first check that failed early says little about a run that gets further, so each time-out adds time.
        growth = math.sqrt(1 + self._work.timeouts) if first_check.score.passing else 1 + self._work.timeouts
        head = await self.result(self._work.score.result)
        return round((15 + 5 * max(first_check.seconds, head.seconds)) * growth)


def _is_defined_in(case: Case, text: str) -> bool:
    """Doctests, inline tests and lint plug-ins report on the program's own files, which must stay open to change."""
    if str(case.path).endswith(".rs") or "import.meta.vitest" in text:
        return False
    name = case.id.partition("[")[0].rpartition("::")[2]
    return not case.unloaded and (f"def {name}(" in text or not str(case.path).endswith(".py"))


def _parsed(keys: list[tuple[str, str]], texts: dict[str, str]) -> dict[tuple[str, str], SourceFile]:
    return {(path, blob): SourceFile(path, texts[blob]) for path, blob in keys if blob in texts}


def _remember(cache: dict[str, V], key: str, value: V) -> V:
    cache[key] = value
    if len(cache) > _KEPT_IN_MEMORY:
        del cache[next(iter(cache))]
    return value
