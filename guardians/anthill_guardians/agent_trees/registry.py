"""Finds each conversation's tree, lets one request at a time use it, and limits how many trees are on disk."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from anthill.base.errors import AnthillError, Refusal
from anthill.contracts.turn.grants import Grant
from anthill_guardians.agent_trees.tree import AgentTree, Stopped
from anthill_guardians.sandbox.sandbox import remove
from anthill_guardians.workspace import Workspace, WorkspaceContext

T = TypeVar("T")
MAX_TREES = 64


@dataclass
class _Conversation:
    tree: AgentTree
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    requests: set[asyncio.Event] = field(default_factory=set)
    """For each request that waits or runs, the event that stops it."""

    def stop_requests(self) -> None:
        for stop in self.requests:
            stop.set()


class AgentTrees:
    def __init__(self, context: WorkspaceContext) -> None:
        self._context = context
        self._conversations: dict[tuple[str, str], _Conversation] = {}
        """The least recently used is first."""
        self._tasks: set[asyncio.Task[object]] = set()

    async def use(
        self, grant: Grant, epoch: int, commit: str, work: Callable[[AgentTree, asyncio.Event], Awaitable[T]]
    ) -> T:
        """Calls `work` with the tree at `commit`, and an event that is set if the request must stop."""
        conversation, stop = self._find(grant), asyncio.Event()
        if epoch < conversation.tree.epoch:
            raise _fenced()
        if epoch > conversation.tree.epoch:
            conversation.tree.epoch = epoch
            conversation.stop_requests()

        async def in_turn() -> T:
            try:
                async with conversation.lock:
                    if stop.is_set():
                        raise Stopped
                    if not conversation.tree.is_on_disk:
                        await self._make_room()
                    await conversation.tree.bring_to(commit)
                    return await work(conversation.tree, stop)
            except Stopped:
                raise _fenced() from None
            finally:
                conversation.requests.remove(stop)

        conversation.requests.add(stop)
        # Never cancelled: a thread or a git that outlived its request would go on writing under the next one.
        self._tasks.add(task := asyncio.create_task(in_turn()))
        task.add_done_callback(self._forget)
        try:
            return await asyncio.shield(task)
        finally:
            stop.set()

    async def drop(self, colony_id: str) -> None:
        """Kills the commands of a colony's ants, and removes their trees. Their commits stay."""
        dropped = {key: one for key, one in self._conversations.items() if key[0] == colony_id}
        for key, conversation in dropped.items():
            while conversation.requests or conversation.tree.is_on_disk or conversation.lock.locked():
                conversation.stop_requests()
                await asyncio.sleep(0)  # a request that has yet to start must reach the lock first
                async with conversation.lock:
                    await conversation.tree.remove()
            self._conversations.pop(key, None)
        if (records := self._context.folder / colony_id / "trees").exists():
            await remove(records)

    def _find(self, grant: Grant) -> _Conversation:
        if grant.conversation is None:
            raise Refusal("only an agent's turn has a tree")
        key = grant.colony_id, grant.conversation
        if (conversation := self._conversations.pop(key, None)) is None:
            # The same after a restart, since the ant may have seen the tree's absolute path.
            name = hashlib.sha256(" ".join(key).encode()).hexdigest()[:16]
            records = self._context.folder / grant.colony_id / "trees" / name
            conversation = _Conversation(AgentTree(self._context, Workspace(self._context, grant.colony_id), records))
        self._conversations[key] = conversation
        return conversation

    async def _make_room(self) -> None:
        """Removes the idle trees that were used longest ago. Each is rebuilt if its ant comes back."""
        held = [one for one in self._conversations.values() if one.tree.is_on_disk or one.requests]
        for conversation in [one for one in held if not one.requests][: max(0, len(held) - MAX_TREES)]:
            if not conversation.requests:
                async with conversation.lock:
                    await conversation.tree.remove()

    def _forget(self, task: asyncio.Task[object]) -> None:
        self._tasks.remove(task)
        if not task.cancelled():
            task.exception()  # its caller may have hung up


def _fenced() -> AnthillError:
    return AnthillError("A later delivery of this turn has its tree, or its colony has ended.", "FENCED", 409)
