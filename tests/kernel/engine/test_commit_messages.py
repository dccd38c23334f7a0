import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.kernel.evidence import Evidence
from anthill.events.colony import Ending
from anthill.selection.head import subjects_in
from anthill_kernel.engine.commits.message import compose
from anthill_kernel.state.colony import Standing

TRAILER = "Generated-by: Anthill (qwen)\n"
CONVENTIONAL = ["feat(cli): add a flag", "fix: close the file", "docs: say why", "Release 2"]
SENTENCES = ["Fixed #1 -- Closed the file.", "Added a flag.", "Said why."]
LOWER = ["net/http: close the file", "add a flag", "say why"]


def message(goal="Fix add", status="verified", summary="", log=(), failing=(), **evidence):
    ending = Ending(status=status, summary="So.", evidence=Evidence(**evidence))
    return compose(goal, Standing(summary=summary, subjects=list(log), failing=list(failing)), ending, "qwen")


@pytest.mark.parametrize(
    ("goal", "summary", "log", "subject"),
    [
        ("Add a delete command.", "", CONVENTIONAL, "feat: add a delete command"),
        ("Make the tests pass", "", CONVENTIONAL, "fix: make the tests pass"),
        ("Add tests for parse", "", CONVENTIONAL, "test: add tests for parse"),
        ("Rename f to g", "", CONVENTIONAL, "refactor: rename f to g"),
        ("x", "Fix: Close it", CONVENTIONAL, "fix: close it"),
        ("x", "perf(db)!: Cache rows.", CONVENTIONAL, "perf(db)!: cache rows"),
        ("also, please accept fractions", "", SENTENCES, "Accept fractions."),
        ("parseURL drops the port", "", SENTENCES, "parseURL drops the port."),
        ("Accept fractions.", "", LOWER, "accept fractions"),
        ("Accept fractions.", "", [*LOWER, *SENTENCES], "Accept fractions"),
        ("Accept fractions", "", LOWER[:2], "Accept fractions"),
        ("# Accept fractions\n\nSuch as 1/2.", "Done.", [], "Accept fractions"),
        ("Accept fractions", '{"summary": "x y"}', [], "Accept fractions"),
        ("Accept fractions", "word " * 30, [], "Accept fractions"),
        ("Accept fractions\nsuch as 1/2", "", [], "Accept fractions such as 1/2"),
        ("x", "fixup! Read halves. " + "Because. " * 9, [], "Read halves"),
        ("word " * 30, "", [], "word " * 13 + "word..."),
    ],
)
def test_the_subject_is_the_summarys_or_the_goals_in_the_style_of_the_log(goal, summary, log, subject):
    assert message(goal, summary=summary, log=log).split("\n")[0] == subject


def test_the_body_says_why():
    assert message(summary="Add\tthe terms\r\n\r\nIt subtracted.") == f"Add the terms\n\nIt subtracted.\n\n{TRAILER}"
    assert message(summary="Add the terms") == f"Add the terms\n\nGoal: Fix add\n\n{TRAILER}"
    assert message(fixed=["t::a"]) == f"Fix add\n\nTests that failed, and now pass:\n- t::a\n\n{TRAILER}"


def test_a_summary_that_was_wrapped_wider_is_wrapped_afresh():
    line, item = ("word " * 15).strip() + " end", "- " + "x" * 60
    body = message(summary=f"Fix add\n\n{line}\n{line}\n{item}\n{item}").split("\n\n")[1].split("\n")
    assert [len(line) for line in body] == [69, 68, 18, 62, 62]


def test_only_work_that_is_unfinished_says_so():
    assert message(status="needs_review", changed_tests=["t.py"]) == f"Fix add\n\n{TRAILER}"
    assert re.match(r"WIP: Fix add\n.*Not done:\n- docs\n", message(status="needs_review", undone=["docs"]), re.S)
    stalled = message(status="stalled", failing=[f"t{number}" for number in range(7)])
    assert stalled.startswith("WIP: Fix add\n\nUnfinished: Anthill ended as stalled.") and "- and 2 more\n" in stalled


PIECES = ["Signed-off-by: A <a@b>", "co-authored-BY : A", "Generated-by: B", "---", "diff --git a b", "From: A", "#"]
PIECES += ["Anthill base: x"]
TEXT = st.lists(st.sampled_from([*PIECES, "[skip ci]", "\n", "\n\n", " ", "\r", "\0", "\x1b[2J", "é " * 35])).map(
    "".join
)


@given(TEXT, TEXT, TEXT)
def test_no_text_becomes_a_trailer_a_patch_or_a_command(goal, summary, part):
    text = message(goal, "needs_review", summary, undone=[part])
    subject, empty, *body = text.removesuffix(f"\n\n{TRAILER}").split("\n")
    assert text.endswith(f"\n\n{TRAILER}") and subject.strip() and not empty
    assert "".join(text.split("\n")).isprintable() and "[skip ci]" not in text
    assert not any(
        re.match(r"\s*[\w-]+-by\s*:|---|diff -|From:|#|Anthill base", line, re.I) for line in (subject, *body)
    )


@pytest.mark.parametrize("text", ["Use https://me:hunter2@own.test/x", "Use ghp_" + "hunter2" * 5])
def test_a_password_reaches_neither_the_users_history_nor_a_model(text):
    for said in (message(text), message(summary=text), message(text, summary="Say so"), *subjects_in(f"A\0{text}")):
        assert "hunter2" not in said and "[hidden-password]" in said


def test_the_log_is_read_without_what_people_did_not_write():
    rows = ["dependabot[bot]\0Bump x", "A\0Anthill base: uncommitted changes", "A\0fixup! x", "A\0  ", "A\0Say\x1b é  "]
    assert subjects_in("\n".join(rows)) == ["Say é"]
