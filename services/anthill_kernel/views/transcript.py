"""Puts a turn's transcript together from the bodies that its events name."""

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.transcripts import PartKind, TranscriptPart, TurnTranscript
from anthill.contracts.turn.turns import AgentFormat, Outcome, Step, TurnSpec
from anthill.events import board
from anthill.store.event_log import EventLog


async def transcript(log: EventLog, colony_id: str, turn_id: str, after: int) -> TurnTranscript:
    """Only the parts that came after event `after`. The log is read from there to the turn's end."""
    parts: list[TranscriptPart] = []
    async for event in log.read(colony_id, after):
        match event.payload:
            case board.TurnOpened() as opened if opened.turn_id == turn_id:
                parts += await _opening(log, colony_id, opened, event.seq)
            case board.TurnStepped() as stepped if stepped.turn_id == turn_id:
                step = Step.model_validate_json(await log.body(colony_id, stepped.body))
                parts.append(_part("guidance" if stepped.sources else "step", event.seq, step))
            case board.TurnEnded() as ended if ended.turn_id == turn_id:
                outcome = Outcome.model_validate_json(await log.body(colony_id, ended.outcome))
                parts.append(
                    TranscriptPart(kind="ending", seq=event.seq, messages=outcome.transcript, route=outcome.route)
                )
                break
    if not (parts or after):
        raise AnthillError(f"Colony {colony_id} has no turn called {turn_id}.", "TURN_NOT_FOUND", 404)
    return TurnTranscript(parts=parts)


async def _opening(log: EventLog, colony_id: str, opened: board.TurnOpened, seq: int) -> list[TranscriptPart]:
    spec = TurnSpec.model_validate_json(await log.body(colony_id, opened.spec))
    parts, is_submitted = [TranscriptPart(kind="prompt", seq=seq, messages=spec.messages)], False
    for name in spec.reply.earlier if isinstance(spec.reply, AgentFormat) else []:
        step = Step.model_validate_json(await log.body(colony_id, name))
        is_reply = any(message.role == "assistant" for message in step.messages)
        parts.append(_part("step" if is_reply else "gate" if is_submitted else "guidance", seq, step))
        is_submitted = step.submitted is not None
    return parts


def _part(kind: PartKind, seq: int, step: Step) -> TranscriptPart:
    return TranscriptPart(kind=kind, seq=seq, messages=step.messages, lines=step.lines)
