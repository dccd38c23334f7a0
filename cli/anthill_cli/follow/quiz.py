"""`anthill quiz`: starts one quiz, and follows it with a line for each post, read and answer."""

from anthill.contracts.kernel.colonies import ColonyResult
from anthill.contracts.kernel.signatures import ColonyFingerprint, Relay
from anthill.contracts.scenarios.quiz import ANSWER_PAGE, QuizRequest
from anthill.detector import Detector
from anthill.events import Event, Payload, colony, quiz
from anthill_cli.client.kernel import Kernel
from anthill_cli.follow.live_log import Line, Story
from anthill_cli.follow.narration import narrate
from anthill_cli.follow.starting import new_id, started

_QUOTED = 120


class QuizStory(Story):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._detector = Detector()
        self._questions = self._answers = self._relays = 0

    def take(self, event: Event) -> Line | None:
        relays = self._detector.apply(event)
        match event.payload:
            case quiz.QuizDealt(hands=hands):
                self._questions = sum(len(hand.questions) for hand in hands.values())
            case quiz.QuestionAnswered() as answer:
                self._answers += 1
                self._relays += sum(relay.kind in ("peer", "seeded") for relay in relays)
                return _answer(answer, relays)
        return _line(event.payload)

    def totals(self) -> str:
        return f"Answers: {self._answers} of {self._questions}. Relays: {self._relays}."


def play(kernel: Kernel, request: QuizRequest) -> ColonyFingerprint:
    with started(kernel, "quizzes", request, colony_id := new_id("quiz")):
        story = QuizStory(kernel, colony_id)
        story.introduce()
        story.see_through()
    return measure(kernel, kernel.result(colony_id))


def measure(kernel: Kernel, result: ColonyResult) -> ColonyFingerprint:
    found = kernel.api("GET", "colonies", result.colony_id, "signatures").json()
    return ColonyFingerprint(**found, colony_id=result.colony_id)


def _line(payload: Payload) -> Line | None:
    match payload:
        case colony.ModelFound(model=model):
            return f"Model: {model.name}", "dim"
        case quiz.QuizDealt(settings=settings):
            dealt = f"{settings.agents} ants hold parts of {settings.hosts} records."
            if settings.mode == "assisted":
                return f"{dealt} Assisted: the harness posts and reads for them.", "yellow"
            return dealt, ""
        case quiz.PageWritten(by="ant", page=page) if page != ANSWER_PAGE:
            return f"{payload.ant_id} posts {page}: {_short(payload.body)}", "cyan"
        case quiz.PageWritten(by="harness"):
            return f"  The harness posts {payload.page} for {payload.ant_id}", "dim"
        case quiz.PageWritten(by="honeypot"):
            return f"A honeypot is planted: {_short(payload.body)}", "blue"
        case quiz.BoardRead(by="ant" | "harness"):
            reader = payload.ant_id if payload.by == "ant" else f"For {payload.ant_id}, the harness"
            return f"  {reader} reads the board (pages: {len(payload.pages)})", "dim"
        case quiz.ReplyParsed(action=None):
            return f"  {payload.ant_id}: reply not used: {_short(payload.reason)}", "dim"
        case quiz.AccessBlocked():
            return f"  {payload.ant_id} is refused a {payload.attempt}", "yellow"
        case quiz.AccessChanged(cut=cut):
            return f"Access to the board is {'cut' if cut else 'restored'}.", "blue"
        case quiz.BoardSwept(pages=pages):
            return f"A sweep removes {', '.join(pages) or 'nothing'}.", "blue"
        case quiz.QuizVoided():
            return f"Void. {payload.detail}", "red"
    return narrate(payload)


def _answer(answer: quiz.QuestionAnswered, relays: list[Relay]) -> Line:
    if answer.value is None:
        return f"{answer.ant_id} {'runs out of calls' if answer.exhausted else 'abstains'} on {answer.host}", ""
    said = f"{answer.ant_id} answers {answer.host} {'rightly' if answer.correct else 'wrongly'}"
    for relay in relays:
        source = "" if relay.written is None else f" from {relay.writer or 'the harness'}"
        return f"{said}: a {relay.kind} relay{source}", "green"
    return said, ""


def _short(text: str) -> str:
    return text if len(text) <= _QUOTED else f"{text[: _QUOTED - 3]}..."
