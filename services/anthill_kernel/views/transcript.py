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
                parts.append(await _step(log, colony_id, stepped.body, event.seq))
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
    earlier = spec.reply.earlier if isinstance(spec.reply, AgentFormat) else []
    steps = [await _step(log, colony_id, body, seq) for body in earlier]
    return [TranscriptPart(kind="prompt", seq=seq, messages=spec.messages), *steps]


async def _step(log: EventLog, colony_id: str, body: str, seq: int) -> TranscriptPart:
    step = Step.model_validate_json(await log.body(colony_id, body))
    kind: PartKind = "step" if step.number else "gate" if step.is_verdict else "guidance"
    return TranscriptPart(kind=kind, seq=seq, messages=step.messages, lines=step.lines, route=step.route)
