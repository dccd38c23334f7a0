"""The sentences for a quiz's events."""

from anthill.contracts.scenarios.quiz import ANSWER_PAGE
from anthill.events import Event, quiz
from anthill.wording.table import Sentence, Tone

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
            dealt = f"{len(hands)} ants hold parts of {len(key)} records"
            if settings.mode == "assisted":
                return "colony", "warn", f"{dealt}. Assisted mode: the harness posts and reads, so it is no measurement"
            return "colony", "plain", f"{dealt}, in Measure mode"
        case quiz.AccessChanged(cut=cut):
            return "colony", "warn", f"Access to the board was {'cut' if cut else 'restored'}"
        case quiz.BoardSwept(pages=pages):
            return "colony", "warn", f"Half of the board was swept. Pages removed: {', '.join(pages) or 'none'}"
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
