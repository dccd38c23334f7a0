"""A life colony's state, folded from the event log: its ants, their projects and the board."""

from typing import Literal

from pydantic import BaseModel

from anthill.contracts.scenarios.life import MAX_MEMORY, LifeEvent, Note, Traits
from anthill.events import Event, ants, board, colony, life
from anthill.events.ants import AntBorn
from anthill_kernel.scenarios.life.event_feed import entry_for
from anthill_kernel.state.colony import Colony, Work

MAX_NOTES = 50
MAX_CHRONICLE = 500


class Ant(BaseModel):
    id: str
    parent_id: str | None
    traits: Traits
    born: float
    progressed: float
    """When it last made progress."""
    health: int = 100
    memory: list[str] = []
    skill: str | None = None
    in_a_rut: bool = False
    """Its last proposal was a repeat."""
    task_id: str | None = None
    """Its open task, which is to propose a project."""
    project: str | None = None
    """What it is building."""
    turns: int = 0
    cut_offs: int = 0
    built: int = 0
    failed: int = 0
    failures_in_a_row: int = 0
    repairs: int = 0
    repairing: bool = False
    stopped: bool = False
    resting_since: float = 0
    replicated: float = 0
    died: float | None = None

    def trait(self, name: str) -> float:
        return float(self.traits[name])


class Project(BaseModel):
    begun: life.ProjectBegun
    seq: int
    status: Literal["building", "served", "unserved", "failed", "dropped"] = "building"
    url: str | None = None

    @property
    def name(self) -> str:
        return self.begun.idea.name

    @property
    def owner(self) -> str:
        return self.begun.ant_id


class LifeState(Work):
    dna: str = ""
    earlier: list[life.Idea] = []
    ants: dict[str, Ant] = {}
    """Includes dead ants, until they are cleared."""
    births: int = 0
    projects: dict[str, Project] = {}
    notes: list[Note] = []
    chronicle: list[LifeEvent] = []

    @property
    def living(self) -> list[Ant]:
        return [ant for ant in self.ants.values() if ant.died is None]

    @property
    def building(self) -> list[Project]:
        return [project for project in self.projects.values() if project.status == "building"]

    def apply(self, event: Event) -> None:
        if entry := entry_for(event):
            self.chronicle = [*self.chronicle[1 - MAX_CHRONICLE :], entry]
        match event.payload:
            case life.DnaRead(dna=dna, earlier=earlier):
                self.dna, self.earlier = dna, earlier
            case life.NotePosted(author=author, text=text):
                self.notes = [*self.notes[1 - MAX_NOTES :], Note(ts=event.ts, author=author, text=text)]
            case life.ProjectBegun() as begun:
                self.projects[begun.idea.name] = Project(begun=begun, seq=event.seq)
                self.ants[begun.ant_id].project, self.ants[begun.ant_id].in_a_rut = begun.idea.name, False
            case life.ProposalRefused(ant_id=ant_id):
                self.ants[ant_id].in_a_rut = True
            case life.ProjectEnded() as ended:
                self._end_project(ended, event.ts)
            case life.ProjectRetired(name=name):
                self.projects[name].status, self.projects[name].url = "unserved", None
            case colony.ColonyEnded():
                for ant in self.living:
                    ant.died = event.ts
            case board.TaskClosed() | board.TurnEnded() as about:
                self._apply_to_proposer(about, event.ts)
            case _:
                self._apply_to_ant(event)

    def _apply_to_proposer(self, payload: board.TaskClosed | board.TurnEnded, now: float) -> None:
        for ant in self.living:
            if ant.task_id != payload.task_id:
                continue
            if isinstance(payload, board.TaskClosed):
                ant.task_id, ant.resting_since = None, now
            else:
                ant.turns, ant.progressed, ant.repairing = ant.turns + 1, now, False
                ant.cut_offs += payload.kind == "cut_off"

    def _apply_to_ant(self, event: Event) -> None:
        match event.payload:
            case ants.AntBorn() as born:
                self._add(born, event.ts)
            case board.TaskPosted(ant_id=str(ant_id), task_id=task_id):
                self.ants[ant_id].task_id, self.ants[ant_id].progressed = task_id, event.ts
            case life.SkillChosen(ant_id=ant_id, skill=skill):
                self.ants[ant_id].skill = skill
            case ants.AntAssessed(ant_id=ant_id, delta=delta, lesson=lesson):
                ant = self.ants[ant_id]
                ant.health = min(100, max(0, ant.health + delta))
                if lesson:
                    ant.memory = [*ant.memory[1 - MAX_MEMORY :], lesson]
                    ant.failures_in_a_row = ant.failures_in_a_row + 1 if delta < 0 else 0
            case ants.AntRepaired(ant_id=ant_id, health=health):
                # Its memories are what it keeps repeating, so they are cleared.
                ant = self.ants[ant_id]
                ant.health, ant.memory, ant.skill, ant.failures_in_a_row = health, [], None, 0
                ant.repairs, ant.repairing, ant.progressed = ant.repairs + 1, True, event.ts
            case ants.AntStopped(ant_id=ant_id):
                self.ants[ant_id].stopped = True
            case ants.AntStarted(ant_id=ant_id, traits=traits):
                self.ants[ant_id].stopped, self.ants[ant_id].traits = False, traits
            case ants.AntDied(ant_id=ant_id):
                self.ants[ant_id].died = event.ts
            case ants.AntCleared(ant_id=ant_id):
                del self.ants[ant_id]

    def _add(self, born: AntBorn, now: float) -> None:
        ant = Ant(id=born.ant_id, parent_id=born.parent_id, traits=born.traits, born=now, progressed=now)
        if born.replicated and born.parent_id:
            parent = self.ants[born.parent_id]
            ant.memory, ant.skill, ant.cut_offs = list(parent.memory), parent.skill, parent.cut_offs
            parent.replicated = now
        self.ants[ant.id] = ant
        self.births += 1

    def _end_project(self, ended: life.ProjectEnded, now: float) -> None:
        project = self.projects[ended.name]
        project.status, project.url = ended.status, ended.url
        ant = self.ants[project.owner]
        ant.project, ant.resting_since, ant.progressed, ant.turns = None, now, now, ant.turns + ended.turns
        ant.built += ended.status in ("served", "unserved")
        ant.failed += ended.status == "failed"


LifeColony = Colony[LifeState]
