"""Records whether the user trusts the current folder's .env. Trust covers one content at one path."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from anthill.base.env_files import parse_env_file, read_start
from anthill.base.files import write_private
from anthill.base.passwords import hide_url_passwords
from anthill.base.settings import NAMES, Source, load_settings
from anthill_cli.embedded.home import Home
from anthill_cli.terminal import say

_CONSEQUENCES = {
    "OPENAI_BASE_URL": "gets your code, and OPENAI_API_KEY",
    "ANTHILL_MODELS": "names servers that get your code",
    "ANTHILL_URL": "gets your code, and LIFE_API_SECRET",
    "ANTHILL_MCP_SERVERS": "names programs that run as you",
    "ANTHILL_HOME": "may hold more settings",
}


@dataclass(frozen=True)
class DotEnv:
    path: Path
    content: bytes
    """Read once, so that what is used is what was trusted."""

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


def _home() -> Home:
    """From the environment alone: a .env must not choose where its own trust is looked up."""
    return Home(load_settings().anthill_home)
