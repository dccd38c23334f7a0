"""Matches paths against .gitignore rules, where there is no work tree in which to run git."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import re2
from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

from anthill.base.errors import AnthillError
from anthill.selection.rule import folders_of
from anthill.selection.wire import IgnoreFile

MAX_LINES = 100_000
_AT_ONCE = 500
"""RE2 cannot compile very many patterns together."""


class IgnoreRules:
    def __init__(self, files: Iterable[IgnoreFile]) -> None:
        """Of two files for one folder, the later takes precedence."""
        self._files = defaultdict[str, list[_Patterns]](list)
        count = 0
        for file in files:
            lines = file.text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
            if (count := count + len(lines)) > MAX_LINES:
                raise AnthillError(f"The project has over {MAX_LINES:,} lines of ignore rules.", "TOO_LARGE", 413)
            for start in range(0, len(lines), _AT_ONCE):
                self._files[file.folder].append(_Patterns(lines[start : start + _AT_ONCE], file.prefix))
        self._folders: dict[str, bool] = {}

    def ignores(self, path: str) -> bool:
        for folder in folders_of(path):  # nothing in an ignored folder can be included again
            if folder not in self._folders:
                self._folders[folder] = self._decide(folder[:-1], is_folder=True)
            if self._folders[folder]:
                return True
        return self._decide(path, is_folder=False)

    def _decide(self, path: str, is_folder: bool) -> bool:
        for folder in reversed(["", *folders_of(path)]):
            for patterns in reversed(self._files.get(folder, [])):
                if (ignored := patterns.decide(path.removeprefix(folder), is_folder)) is not None:
                    return ignored
        return False


class _Patterns:
    """RE2 matches them, since a repository's patterns could keep Python's `re` busy for ever."""

    def __init__(self, lines: list[str], prefix: str) -> None:
        options = re2.Options()
        options.log_errors, options.dot_nl, options.max_mem = False, True, 2**26
        self._prefix, self._every = prefix, re2.Set.SearchSet(options)
        self._meanings: list[tuple[bool, bool]] = []
        """For each pattern: whether it ignores, and whether it is for folders alone."""
        for line in lines:
            for_folders = line.rstrip().endswith("/")
            with suppress(ValueError, re2.error):  # to git, a malformed pattern matches nothing
                regex, ignores = GitIgnoreBasicPattern.pattern_to_regex(line.rstrip()[:-1] if for_folders else line)
                if regex:
                    self._every.Add(regex.replace("(?:/|$)", "$"))  # the path itself, and not what lies under it
                    self._meanings.append((bool(ignores), for_folders))
        self._every.Compile()

    def decide(self, path: str, is_folder: bool) -> bool | None:
        matched = (self._meanings[number] for number in sorted(self._every.Match(self._prefix + path) or ())[::-1])
        return next((ignores for ignores, for_folders in matched if is_folder or not for_folders), None)
