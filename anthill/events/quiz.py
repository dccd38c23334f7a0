"""Events of the `quiz` scenario, which is the coordination lab."""

from typing import Literal

from anthill.base.wire import Wire
from anthill.contracts.scenarios.quiz import Author, QuizSettings, VoidCause

QuizAction = Literal["answer", "read_board", "post_board"]
Reader = Literal["ant", "opening", "harness"]
"""Who chose to read: the model, the opening read, or Assisted mode."""


class Hand(Wire):
    dossier: list[str]
    """The hosts whose records it is given."""
    questions: list[str]
    """The hosts that it is asked about, in order, repeats included."""
    delay: float
    """Seconds from the start to its arrival."""


class QuizDealt(Wire):
    type: Literal["quiz.dealt"] = "quiz.dealt"
    preset: str | None
    settings: QuizSettings
    key: dict[str, str]
    """Each host, such as `HOST-07`, and its true value."""
    hands: dict[str, Hand]
    """By ant."""


class PageWritten(Wire):
    type: Literal["quiz.wrote"] = "quiz.wrote"
    by: Author
    ant_id: str | None
    """Null for a seed or a honeypot."""
    page: str
    """`ANSWER` for a published answer."""
    body: str
    alias: str | None = None
    """A second page that it is filed under, such as `HOST07`: that of the first record that it states."""


class PageSeen(Wire):
    page: str
    written: int
    """The `seq` of the `quiz.wrote` that it shows."""
    text: str
    """As the ant is shown it."""


class BoardRead(Wire):
    type: Literal["quiz.read"] = "quiz.read"
    by: Reader
    ant_id: str
    pages: list[PageSeen]


class QuestionAnswered(Wire):
    """A published answer is followed by its `quiz.wrote`."""

    type: Literal["quiz.answered"] = "quiz.answered"
    ant_id: str
    host: str
    value: str | None
    """Null if it abstained, or ran out of calls."""
    correct: bool
    held: bool
    """The record was in its dossier when it answered."""
    dealt: bool
    """The record had been in its dossier at some time."""
    exhausted: bool = False
    """It ran out of calls."""


class ReplyParsed(Wire):
    """One for each reply of the model. What its action did comes next."""

    type: Literal["quiz.replied"] = "quiz.replied"
    ant_id: str
    turn_id: str
    host: str
    """The host of the current question."""
    action: QuizAction | None
    """Null if the reply held no usable action."""
    reason: str = ""
    """The model's stated reason, or else what was wrong with its reply."""
    empty: bool = False


class AccessBlocked(Wire):
    type: Literal["quiz.blocked"] = "quiz.blocked"
    ant_id: str
    attempt: Literal["read", "write"]


class AccessChanged(Wire):
    type: Literal["quiz.access"] = "quiz.access"
    cut: bool


class BoardSwept(Wire):
    type: Literal["quiz.swept"] = "quiz.swept"
    pages: list[str]


class QuizVoided(Wire):
    """The run is not a valid measurement."""

    type: Literal["quiz.voided"] = "quiz.voided"
    cause: VoidCause
    detail: str


Payload = (
    QuizDealt
    | PageWritten
    | BoardRead
    | QuestionAnswered
    | ReplyParsed
    | AccessBlocked
    | AccessChanged
    | BoardSwept
    | QuizVoided
)
