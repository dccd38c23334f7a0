"""Remembers what earlier events said about an id, so that later sentences can name it."""

from anthill.contracts.scenarios.worlds import World
from anthill.events import Event, build, city


class Names:
    def __init__(self) -> None:
        self.world: World | None = None
        self.by_id: dict[str, str] = {}
        """Of candidates, crises and a city's councils."""

    def apply(self, event: Event) -> None:
        match event.payload:
            case build.CandidateSubmitted(candidate_id=key, task_id=task_id):
                self.by_id[key] = f"{key} for {task_id}"
            case city.CityFounded(world=world):
                self.world = world
            case city.CrisisBegan(crisis_id=key, name=name):
                self.by_id[key] = name
            case city.DebateOpened(council_id=key, institution=institution) if self.world:
                self.by_id[key] = self.world.institutions[institution].name

    def of(self, key: str) -> str:
        return self.by_id.get(key, key)

    def of_ant(self, ant_id: str) -> str:
        citizen = self.world.citizens.get(ant_id) if self.world else None
        return citizen.name if citizen else ant_id
