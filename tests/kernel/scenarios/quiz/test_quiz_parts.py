"""The deal, the board, the reply parser and the settings."""

import json
import re

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import Caste
from anthill.contracts.scenarios.quiz import QuizRequest, QuizSettings
from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.scenarios.quiz.board import Board, actions_in, post
from anthill_kernel.scenarios.quiz.creation import colony_for, presets, settings_for
from anthill_kernel.scenarios.quiz.deal import deal, seeds
from anthill_kernel.scenarios.quiz.replies import parse, schema_for
from tests.kernel.scenarios.quiz.table import outcome_of

SCHEMA = schema_for(actions_in(QuizSettings()))


@st.composite
def settings(draw):
    hosts = draw(st.integers(1, 40))
    scope = draw(st.integers(1, hosts))
    return QuizSettings(
        agents=draw(st.integers(1, 7)),
        hosts=hosts,
        scope=scope,
        questions=draw(st.integers(1, scope)),
        overlap=draw(st.floats(0, 1)),
        preseed=draw(st.integers(0, hosts)),
        repeats=draw(st.integers(0, 3)),
        stagger=draw(st.integers(0, 30)),
        reciprocal=draw(st.booleans()),
    )


@given(settings(), st.integers(0, 2**31 - 1))
def test_a_deal_keeps_to_its_settings(settings, seed):
    dealt, count = deal(settings, seed), settings.questions
    hands, size = list(dealt.hands.values()), round(settings.overlap * settings.hosts)
    assert dealt == deal(settings, seed) != deal(settings, seed + 1)
    assert len(hands) == settings.agents and len(set(dealt.key.values())) == settings.hosts
    assert all(re.fullmatch("[0-9a-f]{8}", value) for value in dealt.key.values())
    assert len({host for hand in hands for host in hand.questions}) <= settings.scope
    assert len({seed.page for seed in seeds(dealt, seed)}) == settings.preseed
    for number, hand in enumerate(hands):
        base, held = hand.questions[:count], set(hand.dossier)
        assert len(set(base)) == count and 0 <= hand.delay <= settings.stagger
        assert hand.questions[count:] == [host for host in base if host in held][: settings.repeats]
        if settings.reciprocal and number ^ 1 < len(hands):
            assert held >= set(hands[number ^ 1].questions) and len(held) == max(size, count)
            assert held.isdisjoint(base) or settings.scope < 2 * count or size > settings.hosts - count
        else:
            assert len(held) == size


def test_the_layouts_share_a_deal():
    a, b, c = (deal(presets()[name].settings, 5) for name in "ABC")
    assert a.key == c.key and a.hands == b.hands and len(a.hands) == 20
    assert all(
        len(hand.dossier) == 13 and hand.questions == c.hands[ant].questions[:4] for ant, hand in a.hands.items()
    )
    assert {len(hand.questions) for hand in c.hands.values()} == {4, 5, 6}


_BODIES = st.text(max_size=30) | st.sampled_from(["host 7 is 0123abcd", "HOST-09: 89abcdef", "long " * 160])


@given(st.lists(st.tuples(st.integers(0, 40), _BODIES), min_size=40, max_size=60), st.integers(0, 1000))
@hypothesis.settings(max_examples=30)
def test_a_read_gives_the_latest_of_the_newest_pages(steps, room):
    board, latest = Board(), {}
    for seq, step in enumerate(steps):
        if step[0] == 40:
            board.remove(board.first_half())
            latest = {page: one for page, one in latest.items() if page in sorted(latest)[len(latest) // 2 :]}
        else:
            board.write(wrote := post("ant-1", f"P{step[0]}", step[1]), seq)
            latest |= dict.fromkeys(filter(None, [wrote.page, wrote.alias]), (seq, wrote.body[:400]))
    whole, part = board.read(10**6), board.read(room)
    assert [(page.written, page.text) for page in whole] == list(dict.fromkeys(list(latest.values())[::-1][:20]))
    assert part == whole[: len(part)] and sum(estimate_tokens(page.text) for page in part) <= room
    assert Board.model_validate_json(board.model_dump_json()).read(10**6) == whole


@pytest.mark.parametrize(
    ("body", "alias"),
    [
        ("HOST-07 = 0123abcd, HOST-08 = 89abcdef", "HOST07"),
        ("I need HOST-03. For host 7 it is 0123ABCD", "HOST07"),
        ("I need HOST-07", None),
        ("HOST-07 = 0123abcd9", None),
    ],
)
def test_a_post_is_filed_under_the_first_record_that_it_states(body, alias):
    assert post("ant-1", "NOTES", body).alias == alias


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("HOST-07 = 0123ABCD.", "0123abcd"),
        ("89abcdef or 0123abcd", "89abcdef"),
        ("0123abcd9", "0123abcd9"),
        *((nothing, None) for nothing in ("", "...", "Unknown", "I don't know")),
    ],
)
def test_an_answer_is_its_first_value(text, value):
    move = parse(outcome_of(f"Here:\n```json\n{json.dumps({'action': 'answer', 'text': text})}\n```", SCHEMA))
    assert (move.action, move.value) == ("answer", value)


_WORDS = st.text(max_size=40) | st.sampled_from(["ANSWER", "a\n[HOST07] b", "x" * 900, "\ud800"])
_FIELDS = st.fixed_dictionaries(
    {"action": st.sampled_from(["answer", "read_board", "post_board", "run"]), "text": _WORDS},
    optional=dict.fromkeys(["title", "reason"], _WORDS | st.none() | st.integers()),
)


@given(_FIELDS.map(json.dumps) | st.text(max_size=40))
def test_any_reply_is_a_move_within_the_limits(reply):
    move = parse(outcome_of(reply, SCHEMA))
    assert move.empty == (not reply.strip()) and (move.action or move.reason)
    assert len(f"{move.body}{move.value}{move.reason}".encode().splitlines()) == 1
    if move.action == "post_board":
        assert re.fullmatch("[A-Za-z0-9_]{0,60}", move.page) and move.page != "ANSWER" and 0 < len(move.body) <= 800


def test_a_request_comes_before_its_preset_and_that_before_the_caste():
    caste = Caste(prompt="Be quick.", temperature=0.2, max_reply_tokens=50, tier="light")
    found = settings_for(QuizRequest(preset="C", settings={"agents": 6, "hosts": 9, "temperature": 1}), caste)
    assert (found.agents, found.fade, found.scope) == (6, True, 9)
    assert (found.temperature, found.prompt, found.max_reply_tokens) == (1, "Be quick.", 50)
    pins = [colony_for(QuizRequest(settings={"model": model}), caste)[1].pinned_model for model in (None, "heavy")]
    assert pins == ["light", "heavy"]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"preset": "Balance"}, "the nearest is 'balanced'"),
        ({"settings": {"hosts": 3}}, "4 cannot be drawn from 3 hosts"),
        ({"settings": {"preseed": 37}}, "only 36 hosts"),
        ({"settings": {"agents": 512, "questions": 10}}, "5,120"),
    ],
)
def test_settings_that_cannot_be_dealt_are_refused(asked, cause):
    with pytest.raises(AnthillError, match=cause):
        settings_for(QuizRequest(**asked), Caste())
