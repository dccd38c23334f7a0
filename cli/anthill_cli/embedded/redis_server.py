"""Runs the embedded stack's Redis: the one on PATH, or conda-forge's, downloaded once."""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
from contextlib import suppress
from importlib.resources import as_file, files
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill_cli.embedded.children import Child, free_port
from anthill_cli.embedded.home import Home
from anthill_cli.embedded.join_file import JoinFile
from anthill_cli.terminal import say


class RedisServer(Child):
    def __init__(self, home: Home, shared: JoinFile | None = None) -> None:
        self._port, self._password = (shared.port, shared.password) if shared else (free_port(), secrets.token_hex(24))
        self.url = f"redis://:{self._password}@127.0.0.1:{self._port}/0"
        folder = home.subfolder("redis")
        # An event is acknowledged only once it is on disk, and nothing is ever evicted.
        options = [f"bind 127.0.0.1 {shared.host if shared else ''}", f"port {self._port}"]
        options += [f"requirepass {self._password}", 'save ""']
        options += ["appendonly yes", "appendfsync always", "maxmemory-policy noeviction", ""]
        write_private(folder / "redis.conf", "\n".join(options))
        program = _find_program(home)
        _repair(folder, Path(program).parent)
        super().__init__(
            "redis", [program, str(folder / "redis.conf")], {"LC_ALL": "C"}, folder, home.subfolder("logs")
        )

    def answers(self) -> bool:
        """It accepts connections while it is still loading its data."""
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port), timeout=5) as connection:
            connection.sendall(f"AUTH {self._password}\r\nDBSIZE\r\n".encode())
            with connection.makefile("rb") as replies:
                return replies.readline().startswith(b"+") and replies.readline().startswith(b":")
        return False


def _repair(folder: Path, programs: Path) -> None:
    with as_file(files("anthill_config") / "repair-redis.sh") as script:
        path = os.pathsep.join([str(programs), os.defpath, os.environ.get("PATH", "")])
        done = subprocess.run(["sh", script, folder], env={"PATH": path}, capture_output=True, errors="replace")
    if done.returncode:
        raise AnthillError(done.stderr.strip(), "SERVICE_DOWN")
    if done.stderr:
        say(done.stderr.strip(), "yellow")


def _find_program(home: Home) -> str:
    fetched = home.folder / "tools/redis"
    # Once fetched it stays in use: an older Redis from PATH might not read what it has stored.
    if not (fetched / "complete").exists():
        if program := shutil.which("redis-server"):
            return os.path.abspath(program)  # noqa: PTH100 (it acts by the name that it is called by, so links must stay)
        say("Fetching Redis from conda-forge, once.", "dim")
        asyncio.run(_fetch(fetched))
        (fetched / "complete").touch()
    return str(fetched / "bin/redis-server")


async def _fetch(prefix: Path) -> None:
    import rattler

    cache = prefix.with_name("cache")
    try:
        gateway, system = rattler.Gateway(cache_dir=cache), rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], ["redis-server>=7"], gateway, virtual_packages=system)
        await rattler.install(packages, prefix, cache_dir=cache, show_progress=False)
    except Exception as error:  # its errors have no common base
        raise AnthillError(f"Redis could not be fetched ({error}). Install redis-server, and try again.") from error
    shutil.rmtree(cache)
