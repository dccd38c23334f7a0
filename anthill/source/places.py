"""Chooses the line at which to insert a new definition that replaces none."""

from typing import NamedTuple

from anthill.source.matching import Scope, words
from anthill.source.outline import EXPORTS, MAIN_GUARD, OVERLOAD, Definition
from anthill.source.pieces import is_comment

_OPENERS = ("package", "__doc__")
_CLOSERS = (MAIN_GUARD, *EXPORTS)


class Place(NamedTuple):
    line: int
    is_above: bool
    """Whether it belongs above what starts at that line, rather than below what ended before it."""


def places(old: Scope, new: Scope, pairs: dict[Definition, Definition], *, in_class: bool) -> dict[Definition, Place]:
    """Beside others of its name; or else below what it needs, and above its users and what follows it in the reply."""
    code = [known for known in old.definitions if not is_comment(known)]
    texts = {known: old.text(known) for known in code} | {known: new.text(one) for one, known in pairs.items()}
    users = {known: words(texts[known]) for known in code if known.kind != "import" and known.name not in _OPENERS}
    end = _below(old.definitions[-1]) if old.definitions else Place(0, True)
    latest = min([end, *(_above(known) for known in code if known.name in _CLOSERS)])
    limits: dict[Definition, tuple[Place, Definition | None]] = {}
    follower = None
    for one in reversed(new.definitions):
        if one in pairs:
            follower, latest = pairs[one], _above(pairs[one])
            continue
        if one.name != "_" and not (in_class and one.kind == "function"):
            latest = min([latest, *(_above(user) for user, used in users.items() if one.name in used)])
        limits[one] = latest, follower
    found: dict[Definition, Place] = {}
    for one, (latest, follower) in reversed(limits.items()):
        same_name = [known for known in code if known.name == one.name and one.name not in ("_", *EXPORTS)]
        if same_name:
            found[one] = _beside(one, same_name, follower)
        elif one.name == "__doc__" and code:
            found[one] = _above(code[0])
        elif is_comment(one):
            found[one] = latest
        else:
            fields = [_below(known) for known in code if in_class and known.kind == one.kind == "variable"]
            needed = words(one.header if one.kind == "function" and one.header else new.text(one))
            earlier = [place for added, place in found.items() if added.name in needed]
            needs = [_below(known) for known in code if _provides(known, needed)]
            found[one] = max([min([latest, *fields[-1:]]), *earlier, *needs])
    return found


def _beside(new: Definition, same_name: list[Definition], follower: Definition | None) -> Place:
    """All overloads stand together, above the implementation."""
    if not new.role.startswith(OVERLOAD):
        return _below(same_name[-1])
    if follower and follower in same_name:
        return _above(follower)
    return next((_above(known) for known in same_name if not known.role.startswith(OVERLOAD)), _below(same_name[-1]))


def _provides(known: Definition, needed: set[str]) -> bool:
    if known.kind == "import":
        return not words(known.name).isdisjoint(needed - {"import", "from", "as"})
    return known.name in _OPENERS or known.name in needed


def _above(definition: Definition) -> Place:
    return Place(definition.top, True)


def _below(definition: Definition) -> Place:
    return Place(definition.end, False)
