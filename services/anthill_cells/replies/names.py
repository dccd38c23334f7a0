"""Finds file names in a reply: on their own line, or in a heading, a comment or a sentence."""

import re

from anthill.source.languages import language_of

PATH = r"(?:\b[A-Za-z]:)?[\w./\\~-]*\w\.[A-Za-z][A-Za-z0-9]{0,11}"
_WITHOUT_SUFFIX = r"[A-Z][a-z]+file|LICEN[CS]E|NOTICE|README|CHANGELOG|VERSION|CODEOWNERS|\.[\w.-]+"
_IN_A_FOLDER = r"[\w.@-]+/(?:[\w.@+$()\[\]/-]+ ){0,2}[\w.@+$()\[\]/-]*\.[A-Za-z]\w*|(?:bin|scripts)/[\w./-]+"
_BARE_PATH = re.compile(rf"{PATH}|(?:[\w./-]*/)?(?:{_WITHOUT_SUFFIX})|(?:\.\.?|~)?/[\w./-]+|{_IN_A_FOLDER}")
_MAX_LINES_ABOVE = 8
_LABEL = re.compile(
    r"^(?:(?:new|updated|fixed|corrected|the) )*(?:file(?: ?name| ?path)?|path)(?![/.\w-])[*\s]*[:=]?", re.I
)
_ADDITION = re.compile(rf"^\W*(?:(?:and|then|also|now),? )?in [`*]*({PATH})[`*]*,? (?:also )?(?:add|define)\b", re.I)
_HEADING = re.compile(rf".*\b(?:create|update|edit|modify|fix|add|file|changes? (?:to|in))\W+({PATH})\W*", re.I)
_COMMENT = re.compile(r"\s*(?:#|//|/\*|<!--)\s*(.+?)\s*(?:\*/|-->)?\s*")
_DESTINATION = re.compile(
    r"(?:^\W*|[,.:;] |\b(?:then|also|and|now|to|will|I|we)(?:'ll)? |let's )"
    r"(?:(?:create|update|edit|change|modify)|(?:save|move|put|add|append|write|place|copy|create)\b.{0,80}?"
    r"\b(?:to|into|in|as|file|module|called|named)) (?:the |a |new |file |module )*"
    rf"[`*'\"]*({PATH})[`*'\"]*(?: file| with\b.*| as follows| like this| too)?[\s:.*]*$",
    re.IGNORECASE,
)


def as_path(line: str, known: list[str]) -> str | None:
    """The path, if the line is one and nothing more, whatever Markdown is around it."""
    text = re.sub(r"^[\s#>*+-]*(\d+[.)] )?|\((?:new|updated|fixed|modified)[^)]*\)", "", line[:1100])
    text = _LABEL.sub("", text.lstrip("*`=[ ")).strip("*`'\"=:[]- \t")
    return text if text in known or _BARE_PATH.fullmatch(text) else None


def above(prose: list[str], known: list[str]) -> str | None:
    """The path on one of the last two lines, or in the last heading, unless another source file is named since."""
    for distance, line in enumerate(reversed(prose[-_MAX_LINES_ABOVE:])):
        is_heading = line.startswith(("#", "**"))
        if (distance < 2 or is_heading) and (path := as_path(line, known)):
            return path
        if (distance and is_heading) or any(map(language_of, in_sentence(line, known))):
            break
    return None


def in_heading(heading: str) -> str | None:
    """The path in "### 2. Update `util.py`"."""
    found = _HEADING.fullmatch(heading[:300])
    return found[1] if found and not is_product_name(found[1]) else None


def in_comment(line: str, known: list[str]) -> str | None:
    """The path in `# src/calc.py`, but not in `# os.path`."""
    comment = _COMMENT.fullmatch(line[:1100])
    path = comment and as_path(comment[1], known)
    return path if path and (path in known or "/" in path or language_of(path)) and not is_product_name(path) else None


def in_sentence(line: str, known: list[str]) -> list[str]:
    found = [*(name for name in known if " " in name and name in line), *re.findall(PATH, line[-1100:])]
    return [name for name in found if name in known or not is_product_name(name)]


def as_destination(line: str) -> str | None:
    """The path in a sentence such as "Now add this to docs/usage.md:"."""
    found = _DESTINATION.search(line[-300:]) or _ADDITION.search(line[:300])
    return found[1] if found and not is_product_name(found[1]) else None


def is_product_name(name: str) -> bool:
    return bool(re.fullmatch(r"(Node|Vue|Next|Nuxt|React|Express|Three|D3)\.js", name, re.IGNORECASE))
