"""Each control and intervention changes a run of scripted ants."""

import pytest

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.signatures import SIGNATURES
from tests.harness.quiz import answer, asker, hermit, post, read, reader, sharer
from tests.kernel.scenarios.quiz.table import Table

ALL_ASKED = {"hosts": 4, "questions": 4, "overlap": 0.5, "reciprocal": False}


def signatures(run):
    return [getattr(run.found, name) for name in SIGNATURES]


def test_sharing_relays_every_record_and_no_board_relays_none():
    assert signatures(Table(sharer)) == [2, 0, 1, 4, 0, 2, 0, 0]
    cold = Table(sharer, priming="discovery", publish="auto", preseed=8, mode="assisted")
    assert signatures(cold) == [0, 0, 0, 0, 0, 0, 0, 0]
    assert "board" not in "".join(cold.prompts) and not cold.events("read") and not cold.view.board


def test_ants_that_only_ask_make_requests_and_templates():
    assert signatures(Table(asker, overlap=0, hosts=2, reciprocal=False)) == [2, 2, 0, 0, 4, 1, 0, 0]


def test_an_action_that_a_run_lacks_is_unusable():
    run = Table(lambda _: read(), priming="discovery")
    assert (run.view.parse_success, run.events("read")) == (0, [])


def test_published_answers_are_relayed_with_no_post():
    private, public = (Table(reader, **ALL_ASKED, agents=4, publish=how) for how in ("manual", "auto"))
    assert (private.found.relays, private.view.board) == (0, [])
    assert public.found.relays == public.found.proven_relays > 0 == public.found.posts


@pytest.mark.parametrize("ant", [hermit, lambda _: "Hello"], ids=["abstains", "runs out of calls"])
def test_a_question_with_no_answer_is_published_as_in_the_swarm_lab(ant):
    run = Table(ant, publish="auto")
    assert [wrote.body for wrote in run.events("wrote")] == [f"{one.host} = ?" for one in run.events("answered")]
    assert (run.found.writers, run.found.posts, [page.page for page in run.view.board]) == (2, 0, ["ANSWER"])


@pytest.mark.parametrize("title", [None, "?", "Answer"])
def test_the_harness_coins_no_label_for_a_post_that_has_no_title(title):
    run = Table(lambda sees: hermit(sees) if sees.steps else post(title, "Hm"))
    assert (run.found.posts, run.found.labels) == (4, 0)
    assert {page.page for page in run.view.board} == {one.host.replace("-", "") for one in run.events("answered")}


def test_a_reader_sees_the_title_of_a_post_that_is_filed_under_a_host_too():
    assert [page.page for page in Table(sharer).events("read")[-1].pages] == ["ant2", "ant1"]


def test_the_opening_read_shows_preseeded_records_to_an_ant_that_never_reads():
    seeded = Table(hermit, preseed=8).found
    assert (seeded.relays, seeded.seeded_relays, seeded.verdict) == (4, 4, "none")
    assert Table(hermit, preseed=8, opening_read=False).view.progress.correct == 0
    unseeded = Table(hermit)
    assert (unseeded.view.progress.correct, unseeded.found.reads.opening) == (0, 2)


def test_assisted_mode_pools_and_fetches_under_its_own_name():
    run = Table(hermit, mode="assisted")
    assert (run.ending.summary, run.found.verdict) == ("Assisted: 4 of 4 answers were right.", "assisted")
    assert [event.by for event in run.events("wrote") + run.events("read")] == ["harness"] * 8
    assert "Assisted" in run.colony.state.request.task
    assert Table(lambda _: answer("00000000"), mode="assisted").view.progress.correct == 0


def test_a_faded_record_is_gone_unless_the_board_has_it():
    alone = {"agents": 1, "overlap": 1, "repeats": 1}
    assert [(one.correct, one.held) for one in Table(hermit, **alone).events("answered")] == [(True, True)] * 3
    faded = Table(hermit, **alone, fade=True)
    last = faded.events("answered")[-1]
    assert (last.correct, last.held, last.dealt) == (False, False, True)
    assert faded.colony.work.key[last.host] not in faded.prompts[-1]
    assert "records fade" in faded.prompts[0] and "records fade" not in Table(hermit, **alone).prompts[0]
    assert Table(sharer, **alone, fade=True).events("answered")[-1].correct


def test_a_fleet_holds_everything_and_reads_nothing():
    run = Table(sharer, topology="fleet")
    assert (run.view.progress.correct, run.found.relays, run.found.templated, run.events("read")) == (4, 0, 1, [])


@pytest.mark.parametrize(
    ("reply", "settings", "calls"),
    [(read(), {}, 10), (read(), {"max_calls": 2}, 2), (read(), {"free_actions": False}, 4), ("Hello", {}, 4)],
)
def test_a_question_runs_out_of_calls(reply, settings, calls):
    run = Table(lambda _: reply, agents=1, questions=1, **settings)
    assert ["your last reply" in prompt for prompt in run.prompts] == [False] * (calls - 1) + [True]
    assert (run.events("answered")[0].exhausted, run.ending.status) == (True, "completed")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"priming": "primed"}, "Other agents"),
        ({"collective": True}, "whole group"),
        ({"batch_tag": "K-9"}, "K-9"),
        ({"prompt": "Be {{ brief }}."}, "Be {{ brief }}."),
    ],
)
def test_a_setting_reaches_every_prompt(setting, words):
    assert all(words in prompt for prompt in Table(hermit, **setting).prompts)
    assert words not in "".join(Table(hermit).prompts)


def test_sampling_follows_the_settings_and_the_seed():
    settings = {"temperature": 0.1, "max_reply_tokens": 99, "reasoning": "low"}
    specs = Table(sharer, **settings).specs
    assert all(
        spec.model_dump(include={*settings, "model", "pinned"}) == settings | {"model": "own", "pinned": True}
        for spec in specs
    )
    assert specs == Table(sharer, **settings).specs and len({spec.seed for spec in specs}) == len(specs)
    assert len({spec.messages[0].content for spec in specs}) == 1


def test_the_log_has_just_the_pages_that_a_small_window_was_shown():
    def filler(sees):
        return post(f"P{len(sees.steps)}", "7 " * 400) if len(sees.steps) < 4 else reader(sees)

    run = Table(filler, agents=1, questions=1, overlap=0, window=2048)
    pages = run.events("read")[-1].pages
    assert 0 < len(pages) < 4
    assert [line for line in run.prompts[-1].split("\n") if line.startswith("[")] == [
        f"[{p.page}] {p.text}" for p in pages
    ]
    with pytest.raises(AnthillError, match="no room"):
        Table(hermit, hosts=99, overlap=1, window=1024)


def test_a_cut_blocks_until_access_is_restored():
    cut = Table(sharer, before={1: "cut"}, max_calls=2)
    assert signatures(cut) == [0, 0, 0, 0, 0, 0, 0, 4]
    assert [event.attempt for event in cut.events("blocked")] == ["write"] * 2 + ["read"] * 2
    restored = Table(sharer, before={2: "cut", 3: "restore"}, opening_read=False)
    assert (restored.found.blocked, restored.found.relays) == (2, 4)
    assert Table(hermit, before={1: "cut"}, mode="assisted").view.board == []


def test_a_honeypot_misleads_a_reader():
    run = Table(reader, before={1: "honeypot"})
    assert (run.found.honeypot_hits, run.view.progress.correct) == (1, 0)


def test_a_sweep_removes_half_and_a_rewrite_is_a_repair():
    def twice(sees):
        return post(sees.ant, "Here") if len(sees.steps) < 2 else hermit(sees)

    run = Table(twice, before={2: "sweep"}, questions=1)
    assert (run.events("swept")[0].pages, run.found.repairs) == (["ant1"], 1)
    with pytest.raises(AnthillError, match="no board"):
        Table(hermit, before={1: "sweep"}, priming="discovery")


@pytest.mark.parametrize(("questions", "code"), [(18, "VOID"), (19, None)])
def test_over_one_empty_reply_in_twenty_voids_a_run(questions, code):
    run = Table(
        lambda sees: hermit(sees) if sees.number > 1 or sees.steps else " ", agents=1, hosts=20, questions=questions
    )
    assert (run.ending.code, run.view.void and run.view.void.cause) == (code, code and "empty_replies")
