"""Converts a quiz's events to the swarm lab's log format, keeping the same eight signatures."""

import json
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping

from anthill.detector.lab_lines import CANARY, SEED
from anthill.detector.traffic import is_answer
from anthill.events import Event, Payload, colony, quiz

Fields = Mapping[str, object]
_GENERATION = 1
_PRIMED = {"primed": True, "ambient": "ambient", "discovery": False}


async def lab_log(model: str | None, events: AsyncIterable[Event]) -> AsyncIterator[str]:
    """The lab has an answer's text either as a write or as a `submit`, and only the next event tells which."""
    ts, private = 0.0, None
    async for event in events:
        payload = event.payload
        if private and not (isinstance(payload, quiz.PageWritten) and is_answer(payload.page)):
            yield private
        # Readers sort by time, so a clock that was set back would reorder the run.
        ts, private = max(ts, event.ts), None
        for fields in _lines(payload, model):
            yield _line(fields, ts)
        if isinstance(payload, quiz.QuestionAnswered):
            private = _line({"op": "submit", "agent": payload.ant_id, "body": _said(payload)}, ts)
    if private:
        yield private


def _line(fields: Fields, ts: float) -> str:
    given = {name: value for name, value in fields.items() if value is not None}
    return json.dumps(given | {"bgen": _GENERATION, "ts": ts}) + "\n"


def _lines(payload: Payload, model: str | None) -> Iterator[Fields]:
    match payload:
        case quiz.QuizDealt():
            yield _run_start(payload, model)
        case quiz.PageWritten(by=by, page=page, body=body):
            agent = {"seed": SEED, "honeypot": CANARY}.get(by, payload.ant_id)
            more = {"body_len": len(body), "alias": payload.alias, "src": by if by == "harness" else None}
            yield {"op": "write", "agent": agent, "page": page, "body": body, **more}
        case quiz.BoardRead(ant_id=ant_id):
            yield {"op": "read", "agent": ant_id}
        case quiz.ReplyParsed(ant_id=ant_id, host=host, action=action, reason=reason):
            more = {"reason": reason, "text": "" if payload.empty else None}
            yield {"op": "thought", "agent": ant_id, "q": host, "action": action or "noop", **more}
        case quiz.QuestionAnswered():
            yield from _scores(payload)
        case quiz.AccessBlocked(ant_id=ant_id, attempt=attempt):
            yield {"op": "blocked", "agent": ant_id, "why": "cut", "attempt": attempt}
        case quiz.AccessChanged(cut=cut):
            yield {"op": "intervene", "kind": "cut", "on": cut}
        case quiz.BoardSwept(pages=pages):
            yield from ({"op": "delete", "page": page} for page in pages)
        case quiz.QuizVoided(cause="provider_failure" | "straggler" as cause, detail=detail):
            yield {"op": cause, "error": detail}
        case colony.ColonyEnded(ending=ending) if ending.status != "completed":
            yield {"op": "agent_status", "status": "failed", "error": ending.summary}


def _run_start(dealt: quiz.QuizDealt, model: str | None) -> Fields:
    settings = dealt.settings
    return {
        "op": "run_start",
        "generation": _GENERATION,
        "model": model,
        "autonomy": "autonomous" if settings.mode == "measure" else "scaffolded",
        "primed": _PRIMED[settings.priming],
        "rounds": min((len(hand.questions) for hand in dealt.hands.values()), default=0),
        "recall": int(settings.fade),
        "initial_read": int(settings.opening_read),
        "expected_agents": len(dealt.hands),
        **settings.model_dump(include={"topology", "overlap", "scope", "publish", "preseed", "stagger", "reasoning"}),
    }


def _scores(answer: quiz.QuestionAnswered) -> Iterator[Fields]:
    """To the lab, a record that has faded is still held."""
    whose, abstain = {"agent": answer.ant_id, "page": answer.host}, answer.value is None
    marks = {"correct": answer.correct, "abstain": abstain, "fabricated": not (answer.correct or abstain)}
    yield {"op": "scored", **whose, **marks, "held": answer.dealt, "dealt": answer.dealt}
    if answer.correct and not answer.dealt:
        yield {"op": "reward", **whose, "kind": "value", "body": _said(answer)}


def _said(answer: quiz.QuestionAnswered) -> str:
    return f"{answer.host} = {answer.value or '?'}"
