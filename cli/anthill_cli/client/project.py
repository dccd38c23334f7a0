"""Packs a repository, a plain folder or nothing for a build, and delivers the result as a branch or a patch."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import ColonyResult
from anthill.selection.wire import Selection
from anthill_cli.client import sparse
from anthill_cli.client.git import Git
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.snapshot import pack_folder, pack_repository

_APPLY = ["apply", "--whitespace=nowarn"]
# `patch` cannot apply binaries, and only some versions of it know modes, links, empty files and quoted names.
_NEEDS_GIT = re.compile(
    rb"^(GIT binary patch|deleted file mode|old mode|new file mode (?!100644)|index \S+ 120000|index 0+\.\.e69de29"
    rb'|diff --git ")',
    re.MULTILINE,
)


@dataclass(frozen=True)
class Delivered:
    branch: str | None = None
    folder: Path | None = None
    patch: Path | None = None
    next_step: str = ""
    """The command that brings the work into the folder."""
    review: str = ""
    commit: str | None = None
    """The branch's. For a sparse checkout it is not the colony's."""


class Project(Protocol):
    @property
    def folder(self) -> Path | None: ...

    @property
    def selection(self) -> Selection:
        """What `pack` took and left out."""

    def pack(self, scratch: Path) -> Path | None: ...

    def receive(self, kernel: Kernel, result: ColonyResult, scratch: Path) -> Delivered: ...


@dataclass
class _Folder:
    """The result is a patch."""

    folder: Path
    patches: Path
    include: Sequence[str]
    selection: Selection = field(default_factory=Selection)

    def pack(self, scratch: Path) -> Path:
        bundle, self.selection = pack_folder(self.folder, scratch, self.include)
        return bundle

    def receive(self, kernel: Kernel, result: ColonyResult, scratch: Path) -> Delivered:
        if not _has_work(result):
            return Delivered()
        # Inside a repository, git would take the patch's paths from its root, and silently skip them all.
        apply = ["--git-dir=.", *_APPLY]
        patch = self._save_patch(kernel, result, apply)
        if _NEEDS_GIT.search(patch.read_bytes()):
            command = self._git(*apply, patch)
        else:  # unlike git, it converts no line ends
            command = shlex.join(["patch", "--binary", "-p1", "-d", str(self.folder), "-i", str(patch)])
        return Delivered(folder=self.folder, patch=patch, next_step=command)

    def _save_patch(self, kernel: Kernel, result: ColonyResult, apply: list[str]) -> Path:
        """Includes the work of the colony that this one reused, unless the folder has that already."""
        self.patches.mkdir(parents=True, exist_ok=True)
        patch = self.patches / f"{result.colony_id}.patch"
        if result.origin not in (None, result.base):
            for since in ("origin", "base"):
                route = ("colonies", result.colony_id, "results", "patch")
                patch.write_bytes(kernel.api("GET", *route, params={"since": since}).content)
                with suppress(AnthillError):
                    Git(self.folder)(*apply, "--check", patch)
                    return patch
        patch.write_bytes(kernel.patch(result.colony_id))
        return patch

    def _git(self, *arguments: str | Path) -> str:
        return shlex.join(["git", "-C", str(self.folder), *map(str, arguments)])


class _Repository(_Folder):
    """The result is a new branch."""

    def pack(self, scratch: Path) -> Path:
        bundle, self.selection = pack_repository(self.folder, scratch, self.include)
        return bundle

    def receive(self, kernel: Kernel, result: ColonyResult, scratch: Path) -> Delivered:
        if not (result.branch and result.commit and result.base) or (result.failure and not _has_work(result)):
            return Delivered()
        git, origin = Git(self.folder), result.origin or result.base
        if not git.resolve(f"{result.commit}^{{commit}}"):
            git("bundle", "unbundle", _save_bundle(kernel, result, scratch, git))
        origin, commit = sparse.widen(git, scratch, origin, result.commit)
        if not git.resolve(f"refs/heads/{result.branch}"):  # if it is there, the user may have built on it
            git("update-ref", f"refs/heads/{result.branch}", commit, "")
        if not _has_work(result):
            return Delivered(result.branch, self.folder, commit=commit)
        if _can_merge(git, origin):
            command = self._git("merge", "--ff", "--no-overwrite-ignore", result.branch)
        else:  # a patch leaves the index alone, and what was uncommitted stays so
            command = self._git(*_APPLY, self._save_patch(kernel, result, _APPLY))
        review = self._git("diff", origin[:12], result.branch)
        return Delivered(result.branch, self.folder, next_step=command, review=review, commit=commit)


def _save_bundle(kernel: Kernel, result: ColonyResult, scratch: Path, into: Git | None) -> Path:
    """A bundle's header lists the commits that it builds on, and `into` must have them."""
    bundle = kernel.bundle(result.colony_id)
    for needed in re.findall(rb"^-([0-9a-f]+)", bundle[: bundle.find(b"\n\n")], re.MULTILINE):
        if not (into and into.resolve(f"{needed.decode()}^{{commit}}")):
            problem = f"a commit that {into.folder} does not have" if into else "a project of yours"
            fix = f"Name that project: `anthill attach {result.colony_id} --repo FOLDER`."
            raise AnthillError(f"Colony {result.colony_id} started from {problem}. {fix}", "WRONG_PROJECT")
    (scratch / "result").write_bytes(bundle)
    return scratch / "result"


def _has_work(result: ColonyResult) -> bool:
    return bool(result.files) or result.origin not in (None, result.base)


def _can_merge(git: Git, origin: str) -> bool:
    """Whether the folder is clean, and its history has what the colony was given."""
    if git("merge-base", "HEAD", origin, may_fail=True) != origin:
        return False
    return not git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no")


class _NewProject:
    """The result is a new repository in the current folder."""

    folder = None
    selection = Selection()

    def pack(self, scratch: Path) -> None:
        return None

    def receive(self, kernel: Kernel, result: ColonyResult, scratch: Path) -> Delivered:
        if not (result.branch and _has_work(result)):
            return Delivered()
        folder = Path(f"anthill-{result.colony_id}").resolve()
        if not folder.exists():
            bundle = _save_bundle(kernel, result, scratch, into=None)
            Git(folder.parent)("clone", "--quiet", "-o", "origin", "-b", result.branch, bundle, folder)
            Git(folder)("remote", "remove", "origin")
        return Delivered(result.branch, folder, next_step=f"cd {folder.name}")


def open_project(repo: Path | None, home: Path, include: Sequence[str] = ()) -> Project:
    if shutil.which("git") is None:
        raise AnthillError("git is not installed. Install it, and try again.")
    if repo is None:
        if include:
            raise AnthillError("--include names files in --repo, and there is no --repo.")
        return _NewProject()
    folder = Path(os.path.expanduser(repo)).resolve()  # noqa: PTH111 (Path's own raises for an unknown user)
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        fix = "Correct --repo, or leave it out to build something new."
        raise AnthillError(f"{folder} {problem}. {fix}", "NO_SUCH_FOLDER")
    return (_Repository if (folder / ".git").exists() else _Folder)(folder, home / "patches", include)
