"""Validates and adapts an imported log: it may name only what the archive holds, and its open work is ended."""

import re
import time
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass

from pydantic import ValidationError

from anthill.contracts.kernel.archives import MAX_EVENTS
from anthill.contracts.kernel.colonies import BudgetConstraints, ColonyRequest
from anthill.contracts.kernel.keys import Caller
from anthill.contracts.turn.models import Spend
from anthill.events import Event, Payload, approvals, life
from anthill.events.board import TurnEnded, TurnOpened, TurnStepped
from anthill.events.build import ModeChosen
from anthill.events.colony import ColonyCreated, ColonyEnded, ColonyImported, Ending
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.commits.message import commit_message
from anthill_kernel.operations.archives.reading import Damaged, TooLarge
from anthill_kernel.operations.archives.references import References, bodies_in, commits_in
from anthill_kernel.views.log_lines import portable

_INTERRUPTED = Ending(status="stopped", summary="It had not ended when it was saved. Extend or reuse it to go on.")
_LAST_TIME = 2**33
# These become parts of URLs and of keys.
_ID_FIELDS = ("colony_id", "ant_id", "task_id", "turn_id", "candidate_id", "conversation", "continues")
_ID, _COMMIT = re.compile(r"[A-Za-z0-9_-]{0,128}"), re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Terms:
    source_id: str
    colony_id: str
    caller: Caller
    restored: bool = False
    """The colony keeps its owner, and its links to other colonies. Only the size of the backup limits its log."""


class LogValidator:
    def __init__(self, terms: Terms, bodies: Container[str]) -> None:
        self.seq = 0
        self._named = References()
        self._turns: dict[str, tuple[str, str]] = {}
        self._last_ts = 0.0
        self._terms = terms
        self._bodies = bodies

    def admit(self, event: Event) -> Event:
        """Validate the file's next event, and return it as this stack will store it."""
        self.seq += 1
        if self.seq > MAX_EVENTS and not self._terms.restored:
            raise TooLarge("The log", f"{MAX_EVENTS:,} events")
        if fault := self._fault(event):
            raise Damaged(f"event {self.seq} {fault}")
        self._named.add(event)
        if isinstance(opened := event.payload, TurnOpened):
            self._turns[opened.turn_id] = opened.task_id, opened.ant_id
        self._last_ts = event.ts
        return event.model_copy(update={"colony_id": self._terms.colony_id, "payload": self._adapt(event.payload)})

    async def commits(self, read: Callable[[str], Awaitable[bytes]]) -> list[str]:
        """After the last event: validate the bodies that name others, and return every commit that is named."""

        async def held(name: str) -> bytes:
            if name not in self._bodies:
                raise Damaged(f"a turn names the body {name[:64]!r}, and none in the file has that hash")
            return await read(name)

        await self._named.follow(held)
        if not all(map(_COMMIT.fullmatch, self._named.commits)):
            raise Damaged("a turn's body has a commit id that is not one")
        return sorted(self._named.commits)

    def closing(self, colony: AnyColony, spent: Spend, cancelled: str) -> list[Event]:
        """The events that end its open work, dated at the log's last event, and then `colony.imported`.

        `cancelled` is the body of a cancelled turn's outcome.
        """
        state, terms = colony.state, self._terms
        spend = max(state.spend, spent, key=lambda spend: spend.tokens)
        payloads: list[tuple[int | None, Payload]] = [
            (request.seq, request.resolution("withdrawn", "Its colony was imported."))
            for request in colony.folds.approvals.pending.values()
        ]
        for turn_id, turn in state.turns.items():
            task_id = turn.opened.task_id
            end = TurnEnded(
                turn_id=turn_id, task_id=task_id, kind="cancelled", detail="", outcome=cancelled, spend=spend
            )
            payloads.append((turn.seq, end))
        if state.status != (state.ending.status if state.ending else "created"):
            message = commit_message(state, colony.work.standing(), _INTERRUPTED)
            payloads.append((None, ColonyEnded(ending=_INTERRUPTED, spend=spend, commit_message=message)))
        payloads.append((None, ColonyImported(source_id=terms.source_id, restored=terms.restored)))
        times = [*[self._last_ts] * (len(payloads) - 1), time.time()]
        return [
            Event(colony_id=terms.colony_id, seq=seq, ts=ts, cause=cause, payload=payload)
            for seq, (ts, (cause, payload)) in enumerate(zip(times, payloads, strict=True), self.seq + 1)
        ]

    def _fault(self, event: Event) -> str | None:
        payload = event.payload
        if event.seq != self.seq or isinstance(payload, ColonyCreated) != (self.seq == 1):
            return "is missing, or out of its place"
        if not (0 < event.ts < _LAST_TIME and (event.cause is None or 0 < event.cause < event.seq)):
            return "has an impossible time or cause"
        ids = [value for name, value in payload if name in _ID_FIELDS and value]
        if not all(map(_ID.fullmatch, payload.ants if isinstance(payload, ColonyCreated) else ids)):
            return "has an id that is not one"
        if not all(map(_COMMIT.fullmatch, commits_in(event))):
            return "has a commit id that is not one"
        if isinstance(payload, TurnStepped) and self._turns.get(payload.turn_id) != (payload.task_id, payload.ant_id):
            return "is a step of a turn that was not opened"
        if isinstance(payload, TurnOpened) and payload.continues and payload.continues not in self._turns:
            return "goes on from a turn that was not opened"
        if isinstance(payload, ModeChosen) and not _has_valid_limits(payload):
            return "has a limit that is out of range"
        lacking = next((name for name in bodies_in(payload) if name not in self._bodies), None)
        return lacking and f"names the body {lacking}, and none in the file has that hash"

    def _adapt(self, payload: Payload) -> Payload:
        terms = self._terms
        if isinstance(payload, life.ProjectBegun) or getattr(payload, "scenario", None) == "life":
            terms.caller.require("admin", "A life colony")  # it names other colonies, as its projects
        if isinstance(payload, ColonyCreated):
            request = portable(payload).request
            request = request.model_copy(update={"colony_id": request.colony_id and terms.colony_id})
            ties = {} if terms.restored else {"owner": terms.caller.owner, "parent": None, "patient": False}
            return payload.model_copy(update={"request": request, **ties})
        if isinstance(payload, approvals.Payload):  # a request's id starts with its colony's
            number = payload.request_id.rpartition(".")[2]
            return payload.model_copy(update={"request_id": f"{terms.colony_id}.{number}"})
        return payload


def _has_valid_limits(chosen: ModeChosen) -> bool:
    try:
        budget = BudgetConstraints(max_total_tokens=chosen.max_total_tokens)
        ColonyRequest(task="any", budget_constraints=budget, max_rounds=chosen.max_rounds)
    except ValidationError:
        return False
    return True
