"""Plays a colony from wherever its log stands, and records how it ended."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis.exceptions import RedisError

from anthill.base.cancelling import cancel
from anthill.base.errors import AnthillError, Setback
from anthill.events.colony import ColonyEnded, Ending
from anthill_kernel.engine.hooks import Hooks
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.pause import Pause
from anthill_kernel.engine.round import run_round
from anthill_kernel.engine.scenario import Scenario
from anthill_kernel.engine.scheduler import Scheduler
from anthill_kernel.engine.turn_services import TurnServices
from anthill_kernel.engine.turns import TurnRunner
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import STOPPED

logger = logging.getLogger(__name__)
_SETBACK_SECONDS = 2
_LAST_LOOK_SECONDS = 3
_LANDING_SECONDS = 120


async def run_colony(
    colony: Colony[Any],
    new_scenario: Callable[[], Scenario],
    mechanisms_of: Callable[[Colony[Any], Scenario], list[Mechanism]],
    turn_services: TurnServices,
) -> None:
    """While Redis takes no writes, or the disk is full, it waits. Then it goes on from its log."""
    told = ""
    while colony.state.ending is None and not colony.gone:
        try:
            await colony.decide(list, cause=None)  # takes in an append whose answer was lost
            if colony.state.ending is None:
                await _run(colony, new_scenario(), mechanisms_of, turn_services)
        except (RedisError, Setback) as error:
            if str(error) != told:
                logger.error("Colony %s waits: %s", colony.state.id, told := str(error))
            if isinstance(error, Setback):
                with suppress(RedisError):
                    await colony.note_delay(str(error))
            await asyncio.sleep(_SETBACK_SECONDS)


async def _run(
    colony: Colony[Any],
    scenario: Scenario,
    mechanisms_of: Callable[[Colony[Any], Scenario], list[Mechanism]],
    turn_services: TurnServices,
) -> None:
    mechanisms = list[Mechanism]()
    try:
        hooks = Hooks(scenario, mechanisms := mechanisms_of(colony, scenario))
        ending = await _run_or_stop(colony, hooks, TurnRunner(colony, hooks, turn_services))
        cause = colony.state.halt_event if ending == colony.state.halt else colony.state.go_event
    except Exception as error:
        ending, cause = _failure(error), colony.state.seq
    try:
        for mechanism in mechanisms:
            await mechanism.conclude(ending)
    except Exception as error:
        failure = _failure(error)
        ending = ending if ending.code else failure  # the first failure is the one to tell of
    await scenario.close(ending)
    try:
        spend = await turn_services.proxy.spend(colony.state.id, settled=True)
    except AnthillError as error:
        _raise_setback(error)
        logger.exception("Colony %s ends with the last spend that it saw", colony.state.id)
        spend = colony.state.spend
    ended = ColonyEnded(ending=ending, spend=spend)
    if await colony.decide(lambda: [ended] if _still_holds(ending, colony) else [], cause=cause):
        logger.info("Colony %s ended as %s, after %d tokens", colony.state.id, ending.status, spend.tokens)


async def _run_or_stop(colony: Colony[Any], hooks: Hooks, turns: TurnRunner) -> Ending:
    try:
        ending = await colony.unless(lambda: colony.state.stopping, _run_rounds(colony, hooks, turns))
    except Exception as error:
        _raise_setback(error)  # its turns go on meanwhile
        await turns.recall()
        raise
    await turns.recall()
    if ending is None:  # stopped: replies that were paid for still get a quick look, and what has passed may land
        has_passed = any(trail.passed for trail in colony.folds.governance.trails.tasks.values())
        try:
            async with asyncio.timeout(_LANDING_SECONDS if has_passed else _LAST_LOOK_SECONDS):
                await colony.unless(turns.is_quiet, hooks.scenario.judge())
        except* (TimeoutError, Setback):
            logger.info("Colony %s stops with work that was not judged", colony.state.id)
    return ending or hooks.scenario.success() or STOPPED


async def _run_rounds(colony: Colony[Any], hooks: Hooks, turns: TurnRunner) -> Ending:
    pause, ending = Pause(colony), None
    await turns.model_wait.await_own_servers()
    if waits := colony.work.waits_for_model:
        await turns.model_wait.find_model()
    await hooks.scenario.prepare()
    async with asyncio.TaskGroup() as background:
        beside = [background.create_task(hooks.scenario.judge())]
        if not waits:
            beside.append(background.create_task(turns.model_wait.find_model()))
        await turns.resume(background)
        scheduler = Scheduler(colony, hooks, turns, pause, background)
        while ending is None:
            await run_round(colony, hooks, scheduler, pause)
            ending = scheduler.ending()
        for task in beside:
            cancel(task)
    return ending


def _still_holds(ending: Ending, colony: Colony[Any]) -> bool:
    """An extension may have come while it was winding up."""
    return ending.status != "budget_exhausted" or bool(colony.state.halt or colony.state.in_last_round)


def _raise_setback(error: BaseException) -> None:
    """After one, the colony is played again from its log."""
    if setbacks := BaseExceptionGroup("", [error]).subgroup((RedisError, Setback)):
        raise _first(setbacks)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _failure(error: BaseException) -> Ending:
    _raise_setback(error)
    error = _first(error)
    if isinstance(error, AnthillError):
        return Ending(status="failed", summary=str(error), code=error.code)
    logger.error("A colony failed", exc_info=error)
    return Ending(status="failed", summary=f"A bug in Anthill: {error!r}. See the kernel's log.", code="INTERNAL")
