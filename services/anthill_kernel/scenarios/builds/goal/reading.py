"""What code can tell from a goal with no model: which failures it is about, and which of its parts are not done."""

import re
from functools import cache

from anthill.contracts.guardians.checks import WHOLE_CHECK
from anthill_kernel.scenarios.builds.goal import names
from anthill_kernel.scenarios.builds.goal.undone import undone
from anthill_kernel.scenarios.builds.goal.wishes import MAX_GOAL_CHARACTERS, Wish, prose_of, wishes_of
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.keywords import hits, query_of
from anthill_kernel.scenarios.builds.locate.paths import is_code

__all__ = ["asks_for_the_check", "asks_only_for_the_check", "undone", "unrelated"]

_CHECK = (
    r"(?:tests?|specs?|suite|checks?|ci|build|pipeline|lint(?:er|ing)?|type[ -]?check(?:er|ing|s)?|pytest|mypy|pyright"
    r"|ruff|flake8|pylint|eslint|tsc|clippy|vet|jest|vitest)"
)
_ASKS_FOR_THE_CHECK = re.compile(
    rf"\b(?:make|get|until|so|turn)\b[^\n;]{{0,80}}\b{_CHECK}\b[^\n;]{{0,60}}\b(?:pass(?:es|ing)?|green|succeeds?|happy)\b"
    rf"|\b(?:fix|repair|mend|pass|satisfy|resolve) (?:(?:the|all|my|our|these|this|of|unit) ){{0,3}}`?{_CHECK}\b"
    rf"|\b(?:failing|broken|red|failed) (?:\w{{1,20}} )?{_CHECK}\b"
    rf"|\b{_CHECK}(?:`|'s)? (?:(?:is|are|now|still) ){{0,2}}(?:fail(?:s|ing|ures?|ed)?|red|broken|errors|warnings)\b"
    rf"|\b{_CHECK} (?:should|must) (?:all )?pass\b|\b(?:fix|resolve) (?:the |all ){{0,2}}type errors\b",
    re.IGNORECASE,
)
_GENERIC = query_of(
    "new command function method class file module option flag code error return value use support line docs readme"
    " changelog assert self def import none true false all each every one get give call name program project problem"
    " issue wrong broken fail crash everything thing"
)


def asks_for_the_check(goal: str) -> bool:
    """Whether the goal is to make the tests, the check, CI, a linter or a type checker pass."""
    text = re.sub(r"(?i)\b(make sure|add|write) (an? |the |that |all ){0,3}(failing )?(existing )?tests?\b", "", goal)
    return bool(_ASKS_FOR_THE_CHECK.search(prose_of(text)))


def asks_only_for_the_check(goal: str) -> bool:
    return asks_for_the_check(goal) and not any(wish.verb or wish.extras for wish in wishes_of(goal))


def unrelated(goal: str, failures: list[Evidence], codebase: Codebase, *, is_given: bool) -> list[str]:
    """The failing tests that have nothing to do with the goal. `is_given`: the user chose the check. It blocks."""
    if not failures or asks_for_the_check(goal):
        return []
    wishes = wishes_of(goal)
    new = [word for wish in wishes if wish.verb == "add" for word in _missing(wish, codebase)]
    if is_given and (not new or any(wish.clause.lower().startswith("fix ") for wish in wishes)):
        return []
    text = re.sub(r"(?im)^\W{0,4}(add|write|implement|create|update|change|remove) ", "", goal[:MAX_GOAL_CHARACTERS])
    packages = {path.removeprefix("src/").partition("/")[0] for path in codebase.files if "/" in path and is_code(path)}
    common = _GENERIC | (query_of(" ".join(packages)) if len(packages - {"tests", "test", "docs"}) == 1 else {})
    query = {term: weight for term, weight in query_of(text).items() if len(term) > 2 and term not in common}
    if not query:  # "Fix it" can only mean what fails
        return []
    code = [f"{path} {file.text}".lower() for path, file in codebase.surveyed.items() if is_code(path)]
    defined = set(hits(" ".join(set(re.findall(r"\w+", text)) & codebase.by_name.keys()), query))

    @cache
    def is_distinctive(term: str) -> bool:
        return term in defined or sum(term in text for text in code) <= max(3, len(code) // 10)

    def is_related(failure: Evidence) -> bool:
        if is_given and failure.case.id == WHOLE_CHECK:  # nothing tells what it tests
            return True
        near = [unit for unit, nearness in failure.reach.items() if nearness > 0.9]
        units = [*failure.test[:20], *failure.frames[:3], *near[:20]]
        said = "\n".join([failure.case.id, failure.case.message, *(f"{unit.path} {unit.text}" for unit in units)])
        said += " ".join(f" {unit.name}" for unit in failure.ran)
        return names.absent(new, [said]) != new or any(map(is_distinctive, set(hits(said, query))))

    related = [failure.case for failure in failures if is_related(failure)]
    ids, paths = {case.id for case in related}, {case.path for case in related if case.path and is_given}
    return sorted(one.case.id for one in failures if one.case.id not in ids and one.case.path not in paths)


def _missing(wish: Wish, codebase: Codebase) -> list[str]:
    if names.is_file_name(wish):
        stem = wish.name.rstrip("/").rpartition("/")[2].partition(".")[0]
        return [] if names.paths_named(wish.name, codebase) else names.words_of(stem)
    return names.absent(names.words_of(wish.name), names.program_texts(codebase))
