"""How every colony stands, without loading them all for each question."""

from typing import NamedTuple

from anthill.events import Event
from anthill_kernel.colonies import AnyColony, Colonies


class Entry(NamedTuple):
    colony_id: str
    owner: str | None
    status: str
    updated: float
    code: str | None
    """The kind of error, if it failed."""


class Census:
    def __init__(self, colonies: Colonies) -> None:
        self._colonies = colonies
        self._known: dict[str, Entry] = {}
        colonies.on_event.append(self._notice)
        colonies.on_destroy.append(self._forget)

    async def entries(self) -> list[Entry]:
        ids = await self._colonies.ids()
        for colony_id in ids:
            if colony_id not in self._known and (colony := await self._colonies.find(colony_id)):
                self._notice(colony)
        return [self._known[colony_id] for colony_id in ids if colony_id in self._known]

    def _notice(self, colony: AnyColony, _: Event | None = None) -> None:
        state = colony.state
        code = state.ending.code if state.ending else None
        self._known[state.id] = Entry(state.id, state.owner, state.status, state.updated, code)

    async def _forget(self, colony_id: str) -> None:
        self._known.pop(colony_id, None)
