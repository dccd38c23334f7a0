"""Writes cells.env, with which cell runtimes on other hosts join this stack. It stays valid after a restart."""

import os
import secrets
import socket
from dataclasses import dataclass

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.settings import QUEUE_PORT_OFFSET, Settings
from anthill_cli.embedded.home import Home
from anthill_cli.terminal import say


@dataclass(frozen=True)
class JoinFile:
    """Where Redis is to listen besides loopback, and for which password."""

    host: str
    port: int
    password: str


def write_join_file(settings: Settings, home: Home) -> JoinFile | None:
    """Writes the file that `anthill cell-runtime` reads."""
    if settings.anthill_cells_bind is None:
        return None
    host, port = str(settings.anthill_cells_bind), settings.anthill_port_base + QUEUE_PORT_OFFSET
    for wanted in (port, settings.port("proxy"), settings.port("guardians")):
        try:
            socket.create_server((host, wanted)).close()
        except OSError as error:
            cause = f"{host}:{wanted} cannot be opened: {os.strerror(error.errno or 0)}."
            raise AnthillError(f"{cause} Correct ANTHILL_CELLS_BIND or ANTHILL_PORT_BASE.", "PORT_IN_USE") from None
    kept, file = home.subfolder("redis") / "password", home.folder / "cells.env"
    if not (kept.exists() and kept.read_text().strip()):
        write_private(kept, secrets.token_hex(24))
    password = kept.read_text().strip()
    write_private(
        file,
        f"ANTHILL_REDIS_URL=redis://:{password}@{host}:{port}/0\n"
        f"PROXY_URL=http://{host}:{settings.port('proxy')}\n"
        f"GUARDIAN_URL=http://{host}:{settings.port('guardians')}\n",
    )
    say(f"To add a host, copy {file} to it and run `anthill cell-runtime cells.env` there.", "dim")
    return JoinFile(host, port, password)
