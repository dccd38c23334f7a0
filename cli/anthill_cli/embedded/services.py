"""Starts the embedded stack's processes, and stops them."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import httpx2 as httpx
from pydantic import AnyHttpUrl, SecretStr

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.settings import PORT_OFFSETS, WIRING, Service, Settings
from anthill.base.settings_summary import SettingsSummary, summarise
from anthill.base.wire import Wire
from anthill_cli.embedded.children import Child, OnDemand, is_listening
from anthill_cli.embedded.home import Address, Home
from anthill_cli.embedded.join_file import write_join_file
from anthill_cli.embedded.redis_server import RedisServer
from anthill_cli.terminal import say

STARTED_WITH = "started-with.json"
_START_SECONDS = 120
_MODEL_START_SECONDS = 900


class StartedWith(Wire):
    settings: SettingsSummary
    lasting: bool
    """Whether `anthill up` keeps it. If not, it lasts as long as a command uses it."""


def local_url(settings: Settings, service: Service) -> str:
    return f"http://127.0.0.1:{settings.port(service)}"


def as_environment(settings: Settings) -> dict[str, str]:
    return {name.upper(): _as_text(value) for name, value in settings if value not in (None, [])}


def without_starter(settings: Settings) -> Settings:
    """The proxy starts only with a model server, so it gets an address in the stack itself at which none answers."""
    if not _needs_starter(settings):
        return settings
    return settings.model_copy(update={"openai_base_url": AnyHttpUrl(f"{local_url(settings, 'monitor')}/no-model")})


def _needs_starter(settings: Settings) -> bool:
    return settings.openai_base_url is None and settings.anthill_models is None


@contextmanager
def run_services(settings: Settings, home: Home, *, lasting: bool) -> Iterator[Address]:
    _require_free_ports(settings)
    secret = settings.secret if settings.life_api_secret else home.secret()
    started_with = StartedWith(settings=summarise(settings, with_key=True), lasting=lasting)
    write_private(home.folder / STARTED_WITH, started_with.model_dump_json())
    with ExitStack() as running:
        shared = as_environment(settings) | {"ANTHILL_STARTER": "false"}
        if _needs_starter(settings):
            from anthill_cli.embedded.starter import StarterServer

            starter = StarterServer(home, settings.cell_model)
            running.callback(starter.stop)
            starter.wait_until(partial(is_listening, starter.port), _MODEL_START_SECONDS)
            shared = (
                {"ANTHILL_MODEL_PRICE": "0,0"}
                | starter.settings
                | shared
                | {"CELL_MODEL": starter.settings["CELL_MODEL"], "OPENAI_API_KEY": "", "ANTHILL_STARTER": "true"}
            )
        redis = RedisServer(home, write_join_file(settings, home))
        running.callback(redis.stop)
        redis.wait_until(redis.answers, _START_SECONDS)
        shared |= {"LIFE_API_SECRET": secret, "ANTHILL_REDIS_URL": redis.url}
        lazy: dict[Service, bool] = {"attention": not lasting, "dashboard": True}
        children = {service: Child(*_launch(service, shared, home)) for service in PORT_OFFSETS if service not in lazy}
        waiting = [
            OnDemand(*_launch(name, shared, home), settings.port(name), is_lazy) for name, is_lazy in lazy.items()
        ]
        for child in (*children.values(), *waiting):
            running.callback(child.stop)
        for child in (*children.values(), *waiting):
            running.callback(child.interrupt)  # all at once, and then wait for each
        for service, child in children.items():
            child.wait_until(partial(is_listening, settings.port(service)), _START_SECONDS)
        address = Address(url=local_url(settings, "kernel"), secret=secret)
        if httpx.get(f"{address.url}/health", trust_env=False).json()["alive_cells"]:
            say(
                "A life colony was running when this stack stopped, and continues. `anthill life --stop` ends it.",
                "yellow",
            )
        write_private(home.address_file, address.model_dump_json())
        running.callback(home.address_file.unlink, missing_ok=True)
        yield address


def _launch(service: Service, shared: dict[str, str], home: Home) -> tuple[str, list[str], dict[str, str], Path, Path]:
    withheld = {
        "kernel": {"OPENAI_API_KEY"},
        "guardians": {"OPENAI_API_KEY"},
        "proxy": set[str](),
        "cells": {"OPENAI_API_KEY", "LIFE_API_SECRET"},
        "monitor": {"OPENAI_API_KEY", "ANTHILL_REDIS_URL"},
        "dashboard": {"OPENAI_API_KEY", "ANTHILL_REDIS_URL"},
        "attention": {"OPENAI_API_KEY", "ANTHILL_REDIS_URL"},
    }[service] | WIRING
    if service != "kernel":
        withheld.add("ANTHILL_WEBHOOK_SECRET")
    if service == "guardians":  # so that nurse can refuse requests to it
        shared = shared | {"ANTHILL_REDIS_URL": str(httpx.URL(shared["ANTHILL_REDIS_URL"]).copy_with(userinfo=b""))}
    environment = {name: value for name, value in (os.environ | shared).items() if name.upper() not in withheld}
    # -P: a folder's own modules must not shadow ours.
    return service, [sys.executable, "-P", "-m", f"anthill_{service}"], environment, home.folder, home.subfolder("logs")


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)


def _require_free_ports(settings: Settings) -> None:
    for user, port in [*((service, settings.port(service)) for service in PORT_OFFSETS), ("apps", settings.apps_port)]:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            cause = f"Port {port}, for the {user}, is in use."
            raise AnthillError(f"{cause} Free it, or set ANTHILL_PORT_BASE to another number.", "PORT_IN_USE") from None
