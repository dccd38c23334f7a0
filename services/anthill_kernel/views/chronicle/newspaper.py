"""The fold behind a chronicle. It passes each event to the scenario's reporter, and reports the shared ones."""

from collections.abc import Mapping
from datetime import UTC, datetime

from anthill.contracts.kernel.chronicle import Chronicle, Figure
from anthill.contracts.kernel.colonies import ScenarioName
from anthill.contracts.turn.models import Spend, dollars
from anthill.events import Event, board, colony, steering
from anthill_kernel.views.chronicle.reporter import Reporter, as_headline, quoted, sentence

Reporters = Mapping[ScenarioName, type[Reporter]]
_NOTICES = "Notices"


class Newspaper:
    _reporter: Reporter
    _first: Event
    _last: Event
    _scenario: ScenarioName

    def __init__(self, reporters: Reporters) -> None:
        self._reporters = reporters
        self._ending: colony.Ending | None = None
        self._ended: list[int] = []
        self._spend = Spend()
        self._model = ""

    def apply(self, event: Event) -> None:
        if event.seq == 1 and isinstance(created := event.payload, colony.ColonyCreated):
            self._first, self._scenario, self._reporter = (
                event,
                created.scenario,
                self._reporters[created.scenario](created),
            )
        reporter, self._last = self._reporter, event
        reporter.seq, reporter.seconds = event.seq, max(0, event.ts - self._first.ts)
        match event.payload:
            case board.TurnOpened():
                pass
            case board.TurnEnded(spend=spend):
                self._spend = spend
            case colony.ColonyEnded(ending=ending, spend=spend):
                self._ending, self._ended, self._spend = ending, [event.seq], spend
            case steering.ColonyExtended(max_total_tokens=tokens):
                self._ending, self._ended = None, []
                reporter.file(
                    _NOTICES, 4, "The colony is given more room", f"It may now spend {tokens:,} tokens in all."
                )
            case colony.ModelFound(model=model):
                self._model = model.name
                reporter.follow_up("awaited", "It has since answered.")
            case colony.ModelAwaited(detail=detail):
                reporter.file(_NOTICES, 4, "Work waits for a model", sentence(detail), "awaited")
            case steering.GuidanceGiven(text=text):
                reporter.file(_NOTICES, 4, "A word from the operator", quoted(text))
            case colony.ColonyImported():
                doubt = "What is reported before this event comes from that file, and was not checked here."
                reporter.file(_NOTICES, 100, "This colony came from a file", doubt, "imported")
        reporter.take(event)

    def edition(self, colony_id: str) -> Chronicle:
        reporter, ending, spend = self._reporter, self._ending, self._spend
        front = reporter.front_page(ending)
        why = sentence(ending.headline) if ending and ending.status != "completed" else ""  # or it repeats the lead
        printed = datetime.fromtimestamp(self._last.ts, UTC)
        figures = reporter.figures() | {"Model": self._model, "Tokens": spend.tokens}
        figures |= {"Known cost": dollars(spend.usd)} if spend.usd else {}
        return Chronicle(
            colony_id=colony_id,
            scenario=self._scenario,
            seq=self._last.seq,
            masthead=reporter.masthead,
            dateline=f"{printed.day} {printed:%B %Y, %H:%M} UTC · {reporter.when()}"
            + " · Final edition" * bool(ending),
            headline=as_headline(front.headline),
            lead=f"{front.lead} {why}".strip(),
            sources=sorted({*front.sources, *self._ended} - {0}) or [1],
            stories=reporter.articles(),
            quotes=reporter.quotes(),
            figures=[
                Figure(label=label, value=value if isinstance(value, str) else f"{value:,}")
                for label, value in figures.items()
                if value != ""
            ],
        )
