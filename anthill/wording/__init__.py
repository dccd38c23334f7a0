"""The one sentence for each event, which both the farm and the CLI show."""

from anthill.events import Event
from anthill.wording import city, quiz, table
from anthill.wording.names import Names
from anthill.wording.table import Sentence


def sentence(event: Event, names: Names | None = None) -> Sentence:
    """Without `names`, it gives the ids that the event holds."""
    names = names or Names()
    topic, tone, text = quiz.sentence(event) or city.sentence(event, names) or table.sentence(event, names)
    return topic, tone, text.strip()
