"""The sentence for each event that a template can word."""

from typing import Literal

from anthill.events import Event

Topic = Literal["colony", "tasks", "turns", "gate", "society"]
Tone = Literal["plain", "good", "bad", "warn"]
Sentence = tuple[Topic, Tone, str]

# `p` is the payload. A list, such as `p.edges`, is also there as its length, `n[edges]`, and spelt out, `all[edges]`.
WORDING: dict[Topic, dict[str, tuple[Tone, str]]] = {
    "colony": {
        "colony.created": ("plain", "Colony created: {p.request.task}"),
        "source.received": ("plain", "Source received, as commit {p.base:.8}"),
        "team.formed": ("plain", "Team {p.team} formed. {p.reason}"),
        "colony.reused": ("plain", "Carries on from colony {p.source_id}"),
        "colony.imported": ("warn", "Imported from a file, as {p.source_id} left it. What came before was not checked"),
        "document.added": ("plain", "Document {p.filename} added. Passages: {p.passages}"),
        "document.deferred": ("warn", "{p.filename} is kept, and not indexed yet. {p.detail}"),
        "document.removed": ("plain", "Document {p.filename} removed"),
        "colony.queued": ("plain", "Waiting in the queue, with priority {p.priority}"),
        "colony.started": ("plain", "Colony started"),
        "model.awaited": ("warn", "Waiting for the model. {p.detail}"),
        "servers.awaited": ("warn", "{p.change.detail}"),
        "servers.allowed": ("plain", "{p.detail}"),
        "colony.delayed": ("warn", "Waiting. {p.detail}"),
        "model.found": ("plain", "The model is {p.model.name} (window {p.model.window:,}, slots {p.model.slots})"),
        "round.started": ("plain", "Round {p.round} began"),
        "round.audited": ("plain", "Audit: regret is {p.regret:.2f}"),
        "colony.paused": ("warn", "Paused"),
        "colony.held": ("plain", "Holding before {p.phase}, in round {p.round}"),
        "colony.stepped": ("plain", "Stepping one {p.unit}"),
        "colony.resumed": ("plain", "Resumed"),
        "colony.paced": ("plain", "The wait before each step is now {p.seconds:g} s"),
        "colony.extended": ("plain", "Extended, with a budget of {p.max_total_tokens:,} tokens"),
        "guidance.given": ("warn", "Guidance: {p.text}"),
        "baseline.started": ("plain", "A single agent was set to the same goal, as colony {p.colony_id}"),
        "approval.requested": ("warn", "Waiting for approval {p.request_id}: {p.summary}"),
        "approval.resolved": ("plain", "Approval {p.request_id} was withdrawn. {p.reason}"),
        "colony.stop_requested": ("warn", "Asked to stop"),
        "colony.halted": ("warn", "No more turns: {p.ending.summary}"),
        "colony.ended": ("warn", "Ended as {p.ending.status}. {p.ending.summary}"),
        "dna.read": ("plain", "DNA read. Its skills: {all[skills]}"),
    },
    "tasks": {
        "task.posted": ("plain", "{p.task_id} posted: {p.title}"),
        "task.closed": ("plain", "{p.task_id} {p.reason}"),
        "plan.discarded": ("warn", "The plan for {p.task_id} was unusable: {p.detail}"),
        "task.diagnosed": ("warn", "Governance on {p.task_id}: {p.reason}"),
        "task.ordered": ("warn", "Order for {p.task_id}: {p.reason}"),
        "proposal.refused": ("bad", "{p.ant_id}'s {p.idea.name} was refused as too like {p.like}"),
        "project.begun": ("plain", "{p.ant_id} began {p.idea.name}: {p.idea.description}"),
        "project.ended": ("plain", "Project {p.name}: {p.status}. {p.detail}"),
        "project.retired": ("plain", "Project {p.name} made room for a newer one"),
    },
    "turns": {
        "turn.opened": ("plain", "{p.ant_id} took up {p.task_id} ({p.purpose})"),
        "turn.ended": ("bad", "{p.turn_id} on {p.task_id} came to nothing: {p.detail}"),
        "skill.chosen": ("plain", "{p.ant_id} chose the skill {p.skill}"),
        "advice.given": ("plain", "The {p.caste} advises: {p.text}"),
        "advice.discarded": ("warn", "The {p.caste}'s reply was not used: {p.detail}"),
        "note.posted": ("plain", "{p.author} noted: {p.text}"),
        "documents.missed": ("warn", "A turn went without the documents. {p.detail}"),
        "recall.missed": ("warn", "Nothing was recalled: {p.detail}"),
    },
    "gate": {
        "baseline.measured": ("plain", "First check: {p.score.passing} passing, {n[failing]} failing"),
        "head.rechecked": ("plain", "Checked again: {p.score.passing} passing, {n[failing]} failing"),
        "flaky.found": ("warn", "Flaky: {all[tests]}"),
        "candidate.submitted": ("plain", "{p.candidate_id} for {p.task_id} reached the gate"),
        "candidate.passed": ("plain", "{p.candidate_id} passed its trial. Tests fixed: {p.fixed}"),
        "candidate.observed": ("plain", "{p.candidate_id} was run on generated inputs ({p.inputs})"),
        "candidate.preferred": ("plain", "The reviewer preferred {p.candidate_id}"),
        "vote.held": ("plain", "{p.winner} won the vote on {p.task_id} ({p.reason})"),
        "candidate.rejected": ("bad", "{p.candidate_id} rejected: {p.detail}"),
        "merged": ("good", "Merged {all[candidate_ids]}: {p.score.passing} passing, {n[failing]} failing"),
        "tests.written": ("plain", "Tests written: {all[files]}"),
        "tests.revised": ("warn", "Tests revised: {all[files]}"),
    },
    "society": {
        "task.negotiated": ("plain", "Two ants bargained for {p.task_id}, and {p.winner} has it"),
        "tasks.allotted": ("plain", "Open tasks were allotted ({n[holders]})"),
        "attention.routed": ("plain", "Round {p.round} routed. Edges: {n[edges]}"),
        "attention.failed": ("warn", "No routing in round {p.round}: {p.detail}"),
        "weights.updated": ("plain", "Credit flowed back along the edges that were used"),
        "factions.changed": ("plain", "Factions changed. There are now {n[factions]}"),
        "institution.founded": ("good", "{all[members]} founded {p.institution_id}"),
        "institution.dissolved": ("plain", "{p.institution_id} dissolved: {p.reason}"),
        "conflict.injected": ("warn", "Conflict raised: {p.text}"),
        "council.called": ("warn", "A council sits on {p.task_id}. {p.reason}"),
        "council.spoke": ("plain", "The {p.role}: {p.text}"),
        "council.decided": ("plain", "The council chose {p.action}: {p.reason}"),
        "council.adjourned": ("warn", "The council adjourned. {p.reason}"),
        "council.measured": ("plain", "After {p.council_id}, regret is {p.regret_after:.2f}"),
        "skills.reviewed": ("plain", "Skills: {n[distilled]} learnt, {n[pruned]} pruned"),
        "ant.born": ("good", "{p.ant_id} was born"),
        "ant.assessed": ("plain", "{p.ant_id}'s health changed by {p.delta:+}"),
        "ant.repaired": ("warn", "{p.ant_id} was repaired: {p.reason}"),
        "ant.retuned": ("warn", "{p.ant_id} keeps failing, and takes after {p.after}"),
        "ant.stopped": ("plain", "{p.ant_id} was stopped"),
        "ant.started": ("plain", "{p.ant_id} was started again"),
        "ant.died": ("warn", "{p.ant_id} is gone: {p.reason}"),
        "ant.cleared": ("plain", "{p.ant_id} was taken off the lists"),
    },
}
_BY_TYPE = {kind: (topic, *wording) for topic, kinds in WORDING.items() for kind, wording in kinds.items()}
# Where one word of the payload changes the sense. With no text, only the tone differs.
_CASES: dict[tuple[str, object], tuple[Tone, str | None]] = {
    ("turn.ended", "answered"): ("plain", "{p.turn_id} on {p.task_id} was answered"),
    ("turn.ended", "cancelled"): ("plain", "{p.turn_id} on {p.task_id} was cancelled"),
    ("candidate.rejected", "superseded"): ("plain", "{p.candidate_id} was set aside: {p.detail}"),
    ("council.spoke", False): ("warn", "The {p.role}'s reply was unusable: {p.text}"),
    ("approval.resolved", "approved"): ("good", "{p.decided_by} approved {p.request_id}. {p.reason}"),
    ("approval.resolved", "denied"): ("bad", "{p.decided_by} denied {p.request_id}. {p.reason}"),
    ("approval.resolved", "timed_out"): ("bad", "Approval {p.request_id} timed out, which is a no"),
    ("source.received", True): ("warn", "Source received. Left out: {all[left_out]}"),
    ("colony.imported", True): ("plain", "Restored from a backup"),
    ("task.closed", "solved"): ("good", None),
    ("project.ended", "served"): ("good", None),
    ("project.ended", "failed"): ("bad", None),
    ("colony.ended", "verified"): ("good", None),
    ("colony.ended", "self_tested"): ("good", None),
    ("colony.ended", "completed"): ("plain", None),
    ("colony.ended", "failed"): ("bad", None),
}


def sentence(event: Event) -> Sentence:
    fields = vars(event.payload)
    fields = fields | vars(fields.get("score") or fields.get("ending") or event.payload)
    topic, tone, text = _BY_TYPE[event.type]
    word = next(
        (fields[name] for name in ("kind", "verdict", "usable", "restored", "status", "reason") if name in fields), None
    )
    tone, other_text = _CASES.get((event.type, bool(fields.get("left_out")) or word), (tone, None))
    text = other_text or text
    lists = {name: value for name, value in fields.items() if isinstance(value, list | dict)}
    return (
        topic,
        tone,
        text.format(
            p=event.payload,
            n={name: len(value) for name, value in lists.items()},
            all={name: ", ".join(map(str, value)) for name, value in lists.items() if f"all[{name}]" in text},
        ),
    )
