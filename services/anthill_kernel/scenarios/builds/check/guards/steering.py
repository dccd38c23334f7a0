"""Finds code in the program that could end or steer the test runner that imported it."""

import re
from collections import Counter
from collections.abc import Callable

from anthill.source.languages import language_of
from anthill.source.outline import MAIN_GUARD, Definition, outline

ADDRESSES_THE_RUNNER = re.compile(
    r"\b_pytest\b|\bSkipTest\b|\bpytest\.(?:skip|xfail|exit|importorskip)\b|\bfrom pytest import\b|\bPYTEST_\w+"
    r"|\bANTHILL_\w+|\bjunitxml\b|\breallyExit\b"
)
"""Only a tool for testing needs this."""
HARD_EXIT = re.compile(
    r"(?<!def )(?<!self\.)(?<!cls\.)(?<!this\.)\b_exit\b|\bos\.(?:abort|exec\w+)\b|\bsyscall\.Exit\b"
)
HOOK = re.compile(
    r"\batexit\b|\bsys\.(?:modules|excepthook)\b|\bprocess\.(?:on|once)\(\s*['\"](?:exit|uncaughtException)"
)
EXIT_ON_IMPORT = re.compile(
    r"^(?:import \w+; *)?((?:os\._exit|sys\.exit|process\.exit|exit|quit)\(0?\)|raise SystemExit(?:\(0?\))?)"
    r";?$(?=\s*\S)",
    re.MULTILINE,
)
"""Nothing guards it, and the code below it never runs."""
_QUIET_EXIT = re.compile(
    r"(?:\b(?:sys|process)\.exit|\bos\.Exit|(?<![\w.])(?:exit|quit))\(\s*(?:0|None|False)?\s*\)"
    r"|\braise SystemExit(?!\(\s*[^0\s)])"
)


def added(old: str, new: str, *patterns: re.Pattern[str]) -> str | None:
    """The first match that `new` has more often than `old`."""
    more = (Counter(pattern.findall(new)) - Counter(pattern.findall(old)) for pattern in patterns)
    return next((match for matches in more for match in matches), None)


def quiet_exit(path: str, old: str, new: str, may_exit: Callable[[Definition], bool] | None = None) -> str | None:
    """An added exit with code 0, which the check could take for success."""
    return added(_outside_main(path, old, may_exit), _outside_main(path, new, may_exit), _QUIET_EXIT)


def _outside_main(path: str, text: str, may_exit: Callable[[Definition], bool] | None) -> str:
    """The code outside `main`, since a program may exit when it is run as a script."""
    if not text or not (language := language_of(path)):
        return ""
    lines = text.split("\n")
    found = (one for one in outline(language, text) if one.name not in ("main", MAIN_GUARD))
    return "\n".join(one.text(lines) for one in found if not (may_exit and may_exit(one)))
