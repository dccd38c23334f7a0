"""`anthill quiz`: starts one quiz, and follows it with a line for each post, read and answer."""

from anthill.contracts.kernel.colonies import ColonyResult
from anthill.contracts.kernel.signatures import ColonyFingerprint, Relay
from anthill.contracts.scenarios.quiz import ANSWER_PAGE, QuizRequest
from anthill.detector import Detector
from anthill.events import Event, Payload, quiz
from anthill_cli.client.kernel import Kernel
from anthill_cli.follow.lines import Line, is_notable
from anthill_cli.follow.live_log import LiveLog
from anthill_cli.follow.starting import new_id, started

_LONGEST = 180
"""Of a line that quotes a model."""
_SHOWN = {"model.found", "quiz.dealt", "quiz.answered", "quiz.blocked", "quiz.access", "quiz.swept", "quiz.voided"}


class QuizLog(LiveLog):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._detector = Detector()
        self._found: list[Relay] = []
        """The relays that the latest event completed."""
        self._questions = self._answers = self._relays = 0

    def track(self, event: Event) -> None:
        self._found = self._detector.apply(event)
        match event.payload:
            case quiz.QuizDealt(hands=hands):
                self._questions = sum(len(hand.questions) for hand in hands.values())
            case quiz.QuestionAnswered():
                self._answers += 1
                self._relays += sum(relay.kind in ("peer", "seeded") for relay in self._found)

    def shows(self, payload: Payload) -> bool:
        match payload:
            case quiz.PageWritten():
                return payload.by != "seed" and (payload.by, payload.page) != ("ant", ANSWER_PAGE)
            case quiz.BoardRead():
                return payload.by != "opening"
            case quiz.ReplyParsed():
                return payload.action is None
        return payload.type in _SHOWN or is_notable(payload)

    def line(self, event: Event) -> Line:
        text, style = super().line(event)
        match event.payload, self._found:
            case quiz.QuestionAnswered(), [relay, *_]:
                source = "" if relay.written is None else f" from {relay.writer or 'the harness'}"
                text += f" [a {relay.kind} relay{source}]"
            case quiz.PageWritten() | quiz.ReplyParsed(), _ if len(text) > _LONGEST:
                text = f"{text[: _LONGEST - 3]}..."
        return text, style

    def totals(self) -> str:
        return f"Answers: {self._answers} of {self._questions}. Relays: {self._relays}."


def run_quiz(kernel: Kernel, request: QuizRequest) -> ColonyFingerprint:
    with started(kernel, "quizzes", request, colony_id := new_id("quiz")):
        log = QuizLog(kernel, colony_id)
        log.introduce()
        log.follow_or_stop()
    return measure(kernel, kernel.result(colony_id))


def measure(kernel: Kernel, result: ColonyResult) -> ColonyFingerprint:
    found = kernel.api("GET", "colonies", result.colony_id, "signatures").json()
    return ColonyFingerprint(**found, colony_id=result.colony_id)
