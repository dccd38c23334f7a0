import asyncio
import base64
import time
from contextlib import asynccontextmanager
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.cancelling import cancel
from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill.contracts.kernel.webhooks import Delivery, EndingNews, Letter, Receipt, origin_of
from anthill.contracts.turn.models import Spend
from anthill.events.colony import ColonyCreated, ColonyEnded, RoundStarted
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_guardians.webhook_sender import WebhookSender
from anthill_kernel.engine.colonies import Colonies, Kind
from anthill_kernel.operations.webhooks import outbox, retries
from anthill_kernel.operations.webhooks.dispatcher import Dispatcher
from anthill_kernel.operations.webhooks.signing import Signer
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony
from anthill_kernel.state.core import STOPPED
from tests.harness.git_server import LISTED
from tests.harness.receiver import answer, is_genuine, receiver
from tests.harness.stack import wait_for

SETTINGS = Settings(life_api_secret="the stack's", anthill_webhook_allowlist=[LISTED])
ENDED = ColonyEnded(ending=STOPPED, spend=Spend())
DAY = retries.RETRY_SECONDS
NEWS = EndingNews(
    colony_id="c",
    client_id=None,
    seq=2,
    timestamp=0,
    status="stopped",
    summary="",
    failure=None,
    rounds_completed=0,
    metrics=Spend(),
)
FRESH = Delivery(
    delivery_id="d",
    colony_id="c",
    destination="",
    body=NEWS,
    status="pending",
    created_at=0,
    next_attempt_at=0,
    retry_until=DAY,
)


@pytest.fixture
async def redis(redis_url):
    async with connect(redis_url) as client:
        yield client


@pytest.fixture
def log(redis, tmp_path):
    return EventLog(redis, tmp_path)


async def logged(log, name, url, *payloads, owner=None):
    """As a kernel leaves it that crashes just after these events."""
    created = ColonyCreated(request=ColonyRequest(task="x", webhook_url=origin_of(url)), ants=["a"], owner=owner)
    colony = await Colony.create(log, name, created, BuildState)
    await log.keep_secret(name, "webhook_url", url)
    await colony.record(*payloads, cause=None)
    return colony


def restarted(redis, log):
    colonies = Colonies(log, None, None, {"build": Kind(BuildState, None, None)}, None)
    return Dispatcher(colonies, outbox.Outbox(redis, colonies), Signer(SETTINGS, redis), WebhookSender(SETTINGS).post)


@asynccontextmanager
async def running(dispatcher):
    async def until(*statuses):
        async with asyncio.timeout(60):
            while sorted(d.status for d in await dispatcher.outbox.deliveries()) != [*statuses]:  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    task = asyncio.create_task(dispatcher.run())
    try:
        yield until
    finally:
        cancel(task)
        await asyncio.wait([task])


async def test_what_was_logged_before_a_crash_is_delivered_and_a_post_that_was_cut_off_keeps_its_id(redis, log):
    with receiver() as hook:
        colony = await logged(log, "one", hook.url, RoundStarted(round=3), ENDED)
        hook.awake.clear()
        async with running(restarted(redis, log)):
            await asyncio.to_thread(wait_for, lambda: hook.posts)
        hook.awake.set()
        async with running(restarted(redis, log)) as until:
            await until("delivered")
        await colony.record(ENDED, cause=None)
        async with running(restarted(redis, log)) as until:
            await until("delivered", "delivered")
    ids = [post.headers["webhook-id"] for post in hook.posts]
    assert ids[0] == ids[1] != ids[2]
    assert [(post.news["seq"], post.news["rounds_completed"]) for post in hook.posts] == [(3, 3), (3, 3), (4, 3)]


async def test_a_receiver_that_hangs_fills_only_its_own_lane(redis, log):
    with receiver() as slow, receiver() as quick:
        slow.awake.clear()
        await logged(log, "slow", slow.url, *[ENDED] * 10)
        await (dispatcher := restarted(redis, log)).outbox.collect("slow")
        await logged(log, "quick", quick.url, ENDED)
        async with running(dispatcher) as until:
            await until("delivered", *["pending"] * 10)
            assert len(quick.posts) == 1
            slow.awake.set()
            await until(*["delivered"] * 11)


async def test_a_full_log_drops_what_is_settled_first_and_nothing_of_another_owner(redis, log, monkeypatch):
    monkeypatch.setattr(outbox, "MAX_DELIVERIES", 2)
    box, url = restarted(redis, log).outbox, f"http://{LISTED}"  # nothing is sent
    await logged(log, "theirs", url, ENDED, owner="other")
    mine = await logged(log, "mine", url, ENDED, ENDED)
    for name in ("theirs", "mine"):
        await box.collect(name)
    await box.change(
        (await box.deliveries())[-1].delivery_id, lambda d: retries.attempted(d, Receipt(status_code=200), 0, 0)
    )
    await mine.record(ENDED, cause=None)
    await box.collect("mine")
    kept = [(d.colony_id, d.body.seq) for d in await restarted(redis, log).outbox.deliveries()]
    assert kept == [("theirs", 2), ("mine", 2), ("mine", 4)]


async def test_the_courier_follows_no_redirect_reads_no_body_and_checks_each_post():
    with receiver() as elsewhere:
        answers = [
            answer(307, f"Location: {elsewhere.url}"),
            answer(429, "Retry-After: 7", f"Content-Length: {10**12}"),
            b"/token\r\n\r\n",
        ]
        with receiver(*answers) as hook:
            letter = Letter(url=f"{hook.url}/token", headers={}, body="{}")
            moved, busy, garbled = [await WebhookSender(SETTINGS).post(letter) for _ in answers]
            unlisted = await WebhookSender(Settings(life_api_secret="s", anthill_webhook_allowlist=[])).post(letter)
    assert (moved.status_code, elsewhere.posts, busy) == (307, [], Receipt(status_code=429, retry_after="7"))
    assert "not HTTP" in garbled.error and "token" not in garbled.error
    assert unlisted.refused and len(hook.posts) == 3


def test_retries_slow_down_and_end_within_a_day():
    delivery, times = FRESH, []
    while delivery.status == "pending":
        times.append(now := delivery.next_attempt_at)
        delivery = retries.attempted(delivery, Receipt(status_code=500), now, now)
    assert times[1] <= 1.25 and times[-1] - times[-2] >= 2700 and DAY - 4500 <= times[-1] <= DAY
    assert (delivery.status, delivery.attempts, len(delivery.history)) == ("failed", len(times), 10)


@pytest.mark.parametrize(
    ("receipt", "status", "again"),
    [
        (Receipt(status_code=429, retry_after="120"), "pending", 120),
        (Receipt(status_code=503, retry_after=formatdate(600, usegmt=True)), "pending", 600),
        (Receipt(status_code=503, retry_after="9" * 5000), "failed", None),
        (Receipt(status_code=410), "failed", None),
        (Receipt(error="Not allowed.", refused=True), "failed", None),
    ],
)
def test_a_receiver_can_ask_for_a_wait_or_an_end(receipt, status, again):
    delivery = retries.attempted(FRESH, receipt, 0, 0)
    assert (delivery.status, delivery.next_attempt_at) == (status, again)


@given(st.text("09-+.e ²:,GMT") | st.builds("Mon, {} Jan {} {}:00:00 +{}".format, *[st.integers(0)] * 4))
def test_no_retry_after_brings_a_retry_forward(header):
    again = retries.attempted(FRESH, Receipt(status_code=503, retry_after=header), 0, 0).next_attempt_at
    assert again is None or 0.75 <= again <= DAY


@given(
    st.text(":/?#@[]%.a1\\", max_size=6),
    st.sampled_from(["https://u:{}@host/", "http://{}@host", "http://host/{}", "http://host?{}"]),
)
def test_only_the_origin_of_a_url_is_ever_told(noise, form):
    try:
        told = origin_of(form.format(f"planted{noise}planted"))
    except AnthillError as refusal:
        told = str(refusal)
    assert "planted" not in told


async def test_the_setting_signs_for_everyone_unless_it_is_the_stacks_own_secret(redis):
    def signer(given):
        return Signer(Settings(life_api_secret="the stack's", anthill_webhook_secret=given), redis)

    secret, now = "whsec_" + base64.b64encode(b"plain words").decode(), int(time.time())
    for setting in (secret, "plain words"):
        assert is_genuine(secret, await signer(setting).headers("ida", "msg_1", now, "é"), "é".encode())
        assert (await signer(setting).secret("ida")).secret is None
    assert not is_genuine(secret, await signer(secret).headers("ida", "msg_1", now - 3600, "{}"), b"{}")
    assert (await signer("the stack's").secret(None)).source == "derived"
