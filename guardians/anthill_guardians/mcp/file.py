"""Reads the MCP servers file, in the formats that editors use, with the castes that may call each tool."""

import codecs
import json
import os
import re
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AnyHttpUrl, BeforeValidator, Field, StringConstraints, model_validator

from anthill.base.config_files import Entry, parse_yaml, read_config, require
from anthill.base.passwords import echoes
from anthill.base.redaction import SHORTEST, Redactor
from anthill.base.settings import Settings

CASTES = ("coder", "tester", "architect", "researcher")
"""The castes that can use tools. The others reply in JSON or in one step, so no tool's result could reach them."""
MAX_SERVERS = 32
WILDCARD = "*"
_EDITOR_ONLY_KEYS = ("alwaysAllow", "autoApprove", "autoapprove", "trust", "description")
_SYNONYMS = {"serverUrl": "url", "httpUrl": "url", "transport": "type", "transportType": "type"}
_TRANSPORTS: dict[str, Literal["stdio", "http"]] = {
    **dict.fromkeys(("stdio", "local"), "stdio"),
    **dict.fromkeys(("http", "streamable-http", "streamable_http", "streamableHttp"), "http"),
}
_VARIABLE = re.compile(r"\$\{(?:env:)?([^{}]+?)(?::-([^{}]*))?\}")


def _expand_variables(text: Any) -> Any:
    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        if name.lower() in Settings.model_fields:
            raise ValueError(f"{name} is one of Anthill's own settings, which no server gets")
        if (given := os.environ.get(name, default)) is None:
            raise ValueError(f"{name[:80]} is not set in the guardians' environment; set it, or write its value here")
        return given

    return _VARIABLE.sub(value, text) if isinstance(text, str) else text


def _fits_a_header(text: str) -> str:
    if not re.fullmatch(r"[ -~]*", text := text.strip()):
        raise ValueError("a header's value must be printable ASCII")
    return text


def _as_list(given: Any) -> Any:
    return given.replace(",", " ").split() if isinstance(given, str) else given


def _as_dict(tools: Any) -> Any:
    is_list = isinstance(tools := _as_list(tools), list) and all(isinstance(name, str) for name in tools)
    return dict.fromkeys(tools) if is_list else tools


_Text = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$"), BeforeValidator(_expand_variables)]
_HeaderValue = Annotated[str, AfterValidator(_fits_a_header), BeforeValidator(_expand_variables)]
_Caste = Annotated[str, AfterValidator(lambda name: require(name, CASTES, "caste that uses tools named"))]
_Castes = Annotated[list[_Caste], BeforeValidator(_as_list)]


class Server(Entry):
    type: Annotated[str, AfterValidator(lambda name: require(name, _TRANSPORTS, "transport"))] | None = None
    command: _Text | None = None
    args: list[_Text] = []
    env: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], _Text] = {}
    cwd: _Text = "."
    url: Annotated[AnyHttpUrl, BeforeValidator(_expand_variables)] | None = None
    headers: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]+$")], _HeaderValue] = {}
    disabled: bool = False
    timeout: float = Field(60, gt=0, le=600)
    """Seconds for one call."""
    castes: _Castes = list(CASTES)
    tools: Annotated[dict[str, _Castes | None], BeforeValidator(_as_dict)] = {WILDCARD: None}
    """The tools that may be used, each with its castes. None means the server's castes."""

    @model_validator(mode="before")
    @classmethod
    def _normalize_editor_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if str(given.get("disabled")).lower() == "true":  # the rest may name a variable that is not set
            return {"disabled": True}
        for key in ("castes", "tools"):
            if key in given and given[key] is None:  # treating it as missing would allow everything
                raise ValueError(f"{key} has no value; write [] for none, or leave the key out for all")
        return {_SYNONYMS.get(key, key): value for key, value in given.items() if key not in _EDITOR_ONLY_KEYS}

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if not self.disabled and bool(self.command) == bool(self.url):
            raise ValueError("a server needs either a command or a url")
        if self.type and _TRANSPORTS[self.type] != self.transport:
            raise ValueError(f"its type is {self.type}, so it needs a {'command' if self.url else 'url'}")
        return self

    @property
    def transport(self) -> Literal["stdio", "http"]:
        return "http" if self.url else "stdio"

    def castes_of(self, tool: str) -> list[str]:
        own = self.tools.get(tool, self.tools.get(WILDCARD, []))
        return self.castes if own is None else own

    @property
    def passwords(self) -> set[str]:
        return echoes(shlex.join(self.args), str(self.url or ""), variables=self.env)

    def redacted(self, text: str) -> str:
        """Redacts a server's error text, which may quote the secrets that it was sent."""
        private = " ".join([*self.env.values(), *self.headers.values(), str(self.url or "")])
        return Redactor([*re.findall(rf"[^\s/?&=:@]{{{SHORTEST},}}", private), *self.passwords], "***")(text)


class _File(Entry):
    elsewhere = dict.fromkeys(("castes", "tools"), "under a server's name")
    mcpServers: dict[str, Server] = Field({}, max_length=MAX_SERVERS)
    servers: dict[str, Server] = Field({}, max_length=MAX_SERVERS)
    """VS Code's name for `mcpServers`."""

    @model_validator(mode="before")
    @classmethod
    def _drop_editor_settings(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.keys() & cls.model_fields.keys():
            return {key: value for key, value in given.items() if key in {*cls.model_fields, *cls.elsewhere}}
        return given

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [_server_name(key) for key in (*self.mcpServers, *self.servers)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two servers would be named {twice!r}; rename one")
        return self


def read_servers(path: Path | None) -> dict[str, Server]:
    """The enabled servers. Each runs in the file's folder, unless it sets `cwd`."""
    if path is None:
        return {}
    file = read_config(path, _File, "ANTHILL_MCP_SERVERS", parse=_parsed)
    return {
        _server_name(key): server.model_copy(update={"cwd": str(path.parent / os.path.expanduser(server.cwd))})  # noqa: PTH111
        for key, server in (file.mcpServers | file.servers).items()
        if not server.disabled
    }


def _server_name(key: str) -> str:
    """A name that is safe as the prefix in `server.tool`, and in a log file's name."""
    return re.sub(r"[^\w-]+", "-", key).strip("-")[:64] or "server"


def _parsed(content: bytes) -> Any:
    if content.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{"):  # YAML forbids the tabs that editors write
        return json.loads(content, parse_float=str)
    return parse_yaml(content)
