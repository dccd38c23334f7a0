"""Prepends the document passages most relevant to a task to every prompt, whichever code built it."""

from dataclasses import replace

from anthill.contracts.kernel.documents import FoundPassage, Passage
from anthill.contracts.turn.models import Message
from anthill.contracts.turn.turns import TurnSpec
from anthill.events import Payload
from anthill.events.colony import Ending
from anthill.events.documents import DocumentsMissed
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.mechanism import Mechanism
from anthill_kernel.engine.prompt_fit import with_messages
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.documents import retrieval
from anthill_kernel.mechanisms.memory.index_wait import IndexWait
from anthill_kernel.state.core import Task

_LOOKUP_SECONDS = 180
"""Time to index all that a colony may have. A service that does not answer is given up much sooner."""


class DocumentPrompting(Mechanism):
    def __init__(self, colony: AnyColony, services: Services) -> None:
        self._colony = colony
        self._services = services
        self._index = services.index
        self._fold = colony.folds.documents
        self._index_wait = IndexWait(colony, services.index, _LOOKUP_SECONDS, self._missed)
        self._best: dict[str, list[FoundPassage]] = {}
        """By task."""
        self._answers: dict[tuple[str, ...], list[FoundPassage]] = {}
        """Cached by the query and the documents at the time. Most attempts at a task have the same query."""

    async def prefetch(self, task: Task) -> None:
        async def best() -> list[FoundPassage]:
            query = await retrieval.query_for(self._colony, task, self._services)
            key = (query, *(one.document_id + one.body for one in self._fold.held.values()))
            if key not in self._answers:
                found = (await retrieval.search(self._index, self._colony, query))[: retrieval.MOST_SHOWN]
                self._answers[key] = [passage for passage in found if passage.similarity >= retrieval.FLOOR]
            return self._answers[key]

        self._best[task.id] = await self._index_wait.look_up(task, best) if self._fold.held else []

    def adjust(self, task: Task, ant_id: str, brief: Brief) -> Brief:
        """A passage is shown whole, or is listed as left out."""
        if not (best := self._best.get(task.id)):
            return brief
        spec, shown = brief.spec, list[Passage]()
        for passage in best:
            if passage.shown and (extended := _with_passages(brief.spec, [*shown, passage])):
                spec, shown = extended, [*shown, passage]
        return replace(
            brief,
            spec=spec,
            sources=(*brief.sources, *map(_source, shown)),
            left_out=(*brief.left_out, *(_source(passage) for passage in best if passage not in shown)),
        )

    async def conclude(self, ending: Ending) -> None:
        """An ended colony's index would only take up room. A search builds it again."""
        if self._fold.held:
            await self._index.discard(retrieval.namespace_of(self._colony.state.id))

    def _missed(self, detail: str) -> list[Payload]:
        return [] if self._fold.missed else [DocumentsMissed(detail=detail)]


def _with_passages(spec: TurnSpec, passages: list[Passage]) -> TurnSpec | None:
    messages = list(spec.messages)
    first = next(place for place, message in enumerate(messages) if message.role == "user")
    messages[first] = Message(role="user", content=retrieval.quoted(passages) + messages[first].content)
    return with_messages(spec, messages)


def _source(passage: Passage) -> str:
    return f"document:{passage.source}"
