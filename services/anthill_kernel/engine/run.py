"""Runs a colony from the current end of its log, and records how it ended."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis.exceptions import RedisError

from anthill.base.cancelling import cancel
from anthill.base.errors import AnthillError, TransientError
from anthill.events.colony import ColonyEnded, Ending
from anthill_kernel.engine.commits.message import commit_message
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
_RETRY_SECONDS = 2
_FINAL_JUDGING_SECONDS = 3
_FINAL_MERGE_SECONDS = 120


async def run_colony(
    colony: Colony[Any],
    new_scenario: Callable[[], Scenario],
    mechanisms_of: Callable[[Colony[Any], Scenario], list[Mechanism]],
    turn_services: TurnServices,
) -> None:
    """While Redis refuses writes or the disk is full, wait, and then continue from the log."""
    logged = ""
    while colony.state.ending is None and not colony.gone:
        try:
            await colony.decide(list, cause=None)  # catches up with an append whose response was lost
            if colony.state.ending is None:
                await _run(colony, new_scenario(), mechanisms_of, turn_services)
        except (RedisError, TransientError) as error:
            if str(error) != logged:
                logger.error("Colony %s waits: %s", colony.state.id, logged := str(error))
            if isinstance(error, TransientError):
                with suppress(RedisError):
                    await colony.note_delay(str(error))
            await asyncio.sleep(_RETRY_SECONDS)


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
        ending = ending if ending.code else failure  # report the first failure
    await scenario.close(ending)
    try:
        spend = await turn_services.proxy.spend(colony.state.id, settled=True)
    except AnthillError as error:
        _raise_if_transient(error)
        logger.exception("Colony %s ends with the last spend that it saw", colony.state.id)
        spend = colony.state.spend
    message = commit_message(colony.state, colony.work.standing(), ending)
    ended = ColonyEnded(ending=ending, spend=spend, commit_message=message)
    if await colony.decide(lambda: [ended] if _still_holds(ending, colony) else [], cause=cause):
        logger.info("Colony %s ended as %s, after %d tokens", colony.state.id, ending.status, spend.tokens)


async def _run_or_stop(colony: Colony[Any], hooks: Hooks, turns: TurnRunner) -> Ending:
    try:
        ending = await colony.unless(lambda: colony.state.stopping, _run_rounds(colony, hooks, turns))
    except Exception as error:
        _raise_if_transient(error)  # its turns go on meanwhile
        await turns.cancel_all()
        raise
    await turns.cancel_all()
    if ending is None:  # stopped: judge briefly the replies that were paid for, and let passing work merge
        has_passed = any(trail.passed for trail in colony.folds.governance.trails.tasks.values())
        try:
            async with asyncio.timeout(_FINAL_MERGE_SECONDS if has_passed else _FINAL_JUDGING_SECONDS):
                await colony.unless(turns.is_quiet, hooks.scenario.judge())
        except* (TimeoutError, TransientError):
            logger.info("Colony %s stops with work that was not judged", colony.state.id)
    return ending or hooks.scenario.success() or STOPPED


async def _run_rounds(colony: Colony[Any], hooks: Hooks, turns: TurnRunner) -> Ending:
    pause, ending = Pause(colony), None
    await turns.model_wait.await_own_servers()
    if waits := colony.work.waits_for_model:
        await turns.model_wait.find_model()
    await hooks.scenario.prepare()
    async with asyncio.TaskGroup() as background:
        side_tasks = [background.create_task(hooks.scenario.judge())]
        if not waits:
            side_tasks.append(background.create_task(turns.model_wait.find_model()))
        await turns.resume(background)
        scheduler = Scheduler(colony, hooks, turns, pause, background)
        while ending is None:
            await run_round(colony, hooks, scheduler, pause)
            ending = scheduler.ending()
        for task in side_tasks:
            cancel(task)
    return ending


def _still_holds(ending: Ending, colony: Colony[Any]) -> bool:
    """False if the colony was extended while it was ending."""
    return ending.status != "budget_exhausted" or bool(colony.state.halt or colony.state.in_last_round)


def _raise_if_transient(error: BaseException) -> None:
    """Re-raise a Redis error or a `TransientError`, after which `run_colony` runs the colony again from its log."""
    if transient := BaseExceptionGroup("", [error]).subgroup((RedisError, TransientError)):
        raise _first(transient)


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _failure(error: BaseException) -> Ending:
    _raise_if_transient(error)
    error = _first(error)
    if isinstance(error, AnthillError):
        return Ending(status="failed", summary=str(error), code=error.code)
    logger.error("A colony failed", exc_info=error)
    return Ending(status="failed", summary=f"A bug in Anthill: {error!r}. See the kernel's log.", code="INTERNAL")
