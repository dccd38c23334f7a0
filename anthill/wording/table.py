"""The sentence for each event that a template can word. A city's and a quiz's are in their own modules."""

import re
from typing import Literal

from anthill.base.text import clipped
from anthill.contracts.turn.models import dollars
from anthill.events import Event, Payload, board, build, governance, life, society, steering
from anthill.wording.names import Names

Topic = Literal["colony", "tasks", "turns", "gate", "society"]
Tone = Literal["plain", "good", "bad", "warn", "review"]
Sentence = tuple[Topic, Tone, str]

# In a template, `p` is the payload, `n[edges]` a list's length, and `all[edges]` its items. Other names come from
# `_derived`. `<field?this|that>` is `this` if the field has a value, and otherwise `that`, which may be left out.
WORDING: dict[Topic, dict[str, tuple[Tone, str]]] = {
    "colony": {
        "colony.created": ("plain", "Colony created: {p.request.task}"),
        "source.received": ("plain", "Source received, as commit {p.base:.8}"),
        "team.formed": ("plain", "Team {p.team}: {all[castes]}. {p.reason}"),
        "colony.reused": ("plain", "Continuing from colony {p.source_id}"),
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
        "model.found": ("plain", "Model: {p.model.name} (window {p.model.window:,}, slots {p.model.slots})"),
        "mode.chosen": ("plain", "Mode: {p.mode}, as {p.reason}"),
        "project_file.read": ("plain", "From {p.path}: {taken}"),
        "check.found": ("plain", "Check: `{check}`, found in {p.source}<passed?. Passed over {passed}>"),
        "round.started": ("plain", "Round {p.round} began"),
        "round.audited": ("plain", "Audit: regret is {p.regret:.2f}"),
        "colony.paused": ("warn", "Paused. Each ant stops after its turn, or an agent after its step"),
        "colony.held": ("plain", "Holding before {p.phase}, in round {p.round}"),
        "colony.stepped": ("plain", "Stepping one {p.unit}"),
        "colony.resumed": ("plain", "Resumed"),
        "colony.paced": ("plain", "<seconds?Waiting {p.seconds:g} s before each phase and turn|At full speed>"),
        "colony.extended": (
            "plain",
            "Extended to {p.max_total_tokens:,} tokens<usd?, {usd}><max_rounds?, {p.max_rounds} rounds>",
        ),
        "guidance.given": ("warn", "Guidance for <task_id?{p.task_id}|every task> ({p.guidance_id}): {p.text}"),
        "baseline.started": ("plain", "A single agent began the same goal, as colony {p.colony_id}"),
        "approval.requested": ("warn", "Waiting for approval {p.request_id}: {p.summary}"),
        "approval.resolved": ("plain", "Approval {p.request_id} was withdrawn. {p.reason}"),
        "colony.stop_requested": ("warn", "Asked to stop"),
        "colony.halted": ("warn", "No more turns: {p.ending.headline}"),
        "colony.ended": ("warn", "Ended as {p.ending.status}. {p.ending.headline}"),
        "dna.read": ("plain", "DNA read. Its skills: <skills?{all[skills]}|none><warnings?. {warnings}>"),
    },
    "tasks": {
        "task.posted": ("plain", "{p.task_id} posted: {p.title}<files? ({all[files]})>"),
        "task.closed": ("plain", "{p.task_id} {p.reason}"),
        "plan.discarded": ("warn", "The plan for {p.task_id} was unusable, so its failing tests are used: {p.detail}"),
        "task.diagnosed": ("warn", "Governance on {p.task_id}: {p.reason}"),
        "task.ordered": ("warn", "Order for {p.task_id}: {p.reason}"),
        "proposal.refused": ("bad", "{p.ant_id}'s {p.idea.name} was refused as too similar to {p.like}"),
        "project.begun": ("plain", "{p.ant_id} began {p.idea.name} (colony {p.colony_id}): {p.idea.description}"),
        "project.ended": ("plain", "Project {p.name} ended as {p.status}. {p.detail}"),
        "project.retired": ("plain", "Project {p.name} made room for a newer one"),
    },
    "turns": {
        "turn.opened": (
            "plain",
            "{p.ant_id} started on {p.task_id} ({p.purpose}"
            "<sources?, reading {all[sources]}><left_out?, with no room for {all[left_out]}>)",
        ),
        "turn.stepped": ("plain", "{p.ant_id} <sources?read the guidance|step {p.step}: {did}>"),
        "dependencies.installed": (
            "plain",
            "{p.ant_id} changed the dependencies<installed?. Installed: {all[installed]}>"
            "<failed?. Not installed: {all[failed]}><detail?. {p.detail}>",
        ),
        "turn.ended": ("bad", "{p.turn_id} on {p.task_id} failed: {p.detail}"),
        "skill.chosen": ("plain", "{p.ant_id} chose the skill {p.skill}"),
        "advice.given": ("plain", "The {p.caste} advises on {p.task_id}: {p.text}"),
        "advice.discarded": ("warn", "The {p.caste}'s reply on {p.task_id} was not used: {p.detail}"),
        "note.posted": ("plain", "{p.author} noted: {p.text}"),
        "documents.missed": ("warn", "A turn went without the documents. {p.detail}"),
        "recall.missed": ("warn", "Nothing was recalled: {p.detail}"),
    },
    "gate": {
        "baseline.measured": (
            "plain",
            "First check: {p.score.passing} passing, {n[failing]} failing<tests_first?, so the ants will write tests>",
        ),
        "head.rechecked": ("plain", "Checked again: {p.score.passing} passing, {n[failing]} failing"),
        "flaky.found": ("warn", "Flaky: {all[tests]}"),
        "candidate.submitted": ("plain", "{p.candidate_id} for {p.task_id} reached the gate<summary?: {summary}>"),
        "candidate.passed": ("plain", "{p.candidate_id} passed its trial. Tests fixed: {p.fixed}"),
        "candidate.observed": ("plain", "{p.candidate_id} was run on generated inputs ({p.inputs})"),
        "candidate.preferred": ("plain", "The reviewer preferred {p.candidate_id}"),
        "vote.held": ("plain", "{p.winner} won the vote on {p.task_id}, of {voted} that pass ({p.reason})"),
        "candidate.rejected": ("bad", "{candidate} was rejected: {p.detail}"),
        "merged": ("good", "Merged {candidates}: {p.score.passing} passing, {n[failing]} failing"),
        "goal.judged": ("plain", "<shown_by?The change is shown by {shown_by}|No test shows the change>"),
        "goal.left": ("warn", "The agent changed nothing more, and said: {p.caveat}"),
        "goal.reviewed": ("plain", "The review finds nothing undone"),
        "tests.written": ("plain", "Tests written: {all[files]}"),
        "tests.revised": ("warn", "Tests revised: {all[files]}"),
    },
    "society": {
        "task.negotiated": (
            "plain",
            "{p.proposal.ant_id} and {p.counter_offer.ant_id} negotiated for {p.task_id}, and {p.winner} has it",
        ),
        "tasks.allotted": ("plain", "Open tasks were assigned ({n[holders]})"),
        "attention.routed": ("plain", "Round {p.round} routed. Edges: {n[edges]}"),
        "attention.failed": ("warn", "No routing in round {p.round}: {p.detail}"),
        "weights.updated": ("plain", "The weights of the edges that were used have been updated"),
        "factions.changed": ("plain", "Factions: <factions?{factions}|none>"),
        "institution.founded": ("good", "{all[members]} founded {p.institution_id}"),
        "institution.dissolved": ("plain", "{p.institution_id} dissolved: {p.reason}"),
        "conflict.injected": ("warn", "Conflict raised: {p.text}"),
        "council.called": ("warn", "A council was called on {p.task_id}. {p.reason}"),
        "council.spoke": ("plain", "The {p.role}: {p.text}"),
        "council.decided": ("plain", "The council chose {p.action}: {p.reason}"),
        "council.adjourned": ("warn", "{council} adjourned with no verdict. {p.reason}"),
        "council.measured": (
            "plain",
            "After {p.council_id}, regret went from {p.regret_before:.2f} to {p.regret_after:.2f}",
        ),
        "skills.reviewed": ("plain", "Skills: {n[distilled]} learnt, {n[pruned]} pruned"),
        "ant.born": ("good", "{p.ant_id} was born<parent_id? to {p.parent_id}>"),
        "ant.assessed": ("plain", "{p.ant_id}'s health changed by {p.delta:+}<lesson?: {p.lesson}>"),
        "ant.repaired": ("warn", "{p.ant_id} was repaired: {p.reason}"),
        "ant.retuned": ("warn", "{p.ant_id} keeps failing, and takes {p.after}'s traits"),
        "ant.stopped": ("plain", "{p.ant_id} was stopped"),
        "ant.started": ("plain", "{p.ant_id} was started again"),
        "ant.died": ("warn", "{p.ant_id} <killed?was retired|died>: {p.reason}"),
        "ant.cleared": ("plain", "{p.ant_id} was removed from the lists"),
    },
}
_BY_TYPE = {kind: (topic, *wording) for topic, kinds in WORDING.items() for kind, wording in kinds.items()}
# Variants, by the value of the field that changes the meaning. With no text, only the tone differs.
_CASES: dict[tuple[str, object], tuple[Tone, str | None]] = {
    ("turn.opened", "continues"): ("plain", "{p.ant_id} went on with {p.task_id}, where {p.continues} left off"),
    ("turn.ended", "answered"): ("plain", "{p.turn_id} on {p.task_id} was answered"),
    ("turn.ended", "cancelled"): ("plain", "{p.turn_id} on {p.task_id} was cancelled"),
    ("turn.ended", "paused"): ("plain", "{p.turn_id} on {p.task_id} paused between two steps"),
    ("turn.ended", "stalled"): ("warn", "{p.turn_id} on {p.task_id} stalled<detail?: {p.detail}>"),
    ("turn.ended", "no_tools"): ("warn", "{p.turn_id} on {p.task_id} could not use tools<detail?: {p.detail}>"),
    ("turn.ended", "unusable"): ("bad", "The reply of {p.turn_id} on {p.task_id} was not used: {p.detail}"),
    ("turn.ended", "cut_off"): ("bad", "The reply of {p.turn_id} on {p.task_id} was not used: {p.detail}"),
    ("candidate.rejected", "superseded"): ("plain", "{candidate} was set aside: {p.detail}"),
    ("council.spoke", False): ("warn", "The {p.role}'s reply was unusable: {p.text}"),
    ("approval.resolved", "approved"): ("good", "{p.decided_by} approved {p.request_id}. {p.reason}"),
    ("approval.resolved", "denied"): ("bad", "{p.decided_by} denied {p.request_id}. {p.reason}"),
    ("approval.resolved", "timed_out"): ("bad", "Approval {p.request_id} timed out, which denies it. {p.reason}"),
    ("goal.reviewed", True): ("warn", "<unusable?The review was unusable: {found}|The review finds undone: {found}>"),
    ("source.received", True): ("warn", "Source received. Left out: {all[left_out]}"),
    ("colony.imported", True): ("plain", "Restored from a backup"),
    ("task.closed", "solved"): ("good", None),
    ("dna.read", True): ("warn", None),
    ("project.ended", "served"): ("good", "Project {p.name} is served at {p.url}<detail? ({p.detail})>"),
    ("project.ended", "failed"): ("bad", None),
    ("colony.ended", "verified"): ("good", None),
    ("colony.ended", "self_tested"): ("good", None),
    ("colony.ended", "needs_review"): ("review", None),
    ("colony.ended", "completed"): ("plain", None),
    ("colony.ended", "failed"): ("bad", None),
}
_MOST_QUOTED = 300
_OPTIONAL = re.compile(r"<(\w+)\?([^|>]*)\|?([^>]*)>")


def sentence(event: Event, names: Names) -> Sentence:
    fields = vars(event.payload)
    fields = fields | vars(fields.get("score") or fields.get("ending") or event.payload)
    topic, tone, text = _BY_TYPE[event.type]
    variant = any(map(fields.get, ("left_out", "warnings", "missing", "unusable"))) or next(
        (fields[name] for name in ("kind", "verdict", "usable", "restored", "status", "reason") if name in fields), None
    )
    tone, other_text = _CASES.get((event.type, "continues" if fields.get("continues") else variant), (tone, None))
    derived = _derived(event.payload, names)
    text = _OPTIONAL.sub(lambda part: part[2] if (fields | derived).get(part[1]) else part[3], other_text or text)
    lists = {name: value for name, value in fields.items() if isinstance(value, list | dict)}
    return (
        topic,
        tone,
        text.format(
            p=event.payload,
            n={name: len(value) for name, value in lists.items()},
            all={name: ", ".join(map(str, value)) for name, value in lists.items() if f"all[{name}]" in text},
            **derived,
        ),
    )


def what_it_did(stepped: board.TurnStepped) -> str:
    return clipped("; ".join(stepped.lines), _MOST_QUOTED) or "replied with no call"


def _taken(read: build.ProjectFileRead) -> str:
    commands = [("the check", read.check), ("the set-up", read.setup)]
    commands += [("a service's command", command) for command in read.service_commands]
    parts = [f"{what} `{clipped(command, _MOST_QUOTED)}`" for what, command in commands if command]
    return ", ".join([*parts, *(f"{name} on port {port}" for name, port in read.services.items())]) or "nothing"


def _derived(payload: Payload, names: Names) -> dict[str, str]:
    """The values that a template cannot compute."""
    match payload:
        case board.TurnStepped():
            return {"did": what_it_did(payload)}
        case build.ProjectFileRead():
            return {"taken": _taken(payload)}
        case build.CheckFound():
            passed = " ".join(clipped(one, _MOST_QUOTED) for one in payload.passed_over)
            return {"check": clipped(payload.check, _MOST_QUOTED), "passed": passed}
        case build.CandidateSubmitted():
            return {"summary": clipped(payload.summary, _MOST_QUOTED)}
        case build.GoalJudged(shown_by=str(source)):
            return {"shown_by": "your tests" if source == "check" else "the colony's own tests"}
        case build.GoalReviewed():
            return {"found": clipped(payload.unusable or "; ".join(payload.missing), _MOST_QUOTED)}
        case build.CandidateRejected():
            return {"candidate": names.of(payload.candidate_id)}
        case build.Merged():
            return {"candidates": ", ".join(map(names.of, payload.candidate_ids))}
        case build.VoteHeld():
            return {"voted": str(sum(map(len, payload.clusters)))}
        case governance.CouncilAdjourned():
            return {"council": names.by_id.get(payload.council_id, "The council")}
        case life.DnaRead():
            return {"warnings": " ".join(payload.warnings)}
        case society.FactionsChanged():
            return {"factions": "; ".join(", ".join(map(names.of_ant, faction)) for faction in payload.factions)}
        case steering.ColonyExtended(max_usd_cents=int(cents)):
            return {"usd": dollars(cents / 100)}
    return {}
