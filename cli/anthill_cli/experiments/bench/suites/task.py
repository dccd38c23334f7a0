"""The one form that every suite's tasks are converted to."""

import hashlib
import io
import tarfile
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from anthill.base.wire import Wire
from anthill.contracts.kernel.colonies import Text
from anthill.contracts.kernel.exams import ExamRequest

# Whatever plug-ins happen to be installed would slow each of a bench's many checks, and might change their results.
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q -p anthill_probe"
EXAM_SECONDS = 60


class Task(Wire):
    name: Annotated[str, StringConstraints(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]*$")]
    goal: Text
    check: Text
    setup: Text | None = None
    files: dict[str, bytes]
    """All that the colony gets."""
    executable: list[str] = []
    exam: ExamRequest
    folder: Path | None = Field(None, exclude=True)
    """Where a user's own task is, whose commands should find the user's tools."""
    include: list[str] = Field([], exclude=True)
    """Those of its files that only look like secrets."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude={"files"}).encode() + self.archive()).hexdigest()[:16]

    def archive(self) -> bytes:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for path, content in sorted(self.files.items()):
                member = tarfile.TarInfo(path)
                member.size, member.mode = len(content), 0o755 if path in self.executable else 0o644
                tar.addfile(member, io.BytesIO(content))
        return packed.getvalue()


def python_task(name: str, goal: str, files: dict[str, str], hidden: dict[str, str]) -> Task:
    return Task(
        name=name,
        goal=goal,
        check=PYTEST,
        files={path: text.encode() for path, text in files.items()},
        exam=ExamRequest(check=PYTEST, files=hidden, timeout=EXAM_SECONDS),
    )
