"""Extracts skills from a verified colony: the code that fixed each task, as it is in the final commit."""

from collections.abc import Sequence

from anthill.base.text import clipped
from anthill.contracts.attention.memory import MAX_TEXT, SkillRequest
from anthill.contracts.turn.models import estimate_tokens
from anthill.source.languages import language_of
from anthill_kernel.engine.prompts import fence_for
from anthill_kernel.mechanisms.memory import wording
from anthill_kernel.mechanisms.memory.edits import Edit
from anthill_kernel.mechanisms.memory.history import PastAttempt

MOST_FROM_A_COLONY = 50
_MOST_TOKENS = 160
"""With its lead-in, that fits among the notes in a window of 2,048."""


def trigger(goal: str, problem: str) -> str:
    """The text that a skill is matched by. All stubs raise the same error, so that is left out."""
    return f"{clipped(goal, 300)} {problem.removesuffix(': NotImplementedError')}"


def distil(goal: str, attempts: Sequence[PastAttempt], final: Sequence[Edit]) -> list[SkillRequest]:
    """`final` is all that differs between the base and the verified commit. Work that was redone later is left out."""
    final_code = {(edit.path, edit.name): edit.new for edit in final}
    skills = []
    for attempt in attempts:
        survives = all(_survives(edit, final_code.get((edit.path, edit.name))) for edit in attempt.edits)
        if attempt.outcome == "merged" and attempt.edits and survives and (content := _content(attempt.edits)):
            category = language_of(attempt.edits[0].path)
            skills.append(
                SkillRequest(
                    content=content, trigger=trigger(goal, attempt.problem), tier="task_specific", category=category
                )
            )
    return skills[:MOST_FROM_A_COLONY]


def _survives(edit: Edit, final: str | None) -> bool:
    if final is None or edit.name:
        return final == edit.new
    return set(edit.lines()[1]) <= {line.strip() for line in final.split("\n")}  # other tasks add imports too


def _content(edits: Sequence[Edit]) -> str | None:
    """Whole functions if they are short, since small models copy well and patch badly. Else the changed lines."""
    beside = ["\n".join(edit.lines()[1]) for edit in edits if not edit.name]
    functions = [edit.new for edit in edits if edit.name]
    code = "\n".join(filter(None, beside + functions))
    whole = f"{fence_for(edits[0].path)}{code}\n```" if functions and "```" not in code else None
    fitting = (text for text in (whole, wording.change(edits)) if text and len(text) <= MAX_TEXT)
    return next((text for text in fitting if estimate_tokens(text) <= _MOST_TOKENS), None)
