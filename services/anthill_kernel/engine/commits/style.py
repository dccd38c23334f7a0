"""Fits a commit's subject to the conventions that a repository's log plainly follows."""

import re
from collections.abc import Callable, Sequence

_CONVENTIONAL = re.compile(r"(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]*\))?!?: ")
_PREFIX = re.compile(r"(\S+: )?")
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?= |$)")
_FEWEST, _SHARE = 3, 0.7
_TYPES = {
    "docs": r"document|(add|write|update|fix|improve) (the |an? )?(\w+ in (the )?)?(doc(s|umentation|string)|readme)",
    "test": r"(test|cover) |(add|write) (\w+ ){0,2}tests?\b",
    "refactor": r"(refactor|renam|mov|extract|inlin|simplif|split|clean|delet|remov)",
    "fix": r"(fix|correct|repair|mend|prevent|stop|avoid)|.*\b(pass|bug|crash|fail|wrong|broken)",
    "feat": r"(also )?(add|implement|support|allow|accept|handle|create|write|build|introduce|let)",
}


def styled(subject: str, log: Sequence[str], *, fixes_tests: bool) -> str:
    """`log` has recent subjects. Where they disagree or are too few, only a final full stop is dropped."""

    def mostly(holds: Callable[[str], object]) -> bool:
        return len(log) >= _FEWEST and sum(bool(holds(one)) for one in log) >= _SHARE * len(log)

    prefix, text = _parts(subject)
    if mostly(_CONVENTIONAL.match) and not _CONVENTIONAL.match(subject):
        kinds = (kind for kind, words in _TYPES.items() if re.match(words, text, re.IGNORECASE))
        kind, scope = next(kinds, "fix" if fixes_tests else "chore"), prefix.removesuffix(": ").lower()
        prefix = f"{scope}: " if _CONVENTIONAL.match(f"{scope}: ") else f"{kind}({scope}): " if scope else f"{kind}: "
    if (word := _PLAIN_WORD.match(text)) and word[0][1:] == word[0][1:].lower():  # a name such as parseURL stays
        if mostly(lambda one: _parts(one)[1][:1].islower()):
            text = text[0].lower() + text[1:]
        elif mostly(lambda one: _parts(one)[1][:1].isupper()):
            text = text[0].upper() + text[1:]
    if not text.endswith(("...", "?", "!")):
        text = text.removesuffix(".") + "." * mostly(lambda one: one.endswith("."))
    return prefix + text


def _parts(subject: str) -> tuple[str, str]:
    """A prefix such as `fix(parser): ` or `net/http: `, and the rest."""
    _, prefix, text = _PREFIX.split(subject, maxsplit=1)
    return prefix or "", text
