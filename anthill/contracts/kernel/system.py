"""Responses of /api/v1/system and /api/v1/admin/diagnostics."""

from typing import Literal

from pydantic import JsonValue

from anthill.base.wire import Wire
from anthill.contracts.findings import Finding
from anthill.contracts.turn.models import SlotUse


class GpuUse(Wire):
    name: str
    vram_free_mb: int
    vram_total_mb: int


class SystemView(Wire):
    version: str
    """Anthill's version."""
    schema_version: Literal["1"] = "1"
    """This API's version."""
    stack: Literal["compose", "embedded"]
    started_at: float
    """When the kernel last started."""
    model: str | None
    """The balanced tier's model. Null until the proxy knows it, or while the proxy is down."""
    slots: SlotUse
    colonies: dict[str, int]
    """The number of colonies with each status, among those that the caller may see."""
    gpus: list[GpuUse]
    """The GPUs that nvidia-smi shows to the kernel."""


class ServiceHealth(Wire):
    name: str
    status: Literal["ok", "idle", "down"]
    """An `idle` service starts when it is first needed. This check does not start it."""
    latency_ms: float | None = None
    """How long it took to answer, if it did."""
    detail: str = ""
    """Why it is not ok."""


class SystemHealth(Wire):
    status: Literal["ok", "degraded", "down"]
    """`down` if colonies cannot work. `degraded` if only attention, the monitor or the dashboard is down."""
    services: list[ServiceHealth]


class Percentiles(Wire):
    """Each is a duration that was measured, by nearest rank, or null if there is none."""

    count: int
    """The samples in the window; the latest 10,000 at most."""
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None


class SystemMetrics(Wire):
    window_seconds: float
    """How far back it looks: 900, or less if the kernel started since."""
    api_requests: Percentiles
    """To the start of the answer, for all of /api/v1."""
    turns: Percentiles
    """From opening to ending. Cancelled ones are left out."""
    checks: Percentiles
    """From asking the guardians to having the result."""


class RecentFailure(Wire):
    kind: Literal["colony", "webhook", "request"]
    failed_at: float
    subject: str
    """The colony's id, the delivery's id, or the route's pattern."""
    code: str
    """The error's code, the receiver's status, or the exception's class. Never a message: it may quote anything."""


class Diagnostics(Wire):
    created_at: float
    system: SystemView
    health: SystemHealth
    metrics: SystemMetrics
    versions: dict[str, str]
    """Of Python, the operating system and the main libraries."""
    settings: dict[str, JsonValue]
    """The kernel's settings. A secret is shown as `[hidden]`, and a URL only up to its port."""
    findings: dict[str, list[Finding]]
    """The diagnostics of each running service."""
    failures: list[RecentFailure]
    """The latest 50, newest first."""
