"""The caller of a route: an ant, identified by its turn's token, or the operator, identified by the secret."""

from dataclasses import dataclass

from anthill.base.errors import Refusal
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.turns import Action


@dataclass(frozen=True)
class Owner:
    """The owner of a nest or a service. Both ids are None for the operator."""

    colony_id: str | None = None
    cell_id: str | None = None


OPERATOR = Owner()


@dataclass(frozen=True)
class Caller:
    grant: Grant | None

    @property
    def owner(self) -> Owner:
        return Owner(self.grant.colony_id, self.grant.ant_id) if self.grant else OPERATOR

    def may(self, action: Action) -> bool:
        return self.grant is None or action in self.grant.actions

    def allowed_to(self, action: Action) -> Owner:
        if not self.may(action):
            raise Refusal(f"this turn may not {action}")
        return self.owner
