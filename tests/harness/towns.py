"""Runs a city's rules on its state, without a kernel."""

from anthill.contracts.scenarios.city import CrisisRequest
from anthill.contracts.scenarios.world_file import load_world
from anthill.events import Event
from anthill.events.city import CityFounded, DebateOpened
from anthill_kernel.scenarios.city import crises, policies, talk
from anthill_kernel.scenarios.city.state import CityState
from anthill_kernel.scenarios.city.tick import tick

LARKFORD = load_world(None)


class Sim:
    def __init__(self, world=LARKFORD, seed=1, ticks=10_000):
        self.state, self.log, self.replays = CityState(), [], policies.Replays()
        self.record(CityFounded(world=world, seed=seed, ticks=ticks, tick_seconds=1, lockstep=True))

    def record(self, *payloads):
        for payload in payloads:
            self.log.append(Event(colony_id="town", seq=len(self.log) + 1, ts=0, cause=None, payload=payload))
            self.state.apply(self.log[-1])
        return self

    def run(self, ticks, stance=None):
        """Everyone who meets takes the stance, if there is one."""
        for _ in range(ticks):
            self.record(*tick(self.state, self.replays))
            for meeting in talk.meetings(self.state) if stance else []:
                self.record(talk.spoke(self.state, meeting, "Have you heard?", stance))
        return self

    def inject(self, key=None, **fields):
        return self.record(crises.inject(self.state, CrisisRequest(key=key, **fields)))

    def decide(self, policy):
        institution = next(key for key, each in self.state.world.institutions.items() if policy in each.policies)
        council_id = f"council-{len(self.state.debates) + 1}"
        self.record(DebateOpened(council_id=council_id, institution=institution, crisis_id="crisis-1"))
        return self.record(policies.enact(self.state, council_id, policy))

    def events(self, kind):
        return [event.payload for event in self.log if event.type == kind]
