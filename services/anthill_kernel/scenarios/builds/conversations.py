"""The state of a build's agent conversations, folded from the event log."""

from pydantic import BaseModel

from anthill.events import Event, board, build

MAX_REJECTIONS = 5
"""In a row. After this many, a fresh ant is likelier to succeed than the same one."""
_LINES_KEPT = 12
_FINAL = ("stalled", "no_tools", "lost", "overflow")
"""After any other outcome a conversation can go on, if only once its colony is extended."""


class Conversation(BaseModel):
    id: str
    task_id: str
    turn: board.TurnOpened
    """Its latest turn."""
    latest: int
    """The `seq` of the last event about it."""
    base: str
    """The head under its work."""
    commit: str
    judged: str
    """The last commit that the gate has seen."""
    as_text: bool
    steps: list[str] = []
    """The bodies of its latest turn's steps."""
    read: list[str] = []
    lines: list[str] = []
    """Those of its last steps."""
    is_working: bool = True
    candidate_id: str | None = None
    """Set while that is at the gate."""
    verdict: build.CandidateRejected | build.Merged | None = None
    """What it has yet to be told."""
    rejections: int = 0
    objection: str = ""
    """The reason for the last of them."""
    ended: str = ""
    """Why it cannot go on."""
    counts: bool = True
    """False if it only showed that tools must be offered in another way."""
    gave_up: bool = False
    """It ended by its own account, so that no fresh ant follows it."""

    @property
    def is_ready(self) -> bool:
        return not (self.is_working or self.candidate_id or self.ended)


class Conversations(BaseModel):
    """Those of tasks that are open, and the one whose work was merged last."""

    by_id: dict[str, Conversation] = {}
    opened: int = 0
    can_call_tools: bool = False
    """The model has shown that it can."""
    as_text: bool = False
    """Native calls did not work, so new conversations are told to write theirs as text."""

    def on(self, task_id: str) -> list[Conversation]:
        return [one for one in self.by_id.values() if one.task_id == task_id]

    def apply(self, event: Event) -> None:
        match event.payload:
            case board.TurnOpened(conversation=str(name)) as turn:
                self._open(name, turn, event.seq)
            case board.TurnStepped() as step if one := self._of_turn(step.turn_id):
                one.steps, one.read = [*one.steps, step.body], [*one.read, *step.sources]
                one.commit, one.lines = step.commit, [*one.lines, *step.lines][-_LINES_KEPT:]
            case board.TurnEnded() as ended if one := self._of_turn(ended.turn_id):
                self._end(one, ended, event.seq)
            case board.TaskClosed(task_id=task_id):
                gone = [one.id for one in self.on(task_id) if not isinstance(one.verdict, build.Merged)]
                self.by_id = {name: one for name, one in self.by_id.items() if name not in gone}
            case board.TaskPosted(task_id=task_id):  # it has the failures that a merge left
                for one in self.by_id.values():
                    one.task_id = task_id if isinstance(one.verdict, build.Merged) else one.task_id
            case _:
                self._apply_gate(event)

    def _apply_gate(self, event: Event) -> None:
        for one in self.by_id.values():
            match event.payload:
                case build.CandidateSubmitted() as submitted if submitted.conversation == one.id:
                    one.candidate_id, one.judged = submitted.candidate_id, submitted.commit
                case build.Merged() as merged if one.candidate_id in merged.candidate_ids:
                    one.candidate_id, one.verdict, one.rejections, one.latest = None, merged, 0, event.seq
                    one.base = one.commit = one.judged = merged.new
                    one.counts, one.objection = not one.ended, ""
                case build.GoalLeft() as left if left.conversation == one.id:
                    one.gave_up, one.objection, one.ended = True, "", f"it changed nothing, and said: {left.caveat}"
                case build.CandidateRejected() as rejected if rejected.candidate_id == one.candidate_id:
                    one.candidate_id, one.verdict, one.latest = None, rejected, event.seq
                    one.rejections, one.objection = one.rejections + 1, rejected.detail
                    if rejected.reason in ("conflict", "superseded"):
                        one.ended = rejected.detail
                    elif one.rejections >= MAX_REJECTIONS:
                        one.ended = one.ended or f"its work was rejected {MAX_REJECTIONS} times"

    def _open(self, name: str, turn: board.TurnOpened, seq: int) -> None:
        if one := self.by_id.get(name):
            one.turn, one.steps, one.read, one.is_working, one.verdict = turn, [], turn.sources, True, None
            return
        self.opened += 1
        self.by_id[name] = Conversation(
            id=name,
            task_id=turn.task_id,
            turn=turn,
            latest=seq,
            base=turn.commit,
            commit=turn.commit,
            judged=turn.commit,
            as_text=self.as_text,
            read=turn.sources,
        )

    def _end(self, one: Conversation, ended: board.TurnEnded, seq: int) -> None:
        one.is_working, one.latest = False, seq
        one.ended = (ended.detail or ended.kind) if ended.kind in _FINAL else ""
        self.can_call_tools |= ended.kind in ("answered", "stalled")
        if ended.kind == "no_tools" and not self.can_call_tools:
            one.counts, self.as_text = False, True

    def _of_turn(self, turn_id: str) -> Conversation | None:
        return next((one for one in self.by_id.values() if one.turn.turn_id == turn_id), None)
