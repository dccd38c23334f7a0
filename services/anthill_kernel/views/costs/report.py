"""Reports what each colony, caste, model and merged change cost, by joining the proxy's ledger to the log."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from anthill.clients.proxy import ProxyClient
from anthill.contracts.kernel.costs import Change, ColonyCost, CostReport, Entry, Share
from anthill.contracts.kernel.keys import Caller
from anthill.contracts.turn.models import Spend
from anthill.events import Event, board, build, life
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.state.core import ColonyState
from anthill_kernel.web.paging import Window


@dataclass
class History:
    """Which turns led to which merge. Each turn belongs to one merge at most, so none is counted twice."""

    merges: dict[str, list[str]] = field(default_factory=dict)
    """For each commit, its tasks' titles."""
    merge_of: dict[str | None, str] = field(default_factory=dict)
    """By turn."""
    projects: list[str] = field(default_factory=list)
    _tasks: dict[str, board.TaskPosted] = field(default_factory=dict)
    _task_of: dict[str, str] = field(default_factory=dict)
    _unmerged_turns: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def apply(self, event: Event) -> None:
        match event.payload:
            case board.TaskPosted() as posted:
                self._tasks[posted.task_id] = posted
            case board.TurnOpened(turn_id=turn_id, task_id=task_id):
                self._unmerged_turns[task_id].append(turn_id)
            case build.CandidateSubmitted(candidate_id=candidate_id, task_id=task_id):
                self._task_of[candidate_id] = task_id
            case build.Merged(candidate_ids=candidates, new=commit):
                for candidate_id in candidates:
                    self._merge(self._tasks[self._task_of[candidate_id]], commit)
            case life.ProjectBegun(colony_id=colony_id):
                self.projects.append(colony_id)

    def _merge(self, task: board.TaskPosted, commit: str) -> None:
        """The turns on a task that a plan split go to the first of its parts that merges."""
        self.merges.setdefault(commit, []).append(task.title)
        task_id: str | None = task.task_id
        while task_id:
            self.merge_of.update(dict.fromkeys(self._unmerged_turns.pop(task_id, []), commit))
            task_id = self._tasks[task_id].parent


async def report(
    colonies: Colonies, proxy: ProxyClient, caller: Caller, colony_id: str | None, page: Window
) -> CostReport:
    admin = caller.role == "admin"
    if colony_id:
        histories = {colony_id: await _history(colonies, colony_id)}
        wanted = [colony_id, *histories[colony_id].projects]
    else:
        histories, wanted = {}, (await colonies.ids(caller.may_see))[::-1]
    whole_stack = admin and not colony_id
    breakdown = await proxy.breakdown(page.cut(wanted) if whole_stack else wanted)
    costs = []
    for name in page.cut(wanted):
        # A project is announced a moment before its colony exists.
        if colony := await (colonies.get if name == colony_id else colonies.find)(name):
            history = histories.get(name) or await _history(colonies, name)
            costs.append(_colony_cost(colony.state, history, breakdown.colonies[name]))
    entries = breakdown.entries if whole_stack else [entry for own in breakdown.colonies.values() for entry in own]
    return CostReport(
        date=breakdown.date,
        day=breakdown.day if admin else None,
        stack=breakdown.stack if admin else None,
        operator=breakdown.operator if admin else None,
        spend=_total(entries),
        castes=_shares(entries, "caste"),
        models=_shares(entries, "model"),
        colonies=page.page(costs, len(wanted)),
    )


async def _history(colonies: Colonies, colony_id: str) -> History:
    history = History()
    async for event in colonies.log.read(colony_id):
        history.apply(event)
    return history


def _colony_cost(state: ColonyState, history: History, entries: list[Entry]) -> ColonyCost:
    led_to = defaultdict[str | None, list[Entry]](list)
    for entry in entries:
        led_to[history.merge_of.get(entry.turn)].append(entry)
    changes = [
        Change(
            commit=commit, tasks=tasks, turns=len({one.turn for one in led_to[commit]}), spend=_total(led_to[commit])
        )
        for commit, tasks in history.merges.items()
    ]
    budget = state.request.budget_constraints
    return ColonyCost(
        colony_id=state.id,
        parent_id=state.parent.colony_id if state.parent else None,
        task=state.request.task,
        status=state.status,
        spend=_total(entries),
        max_tokens=budget.max_total_tokens,
        max_usd=None if budget.max_usd_cents is None else budget.max_usd_cents / 100,
        changes=changes,
        unmerged=_total(led_to[None]),
    )


def _shares(entries: list[Entry], by: str) -> list[Share]:
    totals = defaultdict[str | None, Spend](Spend)
    for entry in entries:
        totals[getattr(entry, by)] += entry.spend
    shares = (Share(name=name, spend=spend) for name, spend in totals.items())
    return sorted(shares, key=lambda share: (share.spend.usd, share.spend.tokens), reverse=True)


def _total(entries: Iterable[Entry]) -> Spend:
    return sum((entry.spend for entry in entries), Spend())
