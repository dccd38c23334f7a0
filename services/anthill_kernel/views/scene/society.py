"""Applies to a scene the events of ants' lifecycles, routing, groups, councils, notes and projects."""

from anthill.contracts.scenarios.life import MAX_MEMORY
from anthill.events import Event, ants, castes, colony, governance, life, society, steering
from anthill_kernel.views.scene.editor import Editor
from anthill_kernel.views.scene.records import Ant, Council, Deal, Note, Project, Routing, Scene, Speech, brief

_FULL_HEALTH = 100


def apply(edit: Editor[Scene], event: Event) -> None:
    for part in (_apply_lives, _apply_ties, _apply_councils, _apply_board):
        part(edit, event)


def _apply_lives(edit: Editor[Scene], event: Event) -> None:
    match event.payload:
        case colony.ColonyCreated(ants=founders):
            for ant_id in founders:
                _add_ant(edit, ant_id, event.seq)
        case ants.AntBorn() as born:
            ant, parent = _add_ant(edit, born.ant_id, event.seq), edit.scene.ants.get(born.parent_id or "")
            ant.parent_id, ant.traits = born.parent_id, dict(born.traits)
            ant.memory = parent.memory if parent and born.replicated else []
        case ants.AntAssessed(ant_id=ant_id, delta=delta, lesson=lesson):
            ant = edit.ant(ant_id)
            ant.health = min(_FULL_HEALTH, max(0, (ant.health or 0) + delta))
            ant.memory = [*ant.memory[1 - MAX_MEMORY :], brief(lesson)] if lesson else ant.memory
        case ants.AntRepaired(ant_id=ant_id, health=health):
            ant = edit.ant(ant_id)
            ant.health, ant.memory, ant.misses = health, [], 0
        case ants.AntRetuned(ant_id=ant_id, traits=traits):
            edit.ant(ant_id).traits, edit.ant(ant_id).misses = dict(traits), 0
        case ants.AntStopped(ant_id=ant_id):
            edit.ant(ant_id).state = "stopped"
        case ants.AntStarted(ant_id=ant_id, traits=traits):
            edit.ant(ant_id).state, edit.ant(ant_id).traits = "idle", dict(traits)
        case ants.AntDied(ant_id=ant_id, reason=reason):
            edit.ant(ant_id).state, edit.ant(ant_id).fate = "dead", brief(reason)
        case ants.AntCleared(ant_id=ant_id):
            edit.drop("ants", ant_id)


def _add_ant(edit: Editor[Scene], ant_id: str, seq: int) -> Ant:
    health = _FULL_HEALTH if edit.colony.scenario == "life" else None
    edit.scene.births += 1
    return edit.put("ants", ant_id, Ant(ant_id, edit.scene.births - 1, born=seq, health=health))


def _apply_ties(edit: Editor[Scene], event: Event) -> None:
    now = edit.colony
    match event.payload:
        case society.TaskNegotiated() as deal:
            record = Deal(event.seq, now.round, deal.task_id, deal.proposal, deal.counter_offer, deal.winner)
            edit.put("deals", event.seq, record)
        case society.TasksAllotted(holders=holders):
            for task_id, ant_id in holders.items():
                if (task := edit.scene.tasks.get(task_id)) and task.holder != ant_id:
                    edit.task(task_id).holder = ant_id
        case society.AttentionRouted() as routed:
            now.edges, now.season = routed.edges, routed.season
            edit.put("routings", routed.round, Routing(routed.round, event.seq))
        case society.RoutingFailed():
            now.edges = []
        case society.WeightsUpdated(weights=weights):
            now.weights = weights
        case society.FactionsChanged(factions=factions):
            now.factions = factions
        case society.InstitutionFounded(institution_id=name, members=members):
            now.institutions = now.institutions | {name: members}
        case society.InstitutionDissolved(institution_id=gone):
            now.institutions = {name: members for name, members in now.institutions.items() if name != gone}


def _apply_councils(edit: Editor[Scene], event: Event) -> None:
    match event.payload:
        case governance.CouncilCalled(council_id=name) as called:
            edit.put("councils", name, Council(name, event.seq, called.task_id, called.reason, called.regret))
        case governance.CouncilSpoke() as spoke:
            edit.council(spoke.council_id).speeches.append(Speech(spoke.role, spoke.text, spoke.usable))
        case governance.CouncilDecided(council_id=name, action=action, reason=reason):
            council = edit.council(name)
            council.state, council.action, council.outcome = "decided", action, reason
        case governance.CouncilAdjourned(council_id=name, reason=reason):
            edit.council(name).state, edit.council(name).outcome = "adjourned", reason
        case governance.CouncilMeasured(council_id=name, regret_before=before, regret_after=after):
            edit.council(name).regret_before, edit.council(name).regret_after = before, after


def _apply_board(edit: Editor[Scene], event: Event) -> None:
    match event.payload:
        case (
            steering.GuidanceGiven(text=text, task_id=task_id) | governance.ConflictInjected(text=text, task_id=task_id)
        ):
            edit.put("notes", event.seq, Note(event.seq, "operator", text, task_id))
        case castes.AdviceGiven() as advice:
            edit.put("notes", event.seq, Note(event.seq, advice.caste, advice.text, advice.task_id))
        case life.NotePosted(author=author, text=text):
            edit.put("notes", event.seq, Note(event.seq, author, text))
        case life.ProjectBegun(idea=idea, ant_id=ant_id, colony_id=colony_id):
            edit.put("projects", idea.name, Project(idea.name, idea.description, ant_id, colony_id))
            edit.ant(ant_id).project, edit.ant(ant_id).misses = idea.name, 0
        case life.ProjectEnded(name=name, status=status):
            project, built = edit.project(name), status in ("served", "unserved")
            ant = edit.ant(project.ant_id)
            project.status, ant.project, ant.merges = status, None, ant.merges + built
            edit.colony.merges += built
        case life.ProjectRetired(name=name):
            edit.project(name).status = "unserved"
