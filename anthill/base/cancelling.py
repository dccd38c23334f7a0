"""Cancels asyncio tasks so that the cancellation cannot be lost.

asyncio delivers a cancellation once, and a library can swallow it. On Python 3.11 `asyncio.wait_for` does, if what it
waits for finishes at the same moment, and redis-py sends every command through that.
"""

import asyncio
from typing import Any

_AGAIN_SECONDS = 1
"""Long enough for a task that did receive the cancellation to clean up undisturbed."""


def cancel(task: asyncio.Future[Any]) -> None:
    """Cancel the task, and repeat that until it has ended."""
    if task.cancel():
        task.get_loop().call_later(_AGAIN_SECONDS, cancel, task)


def raise_if_cancelled() -> None:
    """Call it before a wait with no bound. A task group cancels its tasks only once, so `cancel` cannot reach them."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
