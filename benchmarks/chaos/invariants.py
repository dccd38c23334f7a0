"""The invariants that must hold after any fault. Each function yields a line for each violation."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from benchmarks.chaos.client import Event
from benchmarks.chaos.evidence import ColonyEvidence, Evidence

RESUME_SECONDS = 20


def breaches(evidence: Evidence, undisturbed: Mapping[str, dict[str, Any]], resume_seconds: float) -> Iterator[str]:
    """`undisturbed` has each build's ending."""
    for colony in evidence.colonies:
        found = (*_ending(colony, undisturbed[colony.build]), *_events(colony), *_merges(colony), *_spend(colony))
        yield from (f"{colony.colony_id}: {breach}" for breach in found)
    yield from (f"never ended: {colony}" for colony in evidence.unfinished)
    yield from () if evidence.unfinished else _bill(evidence)
    yield from (f"left behind: {thing}" for thing in evidence.leftovers)
    for name, seconds in evidence.recoveries:
        if seconds > resume_seconds:
            yield f"slow to resume: {seconds:.1f} s after {name}"


def _ending(colony: ColonyEvidence, expected: dict[str, Any]) -> Iterator[str]:
    if colony.ending != expected:
        yield f"another ending: {colony.ending} ({colony.result['summary']}), and not {expected}"


def _events(colony: ColonyEvidence) -> Iterator[str]:
    if [event["seq"] for event in colony.log] != list(range(1, len(colony.log) + 1)):
        yield "its log has a gap"
    if colony.heard != colony.log:
        yield f"events lost: its client heard {len(colony.heard)}, which are not the {len(colony.log)} in its log"
    opened, ended = (Counter(turn["turn_id"] for turn in _of(colony.log, f"turn.{end}")) for end in ("opened", "ended"))
    if opened != ended or max(ended.values(), default=1) > 1:
        yield "a turn was not opened and ended exactly once"


def _merges(colony: ColonyEvidence) -> Iterator[str]:
    merges, commits = _of(colony.log, "merged"), [commit for commit, _ in colony.commits]
    for merge in _of(colony.heard, "merged"):
        if merge["new"] not in commits:
            yield f"merge lost: {merge['new']} is not on its branch"
    heads = [colony.result["base"], *(merge["new"] for merge in merges)]
    if [merge["old"] for merge in merges] != heads[:-1] or heads[-1] != commits[-1]:
        yield "its merges do not lead from the base to the branch's head"
    if colony.delivered != (colony.result["commit"], colony.commits[-1][1]):
        yield "its bundle does not hold its result's commit, with the files of the branch's head"
    landed = [candidate for merge in merges for candidate in merge["candidate_ids"]]
    if len(set(landed)) != len(landed) or len({tree for _, tree in colony.commits}) != len(commits):
        yield "merged twice: a candidate landed again, or a commit changed nothing"


def _spend(colony: ColonyEvidence) -> Iterator[str]:
    """An estimate may yet be replaced by the server's own count, so only counted tokens can never go down."""
    for told in (event["spend"] for event in _of(colony.heard, "turn.ended", "colony.ended")):
        if told["model_calls"] > colony.ledger["model_calls"] or _counted(told) > _counted(colony.ledger):
            yield f"spend lost: its client was told {told}, and the ledger has {colony.ledger}"
            break
    if any(colony.result[name] != colony.ledger[name] for name in ("tokens", "model_calls")):
        yield f"its result says {colony.result['tokens']} tokens, and the ledger has {colony.ledger}"


def _bill(evidence: Evidence) -> Iterator[str]:
    ledgers = [colony.ledger for colony in evidence.colonies]
    calls, tokens = (sum(ledger[name] for ledger in ledgers) for name in ("model_calls", "tokens"))
    bill = f"the model server had {evidence.model_calls} calls and billed {evidence.billed_tokens} tokens"
    if calls < evidence.model_calls or tokens < evidence.billed_tokens:
        yield f"spend lost: the ledger has {calls} calls and {tokens} tokens; {bill}"
    if (counted := sum(map(_counted, ledgers))) > evidence.billed_tokens:
        yield f"charged twice: the ledger counted {counted} tokens; {bill}"


def _counted(spend: dict[str, int]) -> int:
    return spend["tokens"] - spend["estimated_tokens"]


def _of(events: list[Event], *kinds: str) -> list[dict[str, Any]]:
    return [event["payload"] for event in events if event["payload"]["type"] in kinds]
