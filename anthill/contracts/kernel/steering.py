"""Requests and responses of the routes that steer a colony: step, pace, extend and intervene."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from anthill.base.wire import ColonyId, Wire, example
from anthill.contracts.kernel.colonies import MAX_ROUNDS, MAX_TOKENS, MAX_USD_CENTS, StepUnit

MAX_PACE_SECONDS = 30
MAX_HINT = 500

Hint = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_HINT, pattern=r"^[^\x00]*$")
]


class StepRequest(Wire):
    model_config = example(unit="round")

    unit: StepUnit
    """The phase that comes next, or the rest of the round."""


class PaceRequest(Wire):
    model_config = example(seconds=0.5)

    seconds: float = Field(ge=0, le=MAX_PACE_SECONDS)
    """The wait before each phase and each new turn. 0 is full speed."""


class Paced(Wire):
    colony_id: str
    seconds: float


class ExtendRequest(Wire):
    model_config = example(rounds=5, tokens=20000)

    rounds: int = Field(0, ge=0, le=MAX_ROUNDS)
    """Rounds to add."""
    tokens: int = Field(0, ge=0, le=MAX_TOKENS)
    """Tokens to add."""
    usd_cents: int = Field(0, ge=0, le=MAX_USD_CENTS)
    """Money to add."""
    hint: Hint | None = None
    """Guidance for every task."""

    @model_validator(mode="after")
    def _adds_something(self) -> Self:
        if not (self.rounds or self.tokens or self.usd_cents):
            raise ValueError("give rounds, tokens or usd_cents to add")
        return self


class Extended(Wire):
    colony_id: str
    new_max_rounds: int | None
    new_max_total_tokens: int
    new_max_usd_cents: int | None


class InterveneRequest(Wire):
    model_config = example(hint="The sign is lost in parse().")

    hint: Hint
    """What the ants should read before their next turns, or an agent before its next step."""
    task_id: ColonyId | None = None
    """An open task. By default the hint is for all."""


class Intervened(Wire):
    colony_id: str
    guidance_id: str
