"""Gathers what an agent's first prompt says of the repository: its instructions, a map, and the located code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile

from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from anthill_kernel.scenarios.builds.locate.evidence import Evidence
from anthill_kernel.scenarios.builds.locate.instructions import fit, governing
from anthill_kernel.scenarios.builds.locate.packing import Excerpt
from anthill_kernel.scenarios.builds.locate.paths import is_foreign, is_instructions
from anthill_kernel.scenarios.builds.locate.ranking import Locator
from anthill_kernel.scenarios.builds.locate.relevance import Relevance, relevance
from anthill_kernel.scenarios.builds.locate.repo_map import repo_map
from anthill_kernel.scenarios.builds.locate.verbatim import overhead, pack_verbatim

# The most that each part may take of the budget. Code gets the rest.
_INSTRUCTIONS, _MAP, _TESTS, _CHANGELOG = 0.3, 0.12, 0.12, 0.03
_MAX_MAP_TOKENS, _MAX_TEST_TOKENS, _MAX_CHANGELOG_TOKENS = 1500, 900, 350
_CHANGELOG_NAME = re.compile(r"(change(s|log)|history|news)(\.(md|rst|txt))?", re.IGNORECASE)
_TESTS_SHOWN = 2
_RELEVANT = 0.25  # of the best score; code below it is left out even if there is room, since reading takes time
_GOVERNED_FILES = 5
_SMALL_PROJECT_CHARACTERS = 10_000


@dataclass(frozen=True)
class Survey:
    instructions: list[tuple[str, str]]
    """Paths and texts, the root's first."""
    map: str
    """A line for each folder, and for the likeliest files their definitions, as `name:line`."""
    excerpts: list[Excerpt]
    """Verbatim but for the lines that mark gaps, likeliest first. The last may show tests and the changelog."""

    @property
    def tokens(self) -> int:
        """With a heading and fences for each file."""
        texts = [*self.instructions, *((excerpt.file.path, excerpt.code) for excerpt in self.excerpts)]
        return estimate_tokens(self.map) + sum(overhead(path) + estimate_tokens(text) for path, text in texts)


def survey(codebase: Codebase, locator: Locator, goal: str, failures: Sequence[Evidence], tokens: int) -> Survey:
    """All of it fits in `tokens`. It blocks, so call it in a thread."""
    found = relevance(codebase, locator, goal, failures)
    ranked = [unit for unit, score in found.code.items() if score >= _RELEVANT]
    files = list(dict.fromkeys(unit.file for unit in ranked))
    governed = [file.path for file in files[:_GOVERNED_FILES]]
    instructions = fit(governing(codebase, governed), int(tokens * _INSTRUCTIONS))
    samples = [] if failures else _sample_tests(found, min(int(tokens * _TESTS), _MAX_TEST_TOKENS))
    samples = [excerpt for excerpt in samples if excerpt.file not in files]
    samples += _top_of_the_changelog(codebase, files, min(int(tokens * _CHANGELOG), _MAX_CHANGELOG_TOKENS))
    for_map = min(int(tokens * _MAP), _MAX_MAP_TOKENS)
    frames = [frame for failure in failures for frame in failure.case.frames]
    code = pack_verbatim(ranked, tokens - for_map - Survey(instructions, "", samples).tokens, found.query, frames)
    if rest := _rest_of_a_small_project(codebase, code, tokens - for_map - Survey(instructions, "", code).tokens):
        code, samples = code + rest, []
    whole = {excerpt.file for excerpt in code if excerpt.whole}
    drawn = repo_map(codebase.paths, [file for file in files if file not in whole], found.code, for_map)
    return Survey(instructions, drawn, code + samples)


def _rest_of_a_small_project(codebase: Codebase, shown: list[Excerpt], budget: int) -> list[Excerpt]:
    """To read all of it costs less than a reply that asks for one file."""
    if sum(len(file.text) for file in codebase.surveyed.values()) > _SMALL_PROJECT_CHARACTERS:
        return []
    seen = {excerpt.file for excerpt in shown}
    rest = [
        Excerpt(file, [], file.text.removesuffix("\n"), whole=True)
        for path, file in codebase.surveyed.items()
        if file not in seen and file.text.strip() and not (is_foreign(path) or is_instructions(path) or path[0] == ".")
    ]
    return rest if Survey([], "", rest).tokens <= budget else []


def _top_of_the_changelog(codebase: Codebase, shown: list[SourceFile], budget: int) -> list[Excerpt]:
    """Most changes add a line there, and to read it would cost a reply."""
    file = next((file for path, file in codebase.surveyed.items() if _CHANGELOG_NAME.fullmatch(path)), None)
    if file is None or file in shown:
        return []
    totals = accumulate(estimate_tokens(line) + 1 for line in file.lines)
    count = len([*takewhile(lambda total: total <= budget - overhead(file.path), totals)])
    return [Excerpt(file, [], "\n".join(file.lines[:count]).rstrip("\n"), count == len(file.lines))] * bool(count)


def _sample_tests(found: Relevance, budget: int) -> list[Excerpt]:
    """A few tests of one file, to show the project's style."""
    tests = [unit for unit in found.tests if unit.file is found.tests[0].file]
    return pack_verbatim(tests[:_TESTS_SHOWN], budget, found.query)
