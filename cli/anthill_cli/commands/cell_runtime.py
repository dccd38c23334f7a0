"""`anthill cell-runtime`: checks that a remote stack is reachable, then runs a cell runtime for it."""

import os
import sys
from pathlib import Path
from typing import Annotated

import httpx2 as httpx
import typer

from anthill.base.errors import AnthillError
from anthill.base.settings import Service, Settings, load_settings
from anthill_cli.client.connect import reported
from anthill_cli.client.env_files import read_env_file
from anthill_cli.embedded.children import is_listening
from anthill_cli.terminal import say

app = typer.Typer()
_TIMEOUT = 5
_ADVICE = "Start the stack with ANTHILL_CELLS_BIND, and let this host through its firewall."


@app.command("cell-runtime")
def cell_runtime(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A copy of the stack's cells.env.")],
) -> None:
    """Run turns for a stack on another host, until Ctrl-C."""
    with reported(as_json=False):
        settings = load_settings(read_env_file(file))
        if not (settings.anthill_redis_url and settings.proxy_url and settings.guardian_url):
            raise AnthillError(f"{file} needs ANTHILL_REDIS_URL, PROXY_URL and GUARDIAN_URL. Copy cells.env again.")
        # A runtime that reached only the queue would take turns that it cannot run.
        _reach_queue(settings)
        _reach(settings, "proxy")
        _reach(settings, "guardians")
        if is_listening(port := settings.port("cells")):
            raise AnthillError(f"Port {port} is in use. Set ANTHILL_PORT_BASE to another number.", "PORT_IN_USE")
    say(f"Running turns for the stack at {httpx.URL(settings.url('proxy')).host}. Ctrl-C stops it.")
    wiring = {
        "ANTHILL_REDIS_URL": settings.redis_url,
        "PROXY_URL": settings.url("proxy"),
        "GUARDIAN_URL": settings.url("guardians"),
        "ANTHILL_PORT_BASE": str(settings.anthill_port_base),
    }
    os.execve(sys.executable, [sys.executable, "-P", "-m", "anthill_cells"], os.environ | wiring)


def _reach_queue(settings: Settings) -> None:
    import redis  # slow to import

    try:
        with redis.from_url(settings.redis_url, socket_timeout=_TIMEOUT, socket_connect_timeout=_TIMEOUT) as queue:
            queue.ping()
    except redis.AuthenticationError:
        raise AnthillError("Redis refused the password in ANTHILL_REDIS_URL. Copy cells.env again.") from None
    except (redis.RedisError, ValueError) as error:
        raise AnthillError(f"Redis cannot be reached ({error}). {_ADVICE}", "SERVICE_DOWN") from None


def _reach(settings: Settings, service: Service) -> None:
    url = settings.url(service)
    try:
        httpx.get(f"{url}/health", timeout=_TIMEOUT, trust_env=False).raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise AnthillError(f"{url}, the {service}, cannot be reached ({error}). {_ADVICE}", "SERVICE_DOWN") from None
