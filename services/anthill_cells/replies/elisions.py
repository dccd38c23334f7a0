"""Refuses placeholders such as "# rest of the file unchanged". Applied, they would delete the code left out."""

import re
from collections import Counter

from anthill.base.errors import Refusal

_ELISION = re.compile(
    r"(?:#|//|/\*|<!--)\s*(?:\.\.\.|…"
    r"|.*\b(?:rest|remainder) of (?:the |your )?(?:\w+ )?(?:file|code|class|function|module|impl)"
    r"|.*\b(?:existing|previous|other|remaining|original) (?:code|functions|methods|implementation)"
    r"(?:\W*$|(?: goes)? here\b|.*\b(?:unchanged|same|omitted|as is)\b)|\W*(?:unchanged|same as (?:before|above))\W*$"
    r"|.*omitted for brevity)|^(?:\.\.\.|…)\s*$",
    re.IGNORECASE,
)
# An ordinary comment may match these too, so they count only where lines went missing.
_LIKELY_ELISION = re.compile(
    r"^\s*[\[(]?(?:\.\.\.|…)(?:[\])\s]*$| ?[a-z ]*(?:\.\.\.|…|[\])])\s*$)"
    r"|(?:^\s*(?:[\[(*_;%]|--|\.\.\.|…)|#|//|/\*|<!--).*"
    r"(?:\b(?:rest|remainder|remaining|everything|others?|existing|original|logic|body|code|sections?|lines)\b.*"
    r"\b(?:unchanged|the same|as before|as is|as it was|omitted|not shown)\b"
    r"|\b(?:keep|same as) (?:the )?(?:existing|rest|original|before)\b|\b(?:as before|snip|truncated)\W*$)",
    re.IGNORECASE,
)


def refuse_elision(code: str, old: str) -> None:
    _refuse(_ELISION, code, old)


def refuse_likely_elision(new: str, old: str) -> None:
    lost, gained = _lines(old) - _lines(new), _lines(new) - _lines(old)
    if lost.total() >= min(gained.total(), 2):
        # A comment at the end of a line of code is no placeholder, unless more lines were removed than added.
        suspects = (line for line in gained if lost.total() > gained.total() or not re.match(r"\w", line))
        _refuse(_LIKELY_ELISION, "\n".join(suspects), "")


def _refuse(pattern: re.Pattern[str], code: str, old: str) -> None:
    known = _lines(old)
    for line in code.split("\n"):
        if line.strip() not in known and pattern.search(line[:300]):
            raise Refusal(f"it left code out ({line.strip()[:60]}); write each definition in full")


def _lines(text: str) -> Counter[str]:
    return Counter(filter(None, map(str.strip, text.split("\n"))))
