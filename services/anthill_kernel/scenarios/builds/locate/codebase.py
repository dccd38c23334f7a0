"""Parses a commit's text files into units (definitions or chunks of lines) that can be ranked and shown."""

import math
import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from anthill.contracts.guardians.checks import Frame
from anthill.contracts.turn.models import estimate_tokens
from anthill.source.compiled import outline_of
from anthill.source.languages import grammar_of, language_of
from anthill.source.outline import Definition

_CHUNK_LINES = 40
IDENTIFIER = re.compile(r"[^\W\d]\w*")


def words(text: str) -> set[str]:
    """`parseHTTPHeaders` and `parse_http_header` have the same words."""
    return {word.lower().removesuffix("s") for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])", text)}


@dataclass(frozen=True, eq=False)
class Unit:
    """A definition with no members, or a run of lines in a file whose language we do not parse."""

    file: "SourceFile"
    definition: Definition
    owner: Definition | None = None

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def is_constructor(self) -> bool:
        return self.definition.short_name in ("__init__", "constructor")

    @property
    def is_inline_test(self) -> bool:
        """Rust keeps tests in the program's own files."""
        return self.definition.kind == "test" and self.file.grammar == "rust"

    @cached_property
    def text(self) -> str:
        return self.definition.text(self.file.lines)

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.text) + 1

    @cached_property
    def code_rows(self) -> list[int]:
        """Its lines, less its docstring."""
        found = self.definition
        if self.file.grammar and not self.file.language:  # its documentation stands above it
            return list(range(found.start, found.end))
        after_docstring = found.body + len(found.docstring(self.file.lines))
        return [row for row in range(found.top, found.end) if not found.body <= row < after_docstring]

    @cached_property
    def identifiers(self) -> frozenset[str]:
        return frozenset(IDENTIFIER.findall("\n".join(self.file.lines[row] for row in self.code_rows)))


class Use(NamedTuple):
    unit: Unit
    weight: float
    """How much the word says about the unit: most in its name, and less the more words it has."""
    in_text: bool


class SourceFile:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.language = language_of(path)
        self.grammar = grammar_of(path)
        self.lines = text.split("\n")
        self.units = list(self._units(outline_of(path, text) or _chunks(0, len(self.lines)), None))
        self.imports = [unit for unit in self.units if unit.definition.kind == "import"]

    def at(self, line: int) -> Unit | None:
        return next((unit for unit in self.units if unit.definition.top < line <= unit.definition.end), None)

    @cached_property
    def module(self) -> str:
        """The name by which it is imported."""
        folder, name = posixpath.split(posixpath.splitext(self.path)[0])
        if name == "__init__" and not self.text.strip():
            return ""
        return posixpath.basename(folder) if name in ("__init__", "index") or self.path.endswith("/mod.rs") else name

    @cached_property
    def names(self) -> list[tuple[str, Unit]]:
        """The units that an identifier may refer to. A class's name refers to its constructor and attributes."""
        names = []
        for unit in (unit for unit in self.units if unit.definition.short_name != "__doc__"):
            if unit.definition.kind in ("function", "class", "variable"):
                names.append((unit.definition.short_name, unit))
            if unit.owner and (unit.definition.kind == "variable" or unit.is_constructor):
                names.append((unit.owner.short_name, unit))
        return names

    @cached_property
    def uses(self) -> dict[str, list[Use]]:
        """For each word, the units that have it."""
        uses = defaultdict(list)
        for unit in self.units if self.grammar else ():
            in_name, in_text = words(unit.name[:100]), words(unit.definition.text(self.lines))
            matters, share = unit.definition.kind != "import", 1 / math.log(8 + len(in_text))
            ordinary = Use(unit, matters * share, True)
            for word in in_text - in_name:
                uses[sys.intern(word)].append(ordinary)
            for word in in_name:
                uses[sys.intern(word)].append(Use(unit, matters * (2 + share * (word in in_text)), word in in_text))
        return dict(uses)

    def _units(self, definitions: Iterable[Definition], owner: Definition | None) -> Iterable[Unit]:
        for definition in definitions:
            is_long = definition.end - definition.top > _CHUNK_LINES
            if definition.members:
                yield from self._units(definition.members, definition)
            elif not self.language and definition.kind == "statement" and is_long:  # such as the use of a macro
                yield from (Unit(self, chunk, owner) for chunk in _chunks(definition.top, definition.end))
            else:
                yield Unit(self, definition, owner)


def _chunks(first: int, end: int) -> Iterable[Definition]:
    for start in range(first, end, _CHUNK_LINES):
        yield Definition("", "statement", start, start, min(start + _CHUNK_LINES, end), "")


class Codebase:
    def __init__(self, files: Iterable[SourceFile], paths: Iterable[str], further: Iterable[SourceFile] = ()) -> None:
        self.files = {file.path: file for file in files}
        self.surveyed = {file.path: file for file in further} | self.files
        """With `further` files that only a survey reads: instructions, and more code in languages we do not parse."""
        self.paths = set(paths)
        """The paths of all files, text or not."""

    def at(self, frame: Frame) -> Unit | None:
        return self.files[frame.path].at(frame.line) if frame.path in self.files else None

    @cached_property
    def by_name(self) -> dict[str, list[Unit]]:
        index = defaultdict(list)
        for file in self.files.values():
            for name, unit in file.names:
                index[name].append(unit)
        return dict(index)

    @cached_property
    def by_module(self) -> dict[tuple[str, str], list[str]]:
        """Paths by import name, or in Go by the folder that they share."""
        index = defaultdict(list)
        for path, file in self.files.items():
            index[("folder", posixpath.dirname(path)) if file.language == "go" else ("name", file.module)].append(path)
        return dict(index)
