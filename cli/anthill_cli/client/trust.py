"""Records whether the user trusts a folder's .env, or a command in its anthill.yaml.

Trust covers one content at one path.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from anthill.base.env_files import parse_env_file, read_start
from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.passwords import hide_url_passwords
from anthill.base.settings import NAMES, Source, load_settings
from anthill_cli.embedded.home import Home
from anthill_cli.terminal import say

if TYPE_CHECKING:
    from anthill.contracts.kernel.project_file import ProjectFile

CommandKey = Literal["setup", "check"]
_CONSEQUENCES = {
    "OPENAI_BASE_URL": "gets your code, and OPENAI_API_KEY",
    "ANTHILL_MODELS": "names servers that get your code",
    "ANTHILL_URL": "gets your code, and LIFE_API_SECRET",
    "ANTHILL_MCP_SERVERS": "names programs that run as you",
    "ANTHILL_HOME": "may hold more settings",
}


@dataclass(frozen=True)
class _Trustable:
    path: Path
    content: bytes
    """Read once, so that what is used is what was trusted."""

    def verdict(self) -> Literal["trusted", "denied", "changed"] | None:
        if not (record := self._record(_home())).exists():
            return None
        said = record.read_text()
        return "trusted" if said == self._line("trusted") else "denied" if said == self._line("denied") else "changed"

    def record(self, verdict: Literal["trusted", "denied"]) -> None:
        (home := _home()).prepare()
        home.subfolder("trusted")
        write_private(self._record(home), self._line(verdict))

    def _record(self, home: Home) -> Path:
        return home.folder / "trusted" / hashlib.sha256(os.fsencode(self.path)).hexdigest()

    def _line(self, verdict: str) -> str:
        return f"{verdict} {hashlib.sha256(self.content).hexdigest()}\n"


class DotEnv(_Trustable):
    @classmethod
    def here(cls) -> Self | None:
        path = Path(".env").absolute()
        return cls(path, read_start(path)) if path.is_file() else None

    def source(self) -> Source:
        return parse_env_file(self.path, self.content)

    def show(self) -> Source:
        source = self.source()
        for name, value in source.values.items():
            if value and name in NAMES:
                shown = "[hidden]" if name.endswith(("_KEY", "_SECRET")) else hide_url_passwords(value)
                say(f"  {name}={shown}" + (f"    ({_CONSEQUENCES[name]})" if name in _CONSEQUENCES else ""))
        return source


@dataclass(frozen=True)
class ProjectCommand(_Trustable):
    """Its content is one command alone, so the rest of the file may change."""

    key: CommandKey

    @classmethod
    def of(cls, folder: Path, key: CommandKey) -> Self | None:
        if (found := _project_file(folder)) and (command := getattr(found[1], key)):
            return cls(found[0], command.encode(), key)
        return None

    def _record(self, home: Home) -> Path:
        return super()._record(home).with_suffix(f".{self.key}")


def trusted_setup(folder: Path | None) -> str | None:
    """The set-up in a project's anthill.yaml, if the user trusts it. It is then sent as their own."""
    with suppress(AnthillError):  # the kernel reports a mistake, in the file as it arrived
        if folder and (found := ProjectCommand.of(folder, "setup")) and found.verdict() == "trusted":
            return found.content.decode()
    return None


def declares_check(folder: Path | None) -> bool:
    with suppress(AnthillError):
        return bool(folder and ProjectCommand.of(folder, "check"))
    return False


def declared_commands(folder: Path | None, *, with_check: bool) -> str:
    """What a project's anthill.yaml would run in the sandbox. It is untrusted, and only for finding tools."""
    with suppress(AnthillError):
        if folder and (found := _project_file(folder)):
            commands = [with_check and found[1].check, *(service.command for service in found[1].backing())]
            return "\n".join(command for command in commands if command)
    return ""


def _project_file(folder: Path) -> "tuple[Path, ProjectFile] | None":
    if names := [path.name for path in folder.glob("[Aa][Nn][Tt]*") if path.is_file()]:
        from anthill.contracts.kernel.project_file import ProjectFile, find_project_file  # slow to import

        if name := find_project_file(names):
            return folder.resolve() / name, ProjectFile.parse(name, read_start(folder / name))
    return None


def _home() -> Home:
    """From the environment alone: a .env must not choose where its own trust is looked up."""
    return Home(load_settings().anthill_home)
