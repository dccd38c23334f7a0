"""Routing never waits for embeddings, and a run pays for the service only once it calls it."""

import asyncio
import os
import socket
import sys
import threading

import httpx2 as httpx
import numpy as np
import psutil
import pytest

from anthill.base.errors import AnthillError
from anthill.clients.attention import AttentionClient
from anthill.clients.http import open_http
from anthill.contracts.attention.routing import Node, RoutingRequest
from anthill_attention.diagnostics import examine_embeddings, examine_vectors
from anthill_attention.embedder import Embedder
from anthill_attention.router import Router
from anthill_attention.vectors import Vectors
from anthill_cli.embedded.children import OnDemand, free_port
from tests.harness.projects import FIX
from tests.harness.stack import wait_for

REQUEST = RoutingRequest(
    nodes=[
        Node(id="caller", need="a sum", offer="", wants={"calls": ["add"]}),
        Node(id="callee", need="", offer="a sum", has={"calls": ["add"]}),
    ]
)


async def test_routing_goes_on_while_the_model_loads_and_each_text_is_embedded_once():
    may_load, embedded = threading.Event(), []

    def encode(texts):
        embedded.extend(texts)
        return np.ones((len(texts), 1), np.float32)

    embedder = Embedder("model", lambda name: may_load.wait() and encode)
    router = Router(embedder)
    try:
        assert embedder.state.status == "idle"
        early = await router.route(REQUEST)
        assert (early.embedded, early.edges[0].reason, embedder.state.status) == (False, "calls add", "loading")
        with pytest.raises(AnthillError, match="model is loading"):
            await embedder.embed(["text"])
    finally:
        may_load.set()
    assert await embedder.ready(None)
    first, second = await router.route(REQUEST), await router.route(REQUEST)
    assert first == second and first.embedded and sorted(embedded) == ["", "a sum"]
    assert ([edge.reason for edge in first.edges], first.dropped) == (["meaning 1.00; calls add"], [])


async def test_a_model_that_cannot_be_had_is_a_warning_and_routing_goes_by_keys(tmp_path):
    embedder = Embedder(str(tmp_path / "absent"))
    assert not await embedder.ready(None)
    routing, finding = await Router(embedder).route(REQUEST), examine_embeddings(embedder.state)
    assert (routing.embedded, routing.order) == (False, ["callee", "caller"])
    assert finding.status == "warning" and finding.detail.endswith("absent cannot be loaded: there is no such folder.")


async def test_a_qdrant_that_is_down_is_a_warning(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        finding = await examine_vectors(Vectors(f"http://127.0.0.1:{closed.getsockname()[1]}", tmp_path))
    assert finding.status == "warning" and "does not answer" in finding.detail


def test_the_routes_need_the_secret_and_name_what_is_wrong(stack):
    attention, body = stack.client("attention"), REQUEST.model_dump()
    assert attention.post("/route", json=body).json()["order"] == ["callee", "caller"]
    assert attention.post("/route", json={"nodes": []}).json()["order"] == []
    assert stack.client("attention", None).post("/route", json=body).status_code == 403
    for change, cause in [({"nodes": body["nodes"] * 2}, "two nodes have the id 'caller'"), ({"tau": 2}, "tau")]:
        answer = attention.post("/route", json=body | change)
        assert answer.status_code == 422 and cause in answer.json()["detail"]
    assert attention.get("/embeddings?wait=60").json()["status"] == "off"
    wait_for(lambda: stack.client("monitor").get("/metrics").json()["embeddings"] == "off")


def test_a_simple_run_does_not_start_it_but_a_call_does_and_again_after_a_crash(idle, model, calc):
    def started():
        children = psutil.Process(run.pid).children(recursive=True)
        return [child for child in children if "anthill_attention" in child.cmdline()]

    def health():
        try:
            return idle.client("attention").get("/health").json()["embeddings"]
        except httpx.TransportError:
            return None

    may_answer = threading.Event()
    model.script = lambda call: may_answer.wait() and FIX
    run = idle.begin(calc, ANTHILL_EMBEDDING_MODEL="", MONITOR_CHECK_INTERVAL="3600")
    try:
        wait_for(lambda: model.calls)
        assert not started()
        assert health() == "idle"
        started()[0].kill()
        assert wait_for(health) == "idle"
    finally:
        may_answer.set()
        result = idle.finish(run)
    assert result["status"] == "verified" and not idle.processes()


async def test_callers_of_a_service_that_is_down_or_cannot_start_are_told(tmp_path):
    port = free_port()
    broken = OnDemand("attention", [sys.executable, "-c", "1/0"], dict(os.environ), tmp_path, tmp_path, port, True)
    async with open_http() as http:
        client = AttentionClient(http, f"http://127.0.0.1:{port}", "secret")
        for _ in ("broken", "stopped"):
            with pytest.raises(AnthillError, match="does not answer") as error:
                await client.embeddings(wait=600)
            assert isinstance(error.value.__cause__, httpx.TransportError)
            await asyncio.to_thread(broken.stop)
    assert (tmp_path / "attention.log").read_text().count("ZeroDivisionError") == 1
