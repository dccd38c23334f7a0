"""Builds an agent's turns: the first with its prompt, and each later one with the gate's answer."""

import asyncio
import zlib

from anthill.base.errors import AnthillError
from anthill.base.text import clipped
from anthill.contracts.guardians.checks import Case
from anthill.contracts.guardians.trees import OFFERED_PATCH
from anthill.contracts.turn.models import Message, estimate_prompt, estimate_tokens
from anthill.contracts.turn.turns import AgentFormat, Step, TurnSpec
from anthill.events.build import CandidateRejected, Merged
from anthill_kernel.engine.prompts import render
from anthill_kernel.engine.scenario import Brief, Note
from anthill_kernel.scenarios.builds.agents import mode
from anthill_kernel.scenarios.builds.attempts.failure_text import show_in_full
from anthill_kernel.scenarios.builds.attempts.prompts import notes_that_fit, target_of
from anthill_kernel.scenarios.builds.check.languages import choose_kit
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import named
from anthill_kernel.scenarios.builds.check.scoring import DID_NOT_RUN
from anthill_kernel.scenarios.builds.conversations import Conversation
from anthill_kernel.scenarios.builds.goal.reading import asks_for_the_check
from anthill_kernel.scenarios.builds.locate.survey import survey
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

_MAX_REPLY_TOKENS = 32_768
_MAX_SECONDS = 4 * 3600
_FAILURES_WEIGHED = 40
_HOSTS_SHOWN = 10
_SUBJECTS_SHOWN = 6
_REMARKS_SHOWN, _REMARK_CHARACTERS = 3, 500


class Briefs:
    def __init__(self, colony: BuildColony, project: Project, hosts: list[str]) -> None:
        self._colony = colony
        self._state = colony.state
        self._work = colony.work
        self._project = project
        self._hosts = hosts[:_HOSTS_SHOWN]

    async def first(self, task: Task, notes: list[Note]) -> Brief:
        state, work, project = self._state, self._work, self._project
        # Read before any await: the head may move.
        commit, name, goal, window = work.head, work.score.result, state.request.task, mode.window(state)
        conversations, needs_tests = work.conversations, work.needs_tests
        stalled = max((one for one in conversations.on(task.id) if one.ended and one.lines), key=_age, default=None)
        offered = (stalled.base, stalled.commit) if stalled and stalled.base != stalled.commit else None
        result, codebase = await project.result(name), await project.codebase(commit)
        cases = result.failures_of([] if work.has_result else work.owed)
        failures = await project.evidence(commit, cases[:_FAILURES_WEIGHED])
        # Every step pays for the first prompt again, so a small budget makes it smaller too.
        room = min(window, state.request.budget_constraints.max_total_tokens // 4) // 3
        notes = notes_that_fit(notes, room // 10)
        services = work.project_file.services if work.project_file else {}
        variables = {
            "goal": goal,
            "commands": work.commands or [choose_kit(goal, None, codebase).run_all],
            "services": [f"{name} on port {port}" for name, port in services.items()],
            "failures": await self._failures(commit, cases, room * 2 // 5),
            "passing": len(result.passing),
            "unrelated": named(set(work.unrelated).intersection(result.failing)),
            "needs_tests": needs_tests,
            "sent_back": self._sent_back(),
            "has_rivals": mode.width(state) > 1,
            "subjects": work.subjects[:_SUBJECTS_SHOWN],
            "notes": [note.text.strip() for note in notes],
            "stalled": await self._handover(stalled, bool(offered)) if stalled and stalled.counts else "",
        }
        left = max(room - estimate_tokens(render("prompts/agent.j2", **variables, survey=None)), room // 4)
        found = await asyncio.to_thread(survey, codebase, await project.locator(commit, result), goal, failures, left)
        messages = [
            Message(role="system", content=render("prompts/agent_system.j2").strip()),
            Message(role="user", content=render("prompts/agent.j2", **variables, survey=found).strip()),
        ]
        if (free := window - estimate_prompt(messages)) < window // 3:
            cause = f"The goal leaves an agent no room to work in the model's window of {window:,} tokens."
            raise AnthillError(f"{cause} Shorten it, or serve the model with a larger window.", "OVERFLOW")
        form = AgentFormat(
            conversation=f"conversation-{conversations.opened + 1}",
            judged=commit,
            native=not conversations.as_text and not (state.model and state.model.tools is False),
            targets=[target_of(excerpt) for excerpt in found.excerpts],
            hosts=self._hosts,
            offered=offered,
            max_seconds=_MAX_SECONDS,
        )
        seed = state.id if state.request.seed is None else state.request.seed
        spec = TurnSpec(
            messages=messages,
            reply=form,
            commit=commit,
            actions=["read", "search", "write", "run", "fetch"] if self._hosts else ["read", "search", "write", "run"],
            max_steps=mode.MAX_STEPS,
            max_reply_tokens=min(free, _MAX_REPLY_TOKENS),
            window=window,
            temperature=mode.TEMPERATURE,
            seed=zlib.crc32(f"{seed} {form.conversation}".encode()) >> 2,
        )
        return Brief("tests" if needs_tests else "fix", spec, sources=tuple(note.source for note in notes))

    async def next(self, one: Conversation) -> Brief:
        spec, form = await self._spec(one)
        earlier = [*form.earlier, *one.steps]
        if one.verdict:
            last = await self._colony.fetch(earlier[-1], Step)
            earlier.append(await self._colony.keep(await self._answer(one, one.verdict, last)))
        changes = {
            "reply": form.model_copy(update={"earlier": earlier, "judged": one.judged}),
            "commit": one.commit,
            "window": min(spec.window, mode.window(self._state)),
        }
        turn = one.turn
        return Brief(
            turn.purpose,
            spec.model_copy(update=changes),
            turn.caste,
            turn.tier,
            sources=tuple(one.read),
            left_out=tuple(turn.left_out),
            cause=one.latest,
            continues=turn.turn_id,
        )

    async def _spec(self, one: Conversation) -> tuple[TurnSpec, AgentFormat]:
        spec = await self._colony.fetch(one.turn.spec, TurnSpec)
        assert isinstance(spec.reply, AgentFormat)
        return spec, spec.reply

    async def _answer(self, one: Conversation, verdict: CandidateRejected | Merged, last: Step) -> Step:
        """The result of the submit in `last`. If the work was tried at a limit, there is no call to answer."""
        text = await self._verdict(one, verdict, mode.window(self._state) // 8)
        answered = {message.tool_call_id for message in last.messages}
        call_id = next((call["id"] for call in last.messages[0].tool_calls if call["id"] not in answered), "")
        is_result = last.submitted is not None
        message = Message(role="tool" if is_result else "user", content=text, tool_call_id=call_id * is_result)
        line = clipped(text.partition("\n")[0], Step.LINE_CHARACTERS)
        return Step(messages=[message], commit=one.commit, lines=[line], is_verdict=True)

    async def _verdict(self, one: Conversation, verdict: CandidateRejected | Merged, room: int) -> str:
        if isinstance(verdict, Merged) and self._work.has_result:
            return f"Your changes were merged. {self._sent_back()}"
        text = "Your changes were merged, but the check does not pass yet."
        if not asks_for_the_check(self._state.request.task):
            text += " If these failures have nothing to do with the goal, submit with a `caveat` that says so."
        if isinstance(verdict, CandidateRejected):
            text = f"Not accepted: {verdict.detail.removesuffix('.')}. Your changes are still in place."
        name = verdict.score.result if isinstance(verdict, Merged) else verdict.result
        if name is None:
            return text
        before, unrelated = set(self._work.score.failing), set(self._work.unrelated)
        failing = (case for case in (await self._project.result(name)).failing.values() if case.id not in unrelated)
        cases = sorted(failing, key=lambda case: case.id in before)
        if any(case.unloaded for case in cases):  # that error is why the others are missing
            cases = [case for case in cases if not case.message.startswith(DID_NOT_RUN)] or cases
        return f"{text}\n\n{await self._failures(one.commit, cases, room)}".strip()

    def _sent_back(self) -> str:
        progress = self._work.progress
        return render("prompts/agent_sent_back.j2", missing=progress.missing).strip() if progress.is_sent_back else ""

    async def _failures(self, commit: str, cases: list[Case], room: int) -> str:
        failures = await self._project.evidence(commit, cases[:_FAILURES_WEIGHED])
        shown, others = await asyncio.to_thread(show_in_full, failures, room)
        return render("prompts/agent_failures.j2", shown=shown, others=others, count=len(cases)).strip()

    async def _handover(self, one: Conversation, has_patch: bool) -> str:
        """What a stalled ant learnt, from its own words and the gate's. Asking it would cost a long prompt."""
        _, form = await self._spec(one)
        steps = await asyncio.gather(*(self._colony.fetch(body, Step) for body in [*form.earlier, *one.steps]))
        said = [step.submitted or step.messages[0].content for step in steps if step.number and not step.unsent]
        remarks = [clipped(text, _REMARK_CHARACTERS) for text in dict.fromkeys(said) if text.strip()]
        return render(
            "prompts/agent_handover.j2",
            why=one.ended,
            lines=[line for line in dict.fromkeys(one.lines) if not line.startswith("said: ")],
            remarks=remarks[-_REMARKS_SHOWN:],
            verdict=one.objection,
            patch=OFFERED_PATCH * has_patch,
        ).strip()


def _age(one: Conversation) -> int:
    return one.latest
