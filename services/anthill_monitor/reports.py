"""The monitor's metrics, as JSON and as Prometheus series."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from anthill.base.wire import Wire
from anthill.contracts.attention.routing import EmbeddingStatus
from anthill.contracts.kernel.signatures import SIGNATURES, Fingerprint
from anthill.contracts.scenarios.life import LifeEvent, RuntimeCell, State
from anthill_monitor.cluster import Snapshot
from anthill_monitor.triage import Action
from anthill_monitor.watch import Watch

_EVENTS_SHOWN = 50


class Metrics(Wire):
    """Counts are since the monitor started."""

    checks: int
    repairs_triggered: int
    repairs_confirmed: int
    repairs_failed: int
    cells_terminated: int
    stalls_detected: int
    reseeds: int
    last_check: float | None
    population: int
    generation: int
    mean_health: float | None
    services: dict[str, bool]
    """Whether each service answers."""
    embeddings: EmbeddingStatus | None
    """The embedding model's status; null if the attention service does not answer."""
    events: list[LifeEvent]


class Status(Wire):
    monitor: Metrics
    colony: State | None
    """The kernel's /state; null if the kernel does not answer."""
    runtime: dict[str, RuntimeCell]


def metrics(watch: Watch, snapshot: Snapshot) -> Metrics:
    health = _health(snapshot)
    return Metrics(
        checks=watch.checks,
        repairs_triggered=watch.counts["repair_triggered"],
        repairs_confirmed=watch.counts["repair_confirmed"],
        repairs_failed=watch.counts["repair_failed"],
        cells_terminated=watch.counts["cell_terminated"],
        stalls_detected=watch.counts["stall_detected"],
        reseeds=watch.counts["reseeded"],
        last_check=watch.last_check,
        population=len(health),
        generation=snapshot.colony.generation if snapshot.colony else 0,
        mean_health=sum(health) / len(health) if health else None,
        services=snapshot.up,
        embeddings=snapshot.embeddings,
        events=list(watch.events)[-_EVENTS_SHOWN:],
    )


class Series:
    """A Prometheus collector for one snapshot."""

    def __init__(self, watch: Watch, snapshot: Snapshot, latest: list[Fingerprint]) -> None:
        self._watch = watch
        self._snapshot = snapshot
        self._latest = latest

    def collect(self) -> Iterator[Metric]:
        watch, snapshot = self._watch, self._snapshot
        actions = CounterMetricFamily("anthill_monitor_actions", "What the monitor found and did.", labels=["action"])
        for action in get_args(Action):
            actions.add_metric([action], watch.counts[action])
        yield actions
        yield CounterMetricFamily("anthill_monitor_checks", "Checks that were made.", watch.checks)
        if watch.last_check:
            yield GaugeMetricFamily("anthill_monitor_last_check_seconds", "When, since the epoch.", watch.last_check)
        yield _gauge("anthill_service_up", "Whether it answers the monitor.", "service", snapshot.up)
        embeddings = {status: status == snapshot.embeddings for status in get_args(EmbeddingStatus)}
        yield _gauge("anthill_embeddings", "How the embedding model stands.", "status", embeddings)
        by_status = Counter(ant.status for ant in snapshot.ants.values())
        statuses = get_args(RuntimeCell.model_fields["status"].annotation)
        yield _gauge("anthill_ants", "The life colony's ants.", "status", {key: by_status[key] for key in statuses})
        if health := _health(snapshot):
            yield GaugeMetricFamily("anthill_ant_health_min", "The weakest living ant's health.", min(health))
        if snapshot.colony and snapshot.colony.status in ("running", "paused"):
            yield GaugeMetricFamily("anthill_life_tokens", "Spent by the life colony.", snapshot.colony.spend.tokens)
            yield GaugeMetricFamily("anthill_life_budget_tokens", "Its budget.", snapshot.colony.max_total_tokens)
        yield _signatures(self._latest)


def _signatures(latest: list[Fingerprint]) -> Metric:
    """No label names a colony: their number is unbounded, and their names are private."""
    meaning, labels = "Of each scenario's latest colony.", ["scenario", "verdict", "signature"]
    gauge = GaugeMetricFamily("anthill_coordination_signature", meaning, labels=labels)
    for found in latest:
        for name in SIGNATURES:
            if (value := getattr(found, name)) is not None:
                gauge.add_metric([found.scenario, found.verdict, name], value)
    return gauge


def _gauge(name: str, meaning: str, label: str, values: dict[str, int] | dict[str, bool]) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _health(snapshot: Snapshot) -> list[int]:
    return [ant.health for ant in snapshot.ants.values() if ant.died_at is None]
