"""The results folder that bench and lab share: locked while written, resumable, and closed to other settings."""

import fcntl
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import read_within, write_private
from anthill.base.formats import mark, require_readable
from anthill.base.wire import Wire
from anthill_cli.client.kernel import Kernel
from anthill_cli.follow.starting import abandon
from anthill_cli.terminal import say

W = TypeVar("W", bound=Wire)
S = TypeVar("S", bound=Wire)
USE_ANOTHER = "Such results cannot be compared: use another --out."
_MAX_BYTES = 64 * 2**20


class ResultsFolder(Generic[S]):
    """Holds the settings `S` that its runs share, a record of each finished run under runs/, and the report."""

    kind: ClassVar[str]
    """What messages call the experiment."""
    settings_name: ClassVar[str]
    settings_type: type[S]
    running_pattern: ClassVar[str]
    """Matches the files that each hold the id of a colony that may still be running."""

    def __init__(self, path: Path) -> None:
        require_readable(path, "use another --out")
        self.path = path

    def locked(self) -> AbstractContextManager[None]:
        return locked(self.path, self.kind)

    def settings(self) -> S | None:
        return load(self.path / self.settings_name, self.settings_type, self.kind)

    def require_settings(self) -> S:
        if (settings := self.settings()) is None:
            raise AnthillError(f"{self.path} holds no {self.kind}. Correct --out, or run one without --report.")
        return settings

    def save_settings(self, settings: S) -> None:
        mark(self.path)
        save(self.path / self.settings_name, settings)
        (self.path / "runs").mkdir(exist_ok=True)

    def require_same(self, old: Mapping[str, Any], new: Mapping[str, Any], where: str = "") -> None:
        for name, value in new.items():
            if (was := old[name]) != value:
                raise AnthillError(f"{self.path} was run with {where}{name} {was}, not {value}. {USE_ANOTHER}")

    def stop_running(self, kernel: Kernel, *, forget: bool) -> None:
        """Stops the colonies that are noted as running, such as those of a command that was killed."""
        for note in list(self.path.glob(self.running_pattern)):
            with suppress(FileNotFoundError):  # its run has just ended
                abandon(kernel, note.read_text())
            if forget:
                note.unlink()

    @contextmanager
    def resumable_after(self, *errors: type[BaseException]) -> Iterator[None]:
        try:
            yield
        except errors:
            say(f"Finished runs are kept in {self.path}. The same command resumes from there.", "yellow")
            raise

    def write_report(self, summary: Wire, files: dict[str, str], shown: str, *, as_json: bool) -> None:
        """Writes report.json beside `files`, and prints either that or `shown`."""
        as_text = summary.model_dump_json(ensure_ascii=True) + "\n"
        for name, text in (files | {"report.json": as_text}).items():
            (self.path / name).write_text(text, encoding="utf-8", newline="")
        print(as_text if as_json else shown, end="", flush=True)

    def prepare_plots(self, *names: str) -> bool:
        """Removes the plots of an earlier report. Returns whether new ones can be drawn."""
        for name in names:
            (self.path / name).unlink(missing_ok=True)
        if not (found := find_spec("matplotlib")):
            say("For a plot, install Anthill with its `bench` extra, and run this again.", "dim")
        return bool(found)


@contextmanager
def locked(folder: Path, experiment: str = "bench") -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AnthillError(f"Another {experiment} is writing to {folder}. --report shows how far it is.") from None
        yield


def load(path: Path, kind: type[W], experiment: str = "bench") -> W | None:
    try:
        return kind.model_validate_json(read_within(path, _MAX_BYTES).removeprefix(BOM_UTF8)) if path.exists() else None
    except ValidationError:
        raise AnthillError(f"{path} is damaged, or is not a {experiment}'s. Remove it, or use another --out.") from None


def save(path: Path, record: Wire) -> None:
    write_private(path, record.model_dump_json(indent=2, ensure_ascii=True))


def markdown_table(head: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows, strict=True)]
    lines = [head, ["-" * width for width in widths], *rows]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)
