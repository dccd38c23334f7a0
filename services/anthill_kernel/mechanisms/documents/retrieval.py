"""Finds the passages relevant to a task. The index holds only vectors, and is synced with the log at each lookup."""

import asyncio
from weakref import WeakValueDictionary

from anthill.base.text import clipped
from anthill.clients.memory import IndexClient
from anthill.contracts.attention.memory import MAX_TEXT
from anthill.contracts.kernel.documents import FoundPassage, Passage
from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.engine.colonies import AnyColony
from anthill_kernel.engine.prompts import render
from anthill_kernel.engine.services import Services
from anthill_kernel.mechanisms.documents import store
from anthill_kernel.mechanisms.memory.history import history_of
from anthill_kernel.state.core import Task

FLOOR = 0.2
"""The minimum cosine similarity with the task."""
MOST_SHOWN = 3
MOST_TOKENS = 750
"""For the passages in one prompt, and never more than a fifth of the window. Notes have an allowance of their own."""

_LOCKS = WeakValueDictionary[str, asyncio.Lock]()


def namespace_of(colony_id: str) -> str:
    return f"documents:{colony_id}"


async def query_for(colony: AnyColony, task: Task | None, services: Services) -> str:
    """With no task, or one that is to write the tests, the query is the goal alone."""
    goal = colony.state.request.task
    if task is None or not task.tests:
        return clipped(goal, MAX_TEXT)
    problem = (await history_of(colony, services)).problem(task.id).removesuffix(": NotImplementedError")
    step = task.title if task.planned else ""
    return clipped(f"{step} {' '.join(task.files[:3])} {problem} {clipped(goal, 300)}", MAX_TEXT)


async def search(index: IndexClient, colony: AnyColony, query: str) -> list[FoundPassage]:
    """All of the colony's passages, best first. Those that are not indexed yet are indexed first."""
    # One at a time: a lookup that began before an upload would take the new passages out of the index again.
    async with _LOCKS.setdefault(colony.state.id, asyncio.Lock()):
        documents = list(colony.folds.documents.held.values())
        passages = [passage for document in documents for passage in await store.passages(colony, document)]
        texts = [clipped(f"{passage.heading or ''} {passage.text}", MAX_TEXT) for passage in passages]
        [cosines] = await index.compare(namespace_of(colony.state.id), texts, query)
    ranked = sorted(zip((cosines.get(text, 0) for text in texts), passages, strict=True), key=lambda pair: -pair[0])
    model = colony.state.model
    room = min(MOST_TOKENS, model.window // 5) if model else MOST_TOKENS
    found, shown = [], list[Passage]()
    for place, (cosine, passage) in enumerate(ranked):
        if is_shown := place < MOST_SHOWN and cosine >= FLOOR and estimate_tokens(quoted([*shown, passage])) <= room:
            shown.append(passage)
        found.append(FoundPassage(**dict(passage), similarity=cosine, shown=is_shown))
    return found


def quoted(passages: list[Passage]) -> str:
    return render("prompts/documents.j2", passages=passages)
