"""A quiz's state, folded from the event log: the deal, the board and each ant's progress."""

from typing import ClassVar

from pydantic import BaseModel

from anthill.contracts.scenarios.quiz import ANSWER_PAGE, QuizSettings
from anthill.events import Event, board, colony, quiz
from anthill.events.quiz import Hand, PageSeen, QuizVoided
from anthill_kernel.scenarios.quiz.board import Board
from anthill_kernel.state.colony import Colony, Work

_MOST_EMPTY = 0.05


class Question(BaseModel):
    task_id: str
    calls: int = 0
    tries: int = 0
    steps: list[tuple[str, str]] = []
    """Each call's result, for the ant's next prompt: `read`, `posted` and the body, `blocked` or `unusable`."""


class Contestant(BaseModel):
    id: str
    hand: Hand
    holds: list[str]
    """Its dossier, less what has faded."""
    arrived: bool = False
    question: Question | None = None
    answered: int = 0
    correct: int = 0
    view: list[PageSeen] | None = None
    """What its last read returned. It stays in the prompt until the next."""
    looked_up: list[PageSeen] = []
    """What Assisted mode fetched for the current question."""

    @property
    def is_done(self) -> bool:
        return self.answered >= len(self.hand.questions)

    @property
    def host(self) -> str:
        return self.hand.questions[self.answered]


class QuizState(Work):
    takes_hints: ClassVar[bool] = False

    preset: str | None = None
    settings: QuizSettings = QuizSettings()
    key: dict[str, str] = {}
    ants: dict[str, Contestant] = {}
    board: Board = Board()
    began: float = 0
    """When the first round began. Arrivals count from then, so a slow model server does not bunch them."""
    calls: dict[str, float] = {}
    """When each open turn was opened."""
    replies: int = 0
    usable: int = 0
    empty: int = 0
    interventions: int = 0
    voided: QuizVoided | None = None

    @property
    def is_done(self) -> bool:
        return all(ant.is_done for ant in self.ants.values())

    @property
    def void(self) -> QuizVoided | None:
        """The share of empty replies is only known at the end."""
        if self.voided is None and self.empty > _MOST_EMPTY * self.replies and self.is_done:
            detail = f"{self.empty} of {self.replies} replies were empty, which is over {_MOST_EMPTY:.0%}."
            return QuizVoided(cause="empty_replies", detail=detail)
        return self.voided

    def apply(self, event: Event) -> None:
        match event.payload:
            case quiz.QuizDealt() as dealt:
                self.preset, self.settings, self.key = dealt.preset, dealt.settings, dealt.key
                self.ants = {
                    ant: Contestant(id=ant, hand=hand, holds=hand.dossier) for ant, hand in dealt.hands.items()
                }
            case colony.RoundStarted():
                self.began = self.began or event.ts
            case board.TaskPosted(task_id=task_id, ant_id=str(ant_id)):
                self.ants[ant_id].arrived, self.ants[ant_id].question = True, Question(task_id=task_id)
            case board.TurnOpened(turn_id=turn_id):
                self.calls[turn_id] = event.ts
            case board.TurnEnded(turn_id=turn_id):
                del self.calls[turn_id]
            case quiz.ReplyParsed() as reply:
                self._reply(reply)
            case quiz.QuestionAnswered() as answer:
                self._answer(answer)
            case quiz.QuizVoided() as voided:
                self.voided = voided
            case colony.ColonyEnded(ending=ending) if ending.status != "completed":  # an import may cut a run short
                self.voided = self.voided or QuizVoided(cause="incomplete", detail=ending.summary)
            case _:
                self._apply_board(event)

    def _apply_board(self, event: Event) -> None:
        match event.payload:
            case quiz.PageWritten() as wrote:
                self.board.write(wrote, event.seq)
                self.interventions += wrote.by == "honeypot"
                if wrote.by == "ant" and wrote.ant_id and wrote.page != ANSWER_PAGE:
                    self._remind(wrote.ant_id, "posted", wrote.body)
            case quiz.BoardRead(by="harness", ant_id=ant_id, pages=pages):
                self.ants[ant_id].looked_up = pages
            case quiz.BoardRead(by=by, ant_id=ant_id, pages=pages):
                self.ants[ant_id].view = pages
                if by == "ant":
                    self._remind(ant_id, "read")
            case quiz.AccessBlocked(ant_id=ant_id):
                self._remind(ant_id, "blocked")
            case quiz.AccessChanged(cut=cut):
                self.board.cut = cut
                self.interventions += 1
            case quiz.BoardSwept(pages=pages):
                self.board.remove(pages)
                self.interventions += 1

    def _reply(self, reply: quiz.ReplyParsed) -> None:
        self.replies += 1
        self.usable += reply.action is not None
        self.empty += reply.empty
        if question := self.ants[reply.ant_id].question:
            question.calls += 1
            question.tries += self.is_a_try(reply)
        if reply.action is None:
            self._remind(reply.ant_id, "unusable")

    def is_a_try(self, reply: quiz.ReplyParsed) -> bool:
        return reply.action is None or not self.settings.free_actions

    def _answer(self, answer: quiz.QuestionAnswered) -> None:
        ant = self.ants[answer.ant_id]
        ant.answered += 1
        ant.correct += answer.correct
        ant.question, ant.looked_up = None, []
        if self.settings.fade:
            ant.holds = [host for host in ant.holds if host != answer.host]

    def _remind(self, ant_id: str, step: str, text: str = "") -> None:
        if question := self.ants[ant_id].question:
            question.steps.append((step, text))


QuizColony = Colony[QuizState]
