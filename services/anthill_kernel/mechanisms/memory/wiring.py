"""Chooses the memory mechanisms that a colony has switched on."""

from anthill.events import Payload
from anthill.events.memory import RecallMissed
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.memory.index_wait import IndexWait
from anthill_kernel.mechanisms.memory.recall import Memory
from anthill_kernel.mechanisms.memory.skills import Skills

_LOOKUP_SECONDS = 15


def memory_mechanisms(colony: AnyColony, services: Services) -> list[Mechanism]:
    def missed(detail: str) -> list[Payload]:
        return [] if colony.folds.memory.missed else [RecallMissed(detail=detail)]

    index = services.index
    index_wait = IndexWait(colony, index, _LOOKUP_SECONDS, missed)
    return [
        *([Memory(colony, services, index, index_wait)] if colony.state.has("memory") else []),
        *([Skills(colony, services, index, index_wait)] if colony.state.has("skills") else []),
    ]
