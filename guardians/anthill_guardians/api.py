"""The guardians' HTTP layer: which routes there are, and who may call them."""

from fastapi import FastAPI

from anthill.base.settings import Settings
from anthill.serving.access import needs_grant_or_secret, needs_secret, needs_secret_if_remote
from anthill.serving.app import create_app
from anthill.serving.settings_route import serve_settings
from anthill_guardians.guardians import Guardians
from anthill_guardians.routes import browsing, workspaces
from anthill_guardians.routes.agent_trees import agent_tree_routes
from anthill_guardians.routes.antking import antking_routes
from anthill_guardians.routes.audited import identify_caller
from anthill_guardians.routes.cell import cell_routes
from anthill_guardians.routes.mcp import call_routes, server_routes
from anthill_guardians.routes.nurse import nurse_routes
from anthill_guardians.routes.operator import operator_routes
from anthill_guardians.routes.queen import queen_routes
from anthill_guardians.routes.webhooks import webhook_routes
from anthill_guardians.routes.wiseoldant import wiseoldant_routes


def create_api(guardians: Guardians, settings: Settings) -> FastAPI:
    sandbox = guardians.context.sandbox

    async def facts() -> dict[str, str | int]:
        return {"sandbox": sandbox.describe(), "checks_waiting": sandbox.jobs_waiting}

    app = create_app("guardians", needs_secret_if_remote(settings), facts)
    serve_settings(app, settings)
    app.state.context, app.state.audit, app.state.cloner = guardians.context, guardians.audit, guardians.cloner
    app.state.agent_trees = guardians.agent_trees
    app.state.find_grant = needs_grant_or_secret(settings.secret).dependency
    secret_only, secret_or_token = [needs_secret(settings.secret)], [identify_caller(settings.secret)]
    app.include_router(workspaces.changes, dependencies=secret_only)
    app.include_router(workspaces.reads, dependencies=secret_only)
    app.include_router(browsing.router, dependencies=secret_only)
    app.include_router(agent_tree_routes(guardians.agent_trees), dependencies=secret_or_token)
    app.include_router(queen_routes(guardians.queen, guardians.context), dependencies=secret_or_token)
    app.include_router(antking_routes(guardians.antking), dependencies=secret_or_token)
    app.include_router(wiseoldant_routes(guardians.wiseoldant), dependencies=secret_or_token)
    app.include_router(nurse_routes(guardians.nurse), dependencies=secret_or_token)
    app.include_router(call_routes(guardians.toolbox), dependencies=secret_or_token)
    app.include_router(server_routes(guardians.toolbox), dependencies=secret_only)
    app.include_router(cell_routes(guardians.lifecycle), dependencies=secret_or_token)
    app.include_router(webhook_routes(settings), dependencies=secret_only)
    app.include_router(operator_routes(guardians, settings.anthill_home), dependencies=secret_only)
    return app
