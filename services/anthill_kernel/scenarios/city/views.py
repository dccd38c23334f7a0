"""Builds the responses of the city routes from a city's state."""

from collections import Counter
from heapq import nlargest
from statistics import fmean
from typing import Literal

from anthill.contracts.scenarios import city_views as api
from anthill.contracts.scenarios.city import TICKS_PER_DAY
from anthill_kernel.scenarios.city.history import CityHistory
from anthill_kernel.scenarios.city.policies import NEUTRAL
from anthill_kernel.scenarios.city.state import RIVALRY, CityColony, CityState, Debate
from anthill_kernel.scenarios.city.town import START_HOUR

_BINS = 10


def city(colony: CityColony) -> api.CityView:
    work = colony.work
    town, settings = work.town, work.settings
    return api.CityView(
        colony_id=colony.state.id,
        status=colony.state.status,
        name=work.world.name,
        seed=settings.seed,
        tick=town.tick,
        ticks=settings.ticks,
        day=day_of(town.tick),
        hour=town.hour,
        tick_seconds=work.tick_seconds,
        lockstep=settings.lockstep,
        population=len(town.fear),
        mean_fear=town.mean_fear,
        tension=town.tension,
        treasury=town.treasury,
        closed=town.closed,
        crises=[crisis(work, crisis_id) for crisis_id in town.crises],
        policies=[api.PolicyInForce(**dict(order)) for order in town.orders],
        factions=work.factions,
    )


def day_of(tick: int) -> int:
    return 1 + (tick + START_HOUR * TICKS_PER_DAY // 24) // TICKS_PER_DAY


def crisis(work: CityState, crisis_id: str) -> api.CrisisView:
    found = work.crises[crisis_id]
    return api.CrisisView(**dict(found.began), **dict(found), severity_now=work.town.severities.get(crisis_id, 0))


def citizen_summary(work: CityState, key: str) -> api.CitizenSummary:
    born = work.world.citizens[key]
    return api.CitizenSummary(
        citizen_id=key,
        name=born.name,
        occupation=born.occupation,
        place=work.town.places[key],
        fear=work.town.fear[key],
        faction=next((number for number, faction in enumerate(work.factions) if key in faction), None),
    )


def citizen(work: CityState, history: CityHistory, key: str) -> api.CitizenView:
    summary, citizens = citizen_summary(work, key), work.world.citizens
    allies = [] if summary.faction is None else work.factions[summary.faction]

    def relationship(other: str) -> api.Relationship:
        given, returned = work.affinity(key, other), work.affinity(other, key)
        is_rival = max(given, returned) <= RIVALRY
        bond: Literal["ally", "rival"] | None = "rival" if is_rival else "ally" if other in allies else None
        return api.Relationship(
            citizen_id=other, name=citizens[other].name, affinity=given, returned=returned, bond=bond
        )

    known = {*work.affinities.get(key, {}), *(other for other, heard in work.affinities.items() if key in heard)}
    number = list(citizens).index(key)
    return api.CitizenView(
        **dict(citizens[key]) | dict(summary),
        memories=[api.CitizenMemory(**dict(memory)) for memory in reversed(work.memories[key])],
        relationships=sorted(map(relationship, known), key=lambda one: (-one.affinity, one.citizen_id)),
        fear_history=[fear[number] for fear in history.fear],
    )


def debate_summary(held: Debate) -> api.DebateSummary:
    return api.DebateSummary(**dict(held), score=held.scored.score if held.scored else None)


def debate(colony: CityColony, held: Debate) -> api.DebateView:
    session = colony.folds.governance.minutes.sessions.get(held.council_id)
    return api.DebateView(
        **dict(debate_summary(held)),
        facts=session.facts if session else [],
        options=session.actions if session else [],
        speeches=[api.DebateSpeech(**dict(speech)) for speech in (session.speeches if session else [])],
        fear=held.scored.fear if held.scored else [],
        fear_without=held.scored.fear_without if held.scored else [],
    )


def graph(work: CityState, most_edges: int) -> api.CityGraph:
    edges = [(source, *liking) for source, row in work.affinities.items() for liking in row.items()]
    strongest = nlargest(most_edges, edges, key=lambda edge: abs(edge[2]))
    return api.CityGraph(
        nodes=[citizen_summary(work, key) for key in work.world.citizens],
        edges=[api.Affinity(source=source, target=target, affinity=liking) for source, target, liking in strongest],
        total_edges=len(edges),
        factions=work.factions,
        rivalries=work.rivalries,
    )


def stats(work: CityState, history: CityHistory) -> api.CityStats:
    bins = Counter(min(_BINS - 1, int(fear * _BINS)) for fear in work.town.fear.values())
    return api.CityStats(
        tick=work.town.tick,
        fear=work.mean_fear,
        fear_histogram=[bins[number] for number in range(_BINS)],
        memories={key: len(memories) for key, memories in work.memories.items()},
        conversations=history.counts["citizen.spoke"],
        reflections=history.counts["citizen.reflected"],
        unusable_replies=history.unusable,
        crises=len(work.crises),
        debates=len(work.debates),
        verdicts=sum(held.policy is not None for held in work.debates.values()),
    )


def scorecard(work: CityState, institution: str) -> api.Scorecard:
    debates = [held for held in work.debates.values() if held.institution == institution]
    scores = [held.scored.score for held in debates if held.scored]
    return api.Scorecard(
        institution=institution,
        name=work.world.institutions[institution].name,
        debates=len(debates),
        adjourned=sum(held.status == "adjourned" for held in debates),
        verdicts=sum(held.policy is not None for held in debates),
        scored=len(scores),
        helped=sum(score > NEUTRAL for score in scores),
        harmed=sum(score < NEUTRAL for score in scores),
        mean_score=round(fmean(scores), 1) if scores else None,
        spent=sum(held.cost for held in debates),
    )


def export(colony: CityColony, history: CityHistory) -> api.CityExport:
    work = colony.work
    return api.CityExport(
        city=city(colony),
        world=work.world,
        stats=stats(work, history),
        citizens=[citizen(work, history, key) for key in work.world.citizens],
        crises=[crisis(work, crisis_id) for crisis_id in work.crises],
        debates=[debate(colony, held) for held in work.debates.values()],
        timeline=history.moments,
        track_record=[scorecard(work, key) for key in work.world.institutions],
    )
