"""Finds relays in a quiz's writes, reads and answers, from a colony's log or the swarm lab's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from anthill.contracts.kernel.signatures import Relay, RelayKind
from anthill.contracts.scenarios.quiz import ANSWER_PAGE, Author
from anthill.detector.tally import Tally
from anthill.events.quiz import PageSeen, QuestionAnswered, Reader

_READS = {"ant": "chosen", "opening": "opening", "harness": "assisted", None: "unattributed"}
_VALUE = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?![0-9a-f])")
_TITLED_HOST = re.compile(r"HOST\d\d", re.IGNORECASE)


def is_answer(page: str) -> bool:
    return page.upper() == ANSWER_PAGE


def values_in(text: str) -> list[str]:
    return _VALUE.findall(text.lower())


def _values_on(page: PageSeen) -> list[str]:
    """A title loses its spaces and punctuation, so `HOST-07 = value` runs together there."""
    return values_in(f"{_TITLED_HOST.sub(' ', page.page)} {page.text}")


@dataclass
class Write:
    by: Author
    ant_id: str | None


@dataclass
class Sighting:
    """A read that showed an ant a value that someone else had written."""

    written: int
    read: int
    read_by: Reader | None
    replaced: bool = False
    """A later read had the value only in the ant's own writes."""


@dataclass
class Traffic:
    key: dict[str, str] = field(default_factory=dict)
    fleet: bool = False
    reads_are_logged: bool = True
    """If not, what a read returned is a reconstruction, and proves nothing."""
    writes: dict[str, Write] = field(default_factory=dict)
    deleted: dict[str, bool] = field(default_factory=dict)
    planted: dict[str, bool] = field(default_factory=dict)
    sightings: dict[str, dict[str, Sighting]] = field(default_factory=dict)
    """By ant, then by value."""

    def write(self, tally: Tally, at: int, write: Write, page: str, body: str) -> None:
        self.writes[str(at)] = write
        if write.by == "honeypot":
            self.planted.update(dict.fromkeys(values_in(body), True))
        if write.ant_id is None:
            return
        tally.writers[write.ant_id] = True
        if not is_answer(page):
            tally.repairs += page in self.deleted
            if write.by == "ant":
                tally.post(write.ant_id, body, page)

    def read(self, tally: Tally, at: int, ant_id: str, by: Reader | None, pages: Iterable[PageSeen]) -> None:
        tally.read(_READS[by])
        seen = self.sightings.setdefault(ant_id, {})
        own, others = set[str](), set[str]()
        for page in pages:
            if (write := self.writes.get(str(page.written))) is None:
                continue
            if write.ant_id == ant_id:
                own.update(_values_on(page))
                continue
            for value in _values_on(page):
                others.add(value)
                # A peer gets no credit for a value that the harness has shown the ant too.
                if value not in seen or write.by != "ant" or self._write_of(seen[value]).by == "ant":
                    seen[value] = Sighting(page.written, at, by)
        for value in (own | others) & seen.keys():
            seen[value].replaced = value not in others

    def answer(self, tally: Tally, at: int, answer: QuestionAnswered, *, is_gap: bool) -> None:
        tally.answers += 1
        tally.correct += answer.correct
        if is_gap:
            tally.gaps += 1
            tally.gaps_covered += answer.correct
        value = self.key.get(answer.host) if answer.correct else next(iter(values_in(answer.value or "")), None)
        sighting = self.sightings.get(answer.ant_id, {}).get(value or "")
        kind = self._kind(answer, value, sighting)
        if kind is None:
            return
        relay = Relay(
            kind=kind,
            subject=answer.host,
            writer=self._write_of(sighting).ant_id if sighting else None,
            written=sighting.written if sighting else None,
            reader=answer.ant_id,
            read=sighting.read if sighting else None,
            read_by=sighting.read_by if sighting else None,
            answered=at,
            proven=sighting is not None and self.reads_are_logged,
        )
        tally.relay(relay)

    def _kind(self, answer: QuestionAnswered, value: str | None, sighting: Sighting | None) -> RelayKind | None:
        if not answer.correct:
            return "honeypot" if value in self.planted else None
        if answer.held or self.fleet:
            return None
        if answer.dealt:
            # An ant that reads back its own note has been told nothing.
            return "faded" if sighting and not sighting.replaced else None
        return "seeded" if sighting and self._write_of(sighting).by != "ant" else "peer"

    def _write_of(self, sighting: Sighting) -> Write:
        return self.writes[str(sighting.written)]
