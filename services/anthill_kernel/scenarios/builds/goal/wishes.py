"""Parses what a goal plainly asks for. Only English imperatives count, since a wrong reading costs more than none."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

MAX_GOAL_CHARACTERS = 20_000
MAX_WISHES = 40
_MAX_SENTENCE_CHARACTERS = 600

Verb = Literal["add", "delete", "rename", "change", "test", "depend"]
Extra = Literal["changelog", "readme", "docs", "tests"]

_VERBS: dict[Verb, str] = {
    "add": "add|create|implement|introduce|write|define|expose|provide",
    "delete": "delete|remove|drop",
    "rename": "rename|move",
    "change": "update|change|edit|modify|rewrite|adjust|amend|extend",
}
_OTHER_VERBS = "fix|make|use|support|document|mention|note|record|cover|test|refactor|replace|get|install|keep|leave"
_ANY_VERB = "|".join([*_VERBS.values(), _OTHER_VERBS])
_NOT_PROSE = re.compile(r"^ {0,3}(```|~~~).*?(^ {0,3}\1|\Z)|^(>|    |\t)[^\n]*", re.MULTILINE | re.DOTALL)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;](?:\s|$)|\n(?=\n| ?(?:[-*+]|\d+[.)]) |[A-Z])")
_OPENING = re.compile(
    r"\s*(?:(?:[-*+]|\d+[.)]) )?(?:\[ \] )?(?:\w{1,12}(?:\([^()]{0,40}\))?: )?"
    r"(?:(?:please|also|and|then|now|finally|can you|could you),? ){0,3}",
    re.IGNORECASE,
)
_NEXT_CLAUSE = re.compile(rf"(?:,? (?:and then|and also|and|then) |, )(?=(?:{_ANY_VERB}) )", re.IGNORECASE)
_HEDGE = re.compile(
    r"\b(if|unless|maybe|optional(ly)?|either|(as|where|when) (needed|necessary|appropriate))\b", re.IGNORECASE
)
_NEGATION = re.compile(r"\b(no|not|never|without|except|nor|leave|skip)\b|n['\u2019]t\b", re.IGNORECASE)
_KIND = r"(?:sub-?)?command|function|method|class|flag|option|file|module|script|helper|folder|directory"
_ARTICLE = r"(?:(?:an?|the|new|old|unused|dead|obsolete|empty|public|cli) ){0,3}"
_NAME = r"`[^`]{1,80}`|--[a-z][\w-]{1,40}|[\w.]{1,80}\([^()]{0,80}\)|[\w./-]{0,120}(?:\w\.[a-z]\w{0,4}|\w/)(?![\w/])"
_OBJECT = re.compile(
    rf"{_ARTICLE}(?:(?P<before>{_KIND}) (?:called |named )?)?"
    rf"(?P<name>{_NAME}|[a-z]\w{{0,40}}_\w{{1,40}}\b|(?<=\ba )[a-z]{{3,20}}(?= (?:sub-?)?command\b))"
    rf"(?: (?P<after>{_KIND})\b)?(?P<rest>.*)",
    re.IGNORECASE,
)
_ENDS_OBJECT = re.compile(r"$|[,:]| (to|in|on|that|which|for|with|so|and|as|because|since)\b| \(", re.IGNORECASE)
_TESTS = r"(?:(?:unit|regression|integration|more|some|missing|new) ){0,2}test(?:s| cases?)?"
_EXTRAS: dict[Extra, str] = {
    "changelog": r"change ?log(?:\.\w{2,3})?(?: (?:line|entry|note))?",
    "readme": r"readme(?:\.\w{2,3})?",
    "docs": r"docs|documentation",
    "tests": _TESTS,
}
_BEFORE_EXTRA = r"(?:^(?:add|write|update|extend|create)|,? with|,| and|,? including|,? plus)"
_AFTER_EXTRA = r"(?=$|[,:]| \(| (?:and|for|about|too|accordingly|included|that|to (?:match|say|cover))\b)"
_INTO = r"^(?:document|mention|note|record|add) .{0,80} (?:in|to)"
_DEPENDENCY = re.compile(
    r"(add|use|install) (an? |the )?(new (dev )?dependency|\S{1,60} (as an? (new |dev )?dependency|to (the )?"
    r"(dependencies|requirements\b))|dependency (on )?\S)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Wish:
    verb: Verb | None
    """None for a clause that asks for something else, or that only informs."""
    clause: str
    name: str = ""
    """What the verb acts on, if the goal names it."""
    kind: str = ""
    """The goal's own word for it, such as `command`."""
    target: str = ""
    """The new name, in a rename."""
    extras: tuple[Extra, ...] = ()


def prose_of(goal: str) -> str:
    """Without code blocks and quotations."""
    text = _NOT_PROSE.sub("", goal[:MAX_GOAL_CHARACTERS].replace("\r\n", "\n"))
    return re.sub(r"[^\S\n]+", " ", text.replace("``", "`"))


def affirmed(clause: str) -> str:
    """The part before a word such as "not" or "without"."""
    return _NEGATION.split(clause, maxsplit=1)[0].rstrip()


@lru_cache(16)
def wishes_of(goal: str) -> tuple[Wish, ...]:
    """One for each clause."""
    wishes = []
    for part in _SENTENCE_END.split(prose_of(goal))[: 4 * MAX_WISHES]:
        sentence = " ".join(part.split())[:_MAX_SENTENCE_CHARACTERS]
        opening = _OPENING.match(sentence)
        if not (sentence := sentence[opening.end() if opening else 0 :]):
            continue
        if _HEDGE.search(sentence.partition(",")[0] if len(sentence) > 200 else sentence):
            wishes.append(Wish(None, sentence))
        elif re.match(rf"(?:{_ANY_VERB}) ", sentence, re.IGNORECASE):
            wishes += (wish for clause in _NEXT_CLAUSE.split(sentence) for wish in _with_listed(_wish(clause)))
        else:  # its verb may be one that we do not know, so only a clause after a comma is surely an order
            first, *later = re.split(rf", (?:and|then) (?=(?:{_ANY_VERB}) )", sentence)
            wishes += [Wish(None, sentence)] if _NEGATION.search(first) else [Wish(None, first), *map(_wish, later)]
    return tuple(wishes[:MAX_WISHES])


def _wish(clause: str) -> Wish:
    word, _, rest = clause.partition(" ")
    verb = next((verb for verb, words in _VERBS.items() if word.lower() in words.split("|")), None)
    extras = () if verb == "delete" else _extras(clause)
    if _DEPENDENCY.match(clause):
        return Wish("depend", clause, extras=extras)
    if verb == "add" and re.match(rf"(?:an? )?{_TESTS}(?=$| (?:for|to|of|that|covering)\b)", rest, re.IGNORECASE):
        return Wish("test", clause, extras=("tests",))
    if renamed := re.fullmatch(r"rename (?:the )?(?:function )?([a-z]\w+) to (\w+)", clause, re.IGNORECASE):
        return Wish("rename", clause, renamed[1], target=renamed[2])
    if removed := re.fullmatch(r"(?:remove|delete) `?(\w+(?:\(\))?)`? from `?[\w/]+\.py`?", clause, re.IGNORECASE):
        return Wish("delete", clause, removed[1], "function") if "__init__" not in clause else Wish(verb, clause)
    if not (verb and (found := _OBJECT.match(rest)) and _ENDS_OBJECT.match(found["rest"])):
        return Wish(verb, clause, extras=extras)
    target = _OBJECT.match(found["rest"].removeprefix(" to ")) if verb == "rename" else None
    if verb == "delete" and re.match(r" (in|on|for|as|with|to)\b", found["rest"]):  # only some use of it
        return Wish(verb, clause)
    kind = (found["before"] or found["after"] or "").lower()
    return Wish(verb, clause, found["name"].strip("` "), kind, target["name"].strip("` ") if target else "", extras)


def _with_listed(wish: Wish) -> list[Wish]:
    """In "add `a()`, `b()` and `c()`", each is a wish."""
    listed = re.match(r"\w+ (?:the )?`[^`]+`((?:(?:, and|,| and) `[^`]+`)+)(?=$|,| to [^`]*`?[\w/]+\.)", wish.clause)
    more = re.findall("`([^`]+)`", listed[1]) if listed and wish.name and wish.verb in ("add", "delete") else []
    return [wish, *(replace(wish, name=name, extras=()) for name in more)]


def _extras(clause: str) -> tuple[Extra, ...]:
    asked = affirmed(clause.replace("`", ""))
    return tuple(
        extra
        for extra, noun in _EXTRAS.items()
        if re.search(
            rf"(?:{_BEFORE_EXTRA}|{_INTO}) (?:(?:an?|the|its|their) )?(?:{noun}){_AFTER_EXTRA}", asked, re.IGNORECASE
        )
    )
