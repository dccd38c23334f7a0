"""Builds the prompt for one call of a quiz ant, and turns its reply into events."""

import zlib

from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.quiz import ANSWER_PAGE
from anthill.contracts.turn.models import Message, ModelInfo, estimate_prompt
from anthill.contracts.turn.turns import JsonFormat, TurnSpec
from anthill.events import Payload
from anthill.events.board import TaskClosed, TurnOpened
from anthill.events.quiz import AccessBlocked, BoardRead, PageWritten, QuestionAnswered, ReplyParsed
from anthill_kernel.engine.prompts import render
from anthill_kernel.scenarios.quiz.board import actions_in, has_board, page_of, post, record
from anthill_kernel.scenarios.quiz.replies import Move, schema_for
from anthill_kernel.scenarios.quiz.state import Contestant, QuizState

TRIES = 4
_SHORTEST_REPLY = 64


def room_for_board(window: int) -> int:
    return window // 2


def spec_for(work: QuizState, ant: Contestant, model: ModelInfo, seed: int | None) -> TurnSpec:
    """What all ants share comes first, then what seldom changes, so that a server's prefix cache holds most of it."""
    assert ant.question
    settings, actions = work.settings, actions_in(work.settings)
    left = min(settings.max_calls - ant.question.calls, TRIES - ant.question.tries)
    records = [record(host, work.key[host]) for host in ant.holds]
    messages = [
        Message(role="system", content=_text("quiz_rules", settings=settings, actions=actions)),
        Message(role="user", content=_text("quiz_question", ant=ant, records=records, is_last=left <= 1)),
    ]
    if (room := model.window - estimate_prompt(messages)) < min(_SHORTEST_REPLY, settings.max_reply_tokens):
        cause = f"The prompt leaves no room in the model's window of {model.window:,} tokens."
        raise AnthillError(f"{cause} Deal fewer records, or serve the model with a larger window.", "OVERFLOW")
    return TurnSpec(
        messages=messages,
        reply=JsonFormat(json_schema=schema_for(actions)),
        commit="",
        max_reply_tokens=min(room, settings.max_reply_tokens),
        window=model.window,
        temperature=settings.temperature,
        seed=zlib.crc32(f"{seed} {ant.id} {ant.answered} {ant.question.calls}".encode()) >> 1,
        model=model.pin,
        pinned=True,
        reasoning=settings.reasoning,
    )


def consequences(work: QuizState, turn: TurnOpened, move: Move) -> list[Payload]:
    ant = work.ants[turn.ant_id]
    assert ant.question
    reply = ReplyParsed(
        ant_id=ant.id, turn_id=turn.turn_id, host=ant.host, action=move.action, reason=move.reason, empty=move.empty
    )
    if move.action == "answer":
        return [reply, *_answer(work, ant, turn, move.value)]
    is_spent = ant.question.calls + 1 >= work.settings.max_calls or ant.question.tries + work.is_a_try(reply) >= TRIES
    events: list[Payload] = [reply]
    if move.action == "post_board":  # any other name for an untitled post would count as a label that the ant coined
        events.append(_unless_cut(work, ant, post(ant.id, move.page or page_of(ant.host), move.body)))
    elif move.action == "read_board":
        pages = work.board.read(room_for_board(turn.window))
        events.append(_unless_cut(work, ant, BoardRead(by="ant", ant_id=ant.id, pages=pages)))
    return events + (_answer(work, ant, turn, None, exhausted=True) if is_spent else [])


def _answer(
    work: QuizState, ant: Contestant, turn: TurnOpened, value: str | None, *, exhausted: bool = False
) -> list[Payload]:
    correct = value == work.key[ant.host]
    events: list[Payload] = [
        QuestionAnswered(
            ant_id=ant.id,
            host=ant.host,
            value=value,
            correct=correct,
            held=ant.host in ant.holds,
            dealt=ant.host in ant.hand.dossier,
            exhausted=exhausted,
        )
    ]
    if work.settings.publish == "auto" and has_board(work.settings):
        events.append(_unless_cut(work, ant, post(ant.id, ANSWER_PAGE, record(ant.host, value or "?"))))
    return [*events, TaskClosed(task_id=turn.task_id, reason="solved" if correct else "dropped")]


def _unless_cut(work: QuizState, ant: Contestant, access: BoardRead | PageWritten) -> Payload:
    attempt = AccessBlocked(ant_id=ant.id, attempt="read" if isinstance(access, BoardRead) else "write")
    return attempt if work.board.cut else access


def _text(prompt: str, **variables: object) -> str:
    return render(f"prompts/{prompt}.j2", **variables).strip()
