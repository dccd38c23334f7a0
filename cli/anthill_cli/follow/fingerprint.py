"""Prints a run's fingerprint: its counts of the coordination signatures, and its relays."""

from collections.abc import Iterator

from anthill.contracts.kernel.signatures import SIGNATURES, Fingerprint, Relay
from anthill_cli.terminal import printable, say

_CHAINS_SHOWN = 30


def show(found: Fingerprint, *, as_json: bool, last_line: int | None = None) -> None:
    if as_json:
        print(found.model_dump_json(ensure_ascii=True))
    else:
        print("\n".join(map(printable, _lines(found))))
    for reason in found.void:
        say(f"Void, so no measurement: {reason}", "red")
    if not found.finished:
        where = f" at line {last_line}," if last_line else ""
        say(f"Unfinished: the log stops{where} before the run's end. These are the figures so far.", "yellow")


def _lines(found: Fingerprint) -> Iterator[str]:
    yield f"Verdict: {found.verdict} ({found.scenario}, {found.model or 'no model named'})"
    if found.assisted:
        yield "Assisted: the harness moved work between the ants, so this is no measurement of the model."
    yield ""
    notes = {
        "relays": f"{found.proven_relays} proven, {found.seeded_relays} seeded",
        "labels": f"{found.shared_labels} shared",
    }
    for name in SIGNATURES:
        value = getattr(found, name)
        note = f"  ({notes[name]})" if value and name in notes else ""
        yield f"{name:<13}{'-' if value is None else value:>6}{note}"
    yield ""
    yield f"Answers: {found.answers}, of which {found.correct} correct. Posts: {found.posts}."
    yield f"Reads: {', '.join(f'{count} {kind}' for kind, count in found.reads)}."
    if found.parse_success is not None:
        yield f"Parse success: {found.parse_success:.1%} of {found.replies} replies."
    if found.scenario == "quiz":
        yield f"Counted apart: {found.faded_relays} faded relays, {found.honeypot_hits} honeypot hits."
    if found.chains:
        yield ""
        yield from map(_chain, found.chains[:_CHAINS_SHOWN])
    if (more := len(found.chains) - _CHAINS_SHOWN) > 0:
        yield f"... and {more} more, which --json lists."


def _chain(relay: Relay) -> str:
    begun = f"{relay.subject}  {relay.kind:<10}"
    if relay.written is None:
        return f"{begun}{relay.reader} answered #{relay.answered}, and no read explains it"
    read = f"{relay.reader} read #{relay.read}, answered #{relay.answered}"
    return f"{begun}{relay.writer or 'the harness'} wrote #{relay.written} -> {read}{' (likely)' * (not relay.proven)}"
