"""Routes a model call: picks its tier, handles escalation and draft-then-refine, and retries and fails over."""

import asyncio
import logging
import time
import uuid
from dataclasses import replace

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import Caste
from anthill.contracts.turn.approvals import ApprovalNeeded, Ask
from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.terms import ADDRESS_CHANGED, is_private, not_allowed
from anthill_proxy.accounts import Ledger
from anthill_proxy.attempts import Answer, Attempts, Emit, ModelCall
from anthill_proxy.chat import Chat, text_of
from anthill_proxy.failures import MALFORMED_CALL, NO_TOOLS, Outage, RetryLater
from anthill_proxy.open_calls import OpenCalls
from anthill_proxy.providers.replies import as_chunks
from anthill_proxy.routing.backend import Backend
from anthill_proxy.routing.live_registry import LiveRegistry
from anthill_proxy.routing.models_file import TierEntry
from anthill_proxy.routing.registry import Place

_REFINE = "That was a draft. Correct whatever is wrong in it, and give the whole reply again, in the same form."
_BACK_OFF = wait_exponential(0.25, max=4)
_POLL_SECONDS = 0.1
_MAX_RETRY_AFTER = 900
_DENIED = "APPROVAL_DENIED"
_CANNOT_ESCALATE = ("OVER_BUDGET", "PRICE_UNKNOWN", _DENIED, NO_TOOLS)
_DOWN = ("MODEL_DOWN", "MODEL_UNREACHABLE", "MODEL_LOADING")

Faults = dict[tuple[str, Backend], AnthillError]
"""How a call last failed, for each model on each back end."""

logger = logging.getLogger(__name__)


class Gateway:
    def __init__(self, live_registry: LiveRegistry, attempts: Attempts, ledger: Ledger, max_wait: float) -> None:
        self._live_registry = live_registry
        self._attempts = attempts
        self._ledger = ledger
        self._max_wait = max_wait
        self.calls = OpenCalls()

    async def complete(self, chat: Chat, grant: Grant | None, step: str | None, emit: Emit | None) -> Answer:
        registry = self._live_registry.registry
        if grant is None:
            model_call = ModelCall(registry, chat, None, f"chatcmpl-{uuid.uuid4().hex}", emit=emit)
            return await self._by_tier(model_call, await registry.choose(chat.model or "balanced"))
        if chat.reply_limit is None or chat.choices != 1:
            raise AnthillError("A turn's call needs max_tokens and an n of 1.", "MODEL_REFUSED")
        model_call = ModelCall(registry, chat, grant, f"{grant.turn_id}:{step or uuid.uuid4().hex}")
        async with self.calls.step_lock(grant.colony_id, model_call.step):
            with self.calls.tracking(model_call.call, grant):
                answer = await self._by_caste(model_call, grant)
        # Only now, since until a reply is whole and recorded, a retry or a failover may replace it.
        if emit:
            for chunk in as_chunks(answer):
                await emit(chunk)
        return answer

    async def _by_caste(self, model_call: ModelCall, grant: Grant) -> Answer:
        registry = model_call.registry
        caste = registry.castes.get(grant.caste) or Caste()
        if grant.pinned:
            chosen = await registry.choose(grant.model or grant.tier or caste.tier, exactly=True)
            return await self._call_model(model_call, chosen.model)
        named = model_call.chat.model or grant.tier
        own = await registry.choose(grant.model or caste.tier, exactly=True)
        tier = await registry.choose(named) if named else own
        if tier != own:  # by a council's order
            try:
                return await self._by_tier(replace(model_call, escalated=True), tier)
            except AnthillError as error:
                if error.code != _DENIED:
                    raise
                _add_to_route(model_call, f"went back to {own.model}: {error}")
                tier = own
        should_escalate = not named and grant.failures >= caste.escalate_after
        higher = registry.tier(caste.escalate_to) if caste.escalate_to and should_escalate else tier
        if higher != tier and any(place.backend.enabled for place in registry.places[higher.model]):
            _add_to_route(model_call, f"escalated from {tier.model} to {higher.model}, after {grant.failures} attempts")
            try:
                return await self._by_tier(replace(model_call, why="escalation", escalated=True), higher)
            except AnthillError as error:
                if error.code not in _CANNOT_ESCALATE:
                    raise
                _add_to_route(model_call, f"went back to {tier.model}: {error}")
        return await self._by_tier(model_call, tier)

    async def _by_tier(self, model_call: ModelCall, tier: TierEntry) -> Answer:
        chat = model_call.chat
        # A tool call, or one of several choices, is no draft.
        if tier.refine_with is None or chat.choices > 1 or chat.body.get("tools") or model_call.is_agent:
            return await self._call_model(model_call, tier.model)
        draft = await self._call_model(replace(model_call, why="draft", emit=None), tier.model)
        text, prefill = text_of(draft["choices"][0]["message"].get("content")), chat.prefill or ""
        shown = [
            {"role": "assistant", "content": prefill + text.removeprefix(prefill)},
            {"role": "user", "content": _REFINE},
        ]
        refiner = model_call.registry.tier(tier.refine_with).model
        _add_to_route(model_call, f"drafted by {tier.model}, refined by {refiner}")
        second = replace(model_call, chat=chat.followed_by(shown), step=f"{model_call.step}:refined", why="refinement")
        try:
            return await self._call_model(second, refiner)
        except AnthillError as error:
            if model_call.emit or isinstance(error, ApprovalNeeded) or error.code == ADDRESS_CHANGED:
                raise  # after the wait, the draft is replayed
            _add_to_route(model_call, f"the draft stands: {error}")
            return draft | {"route": model_call.route}

    async def _call_model(self, model_call: ModelCall, model: str) -> Answer:
        """A repeated call gets the reply that the ledger recorded for it."""
        if model_call.grant and (
            recorded := await self._ledger.recorded_reply(model_call.grant.colony_id, model_call.step)
        ):
            return recorded
        faults: Faults = {}
        try:
            return await self._try_each(model_call, model, faults)
        except Outage as outage:
            return await self._retry(model_call, model, faults, outage)
        finally:  # only after the retries, so that a brief failure opens no breaker
            for backend in {backend for (_, backend), fault in faults.items() if fault.code in _DOWN}:
                backend.breaker.failed()

    async def _retry(self, model_call: ModelCall, model: str, faults: Faults, first: Outage) -> Answer:
        def pause(state: RetryCallState) -> float:
            soonest = min(backend.not_before for (_, backend), fault in faults.items() if isinstance(fault, Outage))
            return max(_BACK_OFF(state), soonest - time.monotonic())

        # `max_wait` counts only the sleeps: a call that ran for minutes before it failed still gets its retries. The
        # first try is made outside tenacity, which is slow to set up, so here its error is only raised again.
        async for attempt in AsyncRetrying(
            retry=retry_if_exception(lambda error: isinstance(error, Outage) and not model_call.emitted),
            wait=pause,
            stop=lambda state: state.idle_for >= self._max_wait or state.upcoming_sleep > max(self._max_wait, 4),
            reraise=True,
        ):
            with attempt:
                if attempt.retry_state.attempt_number == 1:
                    raise first
                return await self._try_each(model_call, model, faults)
        raise first

    async def _try_each(self, model_call: ModelCall, model: str, faults: Faults) -> Answer:
        """Raises an `Outage` if any back end is worth another try."""
        places = await self._available_places(model_call, model)
        for place in places:
            backend, key = place.backend, (place.model, place.backend)
            if (before := faults.get(key)) and not isinstance(before, Outage | RetryLater):
                continue
            if (wait := backend.not_before - time.monotonic()) > 0:
                faults[key] = before or _retry_after_outage(backend, wait)
                continue
            if denial := _check_approval(model_call, model, place, faults):
                faults[key] = denial
                continue
            why = "retry" if before else model_call.why
            if not before and (faults or place.model != model):
                why, cause = "failover", next(reversed(faults.values()), "its circuit breaker is open")
                _add_to_route(model_call, f"failed over to {place.model} on {backend.name}: {cause}")
            try:
                answer = await self._attempts.make(model_call, place, why)
            except AnthillError as fault:  # a back end that the budget cannot afford is skipped too
                faults[key] = fault
                if isinstance(fault, Outage):
                    pause = min(fault.retry_after or 0, _MAX_RETRY_AFTER)
                    backend.not_before = max(backend.not_before, time.monotonic() + pause)
                    backend.forget_info()
                if model_call.emitted or fault.code == MALFORMED_CALL or _is_bad_request(fault):
                    raise
            else:
                for recovered in [failed for failed in faults if failed[1] is backend]:
                    del faults[recovered]
                backend.breaker.succeeded()
                return answer
        raise next((fault for fault in faults.values() if isinstance(fault, Outage)), next(iter(faults.values())))

    async def _available_places(self, model_call: ModelCall, model: str) -> list[Place]:
        """The places whose breaker is not open. If there are none, an ant waits, and the operator gets Retry-After."""
        registry = model_call.registry
        chain = registry.chain(model, pinned=bool(model_call.grant and model_call.grant.pinned))
        while True:
            places = [place for name in chain for place in registry.ranked(name, model_call.chat)]
            if not places:
                raise registry.only_paid_error(model)
            if model_call.grant:
                _require_allowed(model_call.grant, places)
            if available := [place for place in places if place.backend.breaker.state != "open"]:
                return available
            if model_call.grant is None:
                breaker = min((place.backend.breaker for place in places), key=lambda breaker: breaker.seconds_left)
                cause = f"The model server has failed {breaker.failures} calls in a row; `anthill diag` says more."
                raise RetryLater(cause, "BREAKER_OPEN", 503, breaker.seconds_left)
            await asyncio.sleep(_POLL_SECONDS)


def _require_allowed(grant: Grant, places: list[Place]) -> None:
    servers = [place.backend.identity for place in places]
    if new := [one for one in not_allowed(servers, grant.servers) if grant.servers or not is_private(one.address)]:
        raise AnthillError(
            f"Colony {grant.colony_id} may not use the server at {new[0].address}.", ADDRESS_CHANGED, 403
        )


def _check_approval(model_call: ModelCall, model: str, place: Place, faults: Faults) -> AnthillError | None:
    """Escalation or failover to a paid back end needs approval. Returns an error, to skip it, if that was denied."""
    grant, backend = model_call.grant, place.backend
    if grant is None or "cloud_escalation" not in grant.clearance.gated or not backend.server.paid:
        return None
    is_failover = (
        place.model != model
        or next(iter(faults), (model, backend)) != (model, backend)
        or any(other.backend.breaker.state == "open" for other in model_call.registry.places[model])
    )
    if not (is_failover or model_call.escalated):
        return None
    by = "escalation" if model_call.escalated else "failover"
    ask = Ask(
        action="cloud_escalation",
        tool=place.model,
        arguments={"backend": backend.name, "by": by, "call": model_call.step},
    )
    if ask.permit in grant.clearance.permits:
        return None
    if not grant.clearance.unpaid:
        raise ApprovalNeeded(ask)
    return AnthillError(f"The call to the paid back end {backend.name} was not approved.", _DENIED, 403)


def _is_bad_request(fault: AnthillError) -> bool:
    """Whether the request itself is at fault: another back end would refuse it too, and may charge for that."""
    return fault.code == "OVERFLOW" or (fault.code == "MODEL_REFUSED" and fault.status in (400, 413, 422))


def _retry_after_outage(backend: Backend, seconds: float) -> Outage:
    return Outage(f"{backend.server.label} asked for a pause.", "Try again later.", "RATE_LIMITED", 429, seconds)


def _add_to_route(model_call: ModelCall, step: str) -> None:
    model_call.route.append(step)
    logger.info("%s: %s", model_call.step, step)
