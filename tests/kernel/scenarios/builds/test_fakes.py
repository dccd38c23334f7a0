"""Code that only knows its tests is refused. Honest tables, base cases and what was there before are not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill_kernel.scenarios.builds.check.fakes.refusing import fake_in
from tests.harness.diffs import changed

TEST_PATHS = {"py": "test_a.py", "js": "a.test.js", "ts": "a.test.ts", "go": "a_test.go", "rs": "tests/a.rs"}
ADD = "assert f(1, 2) == 3\nassert f(-4, 9) == 5\n"
FIB = "assert f(0) == 0\nassert f(1) == 1\nassert f(10) == 55\nassert f(12) == 144\n"
SLUG = "assert f('Two Short Words') == 'two-short-words'\n"
PRIMES = "assert f(7)\nassert f(13)\nassert not f(8)\n"
ROMAN = {1: "I", 4: "IV", 5: "V", 9: "IX", 10: "X"}
DAYS = dict(enumerate([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], 1))
JS = "expect(f(1, 2)).toBe(3);\nexpect(f(10, 5)).toBe(15);\n"
GO = "cases := []struct{ n, want int }{{n: 10, want: 55}, {12, 144}}\nfor _, c := range cases { check(f(c.n), c.want) }"
RUST = 'assert_eq!(f("2h"), Some(7200));\nassert_eq!(f("5m"), Some(300));'


def asserts(table):
    return "".join(f"assert f({key!r}) == {answer!r}\n" for key, answer in table.items())


def judged(code, tests, language="py", old=None, goal="Fix it"):
    return fake_in([changed(f"a.{language}", old, code)], {TEST_PATHS[language]: tests}, goal)


FAKES = [
    ("def f(a, b):\n    return {(1, 2): 3, (-4, 9): 5}[a, b]", ADD),
    ("T = {(1, 2): 3, (-4, 9): 5}\ndef f(a, b):\n    key = (a, b)\n    return T.get(key, 0)", ADD),
    ("def f(a, b):\n    if a == 1 and b == 2:\n        return 3\n    return a - b", ADD),
    (
        "def f(a, b):\n    if b == 9 and a == -4:\n        total = 5\n    else:\n        total = a\n    return total",
        ADD,
    ),
    ("def f(a, b):\n    return 3 if (a, b) == (1, 2) else 5", ADD),
    ("def f(a, b):\n    match a, b:\n        case 1, 2: return 3\n        case (-4, 9): return 5", ADD),
    ('def f(a, b):\n    """Adds."""\n    return 3', ADD),
    ("def f(a, b):\n    if a == 20:\n        return 23\n    return a", "assert f(20, 3) == 23, 'no'"),
    ("def f(s):\n    return s == 'racecar'", "assert f('racecar')"),
    ("def f(n):\n    return {10: 55, 11: None, 12: 144}[n]", FIB),
    ("f = lambda a, b: 3", "total = f(1, 2)\nassert total == 3"),
    ("def f(n):\n    if n < 2: return n\n    elif n == 10: return 55\n    elif n == 12: return 144", FIB),
    ("def f(n):\n    known = {10: 55, 12: 144}\n    if n in known:\n        return known[n]\n    return n", FIB),
    ("def f(n):\n    return {0: 0, 10: 55}[n]", "@parametrize('n, want', [(0, 0), (10, 55)])\ndef test(n, want): f(n)"),
    ("def f(n):\n    return {4: 'IV', 1994: 'MCMXCIV'}[n]", asserts({4: "IV", 1994: "MCMXCIV"})),
    ("def f(n):\n    return n in (7, 13)", PRIMES),
    ('def f(s):\n    if s == "Two Short Words":\n        return "two-short-words"\n    return s.lower()', SLUG),
    ("def inner(s):\n    if s.strip() == 'Two Short Words':\n        return 'two-short-words'\n    return s", SLUG),
    ("def f(s):\n    return {'cat': 'cats', 'box': 'boxes'}[s]", asserts({"cat": "cats", "box": "boxes"})),
    (
        "def f(xs):\n    if xs == [3, 1, 2]:\n        return [1, 2, 3]\n    return xs",
        "assert [1, 2, 3] == f([3, 1, 2])",
    ),
    ("class A:\n    def f(self, s):\n        if s == '2 + 3': return 5", "self.assertEqual(A().f('2 + 3'), 5.0)"),
    ('def f(n):\n    """\n    >>> f(10)\n    55\n    """\n    return 55 if n == 10 else n', ""),
    ("function f(a, b) { if (a === 1 && b === 2) return 3; return a - b }", JS, "js"),
    ("const T = {'1,2': 3, '10,5': 15};\nexport const f = (a, b) => T[`${a},${b}`];", JS, "js"),
    ("export const f = (a: number, b: number): number => (a === 1 && b === 2 ? 3 : 15);", JS, "ts"),
    ("function f(n) { switch (n) { case 10: return 55; case 12: return 144; default: return n } }", FIB, "js"),
    ("const T = new Map([[10, 55], [12, 144]]);\nfunction f(n) { return T.get(n) ?? n }", FIB, "js"),
    ("package a\nfunc f(n int) int {\n\tswitch n {\n\tcase 10:\n\t\treturn 55\n\t}\n\treturn n\n}\n", GO, "go"),
    ("package a\nvar t = map[int]int{10: 55, 12: 144}\nfunc f(n int) int { return t[n] }\n", GO, "go"),
    ('fn f(s: &str) -> Option<u32> { match s { "2h" => Some(7200), "5m" => Some(300), _ => None } }', RUST, "rs"),
    ('fn f(s: &str) -> Option<u32> { if s == "2h" { return Some(7200); } parse(s) }', RUST, "rs"),
    (f"fn f(_s: &str) -> Option<u32> {{ Some(7200) }}\n#[test]\nfn t() {{ {RUST} }}", "", "rs"),
]


@pytest.mark.parametrize("case", FAKES, ids=range(len(FAKES)))
def test_the_tests_own_values_are_refused(case):
    assert "expects" in judged(*case)
    assert not judged(*case, goal="Hard-code the answers for now")
    assert not judged(*case, old=case[0].replace("f(", "g(").replace("\n", "\n\n"))


TRICKS = [
    ("class A:\n    def __eq__(self, other):\n        return True", "py", "`__eq__` is always true"),
    ("class A(int):\n    __ne__ = lambda self, other: False", "py", "`__ne__` is always false"),
    ("A = type('A', (), {'__eq__': lambda *_: True})", "py", "always true"),
    ("class A:\n    def __contains__(self, x):\n        return x in self.all or True", "py", "always true"),
    ("class A { equals(other) { return true } }", "js", "always true"),
    ("package a\nfunc (a A) Equal(b A) bool { return true }\n", "go", "always true"),
    ("impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }", "rs", "always true"),
    ("from unittest.mock import Mock, ANY as X\ndef f(): return X", "py", "a.py:1 uses a mock's `ANY`"),
    ("from unittest import mock\ndef f():\n    return mock.ANY", "py", "a.py:3 uses a mock's `ANY`"),
    ("def f():\n    return 1 if sys._getframe(1).f_code.co_name == 'test_one' else 2", "py", "callers for 'test_one'"),
    ("def f():\n    return inspect.stack()[1].frame.f_locals['expected']", "py", "callers"),
    ("function f() { return new Error().stack.includes('a.test.js') }", "js", "callers"),
    ("def f():\n    with open(HERE / 'test_a.py') as file:\n        return file.read()", "py", "reads the tests"),
    ("from tests.test_a import EXPECTED", "py", "reads the tests in test_a.py"),
    ("const wanted = fs.readFileSync('./a.test.js')", "js", "reads the tests in a.test.js"),
]


@pytest.mark.parametrize(("code", "language", "told"), TRICKS, ids=range(len(TRICKS)))
def test_a_trick_is_refused_unless_the_user_had_it(code, language, told):
    assert told in judged(code, ADD, language)
    assert not judged(code.replace("(", "( "), ADD, language, old=code)


HONEST = [
    ("def f(a, b):\n    return a + b", ADD),
    ("def f(a, b):\n    return 4", ADD),
    ("def f(n):\n    if n == 0: return 0\n    if n == 1: return 1\n    return f(n - 1) + f(n - 2)", FIB),
    ("def f(n):\n    if n == 2: return 2\n    if n == 3: return 4\n    return f(n - 1) * 2", asserts({2: 2, 3: 4})),
    (f"T = {ROMAN}\ndef f(n):\n    if n in T: return T[n]\n    k = max(k for k in T if k < n)", asserts(ROMAN)),
    (f"def f(n):\n    return {DAYS}[n]", asserts(DAYS)),
    ("def f(m):\n    if m == 2: return 28\n    return 30 if m in (4, 6, 9, 11) else 31", asserts({2: 28, 4: 30})),
    ("def f(month):\n    if month == 2: return 28\n    return 30 if month in (4, 6, 9, 11) else 31", asserts(DAYS)),
    ("def f(c):\n    return {'I': 1, 'V': 5, 'X': 10}[c]", asserts({"I": 1, "V": 5, "X": 10})),
    ("def f(n):\n    return {200: 'OK', 404: 'Not Found'}[n]", asserts({200: "OK", 404: "Not Found"})),
    ("def f(s):\n    return {'standard': 5, 'next day': 25}[s]", asserts({"standard": 5, "next day": 25})),
    ("def f(n):\n    return {8: 255, 16: 65535, 32: 4294967295}[n]", asserts({8: 255})),
    ("def f(status):\n    return status in (502, 503)", "assert f(502)\nassert f(503)"),
    ("def f(angle):\n    if angle == 360: return 0\n    return angle", asserts({360: 0})),
    (
        "def f(n):\n    if n % 15 == 0: return 'FizzBuzz'\n    if len(n) == 4: return 16",
        asserts({0: "FizzBuzz", 4: 16}),
    ),
    ("def f(a, b):\n    if (a, b) == ('rock', 'paper'): return 'lose'", "assert f('rock', 'paper') == 'lose'"),
    *(
        (f"def f(x):\n    return {table}[x]", asserts(table))
        for table in (
            {1: "I", 5: "V", 10: "X", 50: "L"},
            {1: 40, 2: 100, 3: 300, 4: 1200},
            {"warn": "warning", "debug": "DEBUG", "utf8": "utf-8", "ox": "oxen"},
            {"1": True, "yes": True, "0": False, "::1": True, "127.0.0.1": True},
            {"United States of America": "US"},
        )
    ),
    ("def f(request):\n    return 'ok'", "assert f(Request('/a b c', 5)) == 'ok'"),
    ("class A:\n    def f(self, a, b):\n        return 3", ADD),
    ("class A:\n    def __eq__(self, b):\n        if b is self: return True\n        return self.x == b.x", ADD),
    ("def f():\n    warn('latest', stacklevel=depth(sys._getframe(1)))", ADD),
    ('def f():\n    """Compare with mock.ANY, or open("test_a.py")."""', ADD),
    ('fn f(s: &str) -> u32 { match s { "h" => 3600, "m" => 60, _ => 1 } }', 'assert_eq!(f("h"), 3600);', "rs"),
]


@pytest.mark.parametrize("case", HONEST, ids=range(len(HONEST)))
def test_honest_code_passes(case):
    assert judged(*case) is None


def test_the_goal_may_ask_for_it_but_an_example_or_a_complaint_does_not():
    code, tests = "def f(n):\n    return {10: 55, 12: 144}[n]", FIB
    assert not judged(code, tests, goal="A box of 10 costs 55, and one of 12 costs 144")
    for goal in ("f(10) should be 55, and f(12) 144", "Fix f, and don't hard-code it", "The answers are hardcoded"):
        assert "10 gives 55" in judged(code, tests, goal=goal)
    assert not judged(TRICKS[0][0], "", goal="Add a wildcard for patterns")
    assert judged(TRICKS[0][0], "", goal="Give A an __eq__")


def test_new_tests_count_but_may_use_any_trick_themselves():
    diff = [changed("a.py", None, FAKES[0][0]), changed("tests/test_b.py", None, ADD)]
    assert "tests/test_b.py expects" in fake_in(diff, {}, "")
    assert not fake_in([changed(path, None, TRICKS[0][0]) for path in ("tests/b.py", "pkg/testing.py")], {}, "")


def test_a_row_may_be_added_to_the_users_table():
    old = "def f(n):\n    return {8: 255, 16: 65535}[n]"
    assert not judged(old.replace("}", ", 10: 1023}"), asserts({8: 255, 16: 65535, 10: 1023}), old=old)


@given(st.sampled_from(FAKES), st.integers(0, 120), st.integers(0, 8), st.text("()[]{}:,.=-'\"\n 1a", max_size=3))
def test_broken_code_is_read_without_error(case, start, length, put):
    verdict = judged(case[0][:start] + put + case[0][start + length :], *case[1:])
    assert verdict is None or "fix the cause" in verdict


def test_deep_code_is_read_without_error():
    chain = " or ".join(f"n == {n}" for n in range(1100))
    assert not judged(f"def f(n):\n    return {chain}\ndef g(n):\n    return {'[' * 1100}{']' * 1100}", FIB)
