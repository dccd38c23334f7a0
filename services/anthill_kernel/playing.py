"""Plays a colony from wherever its log stands, and records how it ended."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis.exceptions import RedisError

from anthill.cancelling import cancel
from anthill.errors import AnthillError, Setback
from anthill.events.colony import ColonyEnded, Ending
from anthill_kernel.assembly import Assembly
from anthill_kernel.colony import Colony
from anthill_kernel.commons import Commons
from anthill_kernel.crew import Crew
from anthill_kernel.mechanism import Mechanism
from anthill_kernel.rota import Rota
from anthill_kernel.round import play_round
from anthill_kernel.scenario import Scenario
from anthill_kernel.state import STOPPED
from anthill_kernel.steering.reins import Reins

logger = logging.getLogger(__name__)
_SETBACK_SECONDS = 2
_LAST_LOOK_SECONDS = 3
_LANDING_SECONDS = 120


async def play_to_the_end(
    colony: Colony[Any],
    new_scenario: Callable[[], Scenario],
    mechanisms_of: Callable[[Colony[Any], Scenario], list[Mechanism]],
    commons: Commons,
) -> None:
    """While Redis takes no writes, or the disk is full, it waits. Then it goes on from its log."""
    told = ""
    while colony.state.ending is None and not colony.gone:
        try:
            await colony.decide(list, cause=None)  # takes in an append whose answer was lost
            if colony.state.ending is None:
                await _play(colony, new_scenario(), mechanisms_of, commons)
        except (RedisError, Setback) as error:
            if str(error) != told:
                logger.error("Colony %s waits: %s", colony.state.id, told := str(error))
            if isinstance(error, Setback):
                with suppress(RedisError):
                    await colony.note_delay(str(error))
            await asyncio.sleep(_SETBACK_SECONDS)


async def _play(
    colony: Colony[Any],
    scenario: Scenario,
    mechanisms_of: Callable[[Colony[Any], Scenario], list[Mechanism]],
    commons: Commons,
) -> None:
    mechanisms = list[Mechanism]()
    try:
        assembly = Assembly(scenario, mechanisms := mechanisms_of(colony, scenario))
        ending = await _play_or_stop(colony, assembly, Crew(colony, assembly, commons))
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
        spend = await commons.proxy.spend(colony.state.id, settled=True)
    except AnthillError as error:
        _raise_setback(error)
        logger.exception("Colony %s ends with the last spend that it saw", colony.state.id)
        spend = colony.state.spend
    ended = ColonyEnded(ending=ending, spend=spend)
    if await colony.decide(lambda: [ended] if _still_holds(ending, colony) else [], cause=cause):
        logger.info("Colony %s ended as %s, after %d tokens", colony.state.id, ending.status, spend.tokens)


async def _play_or_stop(colony: Colony[Any], assembly: Assembly, crew: Crew) -> Ending:
    try:
        ending = await colony.unless(lambda: colony.state.stopping, _play_rounds(colony, assembly, crew))
    except Exception as error:
        _raise_setback(error)  # its turns go on meanwhile
        await crew.recall()
        raise
    await crew.recall()
    if ending is None:  # stopped: replies that were paid for still get a quick look, and what has passed may land
        has_passed = any(trail.passed for trail in colony.folds.governance.trails.tasks.values())
        try:
            async with asyncio.timeout(_LANDING_SECONDS if has_passed else _LAST_LOOK_SECONDS):
                await colony.unless(crew.is_quiet, assembly.scenario.judge())
        except* (TimeoutError, Setback):
            logger.info("Colony %s stops with work that was not judged", colony.state.id)
    return ending or assembly.scenario.success() or STOPPED


async def _play_rounds(colony: Colony[Any], assembly: Assembly, crew: Crew) -> Ending:
    reins, ending = Reins(colony), None
    await crew.lookout.await_own_servers()
    if waits := colony.work.waits_for_model:
        await crew.lookout.find_model()
    await assembly.scenario.prepare()
    async with asyncio.TaskGroup() as background:
        beside = [background.create_task(assembly.scenario.judge())]
        if not waits:
            beside.append(background.create_task(crew.lookout.find_model()))
        await crew.resume(background)
        rota = Rota(colony, assembly, crew, reins, background)
        while ending is None:
            await play_round(colony, assembly, rota, reins)
            ending = rota.ending()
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
