"""Parses .env files. A line that names a setting either takes effect, or is refused with its line number."""

import io
import logging
import os
import re
from collections import ChainMap, Counter
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream
from dotenv.variables import Variable, parse_variables

from anthill.base.errors import AnthillError
from anthill.base.settings import NAMES, PATHS, Source, misspelt

MAX_BYTES = 256 * 2**10
_NAMED = re.compile(r"^[^\w#\n]*(?:(?:export|setx?|env)\b[^\w#\n]+)?(\w+)", re.IGNORECASE | re.MULTILINE)
_COLON = re.compile(r"^([^\S\n]*(?:export[^\S\n]+)?\w+)[^\S\n]*:(?!=)", re.MULTILINE)
_SINGLE_QUOTED = re.compile(r"[^=]*=\s*'")
_MAY_BE_UNSET = ("OPENAI_API_KEY", "LIFE_API_SECRET", "ANTHILL_WEBHOOK_SECRET")


def read_start(path: Path) -> bytes:
    """Read at most one byte more than is allowed, since `path` may be an endless pipe."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def names_in(text: str) -> list[str]:
    """The name that starts each line, however the rest of it is written."""
    return [name.upper() for name in _NAMED.findall(text)]


def parse_env_file(path: Path, content: bytes) -> Source:
    """As Compose reads it: `NAME: value` counts too, and 'single quotes' keep a `$`."""
    if len(content) > MAX_BYTES:
        raise AnthillError(f"{path} is over {MAX_BYTES // 2**10} KiB. Shorten it.")
    try:
        text = _COLON.sub(r"\1=", io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read())
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise AnthillError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    variables: dict[str, str] = {}
    for line in parse_stream(io.StringIO(text)):
        name = line.key if line.value is not None else None
        for lost in Counter(names_in(line.original.string)) - Counter([name.upper()] if name else []):
            if lost in NAMES or lost.startswith("ANTHILL_"):
                fix = "Write it as NAME=value, and close every quote on or above that line."
                raise AnthillError(f"{path}, line {_line_number(line, lost)}: {lost[:80]} cannot be read. {fix}")
        if name:
            variables[name] = _expand(path, line, name, ChainMap(variables, os.environ))
    for typo in misspelt(variables):
        logging.getLogger(__name__).warning("%s: %s", path, typo)
    return Source(
        str(path), {name.upper(): _resolve_path(path, name.upper(), value) for name, value in variables.items()}
    )


def _expand(path: Path, line: Binding, name: str, variables: Mapping[str, str]) -> str:
    if _SINGLE_QUOTED.match(line.original.string):
        return line.value or ""
    parts = list(parse_variables(line.value or ""))
    for part in parts if name.upper() in NAMES and name.upper() not in _MAY_BE_UNSET else ():
        if isinstance(part, Variable) and part.default is None and part.name not in variables:
            cause = f"{name.upper()} needs ${{{part.name[:80]}}}, which is not set."
            raise AnthillError(f"{path}, line {_line_number(line, name.upper())}: {cause} Set it, or write the value.")
    value = "".join(part.resolve(variables) for part in parts)
    if len(value) > MAX_BYTES:
        raise AnthillError(f"{path}: {name[:80]} is over {MAX_BYTES // 2**10} KiB with its variables filled in.")
    return value


def _line_number(line: Binding, name: str) -> int:
    rows = line.original.string.split("\n")
    return line.original.line + next((number for number, row in enumerate(rows) if name in names_in(row)), 0)


def _resolve_path(path: Path, name: str, value: str) -> str:
    """Resolve a relative path from the .env file's folder, since the current folder may be untrusted."""
    is_path = name in PATHS or (name in ("ANTHILL_EMBEDDING_MODEL", "CELL_MODEL") and value.startswith("."))
    return str(path.parent / value) if is_path and value and not value.startswith("~") else value
