"""The `build` scenario's entry points: posts tasks, prepares each turn, and submits its commit to the merge gate."""

import asyncio
from dataclasses import replace

from anthill.base.passwords import hide_passwords
from anthill.base.settings import GatedAction
from anthill.base.text import clipped
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TaskPosted, TurnOpened
from anthill.events.build import CandidateSubmitted, SourceReceived
from anthill.events.colony import Ending
from anthill.store.event_log import EventLog
from anthill_kernel.engine.passwords import keep_check
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.scenarios.builds import causes
from anthill_kernel.scenarios.builds.agents import mode
from anthill_kernel.scenarios.builds.agents.agents import Agents
from anthill_kernel.scenarios.builds.agents.briefs import Briefs
from anthill_kernel.scenarios.builds.agents.cross_tests import CrossTests
from anthill_kernel.scenarios.builds.agents.reviewer import Reviewer
from anthill_kernel.scenarios.builds.attempts import orders, policy, single_agents
from anthill_kernel.scenarios.builds.attempts.context import gather_context, is_single_stub
from anthill_kernel.scenarios.builds.attempts.plans import follow_plan
from anthill_kernel.scenarios.builds.attempts.prompts import PromptBuilder, notes_that_fit
from anthill_kernel.scenarios.builds.check import first_check
from anthill_kernel.scenarios.builds.check.evaluator import Evaluator, Head
from anthill_kernel.scenarios.builds.check.finding.choosing import choose_check
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.recipe import Recipe, read_recipe
from anthill_kernel.scenarios.builds.gate.consent import Consent
from anthill_kernel.scenarios.builds.gate.merge import Gate
from anthill_kernel.scenarios.builds.gate.tester import Tester
from anthill_kernel.scenarios.builds.gate.trials import Trials
from anthill_kernel.scenarios.builds.gate.voting import Voting
from anthill_kernel.scenarios.builds.goal.verdict import verdict
from anthill_kernel.scenarios.builds.locate.codebase import Unit
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.profiles import BuildProfiler
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

MAX_FAILURES_GROUPED = 1000
"""Per round. The rest become tasks in the next."""
_TITLE_CHARACTERS = 72


class Build:
    def __init__(
        self, colony: BuildColony, log: EventLog, workspace: WorkspaceClient, hosts: list[str], gated: list[GatedAction]
    ) -> None:
        self._colony = colony
        self._log = log
        self._state = colony.state
        self._work = colony.work
        self._is_single_agent = colony.state.request.strategy != "colony"
        self.project = Project(colony, workspace)
        self.profiler = BuildProfiler(colony, self.project)
        self._prompt_builder = PromptBuilder(colony, hosts)
        self._evaluator = Evaluator(colony, self.project)
        self._tester = Tester(colony, self.project, self._prompt_builder, self._evaluator)
        trials = Trials(colony, self.project, self._evaluator)
        self.voting = Voting(colony, self.project, self._prompt_builder, trials)
        self._briefs = Briefs(colony, self.project, hosts)
        self.agents = Agents(colony, self._briefs, workspace)
        self.reviewer = Reviewer(colony, workspace)
        votes = (self.voting, CrossTests(colony, self.project, trials, self.agents))
        consent = Consent(colony, self.project, gated)
        self._gate = Gate(colony, self.project, self._tester, self._evaluator, trials, votes, consent)

    async def prepare(self) -> None:
        if self._state.mode is None and self._work.first_check is None:  # one that began in format 1 stays quick
            await self._colony.record(mode.choose(self._state), cause=self._state.go_event)
        await self.prepare_project()

    async def prepare_project(self) -> None:
        """The set-up and the first check, which need no model. `anthill check` does this alone."""
        workspace = self.project.workspace
        if not self._work.base:
            await self._colony.record(SourceReceived(base=await workspace.start_empty()), cause=1)
        await workspace.move_branch(self._work.head)  # a crash may have left it apart from the log
        recipe, request = await self._read_recipe(), self._state.request
        await workspace.prepare(recipe.preparation(request.toolchain))
        if self._work.first_check is None:
            if self._state.request.check is None:
                await self._find_check()
            check = self._state.found_check or self._state.request.check
            measured = await first_check.measure(self.project, self._work.base, request.task, check)
            await self._colony.record(measured, cause=self._work.head_event)

    async def _find_check(self) -> None:
        if found := await choose_check(self.project, self._work.base, self._state.request.task):
            await keep_check(self._log, self._state.id, found.commands[0])
            logged = found.model_copy(update={"commands": [*map(hide_passwords, found.commands)]})
            await self._colony.record(logged, cause=self._work.head_event)

    async def _read_recipe(self) -> Recipe:
        """Afterwards the request has the effective check."""
        request, earlier = self._state.request, self._work.project_file
        given = None if earlier and earlier.check else self._state.chosen_check
        if earlier is None and self._work.first_check:  # it has no such file, or began in a release that read none
            return Recipe(self._work.base, given, request.setup)
        recipe = await read_recipe(self.project.workspace, self._work.base, given, request.setup, self._work.left_out)
        if recipe.check and not given:
            await keep_check(self._log, self._state.id, recipe.check)
        if recipe.taken and not earlier:
            await self._colony.record(recipe.taken, cause=self._work.head_event)
        return recipe

    async def judge(self) -> None:
        await self._gate.run()

    def is_judging(self) -> bool:
        return self._gate.is_busy()

    def has_unposted_work(self) -> bool:
        if self._state.open_tasks and (self._work.needs_tests or self._state.mode == "agent"):
            return False
        if self._work.has_result:
            return self.reviewer.is_due
        return self._work.needs_tests or bool(self._unclaimed())

    async def decompose(self) -> None:
        if not self.has_unposted_work():
            return
        head = await self._evaluator.head()
        drafts = [("Write the interface and tests", list[str](), list[str]())]
        if self._state.mode == "agent":
            drafts = self._whole_goal(head)
        elif not self._work.needs_tests:
            first_check.require_programs(head.result)
            cases = head.result.failures_of(self._unclaimed())
            failures = await self.project.evidence(head.commit, cases[:MAX_FAILURES_GROUPED])
            locator = await self.project.locator(head.commit, head.result)
            drafts = [_describe(*group) for group in await asyncio.to_thread(locator.group, failures)]
            if drafts and self._state.request.strategy == "one_call":
                drafts = [_describe(None, failures)]

        def posted() -> list[Payload]:
            if self._work.head != head.commit:  # the head moved meanwhile
                return []
            return [
                TaskPosted(task_id=f"task-{number}", title=title, files=files, tests=tests)
                for number, (title, files, tests) in enumerate(drafts, len(self._state.tasks) + 1)
            ]

        origins = causes.of_failures(self._colony)

        def cause(task: Payload) -> int:
            assert isinstance(task, TaskPosted)
            return max((origins[test] for test in task.tests if test in origins), default=head.event)

        if not await self._colony.decide(posted, cause=cause):
            await self.decompose()

    def _whole_goal(self, head: Head) -> list[tuple[str, list[str], list[str]]]:
        """An agent sees how the failures are related, so it gets them all."""
        title = clipped(self._state.request.task, _TITLE_CHARACTERS)
        if self._work.needs_tests or self._work.has_result:
            return [("Review the change" if self._work.has_result else title, [], [])]
        first_check.require_programs(head.result)
        return [(title, [], tests)] if (tests := self._unclaimed()) else []

    def wants_ant(self, task: Task) -> bool:
        waiting = self._work.waiting(task.id)
        if self._work.flaky and self._work.are_flaky(set(task.tests).intersection(self._work.score.failing)):
            return False
        if self._state.mode == "agent":
            return self.agents.wants_another(task)
        if task.attempts >= policy.MAX_ATTEMPTS or any(candidate.fixed is not None for candidate in waiting):
            return False
        if self._is_single_agent:
            return single_agents.may_start(self._colony)
        return self._state.turns_on(task.id) + len(waiting) < policy.width(
            self._work.efforts[task.id], len(self._state.ants)
        )

    async def brief(self, task: Task, notes: list[Note]) -> Brief:
        cause = causes.of_attempt(task, self._colony)
        return replace(await self._brief(task, notes), cause=cause)

    async def _brief(self, task: Task, notes: list[Note]) -> Brief:
        if self._state.mode == "agent":
            return await self._briefs.first(task, notes)
        is_stub = await is_single_stub(self._colony, self.project, task)
        attempt = (single_agents if self._is_single_agent else policy).next_attempt(task, self._colony, is_stub=is_stub)
        attempt = orders.apply_order(attempt, task, self._colony)
        if attempt.purpose == "tests":
            return Brief("tests", await self._tester.brief_tests(task, attempt), "tester")
        context = await gather_context(self._colony, self.project, task, attempt)
        if attempt.purpose == "plan":
            return Brief("plan", self._prompt_builder.plan_turn(task, attempt, context), "manager")
        if attempt.purpose == "revise" and (spec := self._tester.brief_revision(task, attempt, context)):
            return Brief("revise", spec, "tester")
        notes = notes_that_fit(notes, min(policy.NOTE_TOKENS, self._prompt_builder.model.window // 10))
        return Brief(
            "fix",
            self._prompt_builder.fix_turn(task, attempt, context, notes),
            sources=tuple(note.source for note in notes),
        )

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload]:
        if turn.purpose == "plan":
            return follow_plan(self._state.tasks[turn.task_id], outcome, len(self._state.tasks) + 1)
        if outcome.commit is None:
            return []
        base, depth = self._work.origins[turn.commit]
        submitted = CandidateSubmitted(
            candidate_id=f"candidate-{self._work.submitted + 1}",
            task_id=turn.task_id,
            kind="tests" if turn.purpose == "tests" else "revision" if turn.purpose == "revise" else "code",
            base=base,
            commit=outcome.commit,
            depth=depth,
        )
        return [submitted]

    def regret(self) -> float:
        """The share of the tests that failed at the start which still fail. Tests revealed later count too."""
        if self._work.needs_tests:
            return 1
        failing = set(self._work.owed)
        return len(failing) / max(1, len(failing.union(self._work.at_the_start)))

    def success(self) -> Ending | None:
        """A result stands without its review, if there can be no more turns."""
        goes_on = self.reviewer.is_due or self._work.progress.is_sent_back
        if not self._work.has_result or (goes_on and not (self._state.halt or self._state.in_last_round)):
            return None
        return verdict(self._work, self._state.request.task, has_reviewer=self.reviewer.is_on)

    async def close(self, ending: Ending) -> None:
        """A build starts nothing that outlasts its turns and checks."""

    def _unclaimed(self) -> list[str]:
        # A candidate that is still at the gate for a closed task may yet fix that task's remaining tests.
        if self._work.needs_recheck or any(
            not self._state.tasks[candidate.task_id].open for candidate in self._work.candidates.values()
        ):
            return []
        claimed = {test for task in self._state.open_tasks for test in task.tests}
        unreliable = {*self._work.flaky, WHOLE_CHECK}
        reliable = [test for test in self._work.owed if test not in unreliable]
        return [test for test in reliable or self._work.owed if test not in claimed]


def _describe(suspect: Unit | None, failures: list[Evidence]) -> tuple[str, list[str], list[str]]:
    tests = [failure.case.id for failure in failures]
    if tests == [WHOLE_CHECK]:
        title = "Make the check pass"
    else:
        name = " ".join(tests[0].rpartition("::")[2].split())[:60]
        title = f"Make {name}" + f" and {len(tests) - 1} more" * (len(tests) > 1) + " pass"
    imported = {path for failure in failures for path in failure.imported}
    return title, [suspect.path] if suspect else sorted(imported)[:3], tests
