"""Finds file paths and line numbers in a test runner's output, and cleans that output for prompts."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from anthill.contracts.guardians.checks import Frame

MAX_MESSAGE = 3000
_MAX_FRAMES = 30
_ROOT = "<tree>/"
_ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_FRAME = re.compile(
    r'File "(.+?)", line (\d{1,9})|(?:^|[\s(])((?:[^\s():]+ ){0,3}[^\s():]+\.\w+)[:(](\d{1,9})', re.MULTILINE
)
_LONG_LINE = re.compile(r"^(.{500}).+$", re.MULTILINE)


class PathResolver:
    def __init__(self, folder: Path, paths: Iterable[str], redact: Callable[[str], str] = str) -> None:
        self._redact = redact
        self._prefixes = (f"{folder.as_uri()}/", f"{folder}/")
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(paths, key=len):
            self._by_name[path.rpartition("/")[2]].append(path)

    def relative(self, text: str) -> str:
        """Strips colour codes and the tree's absolute path, which differs on every run."""
        for prefix in self._prefixes:
            text = text.replace(prefix, "")
        return _ANSI.sub("", text).replace("\0", "")

    def resolve(self, name: str, near: str = "") -> str | None:
        """Runners print paths relative to wherever they ran; `near` is that folder, or ends with it."""
        is_absolute = name.startswith((*self._prefixes, _ROOT))
        name = re.sub(r"^(\.\.?/)+", "", self.relative(name).removeprefix(_ROOT))
        found = [path for path in self._by_name.get(name.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{name}")]
        if (exact := name if is_absolute else posixpath.join(near, name)) in found:
            return exact
        nearby = [path for path in found if near and "/" in path and near.endswith(path.rpartition("/")[0])]
        return next(iter(nearby or found), None)

    def frames(self, text: str, near: str = "") -> list[Frame]:
        frames = []
        for quoted, quoted_line, bare, line in _FRAME.findall(_LONG_LINE.sub(r"\1", self._from_here(text[-200_000:]))):
            words = (quoted or bare).split(" ")
            names = (" ".join(words[first:]) for first in range(len(words)))  # a name may have spaces in it
            if path := next(filter(None, (self.resolve(name, near) for name in names)), None):
                frames.append(Frame(path=path, line=int(quoted_line or line)))
        frames = list(dict.fromkeys(frames))
        return frames[:1] + frames[1:][-_MAX_FRAMES:]

    def _from_here(self, text: str) -> str:
        """Like `relative`, but a path that was absolute still shows that it starts at the tree's root."""
        for prefix in self._prefixes:
            text = text.replace(prefix, _ROOT)
        return self.relative(text)

    def message(self, text: str) -> str:
        text = _LONG_LINE.sub(r"\1...", self._redact(self.relative(text))).strip()
        half = MAX_MESSAGE // 2
        return text if len(text) <= MAX_MESSAGE else f"{text[:half]}\n...\n{text[-half:]}"
