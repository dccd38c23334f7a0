"""Splits a stuck task into subtasks by a model's plan. A plan may redirect the work, but cannot drop a test."""

from typing import Any

from anthill.base.errors import Refusal
from anthill.contracts.guardians.workspaces import safe_path
from anthill.contracts.turn.turns import Outcome
from anthill.events import Payload
from anthill.events.board import TaskClosed, TaskPosted
from anthill.events.build import PlanDiscarded
from anthill_kernel.state.core import Task

_NAMES = {"type": "array", "items": {"type": "string"}, "maxItems": 10}
_STEP = {
    "type": "object",
    "properties": {"instruction": {"type": "string", "minLength": 1}, "files": _NAMES, "tests": _NAMES},
    "required": ["instruction", "files", "tests"],
}
SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {"steps": {"type": "array", "items": _STEP, "minItems": 1, "maxItems": 4}},
    "required": ["steps"],
}


def follow_plan(task: Task, outcome: Outcome, next_number: int) -> list[Payload]:
    try:
        steps = _steps(task, outcome)
    except Refusal as refusal:
        return [PlanDiscarded(task_id=task.id, detail=str(refusal))]
    posted = [
        TaskPosted(task_id=f"task-{number}", title=title, files=files, tests=tests, parent=task.id)
        for number, (title, files, tests) in enumerate(steps, next_number)
    ]
    return [TaskClosed(task_id=task.id, reason="replanned"), *posted]


def _steps(task: Task, outcome: Outcome) -> list[tuple[str, list[str], list[str]]]:
    if outcome.kind != "answered":
        raise Refusal(outcome.detail)
    unassigned, steps = list(task.tests), []
    for step in outcome.data["steps"]:
        if tests := [test for test in unassigned if test in step["tests"] or test.rpartition("::")[2] in step["tests"]]:
            steps.append(
                (" ".join(step["instruction"].split())[:300], [safe_path(path) for path in step["files"]], tests)
            )
            unassigned = [test for test in unassigned if test not in tests]
    if not steps:
        raise Refusal("none of its steps names a failing test")
    steps[0][2].extend(unassigned)
    return steps
