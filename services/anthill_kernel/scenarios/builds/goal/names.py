"""Looks in a project for the flags, commands, functions and files that a goal names."""

import re
from collections.abc import Iterable

from anthill_kernel.scenarios.builds.goal.wishes import MAX_WISHES, Wish, affirmed, prose_of, wishes_of
from anthill_kernel.scenarios.builds.locate.codebase import Codebase
from anthill_kernel.scenarios.builds.locate.keywords import query_of
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path

_PROSE = re.compile(r"\.(md|mdx|rst|txt|adoc|rdoc)$|(^|/)(README|CHANGE|HISTORY|NEWS)[A-Z]*$", re.IGNORECASE)
_DATA = re.compile(r"\.(json|toml|ya?ml|ini|cfg|html|css|xml|csv)$")


def is_prose(path: str) -> bool:
    return bool(_PROSE.search(path))


def is_file_name(wish: Wish) -> bool:
    """`res.json` may be a method, and `Node.js` a product."""
    if not re.fullmatch(r"[\w./-]+", wish.name) or wish.name.startswith(("/", "-")):
        return False
    if wish.kind in ("file", "folder", "directory"):
        return True
    if "/" in wish.name:
        return is_code(wish.name) or is_prose(wish.name) or bool(_DATA.search(wish.name))
    return wish.kind in ("", "module", "script") and wish.name.endswith((".py", ".md", ".rs", ".go", ".ts", ".sh"))


def paths_named(name: str, codebase: Codebase) -> list[str]:
    """A name that ends in a slash is a folder's."""
    name = name.removeprefix("./")
    if name.endswith("/"):
        return sorted(path for path in codebase.paths if path.startswith(name))
    return [name] if name in codebase.paths else sorted(path for path in codebase.paths if path.endswith(f"/{name}"))


def words_of(name: str) -> list[str]:
    """What a program that has the thing must spell: of `notes delete ID` two words, of `Cart.add(item)` one."""
    parts = re.sub(r"[(<\[{=].*", "", name).split()
    flags = [part for part in parts if part.startswith("--")]
    last = (re.split(r"[.#:]", part.rstrip(".:"))[-1] for part in flags or parts[:3])
    plain = (word for word in last if re.fullmatch(r"-*\w[\w-]{2,}", word) and not (word.isupper() and parts[1:]))
    return [word for word in (flat(re.sub("^--no-", "", word)) for word in plain) if word]


def flat(text: str) -> str:
    """`--dry-run`, `dry_run` and `DryRun` read the same."""
    return text.lower().replace("_", "").replace("-", "")


def absent(words: Iterable[str], texts: Iterable[str]) -> list[str]:
    left = list(words)
    for text in map(flat, texts):
        if not (left := [word for word in left if word not in text]):
            break
    return left


def is_program(path: str) -> bool:
    return not ((is_test_path(path) and not path.startswith(".")) or is_prose(path))


def program_texts(codebase: Codebase) -> Iterable[str]:
    return (f"{path}\n{file.text}" for path, file in codebase.surveyed.items() if is_program(path))


def files_in(goal: str, codebase: Codebase) -> list[str]:
    """The project's files that the goal names."""
    names = list(dict.fromkeys(re.findall(r"(?<![\w./-])[\w./-]{1,200}\.\w+", prose_of(goal))))
    return [path for name in names[:MAX_WISHES] for path in paths_named(name, codebase)]


def asks_to_use(goal: str, package: str) -> bool:
    name = rf"`?(?:py|python-)?{re.escape(package)}\b`?"
    verb = r"use|using|via|with|(?:switch|migrate|port)\b.{0,60} to"
    pattern = rf"\b(?:{verb}) (?:the )?{name}(?! arrays?\b)|\b{name} (?:package|library)"
    return any(re.search(pattern, affirmed(wish.clause), re.IGNORECASE) for wish in wishes_of(goal))


def asks_to_change(goal: str, path: str) -> bool:
    """A test is also named in order to say what must pass, so it counts only as the object of a verb."""
    name = path.rpartition("/")[2]
    place = rf"\b(?:in|to|from|[Ff]ix) (?:the )?`?[\w./-]{{0,200}}?(?<![\w-]){re.escape(name)}\b"
    return any(
        (wish.verb == "change" and f"/{path}".endswith(f"/{wish.name}"))
        or (
            not is_test_path(path) and re.search(place, affirmed(wish.clause)) and not re.search(r"\bpass", wish.clause)
        )
        for wish in wishes_of(goal)
    )


def asks_to_change_tests(goal: str) -> bool:
    """Those that exist, as against adding some."""
    tests = r"\w+ (?:(?:the|its|their|old|existing|affected) ){0,2}(?:tests?\b|`?[\w/]*test_\w+)"
    return any(wish.verb == "change" and re.match(tests, wish.clause) for wish in wishes_of(goal))


def subject_words(goal: str) -> list[str]:
    """What the goal is about, in lower case: the words of the first thing that it adds, or else its own."""
    added = next((wish.name for wish in wishes_of(goal) if wish.verb == "add" and not is_file_name(wish)), "")
    text = added.partition("(")[0] or re.sub(r"^\W*\w+ |\S+\.\w+", " ", prose_of(goal)[:200])
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]{2,20}", text)]
    return list(dict.fromkeys(word for word in words if query_of(word)))


def is_for_the_command_line(wish: Wish) -> bool:
    return wish.verb == "add" and (wish.name.startswith("--") or wish.kind.endswith("command"))
