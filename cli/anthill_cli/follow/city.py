"""`anthill city`: founds one city, follows it with a line for what happens, and reports on it."""

import json
from typing import Any

from anthill.contracts.kernel.colonies import ColonyResult
from anthill.contracts.scenarios.city import CityRequest
from anthill.contracts.scenarios.city_views import CityExport
from anthill.contracts.scenarios.worlds import World
from anthill.events import Event, Payload, city, colony, governance, society
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.report import print_rows
from anthill_cli.follow.live_log import Line, Story
from anthill_cli.follow.narration import narrate
from anthill_cli.follow.starting import new_id, started
from anthill_cli.terminal import say

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 48
_NEUTRAL = 50


class CityStory(Story):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._founded: city.CityFounded | None = None
        self._now: city.CityTicked | None = None
        self._names: dict[str, str] = {}
        """Of crises and of councils, by id."""
        self._unusable = 0

    def take(self, event: Event) -> Line | None:
        match payload := event.payload:
            case city.CityFounded(world=world):
                self._founded = payload
                return f"{world.name} is founded with seed {payload.seed}. Citizens: {len(world.citizens)}.", ""
            case city.CityTicked():
                self._now = payload
                return None
            case colony.ModelFound(model=model):
                return f"Model: {model.name}", "dim"
            case city.CitizenUnheard() | governance.CouncilSpoke(usable=False):
                self._unusable += 1
            case governance.CouncilCalled() | governance.CouncilDecided():
                return None  # the debate and the policy say more
        line = None
        if founded := self._founded:
            line = self._in_town(payload, founded.world) or self._in_council(payload, founded.world)
        line = line or narrate(payload)
        return line and (f"{self._now.tick if self._now else 0:>4}  {line[0]}", line[1])

    def totals(self) -> str:
        if not (self._now and self._founded):
            return "Waiting for the first tick."
        fear = sum(self._now.fear) / len(self._now.fear)
        clock = f"Tick {self._now.tick:,} of {self._founded.ticks:,}"
        return f"{clock}. Fear: {fear:.2f}. Tension: {self._now.tension:.2f}. Unusable replies: {self._unusable}."

    def _in_town(self, payload: Payload, world: World) -> Line | None:
        match payload:
            case city.CrisisBegan(crisis_id=crisis_id, name=name, origin=origin):
                self._names[crisis_id] = name
                return f"{name} ({crisis_id}, {origin}). {payload.description}", "bold red"
            case city.CrisisResolved(crisis_id=crisis_id):
                return f"It is over: {self._names[crisis_id]}", "green"
            case city.CitizenSpoke(ant_id=speaker, listener=listener, stance=stance, text=text):
                return f"{world.citizens[speaker].name} to {world.citizens[listener].name} ({stance}): {text}", "dim"
            case city.CitizenReflected(ant_id=citizen, text=text):
                return f"{world.citizens[citizen].name} thinks: {text}", "dim"
            case city.CitizenUnheard(ant_id=citizen, reason=reason):
                return f"{world.citizens[citizen].name}'s reply was unusable: {reason}", "yellow"
            case city.CityHushed(reason=reason):
                return f"Citizens fall silent. {reason}", "yellow"
            case society.FactionsChanged(factions=factions):
                named = (", ".join(world.citizens[key].name for key in faction) for faction in factions)
                return f"Factions: {'; '.join(named) or 'none'}", "magenta"
        return None

    def _in_council(self, payload: Payload, world: World) -> Line | None:
        match payload:
            case city.DebateOpened(council_id=council, institution=key, crisis_id=crisis_id):
                self._names[council] = world.institutions[key].name
                return f"{self._names[council]} debates: {self._names[crisis_id]}", "bold cyan"
            case governance.CouncilSpoke(role=role, text=text, usable=True):
                return f"  The {role}: {text}", "cyan"
            case governance.CouncilAdjourned(council_id=council, reason=reason):
                return f"{self._names[council]} has no verdict. {reason}", "yellow"
            case city.PolicyEnacted(council_id=council, policy=key, cost=cost):
                return f"{self._names[council]} enacts {key}, for {cost}. {world.policies[key].meaning}", "bold"
            case city.PolicyScored(council_id=council, score=score):
                return f"The verdict of {self._names[council]} scores {score:g}.", "bold"
        return None


def play(kernel: Kernel, request: CityRequest, *, as_json: bool) -> bool:
    """Returns whether it ended as it was asked to: at its last tick, or by a stop if it was live."""
    with started(kernel, "cities", request, colony_id := new_id("city")):
        story = CityStory(kernel, colony_id)
        story.introduce()
        story.see_through()
    result = kernel.result(colony_id)
    export = CityExport.model_validate_json(kernel.api("GET", "colonies", colony_id, "city", "export").content)
    if result.failure:
        say(f"anthill: {result.failure.detail}", "red")
    if as_json:
        print(json.dumps(_history(export, result)))
    elif export.stats.tick or not result.failure:
        _show(export, result)
    return result.status == "completed" or (result.status == "stopped" and not request.lockstep)


def _history(export: CityExport, result: ColonyResult) -> dict[str, Any]:
    """It has no colony's id, event's number or time, so that two runs can be compared as they are."""
    told = {"seq", "facts", "options", "speeches", "fear", "fear_without"}
    unjudged = told | {"status", "policy", "cost", "enacted_tick", "score"}
    return {
        **result.model_dump(mode="json", include={"status", "failure"}),
        "world": export.city.name,
        "seed": export.city.seed,
        "citizens": export.city.population,
        "ticks": export.stats.tick,
        "fear": export.stats.fear,
        "verdicts": [debate.model_dump(exclude=told) for debate in export.debates if debate.policy],
        "adjourned": [debate.model_dump(exclude=unjudged) for debate in export.debates if not debate.policy],
        "crises": [crisis.model_dump(exclude={"seq"}) for crisis in export.crises],
        "factions": export.city.factions,
        **export.stats.model_dump(include={"conversations", "reflections", "unusable_replies"}),
        **result.model_dump(include={"tokens", "model_calls"}),
    }


def _show(export: CityExport, result: ColonyResult) -> None:
    stats, fear, debates = export.stats, export.stats.fear, []
    for debate in export.debates:
        score = "not scored" if debate.score is None else f"scored {debate.score:g} ({_NEUTRAL} is no difference)"
        outcome = f"{debate.policy}, {score}" if debate.policy else f"no verdict. {debate.reason}"
        debates.append(f"{export.world.institutions[debate.institution].name}: {outcome}")
    rows = {
        "Status": [f"{result.status}. {result.summary}"],
        "Fear": [f"{_sparkline(fear)}  highest {max(fear):.2f}, last {fear[-1]:.2f}"] if fear else [],
        "Crises": [f"{one.name}: {'active' if one.resolved_tick is None else 'over'}" for one in export.crises],
        "Councils": debates,
        "Replies": [f"talks {stats.conversations}, reflections {stats.reflections}, unusable {stats.unusable_replies}"],
        "Cost": [f"{result.tokens:,} tokens, {result.model_calls:,} model calls, {result.seconds:.1f} s"],
        "Next": [f"anthill chronicle {result.colony_id}"],
    }
    print_rows(rows)


def _sparkline(fear: list[float]) -> str:
    """From 0 to 1, whatever the run reached."""
    step = -(-len(fear) // _MOST_BARS)
    peaks = (max(fear[start : start + step]) for start in range(0, len(fear), step))
    return "".join(_BARS[min(len(_BARS) - 1, int(peak * len(_BARS)))] for peak in peaks)
