"""Events of tasks, and of the turns that ants take on them."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.turn.models import Spend
from anthill.contracts.turn.turns import OutcomeKind


class TaskPosted(Wire):
    type: Literal["task.posted"] = "task.posted"
    task_id: str
    title: str
    files: list[str] = []
    tests: list[str] = []
    parent: str | None = None
    """The task that a plan split to make this one. It inherits that task's attempts."""
    ant_id: str | None = None
    """The one ant that may take it."""


class TaskClosed(Wire):
    type: Literal["task.closed"] = "task.closed"
    task_id: str
    reason: Literal["solved", "advanced", "replanned", "dropped"]


class TurnOpened(Wire):
    type: Literal["turn.opened"] = "turn.opened"
    turn_id: str
    task_id: str
    ant_id: str
    purpose: str
    """The scenario's name for what the ant was asked to do."""
    caste: str = "coder"
    """The role that the ant has in it, which decides its model."""
    commit: str
    window: int
    """The size of window that its prompt was made for."""
    spec: str
    """The body that holds the `TurnSpec`."""
    tier: str | None = None
    """The tier that it was given in place of its caste's."""
    aside: bool = False
    """The turn only discusses the task, and does not count as an attempt at it."""
    sources: list[str] = []
    """Where each of the notes in its prompt came from."""
    left_out: list[str] = []
    """Guidance and documents' passages that its prompt had no room for, named as in `sources`."""
    conversation: str | None = None
    """In agent mode, the conversation that it belongs to."""
    continues: str | None = None
    """The turn that it goes on from, after the gate's answer or a pause."""


class TurnStepped(Wire):
    """A turn's reply called tools, and they have run. Or else guidance was put into its conversation."""

    type: Literal["turn.stepped"] = "turn.stepped"
    turn_id: str
    task_id: str
    ant_id: str
    step: int
    """From 1, counted over all of the conversation's turns."""
    lines: list[str]
    """A line for each call."""
    commit: str
    """The ant's tree after it."""
    body: str
    """The body that holds the `Step`."""
    sources: list[str] = []
    """The guidance that it carries, if it is no reply."""


class DependenciesInstalled(Wire):
    """An agent's step changed the dependencies in a manifest, and the installer ran."""

    type: Literal["dependencies.installed"] = "dependencies.installed"
    turn_id: str
    task_id: str
    ant_id: str
    installed: list[str]
    """All that its manifests add to the user's, and that it can now use."""
    failed: list[str]
    detail: str
    """What went wrong, if anything did."""
    written: dict[str, str]
    """The blob of each lock file that was brought up to date."""


class TurnEnded(Wire):
    type: Literal["turn.ended"] = "turn.ended"
    turn_id: str
    task_id: str
    kind: OutcomeKind
    detail: str
    outcome: str
    """The body that holds the `Outcome`."""
    spend: Spend
    """The colony's spend so far, from the proxy's ledger."""
    cost: Spend = Spend()
    """What this turn spent."""
    route: list[str] = []
    """Each failover, escalation and refinement that its calls met."""
