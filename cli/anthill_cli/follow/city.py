"""`anthill city`: starts a city, follows its events, and prints the final report."""

import json
from typing import Any

from anthill.contracts.kernel.colonies import ColonyResult
from anthill.contracts.scenarios.city import CityRequest
from anthill.contracts.scenarios.city_views import CityExport
from anthill.events import Event, Payload, city, governance
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.report import print_rows
from anthill_cli.follow.lines import Line, is_notable
from anthill_cli.follow.live_log import LiveLog
from anthill_cli.follow.starting import new_id, started
from anthill_cli.terminal import say

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BARS = 48
_NEUTRAL = 50
_SHOWN = {
    *("city.founded", "model.found", "city.hushed", "crisis.began", "crisis.resolved"),
    *("citizen.spoke", "citizen.reflected", "citizen.unheard", "debate.opened", "policy.enacted", "policy.scored"),
}


class _CityLog(LiveLog):
    def __init__(self, kernel: Kernel, colony_id: str) -> None:
        super().__init__(kernel, colony_id)
        self._founded: city.CityFounded | None = None
        self._now: city.CityTicked | None = None
        self._unusable = 0

    def track(self, event: Event) -> None:
        match payload := event.payload:
            case city.CityFounded():
                self._founded = payload
            case city.CityTicked():
                self._now = payload
            case city.CitizenUnheard() | governance.CouncilSpoke(usable=False):
                self._unusable += 1

    def shows(self, payload: Payload) -> bool:
        if isinstance(payload, governance.CouncilCalled | governance.CouncilDecided):
            return False  # the lines for the debate and the policy say more
        return payload.type in _SHOWN or is_notable(payload)

    def line(self, event: Event) -> Line:
        text, style = super().line(event)
        return f"{self._now.tick if self._now else 0:>4}  {text}", style

    def totals(self) -> str:
        if not (self._now and self._founded):
            return "Waiting for the first tick."
        fear = sum(self._now.fear) / len(self._now.fear)
        clock = f"Tick {self._now.tick:,} of {self._founded.ticks:,}"
        return f"{clock}. Fear: {fear:.2f}. Tension: {self._now.tension:.2f}. Unusable replies: {self._unusable}."


def run_city(kernel: Kernel, request: CityRequest, *, as_json: bool) -> bool:
    """Returns whether it ended as it was asked to: at its last tick, or by a stop if it was live."""
    with started(kernel, "cities", request, colony_id := new_id("city")):
        log = _CityLog(kernel, colony_id)
        log.introduce()
        log.follow_or_stop()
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
    """The --json result. It has no colony id, event number or time, so that two runs can be compared directly."""
    details = {"seq", "facts", "options", "speeches", "fear", "fear_without"}
    verdict_fields = {"status", "policy", "cost", "enacted_tick", "score"}
    return {
        **result.model_dump(mode="json", include={"status", "failure"}),
        "world": export.city.name,
        "seed": export.city.seed,
        "citizens": export.city.population,
        "ticks": export.stats.tick,
        "fear": export.stats.fear,
        "verdicts": [debate.model_dump(exclude=details) for debate in export.debates if debate.policy],
        "adjourned": [
            debate.model_dump(exclude=details | verdict_fields) for debate in export.debates if not debate.policy
        ],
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
    """The scale is always 0 to 1, whatever the run reached."""
    step = -(-len(fear) // _MOST_BARS)
    peaks = (max(fear[start : start + step]) for start in range(0, len(fear), step))
    return "".join(_BARS[min(len(_BARS) - 1, int(peak * len(_BARS)))] for peak in peaks)
