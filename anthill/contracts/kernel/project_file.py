"""anthill.yaml, in which a project names its check, its set-up and the services that its tests need."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from anthill.base.config_files import Entry, nearest, parse_untrusted
from anthill.base.errors import AnthillError
from anthill.contracts.guardians.backing import MAX_SERVICES, NAME_PATTERN, BackingService, Kind, Port
from anthill.contracts.kernel.colonies import Text

_KINDS: dict[str, Kind] = {"redis": "redis", "valkey": "redis", "postgres": "postgres", "postgresql": "postgres"}
_PORTS = {"redis": 6379, "postgres": 5432}
_KEYS = {"redis": ("port", "password"), "postgres": ("port", "user", "password", "database")}
_NO_CONTAINERS = "in a Compose file. A service here is an installed program: give its `command` and `port`"


def _one_text(given: Any) -> Any:
    if not isinstance(given, str):
        raise ValueError("write one shell command, in quotes if it starts with a bracket or has `: ` in it")
    if re.search(r"(?:^|\s)[“‘„]|\xa0", given):  # noqa: RUF001
        raise ValueError("a shell does not read typographic quotes or no-break spaces. Type ordinary ones")
    return given


def _stopping_at_a_failure(command: str) -> str:
    """As in CI. The exit code would otherwise be the last line's alone."""
    return f"set -e\n{command}" if "\n" in command else command


def _name(given: str) -> str:
    if not re.fullmatch(NAME_PATTERN, given) or len(given.encode()) > 63:
        raise ValueError(f"{given[:80]!r} is not a name. Use up to 63 letters, digits, dots, dashes and underscores")
    return given


_Command = Annotated[Text, BeforeValidator(_one_text), AfterValidator(_stopping_at_a_failure)]
_Name = Annotated[str, AfterValidator(_name)]


class _Service(Entry):
    elsewhere: ClassVar[dict[str, str]] = {"image": _NO_CONTAINERS, "ports": "in a Compose file. Write `port: 6379`"}

    port: Port | None = None
    command: _Command | None = None
    user: _Name | None = None
    password: str | None = Field(None, max_length=200, pattern=r"^[^\x00-\x1f]*$")
    database: _Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _is_mapping(cls, given: Any) -> Any:
        if not isinstance(given, dict | None):
            raise ValueError("write its settings as keys, such as `port: 6379`, or leave them out")
        return given

    def named(self, name: str) -> BackingService:
        kind = "command" if self.command else _KINDS.get(name.lower())
        if kind is None:
            near = nearest(name, _KINDS)
            fix = f"Did you mean {near!r}? Any other needs" if near else "Only redis and postgres need no"
            raise ValueError(f"Anthill cannot start {name!r} by its name. {fix} `command` and `port`")
        given = self.model_dump(exclude_none=True)
        if unused := [key for key in given if key not in _KEYS.get(kind, ("command", "port"))]:
            raise ValueError(f"{name!r} has no use for {unused[0]!r}. Remove it")
        if kind == "command" and self.port is None:
            raise ValueError(f"{name!r} needs the `port` that its command listens on")
        defaults = {"password": "postgres", "database": self.user or "postgres"} if kind == "postgres" else {}
        return BackingService.model_validate({"name": name, "kind": kind, "port": _PORTS.get(kind)} | defaults | given)


class ProjectFile(Entry):
    check: _Command | None = None
    setup: _Command | None = None
    services: dict[_Name, _Service] = Field({}, max_length=MAX_SERVICES)

    @classmethod
    def parse(cls, name: str, content: bytes) -> Self:
        return parse_untrusted(name, content, cls, "PROJECT_FILE_INVALID")

    def backing(self) -> list[BackingService]:
        return [service.named(name) for name, service in self.services.items()]

    @model_validator(mode="before")
    @classmethod
    def _is_mapping(cls, given: Any) -> Any:
        if not isinstance(given, dict | None):
            raise ValueError("write keys, each with a colon and a space after it, such as `check: pytest -q`")
        return given

    @field_validator("services", mode="before")
    @classmethod
    def _as_mapping(cls, given: Any) -> Any:
        """A list may mix names and mappings."""
        services: dict[str, Any] = {}
        for item in given if isinstance(given, list) else [given]:
            if not isinstance(item, str | dict):
                raise ValueError("write a list of names, such as `[redis, postgres]`, or a mapping")
            for name, settings in (dict.fromkeys(re.split(r", *", item)) if isinstance(item, str) else item).items():
                if name in services:
                    raise ValueError(f"{name!r} comes twice")
                services[name] = settings
        return services

    @field_validator("services")
    @classmethod
    def _can_run_together(cls, services: dict[str, _Service]) -> dict[str, _Service]:
        started: list[BackingService] = []
        for name, settings in services.items():
            service = settings.named(name)
            for other in started:
                if other.port == service.port:
                    raise ValueError(f"{name!r} has the port of {other.name!r}. Give it another")
                if other.kind == service.kind != "command":
                    raise ValueError(f"{name!r} is the same as {other.name!r}. Start a second one with `command`")
            started.append(service)
        return services


def is_project_file(path: str) -> bool:
    return path.lower() in ("anthill.yaml", "anthill.yml")


def find_project_file(paths: Iterable[str]) -> str | None:
    if len(found := sorted(filter(is_project_file, paths))) > 1:
        raise AnthillError(f"The project has both {found[0]} and {found[1]}. Keep one.", "PROJECT_FILE_INVALID")
    return found[0] if found else None
