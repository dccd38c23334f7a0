"""Makes one request to one back end: fits it to the window, waits for admission, reserves, sends and settles."""

import asyncio
import hashlib
import math
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from anthill.contracts.turn.grants import Grant
from anthill.contracts.turn.terms import StackCaps
from anthill_proxy.accounts import MIN_REPLY_TOKENS, OPERATOR, Account, Call, Ledger, Reservation
from anthill_proxy.chat import Chat
from anthill_proxy.failures import MALFORMED_CALL, Overflow, ReplyLimitTooHigh, RetryLater, ServerFault
from anthill_proxy.meter import Meter
from anthill_proxy.open_calls import OpenCall, Request
from anthill_proxy.prompt_size import ConversationSize, LastPrompt, PromptSize
from anthill_proxy.providers.dialect import Thinking
from anthill_proxy.providers.faults import FORMAT_ERRORS
from anthill_proxy.providers.server import ServerInfo
from anthill_proxy.routing.registry import Place, Registry
from anthill_proxy.usage import UsageLog

Answer = dict[str, Any]
Emit = Callable[[Answer], Awaitable[None]]

_OPEN_ENDED_TOKENS = 4096  # for a reply with no limit of its own
_THINKING_TOKENS = 4096
_SHORTER = "shorter reply"


@dataclass
class ModelCall:
    """What a caller asked for, and how it has gone so far."""

    registry: Registry
    chat: Chat
    grant: Grant | None
    step: str
    why: str = "first choice"
    escalated: bool = False
    """Whether the call goes to another tier than its caste's."""
    emit: Emit | None = None
    """Takes the chunks as they come, for an operator's call that streams."""
    emitted: bool = False
    route: list[str] = field(default_factory=list)
    """Each failover, escalation and refinement, in words."""
    call: OpenCall = field(default_factory=OpenCall)

    @property
    def accounts(self) -> list[Account]:
        budgets = [budget for budget in (self.grant, self.grant.parent) if budget] if self.grant else []
        cents = [budget.max_usd_cents for budget in budgets]
        return [
            Account(budget.colony_id, budget.max_total_tokens, None if cap is None else cap / 100)
            for budget, cap in zip(budgets, cents, strict=True)
        ] or [OPERATOR]

    @property
    def is_agent(self) -> bool:
        """Whether it is a turn's call that may be answered with tool calls, native or written as text."""
        return bool(self.grant and (self.grant.conversation or self.chat.body.get("tools")))

    @property
    def caps(self) -> StackCaps | None:
        return self.grant.caps if self.grant else None


class Attempts:
    def __init__(self, ledger: Ledger, usage: UsageLog, reply_ceiling: int | None) -> None:
        self._ledger = ledger
        self._usage = usage
        self._reply_ceiling = reply_ceiling

    async def make(self, model_call: ModelCall, place: Place, why: str) -> Answer:
        backend, chat = place.backend, model_call.chat
        server_info = await backend.discover(place.served_as)
        if model_call.grant and chat.prefill is not None and not backend.supports_prefill(server_info):
            chat = chat.followed_by([], keep_prefill=False)  # the prefill was meant for another back end
        size = await self._size(model_call.grant, chat, f"{place.name_in(server_info)}@{backend.name}")
        if model_call.is_agent:  # it asks for all the room in the window, thinking included
            limits = [chat.reply_limit, server_info.max_reply, backend.max_replies.get(place.model)]
        else:
            limits = [_limit_with_thinking(model_call, place, server_info, chat, size)]
        limit = min(filter(None, (*limits, self._reply_ceiling)), default=None)
        if server_info.cuts_silently:
            limit = await _max_reply_in_window(place, server_info, size, limit)
        try:
            return await self._send(model_call, place, server_info, chat, size, limit, why)
        except ReplyLimitTooHigh as refusal:
            if why == _SHORTER or refusal.max_reply >= (limit or 0):
                raise
            backend.max_replies[place.model] = refusal.max_reply
            return await self.make(model_call, place, _SHORTER)
        except Overflow as overflow:
            backend.forget_info()
            estimate = size.ample if model_call.is_agent and not overflow.prompt_tokens else size.likely
            room = (overflow.window or 0) - max(overflow.prompt_tokens or 0, estimate)
            if model_call.emitted or not MIN_REPLY_TOKENS <= room < (limit or _OPEN_ENDED_TOKENS):
                raise
        # Some servers count the reply's limit against the window, so the prompt fits beside a shorter reply.
        return await self._send(model_call, place, server_info, chat, size, room, _SHORTER)

    async def _size(self, grant: Grant | None, chat: Chat, served_by: str) -> PromptSize:
        if not (grant and grant.conversation):
            return PromptSize(chat)
        last = await self._ledger.last_prompt(grant.colony_id, grant.conversation)
        return ConversationSize(chat, LastPrompt.model_validate_json(last or "{}"), served_by)

    async def _send(
        self,
        model_call: ModelCall,
        place: Place,
        server_info: ServerInfo,
        chat: Chat,
        size: PromptSize,
        limit: int | None,
        why: str,
    ) -> Answer:
        backend, grant, accounts = place.backend, model_call.grant, model_call.accounts
        body = chat.body | {"model": place.name_in(server_info)}
        conversation, quirks = grant.conversation if grant else None, backend.server.quirks(body["model"])
        if grant and conversation and (name := quirks.conversation_field):
            body[name] = hashlib.sha256(f"{grant.colony_id}:{conversation}".encode()).hexdigest()[:32]
        is_capped = self._ledger.is_capped(accounts, model_call.caps)
        exact = (
            await backend.server.count(body, thinking=_thinking_mode(model_call, place, chat))
            if (is_capped or backend.admission.pool) and not size.is_reported
            else None
        )
        reply = limit or min(_OPEN_ENDED_TOKENS, server_info.window or _OPEN_ENDED_TOKENS)
        in_flight = (exact or size.likely) + reply * chat.choices if backend.admission.counts_tokens else 0
        if grant is None and (delay := backend.admission.delay(in_flight)):
            cause = (
                f"The rate limit of {backend.server.url} (OPENAI_RATE_LIMIT_RPM, _TPM or the models file) is used up."
            )
            raise RetryLater(cause, "RATE_LIMITED", 429, delay)
        call = Call(
            grant.colony_id if grant else None,
            grant.turn_id if grant else None,
            grant.caste if grant else None,
            body["model"],
            place.price(server_info),
            conversation,
        )
        prompt = math.ceil((exact or size.most) * (quirks.cache_surcharge if body.get("tools") else 1))
        async with (
            backend.admission.enter(accounts[-1].name, in_flight),
            self._ledger.reserve(accounts, call, model_call.step, prompt, reply, chat.choices, model_call.caps) as held,
        ):
            if not backend.enabled:  # it was switched off while this call waited
                raise model_call.registry.only_paid_error(place.model)
            if limit or is_capped:
                body["max_tokens"] = held.reply_tokens
            with self._usage.recording(grant, body["model"], backend.name, why, held):
                answer = await _read_reply(model_call, place, body, chat, size, exact, held)
            if grant:
                held.reply = answer = answer | {"route": model_call.route}
            return answer


async def _read_reply(
    model_call: ModelCall,
    place: Place,
    body: Answer,
    chat: Chat,
    size: PromptSize,
    exact: int | None,
    held: Reservation,
) -> Answer:
    """An ant's call is streamed, so that if it is cancelled it is charged for what was written and no more."""
    meter, answer, stream = Meter(), Answer(), bool(model_call.grant or model_call.emit)
    server, key, thinking = place.backend.server, place.backend.key(), _thinking_mode(model_call, place, chat)
    model_call.call.request = Request(meter, chat.prefill or "", key, model_call.is_agent)

    def charge_unfinished() -> None:
        meter.charge(held, size, exact)
        if held.estimated and (server.paid or not stream):  # its thinking, or all of its reply, is hidden from us
            held.written = held.most_written

    try:
        async with aclosing(
            server.complete(body, stream=stream, thinking=thinking, agent=model_call.is_agent)
        ) as parts:
            async for answer in parts:
                try:
                    meter.see(answer, keep=bool(model_call.grant))
                except FORMAT_ERRORS as error:
                    held.charge_all()
                    raise server.faults.explain(error) from None
                if model_call.emit:
                    model_call.emitted = True
                    await model_call.emit(answer)
                elif stream and meter.is_too_long:
                    meter.finish_reason = "length"
                    break
    except ServerFault as fault:
        if fault.code == MALFORMED_CALL:
            charge_unfinished()
        elif fault.began:
            held.charge_all()  # the server may have gone on generating, and will bill for that
        raise
    except asyncio.CancelledError:
        charge_unfinished()
        raise
    finally:
        model_call.call.request = None
    meter.charge(held, size, exact)
    held.last_prompt = size.for_next_call(meter.prompt_tokens or exact or 0)
    if not model_call.grant:
        return answer
    if not exact and size.seems_cut(held.prompt):
        counts = f"{held.prompt:,} tokens of a prompt of about {size.likely:,}"
        model_call.route.append(f"{place.model} counted only {counts}: it may have cut it, so check its window")
    if not (model_call.grant.pinned or model_call.is_agent) and meter.was_cut_in_thought(held.written):
        _note_thinking(model_call, place)
    return meter.assembled(model_call.step, body["model"], key)


def _note_thinking(model_call: ModelCall, place: Place) -> None:
    is_known = place.entry.thinking or place.model in place.backend.thinking_models
    place.backend.thinking_models.add(place.model)
    remedy = "it needs a larger window or budget, or its thinking off" if is_known else "its next calls get more"
    model_call.route.append(f"{place.model} ran out of reply tokens by thinking: {remedy}")


def _thinking_mode(model_call: ModelCall, place: Place, chat: Chat) -> Thinking:
    """Thinking spends a quick turn's few reply tokens, and llama.cpp will not continue a reply while it is on."""
    if model_call.grant and (effort := model_call.grant.reasoning):
        return False if effort == "none" or chat.prefill is not None else effort
    thinks = model_call.is_agent if place.entry.thinking is None else place.entry.thinking
    return model_call.grant is None or (thinks and chat.prefill is None)


def _limit_with_thinking(
    model_call: ModelCall, place: Place, server_info: ServerInfo, chat: Chat, size: PromptSize
) -> int | None:
    """An ant's limit is for its answer, so a thinking model gets more. A pinned call is a measurement, and does not."""
    limit, thinks = chat.reply_limit, place.entry.thinking or place.model in place.backend.thinking_models
    if not (limit and thinks and model_call.grant) or model_call.grant.pinned or chat.prefill is not None:
        return limit
    room = place.backend.describe("", server_info).window - size.ample
    return max(limit, min(limit + _THINKING_TOKENS, room))


async def _max_reply_in_window(place: Place, server_info: ServerInfo, size: PromptSize, limit: int | None) -> int:
    """The reply limit for a server that silently drops the start of a prompt that does not fit its window."""
    backend, prompt = place.backend, size.ample
    if backend.describe("", server_info).window - prompt < MIN_REPLY_TOKENS:  # the model may have loaded since
        server_info = await backend.discover(place.served_as, refresh=True)
    window = backend.describe("", server_info).window
    if window - prompt < MIN_REPLY_TOKENS:
        cause = f"The prompt, of about {prompt:,} tokens, does not fit the window of {window:,}, and would be cut."
        raise ServerFault(cause, "Shorten it, or serve the model with a larger window and load it.", "OVERFLOW", 400)
    return min(window - prompt, limit or window)
