"""Runs one round's seven phases, for any scenario. A round is not a barrier: slow turns carry over.

The scenario decomposes and audits, ants perform, and the other four phases are the mechanisms'.
"""

from typing import Any

from anthill.events.colony import RoundAudited, RoundStarted
from anthill_kernel.engine.hooks import Hooks
from anthill_kernel.engine.pause import Pause
from anthill_kernel.engine.scheduler import Scheduler
from anthill_kernel.state.colony import Colony


async def run_round(colony: Colony[Any], hooks: Hooks, scheduler: Scheduler, pause: Pause) -> None:
    state, scenario = colony.state, hooks.scenario

    def is_winding_up() -> bool:
        return bool(state.in_last_round or state.halt or scenario.success())

    if await pause.enter("decompose"):
        if not state.in_round:  # a round that a crash interrupted goes on
            await colony.record(RoundStarted(round=state.round + 1), cause=state.go_event)
        await scenario.decompose()

    if await pause.enter("attend"):
        await hooks.run_phase("attend")

    if await pause.enter("perform"):
        await scheduler.perform()

    if await pause.enter("audit"):  # the last audit waits for the turns that carried over
        await colony.until(lambda: scheduler.is_quiet() or not (state.in_last_round or state.halt))
        await colony.record(RoundAudited(regret=scenario.regret()), cause=state.round_event)

    if not is_winding_up() and await pause.enter("conflict"):
        await hooks.run_phase("conflict")

    if not is_winding_up() and await pause.enter("reform"):
        await hooks.run_phase("reform")

    if await pause.enter("confess"):
        await hooks.run_phase("confess")
