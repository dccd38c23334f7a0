"""Reserves, settles and reads each account's spend. ledger.lua has the arithmetic, which must be atomic."""

import asyncio
import json
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import orjson
from redis.asyncio import Redis

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.costs import CostBreakdown, Entry, Total
from anthill.contracts.turn.models import Spend, TurnSpend, dollars
from anthill.contracts.turn.terms import StackCaps
from anthill_proxy.accounts.ledger_writer import LedgerWriter
from anthill_proxy.accounts.terms import NANO, Account, Call, Reservation

MIN_REPLY_TOKENS = 48
_MIN_AGENT_REPLY_TOKENS = 1024  # a tool call that is cut off does nothing
OPERATOR = Account("@operator")
_STACK, _DAY = "@stack", "@day:"
_LEASE_SECONDS = 6
_POLL_SECONDS = 0.1  # to notice budget that another proxy frees
_Cap = TypeVar("_Cap", int, float)


class Ledger:
    def __init__(self, redis: Redis, settings: Settings, *, lease_seconds: int = _LEASE_SECONDS) -> None:
        self._redis = redis
        self._writer = LedgerWriter(redis, lease_seconds)
        self._lease_seconds = lease_seconds
        self.caps = StackCaps(
            day_tokens=settings.anthill_day_max_tokens,
            day_usd=settings.anthill_day_max_usd,
            stack_tokens=settings.anthill_stack_max_tokens,
            stack_usd=settings.anthill_stack_max_usd,
        )
        self._queues = WeakValueDictionary[str, asyncio.Lock]()
        """A queue for each account that calls are waiting on. Only the first call in a queue asks Redis."""
        self._settled = asyncio.Event()
        self._unsaved_replies: dict[str, str] = {}
        """Replies that Redis does not have yet."""

    def is_capped(self, accounts: Sequence[Account], kept: StackCaps | None = None) -> bool:
        return any(
            account.tokens is not None or account.usd is not None
            for account in self._with_stack_accounts(accounts, kept)
        )

    async def recorded_reply(self, account: str, step: str) -> dict[str, Any] | None:
        key = _reply_key(account, step)
        reply = self._unsaved_replies.get(key) or await self._redis.get(key)
        return json.loads(reply) if reply else None

    async def last_prompt(self, account: str, conversation: str) -> str | bytes | None:
        """The `Reservation.last_prompt` of its latest reply."""
        return await self._redis.get(_conversation_key(account, conversation, "prompt"))

    @asynccontextmanager
    async def reserve(
        self,
        accounts: Sequence[Account],
        call: Call,
        step: str,
        prompt: int,
        reply: int,
        choices: int = 1,
        kept: StackCaps | None = None,
    ) -> AsyncIterator[Reservation]:
        """Reserves in all of `accounts`, the day's and the stack's, or in none.

        A reply is recorded under the first account. `kept` are the caps of the stack that created the colony.
        """
        lease, price = secrets.token_hex(12), call.price
        if price is None:
            _refuse_money_caps(self._with_stack_accounts(accounts, kept), call.model)
        lines = {call.colony or OPERATOR.name: _field_prefix(call, call.turn), _STACK: _field_prefix(call, None)}
        if call.turn:  # also stored separately, so that reading one turn's sums does not read the whole colony's
            lines[f"{call.colony}:{call.turn}"] = ""
        request = {
            "step": "reserve",
            "call": lease,
            "least": min(reply, _MIN_AGENT_REPLY_TOKENS if call.conversation else MIN_REPLY_TOKENS),
            "most": reply,
            # The prompt's share, and that of each token of the reply.
            "tokens": (prompt, choices),
            "nano": (price.nano(prompt, 0), price.nano(0, choices)) if price else False,
            "lines": lines,
        }
        held = Reservation(price, prompt, await self._reserve_or_wait(accounts, kept, request), choices)
        self._writer.leases.add(lease)
        settle = partial(self._settle, lease, held, accounts[0].name, step, call.conversation)
        try:
            yield held
        except BaseException:  # the proxy may be stopping
            await settle(urgent=True)
            raise
        # The worst case stays reserved until Redis has this, and is charged if it never does. So most callers need not
        # wait. An agent does, since its worst case is large. If Redis fails, it still gets the reply that it paid for.
        settled = settle(urgent=bool(call.conversation))
        if call.conversation:
            await asyncio.wait([settled])

    async def spend(self, account: str, *, settled: bool) -> Spend:
        """With `settled`, first wait a lease's time for calls that are being cancelled, or whose proxy died."""
        deadline = time.monotonic() + self._lease_seconds + 1
        while True:
            sums = await self._read(f"anthill:spend:{account}")
            if not (settled and sums.get("held_calls") and time.monotonic() < deadline):
                return _spend(sums)
            await self._next_settlement()

    async def turn_spend(self, colony: str, turn: str) -> TurnSpend:
        whole, own = await asyncio.gather(
            self._read(f"anthill:spend:{colony}"), self._read(f"anthill:costs:{colony}:{turn}")
        )
        return TurnSpend(colony=_spend(whole), turn=_spend(own))

    async def breakdown(self, colonies: Sequence[str]) -> CostBreakdown:
        day, stack = self._with_stack_accounts([])
        return CostBreakdown(
            date=day.name.removeprefix(_DAY),
            day=await self._total(day),
            stack=await self._total(stack),
            operator=await self.spend(OPERATOR.name, settled=False),
            entries=await self._entries(_STACK),
            colonies={colony: await self._entries(colony) for colony in colonies},
        )

    async def forget(self, colony: str) -> None:
        """Deletes a colony's account, breakdown and recorded replies. The day and stack totals keep its spend."""
        await self.spend(colony, settled=True)
        if (await self._read(f"anthill:spend:{colony}")).get("held_calls"):
            raise AnthillError(f"Colony {colony} still has a call open.", "INVALID_TRANSITION", 409)
        keys = [f"anthill:spend:{colony}", f"anthill:costs:{colony}"]
        for pattern in (f"anthill:costs:{colony}:*", _reply_key(colony, "*")):
            keys += [key async for key in self._redis.scan_iter(pattern, count=10_000)]
        await self._redis.unlink(*keys)

    async def adopt(self, colony: str, entries: Sequence[Entry]) -> None:
        """Sets an imported colony's account to what it spent on another stack. The day and stack are not charged."""
        account, costs = f"anthill:spend:{colony}", f"anthill:costs:{colony}"
        async with self._redis.pipeline() as writes:
            writes.unlink(account, costs)
            for entry in entries:
                line = orjson.dumps((entry.turn, entry.caste, entry.model)).decode()
                sums = entry.spend.model_dump(exclude={"usd"}) | {"nano_usd": round(entry.spend.usd * NANO)}
                for name, amount in sums.items():
                    writes.hincrby(account, name, amount)
                    writes.hincrby(costs, line + name, amount)
            await writes.execute()

    def _with_stack_accounts(self, accounts: Sequence[Account], kept: StackCaps | None = None) -> list[Account]:
        own, kept, today = self.caps, kept or self.caps, _DAY + time.strftime("%Y-%m-%d", time.gmtime())
        return [
            *accounts,
            Account(today, _lower(own.day_tokens, kept.day_tokens), _lower(own.day_usd, kept.day_usd)),
            Account(_STACK, _lower(own.stack_tokens, kept.stack_tokens), _lower(own.stack_usd, kept.stack_usd)),
        ]

    async def _reserve_or_wait(self, own: Sequence[Account], kept: StackCaps | None, request: dict[str, Any]) -> int:
        """Returns the reply length granted. While other calls' reservations fill an account, queues at that account."""
        queue = None
        if self._queues:
            queue = next(
                filter(None, (self._queues.get(account.name) for account in self._with_stack_accounts(own))), None
            )
        while True:
            async with queue or nullcontext():
                while True:
                    accounts = self._with_stack_accounts(own, kept)  # midnight may have passed
                    verdict, number = await self._try_reserve(
                        request | {"accounts": [_caps(account) for account in accounts]}
                    )
                    if verdict == "held":
                        return number
                    if verdict != "wait":
                        is_kept = accounts[number - 1] not in self._with_stack_accounts(own)
                        raise _over_budget(accounts[number - 1], in_money=verdict == "nano", is_kept=is_kept)
                    if (needed := self._queues.setdefault(accounts[number - 1].name, asyncio.Lock())) is not queue:
                        break
                    await self._next_settlement()
            queue = needed

    async def _try_reserve(self, request: dict[str, Any]) -> tuple[str, int]:
        try:
            verdict, number = await self._writer.send(request)
        except BaseException:  # the reservation may have been granted anyway
            self._writer.send({"step": "settle", "call": request["call"], "tokens": 0})
            raise
        return verdict, number

    def _settle(
        self, lease: str, held: Reservation, account: str, name: str, conversation: str | None, *, urgent: bool
    ) -> asyncio.Future[Any]:
        self._writer.leases.discard(lease)
        reply_key = _reply_key(account, name)
        nano = False if held.nano is None else held.nano
        step = {"step": "settle", "call": lease, "tokens": held.tokens, "nano": nano, "estimated": held.estimated}
        if held.reply:
            self._unsaved_replies[reply_key] = recorded = json.dumps(held.reply)
            step |= {"reply_key": reply_key, "reply": recorded}
        if held.reply and conversation and held.last_prompt:
            keys = {f"{part}_key": _conversation_key(account, conversation, part) for part in ("prompt", "replies")}
            step["conversation"] = keys | {"prompt": held.last_prompt}
        answer = self._writer.send(step, urgent=urgent)
        if held.reply:
            answer.add_done_callback(lambda _: self._unsaved_replies.pop(reply_key, None))
        self._settled.set()  # steps keep their order, so whoever wakes now sees this one's effect
        self._settled.clear()
        return answer

    async def _next_settlement(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                await self._settled.wait()

    async def _read(self, key: str) -> dict[str, int]:
        flat = await self._writer.send({"step": "read", "key": key})
        return dict(zip(flat[::2], map(int, flat[1::2]), strict=True))

    async def _total(self, account: Account) -> Total:
        spend = await self.spend(account.name, settled=False)
        return Total(spend=spend, max_tokens=account.tokens, max_usd=account.usd)

    async def _entries(self, owner: str) -> list[Entry]:
        lines = defaultdict[str, dict[str, int]](dict)
        for field, amount in (await self._read(f"anthill:costs:{owner}")).items():
            line, _, name = field.rpartition("]")
            lines[line + "]"][name] = amount
        named = ((json.loads(line), sums) for line, sums in sorted(lines.items()) if sums.get("model_calls"))
        return [Entry(turn=turn, caste=caste, model=model, spend=_spend(sums)) for (turn, caste, model), sums in named]


def _lower(first: _Cap | None, second: _Cap | None) -> _Cap | None:
    return second if first is None else first if second is None else min(first, second)


def _caps(account: Account) -> dict[str, Any]:
    caps: dict[str, Any] = {"name": account.name}
    if account.tokens is not None:
        caps["tokens"] = account.tokens
    if account.usd is not None:
        caps["nano"] = round(account.usd * NANO)
    return caps


def _field_prefix(call: Call, turn: str | None) -> str:
    """The prefix of this call's fields in a cost breakdown's Redis hash."""
    return orjson.dumps((turn, call.caste, call.model)).decode()


def _spend(sums: dict[str, int]) -> Spend:
    return Spend.model_validate(sums | {"usd": sums.get("nano_usd", 0) / NANO})


def _reply_key(account: str, step: str) -> str:
    return f"anthill:reply:{account}:{step}"


def _conversation_key(account: str, conversation: str, part: str) -> str:
    """It lies among the replies, to be deleted with them. No turn's id has an @."""
    return _reply_key(account, f"@{conversation}:{part}")


def _over_budget(account: Account, *, in_money: bool, is_kept: bool) -> AnthillError:
    cap = dollars(account.usd or 0) if in_money else f"{account.tokens:,} tokens"
    whose, setting = _owner_and_setting(account, "usd" if in_money else "tokens")
    later = ", or wait for midnight UTC" * account.name.startswith(_DAY)
    fix = f"Raise {setting}{later}."
    if is_kept:
        fix = f"The colony keeps the {setting} that it was created under. Extend it, and it has this stack's."
    return AnthillError(f"The budget of {cap} for {whose} has no room for another call. {fix}", "OVER_BUDGET", 402)


def _refuse_money_caps(accounts: Sequence[Account], model: str) -> None:
    for account in accounts:
        if account.usd is not None:
            whose, setting = _owner_and_setting(account, "usd")
            cause = f"The price of {model} is unknown, so the budget of {dollars(account.usd)} for {whose} cannot hold."
            fix = f"Give it a price in the models file (ANTHILL_MODELS), or do without {setting}."
            raise AnthillError(f"{cause} {fix}", "PRICE_UNKNOWN", 402)


def _owner_and_setting(account: Account, unit: str) -> tuple[str, str]:
    """Whose budget it is, and the setting or flag that sets it."""
    if account.name == _STACK:
        return "the whole stack", f"ANTHILL_STACK_MAX_{unit.upper()}"
    if account.name.startswith(_DAY):
        return "today", f"ANTHILL_DAY_MAX_{unit.upper()}"
    return account.name, f"--max-{unit}"
