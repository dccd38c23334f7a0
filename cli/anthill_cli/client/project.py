"""Packs a repository, a plain folder or nothing for a build, and delivers the result as a branch or a patch."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import FINISHED_STATUSES, ColonyResult
from anthill.selection.wire import Selection
from anthill_cli.client import sparse
from anthill_cli.client.branches import land
from anthill_cli.client.git import Git
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.receipts import Receipt, Receipts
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
    apply: str = ""
    """The `anthill apply` that does so in any state of the folder."""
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

    def remember(self, colony_id: str) -> None:
        """Notes that the colony started from here."""

    def receive(self, kernel: Kernel, result: ColonyResult, scratch: Path) -> Delivered: ...


@dataclass
class _Folder:
    """The result is a patch."""

    folder: Path
    home: Path
    include: Sequence[str] = ()
    selection: Selection = field(default_factory=Selection)

    def pack(self, scratch: Path) -> Path:
        bundle, self.selection = pack_folder(self.folder, scratch, self.include)
        return bundle

    def remember(self, colony_id: str) -> None:
        Receipts(self.home).save(Receipt(colony_id, str(self.folder), list(self.include)))

    def receive(self, kernel: Kernel, result: ColonyResult, scratch: Path) -> Delivered:
        receipts, receipt = Receipts(self.home), replace(self._receipt(result), branch=None, commit=None)
        if not (_has_work(result) and result.commit):
            receipts.save(receipt)
            return Delivered()
        # Inside a repository, git would take the patch's paths from its root, and silently skip them all.
        apply = ["--git-dir=.", *_APPLY]
        patch = self._save_patch(kernel, result, apply)
        if own := kernel.patch(result.colony_id, "base") if receipt.earlier else patch.read_bytes():
            receipts.save_patch(result.commit, own)
        receipts.save(replace(receipt, commit=result.commit if own else None))
        if receipt.earlier:
            command = _apply_command(result)
        elif _NEEDS_GIT.search(own):
            command = self._git(*apply, patch)
        else:  # unlike git, it converts no line ends
            command = shlex.join(["patch", "--binary", "-p1", "-d", str(self.folder), "-i", str(patch)])
        return Delivered(folder=self.folder, patch=patch, next_step=command, apply=_apply_command(result))

    def _receipt(self, result: ColonyResult) -> Receipt:
        known = Receipts(self.home).get(result.colony_id) or Receipt(result.colony_id, None)
        return replace(known, folder=str(self.folder), status=result.status)

    def _save_patch(self, kernel: Kernel, result: ColonyResult, apply: list[str]) -> Path:
        """Includes the work of the colony that this one reused, unless the folder has that already."""
        patch = self.home / "patches" / f"{result.colony_id}.patch"
        patch.parent.mkdir(parents=True, exist_ok=True)
        if result.origin not in (None, result.base):
            for since in ("origin", "base"):
                patch.write_bytes(kernel.patch(result.colony_id, since))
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
        receipts, receipt = Receipts(self.home), self._receipt(result)
        if not (result.commit and result.base) or (result.failure and not _has_work(result)):
            receipts.save(receipt)
            return Delivered()
        git, given = Git(self.folder), result.origin or result.base
        if not git.resolve(f"{result.commit}^{{commit}}"):
            git("bundle", "unbundle", _save_bundle(kernel, result, scratch, git))
        given, commit = sparse.widen(git, scratch, given, result.commit)
        is_first = receipt.commit != commit
        may_check_out = is_first and receipt.is_follow_up and result.status in FINISHED_STATUSES
        branch = land(git, commit, receipt, may_check_out=may_check_out)
        origin = receipt.origin if receipt.is_follow_up and receipt.branch else given
        origin = origin if origin and git.resolve(f"{origin}^{{commit}}") else None  # a new project's is not sent
        replaced = receipt.commit if is_first and receipt.commit != given else receipt.replaced
        has_work = _has_work(result) or (receipt.is_follow_up and commit != origin)
        receipts.save(
            replace(receipt, branch=branch, origin=origin, commit=commit if has_work else None, replaced=replaced)
        )
        if not has_work:
            return Delivered(branch, self.folder, commit=commit)
        review = self._git("diff", origin[:12], branch) if origin else self._git("log", "--patch", branch)
        delivered = Delivered(branch, self.folder, review=review, commit=commit, apply=_apply_command(result))
        if receipt.is_follow_up and git.contains("HEAD", commit):
            return replace(delivered, apply="")
        if receipt.is_follow_up or replaced or not origin:  # only it can tell how much of the work is there already
            command = delivered.apply
        elif _can_merge(git, origin):
            command = self._git("merge", "--ff", "--no-overwrite-ignore", branch)
        else:  # a patch leaves the index alone, and what was uncommitted stays so
            command = self._git(*_APPLY, self._save_patch(kernel, result, _APPLY))
        return replace(delivered, next_step=command)


def _apply_command(result: ColonyResult) -> str:
    return f"anthill apply {result.colony_id}" + " --unfinished" * (result.status not in FINISHED_STATUSES)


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
    if not git.contains("HEAD", origin):
        return False
    return not git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no")


@dataclass
class _NewProject:
    """The result is a new repository in the current folder."""

    home: Path
    folder: None = None
    selection: Selection = field(default_factory=Selection)

    def pack(self, scratch: Path) -> None:
        return None

    def remember(self, colony_id: str) -> None:
        Receipts(self.home).save(Receipt(colony_id, None))

    def receive(self, kernel: Kernel, result: ColonyResult, scratch: Path) -> Delivered:
        if not (result.branch and _has_work(result)):
            if not Receipts(self.home).get(result.colony_id):
                self.remember(result.colony_id)
            return Delivered()
        folder = Path(f"anthill-{result.colony_id}").resolve()
        if not folder.exists():
            bundle = _save_bundle(kernel, result, scratch, into=None)
            Git(folder.parent)("clone", "--quiet", "-o", "origin", "-b", result.branch, bundle, folder)
            Git(folder)("remote", "remove", "origin")
        if (folder / ".git").exists():
            delivered = _Repository(folder, self.home).receive(kernel, result, scratch)
            if delivered.branch != result.branch:  # the colony was extended since the folder was made
                return delivered
        return Delivered(result.branch, folder, next_step=f"cd {folder.name}")


def fetch_result(
    project: Project, kernel: Kernel, colony_id: str, scratch: Path, home: Path
) -> tuple[Delivered, Receipt | None]:
    """`project` may be another copy. The colony's own is still the one that later commands take, unless it is gone."""
    receipts = Receipts(home)
    before, delivered = receipts.get(colony_id), project.receive(kernel, kernel.result(colony_id), scratch)
    fetched = receipts.get(colony_id)
    if before and before.folder and fetched and before.folder != fetched.folder and Path(before.folder).is_dir():
        receipts.save(before)
    return delivered, fetched


def project_of(colony_id: str, repo: Path | None, home: Path) -> Project:
    """`repo`, or else the project that the colony started from."""
    receipt = Receipts(home).get(colony_id)
    if not (repo or receipt):
        cause = f"No colony {colony_id[:64]!r} was run from here, so its project is unknown."
        raise AnthillError(f"{cause} Check the id with `anthill colony list`, or give --repo.", "UNKNOWN_PROJECT")
    if not repo and receipt and receipt.folder and not (repo := Path(receipt.folder)).is_dir():
        cause = f"The project of colony {colony_id} is no longer in {repo}."
        raise AnthillError(f"{cause} Say where it is with --repo.", "NO_SUCH_FOLDER")
    project = open_project(repo, home)
    if project.folder and receipt and receipt.patches:  # it may have become a repository since
        return _Folder(project.folder, home)
    if project.folder and receipt and receipt.branch and not isinstance(project, _Repository):
        cause = f"The result of colony {colony_id} is a branch of {receipt.folder}"
        raise AnthillError(f"{cause}, and {project.folder} is not the root of a repository.", "WRONG_PROJECT")
    return project


def open_project(repo: Path | None, home: Path, include: Sequence[str] = ()) -> Project:
    if shutil.which("git") is None:
        raise AnthillError("git is not installed. Install it, and try again.")
    if repo is None:
        if include:
            raise AnthillError("--include names files in --repo, and there is no --repo.")
        return _NewProject(home)
    folder = Path(os.path.expanduser(repo)).resolve()  # noqa: PTH111 (Path's own raises for an unknown user)
    if not folder.is_dir():
        problem = "is not a folder" if folder.exists() else "does not exist"
        fix = "Correct --repo, or leave it out to build something new."
        raise AnthillError(f"{folder} {problem}. {fix}", "NO_SUCH_FOLDER")
    return (_Repository if (folder / ".git").exists() else _Folder)(folder, home, include)
