"""Ranks definitions by how likely they are to hold the fault, and groups failures that probably share one."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence

from anthill.contracts.guardians.checks import CheckResult
from anthill_kernel.scenarios.builds.locate.codebase import IDENTIFIER, Codebase, SourceFile, Unit, words
from anthill_kernel.scenarios.builds.locate.evidence import Evidence

# How much each kind of evidence counts. benchmarks/locate.py measures the result.
_SPECTRUM, _FRAMES, _REACH, _IMPORTED, _WORDS, _NAMED = 3.0, 1.0, 0.6, 0.1, 0.6, 0.8


class Locator:
    def __init__(self, codebase: Codebase, result: CheckResult, protected: Callable[[str], bool]) -> None:
        self._codebase = codebase
        self.protects = protected
        self._passing_runs: dict[Unit, int] = {}
        for frame, count in result.passing_calls:
            if unit := codebase.at(frame):
                self._passing_runs[unit] = max(count, self._passing_runs.get(unit, 0))

    def rank(
        self, failures: Sequence[Evidence], goal: str, hinted: Collection[str] = (), *, wide: bool = False
    ) -> list[Unit]:
        """Likeliest first. `hinted` are files that a plan named.

        Unless `wide`, code that has nothing to do with the failures is left out: it would cost tokens, and small
        models rewrite whatever they are shown.
        """
        scores = self.from_runs(failures)
        involved = set(scores)
        mentioned = " ".join([goal, *(failure.case.message for failure in failures[:5])])
        query = words(" ".join([mentioned, *(failure.case.id.rpartition("::")[2] for failure in failures[:20])]))
        in_goal, imported = set(IDENTIFIER.findall(goal)), {path for failure in failures for path in failure.imported}
        files = [file for file in self._codebase.files.values() if not self.protects(file.path)]
        similarity = self._similarity(query)
        best = max(similarity.values(), default=0) or 1
        by_name = {
            file
            for file in files
            if file.path in hinted or file.path in mentioned or file.path.rpartition("/")[2] in goal
        }
        close = by_name.union(unit.file for unit in involved)
        if not wide and (involved or any(file.path in imported and file.units for file in files)):  # others are dropped
            files = [file for file in files if file in close or file.path in imported]
        nearby = set()
        for file in files:
            named = file in by_name
            for unit in file.units if file.text.strip() or named or file.path in imported else ():
                asked_for = unit.definition.short_name in in_goal and (unit in involved or named or not failures)
                scores[unit] += _NAMED * (named + asked_for) + _IMPORTED * (file.path in imported)
                scores[unit] += _WORDS * similarity.get(unit, 0) / best
                involved |= {unit} if asked_for or file.path in hinted else set()
                nearby |= {unit} if named or file.path in imported else set()
        ranked = [unit for unit in best_first(scores) if not unit.is_inline_test]
        kept = set() if wide else involved or nearby
        return [unit for unit in ranked if unit in kept] or ranked

    def group(self, failures: Sequence[Evidence]) -> list[tuple[Unit | None, list[Evidence]]]:
        """Failures with the unit that best explains them all. One fault should cost one call, not one for each test."""
        certain: defaultdict[Unit | str, list[Evidence]] = defaultdict(list)
        rest = []
        for failure in failures:
            if failure.is_unwritten:
                certain[failure.frames[0]].append(failure)
            elif failure.case.unloaded:
                certain[failure.case.message.rpartition("\n")[2]].append(failure)
            else:
                rest.append(failure)
        groups = [(key if isinstance(key, Unit) else None, members) for key, members in certain.items()]
        while rest:
            suspect = next(iter(best_first(self.from_runs(rest))), None)
            explained = [failure for failure in rest if suspect and failure.involves(suspect)] or rest
            groups.append((suspect, explained))
            taken = {failure.case.id for failure in explained}
            rest = [failure for failure in rest if failure.case.id not in taken]
        return groups

    def from_runs(self, failures: Sequence[Evidence]) -> defaultdict[Unit, float]:
        scores: defaultdict[Unit, float] = defaultdict(float)
        traced = [failure for failure in failures if failure.ran]
        for unit, failed in Counter(unit for failure in traced for unit in failure.ran).items():
            # Ochiai's formula: run by all of the failing tests, and by few passing ones.
            suspicion = failed / math.sqrt(len(traced) * (failed + self._passing_runs.get(unit, 0)))
            reports_errors = re.search("error|exception", unit.name, re.IGNORECASE)  # runs because of the fault
            scores[unit] += _SPECTRUM * suspicion * (0.5 if reports_errors else 1)
        for failure in failures:
            for depth, unit in enumerate(failure.frames):
                scores[unit] += _FRAMES / (depth + 1) / len(failures)
            for unit in failure.ran:
                scores[unit] += _FRAMES * (unit.definition.short_name in failure.just_before) / len(failures)
            for unit, nearness in failure.reach.items():
                if failure.involves(unit):
                    scores[unit] += _REACH * nearness / len(failures)
        return scores

    def _similarity(self, query: set[str]) -> dict[Unit, float]:
        """The keyword similarity of each unit that shares a word with the query. Rare words count for more."""
        files = [file for file in self._codebase.files.values() if file.grammar]
        units, similarity = sum(len(file.units) for file in files), defaultdict[Unit, float](float)
        holders = defaultdict[str, list[SourceFile]](list)
        for file in files:
            for word in file.uses.keys() & query:
                holders[word].append(file)
        for word in sorted(holders):
            count = sum(use.in_text for file in holders[word] for use in file.uses[word])
            rarity = math.log(1 + units / max(count, 1))
            for file in (file for file in holders[word] if not self.protects(file.path)):
                for unit, weight, _ in file.uses[word]:
                    similarity[unit] += rarity * weight
        return similarity


def best_first(scores: dict[Unit, float]) -> list[Unit]:
    return sorted(scores, key=lambda unit: (-round(scores[unit], 9), unit.path, unit.definition.start))
