"""Folds a quiz's events into the scene that the dashboard shows: its ants, board, traffic and fingerprint."""

from anthill.contracts.scenarios.quiz import ANSWER_PAGE
from anthill.events import Event, board, quiz
from anthill_kernel.scenarios.quiz.scene_records import Act, ActKind, Page, Quiz, QuizScene, Seat
from anthill_kernel.views.scene.editor import Editor
from anthill_kernel.views.scene.fold import SceneFold

_PLAIN_ACTS: dict[str, ActKind] = {"quiz.read": "read", "quiz.blocked": "blocked", "quiz.swept": "sweep"}


def _apply(edit: Editor[QuizScene], event: Event) -> None:
    _apply_seats(edit, event)
    _apply_board(edit, event)
    _detect(edit, event)
    if kind := _kind_of(event):
        fields = vars(event.payload)
        edit.put("acts", event.seq, Act(event.seq, event.ts, kind, fields.get("ant_id"), fields.get("by")))


def _apply_seats(edit: Editor[QuizScene], event: Event) -> None:
    match event.payload:
        case quiz.QuizDealt(hands=hands) as dealt:
            questions = sum(len(hand.questions) for hand in hands.values())
            edit.scene.colony.quiz = Quiz(event.seq, dealt.preset, dealt.settings, questions)
            for ant_id, hand in hands.items():
                edit.put("seats", ant_id, Seat(ant_id, len(hand.dossier), len(hand.questions), hand.delay))
        case board.TurnOpened(ant_id=ant_id) if (seat := edit.scene.seats.get(ant_id)) and not seat.arrived:
            edit.record("seats", ant_id, Seat).arrived = True
        case quiz.BoardRead(ant_id=ant_id, by=by):
            seat = edit.record("seats", ant_id, Seat)
            seat.arrived, seat.reads = True, seat.reads + (by == "ant")
        case quiz.PageWritten(ant_id=str(ant_id), by="ant", page=page) if page != ANSWER_PAGE:
            edit.record("seats", ant_id, Seat).posts += 1
        case quiz.QuestionAnswered(ant_id=ant_id, correct=correct):
            seat = edit.record("seats", ant_id, Seat)
            seat.answered, seat.correct = seat.answered + 1, seat.correct + correct


def _apply_board(edit: Editor[QuizScene], event: Event) -> None:
    match event.payload:
        case quiz.PageWritten() as wrote:
            for name in dict.fromkeys([wrote.page, wrote.alias or wrote.page]):
                earlier = edit.scene.pages.get(name)
                revision = earlier.revision + 1 if earlier else 1
                edit.put("pages", name, Page(name, event.seq, wrote.by, wrote.ant_id, wrote.body, revision))
        case quiz.BoardSwept(pages=pages):
            for name in pages:
                edit.drop("pages", name)
        case quiz.AccessChanged(cut=cut):
            edit.scene.colony.cut = cut


def _detect(edit: Editor[QuizScene], event: Event) -> None:
    """A chain is sent once, as a record of its own, and the figures only when they change."""
    detector = edit.scene.detector
    for relay in detector.apply(event):
        edit.put("relays", relay.answered, relay)
    if event.type.startswith(("quiz.", "colony.")):
        figures = detector.fingerprint(chains=False)
        if figures != edit.scene.colony.fingerprint:
            edit.scene.colony.fingerprint = figures


def _kind_of(event: Event) -> ActKind | None:
    kind: ActKind | None = _PLAIN_ACTS.get(event.type)
    match event.payload:
        case quiz.PageWritten(by=by, page=page):
            kind = "honeypot" if by == "honeypot" else "published" if page == ANSWER_PAGE else "post"
        case quiz.QuestionAnswered(value=value, correct=correct):
            kind = "correct" if correct else "abstained" if value is None else "wrong"
        case quiz.ReplyParsed(action=None):
            kind = "unusable"
        case quiz.AccessChanged(cut=cut):
            kind = "cut" if cut else "restore"
    return kind


QUIZ_SCENE = SceneFold(QuizScene, _apply)
