"""Reads the files that users write. A mistake is named by its file, its key and the nearest right name."""

import json
from collections.abc import Callable, Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import ConfigDict, ValidationError, model_validator

from anthill.errors import AnthillError
from anthill.wire import Wire

_MAX_BYTES = 256 * 2**10


class Entry(Wire):
    """A mapping in such a file. A key with no value counts as left out."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    elsewhere: ClassVar[dict[str, str]] = {}
    """Keys that people look for here, and where each belongs."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {} if given is None else given
        given = {key: value for key, value in given.items() if value is not None or key not in cls.elsewhere}
        for key in given:
            if key in cls.elsewhere:
                raise ValueError(f"{key!r} belongs {cls.elsewhere[key]}")
            require(str(key), cls.model_fields, "key")
        return {key: value for key, value in given.items() if value is not None}


E = TypeVar("E", bound=Entry)


def read_config(
    path: Path,
    kind: type[E],
    setting: str,
    defaults: Entry | None = None,
    parse: Callable[[bytes], Any] = yaml.safe_load,
) -> E:
    """`setting` is the one that names the file. The file overrides `defaults` key by key."""
    try:
        with path.open("rb") as file:
            if len(content := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
                raise AnthillError(f"{path} is over {_MAX_BYTES // 2**10} KiB. Shorten it.")
        return kind.model_validate(_over(defaults.model_dump() if defaults else {}, parse(content)))
    except OSError as error:
        raise AnthillError(f"{path}: {error.strerror}. Correct {setting}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:3]))
        cause = first["msg"].removeprefix("Value error, ")
        raise AnthillError(f"{path}{place and f', {place}'}: {cause}.") from None
    except json.JSONDecodeError as error:
        raise AnthillError(f"{path} is not valid JSON at line {error.lineno}: {error.msg}.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:  # the last is a date such as 2026-13-01
        mark = getattr(error, "problem_mark", None)  # not its text, which quotes the file, and so perhaps a key
        where = f" at line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else ""
        raise AnthillError(f"{path} is not valid YAML{where}.") from None


def require(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        nearest = get_close_matches(name.lower(), known, n=1)
        hint = f"the nearest is {nearest[0]!r}" if nearest else f"there are {', '.join(known) or 'none'}"
        raise ValueError(f"there is no {what} {name[:80]!r}; {hint}")
    return name


def _over(default: Any, given: Any) -> Any:
    if isinstance(default, dict) and isinstance(given, dict):
        return default | {key: _over(default.get(key), value) for key, value in given.items()}
    return default if given is None else given
