"""The temporal knowledge graph: facts, each valid from one event to another. None is ever deleted."""

from collections.abc import Iterable

from anthill.contracts.attention.memory import Fact, Predicate
from anthill.events import Event


class Graph:
    def __init__(self) -> None:
        self.facts: list[Fact] = []
        self._holding: dict[Predicate, dict[str, dict[str, int]]] = {}
        """The index in `facts` of each fact that still holds, by predicate, subject and object."""

    def subjects(self, predicate: Predicate) -> list[str]:
        return list(self._holding.get(predicate, {}))

    def objects(self, subject: str, predicate: Predicate) -> list[str]:
        return list(self._holding.get(predicate, {}).get(subject, {}))

    def state(self, subject: str, predicate: Predicate, objects: Iterable[str], event: Event, round_num: int) -> None:
        """From `event` on, these are all the objects that `subject` has for `predicate`."""
        subjects = self._holding.setdefault(predicate, {})
        before, now = subjects.pop(subject, {}), {}
        for object_ in dict.fromkeys(objects):
            now[object_] = before.pop(object_, len(self.facts))
            if now[object_] == len(self.facts):
                self.facts.append(
                    Fact(
                        subject=subject,
                        predicate=predicate,
                        object_=object_,
                        round_num=round_num,
                        timestamp=event.ts,
                        valid_from=event.seq,
                    )
                )
        for place in before.values():
            self.facts[place] = self.facts[place].model_copy(update={"valid_to": event.seq})
        if now:
            subjects[subject] = now

    def find(self, subject: str | None, predicate: Predicate | None, at: int | None) -> list[Fact]:
        """With `at`, only what held just after that event."""
        return [
            fact
            for fact in self.facts
            if subject in (None, fact.subject)
            and predicate in (None, fact.predicate)
            and (at is None or (fact.valid_from <= at and (fact.valid_to is None or at < fact.valid_to)))
        ]
