"""Turns a request for a quiz into a colony request and the colony's first events."""

import secrets
from functools import cache, partial
from typing import Annotated, get_args

from pydantic import BeforeValidator

from anthill.base.config_files import Entry, known_keys, read_shipped, require
from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import Caste
from anthill.contracts.kernel.colonies import AgentRequest, ColonyRequest
from anthill.contracts.kernel.society import Switch
from anthill.contracts.scenarios.quiz import MAX_QUESTIONS, QuizPreset, QuizRequest, QuizSettings
from anthill_kernel.engine.colonies import ScenarioSetup
from anthill_kernel.scenarios.quiz.deal import deal, seeds


class _Preset(Entry):
    name: str
    description: str
    settings: Annotated[QuizSettings, BeforeValidator(partial(known_keys, QuizSettings))]


class _PresetsFile(Entry):
    presets: list[_Preset]


@cache
def presets() -> dict[str, QuizPreset]:
    return {preset.name: QuizPreset(**dict(preset)) for preset in read_shipped("quiz.yaml", _PresetsFile).presets}


def settings_for(request: QuizRequest, caste: Caste) -> QuizSettings:
    """The caste is applied here and not in each turn, so that the logged settings are those that were in force."""
    try:
        preset = (
            QuizSettings()
            if request.preset is None
            else presets()[require(request.preset, presets(), "preset")].settings
        )
    except ValueError as error:
        raise AnthillError(f"preset: {error}.") from None
    of_caste = caste.model_dump(include={"prompt", "temperature"}, exclude_none=True)
    settings = QuizSettings(
        **of_caste | preset.model_dump(exclude_unset=True) | request.settings.model_dump(exclude_unset=True)
    )
    scope = min(settings.scope, settings.hosts)
    if settings.questions > scope:
        raise AnthillError(
            f"questions: {settings.questions} cannot be drawn from {scope} hosts. Raise scope and hosts."
        )
    if settings.preseed > settings.hosts:
        raise AnthillError(f"preseed: there are only {settings.hosts} hosts.")
    if (total := settings.agents * (settings.questions + min(settings.repeats, settings.questions))) > MAX_QUESTIONS:
        raise AnthillError(f"questions: that makes {total:,} for all agents, and a quiz may have {MAX_QUESTIONS:,}.")
    reply_tokens = min(settings.max_reply_tokens, caste.max_reply_tokens or settings.max_reply_tokens)
    return settings.model_copy(update={"scope": scope, "max_reply_tokens": reply_tokens})


def colony_for(request: QuizRequest, caste: Caste) -> tuple[ColonyRequest, ScenarioSetup]:
    settings = settings_for(request, caste)
    seed = secrets.randbits(31) if request.seed is None else request.seed
    dealt = deal(settings, seed, request.preset)
    colony = ColonyRequest(
        task=f"Quiz in {settings.mode.title()} mode" + (f", preset {request.preset}" if request.preset else ""),
        colony_id=request.colony_id,
        agents=[AgentRequest(agent_id=ant) for ant in dealt.hands],
        max_rounds=None,
        budget_constraints=request.budget_constraints,
        mechanisms=dict.fromkeys(get_args(Switch), False),
        seed=seed,
        priority=request.priority,
        webhook_url=request.webhook_url,
    )
    return colony, ScenarioSetup("quiz", [dealt, *seeds(dealt, seed)], pinned_model=settings.model or caste.tier)
