"""Caches every colony's status, so that counting them does not load them all each time."""

from typing import NamedTuple

from anthill.events import Event
from anthill_kernel.engine.colonies import AnyColony, Colonies


class Entry(NamedTuple):
    colony_id: str
    owner: str | None
    status: str
    updated: float
    code: str | None
    """The kind of error, if it failed."""


class ColonyCounts:
    def __init__(self, colonies: Colonies) -> None:
        self._colonies = colonies
        self._known: dict[str, Entry] = {}

    async def entries(self) -> list[Entry]:
        ids = await self._colonies.ids()
        for colony_id in ids:
            if colony_id not in self._known and (colony := await self._colonies.find(colony_id)):
                self.notice(colony)
        return [self._known[colony_id] for colony_id in ids if colony_id in self._known]

    def notice(self, colony: AnyColony, _: Event | None = None) -> None:
        state = colony.state
        code = state.ending.code if state.ending else None
        self._known[state.id] = Entry(state.id, state.owner, state.status, state.updated, code)

    async def forget(self, colony_id: str) -> None:
        self._known.pop(colony_id, None)
