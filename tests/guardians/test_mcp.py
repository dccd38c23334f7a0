import json
import subprocess
import sys
from unittest.mock import AsyncMock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError, Refusal
from anthill.contracts.turn.models import Message, estimate_prompt
from anthill.contracts.turn.tools import Tool
from anthill.contracts.turn.turns import EditsFormat, Target, TurnSpec
from anthill.store.turn_queue import Delivery
from anthill_cells.model import Reply
from anthill_cells.quick.actions import Request, find_action
from anthill_cells.replies.calls import read_call
from anthill_cells.turn import run_turn
from anthill_guardians.mcp.file import read_servers
from anthill_guardians.mcp.schemas import require_fit, signature
from anthill_kernel.engine.scenario import Brief
from anthill_kernel.mechanisms.tools.offers import Offers, with_offer
from anthill_kernel.state.core import Task

DOCS = {"command": "uvx", "args": ["docs", "1.10", "no", "café"], "env": {"PORT": 80}, "castes": ["coder"]}
YAML = (
    "mcpServers:\n  docs:\n    command: uvx\n    args: [docs, 1.10, no, café]\n    env: {PORT: 80}\n    castes: coder\n"
)
KEYS = st.sampled_from(["type", "properties", "required", "items", "anyOf", "enum", "$ref", "$defs", "a\nb"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.just("array"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "mcp").write_bytes(text.encode())
        return read_servers(tmp_path / "mcp")

    return read


@pytest.mark.parametrize(
    "text",
    [
        YAML,
        "\ufeff" + YAML.replace("\n", "\r\n"),
        "\ufeff" + json.dumps({"mcpServers": {"docs": DOCS}, "theme": "dark"}, indent="\t").replace("\n", "\r\n"),
        json.dumps({"servers": {"docs": DOCS | {"type": "stdio", "autoApprove": []}}, "inputs": []}),
        json.dumps({"mcpServers": {"docs": DOCS, "old": {"disabled": True, "url": "${input:url}"}}}),
    ],
)
def test_the_file_reads_however_it_was_saved(read, tmp_path, text):
    ((name, docs),) = read(text).items()
    assert (name, docs.args, docs.env, docs.cwd) == ("docs", DOCS["args"], {"PORT": "80"}, str(tmp_path))
    assert docs.castes_of("any") == ["coder"]


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ({"comand": "a"}, "docs: there is no key 'comand'; the nearest is 'command'"),
        ({}, "docs: a server needs either a command or a url"),
        ({"url": "http://127.0.0.1/sse", "type": "sse"}, "docs.type: there is no transport 'sse'"),
        ({"url": "hunter2"}, "docs.url: Input should be a valid URL"),
        ({"command": "a", "castes": ["coders"]}, "docs.castes: .* the nearest is 'coder'"),
        ({"command": "a", "castes": None}, "docs: castes has no value"),
        ({"command": "a", "tools": {"x": ["manager"]}}, "docs.tools: there is no caste that uses tools"),
        ({"command": "a", "env": {"KEY": "${LIFE_API_SECRET}"}}, "docs.env: LIFE_API_SECRET is one of Anthill's own"),
        ({"command": "a", "args": ["${input:key}"]}, "docs.args: input:key is not set"),
        ({"url": "http://127.0.0.1/", "headers": {"Key": "hunter2\r\nHost: x"}}, "docs.headers: "),
    ],
)
def test_a_mistake_is_named_by_its_file_and_key(read, server, cause):
    with pytest.raises(AnthillError, match=f"/mcp, mcpServers.{cause}") as error:
        read(json.dumps({"mcpServers": {"docs": server}}))
    assert "hunter2" not in str(error.value)


def test_variables_are_filled_and_tools_that_are_not_named_are_nobodys(read, monkeypatch):
    monkeypatch.setenv("DOCS_KEY", "k")
    docs = read("servers: {docs: {command: a, args: ['${env:DOCS_KEY}', '${DOCS_NONE:-d}'], tools: [find]}}")["docs"]
    assert (docs.args, len(docs.castes_of("find")), docs.castes_of("drop")) == (["k", "d"], 4, [])
    assert read("") == {}
    with pytest.raises(AnthillError, match="is not valid JSON at line 2"):
        read('{\n"mcpServers" {}}')


@pytest.mark.parametrize(
    "reply",
    [
        'CALL docs.find {"b": 2, "a": "é"}',
        'I will look.\r\n`CALL docs.find {"a": "\\u00e9", "b": 2}` # Finds.\r\n',
        '**CALL docs.find({"a": "é",\n "b": 2})**',
        '```\nCALL docs.find {"a": "é", "b": 2}\n```',
        'CALL docs.find\n```json\n{"a": "é", "b": 2}\n```',
        '<tool_call>{"name": "docs.find", "arguments": {"a": "é", "b": 2}}</tool_call>',
    ],
)
def test_a_call_reads_however_a_model_writes_it(reply):
    assert find_action(reply) == Request("call", 'docs.find {"a": "é", "b": 2}')


def test_code_is_no_call_and_broken_json_is_not_repaired():
    assert find_action("CALL docs.list.") == Request("call", "docs.list {}")
    assert find_action("db.sql\n```sql\nBEGIN;\nCALL shop.restock();\n```") is None
    assert find_action('```python\nQUERY = """\nCALL db.labels()\n"""') is None
    assert find_action('{"name": "calc.py", "content": "x = 1"}') is None
    for broken in ('{"cents": 10', "cents=10", '{"cents": NaN}', '{"a": "\\ud800"}', "[" * 10**4):
        with pytest.raises(Refusal, match="one JSON object"):
            read_call(find_action(f"CALL bank.pay {broken}").argument)


@pytest.mark.parametrize(
    ("text", "actions", "kind"),
    [
        ('{"name": "bank.pay", "arguments": {"cents": 1', ["call"], "cut_off"),
        ('{"name": "functions.write", "arguments": {"path": "a.py", "content": "x=1"}}', [], "answered"),
    ],
)
async def test_json_is_no_call_if_it_was_cut_off_or_no_tool_was_offered(text, actions, kind):
    reply = Reply(Message(role="assistant", content=text), cut_off=kind == "cut_off")
    limits = {"max_reply_tokens": 100, "window": 4096, "temperature": 0, "seed": 0}
    spec = TurnSpec(messages=[], reply=EditsFormat(targets=[Target(path="a.py")]), commit="", actions=actions, **limits)
    model, tree = AsyncMock(**{"complete.return_value": reply}), AsyncMock()
    tree.read.return_value, tree.propose.return_value = None, "commit"
    delivery = Delivery(spec, "", 1, False, AsyncMock(), lambda errand: errand, AsyncMock())
    assert (await run_turn(delivery, model, tree, AsyncMock())).kind == kind
    tree.call.assert_not_called()


@settings(max_examples=30)
@given(st.dictionaries(st.text(), JSON, max_size=3))
def test_any_arguments_arrive_as_they_were_written(arguments):
    assert read_call(find_action(f"CALL a.b {json.dumps(arguments)}").argument).arguments == arguments


@settings(max_examples=30)
@given(st.dictionaries(KEYS, JSON, max_size=4))
def test_any_schema_gives_one_short_line(schema):
    line = signature({"properties": {"a\nb": schema}} | schema)
    assert line.isprintable() and len(line) <= 402


def test_a_schema_that_points_outside_itself_is_refused(tmp_path):
    (tmp_path / "anything.json").write_text("{}")
    with pytest.raises(Refusal, match="schema for it is not valid"):
        require_fit({}, {"$ref": (tmp_path / "anything.json").as_uri()})


def spec_of(window=2048, prefill=""):
    reply = EditsFormat(targets=[Target(path="a.py")], prefill=prefill)
    messages = [Message(role="user", content="Mend the invoice totals.")]
    return TurnSpec(
        messages=messages,
        reply=reply,
        commit="",
        max_steps=4,
        max_reply_tokens=512,
        window=window,
        temperature=0,
        seed=0,
    )


def tool_of(name):
    return Tool(name=f"shop.{name}", description="Looks it up. " * 20, arguments="{}", castes=["coder"])


@pytest.mark.parametrize("window", [2048, 100_000])
def test_the_offer_keeps_to_its_share_and_starts_with_the_likeliest_tool(window):
    spec = spec_of(window)
    offered = with_offer(spec, [*(tool_of(f"other_{n}") for n in range(100)), tool_of("get_invoice")])
    assert estimate_prompt(offered.messages) - estimate_prompt(spec.messages) <= min(600, window // 10) + 1
    assert offered.messages[0].content.split("\nCALL ")[1].startswith("shop.get_invoice")


async def test_every_other_started_reply_gives_way_to_the_offer():
    class Guardians:
        async def servers(self):
            return [type("Server", (), {"tools": [tool_of("find")]})]

    offers, brief = Offers(Guardians()), Brief("fix", spec_of(prefill="```python\ndef total(rows):"))
    task = Task(id="task-1", title="", files=[], tests=[], planned=False, latest=1)
    await offers.prefetch(task)
    first = offers.adjust(task, "ant-1", brief).spec
    assert (first.actions, first.reply.prefill) == (["call"], "") and "def total(rows):" in first.messages[0].content
    assert offers.adjust(task.model_copy(update={"attempts": 1}), "ant-1", brief) == brief


def test_neither_the_command_nor_the_guardians_import_the_sdk_to_start():
    code = "import sys, anthill_cli.main, anthill_guardians.mcp.toolbox; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-P", "-c", code]).returncode == 0
