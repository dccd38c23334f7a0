"""Events of an ant's lifecycle: birth, health, repair and death."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.scenarios.life import Traits


class AntBorn(Wire):
    type: Literal["ant.born"] = "ant.born"
    ant_id: str
    traits: Traits
    parent_id: str | None = None
    replicated: bool = False
    """It has its parent's traits, mutated, and its parent's memory."""


class AntAssessed(Wire):
    type: Literal["ant.assessed"] = "ant.assessed"
    ant_id: str
    delta: int
    """Added to its health, which stays between 0 and 100."""
    lesson: str | None = None
    """The result that was measured, as the ant remembers it. Null when an operator changed its health."""


class AntRepaired(Wire):
    type: Literal["ant.repaired"] = "ant.repaired"
    ant_id: str
    health: int
    reason: str


class AntRetuned(Wire):
    """Its attempts kept failing, so it takes a proven ant's traits, mutated."""

    type: Literal["ant.retuned"] = "ant.retuned"
    ant_id: str
    traits: Traits
    after: str


class AntStopped(Wire):
    type: Literal["ant.stopped"] = "ant.stopped"
    ant_id: str


class AntStarted(Wire):
    type: Literal["ant.started"] = "ant.started"
    ant_id: str
    traits: Traits


class AntDied(Wire):
    type: Literal["ant.died"] = "ant.died"
    ant_id: str
    reason: str
    killed: bool
    """Someone retired it. Otherwise its health ran out."""


class AntCleared(Wire):
    """A dead ant is taken off the lists."""

    type: Literal["ant.cleared"] = "ant.cleared"
    ant_id: str
