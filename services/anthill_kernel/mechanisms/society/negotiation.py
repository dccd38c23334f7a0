"""Assigns tasks to ants. Each claims the tasks nearest to its merged work, and rival claims are negotiated."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from anthill.events.society import Offer, TaskNegotiated, TasksAllotted
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.mechanisms.society.profiles import Board, Profiles
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Task

Claims = Mapping[str, Mapping[str, float]]
"""By ant, then by task."""

_CLAIM = {"calls": 2, "file": 1}  # for having written what the task calls, and for having worked in its file


class Negotiation(Mechanism):
    """When switched off it still assigns tasks round-robin, since attention needs each task to have a holder."""

    def __init__(self, colony: Colony[Any], profiles: Profiles) -> None:
        self._colony = colony
        self._state = colony.state
        self._ties = colony.folds.ties
        self._profiles = profiles

    async def attend(self) -> None:
        board = await self._profiles.board()
        if board is None or self._is_settled(board):
            return
        holders, disputes = bargain(self._claims(board) if self._state.has("negotiation") else {})
        allotted = TasksAllotted(holders=deal(list(board.open), self._state.ants, holders))
        await self._colony.record(*disputes, allotted, cause=self._ties.round_event)

    def prefer(self, task: Task, ants: list[str]) -> list[str]:
        """The task's holder first, then ants that hold no open task."""
        holder = self._ties.holders.get(task.id)
        needed = {ant for task_id, ant in self._ties.holders.items() if self._state.tasks[task_id].open}
        return sorted(ants, key=lambda ant: (ant != holder, ant in needed))

    def _is_settled(self, board: Board) -> bool:
        alive = set(self._state.ants)
        new_claims = self._state.has("negotiation") and self._ties.merge_event > self._ties.allotment_event
        return not new_claims and all(self._ties.holders.get(task_id) in alive for task_id in board.open)

    def _claims(self, board: Board) -> Claims:
        authors: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for task_id, work in self._ties.delivered.items():
            for head, keys in board.delivered[task_id].has.items() if task_id in board.delivered else ():
                for key in keys:
                    authors[head, key].add(work.attempt.ant_id)
        claims: dict[str, Counter[str]] = {ant: Counter() for ant in self._state.ants}
        for task_id, profile in board.open.items():
            for head, worth in _CLAIM.items():
                for ant in {ant for key in profile.wants.get(head, ()) for ant in authors[head, key]} & claims.keys():
                    claims[ant][task_id] += worth
        return claims


def bargain(claims: Claims) -> tuple[dict[str, str], list[TaskNegotiated]]:
    """Each ant asks for the task on which its claim is best. If that is taken, the deal that is worth more wins."""
    holders: dict[str, str] = {}
    disputes = []

    def offer(ant: str, task_id: str, other: str) -> Offer:
        free = (free for free in claims[other] if free not in holders)
        leaves = max(free, key=lambda free: claims[other][free], default=None)
        return Offer(ant_id=ant, leaves=leaves, worth=claims[ant][task_id] + (claims[other][leaves] if leaves else 0))

    for ant, own in claims.items():
        if not own:
            continue
        wanted = max(own, key=lambda task_id: (own[task_id], task_id not in holders))
        if rival := holders.get(wanted):
            proposal, counter = offer(rival, wanted, ant), offer(ant, wanted, rival)
            deal, loser = (counter, rival) if counter.worth > proposal.worth else (proposal, ant)
            disputes.append(
                TaskNegotiated(task_id=wanted, proposal=proposal, counter_offer=counter, winner=deal.ant_id)
            )
            holders |= {wanted: deal.ant_id} | ({deal.leaves: loser} if deal.leaves else {})
        else:
            holders[wanted] = ant
    return holders, disputes


def deal(task_ids: Sequence[str], ants: Sequence[str], held: Mapping[str, str]) -> dict[str, str]:
    """Assigns unclaimed tasks round-robin, beginning with the ants that have none."""
    busy = set(held.values())
    queue = sorted(ants, key=lambda ant: ant in busy)
    rest = (task_id for task_id in task_ids if task_id not in held)
    return {**held, **{task_id: queue[number % len(queue)] for number, task_id in enumerate(rest)}}
