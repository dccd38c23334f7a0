"""The scenarios that add to a scene. Each does so from one module."""

from typing import Protocol

from anthill.events import Event
from anthill_kernel.farm import city, lab
from anthill_kernel.farm.editor import Editor
from anthill_kernel.farm.records import Sentence


class Part(Protocol):
    def apply(self, edit: Editor, event: Event) -> None:
        """Given every event of a colony of its scenario, after the fold that all scenarios share."""

    def sentence(self, event: Event) -> Sentence | None:
        """None, unless the event is one of its own."""


PARTS: dict[str, Part] = {"quiz": lab, "city": city}
