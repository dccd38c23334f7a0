"""The settings that the stack works with, gathered from the services that use them."""

import asyncio

from anthill.base.errors import AnthillError
from anthill.base.settings import Service
from anthill.base.settings_summary import SettingsSummary, summarise
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.system.health import ask

_SECONDS = 30


async def stack_settings(services: Services) -> SettingsSummary:
    async def of(name: Service) -> SettingsSummary:
        try:
            return await ask(services, name, "/_settings", SettingsSummary, _SECONDS)
        except AnthillError as error:
            raise AnthillError(f"The {name} did not give its settings. {error}", error.code, 503) from None

    values = dict((await asyncio.to_thread(summarise, services.settings)).values)
    for other in await asyncio.gather(of("guardians"), of("proxy")):
        values |= {name: value for name, value in other.values.items() if value.given}
    del values["ANTHILL_EMBEDDING_MODEL"]  # only attention knows it, and asking would start that service
    return SettingsSummary(values=values)
