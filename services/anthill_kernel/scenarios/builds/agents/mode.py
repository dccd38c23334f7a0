"""Chooses a build's mode from its request and its model, and sets the limits that follow the mode."""

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.colonies import DEFAULT_ROUNDS, DEFAULT_TOKENS, MAX_ROUNDS
from anthill.contracts.turn.models import Mode, ModelInfo
from anthill.events.build import ModeChosen
from anthill_kernel.state.core import ColonyState

MAX_STEPS = 100
TEMPERATURE = 0.6  # what model cards advise for code. Thinking models loop at 0.
_ROUNDS = 50
"""Only a merge or a restart begins a round. This leaves room for an extension."""
_MAX_WINDOW = 131_072
"""Models recall less beyond this, and every step pays for the whole prompt."""
_LEAST_WINDOW, _LEAST_AUTO_WINDOW = 4096, 16_000
_LEAST_PARAMETERS = 6_500_000_000
_LEAST_BUDGET = 50_000
_WIDTHS = {"low": 1, "medium": 2, "high": 4}


def choose(state: ColonyState) -> ModeChosen:
    model, request = _model(state), state.request
    if request.mode != "auto":
        mode, reason = request.mode, "it was asked for"
    elif request.strategy != "colony":
        mode, reason = "quick", f"the strategy {request.strategy} is a baseline for it"
    elif model.mode != "auto":
        mode, reason = model.mode, f"the models file sets it for {model.name}"
    elif objection := _objection(state, model):
        mode, reason = "quick", objection
    else:
        calls = "calls tools" if model.tools else "may call tools"
        mode, reason = "agent", f"{model.name} {calls}, and has a window of {model.window:,} tokens"
    if mode == "agent" and model.window < _LEAST_WINDOW:
        cause = f"An agent needs a window of {_LEAST_WINDOW:,} tokens or more, and {model.name} has {model.window:,}."
        raise AnthillError(f"{cause} Serve it with a larger window, or use --mode quick.", "OVERFLOW")
    return with_limits(state, mode, reason)


def with_limits(state: ColonyState, mode: Mode, reason: str) -> ModeChosen:
    tokens, rounds = state.request.budget_constraints.max_total_tokens, state.request.max_rounds
    still_open = [] if state.steering.extended else state.open_limits
    if "max_total_tokens" in still_open:
        tokens = MAX_STEPS * window(state) * width(state) if mode == "agent" else state.spend.tokens + DEFAULT_TOKENS
    if "max_rounds" in still_open:
        rounds = _ROUNDS if mode == "agent" else min(state.round + DEFAULT_ROUNDS, MAX_ROUNDS)
    return ModeChosen(mode=mode, reason=reason, max_total_tokens=tokens, max_rounds=rounds)


def is_automatic(state: ColonyState) -> bool:
    return state.request.mode == _model(state).mode == "auto"


def window(state: ColonyState) -> int:
    return min(_model(state).window, _MAX_WINDOW)


def width(state: ColonyState) -> int:
    """How many agents work on a task, each by itself."""
    return _WIDTHS[state.request.effort] if state.has("voting") else 1


def _objection(state: ColonyState, model: ModelInfo) -> str | None:
    budget = state.request.budget_constraints.max_total_tokens
    if model.tools is False:
        return f"the server says that {model.name} cannot call tools"
    if model.parameters and model.parameters < _LEAST_PARAMETERS:
        return f"{model.name} is small ({model.parameters / 1e9:.1f} B)"
    if model.window < _LEAST_AUTO_WINDOW:
        return f"the window is {model.window:,} tokens, and an agent wants {_LEAST_AUTO_WINDOW:,} or more"
    if budget < _LEAST_BUDGET:
        return f"the budget is {budget:,} tokens, and an agent wants {_LEAST_BUDGET:,} or more"
    return None


def _model(state: ColonyState) -> ModelInfo:
    assert state.model, "the model is found before the mode is chosen"
    return state.model
