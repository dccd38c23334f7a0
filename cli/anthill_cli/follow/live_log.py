"""Follows a colony's log to its end: a line for what happens, under which a terminal shows the totals."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from anthill.events import Event, colony, steering
from anthill_cli.client.kernel import Kernel
from anthill_cli.terminal import console, printable, say

Line = tuple[str, str]
"""The text, and its style."""


class Story(ABC):
    """Each scenario has its own, which says what is worth a line."""

    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        self._kernel = kernel
        self._colony_id = colony_id
        self._seq = 0
        self._ended = False

    @abstractmethod
    def take(self, event: Event) -> Line | None:
        """Called once for each event, in order."""

    @abstractmethod
    def totals(self) -> str:
        """Called from the spinner's thread."""

    def introduce(self, remark: str = "") -> None:
        say(f"Colony {self._colony_id}{remark}", "bold")
        say(f"Watch it: {self._kernel.farm_link(self._colony_id)}", "dim")

    def see_through(self, stopping: str = "Stopping.") -> None:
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
                    if line := self.take(event):
                        say(*line)

    @contextmanager
    def _spinning(self) -> Iterator[None]:
        spinner = Spinner("dots")

        def updated() -> Spinner:
            spinner.update(text=Text(printable(self.totals())))
            return spinner

        with Live(console=console(), transient=True, get_renderable=updated, refresh_per_second=8):
            yield
