"""All of the kernel's routes, each behind the guard."""

from fastapi import Depends, FastAPI

from anthill.access import names_credentials
from anthill.clients.proxy import ProxyClient
from anthill.findings import Findings
from anthill.logins import Logins
from anthill.serving import create_app
from anthill_kernel import api, exams_api
from anthill_kernel.approvals import wiring as approvals
from anthill_kernel.archives import wiring as archives
from anthill_kernel.build import wiring as build
from anthill_kernel.castes import wiring as castes
from anthill_kernel.chronicle.api import chronicle_routes
from anthill_kernel.city import wiring as city
from anthill_kernel.city.routes import town_routes
from anthill_kernel.colonies import Colonies
from anthill_kernel.costs_api import cost_routes
from anthill_kernel.diagnostics import examine_redis
from anthill_kernel.documents import wiring as documents
from anthill_kernel.farm import wiring as farm
from anthill_kernel.fleet import wiring as fleet
from anthill_kernel.fleet.receipts import Receipts
from anthill_kernel.governance import wiring as governance
from anthill_kernel.keys.api import key_routes, session_routes
from anthill_kernel.keys.guard import Guard
from anthill_kernel.keys.ring import KeyRing
from anthill_kernel.keys.sessions import Sessions
from anthill_kernel.keys.streams import EndRevokedStreams
from anthill_kernel.life.api import board_routes, population_routes, summary_routes
from anthill_kernel.life.lifecycle import Lifecycle
from anthill_kernel.memory import wiring as memory
from anthill_kernel.models_api import model_routes
from anthill_kernel.quiz.api import quiz_routes
from anthill_kernel.services import Services
from anthill_kernel.signatures import wiring as signatures
from anthill_kernel.society import wiring as society
from anthill_kernel.sockets import event_sockets
from anthill_kernel.steering import wiring as steering
from anthill_kernel.system import wiring as system
from anthill_kernel.tools import wiring as tools
from anthill_kernel.webhooks import wiring as webhooks
from anthill_kernel.workspace import wiring as workspace

PARTS = (
    *(farm, workspace, fleet, archives, system, webhooks, signatures),
    *(build, society, memory, documents, governance, castes, tools, approvals, steering),
)
"""Each brings mechanisms and routes. A later one has the last word on a turn, and the first among its notes."""
WORKERS = (fleet, approvals, webhooks, archives, steering)
"""Each also has work that goes on beside the colonies."""


def create_api(colonies: Colonies, proxy: ProxyClient, services: Services) -> FastAPI:
    settings = services.settings
    life, ring, sessions = Lifecycle(colonies, settings), KeyRing(services.redis), Sessions(services.redis)
    guard = Guard(ring, sessions, colonies, settings)
    private, summary = [Depends(names_credentials), Depends(guard.admit)], Depends(guard.admit_from_afar)

    async def facts() -> dict[str, str | int | None]:
        return {
            "experiment": life.colony.state.id if life.colony else None,
            "alive_cells": len(life.work.living),
            "stack": "compose" if settings.anthill_runner else "embedded",
        }

    app = create_app("kernel", summary, facts)
    app.add_middleware(EndRevokedStreams, ring, sessions)
    app.state.colonies = colonies
    app.include_router(summary_routes(life, colonies, proxy), dependencies=[Depends(names_credentials), summary])
    for router in (
        api.router,
        exams_api.router,
        key_routes(ring, Logins(settings.secret)),
        session_routes(sessions),
        cost_routes(colonies, proxy),
        model_routes(proxy),
        chronicle_routes(colonies.log),
        population_routes(life),
        board_routes(life),
        town_routes(colonies, settings),
        quiz_routes(Receipts(colonies, services.redis), fleet.queue_of(colonies, services), services.prompts),
        *city.routes(colonies, services),
        *(router for part in PARTS for router in part.routes(colonies, services)),
    ):
        app.include_router(router, dependencies=private)
    for router in (event_sockets(colonies), farm.sockets(colonies, services)):
        app.include_router(router, dependencies=[Depends(guard.admit)])

    @app.get("/diagnostics", dependencies=private)
    async def diagnostics() -> Findings:
        return Findings(findings=await examine_redis(services.redis))

    return app
