"""Finds the addresses and the secret of the stack to check."""

import fcntl
import os
from dataclasses import dataclass
from typing import Literal

import httpx2 as httpx

from anthill.base.settings import PORT_OFFSETS, Service, Settings
from anthill_cli.embedded.home import Address, Home

Kind = Literal["compose", "embedded"]

_VARIABLES: dict[Service, str] = {
    "kernel": "KERNEL_URL",
    "guardians": "GUARDIAN_URL",
    "proxy": "PROXY_URL",
    "cells": "CELL_RUNTIME_URL",
    "monitor": "MONITOR_URL",
    "dashboard": "WEB_UI_URL",
    "attention": "ATTENTION_URL",
}


@dataclass(frozen=True)
class Target:
    urls: dict[Service, str]
    secret: str | None
    kind: Kind | None
    """As far as can be told without asking the kernel."""
    home: Home


def find_target(settings: Settings) -> Target:
    home = Home(settings.anthill_home)
    embedded = _embedded(home)
    kernel = httpx.URL(str(settings.anthill_url or (embedded.url if embedded else _loopback(settings))))
    base = (kernel.port or (443 if kernel.scheme == "https" else 80)) - PORT_OFFSETS["kernel"]
    urls = {service: str(kernel.copy_with(port=base + offset)) for service, offset in PORT_OFFSETS.items()}
    urls = {service: url.rstrip("/") for service, url in (urls | _named(settings)).items()}
    if embedded and urls["kernel"].replace("//localhost:", "//127.0.0.1:") != embedded.url:
        embedded = None  # its secret is not for another stack
    secret = settings.secret if settings.life_api_secret else embedded.secret if embedded else None
    return Target(urls, secret, "embedded" if embedded else None, home)


def _loopback(settings: Settings) -> str:
    return f"http://127.0.0.1:{settings.port('kernel')}"


def _named(settings: Settings) -> dict[Service, str]:
    """Other projects use these variables too, so only exported ones count, and the generic ones need KERNEL_URL."""
    exported = [service for service, variable in _VARIABLES.items() if os.environ.get(variable)]
    return {
        service: settings.url(service)
        for service in exported
        if "kernel" in exported or service in ("guardians", "cells")
    }


def _embedded(home: Home) -> Address | None:
    try:
        address = Address.model_validate_json(home.address_file.read_bytes())
        with home.lock("stack", fcntl.LOCK_SH | fcntl.LOCK_NB) as abandoned:  # a stack that is killed leaves the file
            return None if abandoned else address
    except (OSError, ValueError):
        return None
