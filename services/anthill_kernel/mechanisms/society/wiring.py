"""Chooses the society's mechanisms that a colony has switched on."""

from anthill.clients.attention import AttentionClient
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.scenario import Scenario
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.society.attention import Attention
from anthill_kernel.mechanisms.society.credit import Credit
from anthill_kernel.mechanisms.society.negotiation import Negotiation
from anthill_kernel.mechanisms.society.profiles import Profiles
from anthill_kernel.mechanisms.society.reform import Reform


def society_mechanisms(colony: AnyColony, scenario: Scenario, services: Services) -> list[Mechanism]:
    has, settings = colony.state.has, services.settings
    chosen: list[Mechanism] = [Reform(colony)] if has("reform") else []
    if scenario.profiler and (has("attention") or has("negotiation")):
        profiles = Profiles(colony, scenario.profiler)
        chosen.append(Negotiation(colony, profiles))
        if has("attention"):
            client = AttentionClient(services.http, settings.url("attention"), settings.secret)
            chosen += [Attention(colony, scenario, profiles, client), Credit(colony)]
    return chosen
