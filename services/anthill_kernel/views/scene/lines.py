"""An event as a line of the farm's activity list."""

from anthill import wording
from anthill.events import Event
from anthill_kernel.views.scene.records import Line, brief


def line_of(event: Event) -> Line:
    topic, tone, said = wording.sentence(event)
    about = (getattr(event.payload, name, None) for name in ("ant_id", "task_id", "turn_id"))
    return Line(event.seq, event.ts, event.type, topic, tone, brief(said.strip()), *about)
