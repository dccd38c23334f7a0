"""The parsing of an agent's calls, its edits, its prompt and its limits."""

import json
from unittest.mock import AsyncMock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import Refusal
from anthill.contracts.guardians.trees import Lines, Saved
from anthill.contracts.turn.models import Message
from anthill.contracts.turn.turns import Step
from anthill_cells.agent.calls import find_calls
from anthill_cells.agent.context import next_prompt
from anthill_cells.agent.limits import limit_met
from anthill_cells.model import Reply
from anthill_cells.tools.edit import Edit
from anthill_cells.tools.tool import CallContext
from tests.harness.agents import assert_well_formed

READ = '{"name": "read", "arguments": {"path": "a.py"}}'
QWEN = "<tool_call>\n<function=read>\n<parameter=path>\na.py\n</parameter>\n</function>\n</tool_call>"
MARKUP = ["<tool_call>", "</tool_call>", "<function=write>", "<parameter=path>", "</parameter>", "<think>", "</think>"]
TEXT = st.lists(st.sampled_from([*MARKUP, READ, "\n", "```", "{", '"', "é"]) | st.text(max_size=5)).map("".join)


def calls_in(text, cut_off=False, **fields):
    reply = Reply(Message(role="assistant", content=text, provider_fields=fields), cut_off)
    return [(call.name, call.arguments) for call in find_calls(reply, lambda call: call.name in ("read", "write"))]


@pytest.mark.parametrize(
    "text",
    [
        READ,
        f"I will look.\n```json\n{READ}\n```",
        f"It has:\n```python\nx = {READ.replace('a.py', 'b.py')}\n```\n- So:\n  ```json\n  {READ}\n  ```",
        f"Let me look at {{it}}: <tool_call>{READ}</tool_call>",
        f"<tool_call>{READ}</tool_call>\n<tool_response>x = 1</tool_response>\n<tool_call>{READ}</tool_call>",
        f"<think>Not <tool_call>{READ.replace('a.py', 'b.py')}</tool_call></think>[TOOL_CALLS] [{READ}]",
        f"<think>I need the file.\n{QWEN}",
        QWEN,
        f"Look.\r\n{QWEN}".replace("\n<", "\r\n<").replace("\na.py", "\r\na.py"),
        QWEN.removeprefix("<tool_call>\n"),
        "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>a.py</arg_value>\n</tool_call>",
    ],
)
def test_a_call_is_read_however_a_model_writes_it(text):
    assert calls_in(text) == [("read", {"path": "a.py"})]


def test_a_call_that_ends_the_reasoning_counts_and_one_that_is_only_considered_does_not():
    assert calls_in("", reasoning_content=f"So:\n{QWEN}\n") == [("read", {"path": "a.py"})]
    assert calls_in("", reasoning_content=f"{QWEN}\nNo, wait.") == calls_in("Done.", reasoning_content=QWEN) == []


def test_json_in_prose_is_no_call():
    assert calls_in('The result is\n{"name": "Ada", "input": {"year": 1815}}') == []


@given(TEXT)
def test_content_arrives_as_it_was_written(content):
    arguments = {"path": "a", "content": content}
    assert calls_in(f"<tool_call>\n{json.dumps({'name': 'write', 'arguments': arguments})}\n</tool_call>") == [
        ("write", arguments)
    ]


@given(TEXT.filter(lambda text: not any(part in text for part in ("</parameter>", "think>", "\r"))))
def test_an_xml_value_may_hold_anything_but_its_end_tag(content):
    text = f"<tool_call>\n<function=write>\n<parameter=content>\n{content}\n</parameter>\n</function>\n</tool_call>"
    assert calls_in(text) == [("write", {"content": content})]


@given(TEXT)
def test_the_last_call_of_a_reply_that_was_cut_off_never_runs(text):
    assert all(arguments is None for _, arguments in calls_in(text, cut_off=True)[-1:])


async def edit(text, old, new, **more):
    files = AsyncMock(**{"lines.return_value": Lines(text=text, total=1), "save.return_value": Saved(commit="1" * 40)})
    context = CallContext(files, None, "0" * 40, "", "", 1000)
    await Edit(path="a.txt", old_string=old, new_string=new, **more).run(context)
    return files.save.call_args[0][0].files["a.txt"]


CODE = "def area(r):\n    return 3.14 * r * r\n\n\ndef side(r):\n    return 2 * r\n"


@pytest.mark.parametrize(
    ("old", "why"),
    [
        ("def side(r):\n\treturn 2 * r", "white space at line 6.*\n5\tdef side"),
        ("def area(r):\n    return 3.1 * r * r", "differs at line 2.*\n2\t    return 3.14"),
        ("return 3.15 * r * r", "differs at line 2"),
        ("5\tdef side(r):", "line numbers"),
        ("(r):", "more than once, at lines 1, 5"),
        ("import os", "Nothing there is like it"),
        ("", "old_string is empty"),
    ],
)
async def test_an_edit_that_does_not_match_says_why(old, why):
    with pytest.raises(Refusal, match=f"(?s){why}"):
        await edit(CODE, old, "x")


@given(*[st.text("ab \n", max_size=size) for size in (12, 4, 3)])
async def test_an_edit_changes_exactly_one_place_or_is_refused(text, old, new):
    places = [at for at in range(len(text) + 1) if text.startswith(old, at)]
    if len(places) == 1 and old != new:
        assert await edit(text, old, new) == text[: places[0]] + new + text[places[0] + len(old) :]
    else:
        with pytest.raises(Refusal):
            await edit(text, old, new)


@given(st.lists(st.tuples(st.sampled_from(["native", "text", "unsent", "guidance"]), st.integers(1, 900)), max_size=30))
def test_any_conversation_is_well_formed_fits_and_keeps_its_goal_its_guidance_and_its_last_result(moves):
    opening, steps = [Message(role="system", content="Work."), Message(role="user", content="The goal.")], []
    for number, (kind, size) in enumerate(moves, 1):
        before = next_prompt(opening, steps, 4096, 0)
        call_id, result = f"call{number}" * (kind == "native"), f"<{number}>" + " word" * size
        said = Message(role="assistant", content="So.", tool_calls=[{"id": call_id}] * bool(call_id))
        messages = {
            "guidance": [Message(role="user", content=f"<hint {number}>")],
            "unsent": [said, Message(role="user", content="Again.")],
        }.get(kind, [said, Message(role="tool", content=result, tool_call_id=call_id)])
        measured = (
            {} if kind == "guidance" else {"number": number, "prompt_tokens": before.tokens, "masked": before.masked}
        )
        steps.append(Step(messages=messages, commit="", unsent=kind == "unsent", **measured))
        after = next_prompt(opening, steps, 4096, 0)
        text = "".join(message.content for message in after.messages)
        assert_well_formed([message.as_sent() for message in after.messages])
        assert after.tokens < 3500 and "The goal." in text and messages[-1].content in text
        assert text.count("<hint") == sum(kind == "guidance" for kind, _ in moves[:number])


def steps_of(*fingerprints, **fields):
    return [Step(messages=[], commit=name, lines=["bash ls"], fingerprint=name, **fields) for name in fingerprints]


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        (steps_of(*"ababababa"), "same call 5 times"),
        (steps_of(*"abababab"), None),
        (steps_of(*"aaaa") + steps_of("a", masked=3), None),
        (steps_of("a") + steps_of("", "", "", fault="talk"), "only talked"),
        (steps_of("a") + steps_of(*[""] * 4, fault="bad_call"), None),
        (steps_of(*[""] * 5, fault="cut_off"), "cut off"),
        (steps_of(*[""] * 51), "changed no file in 50"),
        (steps_of(*map(str, range(100))), "100 steps"),
        (steps_of("a", "b", seconds=30), "1 minutes"),
    ],
)
def test_a_stall_has_its_cause(steps, why):
    outcome = limit_met(steps, 100, 60)
    assert outcome is None if why is None else outcome.kind == "stalled" and why in outcome.detail
