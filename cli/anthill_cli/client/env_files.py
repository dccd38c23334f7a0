"""Loads a command's settings from `--env-file` or a trusted .env, and then from ANTHILL_HOME's settings.env."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from anthill.base.env_files import names_in, parse_env_file, read_start
from anthill.base.errors import AnthillError
from anthill.base.settings import NAMES, Settings, Source, intended_setting, load_settings
from anthill_cli.client.trust import DotEnv
from anthill_cli.terminal import say

HOME_FILE = "settings.env"
_OTHER_PROGRAMS_TOO = {
    *("OPENAI_BASE_URL", "OPENAI_API_KEY", "CIRCUIT_BREAKER_THRESHOLD", "CIRCUIT_BREAKER_COOLDOWN", "QDRANT_URL"),
    *("KERNEL_URL", "GUARDIAN_URL", "PROXY_URL", "MONITOR_URL", "WEB_UI_URL", "MONITOR_CHECK_INTERVAL"),
    *("LOG_DIR", "PROXY_LOG_DIR", "WORKSPACE_DIR", "MEMORY_DIR", "MAX_POPULATION"),
}
_given: list[Path] = []
"""From --env-file."""


class TakesEnvFile(TyperGroup):
    """Gives every command the --env-file option."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        holder = typer.Typer(add_completion=False)

        @holder.command()
        def _(
            env_file: Annotated[
                Path | None,
                typer.Option(
                    callback=_remember, expose_value=False, help="Read settings from this file, and not ./.env."
                ),
            ] = None,
        ) -> None: ...

        option = typer.main.get_command(holder).params[0]
        for command in all_commands(self):
            command.params.append(option)


def all_commands(group: Any) -> Iterator[Any]:
    """The group itself, and every command and group under it."""
    yield group
    for command in getattr(group, "commands", {}).values():
        yield from all_commands(command)


def _remember(path: Path | None) -> None:
    if path:
        _given.append(path.absolute())


def command_settings() -> Settings:
    files = [read_env_file(path) for path in reversed(_given)] or _dot_env()
    settings = load_settings(*files)
    if not (own := settings.anthill_home / HOME_FILE).exists():
        return settings
    if "ANTHILL_HOME" in (source := read_env_file(own)).values:
        raise AnthillError(f"{own} cannot set ANTHILL_HOME, the folder that it is found in. Set it in the environment.")
    return load_settings(*files, source)


def read_env_file(path: Path) -> Source:
    return parse_env_file(path.absolute(), read_start(path))


def _dot_env() -> list[Source]:
    found = None
    with suppress(OSError):  # a file that we may not read is not ours
        found = DotEnv.here()
    if found is None or (verdict := found.verdict()) == "denied":
        return []
    if verdict == "trusted":
        return [found.source()]
    names = dict.fromkeys(names_in(found.content.decode(errors="replace").replace("\0", "")))
    ours = [name for name in names if _is_ours(name)]
    state = "has changed since `anthill trust`" if verdict == "changed" else "is not trusted"
    if not ours:
        say(f"{found.path} {state}, so it was left unread. See `anthill trust --help`.", "dim")
        return []
    cause = f"{found.path} has settings for Anthill ({', '.join(ours[:8])[:300]}), and {state}."
    if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
        say(cause, "yellow")
        source = found.show()
        if typer.confirm("Trust it?", err=True):
            found.record("trusted")
            return [source]
    fix = "Read it. Then `anthill trust` uses it, and `anthill trust --deny` does without it."
    raise AnthillError(f"{cause} {fix} For one command, give --env-file .env.", "UNTRUSTED_ENV_FILE")


def _is_ours(name: str) -> bool:
    if name in NAMES:
        return name not in _OTHER_PROGRAMS_TOO
    return name.startswith("ANTH") and intended_setting(name) is not None
