"""The `attention` mechanism: gets edges between tasks from the attention service, to order tasks and share work."""

import time
from typing import Any

from anthill.base.errors import AnthillError
from anthill.clients.attention import AttentionClient
from anthill.contracts.attention.routing import CALLS, HEADS, MEANING, Edge, Node, RoutingRequest, Season
from anthill.events import Payload
from anthill.events.society import AttentionRouted, RoutingFailed
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Note, Profile, Scenario
from anthill_kernel.mechanisms.society.profiles import Board, Profiles
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import Task
from anthill_kernel.state.society import SOURCE

_CALLEE_ATTEMPTS = 4
"""A task waits for another whose code it calls, until that one has had this many attempts."""
_PAUSE_SECONDS = 60
_SEASON_ROUNDS = 4
_SEASONS: tuple[Season, ...] = ("sharp", "diffuse")


class Attention(Mechanism):
    def __init__(self, colony: Colony[Any], scenario: Scenario, profiles: Profiles, client: AttentionClient) -> None:
        self._colony = colony
        self._state = colony.state
        self._ties = colony.folds.ties
        self._scenario = scenario
        self._profiles = profiles
        self._client = client
        self._paused_until = 0.0

    async def attend(self) -> None:
        number = self._state.round
        if self._ties.routed_round == number or time.monotonic() < self._paused_until:
            return
        if (board := await self._profiles.board()) is None:
            return
        request = self._request(board)
        event: Payload
        try:
            event = AttentionRouted(round=number, season=request.season, **dict(await self._client.route(request)))
        except AnthillError as error:
            event = RoutingFailed(round=number, detail=str(error))
            self._paused_until = time.monotonic() + _PAUSE_SECONDS  # each failed call delays the round's turns
        await self._colony.record(event, cause=self._ties.round_event)

    def holds_back(self, task: Task) -> bool:
        callees = (self._state.tasks[edge.source] for edge in self._ties.edges.get(task.id, ()) if _is_call(edge))
        return any(map(self._is_worth_waiting_for, callees))

    def urgency(self, task: Task) -> float:
        """Tasks earlier in the routing order go first. It is small, so it only breaks ties between mechanisms."""
        return -self._ties.places.get(task.id, 0) / (1 + len(self._ties.places)) / 100

    async def notes(self, task: Task, ant_id: str) -> list[Note]:
        """Interfaces that the task calls, always. Similar work costs more, so every other attempt gets one example."""
        interfaces, examples = [], []
        for edge in self._ties.edges.get(task.id, ()):
            work = self._ties.delivered.get(edge.source)
            if work is None or not self._may_read(ant_id, work.attempt.ant_id, edge):
                continue
            if (profile := await self._profiles.delivered(edge.source)) is None:
                continue
            wanted = (await self._profiles.of(task)).wants.get(CALLS, []) if _is_call(edge) else []
            if called := [profile.interfaces[key] for key in wanted if key in profile.interfaces]:
                interfaces.append(Note(SOURCE + edge.source, "\n".join(called)))
            elif profile.example:
                examples.append(Note(SOURCE + edge.source, profile.example))
        return interfaces + examples[: task.attempts % 2]

    def _may_read(self, reader: str, author: str, edge: Edge) -> bool:
        """The edge was chosen for the task's holder, and the reader may be another ant."""
        ties = self._ties
        if ties.given_team(reader, self._state) != ties.given_team(author, self._state):
            return False
        return _is_call(edge) or ties.institution_of(reader) == ties.institution_of(author)

    def _is_worth_waiting_for(self, task: Task) -> bool:
        if not task.open or self._colony.folds.governance.trails.of(task.id).passed:
            return task.open
        if task.attempts < _CALLEE_ATTEMPTS and self._scenario.wants_ant(task):
            return True
        at_the_gate = (work.attempt.task_id == task.id for work in self._ties.candidates.values())
        return task.attempts <= _CALLEE_ATTEMPTS and (self._state.turns_on(task.id) > 0 or any(at_the_gate))

    def _request(self, board: Board) -> RoutingRequest:
        options, has = self._state.request.routing, self._state.has
        nodes = [  # merged work first, since in a broadcast a node receives from those before it
            self._node(task_id, work.attempt.ant_id, board.delivered[task_id])
            for task_id, work in self._ties.delivered.items()
            if task_id in board.delivered and task_id not in board.open
        ]
        nodes += [self._node(task_id, self._ties.holders.get(task_id), each) for task_id, each in board.open.items()]
        weights = self._ties.weights if has("weights") else {}
        return RoutingRequest(
            nodes=nodes,
            tau=options.tau,
            k_in=options.k_in,
            season=_SEASONS[(self._state.round - 1) // _SEASON_ROUNDS % 2] if has("seasons") else None,
            heads=HEADS | dict(options.heads.items()) if has("heads") else {MEANING: 1},
            weights=[(source, target, weight) for source, row in weights.items() for target, weight in row.items()],
        )

    def _node(self, task_id: str, ant_id: str | None, profile: Profile) -> Node:
        faction = {"faction": [members[0] for members in self._ties.factions if ant_id in members]}
        return Node(
            id=task_id,
            need=profile.need,
            offer=profile.offer,
            ant=ant_id,
            team=self._ties.given_team(ant_id, self._state) if ant_id else "",
            institution=self._ties.institution_of(ant_id),
            wants=profile.wants | faction if profile.need else {},
            has=profile.has | faction,
        )


def _is_call(edge: Edge) -> bool:
    return edge.heads.get(CALLS, 0) > 0
