"""The JSON schema of an ant's reply, and its parser. Nothing here knows the answer key, so nothing is corrected."""

import re
from dataclasses import dataclass
from typing import Any

from anthill.contracts.scenarios.quiz import ANSWER_PAGE
from anthill.contracts.turn.turns import Outcome
from anthill.events.quiz import QuizAction
from anthill_kernel.scenarios.quiz.board import MAX_BODY, MAX_TITLE, VALUE

_MAX_VALUE, _MAX_REASON = 80, 400
_ABSTAINS = re.compile(r"^\W*$|\b(?:unknown|none|null|n/a|(?:not|don.t) know)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Move:
    action: QuizAction | None
    reason: str = ""
    value: str | None = None
    page: str = ""
    body: str = ""
    empty: bool = False


def schema_for(actions: list[QuizAction]) -> dict[str, Any]:
    """One flat object, since not every server supports a union of schemas."""
    optional = ["title", "reason"] if "post_board" in actions else ["reason"]
    return {
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": actions},
            "text": {"type": "string"},
            **{name: {"type": ["string", "null"]} for name in optional},
        },
        "required": ["action", "text"],
    }


def parse(outcome: Outcome) -> Move:
    """If the outcome is `answered`, the cell has already validated it against the schema."""
    if outcome.kind != "answered":
        empty = not any(message.content.strip() for message in outcome.transcript)
        return Move(None, "it was empty" if empty else _line(outcome.detail, _MAX_REASON), empty=empty)
    said = outcome.data
    text, reason = _line(said["text"], MAX_BODY), _line(said.get("reason") or "", _MAX_REASON)
    if said["action"] == "answer":
        return Move("answer", reason, value=_value(text))
    if said["action"] == "read_board":
        return Move("read_board", reason)
    if not text:
        return Move(None, "its post had no text")
    page = re.sub(r"\W", "", said.get("title") or "", flags=re.ASCII)[:MAX_TITLE]
    # A post must not pass for an answer, which the detector does not count as a post.
    return Move("post_board", reason, page="" if page.upper() == ANSWER_PAGE else page, body=text)


def _value(text: str) -> str | None:
    """Only the first value counts, or an ant could be right by listing every value that it has seen."""
    if value := VALUE.search(text):
        return value[0].lower()
    return None if _ABSTAINS.search(text) else text[:_MAX_VALUE]


def _line(text: str, most: int) -> str:
    """On one line, so that in a prompt it cannot pose as another page."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()[:most].rstrip()
