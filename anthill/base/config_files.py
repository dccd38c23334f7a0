"""Reads and validates users' YAML and JSON files. An error names the file, the key and the nearest valid name."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire

_MAX_BYTES = 256 * 2**10
_MAX_UNTRUSTED_BYTES = 16 * 2**10
_TYPING_MISTAKES = {
    rb"(^ *|[:-])\xc2\xa0": "has a no-break space, as text from a web page does. Type an ordinary one",
    rb"^[ \t]*//": "is a comment of a kind that is not read. Remove it",
    rb"^ *\t+[\w-]": "is indented with a tab. Use spaces",
}
E = TypeVar("E", bound=BaseModel)


class Entry(Wire):
    """A mapping in a configuration file. A key with no value counts as left out."""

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
        return {key: value for key, value in known_keys(cls, given).items() if value is not None}


class _StringLoader(yaml.SafeLoader):
    """YAML would read `8:30` as 510, `3.10` as 3.1 and `no` as false, and keep only the last of two equal keys."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem="this key comes twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node

    yaml_constructors = yaml.SafeLoader.yaml_constructors | {
        f"tag:yaml.org,2002:{tag}": yaml.SafeLoader.construct_yaml_str for tag in ("int", "float", "bool", "timestamp")
    }


def parse_yaml(content: bytes) -> Any:
    """Every scalar stays a string, for the model's field to convert."""
    return yaml.load(content, _StringLoader)


def read_shipped(name: str, kind: type[E], parse: Callable[[bytes], Any] = parse_yaml) -> E:
    with as_file(files("anthill_config") / name) as shipped:
        return read_config(shipped, kind, "the installation", parse=parse)


def read_config(
    path: Path,
    kind: type[E],
    setting: str,
    defaults: Entry | None = None,
    parse: Callable[[bytes], Any] = parse_yaml,
) -> E:
    """`setting` is the one that names the file. The file overrides `defaults` key by key."""
    try:
        with path.open("rb") as file:
            if len(content := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
                raise AnthillError(f"{path} is over {_MAX_BYTES // 2**10} KiB. Shorten it.")
    except OSError as error:
        raise AnthillError(f"{path}: {error.strerror}. Correct {setting}.") from None
    with _explained(str(path), content):
        return kind.model_validate(_merge(defaults.model_dump() if defaults else {}, parse(content)))


def parse_untrusted(name: str, content: bytes, kind: type[E], code: str) -> E:
    """For a YAML file that came with a repository. An error has this `code`, and names the line."""
    try:
        if len(content) > _MAX_UNTRUSTED_BYTES:
            raise AnthillError(f"{name} is over {_MAX_UNTRUSTED_BYTES // 2**10} KiB. Shorten it.")
        with _explained(name, content, with_line=True):
            for event in yaml.parse(content, _StringLoader):
                if isinstance(event, yaml.AliasEvent):  # a few of them can stand for gigabytes
                    mark: Any = event.start_mark
                    raise yaml.MarkedYAMLError(problem="aliases are not read", problem_mark=mark)
            return kind.model_validate(parse_yaml(content))
    except AnthillError as error:
        raise AnthillError(str(error), code) from None


@contextmanager
def _explained(path: str, content: bytes, *, with_line: bool = False) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"][:3] if part != "[key]")
        cause = first["msg"].removeprefix("Value error, ")
        hint = _typing_hint(content) if "\xa0" in str(first["input"]) else ""  # it made one text of a key and its value
        line = f", line {_line_of(content, first['loc'], cause)}" if with_line else ""
        raise AnthillError(f"{path}{line}{place and f', {place[:200]}'}: {cause}.{hint}") from None
    except json.JSONDecodeError as error:
        raise AnthillError(
            f"{path} is not valid JSON at line {error.lineno}: {error.msg}.{_typing_hint(content)}"
        ) from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)  # not its text, which quotes the file, and so perhaps a key
        where = f" at line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else ""
        raise AnthillError(f"{path} is not valid YAML{where}.{_typing_hint(content)}") from None


def known_keys(kind: type[BaseModel], given: Any) -> Any:
    for key in given if isinstance(given, dict) else ():
        require(str(key), kind.model_fields, "key")
    return given


def require(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        raise ValueError(unknown(name, known, what))
    return name


def unknown(name: str, known: Collection[str], what: str) -> str:
    near = nearest(name, known)
    hint = f"the nearest is {near!r}" if near else f"there are {', '.join(known) or 'none'}"
    return f"there is no {what} {name[:80]!r}; {hint}"


def nearest(name: str, known: Collection[str], likeness: float = 0.6) -> str | None:
    spelt = {one.lower(): one for one in known}
    return next((spelt[one] for one in get_close_matches(name[:200].lower(), spelt, 1, likeness)), None)


def _line_of(content: bytes, place: tuple[int | str, ...], cause: str) -> int:
    """Follows the keys of `place`, and then any that `cause` quotes, as far as the file has them."""
    node: Any = yaml.compose(content, _StringLoader)
    line = 0
    for wanted in (*place, *re.findall(r"'(.+?)'", cause)):
        for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            for key, value in item.value if isinstance(item, yaml.MappingNode) else [(item, item)]:
                if key.value == wanted:
                    node, line = value, key.start_mark.line
    return line + 1


def _typing_hint(content: bytes) -> str:
    """A hint at a typing mistake that the parser's message does not name, and an editor does not show."""
    for pattern, cause in _TYPING_MISTAKES.items():
        if found := re.search(pattern, content, re.MULTILINE):
            return f" Line {len(content[: found.start() + 1].splitlines())} {cause}."
    return ""


def _merge(default: Any, given: Any) -> Any:
    if isinstance(default, dict) and isinstance(given, dict):
        return default | {key: _merge(default.get(key), value) for key, value in given.items()}
    return default if given is None else given
