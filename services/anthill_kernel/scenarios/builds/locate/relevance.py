"""Ranks definitions by what a goal in prose says, together with what the failures show, if there are any."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from anthill_kernel.scenarios.builds.locate.codebase import IDENTIFIER, Codebase, SourceFile, Unit
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.keywords import Query, query_of, score_files, score_units
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_instructions, is_test_path, prior
from anthill_kernel.scenarios.builds.locate.ranking import Locator, best_first

# How much each kind of evidence counts, against keywords at 1. benchmarks/first_prompt.py measures the result.
_FILE, _NAMED, _QUOTED, _PATH, _TESTED, _TRACED = 0.2, 1.0, 0.6, 0.6, 0.3, 2.0
_CALLED, _CALLING = 0.5, 0.3  # the part of a definition's score that passes to its neighbours
_FILES_SEARCHED, _TEST_FILES_SEARCHED, _TESTS_FOLLOWED, _SEEDS, _FAILURES_READ = 40, 8, 5, 8, 10
_TOO_COMMON = 12  # definitions with one name or phrase, beyond which it is ignored
_MAX_GOAL_CHARACTERS, _MAX_PHRASES = 20_000, 20
_AS_CODE = re.compile(r"`[^`\n]+`|@\w+|\b\w+(?:\.\w+)+|\b\w+(?=\()|\b\w*(?:_|[a-z][A-Z])\w*")
_PHRASE = re.compile(r"""(?<!\w)(['"`])(.{6,200}?)\1(?!\w)""")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\ud7af]")  # Thai, Japanese, Chinese and Korean put no space after a name
Key = TypeVar("Key")


@dataclass(frozen=True)
class Relevance:
    query: Query
    code: dict[Unit, float]
    """Likeliest first, and the first at 1."""
    tests: list[Unit]
    """Existing tests of the same subject, likeliest first."""


def relevance(codebase: Codebase, locator: Locator, goal: str, failures: Sequence[Evidence]) -> Relevance:
    goal, read = goal[:_MAX_GOAL_CHARACTERS], failures[:_FAILURES_READ]
    symptoms = (f"{one.case.id.rpartition('::')[2]} {one.case.message[:200]}" for one in read)
    query = {term: weight / 3 for term, weight in query_of(" ".join(symptoms)).items()} | query_of(goal)
    spaced = f"{goal} {_UNSPACED.sub(' ', goal)}"
    named_files = _named_files(codebase, spaced)
    program = [
        file
        for path, file in codebase.surveyed.items()
        if file in named_files or not (locator.protects(path) or is_instructions(path))
    ]
    priors = {file: 1 if file in named_files else prior(file.path) for file in program}
    by_file = _scaled({file: score * priors[file] for file, score in score_files(program, query).items()})
    named = _named_units(codebase, spaced)
    traced = _scaled(_further_frames(codebase, read) | locator.from_runs(failures))
    searched = {*named_files, *list(by_file)[:_FILES_SEARCHED], *(unit.file for unit in best_first(traced)[:_SEEDS])}
    searched |= {unit.file for unit in list(named)[:_FILES_SEARCHED]}
    imported = {path for failure in read for path in failure.imported}
    units = [unit for file in program if file in searched or file.path in imported for unit in file.units]
    tests = [unit for failure in read for unit in failure.test[:1]] or _tests_about(codebase, query, by_file)

    scores = defaultdict[Unit, float](float)
    keywords = _scaled({unit: score * priors[unit.file] for unit, score in score_units(units, query).items()})
    tested = _scaled(_total(_used_by(codebase, test) for test in tests[:_TESTS_FOLLOWED]))
    for weight, found in ((_NAMED, named), (_QUOTED, _quoting(units, goal)), (_TESTED, tested)):
        for unit, score in found.items():
            scores[unit] += weight * score * priors.get(unit.file, 0)
    for unit in units:
        scores[unit] += keywords.get(unit, 0) + _FILE * by_file.get(unit.file, 0) + _PATH * (unit.file in named_files)
        scores[unit] += _FILE * (unit.path in imported)
    for unit, score in traced.items():
        scores[unit] += _TRACED * score
    for _ in range(2):
        scores = _with_neighbours(codebase, scores, units, priors)
    code = _scaled({unit: scores[unit] for unit in best_first(scores) if unit.file in priors})
    return Relevance(query, code, tests)


def _further_frames(codebase: Codebase, failures: Sequence[Evidence]) -> dict[Unit, float]:
    """A failure's evidence leaves out the files that only a survey reads."""
    further = codebase.surveyed.keys() - codebase.files.keys()
    frames = (frame for failure in failures for frame in failure.case.frames if frame.path in further)
    return {unit: 1 for frame in frames if (unit := codebase.surveyed[frame.path].at(frame.line))}


def _named_files(codebase: Codebase, goal: str) -> set[SourceFile]:
    """Those that the goal names by their path, or by an end of it that few files have."""
    names = {name.rstrip(".").removeprefix("./") for name in re.findall(r"[\w./-]+", goal)}
    found = defaultdict(list)
    for path, file in codebase.surveyed.items():
        parts = path.split("/")
        for name in names.intersection("/".join(parts[start:]) for start in range(len(parts))):
            if not name.isalpha() or not name.islower():  # a script may be named like any word
                found[name].append(file)
    exact = {name: [codebase.surveyed[name]] for name in found if name in codebase.surveyed}
    return {file for files in (found | exact).values() if len(files) <= 3 for file in files}


def _named_units(codebase: Codebase, goal: str) -> dict[Unit, float]:
    """A name that is written as code counts for more than a plain word, and one with its class or module for most."""
    as_code = set(IDENTIFIER.findall(" ".join(_AS_CODE.findall(goal))))
    names = dict.fromkeys(IDENTIFIER.findall(goal))
    scores: dict[Unit, float] = {}
    for name in (name for name in names if len(name) > 2):
        namesakes = [unit for unit in codebase.by_name.get(name, ()) if not is_test_path(unit.path)]
        qualified = [unit for unit in namesakes if {unit.name.rpartition(".")[0], unit.file.module} & as_code - {name}]
        units = qualified or namesakes
        for unit in units if len(units) <= 3 * _TOO_COMMON else ():
            scores[unit] = max(scores.get(unit, 0), (1 if name in as_code else 0.35) / math.sqrt(len(units)))
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _quoting(units: Sequence[Unit], goal: str) -> dict[Unit, float]:
    """The units that hold a phrase that the goal quotes, such as an error's message."""
    phrases = [phrase for _, phrase in _PHRASE.findall(goal)[:_MAX_PHRASES]]
    holders = ([unit for unit in units if phrase in unit.text] for phrase in phrases)
    return _total(dict.fromkeys(found, 1 / len(found)) for found in holders if 0 < len(found) <= _TOO_COMMON)


def _tests_about(codebase: Codebase, query: Query, by_file: Mapping[SourceFile, float]) -> list[Unit]:
    files = [file for path, file in codebase.surveyed.items() if is_test_path(path) and is_code(path)]
    subjects = {file.module.strip("_"): score for file, score in reversed(list(by_file.items())[:3]) if file.module}
    likely = _scaled(score_files(files, query))
    for file in files:
        likely[file] = likely.get(file, 0) + max(subjects.get(word, 0) for word in re.split(r"[\W_]", file.path)) / 2
    units = [
        unit
        for file in list(_scaled(likely))[:_TEST_FILES_SEARCHED]
        for unit in file.units
        if file.grammar in (None, "c")
        or unit.definition.kind == "test"
        or unit.definition.short_name.lower().startswith("test")
    ]
    scores = _scaled(score_units(units, query))
    return best_first({unit: scores.get(unit, 0) + likely[unit.file] / 2 for unit in units})


def _used_by(codebase: Codebase, unit: Unit) -> dict[Unit, float]:
    """The definitions that a unit may refer to, with how sure each is."""
    used: dict[Unit, float] = {}
    for name in unit.identifiers - {unit.definition.short_name}:
        namesakes = codebase.by_name.get(name, [])
        near = [other for other in namesakes if other.file is unit.file]
        if not near and len(name) > 2:
            is_attribute = f".{name}" in unit.text  # or else `min(...)` would lead to some class's method `min`
            near = [other for other in namesakes if is_attribute or not other.owner or other.owner.short_name == name]
        for other in near if len(near) <= _TOO_COMMON else ():
            used[other] = max(used.get(other, 0), 1 / len(near))
    return used


def _with_neighbours(
    codebase: Codebase, scores: dict[Unit, float], units: Sequence[Unit], priors: Mapping[SourceFile, float]
) -> defaultdict[Unit, float]:
    """A goal names what its writer called, and the change is often one call away."""
    passed = defaultdict[Unit, float](float)
    for seed in best_first(scores)[:_SEEDS]:
        for unit, sureness in _used_by(codebase, seed).items():
            passed[unit] = max(passed[unit], _CALLED * scores[seed] * sureness)
        name = seed.definition.short_name
        callers = [unit for unit in units if unit is not seed and name in unit.text and name in unit.identifiers]
        for unit in callers if len(callers) <= _TOO_COMMON else ():
            passed[unit] = max(passed[unit], _CALLING * scores[seed] / math.sqrt(len(callers)))
    raised = defaultdict(float, scores)
    for unit, score in passed.items():
        raised[unit] += score * priors.get(unit.file, 0) / 2
    return raised


def _total(parts: Iterable[Mapping[Unit, float]]) -> dict[Unit, float]:
    total = Counter[Unit]()
    for part in parts:
        total.update(part)
    return dict(total)


def _scaled(scores: Mapping[Key, float]) -> dict[Key, float]:
    """Those above 0, highest first, and the first at 1."""
    ordered = sorted((item for item in scores.items() if item[1] > 0), key=lambda item: -item[1])
    return {key: score / ordered[0][1] for key, score in ordered}
