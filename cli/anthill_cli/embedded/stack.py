"""Finds the stack that is up for an ANTHILL_HOME, or starts one."""

import fcntl
import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx2 as httpx
from pydantic import SecretStr

from anthill.errors import AnthillError
from anthill.files import write_private
from anthill.keys import KEY_PREFIX
from anthill.settings import PORT_OFFSETS, Service, Settings
from anthill_cli.embedded.children import Child, OnDemand, is_listening
from anthill_cli.embedded.home import Address, Home
from anthill_cli.embedded.invitation import invite
from anthill_cli.embedded.redis_server import RedisServer
from anthill_cli.terminal import say

_TRY = fcntl.LOCK_EX | fcntl.LOCK_NB
# This stack wires itself. These names may be in the environment for Compose, or for the user's own project.
_WIRING = {
    *("KERNEL_URL", "GUARDIAN_URL", "PROXY_URL", "CELL_RUNTIME_URL", "MONITOR_URL", "ATTENTION_URL", "WEB_UI_URL"),
    *("QDRANT_URL", "ANTHILL_APPS_URL", "LOG_DIR", "PROXY_LOG_DIR", "ANTHILL_LISTEN", "ANTHILL_BIND"),
}
_START_SECONDS = 120
_MODEL_START_SECONDS = 900


@contextmanager
def any_stack(settings: Settings) -> Iterator[Address]:
    """The one at ANTHILL_URL, else one that is up, else a new one that lasts as long as anyone uses it."""
    home = Home(settings.anthill_home)
    if settings.anthill_url:
        if not (settings.life_api_secret or home.secret_file.exists()):
            raise AnthillError(
                "ANTHILL_URL is set, and LIFE_API_SECRET is not. Set it to a key, or that stack's secret."
            )
        secret = settings.secret if settings.life_api_secret else home.secret()
        yield Address(url=str(settings.anthill_url).rstrip("/"), secret=secret)
        return
    if _has_key(settings):  # its rights hold on this machine too, and it starts no stack
        yield Address(url=_local_url(settings, "kernel"), secret=settings.secret)
        return
    home.prepare()
    while True:
        with home.lock("stack", _TRY) as ours:
            if ours and _compose_is_up(settings):
                break
            if ours:
                with ExitStack() as last, _services(settings, home, lasting=False) as address:
                    try:
                        yield address
                    finally:
                        _wait_for_guests(home, last)
                return
        with home.lock("guests", fcntl.LOCK_SH):
            if home.address_file.exists():
                yield Address.model_validate_json(home.address_file.read_bytes())
                return
        time.sleep(0.1)  # it is starting, or stopping
    yield Address(url=_local_url(settings, "kernel"), secret=stack_secret(settings))


def _has_key(settings: Settings) -> bool:
    return bool(settings.life_api_secret) and settings.secret.startswith(KEY_PREFIX)


def stack_secret(settings: Settings) -> str:
    home = Home(settings.anthill_home)
    if settings.life_api_secret:
        return settings.secret
    if _compose_is_up(settings):
        fix = "export LIFE_API_SECRET=$(docker compose exec kernel anthill secret)"
        raise AnthillError(f"Anthill is up in Compose, which has its own secret. In its folder: {fix}", "FORBIDDEN")
    home.prepare()
    running = home.address_file.exists() and Address.model_validate_json(home.address_file.read_bytes())
    return running.secret if running else home.secret()


def _compose_is_up(settings: Settings) -> bool:
    if is_listening(settings.port("kernel")):
        with suppress(httpx.HTTPError, ValueError, AttributeError):  # it is some other program
            health = httpx.get(f"{_local_url(settings, 'kernel')}/health", trust_env=False).json()
            return bool(health.get("stack") == "compose")
    return False


def _local_url(settings: Settings, service: Service) -> str:
    return f"http://127.0.0.1:{settings.port(service)}"


@contextmanager
def own_stack(settings: Settings) -> Iterator[Address]:
    if _has_key(settings):
        raise AnthillError("LIFE_API_SECRET holds a key, which cannot be a stack's secret. Unset it to start a stack.")
    home = Home(settings.anthill_home)
    home.prepare()
    with home.lock("stack", _TRY) as ours:
        if not ours:
            raise AnthillError(f"A stack is already up for {home.folder}. Use it, or set another ANTHILL_HOME.")
        with _services(settings, home, lasting=True) as address:
            health = httpx.get(f"{_local_url(settings, 'guardians')}/health", trust_env=False).json()
            say(f"Sandbox: {health['sandbox']}.", "dim")
            yield address


def _wait_for_guests(home: Home, held_until: ExitStack) -> None:
    if not held_until.enter_context(home.lock("guests", _TRY)):
        say("Another `anthill run` is using this stack. It stops when that run is done.", "dim")
        sys.stdout.flush()
        held_until.enter_context(home.lock("guests", fcntl.LOCK_EX))


@contextmanager
def _services(settings: Settings, home: Home, *, lasting: bool) -> Iterator[Address]:
    home.address_file.unlink(missing_ok=True)  # from a stack that was killed
    _require_free_ports(settings)
    secret = settings.secret if settings.life_api_secret else home.secret()
    with ExitStack() as running:
        shared = {name.upper(): _as_text(value) for name, value in settings if value is not None}
        if settings.openai_base_url is None and settings.anthill_models is None:
            from anthill_cli.embedded.starter import StarterServer

            starter = StarterServer(home, settings.cell_model)
            running.callback(starter.stop)
            starter.wait_until(partial(is_listening, starter.port), _MODEL_START_SECONDS)
            shared = (
                {"ANTHILL_MODEL_PRICE": "0,0"}
                | starter.settings
                | shared
                | {"CELL_MODEL": starter.settings["CELL_MODEL"], "OPENAI_API_KEY": ""}
            )
        redis = RedisServer(home, invite(settings, home))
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
        address = Address(url=_local_url(settings, "kernel"), secret=secret)
        if httpx.get(f"{address.url}/health", trust_env=False).json()["alive_cells"]:
            say(
                "A life colony was alive when this stack last ran, and goes on. `anthill life --stop` ends it.",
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
    }[service] | _WIRING
    if service != "kernel":
        withheld.add("ANTHILL_WEBHOOK_SECRET")
    if service == "guardians":  # so that nurse knows to keep away from it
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
