"""`anthill system`: prints a stack's overview, health, metrics and diagnostics."""

import json
import time
from typing import Any

import typer

from anthill_cli.client.connect import Json, open_kernel, reported
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable

app = typer.Typer()
system = typer.Typer()
app.add_typer(system, name="system")


@system.callback(invoke_without_command=True)
def overview(context: typer.Context, as_json: Json = False) -> None:
    """Show the stack's version, model, slots, colonies and GPUs."""
    context.obj = as_json
    if context.invoked_subcommand:
        return
    view = _read(as_json, "system")
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(view["started_at"]))
    gpus = [f"{gpu['name']}, {gpu['vram_free_mb']:,} of {gpu['vram_total_mb']:,} MiB free" for gpu in view["gpus"]]
    rows = [
        ("Anthill", f"{view['version']}, {view['stack']}, up since {started}"),
        ("Model", view["model"] or "not known yet"),
        ("Slots", "{busy} of {total} busy".format(**view["slots"]) if view["slots"]["total"] else "not known yet"),
        ("Colonies", ", ".join(f"{count} {status}" for status, count in view["colonies"].items()) or "none"),
        *(("GPU", gpu) for gpu in gpus or ["none visible"]),
    ]
    _show(view, rows, as_json)


@system.command()
def health(context: typer.Context, as_json: Json = False) -> None:
    """Check that each service and Redis answer. Exits with 1 if one is down."""
    found = _read(as_json := as_json or context.obj, "system", "health")
    rows = [
        (service["name"], f"{service['status']:<6}{service['detail'] or _time(service['latency_ms'])}")
        for service in found["services"]
    ]
    _show(found, rows, as_json)
    raise typer.Exit(int(found["status"] != "ok"))


@system.command()
def metrics(context: typer.Context, as_json: Json = False) -> None:
    """Show percentiles of API requests, turns and checks, over the last 15 minutes."""
    found = _read(as_json := as_json or context.obj, "system", "metrics")
    ranks = ("p50", "p95", "p99")
    table = {f"Last {found['window_seconds']:.0f} s": ["Count", *ranks]} | {
        title: [f"{found[name]['count']:,}", *(_time(found[name][f"{rank}_ms"]) for rank in ranks)]
        for name, title in {"api_requests": "API requests", "turns": "Turns", "checks": "Checks"}.items()
    }
    _show(found, [(title, "".join(value.rjust(10) for value in values)) for title, values in table.items()], as_json)


@system.command()
def diagnostics(context: typer.Context, as_json: Json = False) -> None:
    """Print all that a bug report needs, as JSON, with no secret in it. It needs an admin."""
    found = _read(as_json := as_json or context.obj, "admin", "diagnostics")
    print(json.dumps(found, indent=None if as_json else 2))


def _read(as_json: bool, *route: str) -> Any:
    with reported(as_json), open_kernel(command_settings()) as kernel:
        return kernel.api("GET", *route).json()


def _show(answer: object, rows: list[tuple[str, str]], as_json: bool) -> None:
    print(json.dumps(answer) if as_json else "\n".join(printable(f"{label:<13}{text}") for label, text in rows))


def _time(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "-"
    return f"{milliseconds:.1f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"
