"""A fold of a colony's conflicts and councils. The API shows it as it is."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from anthill.contracts.kernel.society import Role
from anthill.events import Event, board, colony, governance
from anthill_kernel.state.core import ColonyState

ENDED = "The colony ended."


class _Record(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Conflict(_Record):
    conflict_id: str
    seq: int
    text: str
    task_id: str | None
    council_id: str | None = None
    """The council that heard it."""


class Speech(_Record):
    role: Role
    usable: bool
    text: str
    """What was said, or else what was wrong with the reply."""


class Session(_Record):
    council_id: str
    task_id: str
    conflict_id: str | None
    reason: str
    """Why it was called."""
    facts: list[str]
    actions: list[str]
    """The actions that it could choose from."""
    regret_before: float
    seq: int
    """The last event that concerned it."""
    round: int
    """The round in which it ended, or else in which it was called."""
    status: Literal["sitting", "decided", "adjourned"] = "sitting"
    speeches: list[Speech] = []
    action: str | None = None
    outcome: str | None = None
    """The reason for its verdict, or why it has none."""
    regret_after: float | None = None
    """Null until the effect of its verdict has been measured."""


class CouncilsState(BaseModel):
    conflicts: dict[str, Conflict] = {}
    sessions: dict[str, Session] = {}
    regret: float = 1
    """The regret at the last audit."""
    audited: int = 0
    """That audit's `seq`."""
    progressed: int = 0
    """The last round in which regret fell."""

    @property
    def sittings(self) -> list[Session]:
        return [session for session in self.sessions.values() if session.status == "sitting"]

    @property
    def unheard(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts.values() if conflict.council_id is None]

    @property
    def measured(self) -> list[Session]:
        return [session for session in self.sessions.values() if session.regret_after is not None]

    def sitting_on(self, task_id: str) -> Session | None:
        return next((session for session in self.sittings if session.task_id == task_id), None)

    def apply(self, event: Event, state: ColonyState) -> None:
        match event.payload:
            case colony.ColonyEnded():  # a failure left no time to adjourn them
                for cut in self.sittings:
                    cut.status, cut.outcome, cut.seq, cut.round = "adjourned", ENDED, event.seq, state.round
            case colony.RoundAudited(regret=regret):
                self.progressed = state.round if regret < self.regret else self.progressed
                self.regret, self.audited = regret, event.seq
            case board.TaskClosed(task_id=task_id) if sitting := self.sitting_on(task_id):
                sitting.seq = event.seq
            case governance.ConflictInjected() as injected:
                self.conflicts[injected.conflict_id] = Conflict(seq=event.seq, **dict(injected))
            case governance.CouncilCalled() as called:
                session = Session(seq=event.seq, round=state.round, regret_before=called.regret, **dict(called))
                self.sessions[called.council_id] = session
                if called.conflict_id:
                    self.conflicts[called.conflict_id].council_id = called.council_id
            case governance.CouncilSpoke() as spoke:
                session = self.sessions[spoke.council_id]
                session.speeches, session.seq = [*session.speeches, Speech(**dict(spoke))], event.seq
            case governance.CouncilDecided() as decided:
                session = self.sessions[decided.council_id]
                session.status, session.action, session.outcome = "decided", decided.action, decided.reason
                session.seq, session.round = event.seq, state.round
            case governance.CouncilAdjourned() as adjourned:
                session = self.sessions[adjourned.council_id]
                session.status, session.outcome = "adjourned", adjourned.reason
                session.seq, session.round = event.seq, state.round
            case governance.CouncilMeasured() as measured:
                self.sessions[measured.council_id].regret_after = measured.regret_after
