"""Wires up the `build` scenario: its state, its mechanisms and its views."""

from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.approvals.gating import gated_actions, gating
from anthill_kernel.mechanisms.castes.roles import Roles
from anthill_kernel.mechanisms.documents.prompting import DocumentPrompting
from anthill_kernel.mechanisms.governance.council.council import Council
from anthill_kernel.mechanisms.governance.enforcer import Enforcer
from anthill_kernel.mechanisms.governance.watch import Watch
from anthill_kernel.mechanisms.guidance import Guidance
from anthill_kernel.mechanisms.memory.wiring import memory_mechanisms
from anthill_kernel.mechanisms.society.wiring import society_mechanisms
from anthill_kernel.mechanisms.tools.offers import Offers
from anthill_kernel.operations.colonies.reuse import ReuseNotes
from anthill_kernel.scenarios.builds.chronicle import BuildReporter
from anthill_kernel.scenarios.builds.mechanisms.advice import Advice
from anthill_kernel.scenarios.builds.mechanisms.charter import BuildCharter
from anthill_kernel.scenarios.builds.mechanisms.dead_ends import DeadEnds
from anthill_kernel.scenarios.builds.mechanisms.footprints import Footprints
from anthill_kernel.scenarios.builds.scenario import Build
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.scenarios.wiring import Wiring
from anthill_kernel.views.scene.fold import PLAIN_SCENE
from anthill_kernel.views.scene.keeper import SceneKeeper


def _scenario(services: Services, colony: AnyColony, _: Colonies) -> Build:
    settings = services.settings
    return Build(
        colony,
        services.log,
        services.workspace(colony.state.id),
        settings.nurse_allowlist,
        gated_actions(colony, settings),
    )


def _mechanisms(services: Services, colony: AnyColony, build: Build) -> list[Mechanism]:
    state, settings, hosts = colony.state, services.settings, services.settings.nurse_allowlist
    return [
        SceneKeeper(colony, services, PLAIN_SCENE),
        DeadEnds(colony, build.project),
        *([ReuseNotes(state.reused)] if state.reused else []),
        build.reviewer,
        *([build.voting] if build.voting.is_on else []),
        *society_mechanisms(colony, build, services),
        *memory_mechanisms(colony, services),
        DocumentPrompting(colony, services),
        Council(colony, build, BuildCharter(colony, build.project, services)),
        *([Watch(colony, Footprints(colony, build.project))] if state.has("governance") else []),
        build.agents,
        Enforcer(colony),
        *([Advice(colony, build, hosts)] if state.has("advice") else []),
        Roles(colony, services),
        *([Offers(services.tools)] if settings.anthill_mcp_servers and state.has("tools") else []),
        *gating(colony, settings),
        Guidance(state),
    ]


BUILD = Wiring(BuildState, _scenario, _mechanisms, PLAIN_SCENE, BuildReporter)
