"""Summarises log events for /events, under Ant Colony's event names. No code or prompt goes into a summary."""

from anthill.contracts.scenarios.life import LifeEvent
from anthill.events import Event, ants, colony, life


def entry_for(event: Event) -> LifeEvent | None:
    def entry(kind: str, **detail: object) -> LifeEvent:
        return LifeEvent(ts=event.ts, type=kind, detail=detail)

    match event.payload:
        case colony.ColonyStarted():
            return entry("experiment_initialized", experiment_id=event.colony_id)
        case colony.ColonyEnded(ending=ending):
            return entry("experiment_ended", status=ending.status)
        case colony.ModelAwaited():
            return entry("model_awaited")
        case life.DnaRead(skills=skills, warnings=warnings):
            return entry("dna_validated", skills=skills, warnings=warnings)
        case ants.AntBorn() as born:
            kind = "replication" if born.replicated else "cell_created"
            return entry(kind, cell_id=born.ant_id, parent_id=born.parent_id, traits=born.traits)
        case ants.AntRepaired(ant_id=ant_id, reason=reason):
            return entry("cell_repaired", cell_id=ant_id, reason=reason)
        case ants.AntDied(ant_id=ant_id, reason=reason, killed=killed):
            return entry("cell_terminated" if killed else "cell_died", cell_id=ant_id, reason=reason)
        case ants.AntCleared(ant_id=ant_id):
            return entry("cell_cleaned_up", cell_id=ant_id)
        case life.ProposalRefused(ant_id=ant_id, idea=idea, like=like):
            return entry("proposal_refused", cell_id=ant_id, name=idea.name, like=like)
        case life.ProjectBegun(ant_id=ant_id, idea=idea, colony_id=colony_id):
            return entry("project_begun", cell_id=ant_id, name=idea.name, colony_id=colony_id)
        case life.ProjectEnded(name=name, status=status, url=url):
            return entry(f"project_{status}", name=name, url=url)
    return None
