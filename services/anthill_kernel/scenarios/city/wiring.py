"""Wires up the `city` scenario: its state, its mechanisms and its views."""

from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.castes.roles import Roles
from anthill_kernel.mechanisms.governance.council.turns import CouncilTurns
from anthill_kernel.scenarios.city.chronicle import CityReporter
from anthill_kernel.scenarios.city.debates import CityCharter
from anthill_kernel.scenarios.city.scenario import City
from anthill_kernel.scenarios.city.scene import CITY_SCENE
from anthill_kernel.scenarios.city.state import CityState
from anthill_kernel.scenarios.city.turns import CitizenAssignment
from anthill_kernel.scenarios.wiring import Wiring
from anthill_kernel.views.scene.keeper import SceneKeeper


def _mechanisms(services: Services, colony: AnyColony, _: City) -> list[Mechanism]:
    return [
        SceneKeeper(colony, services, CITY_SCENE),
        CitizenAssignment(colony),
        CouncilTurns(colony, CityCharter(colony.work)),
        Roles(colony, services),
    ]


CITY = Wiring(CityState, lambda _services, colony, _colonies: City(colony), _mechanisms, CITY_SCENE, CityReporter)
