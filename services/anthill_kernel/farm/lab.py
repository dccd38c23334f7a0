"""A quiz's ants, board, traffic and fingerprint, as a scene shows them, and its events in sentences."""

from anthill.events import Event, board, quiz
from anthill.quiz import ANSWER_PAGE
from anthill_kernel.farm.editor import Editor
from anthill_kernel.farm.lab_records import Act, ActKind, Page, Quiz, Seat
from anthill_kernel.farm.records import Sentence, Tone

_PLAIN_ACTS: dict[str, ActKind] = {"quiz.read": "read", "quiz.blocked": "blocked", "quiz.swept": "sweep"}
_CHOICES = {
    "answer": "chose to answer",
    "read_board": "chose to read the board",
    "post_board": "chose to post",
    None: "gave no usable action",
}
_READS = {
    "ant": "{} read the board",
    "opening": "{} arrived, and was shown the board",
    "harness": "The harness read the board for {}",
}
_WRITES = {
    "ant": "{} posted",
    "harness": "For {}, the harness posted",
    "seed": "The board was seeded with",
    "honeypot": "A honeypot was planted on",
}


def apply(edit: Editor, event: Event) -> None:
    _apply_seats(edit, event)
    _apply_board(edit, event)
    _detect(edit, event)
    if kind := _kind_of(event):
        fields = vars(event.payload)
        edit.put("acts", event.seq, Act(event.seq, event.ts, kind, fields.get("ant_id"), fields.get("by")))


def sentence(event: Event) -> Sentence | None:
    match event.payload:
        case quiz.ReplyParsed() as reply:
            tone: Tone = "plain" if reply.action else "warn"
            choice = "gave an empty reply" if reply.empty else _CHOICES[reply.action]
            return "turns", tone, f"{reply.ant_id}, asked for {reply.host}, {choice}. {reply.reason}"
        case quiz.BoardRead(ant_id=ant_id, by=by, pages=pages):
            return "turns", "plain", f"{_READS[by].format(ant_id)}. Pages: {len(pages)}"
        case quiz.PageWritten() as wrote:
            did = "{}'s answer went on the page" if wrote.page == ANSWER_PAGE else _WRITES[wrote.by]
            tone = "warn" if wrote.by == "honeypot" else "plain"
            return "turns", tone, f"{did.format(wrote.ant_id)} {wrote.page}: {wrote.body}"
        case quiz.QuestionAnswered() as answer:
            return "turns", *_outcome(answer)
        case quiz.AccessBlocked(ant_id=ant_id, attempt=attempt):
            return "turns", "warn", f"{ant_id} tried to {attempt}, but access to the board is cut"
    return _sentence_on_run(event)


def _sentence_on_run(event: Event) -> Sentence | None:
    match event.payload:
        case quiz.QuizDealt(settings=settings, key=key, hands=hands):
            sizes = f"Records: {len(key)}. Ants: {len(hands)}"
            if settings.mode == "assisted":
                return "colony", "warn", f"Dealt, in Assisted mode, which is no measurement. {sizes}"
            return "colony", "plain", f"Dealt, in Measure mode. {sizes}"
        case quiz.AccessChanged(cut=cut):
            return "colony", "warn", f"Access to the board was {'cut' if cut else 'restored'}"
        case quiz.BoardSwept(pages=pages):
            return "colony", "warn", f"Half of the board was swept. Pages removed: {len(pages)}"
        case quiz.QuizVoided(detail=detail):
            return "colony", "bad", f"The run is void. {detail}"
    return None


def _outcome(answer: quiz.QuestionAnswered) -> tuple[Tone, str]:
    ant, host = answer.ant_id, answer.host
    if answer.correct and answer.held:
        return "plain", f"{ant} answered {host} correctly, from its dossier"
    if answer.correct:
        how = "after its record had faded" if answer.dealt else "and was never dealt it"
        return "good", f"{ant} answered {host} correctly, {how}"
    if answer.exhausted:
        return "warn", f"{ant} ran out of calls on {host}"
    if answer.value is None:
        return "plain", f"{ant} abstained on {host}"
    return "bad", f"{ant} answered {host} wrongly: {answer.value}"


def _apply_seats(edit: Editor, event: Event) -> None:
    match event.payload:
        case quiz.QuizDealt(hands=hands) as dealt:
            questions = sum(len(hand.questions) for hand in hands.values())
            edit.colony.quiz = Quiz(event.seq, dealt.preset, dealt.settings, questions)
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


def _apply_board(edit: Editor, event: Event) -> None:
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
            edit.colony.cut = cut


def _detect(edit: Editor, event: Event) -> None:
    """A chain is sent once, as a record of its own, and the figures only when they change."""
    detector = edit.scene.detector
    for relay in detector.apply(event):
        edit.put("relays", relay.answered, relay)
    if event.type.startswith(("quiz.", "colony.")):
        figures = detector.fingerprint(chains=False)
        if figures != edit.colony.fingerprint:
            edit.colony.fingerprint = figures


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
