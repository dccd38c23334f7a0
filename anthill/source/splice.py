"""Splices definitions into a file, each in place of the one with its name, and leaves the rest unchanged."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from anthill.base.errors import Refusal
from anthill.source.imports import add_import
from anthill.source.matching import Scope, covers, owners_of, pair, words
from anthill.source.outline import EXPORTS, OVERLOAD, Definition, outline
from anthill.source.pieces import COMMENT_STARTS, inside, is_comment, pieces
from anthill.source.places import places

_BARE_CLASS = re.compile(r"(export )?class \w+:?\s*($|\n)")
"""`class Box:` is how a model says where its methods go, not a change of base classes."""
_METHOD = re.compile(r"^(?:\t| {2}| {4})(?:async )?((?:[gs]et )?\w+)\(.*\) \{", re.MULTILINE)
"""A method of a JavaScript object. Such an object is replaced as a whole."""
_REMARK = re.compile(r"\b(fix|updat|correct|modif|chang)", re.IGNORECASE)
"""A comment about the edit, not about the code."""
_QUOTE_IT = "use a SEARCH and REPLACE block"


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[str]
    rank: int = 0
    """Among additions at one line: a class's last member, what follows the line before, what leads the next."""


def splice(language: str, text: str, fragment: str, prefer: Sequence[str] = ()) -> str:
    """Return `text` with all that `fragment` has, or raise `Refusal`. What the fragment leaves out stays.

    A method may come without its class; `prefer` names the ones that are meant, where several classes have it.
    """
    old, new = _file(language, text), _file(language, fragment)
    known = {found.name for found in old.definitions if found.kind == "import"}
    imports = [found for found in new.definitions if found.kind == "import" and found.name not in known]
    owners = owners_of(old, new, prefer) if language == "python" else {}
    elsewhere = {*owners, *imports}
    own = [found for found in new.definitions if found not in elsewhere]
    edits = list(_edits(language, old, Scope(new.lines, own), None))
    for owner in dict.fromkeys(owners.values()):
        methods = [found for found in new.definitions if owners.get(found) == owner]
        edits += _member_edits(language, old.lines, owner, Scope(new.lines, methods), "")
    lines, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end, edit.rank)):
        if edit.start < at:
            raise Refusal(f"it gives the code at `{old.lines[edit.start].strip()[:60]}` twice; give it once")
        lines += [*old.lines[at : edit.start], *edit.lines]
        at = edit.end
    text = "\n".join([*lines, *old.lines[at:]])
    for statement in dict.fromkeys("\n".join(_moved(found, new.lines, "")) for found in imports):
        text = add_import(language, text, statement)
    return text


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def drops_comments_or_decorators(new: str, old: str) -> bool:
    """Whether `new` has fewer comments, docstrings or decorators."""
    marks = (COMMENT_STARTS, ('"""', "'''"), ("@",))
    before, after = ([line.lstrip() for line in text.split("\n")] for text in (old, new))
    return any(
        sum(line.startswith(mark) for line in after) < sum(line.startswith(mark) for line in before) for mark in marks
    )


def _file(language: str, text: str) -> Scope:
    lines = text.split("\n")
    return Scope(lines, pieces(outline(language, text), lines, 0, len(lines)))


def _member_edits(language: str, lines: list[str], owner: Definition, new: Scope, prefix: str) -> Iterator[_Edit]:
    if (span := inside(language, owner, lines)) is None:
        raise Refusal(f"it gives only part of `{owner.name}`; write all of it, or {_QUOTE_IT}")
    members = pieces([_unqualified(member, f"{owner.name}.") for member in owner.members], lines, *span)
    given = [_unqualified(member, prefix) for member in new.definitions]
    given = [member for member in given if member.name not in ("...", "pass")]
    indent = indent_of(lines[owner.members[0].start])
    return _edits(language, Scope(lines, members), Scope(new.lines, given), indent)


def _unqualified(member: Definition, prefix: str) -> Definition:
    members = tuple(_unqualified(inner, prefix) for inner in member.members)
    also = tuple(name.removeprefix(prefix) for name in member.also)
    return replace(member, name=member.name.removeprefix(prefix), members=members, also=also)


def _edits(language: str, old: Scope, new: Scope, indent: str | None) -> Iterator[_Edit]:
    """`indent` is that of a class's members, and None at the top of a file."""
    new = Scope(new.lines, _without_repeats(old, new))
    pairs = pair(old, new)
    for found, known in pairs.items():
        yield from _replacement(language, old.lines, known, new.lines, found)
    is_spaced = language == "python" and indent is None
    for found, (at, is_above) in places(old, new, pairs, in_class=indent is not None).items():
        _refuse_misplaced(found, old)
        is_tight = found.kind == "variable" and (indent is not None or found.role.startswith(OVERLOAD))
        body, gap = _moved(found, new.lines, indent or ""), [""] * (0 if is_tight else 1 + is_spaced)
        yield _Edit(at, at, [*body, *gap] if is_above else [*gap, *body], 1 if is_above else -len(indent or ""))


def _refuse_misplaced(addition: Definition, old: Scope) -> None:
    if addition.kind == "statement" and re.match(r"return\b", addition.name):
        raise Refusal("it gives only part of a function; write each definition in full")
    blocks = (known.name for known in old.definitions if known.kind == "statement" and not is_comment(known))
    if any(re.search(rf"\b(def|class|function) {re.escape(addition.name)}\b", block) for block in blocks):
        raise Refusal(f"`{addition.name}` is defined inside a block, such as an `if`; {_QUOTE_IT}")


def _without_repeats(old: Scope, new: Scope) -> list[Definition]:
    """Of two plain functions with one name, keep the later. Drop comments that the old text has already."""
    there = {line.strip() for line in old.lines}

    def identity(found: Definition) -> object:
        is_plain = found.kind == "function" and not found.header.startswith(("@", "func init("))
        return found.key if is_plain and sum(known.key == found.key for known in old.definitions) < 2 else found

    kept = {identity(found): found for found in new.definitions}.values()
    return [
        found
        for found in kept
        if not (is_comment(found) and all(line.strip() in there for line in new.text(found).split("\n")))
    ]


def _replacement(
    language: str, lines: list[str], old: Definition, new_lines: list[str], new: Definition
) -> Iterator[_Edit]:
    before, after = old.text(lines), new.text(new_lines)
    if (old.kind == "import" and after.split() == before.split()) or _is_placeholder(old, before, new, after):
        return
    if lost := sorted({old.name, *old.also} - {new.name, *new.also}) if old.also else None:
        raise Refusal(f"`{lost[0]}` is declared together with `{new.name}`; give both, or {_QUOTE_IT}")
    if old.name in EXPORTS and (lost := sorted(_listed(before) - _listed(after))):
        if _listed(after) <= _listed(before):
            return
        raise Refusal(f"its exports leave out `{lost[0]}`; list them all, or {_QUOTE_IT}")
    if old.kind == "variable" and (lost := sorted(set(_METHOD.findall(before)) - set(_METHOD.findall(after)))):
        raise Refusal(f"it leaves `{lost[0]}` out of `{old.name}`; write all of it, or {_QUOTE_IT}")
    is_bare = bool(_BARE_CLASS.match(new.header)) and not _BARE_CLASS.match(old.header)
    is_whole = (
        covers([new], [old])
        and not is_bare
        and _loose(new) >= _loose(old)
        and not drops_comments_or_decorators(after, before)
    )
    span, new_span = inside(language, old, lines), inside(language, new, new_lines)
    keys = [member.key for member in old.members]
    is_reordered = [member.key for member in new.members if member.key in keys] != keys
    has_no_members = all(member.kind == "statement" for member in old.members)
    if span and new_span and not (is_whole and (is_reordered or has_no_members)):
        if not is_bare:
            yield _in_place(lines, replace(old, end=span[0]), new_lines, replace(new, end=new_span[0], header=""))
        members = Scope(new_lines, pieces(new.members, new_lines, *new_span))
        yield from _member_edits(language, lines, old, members, f"{new.name}.")
    elif new.kind == old.kind and not covers(new.members, old.members):
        raise Refusal(f"it gives only part of `{old.name}`; write all of it, or {_QUOTE_IT}")
    else:
        yield _in_place(lines, old, new_lines, new)


def _listed(exports: str) -> set[str]:
    is_a_list = re.search(r"^(export (type |default )?|module\.exports *= *)\{", exports, re.MULTILINE)
    return set(re.findall(r"(?:\{\s*|, *\n? *)(\w+)(?=\s*[,:}(]| as )", exports)) if is_a_list else set()


def _loose(owner: Definition) -> int:
    """How many of its members have no name, such as a static block; or for a test suite, lines that are no test."""
    if owner.kind == "test":
        return owner.end - owner.start - sum(member.end - member.top + 1 for member in owner.members)
    return sum(member.kind == "statement" and not member.name.endswith("pass") for member in owner.members)


def _is_placeholder(old: Definition, before: str, new: Definition, after: str) -> bool:
    """`def f(): ...` stands for the function as it is. Any other empty body might be meant, or might not."""
    gaps = [len(re.findall(r"^\s*\.\.\.\s*$", text, re.MULTILINE)) for text in (before, after)]
    if new.kind != "function" or old.is_stub:
        return False
    if new.is_stub and not re.search(r"\bpass\s*$|\{\s*\}\W*$", after) and words(new.header) <= words(old.header):
        return True
    if new.is_stub or (gaps[1] > gaps[0] and after.count("\n") <= before.count("\n")):
        raise Refusal(f"it left code out of `{old.name}`; write each definition in full, or {_QUOTE_IT}")
    return False


def _moved(new: Definition, new_lines: list[str], indent: str) -> list[str]:
    return _indented(new_lines[new.top : new.end], indent_of(new_lines[new.start]), indent)


def _indented(lines: list[str], own: str, indent: str) -> list[str]:
    return lines if own == indent else [indent + line.removeprefix(own) if line.strip() else "" for line in lines]


def _in_place(lines: list[str], old: Definition, new_lines: list[str], new: Definition) -> _Edit:
    """The old comments, decorators, `export` and docstring stay, unless new ones came."""
    indent = indent_of(lines[old.start])
    moved, start, body = _moved(new, new_lines, indent), new.start - new.top, new.body - new.top
    docstring = old.docstring(lines)
    if docstring and start < body < len(moved) and not new.docstring(new_lines):
        moved[body:body] = _indented(docstring, indent_of(docstring[0]), indent_of(moved[body]))
    lead = re.match(
        r"export (default )?|@(?s:.*?)\n\s*(?=(async |)def |class )", old.header or lines[old.start].lstrip()
    )
    if lead and not moved[start].lstrip().startswith(("@", "export ")):
        moved[start] = indent + lead[0] + moved[start].lstrip()
    decorators = [row for row in range(old.top, old.start) if lines[row].lstrip().startswith("@")]
    if start and decorators and not any(line.lstrip().startswith("@") for line in moved[: start + 1]):
        moved[start:start] = lines[decorators[0] : old.start]
    comment = lines[old.top : decorators[0] if decorators else old.start]
    if start and not _rewrites(new_lines[new.top : new.start], comment):
        moved[:0] = comment
    return _Edit(old.top if start else old.start, old.end, moved)


def _rewrites(new: list[str], old: list[str]) -> bool:
    """Whether a new comment is meant to replace an old one. `# Fixed version` must not replace a licence."""
    before, after = (re.findall(r"\w+", " ".join(comment)) for comment in (old, new))
    is_alike = SequenceMatcher(None, before, after).ratio() >= 0.5
    return is_alike or (len(after) >= len(before) and not _REMARK.search(" ".join(after)))
