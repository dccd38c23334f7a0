"""Matches each new definition to the old one that it replaces. None is replaced twice, and ambiguity is refused."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from anthill.base.errors import Refusal
from anthill.source.outline import OVERLOAD, Definition, flatten
from anthill.source.pieces import is_comment

_ALIKE, _NEARLY_THE_SAME = 0.6, 0.85
_BLOCK = re.compile(r"(if|for|while|with|try|switch|match|namespace)\b")
_CALL_AND_SUBJECT = re.compile(r"[^,:{]*")


@dataclass(frozen=True)
class Scope:
    """The top of a file, or the inside of a class."""

    lines: list[str]
    definitions: Sequence[Definition]

    def text(self, definition: Definition) -> str:
        return definition.text(self.lines)


def pair(old: Scope, new: Scope) -> dict[Definition, Definition]:
    """Maps each new definition or statement to the old one that it replaces, if any."""
    pairs = same_named(old, new)
    taken = set(pairs.values())
    free = [known for known in old.definitions if known not in taken]
    fresh = {one.name for one in new.definitions if one not in pairs and one.kind != "statement"}
    for one in new.definitions:
        if one.kind == "statement" and one not in pairs and (copied := _copied_statement(one, free, fresh)):
            pairs[one] = copied
            free.remove(copied)
    return pairs


def same_named(old: Scope, new: Scope) -> dict[Definition, Definition]:
    """Among several with one name and role, the most similar are paired. A tie goes to the last, which is in effect."""
    by_name = defaultdict(list)
    for known in old.definitions:
        for name in (known.name, *known.also):
            by_name[name].append(known)
    named = [(one, known) for one in new.definitions for name in (one.name, *one.also) for known in by_name[name]]
    pairs: dict[Definition, Definition] = {}
    taken = set()
    for is_namesake in (_same_in_all, _same_but_bare, _same_role):
        options = [(one, known) for one, known in reversed(named) if is_namesake(one, known)]
        rivals = Counter(definition for option in options for definition in option)
        contested = {(one, known) for one, known in options if rivals[one] + rivals[known] > 2}
        options.sort(key=lambda both: _likeness(new, old, *both) if both in contested else (True, 1), reverse=True)
        for one, known in options:
            if one not in pairs and known not in taken and not _is_another_init(new, old, one, known):
                pairs[one] = known
                taken.add(known)
    return pairs | _lengthened_overloads(old, new, pairs)


def owners_of(old: Scope, new: Scope, prefer: Sequence[str]) -> dict[Definition, Definition]:
    """The class of each Python member that came without it. `prefer` names the members that were shown."""
    classes = [known for known in flatten(tuple(old.definitions)) if known.kind == "class"]
    top = {(known.name, _takes_self(known)) for known in old.definitions}
    unplaced = [one for one in new.definitions if (one.name, _takes_self(one)) not in top]
    owners = {}
    for one in (one for one in unplaced if one.kind == "function"):
        namesakes = {
            member: owner
            for owner in classes
            for member in owner.members
            if member.short_name == one.name and _takes_self(member) == _takes_self(one)
        }
        if meant := [member for name in prefer for member in namesakes if member.name == name][:1] or list(namesakes):
            owners[one] = namesakes[max(meant, key=lambda member: _likeness(new, old, one, member))]
    shown = [owner for name in prefer for owner in classes if owner.name in (name, name.rpartition(".")[0])]
    likeliest = next(iter([*owners.values(), *shown, *(classes if len(classes) == 1 else [])]), None)
    attributes = {member.short_name for member in likeliest.members} if likeliest and owners else set()
    for one in (one for one in unplaced if one not in owners):
        is_member = _takes_self(one) or "@staticmethod" in one.header or one.name in attributes
        if is_member and likeliest:
            owners[one] = likeliest
        elif is_member and classes:
            raise Refusal(f"it does not say which class `{one.name}` is for; write the class around it")
    return owners


def covers(new: Sequence[Definition], old: Sequence[Definition]) -> bool:
    """Whether `new` has every named definition in `old`, members included, and empties none."""

    def keys(definitions: Sequence[Definition]) -> Counter[tuple[str, str, bool]]:
        named = [found for found in flatten(tuple(definitions)) if found.kind not in ("import", "statement")]
        every = Counter((name, found.role, False) for found in named for name in (found.name, *found.also))
        return every + Counter((*found.key, True) for found in named if not found.is_stub)

    return keys(old) <= keys(new)


def words(*texts: str) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _takes_self(definition: Definition) -> bool:
    return bool(re.search(r"def \w+\(\s*(self|cls)\b", definition.header))


def _same_in_all(new: Definition, old: Definition) -> bool:
    return _same_role(new, old) and _parameters(new) == _parameters(old)


def _same_role(new: Definition, old: Definition) -> bool:
    return new.role == old.role


def _same_but_bare(new: Definition, old: Definition) -> bool:
    """A Python function that comes without its decorators is recognised by its parameters."""
    is_bare = new.name == old.name and new.header.startswith(("def ", "async def "))
    return is_bare and not old.role.startswith(OVERLOAD) and _parameters(new) == _parameters(old)


def _parameters(definition: Definition) -> list[str]:
    return re.findall(r"\w+", "".join(re.findall(r"def \w+\(([^)]*)", definition.header)[:1]))


def _likeness(new: Scope, old: Scope, one: Definition, known: Definition) -> tuple[bool, float]:
    return one.header == known.header, _ratio(new.text(one), old.text(known))


@lru_cache(256)
def _ratio(one: str, other: str) -> float:
    first, second = (re.findall(r"\w+|\S", text) for text in (one, other))
    return 1 if first == second else SequenceMatcher(None, first, second).ratio()


def _is_another_init(new: Scope, old: Scope, one: Definition, known: Definition) -> bool:
    """A Go file may have any number of `init` functions."""
    bodies = (new.text(one).partition("{")[2], old.text(known).partition("{")[2])
    return one.header == "func init()" and _ratio(*bodies) < _ALIKE


def _lengthened_overloads(old: Scope, new: Scope, pairs: dict[Definition, Definition]) -> dict[Definition, Definition]:
    """A full set of overloads, each with more parameters than before, is the old set changed."""
    found: dict[Definition, Definition] = {}
    for name in {one.name for one in new.definitions if one.role.startswith(OVERLOAD)}:
        before, after = (
            [one for one in scope.definitions if one.name == name and one.role.startswith(OVERLOAD)]
            for scope in (old, new)
        )
        if len(before) == len(after) > 1 and not any(one in pairs for one in after):
            both = dict(zip(after, before, strict=True))
            found |= both if all(one.role.startswith(known.role[:-1]) for one, known in both.items()) else {}
    return found


def _copied_statement(new: Definition, free: list[Definition], fresh: set[str]) -> Definition | None:
    """A statement has no name, so it can only be a changed copy of one that starts alike."""
    similar = {
        known: _ratio(new.name, known.name)
        for known in free
        if known.kind == "statement" and _first_word(known) == _first_word(new)
    }
    if not similar:
        return None
    known = max(similar, key=lambda known: (_subject(known) == _subject(new), similar[known]))
    likeness, same_subject = similar[known], _subject(known) == _subject(new)
    if is_comment(new) or new.name.startswith("try"):
        return known if likeness >= _NEARLY_THE_SAME else None
    if same_subject and likeness >= _ALIKE:
        return known
    if not same_subject and (likeness < _ALIKE or words(new.name) & fresh - words(known.name)):
        return None
    if _BLOCK.match(new.name) and likeness >= _NEARLY_THE_SAME:
        return known
    raise Refusal(f"`{new.name[:60]}` may or may not replace `{known.name[:60]}`; use a SEARCH and REPLACE block")


def _first_word(statement: Definition) -> list[str]:
    return re.findall(r"^[\w.]+|^\S", statement.name)


def _subject(statement: Definition) -> list[str]:
    """A call up to its first argument, or the first line of a block."""
    return _CALL_AND_SUBJECT.findall(statement.name)[:1]
