"""Applies an event to a scene. It handles the colony's lifecycle, and leaves the rest to work.py and society.py."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from anthill.contracts.kernel.colonies import Phase
from anthill.contracts.kernel.evidence import ShortEvidence
from anthill.events import Event, build, castes, colony, steering
from anthill_kernel.views.scene import society, work
from anthill_kernel.views.scene.editor import Editor
from anthill_kernel.views.scene.lines import line_of
from anthill_kernel.views.scene.records import Colony, Point, Scene, brief

S = TypeVar("S", bound=Scene)
_SWEEP_EVERY = 200
_MOST_EVIDENCE = 200
_CHARTED = {"colony.started", "baseline.measured", "turn.ended", "merged", "round.audited", "colony.ended"}
# A phase has no event of its own, so the phase that is shown is the last that recorded something.
_PHASES: dict[Phase, tuple[str, ...]] = {
    "decompose": ("round.started", "task.posted"),
    "attend": ("task.negotiated", "tasks.allotted", "attention.routed", "attention.failed"),
    "perform": ("turn.opened", "turn.stepped", "turn.ended"),
    "audit": ("round.audited",),
    "conflict": ("task.diagnosed", "task.ordered", "council.called"),
    "reform": ("ant.born", "ant.retuned", "ant.died"),
    "confess": ("weights.updated", "factions.changed", "institution.founded", "institution.dissolved"),
}
_PHASE_OF = {kind: phase for phase, kinds in _PHASES.items() for kind in kinds}


@dataclass(frozen=True)
class SceneFold(Generic[S]):
    """How one scenario's scene follows from its events."""

    scene: type[S]
    own: Callable[[Editor[S], Event], None] = lambda _edit, _event: None
    """The scenario's own part. It gets each event after the part that all scenarios share."""

    @cached_property
    def stored(self) -> TypeAdapter[S]:
        return TypeAdapter(self.scene)

    def apply(self, scene: S, event: Event) -> Editor[S]:
        edit, now = Editor(scene), scene.colony
        line = edit.put("lines", event.seq, line_of(event))
        now.seq, now.ts = event.seq, event.ts
        if now.round or event.type == "round.started":
            now.phase = _PHASE_OF.get(event.type, now.phase)
        _apply_lifecycle(edit, event)
        _apply_source(now, event)
        _apply_steering(now, event)
        _apply_servers(now, event)
        work.apply(edit, event, line)
        society.apply(edit, event)
        self.own(edit, event)
        if event.type in _CHARTED:
            edit.put(
                "points",
                event.seq,
                Point(event.seq, event.ts, now.spend.tokens, now.spend.usd, now.passing, now.regret),
            )
        if event.seq % _SWEEP_EVERY == 0:
            edit.sweep()
        return edit


PLAIN_SCENE = SceneFold(Scene)


def _apply_lifecycle(edit: Editor[Scene], event: Event) -> None:
    now = edit.colony
    match event.payload:
        case colony.ColonyCreated(request=request) as created:
            now.id, now.scenario, now.mechanisms = event.colony_id, created.scenario, list(created.mechanisms)
            now.parent_id = created.parent.colony_id if created.parent else None
            now.goal, now.check, now.strategy = request.task, request.check, request.strategy
            budget = request.budget_constraints
            now.max_rounds, now.max_tokens, now.max_usd_cents = (
                request.max_rounds,
                budget.max_total_tokens,
                budget.max_usd_cents,
            )
        case castes.TeamFormed(team=team):
            now.team = team
        case colony.ColonyQueued():
            now.status = "queued"
        case colony.ColonyStarted():
            now.status, now.started = "running", event.ts
        case colony.ModelAwaited(detail=detail):
            now.awaiting = detail
        case colony.ModelFound(model=model):
            now.model, now.slots, now.awaiting = model.name, model.slots, None
        case build.ModeChosen() as chosen:
            now.mode, now.mode_reason = chosen.mode, brief(chosen.reason)
            now.max_rounds, now.max_tokens = chosen.max_rounds, chosen.max_total_tokens
        case colony.RoundStarted(round=number):
            now.round = number
        case colony.RoundAudited(regret=regret):
            now.regret = regret
        case colony.StopRequested():
            now.halted, now.summary = True, "Stopping on request."
        case colony.ColonyHalted(ending=ending) if not now.halted:
            now.halted, now.summary = True, ending.headline
        case colony.ColonyEnded(ending=ending, spend=spend):
            now.status, now.summary, now.spend, now.ended = ending.status, ending.headline, spend, event.ts
            now.evidence = ShortEvidence.of(ending.evidence, _MOST_EVIDENCE)
            now.phase = now.held = now.awaiting = None


def _apply_source(now: Colony, event: Event) -> None:
    match event.payload:
        case build.SourceReceived(base=base):
            now.base = now.head = base
        case build.ProjectFileRead(check=str(check), path=source) | build.CheckFound(check=check, source=source):
            now.check, now.check_source = check, source


def _apply_servers(now: Colony, event: Event) -> None:
    match event.payload:
        case colony.ServersAwaited(change=change):
            now.address_change = change
        case colony.ServersAllowed() | colony.ColonyEnded():
            now.address_change = None


def _apply_steering(now: Colony, event: Event) -> None:
    match event.payload:
        case steering.ColonyPaused():
            now.status = "paused"
        case steering.ColonyHeld(phase=phase):
            now.held = phase
        case steering.ColonyStepped():
            now.phase, now.held = now.held, None
        case steering.ColonyResumed():
            now.status, now.held = "running", None
        case steering.ColonyPaced(seconds=seconds):
            now.pace = seconds
        case steering.ColonyExtended() as more:
            now.max_rounds, now.max_tokens, now.max_usd_cents = (
                more.max_rounds,
                more.max_total_tokens,
                more.max_usd_cents,
            )
            if now.ended:
                now.status, now.idle = "running", now.idle + event.ts - now.ended
            now.extended = event.seq
            now.halted, now.summary, now.ended = False, None, None
        case steering.BaselineStarted(colony_id=colony_id):
            now.baseline_id = colony_id
