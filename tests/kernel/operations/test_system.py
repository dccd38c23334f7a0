import json
import socket
from types import SimpleNamespace

import pytest

from anthill.base.durations import Durations
from anthill.base.settings import PORT_OFFSETS, Settings
from anthill.clients.http import open_http
from anthill.contracts.findings import Finding
from anthill.store.redis import connect
from anthill_kernel.operations.colonies.gpu import Gpu
from anthill_kernel.operations.system import health
from anthill_kernel.operations.system.redaction import shown_finding, shown_settings
from anthill_kernel.operations.system.timings import percentiles
from tests.harness.stack import wait_for


def test_health_names_every_service_and_calls_no_model(stack, model):
    wait_for(lambda: stack.api.get("/system/health").json()["status"] == "ok")  # a busy machine can miss its 2 s
    lines = stack.command("system", "health").stdout.splitlines()
    assert [line.split()[0] for line in lines] == [*PORT_OFFSETS, "redis"] and not model.calls
    assert stack.command("system", "--json")["stack"] == "embedded"


async def test_health_knocks_at_no_service_that_waits_for_its_first_caller(redis_url):
    with socket.create_server(("127.0.0.1", 0)) as waiting, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        waiting.setblocking(False)
        awake = ("kernel_url", "guardian_url", "proxy_url", "cell_runtime_url", "monitor_url", "attention_url")
        settings = Settings(
            life_api_secret="s", web_ui_url=None, **dict.fromkeys(awake, f"http://127.0.0.1:{closed.getsockname()[1]}")
        )
        settings.anthill_port_base = waiting.getsockname()[1] - PORT_OFFSETS["dashboard"]
        async with open_http() as http, connect(redis_url) as redis:
            found = await health.health(SimpleNamespace(settings=settings, http=http, redis=redis))
        with pytest.raises(BlockingIOError):
            waiting.accept()
    statuses = {service.name: service.status for service in found.services}
    assert (found.status, statuses["dashboard"], statuses["proxy"]) == ("down", "idle", "down")


def test_no_planted_secret_is_in_the_settings_or_a_finding():
    secrets = {
        "life_api_secret": "planted-secret",
        "openai_api_key": "sk-planted-key",
        "anthill_webhook_secret": "whsec_planted",
        "anthill_redis_url": "redis://:planted%2Bredis@redis:6379/0",
        "openai_base_url": "https://me:planted-word@models.example/planted-path?key=planted-query",
        "qdrant_url": "http://me:planted/odd@word@qdrant:6333",
    }
    settings = Settings(**secrets, anthill_max_colonies=3, nurse_allowlist=["a.example"])
    said = f"It refused {' and '.join(secrets.values())}, planted+redis, planted-word and http://planted@other.example/planted"
    finding = shown_finding(Finding(name="n", status="fault", detail=said, fix=said), settings)
    shown = shown_settings(settings)
    assert "planted" not in json.dumps(shown) + finding.model_dump_json()
    assert (shown["OPENAI_BASE_URL"], shown["QDRANT_URL"]) == ("https://models.example", "http://[hidden]")
    assert (shown["ANTHILL_MAX_COLONIES"], shown["NURSE_ALLOWLIST"]) == (3, ["a.example"])


def test_percentiles_are_measured_durations_of_the_window_or_null():
    durations = Durations()
    for milliseconds in range(200, 0, -1):
        durations.add(milliseconds / 1000)
    assert dict(percentiles(durations.since(0))) == {"count": 200, "p50_ms": 100, "p95_ms": 190, "p99_ms": 198}
    assert dict(percentiles(durations.since(2**40))) == {"count": 0, "p50_ms": None, "p95_ms": None, "p99_ms": None}
    assert percentiles([0.5]).p50_ms == 500


async def test_each_card_that_reports_its_memory_is_listed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert await Gpu().cards() == []
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'RTX, 9, 20000, 24564'; echo 'Orin, [N/A], [N/A]'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert [dict(card) for card in await Gpu().cards()] == [
        {"name": "RTX, 9", "vram_free_mb": 20000, "vram_total_mb": 24564}
    ]
