"""A build's side of a council: the facts that it is shown, the actions that it may choose, and their effects."""

from collections.abc import Mapping
from contextlib import suppress

from anthill.base.errors import AnthillError
from anthill.clients.proxy import ProxyClient
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.events import Payload
from anthill.events.colony import ColonyHalted, Ending
from anthill.events.governance import Action, CouncilDecided, TaskOrdered
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.governance.council.charter import Case
from anthill_kernel.mechanisms.memory.history import history_of
from anthill_kernel.scenarios.builds.attempts import policy
from anthill_kernel.scenarios.builds.attempts.context import gather_context
from anthill_kernel.scenarios.builds.attempts.policy import Attempt
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

_STUCK_AFTER = 6
_ATTEMPTS: Mapping[Action, int] = {"split": 1, "widen": 2, "escalate": 3, "reassign": 3, "revise_tests": 1}


class BuildCharter:
    system = "You sit on a council of five that advises a team. Reply with JSON only."
    template = "prompts/council.j2"
    meanings: Mapping[str, str] = {
        "split": "plan smaller steps",
        "widen": "show more of the code",
        "escalate": "use a stronger model",
        "reassign": "give the task to another worker",
        "revise_tests": "correct the generated tests, which may be wrong",
        "stop": "give up, and end all work",
    }

    def __init__(self, colony: BuildColony, project: Project, services: Services) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._trails = colony.folds.governance.trails
        self._project = project
        self._services = services
        self._proxy = ProxyClient(services.http, services.settings.url("proxy"), services.settings.secret)

    def is_stuck(self, task: Task) -> bool:
        return self._keeps_failing(task) and task.attempts < policy.MAX_ATTEMPTS

    def commit(self) -> str:
        return self._work.head

    async def case(self, task: Task, *, injected: bool) -> Case:
        failures: list[Evidence] = []
        if not self._work.needs_tests:
            failures = (await gather_context(self._colony, self._project, task, Attempt("fix"))).failures
        includes = self._colony.folds.castes.includes
        applies: dict[str, bool] = {
            "split": bool(failures) and task.tests != [WHOLE_CHECK] and includes("manager"),
            "widen": bool(failures),
            "escalate": await self._has_stronger_model(),
            "reassign": task.ant_id is None and self._next_assignee(task) is not None,
            "revise_tests": self._may_revise(failures) and includes("tester"),
        }
        actions = [action for action, can in applies.items() if can and task.attempts < policy.MAX_ATTEMPTS]
        # One hard task is no reason to abandon the rest, unless the user asks or nothing else is left to try.
        if injected or all(map(self._keeps_failing, self._state.open_tasks)):
            actions.append("stop")
        return Case(await self._facts(task, failures), actions)

    def enact(self, task: Task, verdict: CouncilDecided) -> list[Payload]:
        if verdict.action == "stop":
            return [ColonyHalted(ending=Ending(status="stalled", summary=f"A council stopped it: {verdict.reason}"))]
        action = next(action for action in _ATTEMPTS if action == verdict.action)
        ordered = TaskOrdered(
            task_id=task.id,
            order=action,
            reason=verdict.reason,
            attempts=min(_ATTEMPTS[action], policy.MAX_ATTEMPTS - task.attempts),
            ant_id=self._next_assignee(task) if verdict.action == "reassign" else None,
            council_id=verdict.council_id,
        )
        return [ordered]

    async def _facts(self, task: Task, failures: list[Evidence]) -> list[str]:
        trail = self._trails.of(task.id)
        facts = [f"Failed attempts: {trail.failures}."]
        facts += [f"{failure.case.id} fails: {failure.case.message}" for failure in failures[:2]]
        facts += (await history_of(self._colony, self._services)).story(task.id, most=3)
        return facts + ([f"Seen so far: {', '.join(trail.answered)}.".replace("_", " ")] if trail.answered else [])

    def _keeps_failing(self, task: Task) -> bool:
        trail = self._trails.of(task.id)
        return trail.failures >= _STUCK_AFTER and not trail.passed

    def _next_assignee(self, task: Task) -> str | None:
        """The ant with the fewest failures on the task, other than the one that tried last."""
        trail = self._trails.of(task.id)
        others = [ant for ant in self._state.ants if not trail.recent or ant != trail.recent[-1].ant_id]
        return min(others, key=lambda ant: trail.by_ant.get(ant, 0)) if len(self._state.ants) > 1 else None

    def _may_revise(self, failures: list[Evidence]) -> bool:
        generated = self._work.written.files if self._work.written else []
        any_generated = any(failure.test and failure.test[0].path in generated for failure in failures)
        return any_generated and self._work.revisions < policy.MAX_REVISIONS

    async def _has_stronger_model(self) -> bool:
        with suppress(AnthillError):  # a proxy that is down costs the council one choice
            roster = await self._proxy.roster()
            coder, heavy = self._state.request.model or roster.castes["coder"], roster.tiers["heavy"]
            is_up = any(served.model == heavy and served.status == "ok" for served in roster.models)
            return is_up and heavy != roster.tiers.get(coder, coder)
        return False
