"""A reply lands whole, or is refused with the reason."""

import json

import pytest

from anthill.base.errors import Refusal
from anthill.contracts.turn.turns import Target
from anthill_cells.quick.actions import find_action
from anthill_cells.replies.prefill import continued
from anthill_kernel.scenarios.builds.attempts.stubs import stub_new_functions
from tests.cells.test_edits import CALL, CODE, FENCED, SEARCH, apply
from tests.harness.model import block
from tests.harness.projects import BROKEN, CALC, FIXED


def search(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def sides(marked):
    """A file before and after, from lines that start with + or -."""
    lines = marked.removeprefix("\n").split("\n")
    return ["\n".join(line.lstrip("+-") for line in lines if not line.startswith(other)) for other in "+-"]


GETTER = "@property\ndef size(self):\n    return self.n\n"
SETTER = "@size.setter\ndef size(self, n):\n    self.n = n\n"
WITH_SETTER = """
class Jar:
    @property
    def size(self):
        return self.n
+
+    @size.setter
+    def size(self, n):
+        self.n = n

    def empty(self):
        self.n = 0
"""
WITH_JS_SETTER = """
class Jar {
  get size() {
    return this.n;
  }
+
+  set size(n) {
+    this.n = n;
+  }
}
"""
OVERLOADS = "@overload\ndef f(x: int) -> int: ...\n\n\n@overload\ndef f(x: str) -> str: ...\n\n\n"
SIGNATURES = "export function f(x: number): number;\nexport function f(x: string): string;\n"
DISPATCH = "@singledispatch\ndef show(x):\n    return 0\n\n\n@show.register\ndef _(x: int):\n    return 1\n"
GO = "package a\n\nfunc (a A) Size() int { return 1 }\n\n"
LANDS = {
    "a setter with its getter": ("a.py", f"{GETTER}\n{SETTER}", WITH_SETTER),
    "a setter alone": ("a.py", SETTER, WITH_SETTER),
    "a setter in its class": ("a.py", "class Jar:\n @size.setter\n def size(self, n):\n     self.n = n", WITH_SETTER),
    "a setter without its decorator": (
        "a.py",
        "def size(self, n):\n    self.n = n + 1",
        WITH_SETTER.replace("\n+", "\n").replace(
            "        self.n = n\n", "-        self.n = n\n+        self.n = n + 1\n"
        ),
    ),
    "a JavaScript setter": ("a.js", "class Jar {\n  set size(n) {\n    this.n = n;\n  }\n}", WITH_JS_SETTER),
    "a JavaScript setter without its class": ("a.js", "set size(n) {\n  this.n = n;\n}", WITH_JS_SETTER),
    "a static method": (
        "a.js",
        "class A {\n  static f() { return 2 }\n}",
        "class A {\n  f() { return 1 }\n+\n+  static f() { return 2 }\n}\n",
    ),
    "an implementation under overloads": (
        "a.py",
        "def f(x):\n    return x",
        f"{OVERLOADS}def f(x):\n-    return 0\n+    return x\n",
    ),
    "new overloads": (
        "a.py",
        f"{OVERLOADS}def f(x):\n    return x",
        "".join(f"+{line}\n" for line in OVERLOADS.splitlines()) + "def f(x):\n    return x\n\n\nY = 1\n",
    ),
    "one more overload": (
        "a.py",
        "@overload\ndef f(x: bytes) -> bytes: ...",
        f"{OVERLOADS}+@overload\n+def f(x: bytes) -> bytes: ...\n+\n+\ndef f(x):\n    return x\n",
    ),
    "an overload's result": (
        "a.py",
        "@overload\ndef f(x: int) -> str: ...",
        "@overload\n-def f(x: int) -> int: ...\n+def f(x: int) -> str: ...\n@overload\ndef f(x: str) -> str: ...\n",
    ),
    "TypeScript overloads": (
        "a.ts",
        "export function f(x: null): null;\nexport function f(x: any) { return x }",
        f"{SIGNATURES}+export function f(x: null): null;\n-export function f(x: any) {{ return 0 }}\n"
        "+export function f(x: any) { return x }\n",
    ),
    "a type and a value of one name": ("a.ts", "const Id = 2;", "type Id = number;\n-const Id = 1;\n+const Id = 2;\n"),
    "a registration": (
        "a.py",
        "@show.register\ndef _(x: str):\n    return 2",
        f"{DISPATCH}+\n+\n+@show.register\n+def _(x: str):\n+    return 2\n",
    ),
    "a Go method of another receiver": (
        "a.go",
        "func (b *B) Size() int { return 2 }",
        f"{GO[:-1]}+\n+func (b *B) Size() int {{ return 2 }}\n",
    ),
    "a Go function named as a method is": (
        "a.go",
        "func Size() int { return 2 }",
        GO.replace("func", "+func Size() int { return 2 }\n+\nfunc"),
    ),
    "a second init": (
        "a.go",
        "func init() { n = 2 }",
        'package a\n\nfunc init() { load("x") }\n+\n+func init() { n = 2 }\n',
    ),
    "a second export": ("a.js", "export * from './c.js';", "export * from './b.js';\n+\n+export * from './c.js';\n"),
    "a variable that builds on itself": ("a.py", "N = N + 1", "N = 1\n+\n+\n+N = N + 1\n"),
    "a statement": (
        "a.py",
        "def g():\n    return 2\n\n\nregister(g)",
        "def f():\n    return 1\n\n\nregister(f)\n+\n+\n+def g():\n+    return 2\n+\n+\n+register(g)\n",
    ),
    "a variable that nothing uses yet": (
        "a.py",
        "def make():\n    return 2\n\n\napp = make()",
        "def make():\n-    return 1\n+    return 2\n+\n+\n+app = make()\n",
    ),
    "a function that is named like a test": (
        "a.py",
        "def f():\n    return 1\n\n\ndef test_link():\n    return f() > 0",
        "def f():\n    return 1\n+\n+\n+def test_link():\n+    return f() > 0\n",
    ),
    "an import from a module of the same name": (
        "models.py",
        "from db.models import Q\n\n\ndef f():\n    return Q",
        "+from db.models import Q\n+\ndef f():\n-    return 1\n+    return Q\n",
    ),
    "a base class, with one of two methods": (
        "a.py",
        "class A(C):\n    def f(self):\n        return 2",
        "-class A(B):\n+class A(C):\n    def f(self):\n-        return 1\n+        return 2\n    def g(self):\n        return 1\n",
    ),
    "a field": (
        "a.js",
        "class A {\n  n = 1;\n  f() { return 1 }\n}",
        "class A {\n+  n = 1;\n  f() { return 1 }\n  g() {}\n}\n",
    ),
    "a field of a dataclass": (
        "a.py",
        "class A:\n    y: int",
        "class A:\n    x: int\n+    y: int\n\n    def f(self): g()\n",
    ),
    "one more imported name": (
        "a.js",
        "import { a, c } from 'x';",
        "import { a, b } from 'x';\n+import { c } from 'x';\n",
    ),
    "an import, among nothing but imports": (
        "__init__.py",
        "from p.b import y",
        "from p.a import x\n+from p.b import y\n",
    ),
    "a comment": ("a.py", "# Sums.\n\ndef f():\n    return 1", "X = 1\n+# Sums.\n+\n+\ndef f():\n    return 1\n"),
    "under a shebang": (
        "a.py",
        "# Now 2.\ndef f():\n    return 2",
        "#!/usr/bin/env python\n+# Now 2.\ndef f():\n-    return 1\n+    return 2\n",
    ),
    "a remark, under a licence": (
        "a.py",
        "# Fixed version\ndef f():\n    return 2",
        "# Copyright the jar makers.\n# MIT licence.\n+# Fixed version\ndef f():\n-    return 1\n+    return 2\n",
    ),
    "a remark, under a short comment": (
        "a.js",
        "// Updated to return two\nfunction f() { return 2 }",
        "/** Counts. */\n+// Updated to return two\n-function f() { return 1 }\n+function f() { return 2 }\n",
    ),
    "a comment that is reworded": (
        "a.py",
        "# The count is two.\ndef f():\n    return 2",
        "-# The count is always one.\n+# The count is two.\ndef f():\n-    return 1\n+    return 2\n",
    ),
    "the only function, and what is around it": (
        "a.py",
        "def f():\n    return 2",
        'import readline\n\n@cache\ndef f():\n    """One."""\n-    return 1\n+    return 2\n\n# The end.\n\n',
    ),
    "beside an empty function": (
        "a.py",
        "def f():\n    return 2",
        "def hook():\n    pass\ndef f():\n-    return 1\n+    return 2",
    ),
    "in a file that did not parse": (
        "a.py",
        "def f():\n    return [1, 2, 3, 4, 5, 6, 7]",
        "def f():\n-    return 1 +* 2\n+    return [1, 2, 3, 4, 5, 6, 7]\ndef g():\n    return 1\n",
    ),
}


@pytest.mark.parametrize(("path", "code", "marked"), LANDS.values(), ids=LANDS)
async def test_all_of_a_block_lands_and_nothing_else_changes(path, code, marked):
    old, new = sides(marked)
    assert await apply(block(path, code), {path: old}, [Target(path=path, definitions=["Jar.size"])]) == {path: new}


GUIDE = "# Jars\n\nIt is old.\n\nStart it:\n\n```\njars up\n```\n\n## Terms\n\nFree.\n"
FENCES_INSIDE = {
    "bare": ("a.md", GUIDE),
    "labelled": ("a.md", GUIDE.replace("```\nj", "```sh\nj")),
    "last": ("a.md", "# Jars\n\n```\njars up\n```\n"),
    "first": ("a.md", "```\njars up\n```\n\nThat starts it.\n"),
    "tight": ("a.md", "## Use\n```\njars up\n```\nor\n```sh\njars\n```\nDone.\n"),
    "round a path": ("a.md", "Run:\n\n```\n./up.sh\n```\n\nDone.\n"),
    "in a list": ("a.md", "1. Run:\n   ```\n   jars up\n   ```\n2. Wait.\n"),
    "in a docstring": ("a.py", 'def f():\n    """Use:\n\n```\nf()\n```\n"""\n    return 1\n'),
    "alone in a string": ("a.py", 'END = """\n```\n"""\n'),
    "in a comment": ("a.js", "/**\n * ```\n * f()\n * ```\n */\nfunction f() {}\n"),
    "in a raw comment": ("a.go", "package a\n\n/*\n```\nF()\n```\n*/\nfunc F() {}\n"),
    "in a script": ("a.sh", "cat <<END\n```\nup\n```\n\nEND\n"),
}


@pytest.mark.parametrize(("path", "text"), FENCES_INSIDE.values(), ids=FENCES_INSIDE)
@pytest.mark.parametrize("after", ["", "\nTry it:\n```\npytest\n```\n", "\nTry it:\n```bash\npytest\n```", FENCED])
async def test_a_fence_inside_a_file_does_not_end_it(path, text, after):
    more = {"calc.py": FIXED} if after == FENCED else {}
    assert await apply(block(path, text) + after) == {path: text} | more


FILES = CALC | {"NEWS.md": "# News\n\n## Next\n", "query.sql": "-- all\nselect 1\n", "GUIDE.md": GUIDE}
NEWS = {"NEWS.md": "# News\n\n## Next\n- Sums.\n"}
NEWS_EDIT = search("## Next", "## Next\n- Sums.")
NEWS_DIFF = "--- a/NEWS.md\n+++ b/NEWS.md\n@@ -3 +3,2 @@\n ## Next\n+- Sums.\n"
NEWS_CALL = {
    "name": "edit",
    "arguments": {"path": "NEWS.md", "old_string": "## Next", "new_string": "## Next\n- Sums."},
}
BESIDE = {
    "search and replace": (f"NEWS.md\n{NEWS_EDIT}", NEWS),
    "search and replace, in a sentence": (f"And in NEWS.md, say so:\n{NEWS_EDIT}", NEWS),
    "two files in one fence": (
        f"```\nNEWS.md\n{NEWS_EDIT}\nquery.sql\n{search('select 1', 'select 2')}```",
        NEWS | {"query.sql": "-- all\nselect 2\n"},
    ),
    "a fence in the search": (
        f"GUIDE.md\n```\n{search('```' + chr(10) + 'jars up', '```sh' + chr(10) + 'jars up')}```",
        {"GUIDE.md": GUIDE.replace("```\nj", "```sh\nj")},
    ),
    "a bare diff": (NEWS_DIFF, NEWS),
    "a diff that removes a comment": (
        "```diff\n--- a/query.sql\n+++ b/query.sql\n@@\n--- all\n-select 1\n+select 2\n```",
        {"query.sql": "select 2\n"},
    ),
    "a diff past a fence": (
        "GUIDE.md\n```diff\n ```\n-jars up\n+jars on\n ```\n```",
        {"GUIDE.md": GUIDE.replace("up", "on")},
    ),
    "a tool call": (json.dumps(NEWS_CALL), NEWS),
    "code with no fence": ("b.py\nX = 1\n", {"b.py": "X = 1\n"}),
    "a file that a sentence names": ("Now create conf/app.json:\n```json\n{}\n```", {"conf/app.json": "{}\n"}),
    "a file with no suffix": (block("LICENSE", "Free."), {"LICENSE": "Free.\n"}),
    "a file under a heading": ("### b.py\nIt is small.\nVery small.\n```python\nX = 1\n```", {"b.py": "X = 1\n"}),
    "two tool calls": (
        "".join(f"<tool_call>{json.dumps(CALL).replace('calc', name)}</tool_call>" for name in "bc"),
        {"b.py": FIXED, "c.py": FIXED},
    ),
    "an empty file": ("pkg/__init__.py\n```\n```", {"pkg/__init__.py": ""}),
    "a copy under another name": (block("sums.py", BROKEN), {"sums.py": BROKEN}),
    "a copy in another folder": (block("lib/calc.py", BROKEN), {"lib/calc.py": BROKEN}),
}


@pytest.mark.parametrize(("edit", "files"), BESIDE.values(), ids=BESIDE)
@pytest.mark.parametrize("order", [1, -1])
async def test_edits_of_different_forms_all_land(edit, files, order):
    reply = "\n\n".join([edit, block("calc.py", FIXED)][::order])
    assert await apply(reply, FILES) == {"calc.py": FIXED} | files


@pytest.mark.parametrize(
    "naming",
    [
        "sums.py\n```python",
        "```python:sums.py",
        "Move it to sums.py:\n```",
        "Here is `sums.py`:\n```",
        "```\n# sums.py\n```\n```",
    ],
)
async def test_a_new_file_is_never_redirected_into_an_old_one(naming):
    assert await apply(f"{naming}\n{FIXED}```") == {"sums.py": FIXED}


@pytest.mark.parametrize(("naming", "path"), [("calc.py", "src/calc.py"), ("New file: calc.py", "calc.py")])
async def test_a_name_without_its_folder_is_a_slip_unless_the_file_is_called_new(naming, path):
    assert await apply(f"{naming}\n{FENCED}", {"src/calc.py": BROKEN}) == {path: FIXED}


@pytest.mark.parametrize(("path", "helper"), [("spec/sums.py", FIXED), ("checks.py", "")])
async def test_a_new_file_of_tests_keeps_them_whatever_it_is_called(path, helper):
    code = f"{helper}def test_add():\n    assert add(1, 2) == 3\n"
    assert await apply(block(path, code)) == {path: code}


async def test_files_that_share_a_fence_are_parted():
    assert await apply(f"```python\n# calc.py\n{FIXED}\n# b.py\nX = 1\n```") == {"calc.py": FIXED, "b.py": "X = 1\n"}


@pytest.mark.parametrize("helper", ["def half(a):\n    return a / 2", "LIMIT = 3", "import b"])
async def test_a_helper_in_a_second_block_lands(helper):
    text = (await apply(f"{FENCED}\nIt needs this:\n```python\n{helper}\n```"))["calc.py"]
    assert helper in text and FIXED in text


LONG = "def f(x):\n    x += 1\n    x += 2\n    return x\n"
REFUSED = {
    "an elided body": ("a.py", LONG, "def f(x):\n    x += 3\n    # rest unchanged", "left code out"),
    "dots in a body": ("a.py", LONG, "def f(x):\n    ...\n    return -x", "left code out"),
    "an emptied body": ("a.py", LONG, "def f(x):\n    pass", "left code out"),
    "an elided replacement": ("a.py", LONG, search(LONG[:-1], "def f(y):\n    # ... as it was"), "left code out"),
    "elided prose": ("a.md", "a\nb\nc\nd\ne\n", "A\nb\n[other sections unchanged]\ne", "left code out"),
    "prose without its end": ("a.md", GUIDE, GUIDE.partition("## Terms")[0], "only part"),
    "prose without its start": ("a.md", GUIDE, GUIDE.partition("old.\n")[2], "only part"),
    "half of a declaration": (
        "a.go",
        "package a\n\nconst (\n\tA = 1\n\tB = 2\n)\n",
        "const B = 3",
        "declared together",
    ),
    "half of an object": (
        "a.js",
        "let o = {\n  get x() {},\n};\n",
        "let o = {\n  set x(v) {},\n};",
        "leaves `get x` out",
    ),
    "one of two alternatives": (
        "a.py",
        "if X:\n    def f(): a()\nelse:\n    def f(): b()\n",
        "def f(): c()",
        "inside a block",
    ),
    "half of a line": ("a.js", "const a = 1, b = 2;\n", "const a = 3;", "declared together"),
    "other exports": ("a.js", "module.exports = { f };\n", "module.exports = { g };", "leave out `f`"),
    "a statement like another": ("a.py", f"{LONG}use(1)\nrun()\n", "use(2)", "may or may not replace"),
    "lines from inside a function": ("a.py", LONG, "x -= 1", "no telling where"),
    "a method of no class": (
        "a.py",
        "class A:\n    x = 1\nclass B:\n    x = 1\n",
        "def f(self):\n    return 1",
        "which class",
    ),
    "an unfinished second search": ("a.py", LONG, f"{search('x += 1', 'x += 3')}<<<<<<< SEARCH\nx += 2", "no >>>>>>>"),
    "code beside a search": ("a.py", LONG, f"{search('x += 1', 'x += 3')}Y = 1", "outside its SEARCH"),
    "an underline in a search": ("a.rst", "Heading\n=======\n", search("Heading\n=======", "Title"), "more than one"),
    "a diff with no place": ("a.py", LONG, "@@ -1,0 +2 @@\n+    x += 9", "does not say where"),
    "a diff that deletes": ("a.py", LONG, "--- a/a.py\n+++ /dev/null\n@@\n-def f(x):", "cannot delete"),
    "fences that may be either": ("a.md", "x\n", "x\n```\ny\n```\nz", "between ```` lines"),
}


@pytest.mark.parametrize(("path", "old", "code", "reason"), REFUSED.values(), ids=REFUSED)
async def test_one_block_that_cannot_be_applied_refuses_the_reply(path, old, code, reason):
    with pytest.raises(Refusal, match=reason):
        await apply(block("calc.py", FIXED) + block(path, code), CALC | {path: old}, [Target(path=path)])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (f"calc.py\n{SEARCH}\n{block('calc.py', BROKEN.replace('b)', 'b=0)'))}", "undoes another"),
        (f"{FENCED}\nAnd the news:\n```markdown\n- Sums.\n```", "names no file"),
        (f"{FENCED}\nAdd this to NEWS.md:\n```\n- Sums.\n```", "only part of NEWS.md"),
        (f"{FENCED}\n```js\nfunction f() {{}}\n```", "names no file"),
        (f"{FENCED}\n*** Begin Patch\n*** Delete File: NEWS.md\n*** End Patch", "is not read"),
        (f"a.txt\n```text\nhi\n\ncalc.py\n{FENCED}", "not closed"),
        (json.dumps([CALL, {"name": "delete_file", "arguments": {"path": "NEWS.md"}}]), "no tool `delete_file`"),
    ],
)
async def test_an_edit_is_never_passed_over(reply, reason):
    with pytest.raises(Refusal, match=reason):
        await apply(reply, FILES)


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "\nNEWS.md",
        "\nThis fix needs a line in docs/news.md, which",
        "\nThis function is right. Next, the",
        "\ncalc.py\n```python\ndef half(a",
        "\nFor example, a helper:\n```python\ndef half(a",
        "\nNEWS.md\n<<<<<<< SEARCH\n## Next\n=======\n## Ne",
    ],
)
async def test_a_reply_that_was_cut_off_between_its_edits_is_refused(rest):
    with pytest.raises(Refusal, match="cut off"):
        await apply(FENCED + rest, FILES, cut_off=True)


def test_a_write_is_not_dropped_for_a_command_beside_it():
    assert find_action(json.dumps([CALL, {"name": "run", "arguments": {"command": "pytest"}}])) is None


@pytest.mark.parametrize("rest", [f"NEWS.md\n{NEWS_EDIT}", block("NEWS.md", NEWS_EDIT)])
async def test_what_a_server_writes_past_its_stop_lands_too(rest):
    reply = continued("```python\n", f"{CODE}\n```\n{rest}", ["\n```"])
    assert await apply(reply, FILES) == {"calc.py": FIXED} | NEWS


def test_the_testers_stubs_leave_the_old_code_as_it_was():
    old = f"{sides(WITH_SETTER)[1]}\n\n{OVERLOADS}def f(x):\n    return 0\n\n\nuse(f, 1)"
    assert stub_new_functions("a.py", old, old.replace("return 0", "return x").replace("f, 1", "f, 2")) == old
