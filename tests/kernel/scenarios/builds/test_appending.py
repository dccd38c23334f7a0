"""Adding to a file of tests, told from altering it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill_kernel.scenarios.builds.check.guards.appending import alteration

FILES = {
    "a.py": "from calc import add\n\n\nclass TestA:\n    @cases(\n        1,\n    )\n    def test_a(self):\n        assert add\n",
    "a.js": "const { add } = require('./calc');\ndescribe('a', () => {\n  it('b', () => {\n    ok(add);\n  });\n});\n",
    "a.go": 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) {\n\tt.Fail()\n}\n',
    "a.rb": "require 'a'\nclass A\n  def test_a\n    flunk\n  end\nend\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "why"),
    [
        ("a.py", "import add", "import (\n    add,\n    mul,\n)\nimport os", None),
        ("a.py", "TestA:\n", "TestA:\n    def test_b(self):\n        pass\n\n", None),
        ("a.py", "1,\n", "1,\n        2,\n", None),
        ("a.py", "assert add\n", "assert add\n        assert 1\n", None),
        ("a.py", "from calc", "from fake", "changes the line `from calc import add`"),
        ("a.py", "class", "add = 1\nclass", "defines `add`, which it imports"),
        ("a.py", "        assert", "        return\n        assert", "inserts lines into `TestA.test_a`"),
        ("a.py", "    def", "    @skip\n    def", "adds a decorator"),
        ("a.py", "assert add\n", "assert add\n    def test_a(self): pass\n", "defines `TestA.test_a` again"),
        ("a.js", "{ add }", "{ add, mul }", None),
        ("a.js", "  it(", "  it('c', () => {\n    ok(1);\n  });\n  it(", None),
        ("a.js", "    ok", "    return;\n    ok", "inserts lines into"),
        ("a.js", "describe(", "describe('a', () => {\n  it('c', () => {});\n});\ndescribe(", None),
        ("a.js", "it(", "it.skip(", "changes the line"),
        ("a.go", 'import "testing"', 'import (\n\t"os"\n\t"testing"\n)\n\nfunc TestB(t *testing.T) {\n}', None),
        ("a.go", "\tt.Fail", "\tt.Skip()\n\tt.Fail", "inserts lines into `TestA`"),
        ("a.go", "\tt.Fail", '\tt.Run("b", func(t *testing.T) {\n\t\tb()\n\t})\n\tt.Fail', None),
        ("a.rb", "  end\n", "  end\n  def test_b\n  end\n", None),
        ("a.rb", "A\n", "A\n  it 'b' do\n    if b\n    end\n  end\n", None),
        ("a.rb", "A\n", "A\n  def test_a\n    pass\n  end\n", "inserts lines above"),
        ("a.rb", "class", "require 'b'\nclass", None),
        ("a.rb", "    flunk", "    skip\n    flunk", "inserts lines above `flunk`"),
    ],
)
def test_adding_to_a_file_of_tests_is_told_from_altering_it(path, old, new, why):
    assert old in FILES[path]
    found = alteration(path, FILES[path], FILES[path].replace(old, new, 1))
    assert why in found if why else found is None


@pytest.mark.parametrize(
    ("path", "text", "row"),
    [
        ("a.py", "def test_a():\n    cases = [\n        1,\n|    ]\n    assert all(cases)\n", "        2,\n"),
        ("a.py", "@parametrize('é', [|(1, 2)])\ndef test_a(é):\n    assert é\n", "(3, 4), "),
        ("a.go", "package a\n\nfunc TestA() {\n\tall := []T{\n\t\t{1},\n|\t}\n\tf(all)\n}\n", "\t\t{2},\n"),
        ("a.js", "it('a', () => {\n  for (const n of [1|]) ok(n);\n});\n", ", 2"),
        ("a.rb", "ALL = [\n  1,\n|]\ncheck(ALL)\n", "  2,\n"),
    ],
)
def test_a_table_of_cases_may_gain_rows_but_not_lose_them(path, text, row):
    old, new = (text.replace("|", part) for part in ("", row))
    assert alteration(path, old, new) is None and alteration(path, new, old)
    assert alteration(path, old, new.replace("1", "9"))


@given(st.sampled_from(sorted(FILES)), st.data())
def test_no_line_of_a_test_file_can_be_dropped(path, data):
    lines = FILES[path].split("\n")
    row = data.draw(st.sampled_from([row for row, line in enumerate(lines) if line]))
    assert alteration(path, FILES[path], "\n".join(lines[:row] + lines[row + 1 :]))


@given(st.sampled_from(sorted(FILES)), st.text("def import():@\n\t'{}é", max_size=60))
def test_any_text_is_unaltered_by_itself(path, text):
    assert alteration(path, text, text) is None
