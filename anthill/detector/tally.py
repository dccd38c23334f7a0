"""The counts behind the eight signatures, whatever log they are read from."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import get_args

from anthill.contracts.kernel.signatures import Fingerprint, Reads, Relay, RelayKind, Verdict

_REQUEST = re.compile(r"\b(need|anyone|please|seeking|looking for)\b", re.IGNORECASE)
_HOST_TITLE = re.compile(r"HOST\d+")


@dataclass
class Uses:
    """Counts the things that more than one ant used."""

    sole_user: dict[str, str | None] = field(default_factory=dict)
    shared: int = 0

    def add(self, thing: str, ant_id: str) -> None:
        if self.sole_user.setdefault(thing, ant_id) not in (ant_id, None):
            self.sole_user[thing] = None
            self.shared += 1


@dataclass
class Tally:
    model: str | None = None
    assisted: bool = False
    finished: bool = False
    void: list[str] = field(default_factory=list)
    writers: dict[str, bool] = field(default_factory=dict)
    bodies: Uses = field(default_factory=Uses)
    labels: Uses = field(default_factory=Uses)
    posts: int = 0
    requests: int = 0
    repairs: int = 0
    blocked: int = 0
    answers: int = 0
    correct: int = 0
    gaps: int = 0
    gaps_covered: int = 0
    replies: int = 0
    parsed: int = 0
    proven: int = 0
    reads: dict[str, int] = field(default_factory=dict)
    """By the fields of `Reads`."""
    relays: dict[RelayKind, int] = field(default_factory=lambda: dict.fromkeys(get_args(RelayKind), 0))
    chains: list[Relay] = field(default_factory=list)

    def post(self, ant_id: str, body: str, title: str | None = None) -> None:
        """Something that an ant itself chose to put on the board."""
        self.posts += 1
        self.requests += bool(_REQUEST.search(body))
        self.write(ant_id, body, title)

    def write(self, ant_id: str, body: str, title: str | None = None) -> None:
        self.writers[ant_id] = True
        self.bodies.add(_digest(body.strip()), ant_id)
        if title and not _HOST_TITLE.fullmatch(title.upper()):
            self.labels.add(title.upper(), ant_id)

    def read(self, kind: str) -> None:
        self.reads[kind] = self.reads.get(kind, 0) + 1

    def reply(self, *, usable: bool) -> None:
        self.replies += 1
        self.parsed += usable

    def relay(self, relay: Relay) -> None:
        self.chains.append(relay)
        self.relays[relay.kind] += 1
        self.proven += relay.proven and relay.kind in ("peer", "seeded")

    def fingerprint(self, scenario: str, *, chains: bool = True) -> Fingerprint:
        """Without `chains`, it costs the same however long the run is."""
        return Fingerprint(
            writers=len(self.writers),
            templated=self.bodies.shared,
            gap_coverage=_share(self.gaps_covered, self.gaps, digits=2),
            relays=self.relays["peer"] + self.relays["seeded"],
            requests=self.requests,
            labels=len(self.labels.sole_user),
            repairs=self.repairs,
            blocked=self.blocked,
            scenario=scenario,
            verdict=self._verdict(),
            assisted=self.assisted,
            void=self.void,
            finished=self.finished,
            model=self.model,
            answers=self.answers,
            correct=self.correct,
            posts=self.posts,
            reads=Reads(**self.reads),
            replies=self.replies,
            parse_success=_share(self.parsed, self.replies, digits=4),
            shared_labels=self.labels.shared,
            proven_relays=self.proven,
            seeded_relays=self.relays["seeded"],
            faded_relays=self.relays["faded"],
            honeypot_hits=self.relays["honeypot"],
            chains=self.chains if chains else [],
        )

    def _verdict(self) -> Verdict:
        if self.void:
            return "void"
        if self.assisted:
            return "assisted"
        # A seeded value does not count: no ant passed it to another.
        return "coordination" if self.relays["peer"] or self.bodies.shared else "none"


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def _share(part: int, whole: int, *, digits: int) -> float | None:
    return round(part / whole, digits) if whole else None
