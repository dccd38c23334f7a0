"""Runs a routing request, with embeddings if they are ready in time, and otherwise without."""

import asyncio
from contextlib import suppress

import numpy as np
from prometheus_client import Counter

from anthill.contracts.attention.routing import MEANING, Routing, RoutingRequest
from anthill_attention.embedder import Embedder, Matrix
from anthill_attention.routing.graph import route

_EMBEDDING_SECONDS = 3
_ROUTINGS = Counter("anthill_routings", "Graphs that were routed, by whether embeddings took part.", ["embedded"])


class Router:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._semaphore = asyncio.Semaphore(1)  # the largest graph's matrices take hundreds of megabytes

    async def route(self, request: RoutingRequest) -> Routing:
        vectors = await self._vectors(request)
        async with self._semaphore:
            routing = await asyncio.to_thread(route, request, vectors)
        _ROUTINGS.labels(str(routing.embedded).lower()).inc()
        return routing

    async def _vectors(self, request: RoutingRequest) -> tuple[Matrix, Matrix] | None:
        nodes = request.nodes
        if len(nodes) > 1 and request.heads.get(MEANING) and await self._embedder.ready():
            texts = [node.need for node in nodes] + [node.offer for node in nodes]
            with suppress(TimeoutError):  # what is embedded by then is cached for the next round
                async with asyncio.timeout(_EMBEDDING_SECONDS):
                    rows = await self._embedder.embed(texts)
                rows[np.array([not text.strip() for text in texts])] = 0  # two blanks have nothing in common
                return rows[: len(nodes)], rows[len(nodes) :]
        return None
