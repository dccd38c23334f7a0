"""Entry point of the proxy service: wires it together and serves its API."""

from contextlib import closing
from urllib.request import getproxies

import aiohttp
import uvloop

from anthill.base.settings import Settings
from anthill.serving.access import needs_secret
from anthill.serving.app import run_service, serve_to_cells
from anthill.store.redis import open_store
from anthill_proxy.accounts import Ledger
from anthill_proxy.accounts.routes import cost_routes
from anthill_proxy.api import create_api
from anthill_proxy.attempts import Attempts
from anthill_proxy.gateway import Gateway
from anthill_proxy.routing.backend import Sessions
from anthill_proxy.routing.live_registry import LiveRegistry
from anthill_proxy.routing.models_file import load_models_file
from anthill_proxy.routing.routes import routing_routes
from anthill_proxy.usage import UsageLog


async def main(settings: Settings) -> None:
    models_file = load_models_file(settings.anthill_models)
    has_proxy = not getproxies().keys().isdisjoint(("http", "https"))  # the lookup would slow every call
    async with open_store(settings.redis_url) as redis, _session(False) as direct, _session(has_proxy) as outward:
        with closing(UsageLog(settings.proxy_log_dir or settings.logs)) as usage:
            live_registry, ledger = (
                LiveRegistry(models_file, Sessions(direct, outward), settings),
                Ledger(redis, settings),
            )
            attempts = Attempts(ledger, usage, settings.openai_max_tokens_per_request)
            gateway = Gateway(live_registry, attempts, ledger, settings.anthill_model_wait)
            api = create_api(gateway, live_registry, ledger, settings)
            for router in (cost_routes(ledger), routing_routes(live_registry, attempts)):
                api.include_router(router, dependencies=[needs_secret(settings.secret)])
            await serve_to_cells(api, settings, "proxy")


def _session(trust_env: bool) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar(), trust_env=trust_env)


if __name__ == "__main__":
    run_service(main, uvloop.new_event_loop)
