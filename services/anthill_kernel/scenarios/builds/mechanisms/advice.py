"""The `advice` mechanism: runs the architect's and researcher's turns, and shows their advice in coders' prompts."""

import zlib

from anthill.contracts.turn.models import estimate_prompt, estimate_tokens
from anthill.contracts.turn.turns import Action, Outcome, TextFormat, TurnSpec
from anthill.events import Payload
from anthill.events.board import TurnOpened
from anthill.events.castes import AdviceDiscarded, AdviceGiven
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompts import conversation
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.scenarios.builds.attempts import policy
from anthill_kernel.scenarios.builds.attempts.context import gather_context
from anthill_kernel.scenarios.builds.attempts.failure_text import show_failures
from anthill_kernel.scenarios.builds.locate.packing import pack
from anthill_kernel.scenarios.builds.mechanisms.prose import clipped, gist
from anthill_kernel.scenarios.builds.scenario import Build
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.castes import DESIGN, RESEARCH
from anthill_kernel.state.core import Task

_RESEARCH_AFTER = 4
_MOST_RESEARCHED = 4
_TASKS_SHOWN = 8
_CODE_TOKENS = 1000
_REPLY_TOKENS, _STEPS = 2048, 16  # the castes' own limits are lower, and the user may raise them
_LEAD_INS = {"architect": "The design to follow: ", "researcher": "What a researcher found: "}


class Advice(Mechanism):
    def __init__(self, colony: BuildColony, build: Build, hosts: list[str]) -> None:
        self._colony = colony
        self._state = colony.state
        self._castes = colony.folds.castes
        self._build = build
        self._hosts = hosts

    def wants_turn(self, task: Task) -> bool:
        """An adviser's turn takes the place of an attempt that would start now, so an attempt is left to use it."""
        is_needed = self._needs_design() or self._needs_research(task)
        return is_needed and self._build.wants_ant(task) and not self.holds_back(task)

    def holds_back(self, task: Task) -> bool:
        """Attempts wait while advice for them is being written."""
        return any(
            opened.purpose == DESIGN or (opened.purpose == RESEARCH and opened.task_id == task.id)
            for opened in (turn.opened for turn in self._state.turns.values())
        )

    async def brief(self, task: Task) -> Brief:
        window, designing = self._window, self._needs_design()
        tasks = self._state.open_tasks[:_TASKS_SHOWN] if designing else []
        concern = task.model_copy(update={"tests": [test for each in tasks or [task] for test in each.tests]})
        context = await gather_context(self._colony, self._build.project, concern, policy.Attempt("fix", wide=True))
        tools: list[Action] = ["read", "search", "run", "fetch"] if self._hosts else ["read", "search", "run"]
        messages = conversation(
            "advise",
            goal=clipped(self._state.request.task, window // 5),
            excerpts=pack(context.ranked, min(_CODE_TOKENS, window // 5), near_line=context.line),
            tasks=[clipped(each.title, window // 5 // len(tasks)) for each in tasks],
            failures=show_failures(context.failures, self._colony.work.commands[0], window),
            attempts=self._colony.work.efforts[task.id].failures,
            tools=tools,
            hosts=self._hosts,
        )
        seed = self._state.request.seed
        spec = TurnSpec(
            messages=messages,
            reply=TextFormat(),
            commit=context.commit,
            actions=tools,
            max_steps=_STEPS,
            max_reply_tokens=min(_REPLY_TOKENS, max(window // 10, (window - estimate_prompt(messages)) // 2)),
            window=window,
            temperature=0.8,
            seed=zlib.crc32(f"{self._state.id if seed is None else seed} {task.title}".encode()) >> 1,
        )
        purpose, caste = (DESIGN, "architect") if designing else (RESEARCH, "researcher")
        return Brief(purpose, spec, caste, aside=True)

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload] | None:
        if turn.purpose not in (DESIGN, RESEARCH):
            return None
        # Half of a prompt's room for notes, so that a design and a finding fit together.
        room = min(policy.NOTE_TOKENS, self._window // 10) // 2 - estimate_tokens(_LEAD_INS[turn.caste])
        if text := gist(outcome.data or "", room, cut_off=outcome.kind == "cut_off"):
            return [AdviceGiven(turn_id=turn.turn_id, task_id=turn.task_id, caste=turn.caste, text=text)]
        detail = outcome.detail or "it held no finished sentence"
        return [AdviceDiscarded(turn_id=turn.turn_id, task_id=turn.task_id, caste=turn.caste, detail=detail)]

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        """Newest first. A researcher's finding is also shown to later tasks that take over its tests."""
        return [
            Note(f"advice:{advice.turn_id}", _LEAD_INS[advice.caste] + advice.text)
            for advice in reversed(self._castes.advice)
            if advice.caste == "architect" or not set(task.tests).isdisjoint(self._state.tasks[advice.task_id].tests)
        ]

    @property
    def _window(self) -> int:
        assert self._state.model, "the model is found before the first round"
        return self._state.model.window

    def _needs_design(self) -> bool:
        return not self._castes.design_asked and self._castes.includes("architect") and len(self._state.open_tasks) > 1

    def _needs_research(self, task: Task) -> bool:
        researched, work = self._castes.researched, self._colony.work
        if task.id in researched or len(researched) >= _MOST_RESEARCHED or work.needs_tests:
            return False
        return self._castes.includes("researcher") and work.efforts[task.id].failures >= _RESEARCH_AFTER
