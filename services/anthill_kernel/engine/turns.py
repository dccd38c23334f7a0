"""Runs a colony's turns: records each in the log, queues it, waits for its outcome and records that."""

import asyncio
from itertools import count
from typing import Any

from tenacity import AsyncRetrying, RetryCallState
from tenacity.asyncio import retry_if_result

from anthill.base.errors import AnthillError, TransientError
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.models import Spend, TurnSpend
from anthill.contracts.turn.turns import AgentFormat, Outcome, TurnSpec
from anthill.events import Payload
from anthill.events.board import TurnEnded, TurnOpened
from anthill_kernel.engine.approval_wait import ApprovalWait
from anthill_kernel.engine.hooks import Hooks
from anthill_kernel.engine.model_wait import ModelWait
from anthill_kernel.engine.steps import StepRecorder
from anthill_kernel.engine.turn_services import TurnServices, queue_key
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Task, Turn

_CANCELLED = Outcome(kind="cancelled")
_DELAY_SECONDS = 2


class TurnRunner:
    def __init__(self, colony: Colony[Any], hooks: Hooks, turn_services: TurnServices) -> None:
        self._colony = colony
        self._state = colony.state
        self._hooks = hooks
        self._turn_services = turn_services
        self.model_wait = ModelWait(colony, turn_services)

    async def resume(self, followers: asyncio.TaskGroup) -> None:
        """Pick up the turns that were open when the kernel stopped, whether or not they had been queued."""
        for turn in list(self._state.turns.values()):
            await self._turn_services.slots.take()
            followers.create_task(self._follow(turn)).add_done_callback(lambda _: self._turn_services.slots.give_back())

    async def start_turn(self, task: Task, followers: asyncio.TaskGroup) -> None:
        """Open a turn on `task` once a slot is free, if the task still wants one by then. A pause ends the wait."""
        has_slot, follower = False, None

        async def take_slot() -> None:
            nonlocal has_slot
            await self._turn_services.slots.take()
            has_slot = True

        try:
            await self._colony.unless(lambda: self._state.steering.holding, take_slot())
            if has_slot and (turn := await self._open(task)):
                follower = followers.create_task(self._follow(turn))
                follower.add_done_callback(lambda _: self._turn_services.slots.give_back())
        finally:
            if has_slot and follower is None:
                self._turn_services.slots.give_back()

    def wants_ant(self, task: Task) -> bool:
        return task.open and not self._state.halt and self._hooks.wants_ant(task)

    def is_quiet(self) -> bool:
        """No turn is open, and no submission is undecided."""
        return not self._state.turns and not self._hooks.scenario.is_judging()

    async def cancel_all(self) -> None:
        """Cancel every open turn."""
        await asyncio.gather(*(self._end(turn, _CANCELLED) for turn in list(self._state.turns.values())))

    async def _open(self, task: Task) -> Turn | None:
        steering = self._state.steering
        hints = len(steering.guidance)

        def may_open() -> bool:
            """False after a new hint, so that the prompt is built again with it."""
            return self.wants_ant(task) and not steering.holding and len(steering.guidance) == hints

        if not may_open():
            return None
        ant_id = self._hooks.choose_ant(task, self._state.idle_ants)
        try:
            brief = await self._hooks.brief(task, ant_id)
        except Exception:
            if task.open:
                raise
            return None  # it was solved meanwhile, which left nothing to describe
        opened = TurnOpened(
            turn_id=f"turn-{self._state.turns_opened + 1}",
            task_id=task.id,
            ant_id=ant_id,
            purpose=brief.purpose,
            caste=brief.caste,
            commit=brief.spec.commit,
            window=brief.spec.window,
            spec=await self._colony.keep(brief.spec),
            tier=brief.tier,
            aside=brief.aside,
            sources=list(brief.sources),
            left_out=list(brief.left_out),
            conversation=brief.spec.reply.conversation if isinstance(brief.spec.reply, AgentFormat) else None,
            continues=brief.continues,
        )
        await self._colony.decide(lambda: [opened] if may_open() else [], cause=brief.cause or task.latest)
        return self._state.turns.get(opened.turn_id)

    async def _follow(self, turn: Turn) -> None:
        task = self._state.tasks[turn.opened.task_id]
        await self._end(
            turn, await self._colony.unless(lambda: not task.open, self._run_with_approvals(turn)) or _CANCELLED
        )

    async def _run_with_approvals(self, turn: Turn) -> Outcome:
        """Run the turn to its end. While it waits for approval, it holds no slot and no cell."""
        waits = ApprovalWait(self._colony, turn)
        while True:
            if waits.is_pending:
                await self._turn_services.slots.lend(waits.verdict())
            spec, key = await waits.spec(), queue_key(self._colony, turn)
            if (outcome := await self._run(turn, key, spec)).kind != "waiting":
                return outcome
            await waits.ask(outcome)
            await self._turn_services.queue.close(key)

    def _token(self, turn: Turn, spec: TurnSpec) -> str:
        grant = Grant(
            colony_id=self._state.id,
            ant_id=turn.opened.ant_id,
            turn_id=turn.opened.turn_id,
            commit=spec.commit,
            actions=spec.actions,
            max_total_tokens=self._state.request.budget_constraints.max_total_tokens,
            max_usd_cents=self._state.request.budget_constraints.max_usd_cents,
            caste=turn.opened.caste,
            tier=turn.opened.tier,
            model=spec.model,
            pinned=spec.pinned,
            reasoning=spec.reasoning,
            failures=turn.earlier,
            parent=self._state.parent,
            clearance=spec.clearance.model_copy(update={"denials": {}}),
            servers=self._state.servers,
            caps=self._state.caps,
            conversation=turn.opened.conversation,
        )
        return self._turn_services.signer.sign(grant)

    async def _run(self, turn: Turn, key: str, spec: TurnSpec) -> Outcome:
        """A cell retries its own calls through a restart. Only the waits that must be logged are handled here."""
        queue, slots, outages = self._turn_services.queue, self._turn_services.slots, count()
        steps = StepRecorder(self._colony, self._hooks, turn, spec)

        async def run() -> Outcome:
            resumed = spec.model_copy(update={"resumes": bool(steps.bodies)})
            with slots.lent_while_away() as on_away:
                return await queue.run(key, resumed, self._token(turn, spec), on_away, steps.on_report)

        async def wait_to_retry(outcome: Outcome) -> bool:
            if outcome.kind == "delayed":
                await self._colony.note_delay(outcome.detail)
                await asyncio.sleep(_DELAY_SECONDS)
            elif outcome.kind == "address_changed":
                await slots.lend(self.model_wait.await_own_servers())
            elif outcome.kind == "model_down":
                return await self.model_wait.wait_for_retry(outcome.detail, turn.seq, next(outages))
            else:
                return False
            return True

        async def reopen(_: RetryCallState) -> None:
            await queue.reopen(key)

        return await AsyncRetrying(retry=retry_if_result(wait_to_retry), before_sleep=reopen)(run)

    async def _end(self, turn: Turn, outcome: Outcome) -> None:
        key = queue_key(self._colony, turn)
        # An outcome is deleted from the queue only once the log has it. A cancellation cannot wait for that.
        if outcome is _CANCELLED:
            await self._turn_services.queue.close(key)
        opened = turn.opened
        spent = await self._spent(opened.turn_id)
        ended = TurnEnded(
            turn_id=opened.turn_id,
            task_id=opened.task_id,
            kind=outcome.kind,
            detail=outcome.detail,
            outcome=await self._colony.keep(outcome),
            spend=spent.colony,
            cost=spent.turn,
            route=outcome.route,
        )

        def events() -> list[Payload]:
            if opened.turn_id not in self._state.turns:
                return []
            has_work = outcome is not _CANCELLED or (opened.conversation and self._state.stopping)
            wanted = self._state.tasks[opened.task_id].open and has_work
            return [ended, *(self._hooks.handle_outcome(opened, outcome) if wanted else [])]

        await self._colony.decide(events, cause=turn.seq)
        await self._turn_services.queue.close(key)

    async def _spent(self, turn_id: str) -> TurnSpend:
        try:
            return await self._turn_services.proxy.turn_spend(self._state.id, turn_id)
        except TransientError:
            raise
        except AnthillError:  # a proxy that is down must not keep a turn from ending
            return TurnSpend(colony=self._state.spend, turn=Spend())
