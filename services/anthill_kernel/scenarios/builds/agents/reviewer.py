"""Has a reviewer with a fresh context read the goal and the diff. It can only send the work back."""

import re
import zlib

from pydantic import BaseModel

from anthill.base.text import clipped
from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.contracts.turn.models import Message, estimate_prompt, estimate_tokens
from anthill.contracts.turn.turns import JsonFormat, Outcome, TurnSpec
from anthill.events import Payload
from anthill.events.board import TaskClosed, TurnOpened
from anthill.events.build import GoalReviewed
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompts import render
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.scenarios.builds.agents import mode
from anthill_kernel.scenarios.builds.progress import MAX_SENT_BACK
from anthill_kernel.scenarios.builds.state import BuildColony
from anthill_kernel.state.core import Task

_PURPOSE = "review"
_MAX_REPLY_TOKENS = 8192
_MAX_MISSING, _PART_CHARACTERS = 10, 300
_FIXED_SHOWN = 10
_CUT = "\n[The rest of this file's changes is not shown.]\n"


class _Part(BaseModel):
    part: str
    done: bool


# Written out, since some servers' grammars do not follow references.
_SCHEMA = {
    "type": "object",
    "properties": {"parts": {"type": "array", "minItems": 1, "items": _Part.model_json_schema()}},
    "required": ["parts"],
}


class Reviewer(Mechanism):
    def __init__(self, colony: BuildColony, workspace: WorkspaceClient) -> None:
        self._state = colony.state
        self._work = colony.work
        self._workspace = workspace

    @property
    def is_on(self) -> bool:
        return self._state.mode == "agent" and self._state.has("review")

    @property
    def is_due(self) -> bool:
        return self.is_on and self._work.has_result and self._work.progress.review is None

    def wants_turn(self, task: Task) -> bool:
        return self.is_due and not self._state.turns

    async def brief(self, task: Task) -> Brief:
        state, work, window = self._state, self._work, mode.window(self._state)
        assert work.first_check
        commit, fixed = work.head, sorted(set(work.first_check.score.failing) - {*work.score.failing, WHOLE_CHECK})
        diff = await self._workspace.diff(work.base, commit)
        patch = _fitted(diff.patch, max(window // 2 - estimate_tokens(state.request.task), window // 8))
        earlier = state.reused.history[:1] if state.reused else []
        variables = {"goal": state.request.task, "patch": patch.rstrip("\n"), "fixed": fixed[:_FIXED_SHOWN]}
        prompt = render(
            "prompts/goal_review.j2", **variables, earlier=earlier, is_cut=diff.truncated or patch != diff.patch
        )
        messages = [
            Message(role="system", content=render("prompts/goal_review_system.j2").strip()),
            Message(role="user", content=prompt.strip()),
        ]
        spec = TurnSpec(
            messages=messages,
            reply=JsonFormat(json_schema=_SCHEMA),
            commit=commit,
            max_reply_tokens=max(min((window - estimate_prompt(messages)) // 2, _MAX_REPLY_TOKENS), 1),
            window=window,
            temperature=mode.TEMPERATURE,
            seed=zlib.crc32(f"{state.id if state.request.seed is None else state.request.seed} review".encode()) >> 2,
        )
        return Brief(_PURPOSE, spec, "reviewer", aside=True)

    def handle_outcome(self, turn: TurnOpened, outcome: Outcome) -> list[Payload] | None:
        if turn.purpose != _PURPOSE or not self.is_on:
            return None
        if outcome.kind == "paused" or turn.commit != self._work.head:
            return []
        review = GoalReviewed(task_id=turn.task_id, missing=[], unusable=outcome.detail or outcome.kind)
        if outcome.kind == "answered":
            parts = map(_Part.model_validate, outcome.data["parts"])
            missing = [clipped(one.part, _PART_CHARACTERS) for one in parts if not one.done and one.part.strip()]
            review = GoalReviewed(task_id=turn.task_id, missing=missing[:_MAX_MISSING])
        progress = self._work.progress
        goes_back = (review.missing or progress.missing) and progress.reviews < MAX_SENT_BACK
        return [review] if goes_back else [review, TaskClosed(task_id=turn.task_id, reason="solved")]


def _fitted(patch: str, tokens: int) -> str:
    """The largest files' changes are cut first, so that every file is seen."""
    files = re.split(r"^(?=diff --git )", patch, flags=re.MULTILINE)
    left = len(patch) * tokens // max(estimate_tokens(patch), 1)
    shown = list(files)
    for done, index in enumerate(sorted(range(len(files)), key=lambda index: len(files[index]))):
        if len(files[index]) > (share := left // (len(files) - done)):
            shown[index] = files[index][: share - len(_CUT)] + _CUT if share > 2 * len(_CUT) else ""
        left -= len(shown[index])
    return "".join(shown)
