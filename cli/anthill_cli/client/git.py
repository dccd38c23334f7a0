"""Runs git in a user's folder, with their configuration and without their hooks."""

import os
import re
import subprocess
from collections.abc import Collection
from io import BytesIO
from pathlib import Path

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.git import AUTHORSHIP
from anthill.contracts.guardians.workspaces import Author

_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")  # set when we are called from a git hook
# A partial clone would fetch what it lacks. An older git knows only the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "file"}
_QUIET = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "index.sparse=false",
)


class Git:
    _authorship = AUTHORSHIP

    def __init__(self, folder: Path, **environment: str) -> None:
        self.folder = folder
        self.environment = environment

    def output(self, *arguments: str | Path, stdin: str = "", may_fail: bool = False) -> bytes:
        ambient = {name: value for name, value in os.environ.items() if name not in _LOCATIONS}
        ran = subprocess.run(
            ["git", *(word for setting in _QUIET for word in ("-c", setting)), *map(str, arguments)],
            cwd=self.folder,
            env=ambient | self._authorship | _OFFLINE | self.environment,
            input=os.fsencode(stdin),
            capture_output=True,
        )
        if ran.returncode and not may_fail:
            said = os.fsdecode(ran.stderr).strip()
            raise AnthillError(f"git {arguments[0]} failed in {self.folder}: {said}", "GIT_FAILED")
        return ran.stdout

    def __call__(self, *arguments: str | Path, stdin: str = "", may_fail: bool = False) -> str:
        return os.fsdecode(self.output(*arguments, stdin=stdin, may_fail=may_fail)).removesuffix("\n")

    def rows(self, *arguments: str, stdin: str = "", may_fail: bool = False) -> list[str]:
        """For a command with -z."""
        return self(*arguments, stdin=stdin, may_fail=may_fail).split("\0")[:-1]

    def blob(self, blob: str) -> bytes:
        return self.output("cat-file", "blob", blob)

    def blobs(self, blobs: Collection[str]) -> dict[str, bytes]:
        asked = "".join(f"{blob}\n" for blob in blobs)
        output = BytesIO(self.output("cat-file", "--batch=%(objectsize)", stdin=asked) if blobs else b"")
        return {blob: output.read(int(output.readline()) + 1)[:-1] for blob in blobs}

    def contains(self, tip: str, commit: str) -> bool:
        """Whether `commit`, a full id, is in the history of `tip`. False if either is missing."""
        return bool(tip and commit) and self("merge-base", tip, commit, may_fail=True) == commit

    def resolve(self, name: str) -> str:
        """Empty if there is no such thing."""
        return self("rev-parse", "--quiet", "--verify", name, may_fail=True)


class UsersGit(Git):
    """With the user's identity, and not Anthill's."""

    _authorship = {}

    def author(self) -> Author | None:
        """Whom `git commit` would name in this folder, if anyone."""
        found = re.match(r"(.*) <(.*)>", self.output("var", "GIT_AUTHOR_IDENT", may_fail=True).decode(errors="replace"))
        try:
            return Author(name=found[1], email=found[2]) if found else None
        except ValidationError:
            return None
