"""Finds the files that a file refers to: the modules that it imports, and the paths that it names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from anthill.selection.rule import folders_of
from anthill.source.languages import language_of

_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from (\.*)([\w.]*) )?import (\([^()]*\)|.*)", re.MULTILINE)
_RELATIVE_IMPORT = re.compile(r"""\b(?:from|import|require)[ (]*['"](\.[^'"\n]*)""")
_WORD = r"[\w./*?{}$%@-]{1,200}"
_PLACEHOLDER = re.compile(r"\$?\{\w*\}|\$\w+|%\w")


def imported(texts: Mapping[str, str], start: Iterable[str], roots: Collection[str]) -> set[str]:
    """The files of `texts` that those of `start` import, directly or not. For Python, JavaScript and TypeScript."""
    found, waiting = set[str](), list(start)
    seen = set(waiting)
    while waiting:
        path = waiting.pop()
        new = {one for one in _imports(path, texts[path], roots) if one in texts}
        waiting += new - seen
        found |= new
        seen |= new
    return found


def _imports(path: str, text: str, roots: Collection[str]) -> Iterator[str]:
    if not path.endswith(".py"):
        for name in _RELATIVE_IMPORT.findall(text) if language_of(path) else ():
            stem = re.sub(r"\.jsx?$", "", beside(path, name))
            yield from (f"{stem}{end}" for end in ("", ".js", ".jsx", ".ts", ".tsx", "/index.js", "/index.ts"))
        return
    folders = ["", *folders_of(path)]
    for dots, package, names in _PYTHON_IMPORT.findall(text):
        for name in re.findall(r"[\w.*]+", re.sub(r"#.*|\bas \w+", "", names)):
            for stem in folders_of(f"{package}.{name}.".lstrip(".").replace(".", "/")):
                for root in folders[-len(dots) :][:1] if dots else {*roots, folders[-1]}:
                    yield from (f"{root}{stem[:-1]}.py", f"{root}{stem}__init__.py")
        if dots:
            yield f"{folders[-len(dots) :][0]}__init__.py"


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


class Mentions:
    """The paths and globs in some files' strings, or in any word of a shell script or a command."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._places: set[str] = set()
        for path, text in texts.items():
            is_shell = path.endswith("sh") or "." not in posixpath.basename(path)
            for word in set(re.findall(_WORD if is_shell else rf"""['"`]({_WORD})(?=['"`])""", text)):
                name = _PLACEHOLDER.sub("*", word).lstrip("/")
                # A glob that starts with a wildcard is more often text than a place in the project.
                is_plain = not re.match(r"[^/]*[*?]", posixpath.normpath(name))
                if is_plain or (re.search(r"\w", name) and "/" not in name):
                    self._places |= {beside(path, name), *[posixpath.normpath(name)] * is_plain}
        self._globs = defaultdict[str, list[str]](list)
        for glob in (place for place in self._places if "*" in place or "?" in place):
            self._globs[folder_of(re.split(r"[*?]", glob)[0])].append(glob)

    def names(self, path: str) -> bool:
        return path in self._places or self.matches(path)

    def matches(self, path: str) -> bool:
        return any(
            fnmatchcase(path, glob.replace("**/", "*")) and ("**" in glob or glob.count("/") == path.count("/"))
            for folder in ("", *folders_of(path))
            for glob in self._globs.get(folder, ())
        )
