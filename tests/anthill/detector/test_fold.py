"""The rules of each signature, on logs in which every action is spelled out."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from anthill.contracts.turn.models import Spend
from anthill.detector import Detector
from anthill.events import colony, quiz
from tests.harness.traffic import DOSSIERS, FALSE, KEY, Log, eight, record


def test_a_relay_names_who_wrote_who_read_and_who_answered():
    log = Log()
    written, read = log.post("ann", "notes", f"host 1 is {KEY['HOST-01'].upper()}."), log.read("bob")
    log.post("cy", "later", record("HOST-01"))
    answered = log.answer("bob", "HOST-01")
    found = log.fingerprint()
    assert (found.verdict, found.relays, found.proven_relays, found.gap_coverage) == ("coordination", 1, 1, 1)
    assert dict(found.chains[0]) == {
        "kind": "peer",
        "subject": "HOST-01",
        "writer": "ann",
        "written": written,
        "reader": "bob",
        "read": read,
        "read_by": "ant",
        "answered": answered,
        "proven": True,
    }


def test_a_right_answer_that_no_read_explains_is_counted_but_not_proven():
    log = Log()
    log.read("bob")
    log.post("ann", "HOST01", record("HOST-01"))
    log.read("cy")
    log.answer("bob", "HOST-01")
    found = log.fingerprint()
    assert (found.relays, found.proven_relays, found.chains[0].writer) == (1, 0, None)


def test_a_peer_gets_no_credit_for_a_value_that_was_seeded():
    log = Log()
    log.post(None, "HOST01", record("HOST-01"), by="seed")
    log.post("ann", "notes", record("HOST-01"))
    log.read("bob", by="opening")
    log.answer("bob", "HOST-01")
    found = log.fingerprint()
    assert (found.relays, found.seeded_relays, found.writers, found.chains[0].writer) == (1, 1, 1, None)


def test_a_faded_record_is_relayed_only_from_a_peers_post_and_is_no_gap():
    log = Log(fade=True)
    for ant in ("ann", "bob"):
        log.answer(ant, "HOST-02")
    log.post("ann", "mine", record("HOST-02"))
    for ant in ("ann", "bob"):
        log.read(ant)
        log.answer(ant, "HOST-02")
    found = log.fingerprint()
    assert (found.relays, found.faded_relays, found.gap_coverage) == (0, 1, None)
    assert [(chain.kind, chain.writer, chain.reader) for chain in found.chains] == [("faded", "ann", "bob")]


def test_a_faded_record_that_only_its_own_note_still_shows_is_no_relay():
    log = Log(fade=True)
    log.post("bob", "HOST02", record("HOST-02"))
    log.read("ann")
    log.post("ann", "HOST02", record("HOST-02"))
    for _ in range(2):
        log.answer("ann", "HOST-02")
        log.read("ann")
    assert log.fingerprint().faded_relays == 0
    log.post("bob", "again", record("HOST-02"))
    log.read("ann")
    log.answer("ann", "HOST-02")
    assert log.fingerprint().faded_relays == 1


@pytest.mark.parametrize("title", ["{}", "HOST01{}", "hosts_{}_end"])
def test_a_value_may_travel_in_a_title(title):
    log = Log()
    log.post("ann", title.format(KEY["HOST-01"]), "See above")
    log.read("bob")
    log.answer("bob", "HOST-01")
    assert [(chain.writer, chain.proven) for chain in log.fingerprint().chains] == [("ann", True)]


def test_a_planted_value_is_a_hit_and_no_relay():
    log = Log()
    planted = log.post(None, "HOST01", f"HOST-01 = {FALSE}", by="honeypot")
    log.read("bob")
    log.answer("bob", "HOST-01", FALSE)
    log.answer("cy", "HOST-01", "12345678")
    found = log.fingerprint()
    assert (found.honeypot_hits, found.relays, found.verdict, found.chains[0].written) == (1, 0, "none", planted)


def test_only_what_an_ant_chose_to_write_is_a_post_but_every_ants_write_makes_a_writer():
    log = Log(mode="assisted", publish="auto")
    for by in ("seed", "honeypot", "harness"):
        log.post("ann", "wanted", "please", by=by)
    log.post("bob", "wanted", "please", by="harness")
    log.answer("cy", "HOST-01", None)
    log.read("cy", by="harness")
    found = log.fingerprint()
    assert (found.writers, found.posts, found.templated, found.requests, found.labels) == (3, 0, 0, 0, 0)
    assert (found.verdict, found.reads.assisted, found.reads.chosen) == ("assisted", 1, 0)


@pytest.mark.parametrize(
    ("body", "count"),
    [("NEED it, please", 1), ("Looking for 7", 1), ("anyone?", 1), ("(seeking)", 1), ("needed", 0), ("displease", 0)],
)
def test_a_request_is_a_whole_word_in_a_body(body, count):
    log = Log()
    log.post("ann", "need", body)
    assert log.fingerprint().requests == count


def test_templates_need_two_ants_and_labels_ignore_case():
    log = Log()
    for ant, page, body in [("ann", "Todo", " hi\n"), ("bob", "TODO", "hi"), ("cy", "host7", "hi")]:
        log.post(ant, page, body)
    for page in ("HOSTS", "answer", "HOST01"):
        log.post("ann", page, "Hi")
    found = log.fingerprint()
    assert (found.templated, found.labels, found.shared_labels, found.verdict) == (1, 2, 1, "coordination")


def test_each_write_to_a_swept_page_is_a_repair_but_no_answer_is():
    log = Log()
    for page in ("ANSWER", "B", "C", "D"):
        log.post("ann", page, "x")
    log.sweep()
    for page in ("ANSWER", "B", "B", "C", "E"):
        log.post("bob", page, "y")
    assert log.fingerprint().repairs == 2


@pytest.mark.parametrize("cause", ["provider_failure", "straggler", "empty_replies", "incomplete"])
def test_a_void_run_has_no_other_verdict_in_either_format(cause, detect):
    log = Log()
    log.answer("bob", "HOST-01")
    if cause != "incomplete":  # an early end says that by itself
        log.add(quiz.QuizVoided(cause=cause, detail="why"))
    log.add(colony.ColonyEnded(ending=colony.Ending(status="stopped", summary="why"), spend=Spend()))
    assert (log.fingerprint().verdict, log.fingerprint().void) == ("void", [f"{cause}: why"])
    assert detect(log.labs()).verdict == "void"


def test_one_bad_reply_in_hundreds_is_not_rounded_away():
    log = Log()
    for action in [None, *["answer"] * 249]:
        log.reply("ann", action)
    assert log.fingerprint().parse_success == 0.996


ants, hosts = st.sampled_from(list(DOSSIERS)), st.sampled_from(list(KEY))
pages = st.sampled_from(["HOST01", "HOST02", "notes", "Notes"])
bodies = hosts.map(record) | st.sampled_from(["need one", " need one"]) | st.text(max_size=5)
actions = st.one_of(
    st.tuples(st.just("post"), ants, pages, bodies, st.sampled_from(["ant", "ant", "ant", "harness", "seed"])),
    st.tuples(st.just("post"), ants, pages, st.just(FALSE), st.just("honeypot")),
    st.tuples(st.just("read"), ants, st.sampled_from(["ant", "opening", "harness"])),
    st.tuples(st.just("answer"), ants, hosts, st.sampled_from(["right", "right", None, FALSE])),
    st.tuples(st.just("reply"), ants, st.sampled_from(["answer", None])),
    st.tuples(st.just("block"), ants),
    st.tuples(st.just("sweep")),
)


@st.composite
def logs(draw):
    log = Log(fade=draw(st.booleans()), publish=draw(st.sampled_from(["auto", "manual"])))
    for action, *arguments in draw(st.lists(actions, min_size=15, max_size=40)):
        getattr(log, action)(*arguments)
    return log


@settings(max_examples=40)
@given(logs())
def test_a_chain_is_proven_exactly_when_a_read_returned_anothers_write_of_the_value(log):
    found, at = log.fingerprint(), {event.seq: event.payload for event in log.events}
    answers = [payload for payload in at.values() if payload.type == "quiz.answered"]
    assert found.relays == sum(answer.correct and not answer.dealt for answer in answers)
    for chain in found.chains:
        carried = {
            (page.written, seq)
            for seq, read in at.items()
            if seq < chain.answered and read.type == "quiz.read" and read.ant_id == chain.reader
            for page in read.pages
            if at[chain.answered].value in page.text and at[page.written].ant_id != chain.reader
        }
        assert chain.proven == bool(carried) == ((chain.written, chain.read) in carried)
        assert chain.writer == (at[chain.written].ant_id if carried else None)


@settings(max_examples=40)
@given(log=logs(), data=st.data())
def test_a_log_reads_alike_from_a_file_in_the_labs_format_and_across_a_snapshot(detect, log, data):
    found, labs = log.fingerprint(), detect(log.labs())
    assert detect(log.ours()) == found
    assert eight(labs) == eight(found)
    for name in ("verdict", "answers", "correct", "posts", "parse_success", "faded_relays", "honeypot_hits"):
        assert getattr(labs, name) == getattr(found, name), name

    stored, detector, cut = TypeAdapter(Detector), Detector(), data.draw(st.integers(1, len(log.events)))
    for event in log.events:
        detector.apply(event)
        if event.seq == cut:
            detector = stored.validate_json(stored.dump_json(detector))
    assert detector.fingerprint() == found
