"""The attention service's routes."""

from typing import Annotated, Any

from fastapi import FastAPI, Query

from anthill.base.settings import Settings
from anthill.contracts.attention.routing import Embeddings, Routing, RoutingRequest
from anthill.contracts.findings import Findings
from anthill.serving.access import needs_secret, needs_secret_if_remote
from anthill.serving.app import create_app
from anthill_attention.diagnostics import examine_embeddings, examine_vectors
from anthill_attention.embedder import Embedder
from anthill_attention.memory import wiring as memory
from anthill_attention.router import Router
from anthill_attention.vectors import Vectors


def create_api(embedder: Embedder, vectors: Vectors, settings: Settings) -> FastAPI:
    async def facts() -> dict[str, Any]:
        return {"embeddings": embedder.state.status}

    router = Router(embedder)
    secret, summary = needs_secret(settings.secret), needs_secret_if_remote(settings)
    app = create_app("attention", summary, facts)

    @app.post("/route", dependencies=[secret])
    async def route(request: RoutingRequest) -> Routing:
        """Computes a round's edges and order. Never waits for the embedding model to load."""
        return await router.route(request)

    @app.get("/embeddings", dependencies=[secret])
    async def embeddings(wait: Annotated[float, Query(ge=0, le=3600)] = 0) -> Embeddings:
        """The embedding model's status. With `wait`, first waits up to that many seconds for it to load."""
        if wait:
            await embedder.ready(wait)
        return embedder.state

    @app.get("/diagnostics", dependencies=[summary])
    async def diagnostics() -> Findings:
        return Findings(findings=[examine_embeddings(embedder.state), await examine_vectors(vectors)])

    for routes in memory.routes(embedder, vectors, settings):
        app.include_router(routes, dependencies=[secret])
    return app
