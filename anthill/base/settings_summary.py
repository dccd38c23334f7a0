"""Summarises settings without their secrets, so that a command can compare its own with a running stack's."""

import hashlib
from pathlib import Path

from pydantic import AnyHttpUrl, SecretStr

from anthill.base.settings import WIRING, Settings
from anthill.base.wire import Wire

_NOT_COMPARED = {
    *WIRING,
    *("ANTHILL_HOME", "ANTHILL_PORT_BASE", "ANTHILL_URL", "ANTHILL_CELLS_BIND", "ANTHILL_REDIS_URL", "LIFE_API_SECRET"),
    *("ANTHILL_RUNNER", "ANTHILL_INSTALLER", "KERNEL_LOG_LEVEL", "ANTHILL_WEBHOOK_SECRET", "DEAD_CLEANUP_SECONDS"),
    "ANTHILL_STARTER",
}
_READ_AGAIN = ("ANTHILL_MCP_SERVERS", "ANTHILL_CITY", "DNA_PATH")
"""Files that are read again on use, so a change needs no restart."""
_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0", "host.docker.internal")
_MAX_FILE_BYTES = 2**20


class Value(Wire):
    shown: str
    compared: str
    given: bool


class SettingsSummary(Wire):
    values: dict[str, Value]

    def differences(self, stack: "SettingsSummary", *, defaults_too: bool) -> list[str]:
        """What `stack` does not report is not compared."""
        lines = []
        for name, ours in self.values.items():
            theirs = stack.values.get(name, ours)
            if ours.compared == theirs.compared or not (ours.given or defaults_too):
                continue
            if ours.shown != theirs.shown:
                lines.append(f"{name} is {ours.shown} here and {theirs.shown} there")
            elif name not in _READ_AGAIN:
                lines.append(f"{name} has changed since it started")
        return lines


def summarise(settings: Settings, *, with_key: bool = False) -> SettingsSummary:
    """The API key is included only if OPENAI_BASE_URL is set too, since many shells export one for other programs."""
    values = {}
    for name, value in settings:
        if name.upper() in _NOT_COMPARED or name.startswith("monitor_"):
            continue
        if name != "openai_api_key" or (with_key and settings.openai_base_url):
            shown, compared = _forms(value)
            values[name.upper()] = Value(shown=shown, compared=compared, given=name in settings.model_fields_set)
    return SettingsSummary(values=values)


def _forms(value: object) -> tuple[str, str]:
    match value:
        case None | []:
            return "not set", ""
        case SecretStr():
            return "set", hashlib.sha256(value.get_secret_value().encode()).hexdigest()
        case AnyHttpUrl():  # without its password or query
            host, rest = value.host, f"{value.port}{(value.path or '').rstrip('/').removesuffix('/v1')}"
            shown = f"{value.scheme}://{host}:{value.port}{value.path}"
            return shown, f"{value.scheme}://{'localhost' if host in _THIS_MACHINE else host}:{rest}"
        case Path():  # Compose mounts it under another name
            return str(value), _digest(value)
        case list():
            return ",".join(value), ",".join(sorted(set(value)))
        case tuple():
            return (text := ",".join(f"{one:g}" for one in value)), text
        case float() if value.is_integer():  # a default may be written as an integer
            return _forms(int(value))
    return str(value), str(value)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.sha256(file.read(_MAX_FILE_BYTES)).hexdigest()
    except OSError:  # the code that uses the file reports the error
        return str(path)
