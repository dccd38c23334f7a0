"""Applies to a scene the events of tasks, turns, approvals and the merge gate."""

from anthill.events import Event, approvals, board, build, colony, governance
from anthill.wording.table import what_it_did
from anthill_kernel.views.scene.editor import Editor
from anthill_kernel.views.scene.records import Approval, Candidate, Line, Scene, Task, Turn, TurnState, brief

_NAMES_SHOWN = 20
_MOST_FLAKY = 200
_NO_FAULT = ("superseded", "conflict")


def apply(edit: Editor[Scene], event: Event, line: Line) -> None:
    """Also sets the ant, task and turn on `line`."""
    match event.payload:
        case board.TaskPosted() as posted:
            _post(edit, posted, event.seq)
        case board.TaskClosed(task_id=task_id, reason=reason):
            edit.task(task_id).state, edit.task(task_id).order = reason, None
        case governance.TaskOrdered() as ordered:
            edit.task(ordered.task_id).order = brief(ordered.reason)
        case board.TurnOpened() as opened:
            _open(edit, opened, event)
        case board.TurnStepped() as stepped:
            _step(edit, stepped, event.seq)
        case board.TurnEnded() as ended:
            _credit(line, _end(edit, ended, event))
        case build.FirstCheckRan(score=score) | build.HeadRechecked(score=score):
            _score(edit, score)
            if edit.colony.regret is None and score.failing:
                edit.colony.regret = 1
        case build.FlakyFound(tests=tests):
            edit.colony.flaky = sorted({*edit.colony.flaky, *tests})[:_MOST_FLAKY]
        case _:
            _apply_gate(edit, event, line)
            _apply_approvals(edit, event, line)


def _apply_approvals(edit: Editor[Scene], event: Event, line: Line) -> None:
    now = edit.colony
    match event.payload:
        case approvals.ApprovalRequested() as asked:
            candidate = edit.scene.gate.get(asked.candidate_id or "")
            turn_id = candidate.turn_id if candidate else asked.turn_id
            waiting = Approval(asked.request_id, brief(asked.summary), asked.task_id, turn_id, candidate is not None)
            now.approvals = [*now.approvals, waiting]
            _credit(line, edit.scene.turns.get(turn_id or ""))
        case approvals.ApprovalResolved(request_id=request_id):
            turn_id = next((one.turn_id for one in now.approvals if one.id == request_id), None)
            now.approvals = [one for one in now.approvals if one.id != request_id]
            _credit(line, edit.scene.turns.get(turn_id or ""))
        case colony.ColonyEnded() if now.approvals:
            now.approvals = []


def _apply_gate(edit: Editor[Scene], event: Event, line: Line) -> None:
    match event.payload:
        case build.CandidateSubmitted() as submitted:
            _credit(line, _submit(edit, submitted, event))
        case build.CandidatePassed(candidate_id=candidate_id):
            candidate = edit.scene.gate[candidate_id]
            edit.task(candidate.task_id).passed += not candidate.passed
            candidate.passed, line.task_id = True, candidate.task_id
            if candidate.turn_id:
                turn = edit.turn(candidate.turn_id)
                turn.state, turn.latest = "passed", event.seq
                _credit(line, turn)
        case build.CandidateRejected() as rejected:
            if judged := _leave_gate(edit, rejected.candidate_id, "rejected", line):
                is_counted = judged.reason == "stalled"
                judged.reason, judged.detail, judged.result = rejected.reason, brief(rejected.detail), rejected.result
                if rejected.reason not in _NO_FAULT:
                    edit.ant(judged.ant_id).misses += not is_counted
                    edit.task(judged.task_id).verdict = judged.detail
        case build.Merged() as merged:
            _score(edit, merged.score)
            edit.colony.head, edit.colony.merges = merged.new, edit.colony.merges + len(merged.candidate_ids)
            for candidate_id in merged.candidate_ids:
                if landed := _leave_gate(edit, candidate_id, "merged", line):
                    ant, task = edit.ant(landed.ant_id), edit.task(landed.task_id)
                    ant.merges, ant.misses, landed.result = ant.merges + 1, 0, merged.score.result
                    task.holder, task.verdict = ant.id, None


def _post(edit: Editor[Scene], posted: board.TaskPosted, seq: int) -> None:
    shown = (brief(posted.title), posted.files[:_NAMES_SHOWN], posted.tests[:_NAMES_SHOWN], len(posted.tests))
    task = edit.put(
        "tasks", posted.task_id, Task(posted.task_id, edit.scene.postings, seq, *shown, holder=posted.ant_id)
    )
    if parent := edit.scene.tasks.get(posted.parent or ""):
        task.attempts = parent.attempts
    edit.scene.postings += 1


def _open(edit: Editor[Scene], opened: board.TurnOpened, event: Event) -> None:
    before = edit.scene.turns.get(opened.continues or "")
    turn = Turn(
        id=opened.turn_id,
        seq=event.seq,
        latest=event.seq,
        told=event.seq,
        ant_id=opened.ant_id,
        task_id=opened.task_id,
        purpose=opened.purpose,
        caste=opened.caste,
        opened=event.ts,
        spec=opened.spec,
        sources=opened.sources,
        conversation=opened.conversation,
        continues=opened.continues,
        start=before.start if before and before.state != "merged" else opened.commit,
        tree=opened.commit,
    )
    edit.put("turns", turn.id, turn)
    ant, task = edit.ant(turn.ant_id), edit.task(turn.task_id)
    ant.state, ant.caste, ant.task_id, ant.turn_id, ant.turns = "working", turn.caste, task.id, turn.id, ant.turns + 1
    task.working, task.attempts = task.working + 1, task.attempts + (not (opened.aside or opened.continues))


def _step(edit: Editor[Scene], stepped: board.TurnStepped, seq: int) -> None:
    turn = edit.turn(stepped.turn_id)
    turn.latest, turn.told, turn.step, turn.tree = seq, seq, stepped.step, stepped.commit
    if stepped.sources:
        return
    if turn.step_seq:  # a long turn would otherwise push all else out of the feed
        edit.drop("lines", str(turn.step_seq))
    turn.step_seq, edit.ant(turn.ant_id).doing = seq, what_it_did(stepped)


def _end(edit: Editor[Scene], ended: board.TurnEnded, event: Event) -> Turn:
    turn, now = edit.turn(ended.turn_id), edit.colony
    turn.state = ended.kind if ended.kind in ("answered", "paused", "stalled", "cancelled") else "failed"
    turn.reason, turn.detail = ended.kind if turn.state in ("failed", "stalled") else None, brief(ended.detail)
    turn.latest, turn.ended, turn.outcome, turn.cost = event.seq, event.ts, ended.outcome, ended.cost
    ant, task = edit.ant(turn.ant_id), edit.task(turn.task_id)
    ant.tokens, ant.usd, task.working = ant.tokens + ended.cost.tokens, ant.usd + ended.cost.usd, task.working - 1
    turn.told, ant.doing = event.seq, None
    if ant.state == "working":
        ant.state = "carrying" if ant.id in edit.scene.loads else "idle"
    if ended.kind in ("unusable", "cut_off", "stalled"):
        ant.misses, task.verdict = ant.misses + 1, turn.detail
    if ended.kind == "over_budget" and turn.seq > now.extended and not now.halted:
        now.halted, now.summary = True, turn.detail
    now.spend = max(now.spend, ended.spend, key=lambda spend: spend.tokens)
    now.awaiting = now.awaiting if ended.kind == "cancelled" else None
    edit.scene.last_ended = turn.id
    return turn


def _submit(edit: Editor[Scene], submitted: build.CandidateSubmitted, event: Event) -> Turn | None:
    scene = edit.scene
    last = scene.turns.get(scene.last_ended or "")
    turn = edit.turn(last.id) if last and last.candidate_id is None and last.latest == event.cause else None
    scene.gate[submitted.candidate_id] = Candidate(submitted.task_id, turn.id if turn else None)
    edit.task(submitted.task_id).at_gate += 1
    if turn:
        turn.state, turn.latest, turn.candidate_id = "at_gate", event.seq, submitted.candidate_id
        turn.base, turn.commit, turn.summary = submitted.base, submitted.commit, brief(submitted.summary)
        ant = edit.ant(turn.ant_id)
        scene.loads[ant.id] = scene.loads.get(ant.id, 0) + 1
        ant.state = "carrying" if ant.state == "idle" else ant.state
    return turn


def _leave_gate(edit: Editor[Scene], candidate_id: str, state: TurnState, line: Line) -> Turn | None:
    candidate, loads = edit.scene.gate.pop(candidate_id), edit.scene.loads
    task = edit.task(candidate.task_id)
    task.at_gate, task.passed, line.task_id = task.at_gate - 1, task.passed - candidate.passed, task.id
    if candidate.turn_id is None:
        return None
    turn = edit.turn(candidate.turn_id)
    turn.state, turn.latest = state, line.seq
    loads[turn.ant_id] -= 1
    if not loads[turn.ant_id]:
        del loads[turn.ant_id]
        ant = edit.ant(turn.ant_id)
        ant.state = "idle" if ant.state == "carrying" else ant.state
    _credit(line, turn)
    return turn


def _score(edit: Editor[Scene], score: build.Score) -> None:
    now = edit.colony
    now.passing, now.failing, now.result = score.passing, len(score.failing), score.result


def _credit(line: Line, turn: Turn | None) -> None:
    if turn:
        line.ant_id, line.task_id, line.turn_id = turn.ant_id, turn.task_id, turn.id
