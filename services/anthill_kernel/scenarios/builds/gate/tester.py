"""Test-first builds: prompts a tester ant for an interface and tests, then verifies that they fail on the stubs.

It is used when the goal has no failing check. It also handles later revisions of those tests.
"""

import asyncio
import re
import shlex

from anthill.contracts.guardians.checks import WHOLE_CHECK, CheckResult
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.turn.turns import EditsFormat, Target, TurnSpec
from anthill.events.build import TestsRevised, TestsWritten
from anthill.source.languages import language_of
from anthill_kernel.engine.prompts import conversation
from anthill_kernel.scenarios.builds.attempts.context import TaskContext
from anthill_kernel.scenarios.builds.attempts.new_tests import launch_test, unnumbered, unused_path, with_imports
from anthill_kernel.scenarios.builds.attempts.obstacles import PASS_ALREADY
from anthill_kernel.scenarios.builds.attempts.policy import CONTEXT_TOKENS, Attempt
from anthill_kernel.scenarios.builds.attempts.prompts import PromptBuilder, target_of
from anthill_kernel.scenarios.builds.attempts.stubs import as_stubs, interface
from anthill_kernel.scenarios.builds.check.evaluator import Evaluator, Head, Mergeable
from anthill_kernel.scenarios.builds.check.fakes.refusing import refuse_fakes
from anthill_kernel.scenarios.builds.check.guards.appending import alteration
from anthill_kernel.scenarios.builds.check.guards.guard import is_configuration
from anthill_kernel.scenarios.builds.check.languages import GO, PYTHON, RUST, LanguageKit, choose_kit
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection
from anthill_kernel.scenarios.builds.goal.names import is_for_the_command_line
from anthill_kernel.scenarios.builds.goal.wishes import wishes_of
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, Unit
from anthill_kernel.scenarios.builds.locate.packing import pack
from anthill_kernel.scenarios.builds.locate.paths import is_test_path, prior
from anthill_kernel.scenarios.builds.locate.ranking import Locator
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate
from anthill_kernel.state.core import Task

_TESTS_OWN_FAULT = re.compile(
    r"^(NameError|ImportError|ModuleNotFoundError|ReferenceError)|fixture '.*' not found", re.M
)
_PARSES = re.compile(r"\.add_(argument|parser)\(|\.(command|option)\(|\bflag\.Parse\(|cobra\.Command|\.argv\b")


class Tester:
    def __init__(
        self, colony: BuildColony, project: Project, prompt_builder: PromptBuilder, evaluator: Evaluator
    ) -> None:
        self._colony = colony
        self._work = colony.work
        self._request = colony.state.request
        self._project = project
        self._prompt_builder = prompt_builder
        self._evaluator = evaluator

    async def brief_tests(self, task: Task, attempt: Attempt) -> TurnSpec:
        """Asks for both files. A model that gave only the code is then asked for the tests alone."""
        head, kit = await self._evaluator.head(), await self._kit()
        effort = self._work.efforts[task.id]
        commit = effort.foothold.commit if attempt.stacked and effort.foothold else head.commit
        drafted = {file.path: file for file in await self._project.diff(head.commit, commit)}
        codebase = await self._project.codebase(head.commit)
        locator = Locator(codebase, head.result, (await self._project.guard()).protects)
        ranked = await asyncio.to_thread(locator.rank, [], self._colony.state.goal_in_context)
        ranked = [unit for unit in ranked if unit.file.language or kit.owns(unit.path)]
        if any(map(is_for_the_command_line, wishes_of(self._request.task))):
            ranked = list(dict.fromkeys([*await asyncio.to_thread(_parsers, codebase), *ranked]))
        excerpts = [] if drafted else pack(ranked, min(CONTEXT_TOKENS, self._prompt_builder.model.window // 3))
        named = [name for name in re.findall(rf"[\w/-]+\{kit.suffix}\b", self._request.task) if not is_test_path(name)]
        source = [*drafted, *(excerpt.file.path for excerpt in excerpts), *named, f"app{kit.suffix}"][0]
        taken = codebase.paths | {one.path for one in self._work.left_out}
        taken |= set(re.findall(r"\btests?(?=/| |$)", self._request.check or ""))
        tests = unused_path(kit, source, self._request.task, taken)
        messages = conversation(
            "tests",
            goal=self._colony.state.goal_in_context,
            kit=kit,
            excerpts=excerpts,
            interface={path: as_stubs(file).strip() for path, file in drafted.items()},
            source=source,
            tests=tests,
            feedback="" if drafted and effort.foothold and not effort.foothold.uses else effort.feedback,
        )
        targets = [Target(path=tests, tests=True), *([] if drafted else map(target_of, excerpts))]
        targets += [] if drafted or excerpts else [Target(path=source)]
        reply = self._prompt_builder.prefilled(targets) if drafted else EditsFormat(targets=targets)
        return self._prompt_builder.turn_spec(task, attempt, commit, messages, reply, 256 if drafted else 1024)

    def brief_revision(self, task: Task, attempt: Attempt, context: TaskContext) -> TurnSpec | None:
        """Asks for a revision of the tests. None if no failing test was written by the tester."""
        written = self._work.written.files if self._work.written else []
        if not (
            suspect_tests := [
                failure for failure in context.failures if failure.test and failure.test[0].path in written
            ]
        ):
            return None
        path = suspect_tests[0].test[0].path
        shown = self._prompt_builder.shown([failure for failure in suspect_tests if failure.test[0].path == path])
        messages = conversation("revise", goal=self._request.task, failures=shown, path=path)
        reply = self._prompt_builder.prefilled([Target(path=path, tests=True)])
        return self._prompt_builder.turn_spec(task, attempt, context.commit, messages, reply, 256)

    async def judge(self, candidate: Candidate, head: Head, commit: str) -> Mergeable:
        diff = await self._project.diff(head.commit, commit)
        if self._work.written:
            return await self._judge_revision(self._work.written, diff, head, commit)
        paths = (await self._project.codebase(head.commit)).paths | {file.path for file in diff}
        own = [file for file in diff if _is_new_test(file.path) and (not file.old or _only_adds_tests(file, head))]
        sources = [file for file in diff if file not in own]
        tests = {
            file.path if file.old else unnumbered(file.path, self._request.task, paths): file.new_text for file in own
        }
        if objection := (await self._project.guard()).objection(sources):
            raise Rejection("guarded", objection)
        if not tests:
            raise Rejection("incomplete", "it had no new file of tests", foothold=commit)
        return await self._judge_first_tests(tests, sources, head)

    async def _judge_first_tests(self, tests: dict[str, str], sources: list[FileDiff], head: Head) -> Mergeable:
        kit, paths = await self._kit(), (await self._project.codebase(head.commit)).paths
        tests = {path: with_imports(text, sources) if kit is PYTHON else text for path, text in tests.items()}
        launch = launch_test(kit, sources, self._request.task, paths | tests.keys())
        files = interface(sources, "\n".join(tests.values())) | tests | launch
        if kit is GO and "go.mod" not in paths:
            files["go.mod"] = "module app\n\ngo 1.21\n"
        reserved = (await self._project.guard()).reserved
        for path in files:
            if objection := reserved.objection(path, is_new=path not in paths):
                raise Rejection("guarded", objection)
        stubs = await self._project.workspace.commit(
            head.commit, files, f"Add the interface and tests\n\nTowards: {self._request.task}\n"
        )
        await refuse_fakes(self._colony, self._project, stubs)  # the draft is judged as any candidate is
        command = kit.run_files.format(shlex.join(f"./{path}" for path in (*tests, *launch)))
        _require_valid_failures(await self._project.check(stubs, commands=[command]), head.result, tests)
        # A check that gives only an exit code may find the new tests by itself, and so fail on the stubs.
        commands = [*self._work.commands, command]
        after = (await self._evaluator.measure(head, stubs, commands=commands, excused={WHOLE_CHECK})).after
        written = {file.path: file.new_text for file in sources if file.new_text != files[file.path]}
        draft = await self._project.workspace.commit(stubs, written, "The tester's draft") if written else None
        return Mergeable(stubs, after, TestsWritten(files=sorted(tests), command=command, stubs=stubs), draft)

    async def _judge_revision(self, written: TestsWritten, diff: list[FileDiff], head: Head, commit: str) -> Mergeable:
        files = {file.path: file.new_text for file in diff}
        if not files or files.keys() - set(written.files):
            raise Rejection("guarded", f"a revision may change only {', '.join(written.files)}")
        users = (await self._project.codebase(self._work.base)).files
        for path in files.keys() & users.keys():
            if fault := alteration(path, users[path].text, files[path]):
                raise Rejection("guarded", f"it {fault} in {path}; revise only the new tests")
        on_stubs = await self._project.workspace.commit(written.stubs, files, "The revised tests, on the stubs")
        before, after = [
            await self._project.check(tree, commands=[written.command]) for tree in (written.stubs, on_stubs)
        ]
        if lost := sorted(before.failing.keys() - after.failing.keys()):
            raise Rejection("incomplete", f"{lost[0]} must still be there, and still fail on unwritten code", after)
        _require_valid_failures(after, head.result.model_copy(update={"cases": []}), files)
        change = await self._evaluator.measure(head, commit)
        return Mergeable(commit, change.after, TestsRevised(files=sorted(files)))

    async def _kit(self) -> LanguageKit:
        return choose_kit(self._request.task, self._request.check, await self._project.codebase(self._work.base))


def _parsers(codebase: Codebase) -> list[Unit]:
    """Where the program reads its arguments. The goal's words may not lead there, since the flag is new."""
    files = (file for path, file in codebase.files.items() if prior(path) == 1 and not is_test_path(path))
    found = [unit for file in files if _PARSES.search(file.text) for unit in file.units if _PARSES.search(unit.text)]
    return found if len({unit.path for unit in found}) == 1 else []


def _is_new_test(path: str) -> bool:
    return is_test_path(path) and not is_configuration(path) and (language_of(path) is not None or RUST.owns(path))


def _only_adds_tests(file: FileDiff, head: Head) -> bool:
    """A file with a failing test stays frozen, since an added line could make that pass."""
    statuses = {case.status for case in head.result.cases if case.path == file.path}
    is_open = "passed" in statuses and "failed" not in statuses and language_of(file.path)
    return bool(is_open) and not alteration(file.path, file.old_text, file.new_text)


def _require_valid_failures(after: CheckResult, before: CheckResult, tests: dict[str, str]) -> None:
    """The new tests must fail because the code is unwritten, not because they are broken."""
    if after.limit:  # which, unlike the rejections below, gives the next candidate more time
        raise Rejection("limit", f"its tests ran into the sandbox's {after.limit} limit", after)
    new = [case for case in after.failing.values() if case.id not in before.failing]
    for case in new:
        if case.unloaded or case.id == WHOLE_CHECK or _TESTS_OWN_FAULT.search(case.message):
            raise Rejection(
                "incomplete", f"the tests do not run: {case.message.strip().rpartition(chr(10))[2][:200]}", after
            )
    if not any("launch" not in case.id.lower() or case.path in tests for case in new):
        raise Rejection("incomplete", PASS_ALREADY, after)
