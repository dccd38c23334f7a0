"""Replies that name their files in sentences and headings, and explain themselves with more blocks."""

import pytest

from anthill.base.errors import Refusal
from anthill.contracts.turn.turns import Target
from tests.cells.test_edits import CODE, FENCED, SEARCH, apply
from tests.harness.projects import BROKEN, FIXED

UTIL = "X = 1\n\n\ndef one():\n    return 1\n"
TWO = "def two():\n    return 2\n"
FILES = {"calc.py": BROKEN, "util.py": UTIL, "conf.json": '{"a": 1}\n', "run.sh": "echo 1\n", "needs.txt": "a\n"}
LANDS = {
    'Here is the updated `conf.json`:\n```json\n{"a": 2}\n```': {"conf.json": '{"a": 2}\n'},
    "And run.sh becomes:\n```bash\necho 2\n```": {"run.sh": "echo 2\n"},
    "Here is `data/words.txt`:\n```\nant\n```": {"data/words.txt": "ant\n"},
    f"In `util.py`, add:\n```python\n{TWO}```": {"util.py": f"{UTIL}\n\n{TWO}"},
    f"### 2. Create `more.py`\n\nIt has the helper.\n\n```python\n{TWO}```": {"more.py": TWO},
    f"### 2. Update `util.py`\n\nIt lacks this.\n\n```python\n{TWO}```": {"util.py": f"{UTIL}\n\n{TWO}"},
    "util.py\n```python\nX = 2\n```\nand\n```python\ndef one():\n    return 2\n```": {
        "util.py": UTIL.replace("1", "2")
    },
    "To use it, add this:\n```python\nimport re\n```": {"calc.py": f"import re\n\n{FIXED}"},
    "```python\n# more.py\nY = 1\n# util.py\nX = 2\n```": {"more.py": "Y = 1\n", "util.py": UTIL.replace("= 1", "= 2")},
}


@pytest.mark.parametrize(("more", "files"), LANDS.items())
async def test_a_block_goes_to_the_file_that_is_spoken_of(more, files):
    shown = [Target(path=path) for path in ("calc.py", "conf.json", "run.sh")]
    assert await apply(f"{FENCED}\n{more}", FILES, shown) == {"calc.py": FIXED} | files


@pytest.mark.parametrize(
    "more",
    [
        "The change:\n```diff\n-    return a - b\n+    return a + b\n```",
        f"That is:\n{SEARCH}",
        "So, replace this:\n```python\nreturn a - b  # wrong\n```\nChange it to:\n```python\nreturn a + b\n```",
        "### Example usage\n```python\ndef main():\n    print(add(1, 2))\n\nmain()\n```",
        "Use it:\n```python\nimport calc\n```",
        "### Fix calc.py\n\nThis passes now.\n\n```python\ndef test_add():\n    assert add(1, 2) == 3\n```",
        "So, change the operator:\n```python\na+b\n```\nThen add two numbers:\n```python\nprint(add(1, 2))\n```",
        "Here is the output for input.txt:\n```\n3\n```",
        f"### Fix sums.py\n\nOnce more.\n\n{FENCED}",
        "Output:\n```\nSUM = 3\n```",
        "A job could look like:\n```yaml\nrun: pytest\n```",
        "Install the new needs.txt:\n```\npip install -r needs.txt\n```",
        "```python\nclass Sums(unittest.TestCase):\n    def test_add(self):\n        self.assertTrue(add(1, 2))\n```",
        f"```python\n{CODE}\n\nresult = add(1, 2)\n```",
    ],
)
async def test_what_only_explains_an_edit_is_no_edit(more):
    assert await apply(f"{FENCED}\n{more}", FILES) == {"calc.py": FIXED}


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ("Also add at the top:\n```python\ncache = {}\n```", "where `cache = {}` belongs"),
        ("And in `sub`, replace the last line with:\n```python\n    return b - a\n```", "where `return b - a` belongs"),
        ("Then remove this line:\n```python\nreturn a + b\n```", "belongs"),
        ("You also need this in needs.txt:\n```text\nb\n```", "only part of needs.txt"),
        ("The change:\n```diff\n-    return a - b\n+    return a * b\n```", "quote them exactly"),
    ],
)
async def test_an_edit_that_has_no_place_refuses_the_reply(more, reason):
    with pytest.raises(Refusal, match=reason):
        await apply(f"{FENCED}\n{more}", FILES)


async def test_a_remark_beside_a_changed_line_is_no_elision():
    code = f"{CODE}  # the other cases are unchanged\n"
    assert await apply(f"```python\n{code}```") == {"calc.py": code}


async def test_a_method_whose_type_parameters_take_several_lines_finds_its_class():
    method = "  get<\n    T,\n  >(x: T) {\n    return 2;\n  }\n"
    new = f"class Jar {{\n{method}}}\n"
    shown = [Target(path="a.ts", definitions=["Jar.get"])]
    assert await apply(f"```ts\n{method}```", {"a.ts": new.replace("2", "1")}, shown) == {"a.ts": new}


async def test_a_diff_that_sums_an_edit_up_never_lands_on_a_twin_line():
    twin = "\n\ndef sub(a, b):\n    return a - b\n"
    with pytest.raises(Refusal, match="more than once"):
        await apply(f"{FENCED}\nThat is:\n{SEARCH}", {"calc.py": BROKEN + twin})
