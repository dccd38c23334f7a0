"""A turn's transcript, as the kernel's API gives it."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.turn.models import Message

PartKind = Literal["prompt", "step", "gate", "guidance", "ending"]


class TranscriptPart(Wire):
    kind: PartKind
    """A `step` is a reply with the results of its calls. The `ending` is whatever came after the last step."""
    seq: int
    """The event since which this turn has had it. For the parts of earlier turns, that is this turn's opening."""
    messages: list[Message]
    lines: list[str] = []
    """A line for each call."""
    route: list[str] = []
    """Each failover, escalation and refinement that its call met. The `ending` has those of the whole turn."""


class TurnTranscript(Wire):
    parts: list[TranscriptPart]
    """Oldest first. An agent's include the earlier turns of its conversation. An open turn has no `ending` yet."""
