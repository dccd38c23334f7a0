"""Computes a colony's timeline and metrics from its whole log."""

import time
from collections import Counter
from collections.abc import Collection, Iterator
from statistics import fmean
from typing import Any, get_args

from anthill.base.errors import AnthillError
from anthill.base.wire import Page
from anthill.contracts.kernel.queue import ColonyMetrics
from anthill.events import Event, Payload, board, build, colony
from anthill.store.event_log import EventLog
from anthill_kernel.state.core import ColonyState
from anthill_kernel.web.paging import Window


async def timeline(log: EventLog, state: ColonyState, types: Collection[str], page: Window) -> Page[Event]:
    if not types:
        last = min(state.seq, page.offset + page.limit)
        return page.page([event async for event in log.read(state.id, page.offset, until=last)], state.seq)
    if unknown := set(types).difference(_types(get_args(Payload)[0])):
        raise AnthillError(f"type: no event has the type {min(unknown)[:80]!r}. One that does is `turn.ended`.")
    shown, total = [], 0
    async for event in log.read(state.id, until=state.seq):
        if event.type in types:
            shown += [event] * (page.offset <= total < page.offset + page.limit)
            total += 1
    return page.page(shown, total)


async def metrics(log: EventLog, state: ColonyState) -> ColonyMetrics:
    turns, rejected, opened, lengths = Counter[str](), Counter[str](), dict[str, float](), list[float]()
    steps, candidates, merged, regret, left_queue = 0, 0, 0, None, None
    async for event in log.read(state.id, until=state.seq):
        match event.payload:
            case colony.ColonyStarted() | colony.ColonyEnded():
                left_queue = left_queue or event.ts
            case colony.RoundAudited() as audited:
                regret = audited.regret
            case board.TurnOpened(turn_id=turn_id):
                opened[turn_id] = event.ts
            case board.TurnStepped(sources=sources):
                steps += not sources
            case board.TurnEnded(turn_id=turn_id, kind=kind):
                turns[kind] += 1
                lengths.append(event.ts - opened.pop(turn_id))
            case build.CandidateSubmitted():
                candidates += 1
            case build.CandidateRejected(reason=reason):
                rejected[reason] += 1
            case build.Merged(candidate_ids=landed):
                merged += len(landed)
    return ColonyMetrics(
        colony_id=state.id,
        status=state.status,
        events=state.seq,
        rounds=state.round,
        seconds=state.seconds,
        queued_seconds=round((left_queue or time.time()) - state.ticket.since, 2) if state.ticket else 0,
        spend=state.spend,
        turns=turns,
        mean_turn_seconds=round(fmean(lengths), 3) if lengths else None,
        steps=steps,
        candidates=candidates,
        merged=merged,
        rejected=rejected,
        regret=regret,
    )


def _types(union: Any) -> Iterator[str]:
    return (payload.model_fields["type"].default for payload in get_args(union))
