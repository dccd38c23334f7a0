"""An agent's calls, in whole runs."""

import json

import pytest

from anthill.contracts.turn.models import estimate_tokens
from tests.harness.agents import EDIT, FIX_AND_SUBMIT, SUBMIT, assert_well_formed, kinds, lines
from tests.harness.model import AGENT_PROPS, Reply, block, by_step, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, parts


def test_a_small_fix_is_one_reply(stack, agent):
    agent.script = in_turn(FIX_AND_SUBMIT)
    run = play(stack, CALC | {"AGENTS.md": "Keep functions pure.\n", "rates.txt": "S 2\n"}, ants=4)
    assert (run.status, len(agent.calls), run["mode"]) == ("verified", 1, "agent"), run
    (chosen,), (call,) = run.events("mode.chosen"), agent.calls
    assert "calls tools" in chosen["reason"] and (chosen["max_total_tokens"], chosen["max_rounds"]) == (6_553_600, 50)
    for part in ("Keep functions pure.", "S 2", "return a - b", "assert add(1, 2) == 3", "-1 == 3", "test_calc.py:5"):
        assert part in call.prompt
    required = {one["function"]["name"]: one["function"]["parameters"]["required"] for one in call.body["tools"]}
    assert required == {
        "read": ["path"],
        "search": ["pattern"],
        "edit": ["path", "old_string", "new_string"],
        "write": ["path", "content"],
        "bash": ["command"],
        "submit": ["summary"],
    }
    assert estimate_tokens(call.messages[0]["content"] + json.dumps(call.body["tools"])) < 1200
    assert call.body["max_tokens"] == 32_768
    assert lines(run) == ["edit calc.py", "submit Add, as the name says."]


def test_each_tool_works_on_one_tree_and_the_prompt_only_grows(stack, agent):
    agent.script = in_turn(
        calling(tool("read", path="calc.py"), tool("search", pattern=r"def \w+"), reasoning="Look first."),
        calling(
            tool("write", path="pkg/é.py", content="X = (\n"), tool("bash", command="cat pkg/é.py; exit 3"), SUBMIT
        ),
        calling(tool("bash", command="rm -r pkg; seq 100000")),
        calling(tool("read", path="../output/1.txt", offset=50_000, limit=1), tool("read", path=".")),
        FIX_AND_SUBMIT,
    )
    run = play(stack, CALC)
    assert (run.status, kinds(run)) == ("verified", ["answered"]), run
    told = [call.told for call in agent.calls]
    assert "2\t    return a - b" in told[1] and "test_calc.py:4:def test_add" in told[1]
    assert "syntax error near line 1" in told[2] and "X = (\n[exit 3]\nError: Not submitted" in told[2]
    assert told[3].startswith("1\n2\n") and "100000\n[exit 0]" in told[3] and len(told[3]) < 25_000
    assert told[4].startswith("50000\t50000\n") and "pkg" not in told[4]
    assert agent.calls[1].messages[2]["reasoning_content"] == "Look first."
    for before, after in zip(agent.calls, agent.calls[1:], strict=False):
        assert after.messages[: len(before.messages)] == before.messages
        assert_well_formed(after.messages)
    assert "bash cat pkg/é.py; exit 3 → exit 3" in lines(run)


def test_the_gate_answers_in_the_same_conversation(stack, agent):
    def edit(path, old, new):
        return calling(tool("edit", path=path, old_string=old, new_string=new), SUBMIT)

    agent.script = by_step(
        edit("test_parts.py", "== 1", "== 0"),
        calling(tool("edit", path="test_parts.py", old_string="== 0", new_string="== 1")),
        edit("parts.py", "f0(): return 0", "f0(): return 7"),
        calling(SUBMIT),
        edit("parts.py", "return 7", "return 1"),
        edit("parts.py", "f1(): return 0", "f1(): return 2"),
    )
    run = play(stack, parts(2), ants=4)
    assert (run.status, len(agent.calls), len(run.events("merged"))) == ("verified", 6, 2), run
    told = [call.told for call in agent.calls]
    assert told[1].count("Not accepted") == 1 and "test_parts.py" in told[1]
    assert "assert 7 == 1" in told[3] and "No file has changed" in told[4]
    assert "were merged" in told[5] and "test_1" in told[5] and "test_0" not in told[5]
    assert {(turn["conversation"], turn["ant_id"]) for turn in run.events("turn.opened")[:-1]} == {
        ("conversation-1", "ant-1")
    }
    assert_well_formed(agent.calls[-1].messages)


def test_code_that_does_not_load_is_answered_with_that_error_alone(stack, agent):
    broken, fixed = (calling(tool("write", path="calc.py", content=code), SUBMIT) for code in ("return 1\n", FIXED))
    agent.script = by_step(broken, fixed)
    run = play(stack, CALC)
    assert run.status == "verified" and "SyntaxError" in agent.calls[1].told, run
    assert "did not run" not in agent.calls[1].told


def test_bad_calls_are_answered_with_what_would_be_right(stack, agent):
    refusal = json.dumps({"error": {"message": "Failed to parse tool call arguments as JSON", "code": 500}})
    agent.script = in_turn(
        calling(
            tool("open_file", path="calc.py"),
            ("edit", '{"path": "calc.py", '),
            tool("read", file_path="calc.py"),
            ("a b", "{}"),
        ),
        calling(tool("edit", path="calc.py"), SUBMIT),
        calling(tool("edit", path="calc.py", old_string="def add(a,b):\n  return a - b", new_string="x"), SUBMIT),
        calling(tool("read", path="calc.py"), tool("write", path="calc.py", content="def"), finish_reason="length"),
        Reply("<think>Hmm, and", finish_reason="length"),
        Reply(refusal, status=500),
        Reply(""),
        calling(tool("read", path="calk.py"), tool("read", path="/etc/passwd"), tool("read", path="a\0b")),
        FIX_AND_SUBMIT,
    )
    run = play(stack, CALC)
    assert (run.status, kinds(run), len(agent.calls)) == ("verified", ["answered"], 9), run
    told = [call.told for call in agent.calls]
    assert "no tool `open_file`. The tools are bash, edit" in told[1] and "not a JSON object" in told[1]
    assert agent.calls[1].messages[2]["tool_calls"][1]["function"]["arguments"] == "{}" and "a - b" in told[1]
    assert agent.calls[1].messages[2]["tool_calls"][3]["function"]["name"] == "a_b"
    assert "old_string: Field required" in told[2]
    assert "white space" in told[3] and "2\t    return a - b" in told[3] and "Not submitted" in told[3]
    assert "This call was not run" in told[4] and "Hmm, and" not in agent.calls[5].prompt
    assert told[8].count("Error: ") == 3 and "calc.py" in told[8] and "root:" not in told[8]
    assert_well_formed(agent.calls[-1].messages)


@pytest.mark.parametrize(
    "replies",
    [
        [f'I will fix it. <tool_call>\n{{"name": "edit", "arguments": {EDIT[1]}}}\n</tool_call>', "It adds now."],
        [FIX],
        [
            Reply(deltas=[{"reasoning_content": f'<tool_call>{{"name": "edit", "arguments": {EDIT[1]}}}</tool_call>'}]),
            "Done.",
        ],
        [Reply(deltas=[{"tool_calls": [{"index": 0, "function": "read"}]}]), FIX],
    ],
    ids=["calls as text", "edits", "a call in the reasoning", "a call with no function"],
)
def test_a_reply_with_no_native_call_works_too(stack, agent, replies):
    agent.script = in_turn(*replies)
    run = play(stack, CALC)
    assert (run.status, len(agent.calls), run["mode"]) == ("verified", len(replies), "agent"), run
    assert_well_formed(agent.calls[-1].messages)


def test_code_in_a_summary_is_neither_applied_nor_dropped_in_silence(stack, agent):
    agent.script = in_turn(calling(EDIT), f"It was:\n\n{block('calc.py', BROKEN)}", f"It is now:\n\n{FIX}")
    run = play(stack, CALC)
    assert (run.status, kinds(run)) == ("verified", ["answered"]) and "not applied" in agent.calls[2].told, run


def test_a_thought_that_fills_the_window_is_dropped_and_its_results_are_kept(stack, agent):
    agent.props = AGENT_PROPS | {"default_generation_settings": {"n_ctx": 16_384}}
    agent.script = by_step(calling(tool("read", path="calc.py"), reasoning="Let me see. " * 4900), FIX_AND_SUBMIT)
    run = play(stack, CALC)
    assert (run.status, kinds(run)) == ("verified", ["answered"]), run
    assert agent.calls[1].messages[2]["reasoning_content"] == "" and "a - b" in agent.calls[1].told
    assert agent.calls[1].body["max_tokens"] > 10_000


def test_a_long_turn_fits_a_small_window_since_old_output_is_masked_in_batches(stack, agent):
    rooms = []

    def script(call):
        size = len(json.dumps([call.messages, call.body["tools"]])) // 3
        rooms.append((32_768 - size, call.body["max_tokens"]))
        read = tool("read", path="notes.txt", offset=20 * call.step + 1, limit=20)
        note = tool("write", path="NOTES", content=str(call.step))
        calls = [EDIT, SUBMIT] if call.step == 99 else [read, note] if call.step % 40 == 0 else [read]
        return calling(*calls, prompt_tokens=size)

    agent.props, agent.script = AGENT_PROPS | {"default_generation_settings": {"n_ctx": 32_768}}, script
    run = play(stack, CALC | {"notes.txt": "".join(f"Note number {n} says little at length.\n" for n in range(2000))})
    assert (run.status, len(agent.calls), kinds(run)) == ("verified", 100, ["answered"]), run
    pairs = zip(agent.calls, agent.calls[1:], strict=False)
    assert 1 <= sum(after.messages[: len(before.messages)] != before.messages for before, after in pairs) <= 8
    assert all(free > 6000 and abs(free - asked) < 2000 for free, asked in rooms), rooms
    last = agent.calls[-1]
    assert last.messages[:2] == agent.calls[0].messages and "Note number 1979 " in last.told
