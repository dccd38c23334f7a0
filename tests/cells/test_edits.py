import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import Refusal
from anthill.contracts.turn.turns import Target
from anthill_cells.quick.actions import find_action
from anthill_cells.replies.edits import edited_files
from anthill_cells.replies.structured import read_json
from anthill_cells.replies.thinking import without_thinking
from tests.harness.projects import BROKEN, CALC, FIXED, TEST

CODE = FIXED.rstrip()
FENCED = f"```python\n{CODE}\n```"
DRAFT = f"```python\n{BROKEN}```"
CALL = {"name": "write_file", "arguments": {"path": "calc.py", "content": FIXED}}
SEARCH = "<<<<<<< SEARCH\n    return a - b\n=======\n    return a + b\n>>>>>>> REPLACE"


async def apply(reply, files=CALC, targets=None, cut_off=False):
    async def read(path):
        return files.get(path)

    targets = targets or [Target(path=next(iter(files)))]
    return await edited_files(without_thinking(reply), cut_off, targets, read)


NAMINGS = [
    *("", "calc.py", "./calc.py", "`calc.py`", "**calc.py**", "**`calc.py`**:", "### calc.py", "File: calc.py"),
    *("**File:** `calc.py`", "1. calc.py", "calc.py (updated)", "--- calc.py ---", "Path: calc.py\n", '"calc.py"'),
    *("Here is the corrected `calc.py`:", "To make test_calc.py pass, use this:", "It misused operator.sub, so:"),
]
ACCEPTED = {
    "name in the info string": f"```python:calc.py\n{CODE}\n```",
    "name as the info string": f"```calc.py\n{CODE}\n```",
    "name as a title": f'```python title="calc.py"\n{CODE}\n```',
    "name in a comment": f"```python\n# calc.py\n{CODE}\n```",
    "name as the first line": f"```\ncalc.py\n{CODE}\n```",
    "name in a tag": f'<file path="calc.py">\n{CODE}\n</file>',
    "fence glued to prose": f"Fixed: ```python\n{CODE}\n```",
    "fence glued to code": f"```python\n{CODE}```",
    "fence never closed": f"```python\n{CODE}",
    "no fence": CODE,
    "no fence, named": f"calc.py\n{CODE}",
    "draft in thinking": f"<think>Perhaps\n{DRAFT}\nno.</think>\n{FENCED}",
    "draft left open in thinking": f"<think>\n```python\n{BROKEN}</think>\n{FENCED}",
    "no opening tag": f"At first\n{DRAFT}\nbut it's not that.</think>{FENCED}",
    "other thinking tags": f"<thinking>{DRAFT}</thinking>\n<thinking>again</thinking>\n{FENCED}",
    "old code first": f"It was\n{DRAFT}\nand should be\n{FENCED}",
    "old code last": f"{FENCED}\ninstead of\n{DRAFT}",
    "example after": f"{FENCED}\nTry:\n```python\nfrom calc import add\nresult = add(1, 2)\nprint(result)\n```",
    "example before": f"```python\nprint(add(1, 2))\n```\nis wrong, so\n{FENCED}",
    "example after, naming the file": f"{FENCED}\nUse calc.py so:\n```python\nprint(add(1, 2))\n```",
    "example inside": f"```python\n{CODE}\n\nprint(add(1, 2))\nassert add(1, 2) == 3\n```",
    "command after": f"{FENCED}\nThen test calc.py:\n```bash\npython -m pytest\n```",
    "test echoed apart": f"{FENCED}\ntest_calc.py\n```python\n{TEST}```",
    "test echoed with no name": f"{FENCED}\n```python\n{TEST}```",
    "test echoed inside": f"```python\n{CODE}\n\n\n{TEST}```",
    "tool call": json.dumps(CALL),
    "tool call in tags": f"<tool_call>\n{json.dumps(CALL)}\n</tool_call>",
    "tool call in a fence": f"```json\n{json.dumps(CALL, indent=2)}\n```",
    "tool call, arguments as a string": json.dumps(CALL | {"arguments": json.dumps(CALL["arguments"])}),
    "tool call with raw line ends": json.dumps(CALL).replace("\\n", "\n"),
    "search and replace": f"calc.py\n{SEARCH}",
    "search and replace, fenced": f"```python\n{SEARCH}\n```",
    "search and replace, unindented": SEARCH.replace("    ", ""),
    "diff": "```diff\n--- a/calc.py\n+++ b/calc.py\n@@ -9,2 +9,2 @@\n def add(a, b):\n-    return a - b\n+    return a + b\n```",
    "a name that is nearly right": f"path/to/Calc.py\n{FENCED}",
    "a name in its own fence": f"```\ncalc.py\n```\n{FENCED}",
    "example that keeps its result": f"```python\n{CODE}\n\n# Example usage\nresult = add(1, 2)\n```",
    "no fence, then a sentence": f"{CODE}\n\nThis now adds the numbers.",
    "signature repeated afterwards": f"{FENCED}\nIt is still\n```python\ndef add(a, b):\n    ...\n```",
    "thinking in brackets": f"[THINK]{DRAFT.replace('-', '*')}[/THINK]{FENCED}",
    "diff with no header": "```diff\n-    return a - b\n+    return a + b\n```",
}
REFUSED = {
    "all thinking": (f"<think>Perhaps\n{FENCED}\nor", "all thinking"),
    "thinking, then nothing": (f"<think>{FENCED}</think>", "no code"),
    "claim": ("Done! calc.py is fixed and the tests pass.", "no code"),
    "empty": ("", "no code"),
    "no change": (DRAFT, "changed nothing"),
    "empty block": ("calc.py\n```python\n```", "no code"),
    "only an example": ("```python\nprint(add(1, 2))\n```", "changed nothing"),
    "elided": ("calc.py\n```python\n# ... everything else as before\n```", "left code out"),
    "elided after code": (f"```python\n{CODE}\n# rest of the code is unchanged\n```", "left code out"),
    "elided body": ("```python\ndef add(a, b):\n    # existing code here\n    pass\n```", "left code out"),
    "syntax error": ("```python\ndef add(a, b):\n    return (a +\n```", "syntax error"),
    "parent folder": (f"../calc.py\n{FENCED}", "outside the project"),
    "absolute path": (f"/etc/calc.py\n{FENCED}", "outside the project"),
    "home folder": (f"~/calc.py\n{FENCED}", "outside the project"),
    "Windows path": (f"..\\calc.py\n{FENCED}", "outside the project"),
    "outside, in prose": (f"Save this as ../calc.py:\n{FENCED}", "outside the project"),
    "outside, in a comment": (f"```python\n# ../calc.py\n{CODE}\n```", "outside the project"),
    "git's folder": (f".git/hooks/x.py\n{FENCED}", "outside the project"),
    "outside, in a tool call": (json.dumps(CALL).replace("calc.py", "a/../../calc.py"), "outside the project"),
    "search that misses": (f"calc.py\n{SEARCH.replace('a - b', 'a / b')}", "are not in it"),
}


@pytest.mark.parametrize("reply", ACCEPTED.values(), ids=ACCEPTED)
async def test_an_edit_is_found_however_it_is_dressed(reply):
    assert await apply(reply) == {"calc.py": FIXED}


@given(
    naming=st.sampled_from(NAMINGS),
    fence=st.sampled_from(["```", "````", "~~~"]),
    language=st.sampled_from(["", "python", "py", "Python", " python "]),
    indent=st.sampled_from(["", "  ", "    ", "\t"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
)
async def test_names_fences_indents_and_line_ends_combine(naming, fence, language, indent, line_end):
    lines = [naming, fence + language, *CODE.split("\n"), fence, "That is all."]
    assert await apply(line_end.join(indent + line for line in lines)) == {"calc.py": FIXED}


@pytest.mark.parametrize(("reply", "reason"), REFUSED.values(), ids=REFUSED)
async def test_nothing_is_applied_and_the_ant_is_told_why(reply, reason):
    with pytest.raises(Refusal, match=reason):
        await apply(reply)


@pytest.mark.parametrize(
    "reply", [f"```python\n{CODE[:-4]}", CODE, json.dumps(CALL)[:-9], f"{FENCED}\nb.py\n```\nx = 1"]
)
async def test_a_reply_that_was_cut_off_in_its_code_is_refused(reply):
    with pytest.raises(Refusal, match="cut off"):
        await apply(reply, cut_off=True)


async def test_a_reply_that_was_cut_off_after_its_code_is_used():
    assert await apply(f"{FENCED}\nFor example:\n```python\nprint(ad", cut_off=True) == {"calc.py": FIXED}


@pytest.mark.parametrize(
    "extra", ['TAG = "</think>"', "TAG = '<think>'", "# strips </think>", 'DOC = """\n    ```\n    x\n    ```\n"""']
)
async def test_tags_and_fences_in_code_are_code(extra):
    assert await apply(f"```python\n{extra}\n\n\n{CODE}\n```") == {"calc.py": f"{extra}\n\n\n{FIXED}"}


LARGE = '''"""Shapes."""
import math


def area(r):
    return math.pi * r


class Square:
    def side(self):
        return 1

    def area(self):
        """In square metres."""
        return 0


class Line:
    def area(self):
        return -1
'''


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("def area(r):\n    return math.pi * r * r", "pi * r", "pi * r * r"),
        ('def area(self):\n    """In square metres."""\n    return 4', "return 0", "return 4"),
        ("    def area(self):\n        return 4", "return 0", "return 4"),
        ("class Line:\n    def area(self):\n        return 0", "return -1", "return 0"),
        ("class Square:\n    def side(self):\n        return 2", "return 1", "return 2"),
        ("import os\ndef area(r):\n    return math.pi * r", "import math", "import math\nimport os"),
    ],
)
async def test_a_definition_replaces_its_namesake_and_nothing_else(code, old, new):
    targets = [Target(path="shapes.py", definitions=["Square.area"], whole=False)]
    assert await apply(f"```\n{code}\n```", {"shapes.py": LARGE}, targets) == {"shapes.py": LARGE.replace(old, new)}


async def test_a_whole_file_may_drop_an_unused_import_but_not_a_used_one():
    files = {"a.py": "import os\nimport re\n\n\ndef f():\n    return re.I\n"}
    assert await apply("```\nimport re\n\n\ndef f():\n    return re.I\n```", files) == {"a.py": files["a.py"][10:]}
    assert "import re" in (await apply("```\ndef f():\n    return re.M\n```", files))["a.py"]


async def test_blocks_with_no_name_go_to_the_files_that_define_them():
    files = {"a.py": "def f():\n    return 0\n", "my dir/é b.py": "def g():\n    return 0\n"}
    reply = "```\ndef g():\n    return 2\n```\n```\ndef f():\n    return 1\n```\nc.py\n```\nX = 1\n```"
    assert await apply(reply, files, [Target(path=path) for path in files]) == {
        "a.py": "def f():\n    return 1\n",
        "my dir/é b.py": "def g():\n    return 2\n",
        "c.py": "X = 1\n",
    }


async def test_javascript_methods_and_go_functions_are_replaced_too():
    script = "class A {\n  f() {\n    return 0;\n  }\n  g() {}\n}\nmodule.exports = { A };\n"
    targets = [Target(path="a.js", definitions=["A.f"])]
    assert await apply("```js\nf() {\n  return 1;\n}\n```", {"a.js": script}, targets) == {
        "a.js": script.replace("0", "1")
    }
    go = 'package a\n\nimport "fmt"\n\n// F prints.\nfunc F() { fmt.Println(0) }\n\nfunc G() {}\n'
    reply = '```go\nimport (\n\t"fmt"\n\t"os"\n)\nfunc F() { fmt.Println(os.Args) }\n```'
    assert await apply(reply, {"a.go": go}) == {
        "a.go": go.replace('"fmt"', '"fmt"\nimport "os"').replace("0", "os.Args")
    }


@pytest.mark.parametrize(
    ("path", "old", "code"),
    [
        ("a.py", "def f():\n    return 0\ndef g():\n    return 2\n", "def f():\n    return 1\ndef g():\n    ..."),
        ("a.py", "from .b import g\ndef f():\n    return 0\n", "def f():\n    return 1"),
        (
            "a.py",
            "@dataclass\nclass A(B):\n    def f(self):\n        return 0\nX = 2\n",
            "class A:\n    def f(self):\n        return 1",
        ),
        ("a.py", "class A:\n    @property\n    def f(self):\n        return 0\n", "def f(self):\n    return 1"),
        (
            "a.py",
            "class A:\n    @property\n    def f(self):\n        return 0\n    @f.setter\n    def f(self, x):\n        g(x)\n",
            "class A:\n    @property\n    def f(self):\n        return 1",
        ),
        ("a.py", "def f(): pass\nregister(f, level=0)\nstart()\n", "register(f, level=1)"),
        ("a.js", "export function f() { return 0 }\n", "function f() { return 1 }"),
        ("a.js", "let f = () => 0\nlet g = 2\nmodule.exports = { f, g }\n", "let f = () => 1\nmodule.exports = { f }"),
    ],
)
async def test_what_a_reply_leaves_unsaid_is_kept(path, old, code):
    assert await apply(f"{path}\n```\n{code}\n```", {path: old}) == {path: old.replace("0", "1")}


async def test_a_file_with_no_definitions_must_come_whole():
    old = "add() {\n  echo $(($1 - $2))\n}\nmul() {\n  echo $(($1 * $2))\n}\n"
    new = old.replace("-", "+")
    with pytest.raises(Refusal, match="only part"):
        await apply(f"lib.sh\n```sh\n{new.partition('mul')[0]}```", {"lib.sh": old})
    assert await apply(f"This:\n```\n$1 - $2\n```\nis wrong.\n```sh\n{new}```", {"lib.sh": old}) == {"lib.sh": new}


async def test_a_text_file_that_was_seen_in_part_cannot_be_overwritten():
    with pytest.raises(Refusal, match="only part"):
        await apply("```\nc\n```", {"a.txt": "a\nb\n"}, [Target(path="a.txt", whole=False)])


PIECES = [
    *("```", "~~~", "python", "diff", "\n", "\n", "    ", "calc.py", "../", "<think>", "</think>", '"', "{", "# ")
]
PIECES += [CODE, SEARCH, json.dumps(CALL), "class add:", "import x", "@@ ", "+++ ", "-", "READ ", "\x00", "é", "def"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=25).map("".join), st.booleans())
async def test_any_reply_gives_safe_edits_or_a_refusal(reply, cut_off):
    with suppress(Refusal):
        find_action(reply)
        files = await apply(reply, cut_off=cut_off)
        assert files and not any(path.startswith("/") or ".." in path.split("/") for path in files)


@pytest.mark.parametrize(("body", "added"), [("math.fsum([a, b])", True), ("[math.real for math in (a, b)]", False)])
async def test_a_standard_module_that_a_reply_forgot_is_imported(body, added):
    files = await apply(f"```python\ndef add(a, b):\n    return {body}\n```", {"calc.py": "def add(a, b):\n    pass\n"})
    assert files["calc.py"].startswith("import math\n") == added


VERDICT = {"type": "object", "properties": {"action": {"type": "string", "pattern": "^go"}}, "required": ["action"]}


@pytest.mark.parametrize("opening", ["<think>", ""])
def test_json_is_never_taken_from_thinking_and_a_tag_in_a_string_stays(opening):
    reply = f'{opening}Perhaps {{"action": "go back"}}\n</think>\n{{"action": "go past </think>"}}'
    assert read_json(without_thinking(reply), VERDICT) == {"action": "go past </think>"}


@pytest.mark.parametrize("reply", ["Let us go on.", '{"action": "stay"}', "{}"])
def test_json_from_a_server_that_ignored_the_schema_is_refused(reply):
    with pytest.raises(Refusal, match="does not fit the schema"):
        read_json(reply, VERDICT)


@pytest.mark.parametrize(("name", "action"), [("read_file", "read"), ("grep", "search"), ("bash", "run")])
def test_a_tool_call_that_is_written_as_bare_json_is_an_action(name, action):
    request = find_action(json.dumps({"name": name, "arguments": {"what": "calc.py"}}))
    assert (request.action, request.argument) == (action, "calc.py")
