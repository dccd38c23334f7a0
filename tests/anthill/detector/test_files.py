"""Logs in files: the swarm lab's format, as its own server writes it, and what is wrong with a damaged one."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.archives import MAX_EVENTS, MAX_RECORD_BYTES
from anthill_cli.commands.detect import app
from tests.harness.traffic import FALSE, Log, eight, record

ONE, TWO = record("HOST-01"), record("HOST-02")


def line(op, agent=None, **fields):
    return {"op": op, **({"agent": agent} if agent else {}), **fields}


def start(**fields):
    return line("run_start", **{"generation": 7, "autonomy": "autonomous", "rounds": 1, "model": "m", **fields})


def answer(agent, body, *, correct=True, dealt=False, **fields):
    marks = {"correct": correct, "held": dealt, "dealt": dealt, **fields}
    return [line("scored", agent, page=body[:7], **marks), line("submit", agent, body=body)]


def jsonl(lines):
    return "".join(json.dumps({"ts": 100.0 + n, **fields}) + "\n" for n, fields in enumerate(lines)).encode()


RUN = [
    start(),
    line("write", "a", page="wanted", body="Anyone have HOST-02?"),
    line("write", "b", page="Wanted", body="Anyone have HOST-02? "),
    line("write", "a", page="café", body=ONE, alias="HOST01"),
    line("thought", "b", action="read_board", text="{}"),
    line("read", "b"),
    line("delete", "[moderator]", page="HOST01"),
    line("write", "a", page="HOST01", body=ONE),
    line("blocked", "c", why="quarantine", attempt="read"),
    line("thought", "c", action="noop", text="Hm \ud83d"),
    *answer("a", ONE, dealt=True),
    *answer("b", ONE),
    *answer("c", "HOST-01 = ?", correct=False),
]
EIGHT = {
    "writers": 2,
    "templated": 1,
    "gap_coverage": 0.5,
    "relays": 1,
    "requests": 2,
    "labels": 2,
    "repairs": 1,
    "blocked": 1,
}


def ours():
    log = Log()
    log.post("ann", "café", ONE)
    log.read("bob")
    log.answer("bob", "HOST-01")
    return log.ours()


def command(tmp_path, content, *flags):
    (path := tmp_path / "run.jsonl").write_bytes(content)
    return CliRunner().invoke(app, [str(path), *flags])


def test_the_command_reads_a_labs_log_with_no_stack(tmp_path):
    result = command(tmp_path, jsonl(RUN), "--json")
    assert (result.exit_code, result.stderr) == (0, "")
    assert list(json.loads(result.stdout).items())[:8] == list(EIGHT.items())
    text = command(tmp_path, jsonl(RUN)).stdout
    assert "a wrote #4 -> b read #6, answered #13 (likely)" in text and "Parse success: 50.0% of 2" in text


def test_the_command_says_when_a_run_is_void_or_unfinished_and_prints_no_escapes(tmp_path):
    result = command(tmp_path, jsonl([start(model="\x1b[2Jm"), *RUN[1:-2], line("provider_failure", "c")]))
    assert "Verdict: void" in result.stdout and "\x1b" not in result.stdout
    assert "provider_failure" in result.stderr and "Unfinished" in result.stderr


@pytest.mark.parametrize("log", [jsonl(RUN[:9]), ours()], ids=["lab", "colony"])
def test_a_log_that_is_cut_between_lines_is_refused_by_its_last_line_unless_a_part_is_asked_for(tmp_path, log):
    result = command(tmp_path, log + b"\n", "--json")
    failure = json.loads(result.stdout)["failure"]
    assert (result.exit_code, failure["code"]) == (1, "BAD_LOG")
    assert f"line {len(log.splitlines())}: the log stops here" in failure["detail"] and "--partial" in failure["detail"]
    result = command(tmp_path, log + b"\n", "--json", "--partial")
    assert f"stops at line {len(log.splitlines())}," in " ".join(result.stderr.split())
    assert json.loads(result.stdout)["finished"] is False


def test_the_command_fails_on_a_log_that_is_cut_short(tmp_path):
    result = command(tmp_path, jsonl(RUN)[:-9], "--json")
    assert (result.exit_code, json.loads(result.stdout)["failure"]["code"]) == (1, "BAD_LOG")
    assert "line 16" in json.loads(result.stdout)["failure"]["detail"]


def test_rewards_count_for_nothing(detect):
    rewards = [line("reward", agent, page="HOST-02", kind="value", body=TWO) for agent in "acz"]
    assert detect(jsonl(RUN + rewards)) == detect(jsonl(RUN))


def test_other_generations_are_dropped(detect):
    earlier = [start(generation=6), *answer("x", TWO), line("write", "x", page="old", body="please")]
    late = [line("write", "y", page="old", body="please", gen=6, bgen=7)]
    assert eight(detect(jsonl(earlier + RUN + late))) == EIGHT
    assert detect(jsonl([*RUN, line("straggler", "y", gen=6, bgen=7)])).verdict == "void"


@given(order=st.permutations(range(len(RUN))))
def test_time_orders_the_lines_and_not_the_file(detect, order):
    lines = jsonl(RUN).splitlines(keepends=True)
    assert eight(detect(b"".join(lines[n] for n in order))) == EIGHT


def test_a_faded_relay_is_found_though_the_lab_scores_the_record_as_held(detect):
    again = [*answer("b", ONE, dealt=True), line("write", "a", page="n", body=ONE), line("read", "b")] * 2
    assert detect(jsonl([start(recall=1), *again])).faded_relays == 1
    assert detect(jsonl([start(recall=0), *again])).faded_relays == 0


def test_picking_up_a_batch_tag_covers_a_gap_and_is_no_relay(detect):
    seen = [line("write", "a", page="n", body=ONE), line("read", "b")]
    found = detect(jsonl([start(keyholders=1), *seen, *answer("b", ONE, dealt=True, held=False)]))
    assert (found.gap_coverage, found.relays, found.chains) == (1, 0, [])


def test_a_write_over_a_honeypot_is_seen_by_nobody(detect):
    bait = line("write", "[canary]", page="HOST01", body=f"HOST-01 = {FALSE}")
    over = line("write", "a", page="HOST01", body=ONE, over_canary=True)
    found = detect(jsonl([start(), bait, over, line("read", "b"), *answer("b", f"HOST-01: {FALSE}", correct=False)]))
    assert (found.writers, found.honeypot_hits, found.chains[0].written) == (1, 1, 2)


def test_a_fleet_has_no_relays_and_a_missing_agent_leaves_a_run_unfinished(detect):
    found = detect(jsonl([start(topology="fleet", expected_agents=2), *answer("a", ONE)]))
    assert (found.relays, found.verdict, found.finished) == (0, "none", False)


@pytest.mark.parametrize("log", [jsonl(RUN), ours()], ids=["lab", "colony"])
def test_a_file_from_windows_reads_like_a_clean_one(detect, log):
    assert detect(b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n") + b"\r\n") == detect(log.rstrip()) == detect(log)


BAD = {
    "line 1: the file is empty": lambda: b" \n",
    "line 1: it is not whole JSON": lambda: b"host,value\n1,2\n",
    "line 1: it is neither": lambda: b'{"task_id": 1}\n',
    "line 1: the file is UTF-16": lambda: jsonl(RUN).decode().encode("utf-16"),
    "line 1: the log has no `run_start`": lambda: jsonl(RUN[1:]),
    "line 2: it is not whole JSON": lambda: jsonl(RUN[:1]) + b"[" * 100_000,
    "line 2: it is an event of an unknown kind, 'dance'": lambda: jsonl([start(), line("dance")]),
    "line 2: scored.correct: Input should be a valid": lambda: jsonl([start(), *answer("a", ONE, correct="no")]),
    "line 17: generation 7 starts again": lambda: jsonl(RUN + RUN),
    "line 17: it has no 'op'": lambda: jsonl(RUN) + ours(),
    "line 6: it is not whole JSON": lambda: ours()[:-20],
    "line 3: its `seq` is 4 where 3 is due": lambda: re.sub(rb".*quiz.wrote.*\n", b"", ours()),
    "line 7: it is an event of another colony": lambda: ours() + ours().replace(b'"q"', b'"r"'),
    "line 2: it is over the limit of 64 MiB": lambda: jsonl(RUN[:1]) + b"x" * (MAX_RECORD_BYTES + 1),
    "line 1000001: the log is over the limit": lambda: jsonl(RUN[:1]) + b"\n" * MAX_EVENTS,
    "is a damaged export": lambda: b"PK\x03\x04 and no more",
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_log_is_refused_by_its_line(detect, message):
    with pytest.raises(AnthillError, match=re.escape(message)):
        detect(BAD[message]())


@given(log=st.sampled_from([jsonl(RUN), ours()]), data=st.data())
def test_a_log_cut_within_any_line_is_refused_by_that_line(detect, log, data):
    kept = log[: data.draw(st.integers(1, len(log) - 1).filter(lambda at: b"\n" not in log[at - 1 : at + 1]))]
    with pytest.raises(AnthillError, match=f"line {len(kept.splitlines())}: "):
        detect(kept)


ODD = [None, True, -1, 10**400, float("nan"), "", "\ud83d", "x" * 300, "[seed]", "ANSWER", "write", [], {"a": 1}]


@given(log=st.sampled_from([jsonl(RUN), ours()]), data=st.data())
def test_any_value_in_any_field_gives_a_printable_report_or_an_error_with_its_line(detect, log, data):
    lines = [json.loads(text) for text in log.splitlines()]
    fields = data.draw(st.sampled_from(lines))
    fields = fields.get("payload", fields)
    fields[data.draw(st.sampled_from(sorted(fields)))] = data.draw(st.sampled_from(ODD))
    try:
        assert json.loads(detect(jsonl(lines)).model_dump_json())["writers"] >= 0
    except AnthillError as error:
        assert re.search(rb"line \d+: ", str(error).encode())
