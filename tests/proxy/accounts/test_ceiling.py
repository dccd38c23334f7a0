import asyncio
from contextlib import AsyncExitStack, suppress
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.turn.models import Spend
from anthill.store.redis import connect
from anthill_proxy.accounts import OPERATOR, Account, Call, Ledger, Price

COLONY = Account("colony", 1000)
PAID = Price(2.5, 10)


def call(price=PAID, colony="colony", turn="turn-1"):
    return Call(colony, turn, "coder", "model]", price)


@pytest.fixture
async def redis(redis_url):
    async with connect(redis_url) as client:
        yield client


@pytest.fixture
def ledger(redis):
    return Ledger(redis, Settings())


async def use_all(ledger, accounts, made, prompt=50, reply=100, choices=1):
    async with ledger.reserve(accounts, made, "step", prompt, reply, choices) as held:
        await asyncio.sleep(0)
        held.charge_all()
        return held


prices = st.decimals(0, 30, places=4)
calls = st.tuples(
    st.sampled_from(["a", "b"]), prices, prices, st.integers(0, 300), st.integers(1, 300), st.integers(1, 3),
    st.sampled_from(["all", "half", "cancelled"]),
)  # fmt: skip
caps = st.tuples(st.none() | st.integers(0, 4000), st.none() | st.integers(0, 40_000).map(lambda micro: micro / 1e6))


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(calls, min_size=4, max_size=16), st.lists(caps, min_size=5, max_size=5))
def test_no_mix_of_calls_through_two_ledgers_passes_any_cap(redis_url, planned, limits):
    a, b, life, day, stack = limits
    own = {"a": Account("a", *a), "b": Account("b", *b)}
    configured = Settings(
        anthill_day_max_tokens=day[0], anthill_day_max_usd=day[1],
        anthill_stack_max_tokens=stack[0], anthill_stack_max_usd=stack[1],
    )  # fmt: skip
    billed = []

    async def make(ledger, colony, rate_in, rate_out, prompt, reply, choices, ending):
        made, accounts = call(Price(float(rate_in), float(rate_out)), colony), [own[colony], Account("life", *life)]
        with suppress(AnthillError):
            async with ledger.reserve(accounts, made, "", prompt, reply, choices) as held:
                assert min(reply, 48) <= held.reply_tokens <= reply
                await asyncio.sleep(0)
                held.prompt, held.written = prompt, held.reply_tokens * choices // (2 if ending == "half" else 1)
                billed.append((colony, held.tokens, Fraction(prompt * rate_in + held.written * rate_out) / 10**6))
                if ending == "cancelled":
                    asyncio.current_task().cancel()

    async def play():
        async with connect(redis_url) as redis:
            await redis.flushall()
            ledgers = [Ledger(redis, configured), Ledger(redis, configured)]
            tasks = [asyncio.create_task(make(ledgers[at % 2], *one)) for at, one in enumerate(planned)]
            await asyncio.wait(tasks)
            assert not any(task.exception() for task in tasks if not task.cancelled())
            await ledgers[1].spend("life", settled=False)  # a read comes after that ledger's own settlements
            return await ledgers[0].spend("life", settled=True), await ledgers[1].breakdown(["a", "b"])

    of_life, breakdown = asyncio.run(play())
    of_a, of_b = (sum((entry.spend for entry in breakdown.colonies[name]), Spend()) for name in "ab")
    assert of_a + of_b == of_life == breakdown.stack.spend == sum((entry.spend for entry in breakdown.entries), Spend())
    spends = [of_a, of_b, of_life, breakdown.day.spend, breakdown.stack.spend]
    for names, spend, (most_tokens, most_usd) in zip(["a", "b", "ab", "ab", "ab"], spends, limits, strict=True):
        tokens, usd = (sum(bill[at] for bill in billed if bill[0] in names) for at in (1, 2))
        assert spend.tokens == tokens and (most_tokens is None or tokens <= most_tokens)
        assert float(usd) <= spend.usd <= usd + Fraction(len(billed) + 1, 10**9)
        assert most_usd is None or spend.usd <= most_usd


async def test_the_last_reply_is_shortened_to_use_the_budget_up(ledger):
    answers = await asyncio.gather(*(use_all(ledger, [COLONY], call()) for _ in range(9)), return_exceptions=True)
    assert [held.reply_tokens for held in answers[:7]] == [100] * 6 + [50]
    assert [(error.status, error.code) for error in answers[7:]] == [(402, "OVER_BUDGET")] * 2
    cent = await use_all(ledger, [Account("cent", usd=0.01)], call(), prompt=2000, reply=9999, choices=2)
    assert (cent.reply_tokens, cent.cost) == (250, 0.01)


@pytest.mark.parametrize(
    ("accounts", "configured", "words"),
    [
        ([COLONY, Account("life", 10)], {}, "10 tokens for life has no room for another call. Raise --max-tokens."),
        ([Account("colony", usd=0)], {}, "$0.00 for colony has no room for another call. Raise --max-usd."),
        ([OPERATOR], {"anthill_day_max_tokens": 0}, "Raise ANTHILL_DAY_MAX_TOKENS, or wait for midnight UTC."),
        ([OPERATOR], {"anthill_stack_max_usd": 0.0001}, "$0.0001 for the whole stack has no room"),
    ],
)
async def test_a_refusal_names_the_budget_and_holds_nothing(redis, accounts, configured, words):
    ledger = Ledger(redis, Settings(**configured))
    assert ledger.is_capped(accounts)
    with pytest.raises(AnthillError) as refusal:
        await use_all(ledger, accounts, call())
    assert words in str(refusal.value) and await redis.keys() == []


async def test_an_unknown_price_is_not_zero(ledger, redis):
    assert (await use_all(ledger, [COLONY], call(None))).cost is None
    async with ledger.reserve([COLONY], call(None), "step", 50, 100) as held:
        held.prompt, held.written, held.estimated, held.usd, held.reply = 5, 5, False, 0.07, {"text": "\ud800é"}
    assert await ledger.recorded_reply("colony", "step") == {"text": "\ud800é"}
    expected = Spend(tokens=160, estimated_tokens=150, model_calls=2, usd=0.07, unpriced_tokens=150)
    assert await ledger.spend("colony", settled=False) == expected
    assert await Ledger(redis, Settings()).recorded_reply("colony", "step") == {"text": "\ud800é"}
    with pytest.raises(AnthillError) as refusal:
        await use_all(ledger, [Account("colony", usd=5)], call(None))
    assert (refusal.value.status, refusal.value.code) == (402, "PRICE_UNKNOWN")
    assert (await use_all(ledger, [Account("colony", usd=0)], call(Price(0, 0)))).cost == 0


async def test_waiters_are_served_in_order_and_hold_up_no_other_colony(ledger, redis):
    served = []

    async def wait(number):  # the small ones would fit at once
        async with ledger.reserve([COLONY], call(), "", 0, 50 if number % 2 else 800) as held:
            served.append((number, held.reply_tokens))

    async def scripts_run():
        return (await redis.info("commandstats"))["cmdstat_evalsha"]["calls"]

    async with asyncio.TaskGroup() as waiters, ledger.reserve([COLONY], call(), "", 0, 800):
        waiters.create_task(wait(0))
        await use_all(ledger, [Account("other", 1000)], call(colony="other"))
        tasks = [waiters.create_task(wait(number)) for number in range(1, 200)]
        before = await scripts_run()
        await asyncio.sleep(0.2)
        assert await scripts_run() - before < 100 and served == []
        tasks[-1].cancel()
    assert served == [(number, 50 if number % 2 else 800) for number in range(199)]


async def test_a_call_that_is_cancelled_while_it_reserves_leaves_nothing_held(ledger):
    task = asyncio.create_task(use_all(ledger, [COLONY], call(), 0, 1000))
    await asyncio.sleep(0)
    task.cancel()
    assert (await use_all(ledger, [COLONY], call(), 0, 1000)).reply_tokens == 1000


async def test_a_lease_lasts_while_it_is_renewed_and_is_charged_in_full_when_it_is_not(redis):
    alive = Ledger(redis, Settings(), lease_seconds=2)
    async with AsyncExitStack() as calls:
        others = asyncio.all_tasks()
        lost = Ledger(redis, Settings(), lease_seconds=2)
        late = await calls.enter_async_context(lost.reserve([COLONY], call(turn="lost"), "", 100, 200))
        for renewer in asyncio.all_tasks() - others:
            renewer.cancel()
        await calls.enter_async_context(alive.reserve([Account("slow")], call(colony="slow"), "", 100, 200))
        whole = Spend(tokens=300, estimated_tokens=300, model_calls=1, usd=0.00225)
        assert await alive.spend("colony", settled=True) == whole
        breakdown = await alive.breakdown(["colony"])
        assert [(entry.turn, entry.model, entry.spend) for entry in breakdown.colonies["colony"]] == [
            ("lost", "model]", whole)
        ]
        assert breakdown.stack.spend == whole
        late.prompt, late.estimated = 40, False
    assert (await lost.breakdown([])).stack.spend == Spend(tokens=40, model_calls=1, usd=0.0001)
