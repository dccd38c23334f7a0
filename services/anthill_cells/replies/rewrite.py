"""Applies one code block to one file: as the whole file if that loses nothing, and otherwise by definition."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from anthill.base.errors import Refusal
from anthill.contracts.turn.turns import Target
from anthill.source.languages import language_of, syntax_error_line
from anthill.source.matching import covers, words
from anthill.source.outline import Definition, flatten, outline
from anthill.source.pieces import COMMENT_STARTS
from anthill.source.splice import drops_comments_or_decorators, splice
from anthill_cells.replies.elisions import refuse_elision, refuse_likely_elision
from anthill_cells.replies.imports import with_imports
from anthill_cells.replies.replacements import HOW_TO_REPLACE
from anthill_cells.replies.strays import without_strays

_IMPORT_WORDS = {"import", "from", "as", "const", "let", "var", "require"}
_OPENS_A_BLOCK = re.compile(r"^\S.*(?:\{.*|:)$", re.MULTILINE)
_DEFINED = re.compile(r"^[ \t]*(?:\w+ )*?(?:def|class|function|func(?: \(.*?\))?) (\w+)|^([A-Z_]+) = ", re.MULTILINE)


def rewrite(target: Target, text: str | None, code: str) -> str:
    """The file's new text. `text` is None for a new file."""
    old, language = text or "", language_of(target.path)
    if language or not set(old.split("\n")) <= {"", *code.split("\n")}:  # prose may quote code with gaps
        refuse_elision(code, old)
    if language is None:
        _refuse_fragment(target, old, code)
        new = _in_place_of(old, code)
    else:
        new = _rewrite_source(language, target, text, as_definitions(language, code, target.definitions))
    refuse_likely_elision(new, old)
    return with_imports(old, new) if language == "python" else new


def as_definitions(language: str, code: str, shown: Sequence[str]) -> str:
    """Wraps a bare JavaScript method in its class, since it does not parse as a definition alone."""
    method = re.match(r"(?:\s*(?://|/?\*|@).*\n)*\s*(?:[a-z]+ )*?(?<!function )(#?\w+)[<(]", code[:2000])
    owner = method and next((name.partition(".")[0] for name in shown if name.endswith(f".{method[1]}")), None)
    is_member = owner and language not in ("python", "go") and syntax_error_line(language, code)
    return f"class {owner} {{\n{code}\n}}" if is_member else code


def _rewrite_source(language: str, target: Target, text: str | None, code: str) -> str:
    old = text or ""
    was_broken = bool(syntax_error_line(language, old))
    if (line := syntax_error_line(language, code)) and not was_broken:
        quoted = "".join(code.split("\n")[line - 1 : line]).strip()
        raise Refusal(f"the code for {target.path} has a syntax error at: {quoted[:100]}")
    if not (target.tests or re.search(r"test|\bspecs?\b|_spec\b", target.path, re.IGNORECASE)):
        code = without_strays(language, target.path, text, code)
    if not old.strip():
        return _in_place_of(old, code)
    if not code.strip():
        raise Refusal(f"it gave no code for {target.path}")
    if was_broken:  # then its outline cannot be trusted
        return _repaired(language, target, old, code)
    if _is_whole(language, old, code):
        return _in_place_of(old, code)
    new = splice(language, old, code, target.definitions)
    if syntax_error_line(language, new):
        raise Refusal(f"its code does not fit into {target.path}; give the whole file, or {HOW_TO_REPLACE}")
    only_adds = Counter(old.split("\n")) < Counter(new.split("\n"))
    if only_adds and all(found.kind == "statement" for found in outline(language, code)):
        raise Refusal(f"there is no telling where in {target.path} those lines go; {HOW_TO_REPLACE}")
    return new


def _repaired(language: str, target: Target, text: str, code: str) -> str:
    def lost(new: str) -> list[str]:
        return ["".join(name) for name in Counter(_DEFINED.findall(text)) - Counter(_DEFINED.findall(new))]

    if not lost(code) and len(code) > len(text) // 2 and not _loses_an_end(text, code):
        return _in_place_of(text, code)
    if missing := lost(new := splice(language, text, code, target.definitions)):
        raise Refusal(f"it would delete `{missing[0]}` from {target.path}; give the whole file, or {HOW_TO_REPLACE}")
    return new


def _in_place_of(text: str, code: str) -> str:
    """`code` as the file's text, keeping the old leading and trailing newlines, which a fence cannot show."""
    if not text.strip():
        return f"{code}\n" if code else text
    return text[: len(text) - len(text.lstrip("\n"))] + code.strip("\n") + text[len(text.rstrip("\n")) :]


def _refuse_fragment(target: Target, text: str, code: str) -> None:
    """In a file with no definitions a block replaces everything, so one that looks partial is refused."""
    if not text.strip() or text.strip("\n") == code:
        return
    if not target.whole:
        raise Refusal(f"you saw only part of {target.path}; {HOW_TO_REPLACE}")
    fewer_blocks = len(_OPENS_A_BLOCK.findall(code)) < len(_OPENS_A_BLOCK.findall(text))
    halved = 2 * len(code.strip().split("\n")) <= len(text.strip().split("\n"))
    if fewer_blocks or halved or not code.strip() or _loses_an_end(text, code):
        raise Refusal(f"it gave only part of {target.path}; give all of it, or {HOW_TO_REPLACE}")


def _loses_an_end(text: str, code: str) -> bool:
    """Whether the file's first or last lines are gone, with next to nothing in their place."""
    old, new = ([line.strip() for line in one.split("\n") if re.search(r"\w", line)] for one in (text, code))
    gone, fresh = Counter(old) - Counter(new), Counter(new) - Counter(old)
    for step in (1, -1):
        lost, came = (len(list(takewhile(odd.get, lines[::step]))) for odd, lines in ((gone, old), (fresh, new)))
        if lost > 2 * came and len(new) < len(old):
            return True
    return False


def _is_whole(language: str, text: str, code: str) -> bool:
    """Whether the block is plainly the whole file. An import that nothing uses is the only code that it may lose."""
    new, old, lines, old_lines = outline(language, code), outline(language, text), code.split("\n"), text.split("\n")
    kept = {found.name for found in new}
    needed = words(*(found.text(lines) for found in new if found.kind != "import")) - _IMPORT_WORDS
    needed -= words(*(found.name for found in new if found.kind == "import"))
    dropped = [found.name for found in old if found.kind == "import" and found.name not in kept]
    if (
        not covers(new, old)
        or all(found.kind == "import" or found.name == "__doc__" for found in old)  # then the imports are its API
        or any(words(name) & needed or re.match(r"""from \.|.*\*|import ['"_]""", name) for name in dropped)
        or len(_statements(new)) < len(_statements(old))
        or code.count("export ") < text.count("export ")
        or _comment_lines(new, lines) < _comment_lines(old, old_lines)
    ):
        return False
    named = {found.text(old_lines) for found in old if found.kind not in ("import", "statement")}
    if not named or any(found.text(lines) in named for found in new if found.name != "package"):
        return True  # it is a script, or it repeats an unchanged definition
    has_imports = all(any(found.kind == "import" for found in side) for side in (new, old))
    starts = [Counter(re.split(r"[^\w.]", name)[0] for name in _statements(side)) for side in (old, new)]
    return bool(has_imports or starts[0]) and starts[0] <= starts[1] and not drops_comments_or_decorators(code, text)


def _statements(definitions: list[Definition]) -> list[str]:
    return [
        found.name for found in flatten(definitions) if found.kind == "statement" and not found.name.endswith(".pass")
    ]


def _comment_lines(definitions: list[Definition], lines: list[str]) -> int:
    """How many lines of comment stand outside its functions."""
    within = {row for found in flatten(definitions) if not found.members for row in range(found.start, found.end)}
    return sum(line.lstrip().startswith(COMMENT_STARTS) for row, line in enumerate(lines) if row not in within)
