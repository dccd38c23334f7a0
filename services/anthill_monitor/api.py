"""The monitor's routes: metrics, status and events, and coordination signatures, which always need the secret."""

import asyncio
import re
from typing import Annotated

from fastapi import FastAPI, Header, Query, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from anthill.base.settings import Settings
from anthill.base.wire import ColonyId, Page
from anthill.contracts.kernel.signatures import ColonyFingerprint, Fingerprint
from anthill.contracts.scenarios.life import LifeEvent
from anthill.serving.access import needs_secret, needs_secret_if_remote
from anthill.serving.app import create_app
from anthill_monitor import reports
from anthill_monitor.watch import MAX_EVENTS, Watch

# Only when it comes first: JSON clients such as axios list text/plain as their second choice.
_WANTS_SERIES = re.compile(r"\s*(text/plain|application/(openmetrics-text|vnd\.google\.protobuf))")


def create_api(watch: Watch, settings: Settings) -> FastAPI:
    async def metrics(accept: Annotated[str, Header()] = "") -> Response:
        """JSON, or with `Accept: text/plain` Prometheus's text, which is what a scraper asks for."""
        if _WANTS_SERIES.match(accept):
            snapshot, latest = await asyncio.gather(watch.cluster.poll(), watch.cluster.latest_fingerprints())
            text = generate_latest() + generate_latest(reports.Series(watch, snapshot, latest))
            return Response(text, media_type=CONTENT_TYPE_LATEST)
        snapshot = await watch.cluster.poll()
        return Response(reports.metrics(watch, snapshot).model_dump_json(), media_type="application/json")

    summary, private = needs_secret_if_remote(settings), needs_secret(settings.secret)
    app = create_app("monitor", summary, metrics=metrics)

    @app.get("/status", dependencies=[summary])
    async def status() -> reports.Status:
        snapshot = await watch.cluster.poll()
        return reports.Status(monitor=reports.metrics(watch, snapshot), colony=snapshot.colony, runtime=snapshot.ants)

    @app.get("/events", dependencies=[summary])
    async def events(limit: Annotated[int, Query(ge=1)] = 50) -> list[LifeEvent]:
        """The monitor's latest events, oldest first; 500 at most."""
        return list(watch.events)[-min(limit, MAX_EVENTS) :]

    @app.get("/signatures", dependencies=[private])
    async def signatures(
        limit: Annotated[int, Query(ge=1, le=200)] = 20, offset: Annotated[int, Query(ge=0, le=2**53)] = 0
    ) -> Page[ColonyFingerprint]:
        """The coordination signatures of recent colonies, newest first, without their chains."""
        return await watch.cluster.fingerprints(limit, offset)

    @app.get("/signatures/{colony_id}", dependencies=[private])
    async def signatures_of(colony_id: ColonyId) -> Fingerprint:
        """One colony's coordination signatures, with the chain behind each relay."""
        return await watch.cluster.fingerprint(colony_id)

    return app
