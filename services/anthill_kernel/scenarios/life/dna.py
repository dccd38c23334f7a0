"""Reads the DNA: a Markdown file, split at its first two levels of headings. docs/life.md says what each part does."""

import re
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from anthill.base.config_files import nearest, unknown
from anthill.base.errors import AnthillError
from anthill.base.wire import Wire

MAX_BYTES = 256 * 2**10
MAX_SECTION = 800
"""Characters of a section's text, and again of its rules, that ants are shown."""
_PARTS = ("Identity", "First Objective", "Project Guidelines")


class Section(Wire):
    name: str
    text: str = ""
    rules: list[str] = []
    """Its bullets."""


class Dna(Wire):
    identity: str
    objective: str
    rules: list[str]
    skills: list[Section]
    warnings: list[str]

    def skill(self, name: str | None) -> Section | None:
        return next((skill for skill in self.skills if skill.name == name), None)


def load_dna(path: Path | None) -> Dna:
    source = path or files("anthill_config") / "dna/SKILLS.md"
    try:
        with source.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise AnthillError(f"The DNA at {source} is over {MAX_BYTES // 2**10} KiB. Shorten it.", "BAD_DNA")
        return parse_dna(content.decode("utf-8-sig"), source.name)
    except OSError as error:
        raise AnthillError(f"The DNA at {source}: {error.strerror}. Correct DNA_PATH.", "BAD_DNA") from None
    except UnicodeDecodeError:
        raise AnthillError(f"The DNA at {source} is not UTF-8 text. Save it as UTF-8.", "BAD_DNA") from None


def parse_dna(text: str, file: str = "The DNA") -> Dna:
    warnings: list[str] = []
    skills: dict[str, Section] = {}
    parts = dict.fromkeys(map(str.casefold, _PARTS), Section(name=""))
    for section in _sections(text):
        skill = re.fullmatch(r"skill\s*:\s*(.+)", section.name, re.IGNORECASE)
        kept, name = (skills, skill[1][:80]) if skill else (parts, section.name.casefold().rstrip(": "))
        if skill or name in parts:
            if name in kept and kept[name].name:
                warnings.append(f"{file}: {section.name[:80]!r} comes twice, and ants see only the last.")
            kept[name] = _clipped(section, name if skill else section.name, warnings)
        elif meant := _intended_heading(section.name):
            warnings.append(f"{file}: {unknown(section.name, [meant], 'section')}.")
    identity, objective, guidelines = parts.values()
    wanted = {"`# Identity`": identity.name, "`# First Objective`": objective.name, "`## Skill: ...`": skills}
    warnings += [f"It has no {heading} section." for heading, found in wanted.items() if not found]
    return Dna(
        identity=" ".join(_everything(identity)),
        objective=" ".join(_everything(objective)),
        rules=_everything(guidelines),
        skills=list(skills.values()),
        warnings=warnings,
    )


def _intended_heading(heading: str) -> str | None:
    """The known heading that this one is probably a typo of. A DNA may have other headings, for people to read."""
    word, _, rest = re.sub(r"\s*[-:\u2013\u2014\s]\s*", " ", heading, count=1).partition(" ")
    return f"Skill: {rest[:80]}" if rest and nearest(word, ["Skill"], 0.8) else nearest(heading, _PARTS, 0.8)


def _sections(text: str) -> Iterator[Section]:
    tokens = MarkdownIt().parse(text)
    name, prose, rules = "", list[str](), list[str]()
    for opening, token in pairwise(tokens):
        if token.type != "inline":
            continue
        words = " ".join("".join(part.content or " " * ("break" in part.type) for part in token.children or ()).split())
        if opening.tag in ("h1", "h2"):
            yield Section(name=name, text=" ".join(prose), rules=rules)
            name, prose, rules = words, [], []
        else:
            (rules if opening.level > 1 else prose).append(words)
    yield Section(name=name, text=" ".join(prose), rules=rules)


def _clipped(section: Section, name: str, warnings: list[str]) -> Section:
    rules = "\n".join(section.rules)
    if max(len(section.text), len(rules)) > MAX_SECTION:
        warnings.append(f"Ants see only the first {MAX_SECTION} characters of `{name}`.")
    return Section(name=name, text=section.text[:MAX_SECTION], rules=rules[:MAX_SECTION].splitlines())


def _everything(section: Section) -> list[str]:
    return [line for line in (section.text, *section.rules) if line]
