"""How each event is worded, for the farm and the CLI. A sentence needs nothing but its event."""

from anthill.events import Event
from anthill.wording import city, quiz, table
from anthill.wording.table import Sentence


def sentence(event: Event) -> Sentence:
    return quiz.sentence(event) or city.sentence(event) or table.sentence(event)
