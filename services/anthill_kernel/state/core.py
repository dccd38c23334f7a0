"""The state that every colony has, whatever its scenario: a fold over its events."""

from collections import Counter
from functools import cached_property

from pydantic import BaseModel

from anthill.contracts.kernel.colonies import BudgetConstraints, ColonyRequest, OpenLimit, ScenarioName, Status
from anthill.contracts.kernel.society import Switch
from anthill.contracts.turn.grants import Budget
from anthill.contracts.turn.models import Mode, ModelInfo, Spend
from anthill.contracts.turn.terms import AddressChange, ModelServer, StackCaps
from anthill.events import Event, ants, board, build, colony, governance
from anthill.events.colony import Ending
from anthill.events.steering import BaselineStarted, ColonyExtended, ColonyPaused, ColonyResumed, ColonyStepped
from anthill_kernel.state.steering import SteeringState

STOPPED = Ending(status="stopped", summary="Stopped on request.")
_SMALLEST_WINDOW = 768
_MOST_TURNS_LOST = 3
_GO_EVENTS = (colony.ColonyStarted, colony.RoundAudited, ColonyStepped, ColonyResumed, ColonyExtended)
_AFTER_ENDING = (BaselineStarted, colony.ColonyImported, colony.ServersAwaited, colony.ServersAllowed)
"""These events may follow an ending, and must not change its time."""


class Task(BaseModel):
    id: str
    title: str
    files: list[str]
    tests: list[str]
    planned: bool
    """A plan made it, and its title says what to do."""
    latest: int
    """The last event that concerned it: the cause of its next turn."""
    ant_id: str | None = None
    """The one ant that may take it."""
    open: bool = True
    attempts: int = 0
    attempts_this_round: int = 0
    cut_offs: int = 0


class Turn(BaseModel):
    seq: int
    opened: board.TurnOpened
    earlier: int = 0
    """Attempts at its task before it."""
    steps: list[str] = []
    """The body of each step so far."""
    read: list[str] = []
    """The sources of the notes in its prompt and its steps."""


class Ticket(BaseModel):
    seq: int
    since: float
    paused: bool


class ColonyState(BaseModel):
    id: str
    request: ColonyRequest
    scenario: ScenarioName = "build"
    parent: Budget | None = None
    patient: bool = False
    owner: str | None = None
    mechanisms: list[Switch] = []
    """The mechanisms that are on."""
    pinned_model: str | None = None
    open_limits: list[OpenLimit] = []
    mode: Mode | None = None
    """A build's, once it has found its model."""
    mode_reason: str = ""
    check_source: str | None = None
    """Where the request's check comes from, if it was given none."""
    found_check: build.CheckFound | None = None
    ants: list[str]
    """The ants that are alive."""
    founders: int = 0
    """How many ants it began with."""
    teams: dict[str, str] = {}
    """The team of each initial ant that was given one."""
    created: float
    updated: float
    seq: int = 0
    status: Status = "created"
    reused: colony.ColonyReused | None = None
    ticket: Ticket | None = None
    """Set if it had to queue."""
    imported: float | None = None
    """When it was imported from a file."""
    started: float = 0
    round: int = 0
    in_round: bool = False
    audited: bool = False
    """Whether this round has been audited."""
    model: ModelInfo | None = None
    awaiting_model: bool = False
    earlier_model: str | None = None
    """The name of the model that it had before it was last extended."""
    model_moved: bool = False
    """It was allowed another server, and `model` still describes the old one."""
    servers: list[ModelServer] = []
    """The model servers that it may use."""
    address_change: AddressChange | None = None
    """Set while it waits to be allowed other servers."""
    caps: StackCaps = StackCaps()
    tasks: dict[str, Task] = {}
    turns: dict[str, Turn] = {}
    """The turns that are open."""
    turns_opened: int = 0
    turns_lost: int = 0
    spend: Spend = Spend()
    halt: Ending | None = None
    """Why no more turns may be opened."""
    ending: Ending | None = None
    commit_message: str | None = None
    """As of its last ending."""
    go_event: int = 1
    """The last start, audit, step, resumption or extension: the cause of the next round."""
    round_event: int = 1
    halt_event: int = 1
    steering: SteeringState = SteeringState()

    @property
    def open_tasks(self) -> list[Task]:
        return list(self._open.values())

    @cached_property
    def _open(self) -> dict[str, Task]:
        """Cached, since a long run has far more closed tasks than open ones."""
        return {task.id: task for task in self.tasks.values() if task.open}

    @property
    def chosen_check(self) -> str | None:
        """The check, unless it was found. A colony that is made from this one finds its own, for its own goal."""
        return None if self.found_check else self.request.check

    @property
    def goal_in_context(self) -> str:
        """For a prompt that has no notes: "also handle X" means little without the goal that it follows up."""
        return "\n\n".join([self.request.task, *(self.reused.history[:1] if self.reused else ())])

    @property
    def idle_ants(self) -> list[str]:
        busy = {turn.opened.ant_id for turn in self.turns.values()}
        return [ant for ant in self.ants if ant not in busy]

    @property
    def stopping(self) -> bool:
        return self.halt == STOPPED

    @property
    def is_at_work(self) -> bool:
        return self.status in ("running", "paused")

    @property
    def seconds(self) -> float:
        """From its start to its last event, less the time for which it had ended."""
        return round(self.updated - self.started, 2) if self.started else 0

    @property
    def is_out_of_budget(self) -> bool:
        return self.halt is not None and self.halt.status == "budget_exhausted"

    @property
    def in_last_round(self) -> bool:
        return self.request.max_rounds is not None and self.round >= self.request.max_rounds

    def has(self, mechanism: Switch) -> bool:
        return mechanism in self.mechanisms

    def turns_on(self, task_id: str) -> int:
        return self._turns_on.get(task_id, 0)

    @cached_property
    def _turns_on(self) -> Counter[str]:
        return Counter(turn.opened.task_id for turn in self.turns.values())

    def apply(self, event: Event) -> None:
        since = event.ts - self.updated
        self.seq = event.seq
        if not isinstance(event.payload, _AFTER_ENDING):
            self.updated = event.ts
        if isinstance(event.payload, _GO_EVENTS):
            self.go_event = event.seq
        halt = self.halt
        self.steering.apply(event)
        self._apply_beginning(event)
        self._apply_servers(event)
        self._apply_lifecycle(event, since)
        vars(self).pop("_turns_on", None)
        if self.halt != halt:
            self.halt_event = event.seq

    def _apply_beginning(self, event: Event) -> None:
        match event.payload:
            case colony.ColonyImported():
                self.imported = event.ts
            case colony.ColonyReused() as reused:
                self.reused = reused
            case colony.ColonyQueued(paused=paused):
                self.status, self.ticket = "queued", Ticket(seq=event.seq, since=event.ts, paused=paused)
            case colony.ColonyStarted():
                self.status, self.started = "running", event.ts
            case build.ProjectFileRead(check=str(check), path=path):
                self.request, self.check_source = self.request.model_copy(update={"check": check}), path
            case build.CheckFound() as found:
                self.request, self.check_source = self.request.model_copy(update={"check": found.check}), found.source
                self.found_check = found

    def _apply_servers(self, event: Event) -> None:
        match event.payload:
            case colony.ServersAwaited(change=change):
                self.address_change = change
            case colony.ServersAllowed(servers=servers):
                self.model_moved |= bool(self.address_change) and servers != self.servers
                self.servers, self.address_change = servers, None
            case colony.ColonyEnded():
                self.address_change = None

    def _apply_lifecycle(self, event: Event, idle_seconds: float) -> None:
        match event.payload:
            case colony.ModelAwaited():
                self.awaiting_model = True
            case colony.ModelFound(model=model):
                self.model, self.awaiting_model, self.model_moved = model, False, False
            case build.ModeChosen() as chosen:
                self._choose(chosen)
            case colony.RoundStarted(round=number):
                self.round, self.in_round, self.audited = number, True, False
                self.round_event = event.seq
                for task in self.open_tasks:
                    task.attempts_this_round = 0
            case colony.RoundAudited():  # the last round has no successor, even if the kernel crashes right now
                self.in_round, self.audited = self.in_last_round, True
            case colony.StopRequested():
                self.halt = STOPPED
            case colony.ColonyHalted(ending=ending):
                self.halt = self.halt or ending
            case colony.ColonyEnded(ending=ending, spend=spend, commit_message=message):
                self.status, self.ending, self.spend, self.commit_message = ending.status, ending, spend, message
            case ColonyPaused() | ColonyResumed():
                self.status = "paused" if self.steering.paused else "running"
            case ColonyExtended() as extended:
                self._extend(extended, idle_seconds)
            case _:
                self._apply_work(event)

    def _choose(self, chosen: build.ModeChosen) -> None:
        self.mode, self.mode_reason = chosen.mode, chosen.reason
        budget = self.request.budget_constraints.model_copy(update={"max_total_tokens": chosen.max_total_tokens})
        self.request = self.request.model_copy(update={"max_rounds": chosen.max_rounds, "budget_constraints": budget})

    def _extend(self, extended: ColonyExtended, idle_seconds: float) -> None:
        budget = BudgetConstraints(max_total_tokens=extended.max_total_tokens, max_usd_cents=extended.max_usd_cents)
        self.request = self.request.model_copy(update={"max_rounds": extended.max_rounds, "budget_constraints": budget})
        if self.parent:  # a project's limits are its parent's
            self.parent = self.parent.model_copy(update=dict(budget))
        self.in_round &= self.in_last_round or not self.audited
        self.halt, self.caps = None, StackCaps()
        if self.ending:
            self.status, self.ending, self.started = "running", None, self.started + idle_seconds
            self.earlier_model = self.model.name if self.model else self.earlier_model
            self.model = None  # it may have been changed meanwhile

    def _apply_work(self, event: Event) -> None:
        match event.payload:
            case ants.AntBorn(ant_id=ant_id):
                self.ants = [*self.ants, ant_id]
            case ants.AntDied(ant_id=ant_id):
                self.ants = [ant for ant in self.ants if ant != ant_id]
            case board.TaskPosted() as posted:
                self._post(posted, event.seq)
            case board.TaskClosed(task_id=task_id):
                self.tasks[task_id].open = False
                self._open.pop(task_id, None)
            case board.TurnOpened() as opened:
                earlier = self.tasks[opened.task_id].attempts
                self.turns[opened.turn_id] = Turn(seq=event.seq, opened=opened, earlier=earlier, read=opened.sources)
                self.turns_opened += 1
                self.tasks[opened.task_id].attempts += not opened.aside
                self.tasks[opened.task_id].attempts_this_round += not opened.aside
            case board.TurnStepped() as stepped:
                turn = self.turns[stepped.turn_id]
                turn.steps, turn.read = [*turn.steps, stepped.body], [*turn.read, *stepped.sources]
            case board.TurnEnded() as ended:
                self._end(ended, event.seq)
            case governance.TaskOrdered(task_id=task_id) | governance.CouncilCalled(task_id=task_id):
                self.tasks[task_id].latest = event.seq

    def _post(self, posted: board.TaskPosted, seq: int) -> None:
        self.tasks[posted.task_id] = self._open[posted.task_id] = Task(
            id=posted.task_id,
            title=posted.title,
            files=posted.files,
            tests=posted.tests,
            planned=posted.parent is not None,
            attempts=self.tasks[posted.parent].attempts if posted.parent else 0,
            latest=seq,
            ant_id=posted.ant_id,
        )

    def _end(self, ended: board.TurnEnded, seq: int) -> None:
        turn = self.turns.pop(ended.turn_id)
        opened, window = turn.opened, turn.opened.window
        task = self.tasks[ended.task_id]
        task.latest = seq
        self.awaiting_model &= ended.kind == "cancelled"
        task.attempts -= ended.kind == "paused"
        task.cut_offs += ended.kind == "cut_off" and not opened.aside
        self.turns_lost = 0 if ended.kind == "answered" else self.turns_lost + (ended.kind == "lost")
        self.spend = max(self.spend, ended.spend, key=lambda spend: spend.tokens)
        if ended.kind == "over_budget" and turn.seq > self.steering.extended:  # an earlier turn had the old limits
            self.halt = self.halt or Ending(status="budget_exhausted", summary=ended.detail)
        elif ended.kind == "overflow" and self.model and window > _SMALLEST_WINDOW:
            self.model = self.model.model_copy(update={"window": min(self.model.window, window * 2 // 3)})
        elif ended.kind in ("overflow", "model_down", "model_refused") or self.turns_lost > _MOST_TURNS_LOST:
            self.halt = self.halt or Ending(status="failed", summary=ended.detail, code=ended.kind.upper())
