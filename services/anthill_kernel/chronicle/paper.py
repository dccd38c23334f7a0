"""The fold behind a chronicle. It hands each event to its scenario's desk, and covers what all scenarios share."""

from datetime import UTC, datetime

from anthill.chronicle import Chronicle, Figure
from anthill.colonies import ScenarioName
from anthill.events import Event, board, colony, steering
from anthill.models import Spend, dollars
from anthill_kernel.chronicle.build import BuildDesk
from anthill_kernel.chronicle.city import CityDesk
from anthill_kernel.chronicle.desk import Desk, as_headline, quoted, sentence
from anthill_kernel.chronicle.life import LifeDesk
from anthill_kernel.chronicle.quiz import QuizDesk

_DESKS: dict[ScenarioName, type[Desk]] = {"build": BuildDesk, "life": LifeDesk, "quiz": QuizDesk, "city": CityDesk}
_NOTICES = "Notices"


class Paper:
    _desk: Desk
    _first: Event
    _last: Event
    _scenario: ScenarioName

    def __init__(self) -> None:
        self._ending: colony.Ending | None = None
        self._ended: list[int] = []
        self._spend = Spend()
        self._model = ""

    def apply(self, event: Event) -> None:
        if event.seq == 1 and isinstance(created := event.payload, colony.ColonyCreated):
            self._first, self._scenario, self._desk = event, created.scenario, _DESKS[created.scenario](created)
        desk, self._last = self._desk, event
        desk.seq, desk.seconds = event.seq, max(0, event.ts - self._first.ts)
        match event.payload:
            case board.TurnOpened():
                pass
            case board.TurnEnded(spend=spend):
                self._spend = spend
            case colony.ColonyEnded(ending=ending, spend=spend):
                self._ending, self._ended, self._spend = ending, [event.seq], spend
            case steering.ColonyExtended(max_total_tokens=tokens):
                self._ending, self._ended = None, []
                desk.file(_NOTICES, 4, "The colony is given more room", f"It may now spend {tokens:,} tokens in all.")
            case colony.ModelFound(model=model):
                self._model = model.name
                desk.follow_up("awaited", "It has since answered.")
            case colony.ModelAwaited(detail=detail):
                desk.file(_NOTICES, 4, "Work waits for a model", sentence(detail), "awaited")
            case steering.GuidanceGiven(text=text):
                desk.file(_NOTICES, 4, "A word from the operator", quoted(text))
            case colony.ColonyImported():
                doubt = "What is reported before this event is that file's word, and was not checked here."
                desk.file(_NOTICES, 100, "This colony came from a file", doubt, "imported")
        desk.take(event)

    def edition(self, colony_id: str) -> Chronicle:
        desk, ending, spend = self._desk, self._ending, self._spend
        front = desk.front(ending)
        why = sentence(ending.summary) if ending and ending.status != "completed" else ""  # or it repeats the lead
        printed = datetime.fromtimestamp(self._last.ts, UTC)
        figures = desk.figures() | {"Model": self._model, "Tokens": spend.tokens}
        figures |= {"Known cost": dollars(spend.usd)} if spend.usd else {}
        return Chronicle(
            colony_id=colony_id,
            scenario=self._scenario,
            seq=self._last.seq,
            masthead=desk.masthead,
            dateline=f"{printed.day} {printed:%B %Y, %H:%M} UTC · {desk.when()}" + " · Final edition" * bool(ending),
            headline=as_headline(front.headline),
            lead=f"{front.lead} {why}".strip(),
            sources=sorted({*front.sources, *self._ended} - {0}) or [1],
            stories=desk.articles(),
            quotes=desk.quotes(),
            figures=[
                Figure(label=label, value=value if isinstance(value, str) else f"{value:,}")
                for label, value in figures.items()
                if value != ""
            ],
        )
