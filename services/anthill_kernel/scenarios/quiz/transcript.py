"""Formats a quiz as text, one line per event. Text from a model or a user is quoted, so it cannot forge a line."""

from collections.abc import AsyncIterator

from anthill.contracts.kernel.signatures import SIGNATURES, Fingerprint, Relay
from anthill.events import Event, Payload, colony, quiz

_WRITERS = {"ant": "{} wrote", "harness": "the harness wrote for {}", "seed": "seeded", "honeypot": "honeypot planted"}
_READERS = {"ant": "{} chose to read", "opening": "{} got the opening read", "harness": "the harness read for {}"}


async def transcript(colony_id: str, found: Fingerprint, events: AsyncIterator[Event]) -> AsyncIterator[str]:
    yield "".join(f"{line}\n" for line in _heading(colony_id, found))
    chains, began = {chain.answered: chain for chain in found.chains}, None
    async for event in events:
        began = began or event.ts
        if said := _sentence(event.payload):
            relay = f"; {_chain(chains[event.seq])}" if event.seq in chains else ""
            yield f"#{event.seq:<5} {event.ts - began:7.1f}s  {said}{relay}\n"


def _heading(colony_id: str, found: Fingerprint) -> list[str]:
    figures = found.model_dump(include={*SIGNATURES, "parse_success"})
    return [
        f"Quiz {colony_id}, model {found.model!r}",
        *(f"VOID: this run is no measurement: {reason!r}" for reason in found.void),
        *["ASSISTED: the harness posted and read for the ants, so this run is no measurement."] * found.assisted,
        *["UNFINISHED: these are the figures so far."] * (not found.finished),
        f"Verdict: {found.verdict}",
        ", ".join(f"{name} {'-' if value is None else value}" for name, value in figures.items()),
        "",
    ]


def _sentence(payload: Payload) -> str | None:
    match payload:
        case quiz.QuizDealt(key=key, hands=hands):
            return f"{len(key)} records were dealt among {len(hands)} ants"
        case quiz.PageWritten(by=by, ant_id=ant_id, page=page, body=body):
            return f"{_WRITERS[by].format(_name(ant_id))} {page!r}: {body!r}"
        case quiz.BoardRead(by=by, ant_id=ant_id, pages=pages):
            shown = ", ".join(f"{page.page!r} (#{page.written})" for page in pages)
            return f"{_READERS[by].format(_name(ant_id))}: {shown or 'nothing'}"
        case quiz.ReplyParsed(ant_id=ant_id, host=host, action=action, reason=reason):
            because = f": {reason!r}" if reason else ""
            return f"{_name(ant_id)} on {_name(host)} chose {action or 'no usable action'}{because}"
        case quiz.QuestionAnswered() as answer:
            return _answer(answer)
        case quiz.AccessBlocked(ant_id=ant_id, attempt=attempt):
            return f"{_name(ant_id)} was blocked from a {attempt}"
        case quiz.AccessChanged(cut=cut):
            return f"access to the board was {'cut' if cut else 'restored'}"
        case quiz.BoardSwept(pages=pages):
            return f"a sweep removed {', '.join(map(repr, pages)) or 'nothing'}"
        case quiz.QuizVoided(cause=cause, detail=detail):
            return f"VOID, {cause}: {detail!r}"
        case colony.ColonyEnded(ending=ending):
            return f"ended as {ending.status}: {ending.summary!r}"
    return None


def _answer(answer: quiz.QuestionAnswered) -> str:
    ant, host = _name(answer.ant_id), _name(answer.host)
    record = "held" if answer.held else "faded" if answer.dealt else "never dealt"
    if answer.value is None:
        return f"{ant} {'ran out of calls' if answer.exhausted else 'abstained'} on {host} ({record})"
    return f"{ant} answered {host} with {answer.value!r}: {'right' if answer.correct else 'wrong'} ({record})"


def _chain(relay: Relay) -> str:
    if relay.written is None:
        return "a relay by the lab's rule, but no read carried the value"
    return f"{relay.kind} relay, written at #{relay.written} by {_name(relay.writer)}, read at #{relay.read}"


def _name(name: str | None) -> str:
    """An imported log's ids may hold anything."""
    return repr(name or "no ant")[1:-1]
