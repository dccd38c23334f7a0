"""Turns an event's sentence into a terminal line, and picks the events that every scenario shows."""

from anthill import wording
from anthill.events import Event, Payload, approvals, build, governance, memory
from anthill.wording.names import Names
from anthill.wording.table import Tone

Line = tuple[str, str]
"""The text, and its style."""

_COLOURS: dict[Tone, str] = {"plain": "", "good": "green", "bad": "red", "warn": "yellow", "review": "magenta"}
_SHOWN = {
    *("colony.queued", "colony.reused", "colony.delayed", "model.awaited", "servers.allowed", "mode.chosen"),
    *("colony.paused", "colony.held", "colony.resumed", "colony.stepped", "colony.paced", "colony.extended"),
    *("guidance.given", "baseline.started", "approval.requested", "approval.resolved"),
    *("goal.judged", "goal.left", "goal.reviewed"),
    *("attention.failed", "documents.missed", "recall.missed", "task.diagnosed", "conflict.injected"),
    *("council.called", "council.spoke", "council.decided", "council.adjourned", "council.measured"),
    *("task.negotiated", "factions.changed", "institution.founded", "institution.dissolved"),
    *("ant.born", "ant.retuned", "ant.died", "team.formed", "advice.given", "advice.discarded"),
}
_INDENTED = {
    *("turn.opened", "turn.stepped", "turn.ended", "candidate.submitted", "candidate.rejected"),
    *("plan.discarded", "vote.held", "dependencies.installed"),
    *("task.diagnosed", "task.ordered", "task.negotiated", "advice.given", "advice.discarded", "council.spoke"),
    *("ant.assessed", "note.posted", "quiz.read", "quiz.replied", "quiz.blocked"),
    *("citizen.spoke", "citizen.reflected"),
}


def is_notable(payload: Payload) -> bool:
    """Whether it is worth a line in any scenario."""
    match payload:
        case governance.TaskOrdered():
            return payload.council_id is None  # a council's order repeats its verdict
        case build.VoteHeld():
            return payload.reason != "unopposed"
        case memory.SkillsReviewed():
            return bool(payload.distilled or payload.pruned)
    return payload.type in _SHOWN


def line_of(event: Event, names: Names) -> Line:
    topic, tone, text = wording.sentence(event, names)
    if isinstance(event.payload, approvals.ApprovalRequested):
        command = f"anthill approvals approve {event.payload.request_id}"
        return f"{text} (see `anthill approvals list`, then `{command}`, or deny)", "bold yellow"
    colour = _COLOURS[tone] or ("cyan" if topic in ("tasks", "society") else "")
    if event.type in _INDENTED:
        return f"  {text}", colour if topic == "society" else f"dim {colour}"
    return text, colour
