"""Read-only views of a colony's commits: files, diffs and zip archives. Each colony has its own repository."""

from collections.abc import AsyncIterator

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.browsing import (
    MAX_DIFF_BYTES,
    WorkspaceDiff,
    WorkspaceEntry,
    WorkspaceFile,
    WorkspaceFiles,
)
from anthill.contracts.guardians.workspaces import MAX_TEXT_BYTES
from anthill_guardians.repository import LINK, Entry, Repository, first_bytes
from anthill_guardians.texts import as_text

_NEXT_FILE = b"\ndiff --git "  # never a line of a file, since each of those has a sign or a space before it


async def files(repository: Repository, commit: str, limit: int, offset: int) -> WorkspaceFiles:
    entries = await _entries(repository, commit)
    items = [WorkspaceEntry(path=path, size=entries[path].size) for path in sorted(entries)[offset : offset + limit]]
    return WorkspaceFiles(commit=commit, items=items, total=len(entries), limit=limit, offset=offset)


async def file(repository: Repository, commit: str, path: str) -> WorkspaceFile:
    if (entry := (await _entries(repository, commit)).get(path)) is None:
        raise AnthillError(f"Commit {commit[:12]} has no file {path!r}.", "FILE_NOT_FOUND", 404)
    if entry.size > MAX_TEXT_BYTES:
        return WorkspaceFile(path=path, size=entry.size, text=None, reason="too_large")
    text = as_text((await repository.read([entry.blob], MAX_TEXT_BYTES))[entry.blob])
    return WorkspaceFile(path=path, size=entry.size, text=text, reason="binary" if text is None else None)


async def diff(repository: Repository, base: str, commit: str) -> WorkspaceDiff:
    await _require(repository, base, commit)
    output = repository.stream("diff-tree", "-p", base, commit, config={"core.quotePath": "false"})
    patch = await first_bytes(output, MAX_DIFF_BYTES + len(_NEXT_FILE) - 1)
    if truncated := len(patch) > MAX_DIFF_BYTES:
        patch = patch[: patch.rfind(_NEXT_FILE) + 1]
    return WorkspaceDiff(base=base, commit=commit, patch=patch.decode(errors="replace"), truncated=truncated)


async def archive(repository: Repository, commit: str) -> AsyncIterator[bytes]:
    await _require(repository, commit)
    # A bare repository has no work tree, so no .gitattributes drops, rewrites or converts a file.
    return repository.stream("archive", "--format=zip", "--worktree-attributes", commit)


async def _entries(repository: Repository, commit: str) -> dict[str, Entry]:
    """The commit's files and links. Submodules are left out, since their files are not in the repository."""
    await _require(repository, commit)
    return {
        path: entry for path, entry in (await repository.entries(commit)).items() if entry.is_file or entry.mode == LINK
    }


async def _require(repository: Repository, *commits: str) -> None:
    rows = await repository.git(
        "cat-file", "--batch-check", stdin="".join(f"{commit}\n" for commit in commits).encode()
    )
    for commit, kind, *_ in map(str.split, rows.decode().splitlines()):
        if kind != "commit":
            raise AnthillError(f"This colony has no commit {commit}.", "COMMIT_NOT_FOUND", 404)
