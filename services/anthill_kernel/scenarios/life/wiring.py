"""Wires up the `life` scenario: its state, its mechanisms and its views."""

from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.approvals.gating import gating
from anthill_kernel.mechanisms.castes.roles import Roles
from anthill_kernel.mechanisms.documents.prompting import DocumentPrompting
from anthill_kernel.mechanisms.guidance import Guidance
from anthill_kernel.mechanisms.memory.wiring import memory_mechanisms
from anthill_kernel.mechanisms.society.wiring import society_mechanisms
from anthill_kernel.scenarios.life.chronicle import LifeReporter
from anthill_kernel.scenarios.life.scenario import Life
from anthill_kernel.scenarios.life.state import LifeState
from anthill_kernel.scenarios.wiring import Wiring
from anthill_kernel.views.scene.fold import PLAIN_SCENE
from anthill_kernel.views.scene.keeper import SceneKeeper


def _scenario(services: Services, colony: AnyColony, colonies: Colonies) -> Life:
    return Life(services.http, services.settings, colony, colonies)


def _mechanisms(services: Services, colony: AnyColony, life: Life) -> list[Mechanism]:
    return [
        SceneKeeper(colony, services, PLAIN_SCENE),
        *society_mechanisms(colony, life, services),
        *memory_mechanisms(colony, services),
        DocumentPrompting(colony, services),
        Roles(colony, services),
        *gating(colony, services.settings),
        Guidance(colony.state),
    ]


LIFE = Wiring(LifeState, _scenario, _mechanisms, PLAIN_SCENE, LifeReporter)
