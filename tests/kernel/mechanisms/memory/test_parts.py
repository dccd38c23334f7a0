"""The ranking's arithmetic, the graph's intervals, and the bank's rules."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.attention.memory import MAX_SKILLS, Episode, SkillRequest
from anthill.contracts.kernel.keys import Caller
from anthill.events import Event
from anthill.events.colony import ColonyStarted
from anthill.store.redis import connect
from anthill_kernel.mechanisms.memory.edits import edits_in
from anthill_kernel.mechanisms.memory.graph import Graph
from anthill_kernel.mechanisms.memory.ranking import MAX_DEPTH, ancestors, rank
from anthill_kernel.mechanisms.memory.skill_bank import SkillBank
from tests.harness.diffs import changed


def episode(name, *causes, kind="task"):
    return Episode(episode_id=name, kind=kind, seq=1, timestamp=0, round_num=1, summary=name, causes=causes)


def test_ancestors_follow_every_cause_to_a_limit_and_leave_out_the_start():
    batch = [
        episode("start", kind="start"),
        episode("a", "start"),
        episode("b", "a"),
        episode("c", "a", "b", "pending"),
    ]
    assert [(found.episode_id, depth) for found, depth in ancestors(batch, "c")] == [("a", 1), ("b", 1)]
    chain = [episode(str(n), str(n - 1)) for n in range(20)]
    assert [depth for _, depth in ancestors(chain, "19")] == list(range(1, MAX_DEPTH + 1))
    assert ancestors(chain, "unknown") == []


def test_the_boost_is_added_so_a_root_cause_that_reads_nothing_like_the_query_comes_first():
    episodes = [episode(name) for name in ("root", "near", "vague", "lookalike")]
    ranked = rank(episodes, {"lookalike": 0.9}, [(1, {"near": 1}), (4, {"root": 1, "vague": 0.59})])
    assert [(found.episode.episode_id, found.boost) for found in ranked] == [
        ("root", 1),
        ("lookalike", 0),
        ("near", 0.25),
        ("vague", 0),
    ]
    assert [found.score for found in ranked[:2]] == [2, 1]


@given(st.lists(st.tuples(st.sampled_from("st"), st.lists(st.sampled_from("xyz"), max_size=3)), max_size=12))
def test_the_graph_knows_what_held_after_every_event(statements):
    graph, now, then = Graph(), {}, []
    for seq, (subject, objects) in enumerate(statements, 1):
        graph.state(subject, "is", objects, Event(colony_id="c", seq=seq, ts=0, cause=None, payload=ColonyStarted()), 1)
        now[subject] = set(objects)
        then.append(sorted((subject, object_) for subject in now for object_ in now[subject]))
    for seq, held in enumerate(then, 1):
        assert sorted((fact.subject, fact.object_) for fact in graph.find(None, None, seq)) == held


@given(st.sampled_from(["a.py", "a.go", "a.js", "a.txt"]), st.text("def ():\n\t`{}é", max_size=60))
def test_any_text_that_is_unchanged_has_no_edits_and_any_new_one_has(path, text):
    assert edits_in([changed(path, text, text)]) == []
    assert bool(edits_in([changed(path, None, text)])) == bool(text.strip())


def test_a_change_is_told_whole_or_not_at_all():
    old = "class A:\n    def f(self):\n        return 1\n"
    imported, method = sorted(
        edits_in([changed("a.py", old, "import os\n" + old.replace("1", "2"))]), key=lambda edit: edit.name
    )
    assert (imported.place, imported.in_a_line()) == ("a.py", "`import os` was added")
    assert (method.place, method.in_a_line()) == ("`A.f` in a.py", "`return 1` became `return 2`")
    assert edits_in([changed("a.txt", "", "1\n2\n3\n4\n")])[0].in_a_line() is None


@pytest.fixture
async def redis(redis_url):
    async with connect(redis_url) as client:
        yield client


def skills(*contents):
    return [SkillRequest(content=content) for content in contents]


async def test_skills_that_do_not_help_are_pruned_and_a_colony_counts_once(redis):
    bank = SkillBank(redis)
    useful, useless = (await bank.review("first", {}, skills("useful", "useless", " useless\n"))).distilled
    pinned = await bank.create(SkillRequest(content="mine"))
    uses = {useful: [False, True], useless: [False, False], pinned: [False, False], "deleted": [True]}
    for _ in range(2):  # the second time is after a crash
        assert (await SkillBank(redis).review("second", uses, [])).pruned == []
    assert (await bank.review("second", uses, [], earlier=1)).pruned == [useless]  # it was extended, and ended again
    left = [entry.skill for entry in (await bank.entries()).values()]
    assert [(skill.skill_id, skill.retrieval_count, skill.success_count) for skill in left] == [
        (useful, 4, 2),
        (pinned, 4, 0),
    ]


async def test_of_two_skills_for_one_task_that_read_alike_the_older_stays(redis):
    bank, text = SkillBank(redis), "sort the rows by date and then by name"
    old, alike, different = ids = (await bank.review("c", {}, skills(text, f"{text} too", "use a heap"))).distilled
    await bank.drop_duplicates(dict.fromkeys(ids, ids))
    assert list(await bank.entries()) == [old, different] and alike not in await bank.entries()


async def test_one_owners_skill_never_stands_in_for_anothers_and_a_destroyed_colonys_id_is_free(redis):
    bank = SkillBank(redis)
    ids = [(await bank.review(owner, {}, skills("same"), owner=owner)).distilled[0] for owner in ("ann", "bob")]
    assert list(await bank.drop_duplicates(dict.fromkeys(ids, ids))) == ids
    await bank.forget("ann")
    [new] = (await bank.review("ann", {}, skills("same"), owner="cat")).distilled
    assert list(await bank.seen_by(Caller(role="view", owner="cat", name="cat", key_id="1"))) == [new]


async def test_a_full_bank_gives_up_the_oldest_skill_that_never_helped(redis):
    bank = SkillBank(redis)
    proven, unproven, *_ = (await bank.review("c", {}, skills(*map(str, range(MAX_SKILLS))))).distilled
    review = await bank.review("d", {proven: [True]}, skills("one more"))
    assert (review.pruned, len(await bank.entries())) == ([unproven], MAX_SKILLS)


async def test_a_bank_in_a_newer_format_is_left_as_it_is(redis):
    await redis.hset("anthill:skills", "0123456789ab", '{"format": 3}')
    with pytest.raises(AnthillError, match="is in format 3"):
        await SkillBank(redis).create(SkillRequest(content="x"))
    assert await redis.hlen("anthill:skills") == 1
