"""Streams a colony's events to the terminal until it ends, with running totals under the last line."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from anthill.events import Event, Payload, colony, steering
from anthill.wording.names import Names
from anthill_cli.client.kernel import Kernel
from anthill_cli.follow.lines import Line, line_of
from anthill_cli.terminal import console, printable, say


class LiveLog(ABC):
    """Each scenario's subclass picks the events to show, and keeps the totals."""

    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        self._kernel = kernel
        self._colony_id = colony_id
        self._seq = 0
        self._ended = False
        self._names = Names()

    @abstractmethod
    def track(self, event: Event) -> None:
        """Updates the totals. Called once for each event, in order, before it is shown."""

    @abstractmethod
    def shows(self, payload: Payload) -> bool: ...

    @abstractmethod
    def totals(self) -> str:
        """Called from the spinner's thread."""

    def line(self, event: Event) -> Line:
        return line_of(event, self._names)

    def introduce(self, remark: str = "") -> None:
        say(f"Colony {self._colony_id}{remark}", "bold")
        say(f"Watch it: {self._kernel.farm_link(self._colony_id)}", "dim")

    def follow_or_stop(self, stopping: str = "Stopping.") -> None:
        """Ctrl-C stops the colony; a second one stops waiting."""
        try:
            self.follow()
        except KeyboardInterrupt:
            self._kernel.stop(self._colony_id)
            say(stopping, "yellow")
            self.follow()

    def follow(self) -> None:
        """Returns when the colony has ended. Ctrl-C leaves it running."""
        with self._spinning():
            while not self._ended:
                for event in map(Event.model_validate_json, self._kernel.events(self._colony_id, self._seq)):
                    self._seq = event.seq
                    if isinstance(event.payload, colony.ColonyEnded | steering.ColonyExtended):
                        self._ended = isinstance(event.payload, colony.ColonyEnded)
                    self._names.apply(event)
                    self.track(event)
                    if self.shows(event.payload):
                        say(*self.line(event))

    @contextmanager
    def _spinning(self) -> Iterator[None]:
        spinner = Spinner("dots")

        def updated() -> Spinner:
            spinner.update(text=Text(printable(self.totals())))
            return spinner

        with Live(console=console(), transient=True, get_renderable=updated, refresh_per_second=8):
            yield
