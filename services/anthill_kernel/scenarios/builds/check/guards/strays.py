"""Finds the scratch files and left-overs among those that an agent adds."""

import asyncio
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from anthill.contracts.guardians.diffs import FileDiff
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.check.rejection import Rejection, named
from anthill_kernel.scenarios.builds.locate.paths import is_code, is_test_path
from anthill_kernel.scenarios.builds.state import BuildColony

_LEFT_OVER = re.compile(
    r"(\.(orig|rej|bak|backup|old|save|tmp|sw[op]|pid|log|prof|pprof|cpuprofile|profraw|gcda|gcno|o|class|pyc"
    r"|db|sqlite3?|db-(journal|wal|shm)|whl|tgz)|~"
    r"|(?<![^/])(=[\d.]+|nohup\.out|a\.out|core\.\d+|Thumbs\.db|(coverage|cover|cpu|mem|c)\.(out|xml|json|lcov|html)|lcov\.info"
    r"|(junit|test[-_]?(results?|report))\.(xml|json|txt)))$"
)
_OUTPUT_FOLDER = re.compile(
    r"(.*?/)??(node_modules|[^/]+\.egg-info|htmlcov|lcov-report|CMakeFiles|\.next|\.turbo|\.parcel-cache"
    r"|target(?=/(debug|release|classes|test-classes|maven-status|surefire-reports)/))/"
)
_MAYBE_OUTPUT_FOLDER = re.compile(r"(target|dist|_?build|out|obj|coverage|\.?te?mp|\.?scratch)/")
_SCRATCH = re.compile(
    r"_?(test_)?(debug|dbg|repro|reproduce|reproduction|scratch|tmp|temp|untitled|playground|foo)(\d*|[_-].*)"
    r"|(try|verify|check|quick|manual|apply)[_-](it|out|fix|bug|issue|test|check|patch|changes?)\d*|out(put)?\d*",
    re.IGNORECASE,
)
_SCRATCH_SUFFIXES = ("", ".txt", ".json", ".patch", ".diff", ".out")
_COPY = re.compile(r"(.+?)(?:[_. -](?:\d|v\d|new|old|fixed|copy|backup|orig|original|final|updated)|(?<=[a-z])2)")
_TEST_MARK = re.compile(r"([._](test|spec))?\.\w+$")
_REPORT = re.compile(
    r"(?!(?-i:notes|plan|todo)\.txt)"  # as likely a program's data
    r"([^\W_]+[_-])*(summary|notes|report|plan|todo|progress|findings|analysis|solution|implementation|fix(es)?"
    r"|changes_made|pr_description|commit_(message|msg))\.(md|txt)",
    re.IGNORECASE,
)
_DATA = re.compile(r"(^|/)(fixtures?|testdata|data|golden|snapshots|resources|samples?|examples?|assets)/")
_EXECUTABLE_SUFFIXES = ("", ".exe", ".test", ".out")


async def refuse_strays(colony: BuildColony, project: Project, commit: str) -> None:
    base = colony.work.base
    diff, codebase = await project.diff(base, commit), await project.codebase(base)
    texts = {path: file.text for path, file in codebase.surveyed.items()}
    wanted = f"{colony.state.request.task}\n{colony.state.request.check or ''}"
    if found := await asyncio.to_thread(strays_in, diff, codebase.paths, texts, wanted):
        raise Rejection(
            "guarded",
            f"it adds stray files: {named(f'{path} ({why})' for path, why in found.items())}. Delete them, and list in "
            ".gitignore what the build or the tests write. If one is part of the work, name it for what it does",
        )


def strays_in(diff: Sequence[FileDiff], paths: Collection[str], texts: Mapping[str, str], goal: str) -> dict[str, str]:
    """Each stray file or folder, with what it seems to be. `paths` and `texts` are the user's."""
    judge = _Judge(diff, paths, texts, goal)
    added = (file for file in diff if file.new and not file.old and not file.renamed_from)
    return dict(filter(None, map(judge.stray, added)))


class _Judge:
    def __init__(self, diff: Sequence[FileDiff], paths: Collection[str], texts: Mapping[str, str], goal: str) -> None:
        self._diff = diff
        self._paths = paths
        self._texts = texts
        self._goal = goal.lower()
        self._folders: dict[str, str | None] = {}

    def stray(self, file: FileDiff) -> tuple[str, str] | None:
        if found := _OUTPUT_FOLDER.match(file.path) or _MAYBE_OUTPUT_FOLDER.match(file.path):
            if found[0] not in self._folders:
                self._folders[found[0]] = self._folder(found[0], is_sure=found.re is _OUTPUT_FOLDER)
            if why := self._folders[found[0]]:
                return found[0], why
        why = self._file(file)
        return (file.path, why) if why and not self._is_asked_for(file.path) else None

    def _folder(self, folder: str, *, is_sure: bool) -> str | None:
        name = posixpath.basename(folder[:-1])
        if (f"{name.lower()}/" in self._goal and not is_sure) or any(f"/{name}/" in f"/{path}" for path in self._paths):
            return None
        if _DATA.search(folder) or is_test_path(posixpath.dirname(folder[:-1]) + "/"):
            return None
        inside = [file.path for file in self._diff if file.path.startswith(folder) and not file.renamed_from]
        is_package = f"{folder}__init__.py" in inside or any(path.endswith(".go") for path in inside)
        return None if is_package and not is_sure else "output of a build or of tests"

    def _file(self, file: FileDiff) -> str | None:
        path = file.path
        folder, name = posixpath.split(path)
        stem, suffix = posixpath.splitext(name)
        if _DATA.search(path):
            return None
        if found := _LEFT_OVER.search(path):
            is_usual = any(other.endswith(found[0]) for other in self._paths)
            return None if is_usual or (is_test_path(path) and self._is_used(path, name)) else "left over"
        if file.new and file.new.type == "binary" and file.new.is_executable and suffix in _EXECUTABLE_SUFFIXES:
            return None if is_test_path(path) else "a compiled program"
        if (original := self._original(path)) and (is_test_path(name) or not self._is_used(path, stem)):
            return f"a second {posixpath.basename(original)}: change that one"
        if _REPORT.fullmatch(name) and not folder and not self._is_used(path, name):
            return "a report on your own work: put that in your summary"
        if (
            _SCRATCH.fullmatch(stem)
            and (is_code(path) or suffix in _SCRATCH_SUFFIXES)
            and not self._is_part(path, stem)
        ):
            return "scratch that nothing refers to"
        return None

    def _original(self, path: str) -> str | None:
        """The file that it is named after, unless the project numbers its files so."""
        original = _copied(path)
        if original is None or original not in self._after:
            return None
        folder = posixpath.dirname(path)
        is_usual = any(_copied(other) in self._paths for other in self._paths if posixpath.dirname(other) == folder)
        return None if is_usual or self._has_subject(path) else original

    def _is_part(self, path: str, stem: str) -> bool:
        if is_test_path(path):  # the runner finds it, so it need only be named for something
            return self._has_subject(path) or not re.fullmatch(
                r"(test_)?[a-z]+([_-](\d+|bug|issue|fix|test))?\d*", stem
            )
        if path.endswith(".go"):  # nothing names a package's files
            return "func main(" not in self._changed[path]
        return self._is_used(path, stem)

    def _has_subject(self, path: str) -> bool:
        """Whether it tests something that has its name, as test_debug.py does debug.py, or test_http2.py `http2`."""
        subject = _TEST_MARK.sub("", posixpath.basename(path)).removeprefix("test_")
        if not is_test_path(path) or subject.isdigit():
            return False
        word = re.compile(rf"(?<![a-z0-9]){re.escape(subject)}(?![a-z0-9])", re.IGNORECASE)
        program = [other for other in self._after if not is_test_path(other)]
        changed = (self._changed.get(other, "") for other in program)
        return any(map(word.search, [self._goal, *program, *changed]))

    def _is_used(self, path: str, name: str) -> bool:
        """Whether another file imports it, or gives its name."""
        word = re.escape(name)
        use = re.compile(
            rf"{re.escape(posixpath.basename(path))}\b|(\b(import|from|mod|use|require|include)\b.{{0,200}}\b|\w\.|/){word}\b(?!\()"
            rf"|^\s*{word},?$",
            re.MULTILINE,
        )
        texts = {**self._texts, **self._changed}
        others = (code for other, code in texts.items() if other != path and not other.endswith("ignore"))
        return any(name in code and use.search(code) for code in others)

    def _is_asked_for(self, path: str) -> bool:
        name = posixpath.basename(path).lower()
        stem = name.partition(".")[0]
        is_by_word = _REPORT.fullmatch(name) or _SCRATCH.fullmatch(stem)
        wanted = rf"\b(add|write|create|keep|leave|make)\b[^.\n]{{0,30}}\b{re.escape(re.split('[_-]', stem)[0])}"
        return name in self._goal or bool(is_by_word and re.search(wanted, self._goal))

    @cached_property
    def _changed(self) -> dict[str, str]:
        return {file.path: file.new_text for file in self._diff}

    @cached_property
    def _after(self) -> set[str]:
        gone = {file.path for file in self._diff if not file.new}
        return {*self._paths, *self._changed} - gone


def _copied(path: str) -> str | None:
    """The path that this one would be a copy of."""
    if (mark := _TEST_MARK.search(path)) and is_code(path) and (found := _COPY.fullmatch(path[: mark.start()])):
        return found[1] + mark[0]
    return None
