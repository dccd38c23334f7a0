"""The round that every scenario plays. It is bookkeeping, not a barrier: slow turns carry over.

The scenario decomposes and audits, ants perform, and the other four phases are the mechanisms'.
"""

from typing import Any

from anthill.events.colony import RoundAudited, RoundStarted
from anthill_kernel.assembly import Assembly
from anthill_kernel.colony import Colony
from anthill_kernel.rota import Rota
from anthill_kernel.steering.reins import Reins


async def play_round(colony: Colony[Any], assembly: Assembly, rota: Rota, reins: Reins) -> None:
    state, scenario = colony.state, assembly.scenario

    def is_winding_up() -> bool:
        return bool(state.in_last_round or state.halt or scenario.success())

    if await reins.enter("decompose"):
        if not state.in_round:  # a round that a crash interrupted goes on
            await colony.record(RoundStarted(round=state.round + 1), cause=state.go_event)
        await scenario.decompose()

    if await reins.enter("attend"):
        await assembly.play("attend")

    if await reins.enter("perform"):
        await rota.perform()

    if await reins.enter("audit"):  # the last audit waits for the turns that carried over
        await colony.until(lambda: rota.is_quiet() or not (state.in_last_round or state.halt))
        await colony.record(RoundAudited(regret=scenario.regret()), cause=state.round_event)

    if not is_winding_up() and await reins.enter("conflict"):
        await assembly.play("conflict")

    if not is_winding_up() and await reins.enter("reform"):
        await assembly.play("reform")

    if await reins.enter("confess"):
        await assembly.play("confess")
