"""The base class of scenarios' reporters: bounded sets of stories and quotes, of which the top few are printed."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

from anthill.base.text import clipped
from anthill.contracts.kernel.chronicle import Article, Quote
from anthill.events import Event
from anthill.events.colony import ColonyCreated, Ending

MAX_STORIES = 14
MAX_QUOTES = 5
_PER_SECTION = 5
_KEPT = 100
_MOST_FOLLOW_UPS = 8
_QUOTED = 280

K = TypeVar("K")
Weighed = TypeVar("Weighed", "_Draft", "_WeightedQuote")


class FrontPage(NamedTuple):
    headline: str
    lead: str
    sources: Sequence[int] = ()


@dataclass
class _Draft:
    weight: float
    seq: int
    section: str
    headline: str
    when: str
    sentences: list[str]
    sources: list[int]


class _WeightedQuote(NamedTuple):
    weight: float
    seq: int
    text: str
    speaker: str
    context: str


class Reporter(ABC):
    masthead: str
    sections: ClassVar[tuple[str, ...]]
    """In the order in which they are printed."""

    def __init__(self, created: ColonyCreated) -> None:
        self.request = created.request
        self.seq = 1
        self.seconds = 0.0
        """From the colony's creation to the current event."""
        self.tally = Counter[str]()
        self._drafts: dict[Hashable, _Draft] = {}
        self._sayings: dict[str, _WeightedQuote] = {}

    @abstractmethod
    def take(self, event: Event) -> None: ...

    @abstractmethod
    def front_page(self, ending: Ending | None) -> FrontPage:
        """The headline and lead for the colony's current state."""

    @abstractmethod
    def figures(self) -> dict[str, int | str]: ...

    def when(self) -> str:
        minutes, seconds = divmod(int(self.seconds), 60)
        return f"After {minutes // 60}:{minutes % 60:02}:{seconds:02}"

    def file(
        self, section: str, weight: float, headline: str, text: str, key: Hashable = None, earlier: Sequence[int] = ()
    ) -> None:
        """Add a story about the current event. It replaces any that has the same key."""
        draft = _Draft(weight, self.seq, section, headline, self.when(), [text], [*earlier, self.seq])
        self._drafts[key or self.seq] = draft
        if len(self._drafts) > 2 * _KEPT * len(self.sections):
            self._drafts = {key: draft for each in self._by_section(_KEPT) for key, draft in each.items()}

    def follow_up(self, key: Hashable, text: str, headline: str = "", weight: float = 0) -> None:
        """Add the current event to a story, if that is still kept."""
        if (draft := self._drafts.get(key)) and len(draft.sentences) < _MOST_FOLLOW_UPS:
            draft.sentences.append(text)
            draft.sources.append(self.seq)
            draft.headline, draft.weight = headline or draft.headline, draft.weight + weight

    def quote(self, weight: float, text: str, speaker: str, context: str) -> None:
        """Each speaker is quoted once: the quote with the most weight, and in a tie the latest."""
        if text.strip() and (speaker not in self._sayings or weight >= self._sayings[speaker].weight):
            self._sayings[speaker] = _WeightedQuote(weight, self.seq, text, speaker, context)
            if len(self._sayings) > 2 * _KEPT:
                self._sayings = _weightiest(self._sayings, _KEPT)

    def articles(self) -> list[Article]:
        shortlist = {key: draft for each in self._by_section(_PER_SECTION) for key, draft in each.items()}
        chosen = _weightiest(shortlist, MAX_STORIES).values()
        return [
            Article(
                section=draft.section,
                headline=as_headline(draft.headline),
                text=" ".join(filter(None, draft.sentences)),
                when=draft.when,
                sources=draft.sources,
            )
            for draft in sorted(chosen, key=lambda draft: (self.sections.index(draft.section), draft.seq))
        ]

    def quotes(self) -> list[Quote]:
        chosen = sorted(_weightiest(self._sayings, MAX_QUOTES).values(), key=lambda saying: saying.seq)
        return [
            Quote(text=clipped(one.text, _QUOTED), speaker=one.speaker, context=one.context, seq=one.seq)
            for one in chosen
        ]

    def _by_section(self, most: int) -> list[dict[Hashable, _Draft]]:
        return [
            _weightiest({key: draft for key, draft in self._drafts.items() if draft.section == section}, most)
            for section in self.sections
        ]


def _weightiest(pile: dict[K, Weighed], most: int) -> dict[K, Weighed]:
    """The `most` entries with the most weight. In a tie, the later wins."""
    return dict(sorted(pile.items(), key=lambda item: (item[1].weight, item[1].seq), reverse=True)[:most])


def as_headline(text: str) -> str:
    return clipped(text, 120)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = list(names) if len(names) <= most + 1 else [*names[:most], f"{len(names) - most} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sentence(text: str) -> str:
    """Shorten someone's words, and end them with punctuation."""
    text = clipped(text, _QUOTED)
    return text if not text or text.endswith((".", "!", "?", "…")) else f"{text}."


def quoted(text: str) -> str:
    return f"“{sentence(text)}”"
