"""Computes the fingerprint of a log file: the swarm lab's JSONL, a colony's JSONL, or a colony's export."""

import codecs
import json
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple, TypeVar
from zipfile import BadZipFile, ZipFile

from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.base.files import require_within
from anthill.base.formats import Stored
from anthill.contracts.kernel import archives
from anthill.contracts.kernel.archives import MAX_EVENTS, MAX_LOG_BYTES, MAX_RECORD_BYTES
from anthill.contracts.kernel.signatures import Fingerprint
from anthill.detector import lab_lines
from anthill.detector.fold import Detector
from anthill.detector.lab_run import fingerprint_of_run
from anthill.events import Event

T = TypeVar("T")
Lines = list[tuple[int, bytes]]


class _BadLine(Exception):
    def __init__(self, number: int, cause: str) -> None:
        super().__init__(f"line {number}: {cause}.")


class _Reading(NamedTuple):
    found: Fingerprint
    is_short: bool


class Scan(NamedTuple):
    found: Fingerprint
    last_line: int


def scan(path: Path, *, partial: bool = False) -> Scan:
    """Without `partial`, a log must reach its run's end. An export need not, since truncation would break its ZIP."""
    with path.open("rb") as file:
        if file.peek().startswith(b"PK\x03\x04"):
            require_within(path, path.stat().st_size, archives.MAX_FILE_BYTES["export"])
            return _of_export(file, path)
        require_within(path, path.stat().st_size, MAX_LOG_BYTES)
        return _of_log(file, str(path), partial=partial)


def _of_export(file: IO[bytes], path: Path) -> Scan:
    try:
        with ZipFile(file) as export:
            if archives.MANIFEST in export.namelist():
                with export.open(archives.MANIFEST) as manifest:
                    Stored.read(manifest.read(MAX_RECORD_BYTES), path)
            logs = [name for name in export.namelist() if name.endswith("/events.jsonl")]
            if len(logs) != 1 or archives.MANIFEST not in export.namelist():
                raise AnthillError(f"{path} is a ZIP file, but not the export of one colony.", "BAD_LOG")
            require_within(f"{path}, {logs[0]}", export.getinfo(logs[0]).file_size, MAX_LOG_BYTES)
            with export.open(logs[0]) as log:
                return _of_log(log, f"{path}, {logs[0]}", partial=True)
    except ValidationError:
        raise AnthillError(f"{path} is a damaged export: its {archives.MANIFEST} cannot be read.", "BAD_LOG") from None
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise AnthillError(f"{path} is a damaged export: {error}.", "BAD_LOG") from None


def _of_log(file: IO[bytes], name: str, *, partial: bool) -> Scan:
    try:
        lines = _lines(file)
        if (first := next(lines, None)) is None:
            raise _BadLine(1, "the file is empty")
        # Splitting is quick and parsing is not, so a log that is over a limit is refused before it is parsed.
        reader, whole = _reader_for(*first), [first, *lines]
        found, is_short = reader(whole)
        if is_short and not partial:
            raise _BadLine(whole[-1][0], _SHORT)
        return Scan(found, whole[-1][0])
    except _BadLine as error:
        raise AnthillError(f"{name}, {error}", "BAD_LOG") from None


def _lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    size = 0
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES + 1), b""), 1):
        size += len(line)
        if len(line) > MAX_RECORD_BYTES:
            raise _BadLine(number, f"it is over the limit of {MAX_RECORD_BYTES // 2**20} MiB")
        if size > MAX_LOG_BYTES or number > MAX_EVENTS:
            raise _BadLine(number, f"the log is over the limit of {MAX_EVENTS:,} lines or {MAX_LOG_BYTES // 2**20} MiB")
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            yield number, text


def _reader_for(number: int, first: bytes) -> Callable[[Lines], _Reading]:
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise _BadLine(number, "the file is UTF-16. Save it as UTF-8")
    fields = _parse(json.loads, number, first)
    if isinstance(fields, dict) and "op" in fields:
        return _of_lab
    if isinstance(fields, dict) and "payload" in fields:
        return _of_colony
    raise _BadLine(number, "it is neither a colony's event, which has `payload`, nor the swarm lab's, which has `op`")


def _of_lab(lines: Lines) -> _Reading:
    # Python's own JSON reader, since the lab logs models' text with any half of a surrogate pair that it has.
    parsed = [(number, _parse(_lab_line, number, text)) for number, text in lines]
    starts: dict[int, lab_lines.RunStart] = {}
    for number, line in parsed:
        if isinstance(line, lab_lines.RunStart) and starts.setdefault(line.generation, line) is not line:
            raise _BadLine(number, f"generation {line.generation} starts again, so two logs have been joined")
    if not starts:
        raise _BadLine(parsed[0][0], "the log has no `run_start`, so its beginning is missing")
    found = fingerprint_of_run(start := starts.popitem()[1], parsed)
    # The log has no end marker, so truncation shows only as questions that are missing for no logged reason.
    return _Reading(found, is_short=start.rounds > 0 and not found.finished and not found.void)


def _lab_line(text: bytes) -> lab_lines.AnyLine:
    return lab_lines.LINE.validate_python(json.loads(text))


def _of_colony(lines: Lines) -> _Reading:
    detector, colony_id = Detector(), None
    for due, (number, text) in enumerate(lines, 1):
        event = _parse(lambda text: Event.model_validate_json(text, strict=True, extra="ignore"), number, text)
        colony_id = colony_id or event.colony_id
        if event.colony_id != colony_id:
            raise _BadLine(number, "it is an event of another colony")
        if event.seq != due:
            raise _BadLine(number, f"its `seq` is {event.seq} where {due} is due, so events are lost or misplaced")
        if (due == 1) != (event.type == "colony.created"):
            raise _BadLine(number, "a log has one `colony.created`, which comes first")
        detector.apply(event)
    found = detector.fingerprint()
    return _Reading(found, is_short=not found.finished)


def _parse(parser: Callable[[bytes], T], number: int, text: bytes) -> T:
    try:
        return parser(text)
    except ValidationError as error:
        raise _BadLine(number, _fault(error)) from None
    except (ValueError, RecursionError):
        raise _BadLine(number, _NOT_JSON) from None


_NOT_JSON = "it is not whole JSON. The log is cut short or damaged, or the file is no log"
_SHORT = (
    "the log stops here, before its run's end. It is cut short, or was saved while the run went on. "
    "For the figures so far, add --partial"
)


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    match first["type"]:
        case "json_invalid":
            return _NOT_JSON
        case "union_tag_invalid":
            return f"it is an event of an unknown kind, {first['ctx']['tag'][:60]!r}"
        case "union_tag_not_found":
            return f"it has no {first['ctx']['discriminator']}"
    return f"{'.'.join(map(str, first['loc'])) or 'it is no event'}: {first['msg']}"
