"""The proxy's HTTP routes: chat completions, models, back ends, open calls, spend and diagnostics."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, FastAPI, Query, Request, Response
from prometheus_client import Gauge
from redis.exceptions import RedisError

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.base.wire import ColonyId
from anthill.contracts.findings import Findings
from anthill.contracts.kernel.backends import Roster
from anthill.contracts.turn.models import Calls, LiveReply, ModelInfo, Spend, TurnId, TurnSpend
from anthill.contracts.turn.terms import Terms
from anthill.serving.access import needs_secret, needs_secret_if_remote
from anthill.serving.app import create_app
from anthill.serving.settings_route import serve_settings
from anthill_proxy.accounts import Ledger
from anthill_proxy.completions import Completions, error_response, without_redis
from anthill_proxy.diagnostics import findings
from anthill_proxy.gateway import Gateway
from anthill_proxy.model_list import colony_model, list_served_models
from anthill_proxy.routing.backend import Backend
from anthill_proxy.routing.live_registry import LiveRegistry

_BREAKER_OPEN = Gauge("anthill_model_breaker_open", "Back ends from which calls are held back, since they fail.")


def create_api(gateway: Gateway, live_registry: LiveRegistry, ledger: Ledger, settings: Settings) -> FastAPI:
    def backends() -> Iterable[Backend]:
        return live_registry.registry.backends.values()

    async def facts() -> dict[str, Any]:
        worst = max((backend.breaker for backend in backends()), key=lambda breaker: breaker.failures)
        return {
            "api_key_set": any(backend.key() for backend in backends()),
            "models": live_registry.registry.allowed,
            "circuit_breaker": worst.state,
            "consecutive_failures": worst.failures,
        }

    app, private = create_app("proxy", needs_secret_if_remote(settings), facts), APIRouter()
    serve_settings(app, settings)
    app.exception_handler(AnthillError)(error_response)
    app.exception_handler(RedisError)(_without_redis)
    app.post("/v1/chat/completions")(Completions(gateway, settings.secret).complete)
    _BREAKER_OPEN.set_function(lambda: sum(backend.breaker.state == "open" for backend in backends()))

    @app.get("/v1/models", dependencies=[needs_secret_if_remote(settings)])
    async def models() -> dict[str, Any]:
        names = await live_registry.registry.find_allowed()
        return {"models": names, "object": "list", "data": list(map(_as_openai, names))}

    @private.get("/v1/models/{name:path}")
    async def one_model(name: str) -> dict[str, Any]:
        await live_registry.registry.choose(name)
        return _as_openai(name)

    @private.get("/model")
    async def model(wait: bool = False, name: str | None = None, failover: bool = False) -> ModelInfo:
        return await colony_model(live_registry.registry, settings.anthill_model_wait if wait else 0, name, failover)

    @private.get("/_terms", include_in_schema=False)
    async def terms(model: Annotated[list[str] | None, Query()] = None) -> Terms:
        return Terms(servers=live_registry.registry.servers(model or ()), caps=ledger.caps)

    @private.get("/backends")
    async def probe_all() -> Roster:
        return await list_served_models(live_registry.registry)

    @private.get("/calls")
    async def calls() -> Calls:
        return Calls(ants=gateway.calls.ants)

    @private.get("/calls/{colony_id}/{turn_id}")
    async def reply(colony_id: ColonyId, turn_id: TurnId) -> LiveReply:
        return gateway.calls.reply(colony_id, turn_id)

    @private.get("/spend/{account}")
    async def spend(account: ColonyId | Literal["@operator"], settled: bool = False) -> Spend:
        return await ledger.spend(account, settled=settled)

    @private.get("/spend/{colony_id}/{turn_id}")
    async def turn_spend(colony_id: ColonyId, turn_id: TurnId) -> TurnSpend:
        await gateway.calls.wait_closed(colony_id, turn_id)
        return await ledger.turn_spend(colony_id, turn_id)

    @private.get("/diagnostics")
    async def diagnose() -> Findings:
        return Findings(findings=await findings(live_registry.registry))

    app.include_router(private, dependencies=[needs_secret(settings.secret)])
    return app


async def _without_redis(request: Request, error: RedisError) -> Response:
    return await error_response(request, without_redis(error))


def _as_openai(name: str) -> dict[str, Any]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "anthill"}
