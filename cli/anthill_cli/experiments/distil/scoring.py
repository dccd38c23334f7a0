"""Scores a model on held-out turns: code by its check, a verdict by its action, and a speech by its role."""

import json
import re
from collections.abc import Sequence
from typing import get_args

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.exams import ReplyExamResult
from anthill.contracts.kernel.society import Role
from anthill.contracts.turn.models import Message
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.distil.examples import Example
from anthill_cli.experiments.distil.gate import Answer, Scores
from anthill_cli.experiments.distil.model import LocalModel

_ROLE_NAME = re.compile(rf"\b({'|'.join(get_args(Role))})", re.IGNORECASE)


def can_score(kernel: Kernel, example: Example) -> bool:
    """An attempt counts only if its recorded reply passes today, or a lost environment would look like a tie."""
    if example.caste != "coder":
        return bool(example.choices)
    try:
        return _checked(kernel, example, example.reply).passed
    except AnthillError as error:
        if error.code != "COLONY_NOT_FOUND":
            raise
        return False


def score(kernel: Kernel, model: LocalModel, examples: Sequence[Example]) -> Scores:
    if examples[0].caste == "coder":
        answers = [_checked(kernel, *pair) for pair in zip(examples, model.generate(examples), strict=True)]
    else:
        answers = [(_in_role if one.caste == "council" else _verdict)(model, one) for one in examples]
    return Scores(loss=model.loss(examples), answers=answers)


def _checked(kernel: Kernel, example: Example, reply: str) -> Answer:
    route = ("colonies", example.colony_id, "turns", example.turn_id, "exams")
    result = ReplyExamResult.model_validate_json(
        kernel.api("POST", *route, json={"reply": reply}, timeout=None).content
    )
    return Answer(passed=result.passed, detail=result.detail, reply=reply)


def _in_role(model: LocalModel, example: Example) -> Answer:
    """The recorded speech must be likeliest under its own role's instruction. The model writes no word of it."""
    speech = _ROLE_NAME.sub("member", example.reply)
    own, *others = (
        model.nll([*example.prompt[:-1], Message(role="user", content=asked)], "", speech)
        for asked in (example.prompt[-1].content, *example.choices)
    )
    return Answer(passed=True) if own < min(others) else Answer(passed=False, detail="it suits another role as well")


def _verdict(model: LocalModel, example: Example) -> Answer:
    """Picks the likeliest allowed action, as schema-constrained decoding would."""
    recorded = json.loads(example.reply)["action"]
    actions = [*example.choices, recorded]  # a tie goes against it
    chosen = min(actions, key=lambda action: model.nll(example.prompt, '{"action":', f" {json.dumps(action)},"))
    return Answer(passed=chosen == recorded, detail=f"it chose {chosen}")
