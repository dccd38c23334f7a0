"""Writes a city's chronicle: its crises, what its councils did about them, and what citizens said."""

from statistics import fmean

from anthill.contracts.scenarios.city import TICKS_PER_DAY
from anthill.contracts.scenarios.worlds import World
from anthill.events import Event, city, governance
from anthill.events.colony import ColonyCreated, Ending
from anthill.events.society import FactionsChanged
from anthill_kernel.scenarios.city.policies import NEUTRAL
from anthill_kernel.scenarios.city.town import START_HOUR, mean
from anthill_kernel.scenarios.city.views import day_of
from anthill_kernel.views.chronicle.reporter import FrontPage, Reporter, counted, listed, quoted, sentence

_MOODS = ((0.75, "terrified"), (0.5, "afraid"), (0.25, "uneasy"), (0, "calm"))
"""As the dashboard names them."""
_ORIGINS = {
    "injected": "",
    "emergent": " It grew out of fear that would not ease.",
    "compound": " It grew out of panic, on top of another crisis.",
}
_STANCES = {"reassure": "reassuring", "agree": "agreeing with", "alarm": "alarming", "argue": "arguing with"}


class CityReporter(Reporter):
    masthead = "The City Chronicle"
    sections = ("Crises", "Councils", "About town", "Notices")

    def __init__(self, created: ColonyCreated) -> None:
        super().__init__(created)
        self._world: World | None = None
        self._now: city.CityTicked | None = None
        self._now_seq = 0
        self._peak = 0.0, ""
        self._active: dict[str, tuple[str, int, int]] = {}
        """The name, `seq` and tick of each crisis."""
        self._ended: tuple[str, int] | None = None
        """The last crisis to end."""
        self._councils: dict[str, str] = {}
        """The name of each council's institution."""
        self._verdicts: dict[str, str] = {}

    @property
    def _tick(self) -> int:
        return self._now.tick if self._now else 0

    def when(self) -> str:
        hour = self._now.hour if self._now else START_HOUR
        return f"Day {day_of(self._tick)}, {int(hour):02}:{round(hour % 1 * 60):02}"

    def take(self, event: Event) -> None:
        match event.payload:
            case city.CityTicked() as ticked:
                self._now, self._now_seq = ticked, event.seq
                if (fear := mean(ticked.fear)) > self._peak[0]:
                    self._peak = fear, self.when()
            case city.CityFounded(world=world):
                self._world, self._now_seq, self.masthead = world, event.seq, f"The {world.name} Chronicle"
            case city.CitizenUnheard() | governance.CouncilSpoke(usable=False):
                self.tally["unusable"] += 1
            case _ if self._world:
                self._in_town(event, self._world)
                self._in_council(event, self._world)

    def front_page(self, ending: Ending | None) -> FrontPage:
        if not self._world:
            return FrontPage("A city is about to be founded", "Nobody lives there yet.")
        town, fear = self._world.name, mean(self._now.fear) if self._now else None
        people = counted(len(self._world.citizens), "citizen")
        names = [name for name, _, _ in self._active.values()]
        sources = [self._now_seq, *(seq for _, seq, _ in self._active.values())]
        if fear is None or not self._now:
            headline = f"{town} wakes to {listed(names)}" if names else f"{town} wakes"
            return FrontPage(headline, f"Its {people} are at home, and the clock has yet to move.", sources)
        mood = next(word for least, word in _MOODS if fear >= least)
        lead = [f"Fear among the {people} of {town} stands at {fear:.0%}"]
        lead[0] += f", down from {self._peak[0]:.0%} ({self._peak[1]})." if self._peak[0] - fear >= 0.02 else "."
        if closed := _places(self._world, self._now.closed):
            lead.append(f"The doors are shut at {closed}.")
        if debates := self.tally["debates"]:
            verdicts = counted(self.tally["verdicts"], "verdict")
            lead.append(f"Councils have opened {counted(debates, 'debate')} and enacted {verdicts}.")
        if names:
            return FrontPage(f"{town} is {mood} amid {listed(names, 2)}", " ".join(lead), sources)
        if self._ended:
            return FrontPage(f"{town} is {mood} after {self._ended[0]}", " ".join(lead), [*sources, self._ended[1]])
        return FrontPage(f"{town} is {mood}", " ".join(lead), sources)

    def figures(self) -> dict[str, int | str]:
        now: dict[str, int | str] = {}
        if ticked := self._now:
            now = {"Fear": f"{mean(ticked.fear):.0%}", "Highest fear": f"{self._peak[0]:.0%}"}
            now |= {"Tension": f"{ticked.tension:.0%}", "Treasury": ticked.treasury}
        counts = {name.capitalize(): self.tally[name] for name in ("crises", "verdicts", "conversations")}
        return {**now, **counts, "Unusable replies": self.tally["unusable"]}

    def _in_town(self, event: Event, world: World) -> None:
        match event.payload:
            case city.CitizenSpoke() as spoke:
                self.tally["conversations"] += 1
                setting = f"{_STANCES[spoke.stance]} {world.citizens[spoke.listener].name}"
                setting += f" at {_places(world, [spoke.place])}"
                self._quote_citizen(world, spoke.ant_id, spoke.text, setting, abs(spoke.fear))
            case city.CitizenReflected(ant_id=citizen, text=text):
                self._quote_citizen(world, citizen, text, "looking back", 0)
            case city.CrisisBegan() as began:
                self.tally["crises"] += 1
                self._active[began.crisis_id] = began.name, event.seq, self._tick
                shut = f" It closed {_places(world, began.closes)}." if began.closes else ""
                text = sentence(began.description) + _ORIGINS[began.origin] + shut
                self.file("Crises", 10, f"Crisis: {began.name}", text, began.crisis_id)
            case city.CrisisResolved(crisis_id=crisis_id, by=by) if crisis_id in self._active:
                name, _, since = self._active.pop(crisis_id)
                self._ended, how = (name, event.seq), "The operator ended it" if by == "user" else "It had run out"
                self.follow_up(crisis_id, f"{how} after {_hours(self._tick - since)}.", f"It is over: {name}", -1)
            case FactionsChanged(factions=factions):
                blocs = [f"{listed([world.citizens[key].name for key in each])} stand together." for each in factions]
                headline = f"{world.name} has {counted(len(factions), 'faction')}" if blocs else "The last faction ends"
                self.file("About town", 6, headline, " ".join(blocs[:3]) or "Nobody stands together now.", "factions")

    def _in_council(self, event: Event, world: World) -> None:
        match event.payload:
            case city.DebateOpened(council_id=council, institution=key, crisis_id=crisis_id):
                self.tally["debates"] += 1
                body = self._councils[council] = world.institutions[key].name
                matter = self._active[crisis_id][0] if crisis_id in self._active else crisis_id
                text = f"Its council met at {_places(world, [world.institutions[key].seat])} to debate “{matter}”."
                self.file("Councils", 6, f"{body} is in session", text, council)
            case governance.CouncilSpoke(council_id=council, role=role, text=text) if role == "skeptic":
                self.quote(self._freshness + 0.05, text, "The skeptic", f"before {self._councils.get(council)}")
            case governance.CouncilDecided(council_id=council, reason=reason) if reason:
                self.follow_up(council, f"The synthesizer summed up: {quoted(reason)}")
            case governance.CouncilAdjourned(council_id=council, reason=reason) if council in self._councils:
                self.follow_up(council, sentence(reason), f"{self._councils.pop(council)} reaches no verdict", -1)
            case city.PolicyEnacted(council_id=council, policy=key, cost=cost) if council in self._councils:
                self.tally["verdicts"] += 1
                self._verdicts[council] = f"{self._councils.pop(council)} chooses “{key.replace('_', ' ')}”"
                text = f"The order: {sentence(world.policies[key].meaning)} It cost the treasury {cost or 'nothing'}."
                self.follow_up(council, text, self._verdicts[council], 1)
            case city.PolicyScored(council_id=council, score=score) as scored if council in self._verdicts:
                effect = "helps" if score > NEUTRAL else "does harm" if score < NEUTRAL else "changes nothing"
                text = (
                    f"Over the next {_hours(len(scored.fear))} fear averaged {fmean(scored.fear or [0]):.1%}, against"
                    f" {fmean(scored.fear_without or [0]):.1%} in a fork of the city that never had the verdict."
                    f" That scores {score:g}, where {NEUTRAL} is no difference."
                )
                headline = f"{self._verdicts.pop(council)}, and it {effect}"
                self.follow_up(council, text, headline, abs(score - NEUTRAL) / 25)

    @property
    def _freshness(self) -> float:
        """A quote's base weight, so that today's quotes outrank yesterday's, however much fear those caused."""
        return day_of(self._tick)

    def _quote_citizen(self, world: World, key: str, text: str, setting: str, impact: float) -> None:
        citizen = world.citizens[key]
        self.quote(self._freshness + impact, text, f"{citizen.name}, {citizen.occupation.replace('_', ' ')}", setting)


def _places(world: World, keys: list[str]) -> str:
    return listed([world.places[key].name if key in world.places else key for key in keys])


def _hours(ticks: int) -> str:
    minutes = ticks * 24 * 60 // TICKS_PER_DAY
    return counted(round(minutes / 60), "hour") if minutes >= 120 else counted(minutes, "minute")
