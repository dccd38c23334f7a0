"""The suggested fixes, worded for Compose or for the embedded stack."""

from anthill.base.settings import Service
from anthill_cli.diag.target import Kind
from anthill_cli.embedded.home import Home


def no_stack() -> str:
    return "Start one with `anthill up` or `docker compose up -d`, or set ANTHILL_URL to its kernel."


def service_down(kind: Kind | None, service: Service, home: Home) -> str:
    name = "cell-runtime" if service == "cells" else service
    return _by_kind(
        kind,
        f"See `docker compose logs {name}`, then run `docker compose restart {name}`.",
        f"See {home.folder / 'logs' / service}.log, then restart `anthill up`.",
    )


def secret(kind: Kind | None) -> str:
    return _by_kind(
        kind,
        "Run `export LIFE_API_SECRET=$(docker compose exec kernel anthill secret)`, "
        "or use `docker compose run --rm diag`.",
        "Set ANTHILL_HOME to that stack's folder and unset LIFE_API_SECRET, or set it to that stack's secret.",
    )


def new_settings(kind: Kind | None) -> str:
    return _by_kind(
        kind,
        "Settings go in .env; `docker compose up -d` applies them, and starts what has stopped.",
        "Settings go in the environment or ANTHILL_HOME/settings.env; restart `anthill up` to apply them.",
    )


def _by_kind(kind: Kind | None, compose: str, embedded: str) -> str:
    if kind is None:
        return f"In Compose: {compose} Otherwise: {embedded}"
    return compose if kind == "compose" else embedded
