"""The response of the chronicle route: a colony's log as a newspaper. docs/dashboard.md describes it."""

from anthill.base.wire import Wire


class Article(Wire):
    section: str
    headline: str
    text: str
    when: str
    """By the colony's own clock, such as `Day 2, 09:15` or `Round 3`."""
    sources: list[int]
    """The `seq` of the events that it is based on, oldest first."""


class Quote(Wire):
    text: str
    """A model's or an operator's words, from the log."""
    speaker: str
    context: str
    seq: int


class Figure(Wire):
    label: str
    value: str


class Chronicle(Wire):
    """All of its strings are plain text."""

    colony_id: str
    scenario: str
    seq: int
    """The last event that it covers."""
    masthead: str
    dateline: str
    headline: str
    lead: str
    sources: list[int]
    """The `seq` of the events that the headline and the lead are based on."""
    stories: list[Article]
    """The most important stories, by section and then in the order in which they happened."""
    quotes: list[Quote]
    figures: list[Figure]
