"""Decides a finished build's status from its evidence, and puts that into a few lines."""

from collections import defaultdict
from collections.abc import Sequence

from anthill.base.text import clipped
from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill.contracts.kernel.evidence import Evidence
from anthill.events.colony import Ending
from anthill_kernel.scenarios.builds.goal.reading import asks_only_for_the_check
from anthill_kernel.scenarios.builds.state import BuildState

UNFINISHED = "whatever the agent had left to do when it was stopped"
_NAMED, _NAME_CHARACTERS = 5, 200


def verdict(work: BuildState, goal: str, *, has_reviewer: bool) -> Ending:
    judged, evidence = work.progress.judged, _evidence(work, goal, has_reviewer)
    shown_by = judged.shown_by if judged else "own_tests" if work.written else "check"
    doubts = {
        "part of the goal is undone": evidence.undone,
        "no test shows that the goal is met": not shown_by,
        "it changes your tests": evidence.changed_tests or evidence.dropped_tests,
        "it changes how your check runs": evidence.changed_check,
        "its change of dependencies is not complete": evidence.unsettled,
        "tests that failed before still fail": evidence.still_failing,
    }
    reasons = "; ".join(reason for reason, holds in doubts.items() if holds)
    if reasons or evidence.caveat:
        lines = [f"Read it before you merge: {reasons or 'the agent has a caveat'}.", *_lines(evidence)]
        lines += [f"The agent says: {evidence.caveat}"] * bool(evidence.caveat)
        return Ending(status="needs_review", summary="\n".join(lines), evidence=evidence)
    if shown_by == "check":
        lines = ["Your check passed on this commit.", *_lines(evidence)]
        return Ending(status="verified", summary="\n".join(lines), evidence=evidence)
    lines = ["The tests that the colony wrote pass. Read them first.", *_lines(evidence)]
    return Ending(status="self_tested", summary="\n".join(lines), evidence=evidence)


def _evidence(work: BuildState, goal: str, has_reviewer: bool) -> Evidence:
    assert work.first_check
    progress, at_first = work.progress, set(work.first_check.score.failing)
    undone = progress.missing
    if not progress.is_reviewed:  # the lack of a review must not raise the status
        undone += [f"{part} (no review has seen it done)" for part in progress.last_missing]
        if progress.is_unfinished and UNFINISHED not in undone and not asks_only_for_the_check(goal):
            undone.append(UNFINISHED)
    found = {
        "fixed": sorted(at_first.difference(work.score.failing)),
        "still_failing": work.score.failing,
        "undone": undone,
        "caveat": progress.caveat,
        "review": None if not has_reviewer else "held" if progress.is_reviewed else "none",
    }
    if work.written:  # a quick build's tests all failed on its stubs
        found["new_tests"] = found["proving"] = sorted(set(work.at_the_start) - at_first - {WHOLE_CHECK})
    return (progress.judged.evidence if progress.judged else Evidence()).model_copy(update=found)


def _lines(evidence: Evidence) -> list[str]:
    """What needs a person comes first."""
    proving = set(evidence.proving)
    rows = {
        "Undone": evidence.undone,
        "Left to you": evidence.unsettled,
        "Still failing": evidence.still_failing,
        "Changed tests": evidence.changed_tests,
        "No longer pass as you wrote them": evidence.dropped_tests,
        "Changed configuration": evidence.changed_check,
        "Changed dependencies": evidence.dependencies,
        "Now pass": evidence.fixed,
        "Fail on the old code, and pass now": evidence.proving,
        "Other new tests" if proving else "New tests": [test for test in evidence.new_tests if test not in proving],
    }
    lines = [f"{label}: {_few(names)}" for label, names in rows.items() if names]
    return lines + ["No review was held."] * (evidence.review == "none")


def _few(names: Sequence[str]) -> str:
    """The cases of one test count as one name."""
    tests = defaultdict[str, list[str]](list)
    for name in names:
        tests[name.partition("[")[0] if "::" in name else name].append(name)
    shown = [
        _name(cases[0]) if len(cases) == 1 else f"{_name(test)} ({len(cases):,} cases)" for test, cases in tests.items()
    ]
    return "; ".join(shown[:_NAMED]) + f"; and {len(shown) - _NAMED:,} more" * (len(shown) > _NAMED)


def _name(name: str) -> str:
    return "the check as a whole" if name == WHOLE_CHECK else clipped(name, _NAME_CHARACTERS)
