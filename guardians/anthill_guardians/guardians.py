"""Builds the guardians and the parts that they share from the settings."""

from anthill.base.settings import Settings
from anthill_guardians.agent_trees.registry import AgentTrees
from anthill_guardians.audit import AuditLog
from anthill_guardians.cloning.cloner import Cloner
from anthill_guardians.environments import Environments
from anthill_guardians.lifecycle import LifecycleRelay
from anthill_guardians.mcp.toolbox import Toolbox
from anthill_guardians.nests.access import NestAccess
from anthill_guardians.nests.antking import Antking
from anthill_guardians.nests.paths import Nests
from anthill_guardians.nests.queen import Queen
from anthill_guardians.nurse import Nurse
from anthill_guardians.sandbox.sandbox import Sandbox
from anthill_guardians.services.wiseoldant import Wiseoldant
from anthill_guardians.workspace import WorkspaceContext


class Guardians:
    def __init__(self, sandbox: Sandbox, environments: Environments, settings: Settings) -> None:
        self.context = WorkspaceContext(
            settings.anthill_home / "colonies", sandbox, environments, settings.anthill_check_timeout
        )
        self.agent_trees = AgentTrees(self.context)
        self.audit = AuditLog(settings.logs)
        self.queen = Queen(Nests(settings), sandbox.limits.disk_bytes)
        access = NestAccess(self.queen, sandbox)
        self.antking = Antking(self.context, access, settings)
        self.wiseoldant = Wiseoldant(sandbox, access, self.audit, settings)
        self.nurse = Nurse(self.wiseoldant, settings, self.context.folder)
        self.toolbox = Toolbox(settings, self.context.folder)
        self.cloner = Cloner(settings)
        self.lifecycle = LifecycleRelay(settings)
