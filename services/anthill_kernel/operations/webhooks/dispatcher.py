"""Sends each webhook delivery when it is due. It sleeps until then, or until a colony has an event to report."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from anthill.base.cancelling import raise_if_cancelled
from anthill.contracts.kernel.webhooks import Delivery, Letter, Receipt
from anthill.events import Event
from anthill_kernel.engine.colonies import AnyColony, Colonies
from anthill_kernel.operations.webhooks import retries
from anthill_kernel.operations.webhooks.outbox import Outbox, is_news
from anthill_kernel.operations.webhooks.signing import Signer

logger = logging.getLogger(__name__)
T = TypeVar("T")
_AT_ONCE = 8
"""Concurrent posts of one owner to one destination (a lane), so that a slow receiver delays no other."""
_PAUSE_SECONDS = 5
_HEADERS = {"content-type": "application/json", "user-agent": "anthill-webhooks"}


class Dispatcher:
    def __init__(
        self, colonies: Colonies, outbox: Outbox, signer: Signer, post: Callable[[Letter], Awaitable[Receipt]]
    ) -> None:
        self.outbox = outbox
        self.signer = signer
        self._colonies = colonies
        self._post = post
        self._unread = set[str]()
        self._under_way: dict[str, tuple[str | None, str]] = {}
        """The lane of each delivery that is being sent."""
        self._wake = asyncio.Event()

    def notice(self, colony: AnyColony, event: Event) -> None:
        if colony.state.request.webhook_url and is_news(event):
            self._unread.add(event.colony_id)
            self._wake.set()

    async def resend(self, delivery_id: str) -> Delivery | None:
        delivery = await self.outbox.change(delivery_id, partial(retries.renewed, now=time.time()))
        self._wake.set()
        return delivery

    async def run(self) -> None:
        self._unread.update(await _retry_forever(self._colonies.ids))  # a crash may have left unsent events in any log
        async with asyncio.TaskGroup() as senders:
            while True:
                raise_if_cancelled()
                self._wake.clear()
                await self._collect()
                wait = self._send_due(await _retry_forever(self.outbox.deliveries), senders)
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        await self._wake.wait()

    async def _collect(self) -> None:
        unread, self._unread = self._unread, set()
        for colony_id in unread:
            try:
                await self.outbox.collect(colony_id)
            except Exception:
                logger.exception("The news of colony %s will be read again", colony_id)
                self._unread.add(colony_id)

    def _send_due(self, deliveries: list[Delivery], senders: asyncio.TaskGroup) -> float | None:
        """Returns the seconds until there is more to do."""
        now, busy = time.time(), Counter(self._under_way.values())
        waits: list[float] = [_PAUSE_SECONDS] if self._unread else []
        for delivery in deliveries:
            if delivery.next_attempt_at is None or delivery.delivery_id in self._under_way:
                continue
            if delivery.next_attempt_at > now:
                waits.append(delivery.next_attempt_at - now)
            elif busy[lane := (delivery.body.client_id, delivery.destination)] < _AT_ONCE:
                busy[lane] += 1
                self._under_way[delivery.delivery_id] = lane
                senders.create_task(self._attempt(delivery))
        return min(waits, default=None)

    async def _attempt(self, delivery: Delivery) -> None:
        started = time.time()
        receipt = await _retry_forever(partial(self._send, delivery))
        outcome = partial(retries.attempted, receipt=receipt, started=started, now=time.time())
        await _retry_forever(partial(self.outbox.change, delivery.delivery_id, outcome))
        del self._under_way[delivery.delivery_id]
        self._wake.set()

    async def _send(self, delivery: Delivery) -> Receipt:
        if not (url := await self._colonies.webhook_url(delivery.colony_id)):
            return Receipt(error="The colony no longer has a webhook.", refused=True)
        body = delivery.body.model_dump_json()
        signed = await self.signer.headers(delivery.body.client_id, delivery.delivery_id, int(time.time()), body)
        return await self._post(Letter(url=url, headers=_HEADERS | signed, body=body))


async def _retry_forever(step: Callable[[], Awaitable[T]]) -> T:
    """Retry until it succeeds, as when Redis's disk is full. Webhooks must never take the kernel down."""
    while True:
        try:
            return await step()
        except Exception:
            logger.exception("Webhooks wait for %d s", _PAUSE_SECONDS)
            raise_if_cancelled()
            await asyncio.sleep(_PAUSE_SECONDS)
