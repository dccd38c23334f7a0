"""Chooses a colony's team: the one that its request names, or the one that suits its goal."""

import re

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.castes import AUTO, CastesFile
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.society import Switch
from anthill.events.castes import TeamFormed

_MANY_PARTS = 4
_LIST_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\d{1,3}[.)])[ \t]+\S", re.MULTILINE)
_CODE_NAME = re.compile(r"`([^`\s(]{1,80})[^`\n]{0,80}`|\b(\w{1,80})\(|\b(\w{1,80}\.(?:py|[jt]sx?|go))\b")
_SIGNS = {
    "researcher": r"https?://|why\b|investigat|diagnos|root cause|intermittent|flaky|regression",
    "reviewer": r"secur|authenticat|authori[sz]|password|encrypt|payment|concurren|race condition|migrat",
    "architect": r"architect|redesign|refactor|restructur",
}


class Suggestion(Wire):
    team: str
    castes: list[str]
    ants: int
    reason: str
    """What in the goal called for its castes."""


def suggest(file: CastesFile, goal: str, *, has_check: bool) -> Suggestion:
    """The smallest team that has every caste that the goal calls for, or else the most of them."""
    needs = _needs(goal, has_check)
    name, team = min(
        file.teams.items(), key=lambda item: (len(needs.keys() - item[1].castes), len(item[1].castes), item[1].ants)
    )
    reasons = [f"{cause}, which calls for the {caste}" for caste, cause in needs.items() if caste in team.castes]
    reason = "; ".join(reasons) or "the goal has a check, and nothing in it calls for more than a coder"
    return Suggestion(team=name, castes=team.castes, ants=team.ants, reason=f"{reason[0].upper()}{reason[1:]}.")


def form_team(file: CastesFile, request: ColonyRequest) -> TeamFormed | None:
    if (name := request.team) is None:
        return None
    if request.strategy != "colony":
        raise AnthillError(f"team: the strategy {request.strategy} is one agent, and has no team.")
    reason = "It was asked for by name."
    if name == AUTO:
        suggestion = suggest(file, request.task, has_check=request.check is not None)
        name, reason = suggestion.team, suggestion.reason
    if (team := file.teams.get(name)) is None:
        raise AnthillError(f"team: there is no team {name!r}. Choose one of: {', '.join([*file.teams, AUTO])}.")
    ants = len(request.agents) if "agents" in request.model_fields_set else team.ants
    return TeamFormed(team=name, castes=team.castes, ants=ants, reason=reason)


def switches_for(team: TeamFormed | None) -> dict[Switch, bool]:
    """The mechanisms that must be on for the team's castes to get turns."""
    return {"advice": True} if team and {"architect", "researcher"}.intersection(team.castes) else {}


def _needs(goal: str, has_check: bool) -> dict[str, str]:
    """Each caste that the goal calls for, and why."""
    needs = {} if has_check else {"tester": "there is no check"}
    for caste, signs in _SIGNS.items():
        if sign := re.search(rf"\b(?:{signs})\w{{0,20}}", goal, re.IGNORECASE):
            needs[caste] = f"the goal says {sign[0]!r}"
    parts = max(len(_LIST_ITEM.findall(goal)), len({"".join(name) for name in _CODE_NAME.findall(goal)}))
    if parts >= _MANY_PARTS:
        needs |= dict.fromkeys(("manager", "architect"), f"the goal names {parts} parts")
    return needs
