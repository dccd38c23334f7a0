"""Lists all of the kernel's routes, and puts each behind the access check."""

from fastapi import APIRouter, Depends, FastAPI

from anthill.clients.guardians import AppsClient
from anthill.contracts.findings import Findings
from anthill.detector import Detector
from anthill.serving.access import names_credentials
from anthill.serving.app import create_app
from anthill.serving.logins import Logins
from anthill_kernel.kernel import REPORTERS, SCENE_FOLDS, Kernel
from anthill_kernel.mechanisms.approvals.api import approval_routes
from anthill_kernel.mechanisms.castes.api import caste_routes
from anthill_kernel.mechanisms.documents.api import document_routes
from anthill_kernel.mechanisms.governance import api as governance_api
from anthill_kernel.mechanisms.memory.api import memory_routes, skill_routes
from anthill_kernel.mechanisms.memory.skill_bank import bank_in
from anthill_kernel.mechanisms.society import api as society_api
from anthill_kernel.mechanisms.tools.api import tool_routes
from anthill_kernel.operations.archives.api import archive_routes
from anthill_kernel.operations.colonies import reading_api
from anthill_kernel.operations.colonies.api import colony_routes
from anthill_kernel.operations.colonies.form_api import form_routes
from anthill_kernel.operations.colonies.idempotency import IdempotentCreator
from anthill_kernel.operations.colonies.source_api import source_routes
from anthill_kernel.operations.models.api import model_routes
from anthill_kernel.operations.steering.api import steering_routes
from anthill_kernel.operations.system.api import system_routes
from anthill_kernel.operations.system.redis_check import examine_redis
from anthill_kernel.operations.system.report import SystemReporter
from anthill_kernel.operations.webhooks.api import webhook_routes
from anthill_kernel.operations.workspace import api as workspace_api
from anthill_kernel.operations.workspace import selection_api
from anthill_kernel.operations.workspace.apps_api import app_routes
from anthill_kernel.scenarios.builds import checks_api, exams_api
from anthill_kernel.scenarios.city.api import creation_routes, town_routes
from anthill_kernel.scenarios.life.api import board_routes, population_routes, summary_routes
from anthill_kernel.scenarios.life.lifecycle import Lifecycle
from anthill_kernel.scenarios.quiz.api import quiz_routes
from anthill_kernel.views.chronicle.api import chronicle_routes
from anthill_kernel.views.costs.api import cost_routes
from anthill_kernel.views.lazy_fold import LazyFold
from anthill_kernel.views.scene.api import farm_routes, farm_sockets
from anthill_kernel.views.scene.scenes import Scenes
from anthill_kernel.views.signatures import signature_routes
from anthill_kernel.web.body_limit import StrictJson
from anthill_kernel.web.keys.api import key_routes, session_routes
from anthill_kernel.web.keys.guard import Guard
from anthill_kernel.web.keys.sessions import Sessions
from anthill_kernel.web.keys.store import KeyStore
from anthill_kernel.web.keys.streams import EndRevokedStreams
from anthill_kernel.web.openapi import describe
from anthill_kernel.web.pending_uploads import PendingUploads
from anthill_kernel.web.sockets import event_sockets


def create_api(kernel: Kernel) -> FastAPI:
    colonies, services, settings = kernel.colonies, kernel.services, kernel.services.settings
    life, keys, sessions = Lifecycle(colonies, settings), KeyStore(services.redis), Sessions(services.redis)
    guard, scenes = Guard(keys, sessions, colonies, settings), Scenes(services.redis, services.log, SCENE_FOLDS)
    private, summary = [Depends(names_credentials), Depends(guard.admit)], Depends(guard.admit_if_remote)

    async def facts() -> dict[str, str | int | None]:
        return {
            "experiment": life.colony.state.id if life.colony else None,
            "alive_cells": len(life.work.living),
            "stack": "compose" if settings.anthill_runner else "embedded",
        }

    app = create_app("kernel", summary, facts)
    app.router.redirect_slashes = False  # a redirect would name the kernel's own host, even behind a gateway
    app.add_middleware(EndRevokedStreams, keys, sessions)
    app.add_middleware(StrictJson)
    app.state.colonies = colonies
    app.include_router(
        summary_routes(life, colonies, services.proxy), dependencies=[Depends(names_credentials), summary]
    )
    for router in (
        *_routers(kernel, life, scenes),
        key_routes(keys, Logins(settings.secret)),
        session_routes(sessions),
    ):
        app.include_router(router, dependencies=private)
    for router in (event_sockets(colonies), farm_sockets(colonies, scenes)):
        app.include_router(router, dependencies=[Depends(guard.admit)])

    @app.get("/diagnostics", dependencies=private)
    async def diagnostics() -> Findings:
        return Findings(findings=await examine_redis(services.redis))

    describe(app)
    return app


def _routers(kernel: Kernel, life: Lifecycle, scenes: Scenes) -> list[APIRouter]:
    colonies, services, settings = kernel.colonies, kernel.services, kernel.services.settings
    creator, pending = IdempotentCreator(colonies, services.redis), PendingUploads(services.redis)
    detectors = LazyFold(services.log, Detector)
    reporter = SystemReporter(colonies, services, kernel.timings, kernel.counts, kernel.webhooks.outbox)
    apps = AppsClient(services.http, settings.url("guardians"), {"X-Life-Secret": settings.secret})
    return [
        # Operations
        reading_api.router,
        colony_routes(colonies, kernel.queue, creator, pending),
        source_routes(colonies, pending),
        form_routes(colonies, creator, kernel.documents),
        steering_routes(colonies),
        workspace_api.router,
        selection_api.router,
        app_routes(apps),
        archive_routes(colonies, services, kernel.importer),
        webhook_routes(kernel.webhooks),
        model_routes(services.proxy),
        system_routes(reporter, kernel.timings, services),
        # Views
        cost_routes(colonies, services.proxy),
        chronicle_routes(services.log, REPORTERS),
        signature_routes(colonies, detectors),
        farm_routes(colonies, scenes),
        # Mechanisms
        society_api.router,
        governance_api.router,
        memory_routes(services, services.index),
        skill_routes(bank_in(services.redis), services.index),
        document_routes(services, services.index, kernel.documents),
        caste_routes(services.castes, services.prompts, services.proxy),
        tool_routes(services.tools),
        approval_routes(colonies, kernel.approvals),
        # Scenarios
        checks_api.router,
        exams_api.router,
        population_routes(life),
        board_routes(life),
        quiz_routes(creator, kernel.queue, services, detectors),
        creation_routes(creator, kernel.queue, settings),
        town_routes(colonies, settings),
    ]
