"""Changes at run time: what is kept, what is forgotten, and what a restart finds. Nothing is sent anywhere."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.kernel.backends import BackendRequest, TierRequest
from anthill_proxy.meter import Meter
from anthill_proxy.open_calls import OpenCall, Request
from anthill_proxy.routing.backend import Sessions
from anthill_proxy.routing.live_registry import LiveRegistry
from anthill_proxy.routing.models_file import ModelsFile

HOME, FIRST, SECOND = (f"http://127.0.0.1:9/{name}/v1" for name in ("home", "first", "second"))
KEY = "sk-0123456789abcdef"
PLAN = {
    "backends": {"listed": {"url": FIRST.replace("//", "//me:password@"), "requests_per_minute": 5}},
    "models": {"dear": {"backends": {"listed": "Dear"}, "price": {"input": 1, "output": 2}}},
}


@pytest.fixture
def start(tmp_path):
    settings = Settings(anthill_home=tmp_path, openai_base_url=HOME, openai_api_key="from-the-environment")
    return lambda **plan: LiveRegistry(ModelsFile.model_validate(plan), Sessions(None, None), settings)


def served(board, tier):
    [place] = board.registry.places[board.registry.tiers[tier].model]
    return place.backend.server.url, place.served_as


async def test_changes_survive_a_restart_and_can_be_reset(start, tmp_path):
    board = start(**PLAN)
    await board.put_backend("added", BackendRequest(url=SECOND, key=KEY, slots=2))
    await board.put_tier("balanced", TierRequest(backend="added", model="new"))
    await board.put_tier("heavy", TierRequest(backend="listed", model="Dear"))
    board = start(**PLAN)
    assert [served(board, tier) for tier in ("light", "heavy")] == [(SECOND, "new"), (FIRST, "Dear")]
    assert (board.backend("added").key(), board.backend("added").entry.slots) == (KEY, 2)
    assert board.registry.places["Dear@listed"][0].entry.price.output == 2
    assert served(start(), "heavy") == (SECOND, "new")  # its back end has left the models file
    for name, code in (("added", "BACKEND_IN_USE"), ("listed", "BACKEND_CONFIGURED")):
        with pytest.raises(AnthillError) as refusal:
            await board.drop_backend(name)
        assert refusal.value.code == code

    in_flight = board.backend("added")
    await board.reset()
    assert served(start(**PLAN), "heavy") == served(board, "heavy") == (HOME, None)
    assert in_flight.key() == KEY and KEY not in (tmp_path / "keys/keys.json").read_text()
    (tmp_path / "keys/routing.json").write_text('{"format": 3}')
    with pytest.raises(AnthillError, match=r"routing\.json is in format 3"):
        start()


async def test_a_server_that_is_named_later_wins_over_what_was_changed_before(start, tmp_path):
    def under(url, **more):
        settings = Settings(anthill_home=tmp_path, openai_base_url=url, **more)
        return LiveRegistry(ModelsFile(), Sessions(None, None), settings)

    board = start()
    await board.put_backend("default", BackendRequest(url=SECOND))
    await board.put_backend("added", BackendRequest(url=SECOND))
    await board.put_tier("heavy", TierRequest(backend="added", model="new"))
    later = under(FIRST)
    assert [served(later, tier) for tier in ("balanced", "heavy")] == [(FIRST, None)] * 2 and later.backend("added")
    assert served(under(FIRST, anthill_starter=True), "heavy") == served(start(), "heavy") == (SECOND, "new")


async def test_a_changed_back_end_whose_address_was_left_alone_follows_the_configuration(start):
    await start(**PLAN).put_backend("listed", BackendRequest(url=FIRST, slots=3))
    moved = start(backends={"listed": {"url": SECOND}}).backend("listed")
    assert (moved.server.url, moved.entry.slots) == (SECOND, 3)
    assert "listed" not in start().registry.backends


async def test_credentials_stay_with_their_address(start):
    board = start(**PLAN)
    await board.set_key("listed", KEY)
    listed = board.backend("listed")
    await board.put_backend("listed", BackendRequest(url=FIRST, window=2048))
    assert board.backend("listed") is listed
    assert (listed.entry.window, listed.entry.url.password, listed.entry.requests_per_minute) == (2048, "password", 5)
    for name in ("listed", "default"):
        await board.put_backend(name, BackendRequest(url=SECOND))
        for moved in (board.backend(name), start(**PLAN).backend(name)):
            assert (moved.key(), moved.entry.url.password) == ("", None)
    await board.reset()
    assert [board.backend(name).key() for name in ("listed", "default")] == [KEY, "from-the-environment"]


async def test_a_paid_service_that_is_switched_off_is_off_for_calls_that_had_begun(start):
    board = start()
    await board.put_backend("cloud", BackendRequest(url=FIRST, provider="openai", allow_paid=True))
    begun = board.registry
    await board.put_backend("cloud", BackendRequest(url=FIRST, provider="openai"))
    assert not begun.backends["cloud"].enabled


@given(st.integers(1, 5), st.booleans())
def test_a_reply_in_the_writing_has_its_prefill_once_and_no_part_of_a_key(size, repeats_prefill):
    call, meter, whole = OpenCall(), Meter(), f"def f(): return '{KEY}'!"
    assert call.reply().state == "queued"
    call.request = Request(meter, "def f():", KEY)
    written = whole if repeats_prefill else whole.removeprefix("def f():")
    for at in range(0, len(written), size):
        meter.see({"choices": [{"delta": {"content": written[at : at + size]}}]})
        assert whole.replace(KEY, "[key]").startswith(call.reply().text) and call.reply().text.startswith("def f():")
    assert call.reply().text == whole.replace(KEY, "[key]")


def price(board, name):
    [place] = board.registry.places[board.registry.tier(name).model]
    return place.entry.price and (place.entry.price.input, place.entry.price.output)


async def test_those_that_share_a_model_are_charged_the_price_that_was_saved_last(start):
    def choice(usd):
        return TierRequest(backend="default", model="shared", usd_per_million=usd)

    board = start()
    for usd, tier in enumerate(("light", "heavy", "light", "heavy"), 1):
        await board.put_tier(tier, choice((usd, usd)))
        assert price(board, "light") == price(start(), tier) == (usd, usd)
    await board.put_caste_model("coder", choice((7, 0)))
    await board.put_tier("heavy", choice(None))
    assert price(board, "heavy") == (7, 0)
    await board.put_tier("light", choice((0, 0)))
    assert price(board, "heavy") == board.changes.castes["coder"].usd_per_million == (0, 0)


async def test_the_environments_price_is_for_its_model_at_its_address(tmp_path):
    settings = Settings(anthill_home=tmp_path, openai_base_url=HOME, cell_model="own", anthill_model_price=(1, 2))
    board = LiveRegistry(ModelsFile(models={"own": {"thinking": True}, "another": {}}), Sessions(None, None), settings)
    await board.put_tier("heavy", TierRequest(backend="default", model="own"))
    assert [price(board, name) for name in ("balanced", "own", "heavy", "another")] == [(1, 2)] * 3 + [None]
    await board.put_backend("default", BackendRequest(url=SECOND))
    assert price(board, "balanced") is None
    with pytest.raises(AnthillError, match="give own different prices"):
        LiveRegistry(ModelsFile(models={"own": {"price": {"input": 3, "output": 4}}}), Sessions(None, None), settings)
