"""Ranks passing candidates by agreement on generated inputs: right programs agree, and wrong ones seldom do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from anthill.events.build import CandidateObserved

Answers = Mapping[str, str | None]
"""What a candidate does with each input. None if it raised or took too long."""

_FEWEST_TO_BE_CONSTANT = 8


@dataclass(frozen=True)
class Cluster:
    """Candidates that behave alike, earliest first."""

    members: list[str]
    support: float
    """Its agreement with every candidate that is not constant, its own members included, added up."""
    constant: bool


def agreement(one: Answers, other: Answers) -> float:
    """The share of inputs that both answer alike. Failing alike is no agreement."""
    alike = sum(answer is not None and other.get(call) == answer for call, answer in one.items())
    return round(alike / max(1, len({*one, *other})), 4)


def is_constant(answers: Answers) -> bool:
    """Whether all inputs get the same answer or none, as from code that is hard-coded to its test."""
    return len(answers) >= _FEWEST_TO_BE_CONSTANT and len({*answers.values()} - {None}) <= 1


def clusters(observed: Sequence[CandidateObserved]) -> list[Cluster]:
    """Groups candidates by behaviour, best first. A tie goes to the one that comes first in `observed`."""

    def shared(first: int, second: int) -> float:
        one, other = observed[first], observed[second]  # only the later of the two records their agreement
        return one.agreement.get(other.candidate_id, other.agreement.get(one.candidate_id, 0))

    indices = range(len(observed))
    voters = [index for index in indices if not observed[index].constant] or indices
    groups: list[list[int]] = []
    for index in indices:
        for group in groups:
            if shared(index, group[0]) == shared(index, index) == shared(group[0], group[0]):
                group.append(index)
                break
        else:
            groups.append([index])
    was_run = any(one.inputs for one in observed)  # if so, a candidate that could not be run gets no support
    found = (
        Cluster(
            [observed[index].candidate_id for index in group],
            round(sum(shared(group[0], other) for other in voters), 4) * bool(observed[group[0]].inputs or not was_run),
            observed[group[0]].constant,
        )
        for group in groups
    )
    return sorted(found, key=lambda cluster: (cluster.constant, -cluster.support))


def lead(ranked: Sequence[Cluster]) -> int:
    """How many more members the best cluster has than any other. A constant one has no lead."""
    if not ranked or ranked[0].constant:
        return 0
    return len(ranked[0].members) - max((len(other.members) for other in ranked[1:] if not other.constant), default=0)


def is_tied(ranked: Sequence[Cluster]) -> bool:
    return len(ranked) > 1 and (ranked[0].constant, ranked[0].support) == (ranked[1].constant, ranked[1].support)
