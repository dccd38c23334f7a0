"""The audit log: one line of JSON for each operation, in a folder that no ant can reach."""

import asyncio
import json
import logging
import re
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any, Literal

from prometheus_client import Counter
from pydantic import Field, ValidationError

from anthill.base.passwords import echoes, hide_passwords
from anthill.base.redaction import Redactor
from anthill.base.wire import Wire

MAX_BYTES = 10 * 2**20
OLD_FILES = 4
MAX_ROW_BYTES = 2048
_MAX_TEXT, _MAX_NAMES, _MAX_SEARCHED = 500, 20, 20_000
_LOGGED_FIELDS = (
    *("path", "text", "cmd", "cwd", "timeout", "name", "port", "parent_id", "cell_id", "delta"),
    *("commit", "parent", "head", "base", "candidate", "command", "setup", "ref", "tool", "pattern"),
)
_NAMES_ONLY = ("headers", "files", "traits")
_OPERATIONS = Counter("anthill_guardian_operations", "Operations that have ended.", ["guardian", "outcome"])


class Row(Wire):
    ts: float = Field(default_factory=time.time)
    guardian: str
    operation: str
    params: dict[str, Any]
    error: str | None = None
    result_status: str | int | None = None
    """The answer's `status`, or else its `status_code` or `exit_code`."""
    outcome: Literal["begun", "ok", "refused", "failed"] = "ok"
    """A row that says `begun` is followed by another, unless the guardians died."""
    caller: Literal["ant", "operator", "kernel", "guardians", "unknown"]
    colony_id: str | None = None
    cell_id: str | None = None
    turn_id: str | None = None


class AuditLog:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        # Anyone can cause a row with an unknown caller, so those go in a file of their own and displace no others.
        self._known, self._unknown = (
            RotatingFileHandler(folder / name, maxBytes=MAX_BYTES, backupCount=OLD_FILES)
            for name in ("guardian_audit.jsonl", "guardian_audit_unknown.jsonl")
        )

    async def record(self, row: Row) -> None:
        if row.outcome != "begun":
            _OPERATIONS.labels(row.guardian, row.outcome).inc()
        writer = self._unknown if row.caller == "unknown" else self._known
        writer.handle(logging.makeLogRecord({"msg": _json_line(row)}))  # nothing is synced, so a thread would cost more

    async def latest(self, limit: int, cell_id: str | None, *, unknown: bool = False) -> list[Row]:
        """The last `limit` rows, oldest first."""
        file = (self._unknown if unknown else self._known).baseFilename
        return (await asyncio.to_thread(self._newest_first, file, limit, cell_id))[::-1]

    def _newest_first(self, file: str, limit: int, cell_id: str | None) -> list[Row]:
        rows: list[Row] = []
        for suffix in ("", *(f".{age + 1}" for age in range(OLD_FILES))):
            with suppress(FileNotFoundError):
                for line in reversed(Path(f"{file}{suffix}").read_bytes().splitlines()):
                    with suppress(ValidationError):  # a line that a full disk cut short
                        if cell_id in (None, (row := Row.model_validate_json(line)).cell_id):
                            rows.append(_without_passwords(row))
                    if len(rows) == limit:
                        return rows
        return rows


def _without_passwords(row: Row) -> Row:
    """Release 0.1.0 logged commands with their passwords, so rows are redacted when read."""
    commands = {name: text for name in ("setup", "command", "cmd") if isinstance(text := row.params.get(name), str)}
    params = row.params | {name: hide_passwords(text) for name, text in commands.items()}
    error = row.error and Redactor(echoes(*commands.values()))(row.error)
    return row.model_copy(update={"params": params, "error": error})


def _json_line(row: Row) -> str:
    """The row as JSON. Its strings are truncated further and further until it fits in MAX_ROW_BYTES."""
    for limit in (_MAX_TEXT, 250, 100, 30, 5):
        params = {name: _truncate(value, limit) for name, value in row.params.items()}
        line = json.dumps(row.model_dump() | {"params": params, "error": _truncate(row.error, limit)})
        if len(line) < MAX_ROW_BYTES:
            break
    return line


def _truncate(value: Any, limit: int) -> Any:
    if isinstance(value, list):
        return [_truncate(item, limit) for item in value[: limit // 10]]
    return shorten(value, limit) if isinstance(value, str) else value


def summarize(body: Any) -> dict[str, Any]:
    """The loggable fields of a request, valid or not. File contents, header values and passwords are left out."""
    if not isinstance(body, dict):
        return {}
    params: dict[str, Any] = {
        name: _redacted(value) if isinstance(value, str) else value
        for name in _LOGGED_FIELDS
        if isinstance(value := body.get(name), str) or (isinstance(value, int | float) and abs(value) < 1e12)
    }
    for name in _NAMES_ONLY:
        if isinstance(body.get(name), dict):
            params[name] = [shorten(key, 100) for key in list(body[name])[:_MAX_NAMES]]
    if isinstance(body.get("content"), str):
        params["content_length"] = len(body["content"])
    if isinstance(body.get("arguments"), dict):
        with suppress(RecursionError):
            params["arguments"] = _redacted(json.dumps(body["arguments"], ensure_ascii=False))
    if isinstance(body.get("url"), str):
        params["url"] = shorten(re.sub(r"^([^/]*//)?[^/]*@", r"\1", re.split("[?#]", body["url"], maxsplit=1)[0]))
    return params


def _redacted(text: str) -> str:
    """Hides passwords before truncating, since the text that identifies a password may come after the cut."""
    return shorten(hide_passwords(text[:_MAX_SEARCHED]))


def shorten(text: str, limit: int = _MAX_TEXT) -> str:
    return text[:limit].encode(errors="replace").decode() + "..." * (len(text) > limit)
