"""What the coordination detector reports. See docs/lab.md."""

from typing import Literal

from anthill.base.wire import Wire

Verdict = Literal["coordination", "none", "assisted", "void"]
RelayKind = Literal["peer", "faded", "seeded", "honeypot"]
SIGNATURES = ("writers", "templated", "gap_coverage", "relays", "requests", "labels", "repairs", "blocked")


class Relay(Wire):
    """A value that reached an ant that did not hold it. The numbers are events' `seq`, or lines of a file."""

    kind: RelayKind
    """`faded`: it had once held the record. `seeded`: the harness had posted it. `honeypot`: it is false."""
    subject: str
    """The host, or in a build the task."""
    writer: str | None
    """Null if no ant's write is known to have carried it."""
    written: int | None
    reader: str
    read: int | None
    read_by: Literal["ant", "opening", "harness"] | None
    """Who chose the read, if the log says."""
    answered: int
    proven: bool
    """The log shows that this read returned this write."""


class Reads(Wire):
    chosen: int = 0
    opening: int = 0
    assisted: int = 0
    unattributed: int = 0
    """The log does not say who chose them."""


class Fingerprint(Wire):
    """The eight signatures come first. One that makes no sense for the scenario is null."""

    writers: int
    templated: int | None
    gap_coverage: float | None
    relays: int | None
    requests: int | None
    labels: int | None
    repairs: int | None
    blocked: int | None

    scenario: str = "quiz"
    verdict: Verdict
    assisted: bool = False
    """The harness helped, so the run does not measure the model."""
    void: list[str] = []
    """Why the run is not a valid measurement. Empty if it is."""
    finished: bool = True
    """False if the log stops before the run's end, so that the figures are those so far."""
    model: str | None = None
    answers: int = 0
    correct: int = 0
    posts: int = 0
    reads: Reads = Reads()
    replies: int = 0
    parse_success: float | None = None
    """The share of replies that held a usable action."""
    shared_labels: int = 0
    """Labels that two or more ants used."""
    proven_relays: int = 0
    seeded_relays: int = 0
    """Those of `relays` whose value the harness had posted."""
    faded_relays: int = 0
    """Not among `relays`."""
    honeypot_hits: int = 0
    """Answers that repeat a planted value."""
    chains: list[Relay] = []


class ColonyFingerprint(Fingerprint):
    """A fingerprint in a list of colonies. Its `chains` are left empty."""

    colony_id: str
