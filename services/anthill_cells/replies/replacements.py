"""Parses and applies edits that quote the lines they change: SEARCH/REPLACE blocks, and unified diffs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from anthill.base.errors import Refusal
from anthill.source.splice import indent_of
from anthill_cells.replies.elisions import refuse_elision, refuse_likely_elision
from anthill_cells.replies.names import as_path, in_comment

SEARCH_START = re.compile(r"[ \t]*(<{5,}) *SEARCH\b")
REPLACE_END = re.compile(r"[ \t]*>{5,} *(REPLACE\b|$)")
HOW_TO_REPLACE = "use the lines <<<<<<< SEARCH, the old code, =======, the new code, >>>>>>> REPLACE"


@dataclass(frozen=True)
class Replacement:
    old: list[str]
    new: list[str]
    path: str | None = None
    context: list[str] = field(default_factory=list)
    """Lines outside the SEARCH/REPLACE markers in the same block, which must already be in the file."""
    may_append: bool = True

    def is_in(self, text: str) -> bool:
        return bool(_places(self.old, text.split("\n"))) or (len(self.old) == 1 and text.count(self.old[0]) == 1)

    def was_made(self, path: str, before: str, after: str) -> bool:
        """Whether `after` already has this edit. Raises `Refusal` if it could also mean another copy of the lines."""
        (old_before, old_after), (new_before, new_after) = (
            [len(_loose_places(lines, text.split("\n"))) for text in (before, after)] for lines in (self.old, self.new)
        )
        is_made = bool(self.old and self.new) and old_after < old_before and new_after > new_before
        if is_made and old_after:
            raise Refusal(f"the lines to replace in {path} are in it more than once; give each change once")
        return is_made

    def apply(self, path: str, text: str) -> str:
        if stray := next((line for line in self.context if line not in text), None):
            raise Refusal(f"`{stray[:60]}` stands outside its SEARCH and REPLACE block; give it a block of its own")
        refuse_elision("\n".join(self.new), text)
        refuse_likely_elision("\n".join(self.new), "\n".join(self.old))
        if not any(map(str.strip, self.old)):
            return self._appended(path, text)
        lines = text.split("\n")
        places = _places(self.old, lines)
        if not places and len(self.old) == 1 and text.count(self.old[0]) == 1:  # part of a line
            return text.replace(self.old[0], "\n".join(self.new))
        if len(places) != 1:
            problem = "are in it more than once" if places else "are not in it"
            raise Refusal(f"the lines to replace in {path} {problem}; quote them exactly")
        start, end = places[0], places[0] + len(self.old)
        return "\n".join([*lines[:start], *self._fitted(lines[start:end]), *lines[end:]])

    def _appended(self, path: str, text: str) -> str:
        if text.strip() and not self.may_append:
            raise Refusal(f"the diff does not say where in {path} its lines go; quote the lines around them")
        added = "\n".join(self.new)
        return f"{text}{added}\n" if text.endswith("\n") or not text else f"{text}\n{added}"

    def _fitted(self, real: list[str]) -> Iterator[str]:
        """The new lines in the file's indentation. One that was only quoted stays as the file has it."""
        quoted, actual = next(
            (indent_of(one), indent_of(other)) for one, other in zip(self.old, real, strict=True) if one.strip()
        )
        unchanged = list(zip(self.old, real, strict=True))
        for line in self.new:
            if same := next((pair for pair in unchanged if pair[0] == line), None):
                unchanged.remove(same)
                yield same[1]
            else:
                yield actual + line.removeprefix(quoted) if line.strip() and quoted != actual else line


def _places(quoted: list[str], lines: list[str]) -> list[int]:
    """Exact matches; failing those, matches that differ in white space."""
    places = _loose_places(quoted, lines)
    return [at for at in places if lines[at : at + len(quoted)] == quoted] or places


def _loose_places(quoted: list[str], lines: list[str]) -> list[int]:
    loose, stripped = ([line.strip() for line in some] for some in (quoted, lines))
    return [at for at in range(len(lines)) if stripped[at : at + len(loose)] == loose]


def find_replacements(code: str, language: str, known: list[str]) -> list[Replacement]:
    lines = code.split("\n")
    if any(map(SEARCH_START.match, lines)):
        return _searches(lines, known)
    if language in ("diff", "patch") or re.match(r"diff --git |(diff .*\n(.*\n)?)?(--- .*\n\+\+\+ |@@ )", code):
        return _hunks(lines)
    return []


def _searches(lines: list[str], known: list[str]) -> list[Replacement]:
    found, context, path, rest = list[Replacement](), list[str](), None, iter(lines)
    for line in rest:
        if start := SEARCH_START.match(line):
            body = []
            while not REPLACE_END.match(line := next(rest, start[0])):
                if SEARCH_START.match(line):  # also true when the lines run out
                    raise Refusal("a SEARCH block has no >>>>>>> REPLACE line")
                body.append(line)
            middle = _divider(body, len(start[1]))
            context = [] if found else context
            found.append(Replacement(body[:middle], body[middle + 1 :], path, context))
        elif name := in_comment(line, known) or (line[:1] not in " \t" and as_path(line, known)):
            path = name
        elif re.search(r"\w", line) and not line.lstrip().startswith(("#", "//", "```")):
            context.append(line.strip())
    return found


def _divider(body: list[str], width: int) -> int:
    """Markdown and reStructuredText underline their headings with the same sign."""
    dividers = [at for at, line in enumerate(body) if re.fullmatch(r"={5,}", line.strip())]
    dividers = [at for at in dividers if len(body[at].strip()) == width] or dividers
    if len(dividers) != 1:
        raise Refusal(f"a SEARCH block has {'more than one' if dividers else 'no'} ======= line; it needs exactly one")
    return dividers[0]


def _hunks(lines: list[str]) -> list[Replacement]:
    """Line numbers are ignored: models get them wrong."""
    hunks = [Replacement([], [], may_append=False)]
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if re.match(r"\+\+\+ /dev/null|rename from |deleted file mode|(old|new) mode \d", line):
            raise Refusal("a diff cannot delete or rename a file, or change its mode")
        if line.startswith("+++ ") and (before.startswith("--- ") or after.startswith("@@")):
            path = line[4:].partition("\t")[0].strip().removeprefix("b/")
            hunks.append(Replacement([], [], path, may_append=False))
        elif line.startswith("@@"):
            hunks.append(Replacement([], [], hunks[-1].path, may_append=False))
        elif not re.match(r"diff -|index \w+\.\.|new file mode|\\ No newline|--- .*\n(\+\+\+ |@@)", f"{line}\n{after}"):
            text = line[1:] if line[:1] in "+- " else line
            if not line.startswith("+"):
                hunks[-1].old.append(text)
            if not line.startswith("-"):
                hunks[-1].new.append(text)
    return [hunk for hunk in hunks if hunk.old != hunk.new]
