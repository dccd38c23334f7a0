"""Answers an agent's reads and searches."""

import asyncio
import difflib
import os
import posixpath
import re
from collections.abc import Iterable

from anthill.base.errors import AnthillError, Refusal
from anthill.contracts.guardians.trees import GrepRequest, Lines, LinesRequest, Matches
from anthill_guardians.agent_trees.tree import AgentTree
from anthill_guardians.repository import GitError

MAX_LINES, MAX_LINE_CHARACTERS, SEARCH_SECONDS = 500, 400, 20
_MAX_BYTES = 4 * 2**20
_MAX_SUGGESTED = 5
# With the prefix, `$` matches before a CR. Git may have been built without Perl's syntax.
_SYNTAXES = (("-P", "(*ANYCRLF)"), ("-E", ""))


async def lines(tree: AgentTree, request: LinesRequest) -> Lines:
    if found := await asyncio.to_thread(tree.files.lines, request):
        return found
    raise await _not_found(tree, request.path)


async def grep(tree: AgentTree, request: GrepRequest) -> Matches:
    try:
        async with asyncio.timeout(SEARCH_SECONDS):
            found, prefix = await _search(tree, request)
    except TimeoutError:
        raise Refusal(f"the search took over {SEARCH_SECONDS} s; use a simpler pattern, or name a path") from None
    rows = found.decode(errors="replace").split("\n", MAX_LINES)
    shown = [row if row == "--" else prefix + _shortened(row.removesuffix("\r")) for row in rows[:-1]]
    return Matches(text="\n".join(shown), is_cut_short=bool(rows[-1]) or len(found) == _MAX_BYTES)


async def _search(tree: AgentTree, request: GrepRequest) -> tuple[bytes, str]:
    """What git printed, and what its paths must start with."""
    files, parts = tree.files, tree.files.find(request.path)
    exists = await asyncio.to_thread(os.path.lexists, files.root.joinpath(*parts))
    if not exists and not re.search(r"[*?\[{]", request.path):
        raise await _not_found(tree, request.path)
    inside = parts[:1] == ("tree",)
    path = "/".join(parts[inside:]) or "."
    # In git's plain patterns `*` matches a slash too, as in `*.py`. Only in its globs can `**/` match nothing.
    magic = ":(literal)" if exists else ":(glob)" if "**" in path else ":()"
    places = [magic + one for one in ([path] if exists else _expanded(path))]
    if not inside:
        return await _git_grep(tree, request, str(files.root), places, "--no-index"), "../"
    found = await _git_grep(tree, request, str(files.tree), places)
    is_named = exists and path != "."
    if not found and is_named and not await tree.checkout.git("ls-files", "--", *places, limit=1):  # it is ignored
        found = await _git_grep(tree, request, str(files.tree), places, "--no-index")
    return found, ""


async def _git_grep(tree: AgentTree, request: GrepRequest, folder: str, places: list[str], *flags: str) -> bytes:
    options = ["-n", "-I", *flags, *["-i"] * request.ignore_case, *[f"-C{request.context}"] * bool(request.context)]
    failure = None
    for syntax, prefix in (*_SYNTAXES, ("-F", "")):
        command = ("-C", folder, "grep", *options, syntax, "-e", prefix + request.pattern, "--", *places)
        try:
            return await tree.checkout.git(*command, limit=_MAX_BYTES, LC_ALL="C.UTF-8", GIT_WORK_TREE=folder)
        except GitError as error:
            failure = error
    raise Refusal(f"the search failed: {failure}")


def _expanded(glob: str) -> list[str]:
    """Git knows no braces, as in `*.{js,ts}`."""
    braces = re.search(r"\{([^{}]*)\}", glob)
    return [glob.replace(braces[0], choice, 1) for choice in braces[1].split(",")[:50]] if braces else [glob]


def _shortened(row: str) -> str:
    return row if len(row) <= MAX_LINE_CHARACTERS else f"{row[:MAX_LINE_CHARACTERS]}..."


async def _not_found(tree: AgentTree, path: str) -> AnthillError:
    paths = (await tree.checkout.git("ls-files", "-z")).decode(errors="replace").split("\0")[:-1]
    similar = await asyncio.to_thread(_similar, path[-200:], paths)
    hint = f" Similar paths: {', '.join(similar)}" if similar else ""
    return AnthillError(f"There is no {path[:200]}.{hint}", "FILE_NOT_FOUND", 404)


def _similar(wanted: str, paths: Iterable[str]) -> list[str]:
    """The paths whose file names are closest, and of those the closest as a whole."""
    by_name: dict[str, list[str]] = {}
    for path in paths:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    name = posixpath.basename(wanted)
    names = [name] if name in by_name else difflib.get_close_matches(name, by_name, _MAX_SUGGESTED, 0.75)
    return difflib.get_close_matches(wanted, [path for name in names for path in by_name[name]], _MAX_SUGGESTED, 0)
