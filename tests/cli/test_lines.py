"""A terminal shows the sentences of anthill.wording, and adds only totals and commands."""

import re
from typing import get_args

from anthill.events import Event, Payload, ants, approvals, board, life, society, steering
from anthill.wording import sentence
from anthill.wording.names import Names
from anthill_cli.follow import build, city, lines, quiz
from anthill_cli.follow import life as follow_life
from tests.harness.model import block, in_turn
from tests.harness.projects import FIX


def event(payload):
    return Event(colony_id="c", seq=1, ts=0, cause=None, payload=payload)


def test_a_whole_runs_lines_are_the_tables_sentences(stack, model, calc):
    model.script = in_turn("I cannot say.", block("calc.py", "def add(a, b):\n    return a * b"), FIX)
    run = stack.build(calc, "--ants", "1")
    names, sentences = Names(), []
    for logged in map(event, stack.events(run)):
        names.apply(logged)
        sentences.append(sentence(logged, names)[2])

    shown, rest = run.stderr.splitlines()[2:], iter(sentences)  # after the colony's id and its link
    assert all(re.sub(r" \[(attempt \d+|[\d,]+ tokens)]$", "", line).strip() in rest for line in shown), run
    for fact in (
        r"^First check: 0 passing, 1 failing$",
        r"^task-1 posted: .* \(calc.py\)$",
        r"^  ant-1 started on task-1 \(fix.*\) \[attempt 1]$",
        r"^  The reply of \S+ on task-1 was not used: .+ \[[\d,]+ tokens]$",
        r"^  \S+ for task-1 was rejected: .+ \[[\d,]+ tokens]$",
        r"^Merged \S+ for task-1: 1 passing, 0 failing \[[\d,]+ tokens]$",
    ):
        assert re.search(fact, run.stderr, re.M), (fact, run)


def test_a_sentence_has_its_optional_parts_only_when_they_have_a_value():
    for payload, said in (
        (board.TaskPosted(task_id="task-1", title="<files?a|b>"), "task-1 posted: <files?a|b>"),
        (steering.ColonyPaced(seconds=0), "At full speed"),
        (steering.ColonyExtended(max_rounds=None, max_total_tokens=1000, max_usd_cents=None), "Extended to 1,000 tokens"),
        (steering.ColonyExtended(max_rounds=3, max_total_tokens=9, max_usd_cents=150), "Extended to 9 tokens, $1.50, 3 rounds"),
        (society.FactionsChanged(factions=[]), "Factions: none"),
        (society.FactionsChanged(factions=[["a", "b"], ["c"]]), "Factions: a, b; c"),
        (ants.AntDied(ant_id="ant-1", reason="No health", killed=False), "ant-1 died: No health"),
        (life.DnaRead(dna="", skills=[], warnings=["Too long."], earlier=[]), "DNA read. Its skills: none. Too long."),
    ):  # fmt: skip
        assert sentence(event(payload))[2] == said


def test_a_wait_for_approval_gives_the_command():
    asked = approvals.ApprovalRequested.model_construct(request_id="r1", task_id="task-1", summary="Merge it")
    text, _ = lines.line_of(Event.model_construct(payload=asked), Names())
    assert text.startswith("Waiting for approval r1: Merge it") and "`anthill approvals approve r1`" in text


def test_the_terminal_names_only_events_that_exist():
    known = {kind.model_fields["type"].default for kind in get_args(get_args(Payload)[0])}
    assert lines._INDENTED.union(*(module._SHOWN for module in (lines, build, city, follow_life, quiz))) <= known
