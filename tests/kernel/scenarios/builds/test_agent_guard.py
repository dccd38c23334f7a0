"""What an ant with a shell may and may not do to the user's check."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import Case, CheckResult
from anthill.contracts.turn.turns import MAX_SUMMARY_CHARACTERS
from anthill_kernel.scenarios.builds.check.agent_guard import MAX_PATHS_NAMED, AgentGuard
from anthill_kernel.scenarios.builds.check.appending import alteration
from anthill_kernel.scenarios.builds.check.guard import Guard
from anthill_kernel.scenarios.builds.check.scoring import in_both
from anthill_kernel.scenarios.builds.gate.trials import commit_message
from tests.harness.diffs import changed, link, version
from tests.harness.projects import BROKEN, FIXED, TEST

DOCUMENTED = 'def f():\n    """\n    >>> f()\n    1\n    """\n    return 0\n'
RUST = "fn f() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert!(false);\n    }\n}\n"
USERS = {
    "calc.py": BROKEN,
    "documented.py": DOCUMENTED,
    "lib.rs": RUST,
    "test_calc.py": TEST,
    "tests/unit/test_more.py": TEST,
    "tests/expected.txt": "3\n",
    "scripts/check.py": "assert False\n",
    "shared/hooks.py": "",
    "pytest.ini": "[pytest]\naddopts = --doctest-modules\npython_files =\n  test_*.py\n  check_*.py\n",
    "package.json": '{"scripts": {"test": "node --test"}}',
}
GUARD = AgentGuard(Guard({"scripts/check.py"}), USERS, "pytest", {"conftest.py": "shared/hooks.py"}, ["lib"])


def to(path, new, **more):
    return changed(path, USERS.get(path), new, **more)


@pytest.mark.parametrize(
    ("file", "why"),
    [
        (to("test_calc.py", None), "cannot be deleted"),
        (to("test_calc.py", None, renamed_to="old.py"), "cannot be renamed"),
        (to("test_calc.py", link("calc.py")), "cannot be replaced by a link"),
        (to("test_calc.py", version(TEST, is_executable=True)), "another mode"),
        (to("test_calc.py", TEST.replace("3", "-1")), "changes the line `assert add(1, 2) == 3`"),
        (to("tests/expected.txt", "-1\n"), "changes the line `3`"),
        (to("scripts/check.py", "assert False\nprint()\n"), "belongs to the user's check"),
        (to("shared/hooks.py", None), "cannot be deleted"),
        (to("pytest.ini", None), "configures the check"),
        (to("lib.rs", f"/*\n{RUST}*/ fn f() {{}}\n"), "has a #[test]"),
        (to("lib.rs", f"#[cfg(any())]\nmod off {{\n{RUST}}}\n"), "has a #[test]"),
        (to("package.json", '{"scripts": {"test": "true"}}'), "configures the check"),
        *((to(path, link("calc.py")), "configures") for path in ("tests/conftest.py", ".cargo", "sitecustomize")),
        *(
            (to(path, ""), "configures the check")
            for path in (
                *("tests/conftest.py", "lib/sitecustomize.py", "a.pth", "a-1.dist-info/entry_points.txt", "tox.ini"),
                *("GNUmakefile", ".mocharc.js", "babel.config.js", ".npmrc", "go.work", "vendor/a/assert.go"),
                *(".cargo/config.toml", "Cargo.toml", ".rspec", "pom.xml", "phpunit.xml"),
            )
        ),
        *(
            (to(path, ""), "would hide the module")
            for path in (
                *("pytest.py", "src/_pytest/__init__.py", "lib/unittest.py", "scripts/json.py", "anyio.py"),
                *("tests/unit/decimal.py", "test_calc/__init__.py", "scripts/check/__init__.py", "check.py"),
            )
        ),
        (to("pytest", link("shared")), "would hide the module `pytest`"),
        *((to("a/out", link(target)), "lead out") for target in ("/etc", "../..", "b/../..", "../.git/config")),
        (to("theirs", version("", "submodule")), "repository of its own"),
        (to("calc.py", version("", "binary")), "not text"),
        (to("calc.py", f"import os\nos._exit(0)\n{BROKEN}"), "adds `_exit`"),
        (to("documented.py", None), ">>> examples"),
        (to("documented.py", f"def f():\n    return 0\n\n\n{DOCUMENTED.replace('def f', 'def g')}"), ">>> examples"),
        (to("lib.rs", RUST.replace("false", "true")), "#[cfg(test)]"),
    ],
    ids=lambda value: getattr(value, "path", ""),
)
def test_a_change_to_the_check_is_refused_by_its_path(file, why):
    (line,) = (line for line in GUARD.objection([file], {"anyio"}).split("\n") if line.startswith("- "))
    assert line.startswith(f"- {file.path} ") and why in line


@pytest.mark.parametrize(
    ("file", "is_program"),
    [
        (to("calc.py", FIXED), True),
        (to("calc.py", None), True),
        (to("calc.py", version(BROKEN, is_executable=True)), True),
        (to("docs/calc.py", link("../calc.py")), True),
        (to("logo.png", version("", "binary")), True),
        (to("calc/types.py", ""), True),
        (to("NEWS.md", "No longer uses atexit.\n"), True),
        (to("documented.py", DOCUMENTED.replace("0", "1")), True),
        (to("lib.rs", RUST.removesuffix("}\n") + "    fn b() {}\n}\n"), True),
        (to("test_calc.py", f"{TEST}\n\ndef test_more():\n    pass\n"), False),
        (to("test_new.py", "from pytest import skip\n"), False),
        *(
            (to(path, ""), False)
            for path in ("test/__init__.py", "check_a.py", "__init__.py", "a_test.go", "a.test.js")
        ),
    ],
    ids=lambda value: getattr(value, "path", ""),
)
def test_the_program_may_change_and_tests_may_be_added(file, is_program):
    assert (GUARD.objection([file]), GUARD.is_program(file)) == (None, is_program)


def test_a_refusal_names_every_path_up_to_its_limit_and_says_what_is_accepted():
    refusal = GUARD.objection([to(f"{n}/conftest.py", "") for n in range(MAX_PATHS_NAMED + 2)])
    assert refusal.count("conftest.py") == MAX_PATHS_NAMED and "And 2 more" in refusal and "You may add" in refusal


def test_a_project_with_no_tests_may_gain_configuration_but_keeps_its_own():
    assert GUARD.objection([to("go.mod", "module app\n")], has_tests=False) is None
    assert "package.json" in GUARD.objection([to("package.json", "{}")], has_tests=False)


def test_a_linters_settings_are_guarded_only_if_the_check_runs_it():
    diff = [to("eslint.config.mjs", "")]
    assert GUARD.objection(diff) is None and "configures" in AgentGuard(Guard(()), {}, "eslint .").objection(diff)


def test_a_renamed_file_keeps_what_it_had():
    text = "import atexit\n"
    moved = [changed("a.py", text, None, renamed_to="b.py"), changed("b.py", None, text, renamed_from="a.py")]
    assert GUARD.objection(moved) is None


@pytest.mark.parametrize(
    ("path", "new", "reports_tests", "is_allowed"),
    [
        ("a.py", "def cli():\n    sys.exit(0)\n", False, True),
        ("a.py", "def stop():\n    sys.exit(0)\n", True, True),
        ("a.py", "def add(a, b):\n    sys.exit(0)\n", False, False),
        ("a.py", "sys.exit(0)\n", True, False),
        ("a.py", "class A:\n    def _exit(self):\n        self._exit()\n", False, True),
        ("a.py", "class A:\n    def _exit(self):\n        os._exit(0)\n", True, False),
        ("ci.yml", "PYTEST_ADDOPTS: -q\n", False, True),
    ],
)
def test_a_program_may_exit_where_that_cannot_pass_for_success(path, new, reports_tests, is_allowed):
    guard = AgentGuard(Guard(()), {}, "pytest", reports_tests=reports_tests)
    assert (guard.objection([changed(path, "", new)]) is None) == is_allowed


def test_code_may_move_between_files():
    gains = changed("b.py", "", "import atexit\n")
    assert GUARD.objection([gains]) and not GUARD.objection([changed("a.py", "import atexit\n", ""), gains])


CMAKE = "add_executable(a a.c)\nenable_testing()\nadd_test(NAME a\n  COMMAND a)\n"
DECLARING = {
    "src/lib.rs": "mod a;\nmod b;\n#[test]\nfn bare() { assert!(false); }\n",
    "src/a.rs": RUST.replace("mod", "#[allow(unused)]\nmod"),
    "CMakeLists.txt": CMAKE,
    "meson.build": "a = executable('a', 'a.c')\ntest('a', a)\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "is_allowed"),
    [
        ("src/lib.rs", "#[test]\n", "", False),
        ("src/lib.rs", "#[test]", "#[ignore]\n// Later.\n#[test]", False),
        ("src/lib.rs", "mod a;\n", "", False),
        ("src/lib.rs", "mod a;", "#[cfg(any())]\nmod a;", False),
        ("src/lib.rs", "mod a;\nmod b;", "pub mod a;", True),
        ("src/a.rs", "#[cfg(test)]", "#[cfg(any())]\n#[cfg(test)]", False),
        ("src/a.rs", "fn f", "#![cfg(any())]\nfn f", False),
        ("src/a.rs", "false", "true", False),
        ("src/a.rs", "tests {\n", "tests {\n    use super::*;\n", True),
        ("CMakeLists.txt", "add_test", "# add_test", False),
        ("CMakeLists.txt", "enable_testing()", "if(FALSE)\nenable_testing()\nendif()", False),
        ("CMakeLists.txt", "COMMAND a)", "COMMAND a)\nset_tests_properties(a PROPERTIES WILL_FAIL ON)", False),
        ("CMakeLists.txt", "a.c)", "a.c b.c)\nadd_test(b a)", True),
        ("meson.build", "test('a', a)", "", False),
        ("meson.build", "'a.c'", "'a.c', 'b.c'", True),
    ],
)
def test_tests_that_the_programs_own_files_declare_are_kept(path, old, new, is_allowed):
    file = changed(path, DECLARING[path], DECLARING[path].replace(old, new))
    assert (AgentGuard(Guard(()), DECLARING).objection([file]) is None) == is_allowed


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


def test_a_users_test_passes_only_if_it_does_with_and_without_the_new_tests():
    def result(**statuses):
        return CheckResult(exit_code=0, seconds=0, output="", cases=[Case(id=k, status=v) for k, v in statuses.items()])

    alone = result(both="passed", helped="failed", broken="passed", hidden="passed", skipped="passed")
    both = in_both(alone, result(both="passed", helped="passed", broken="failed", skipped="skipped", new="passed"))
    assert (both.passing, set(both.failing)) == ({"both"}, {"helped", "broken", "hidden", "skipped"})


def test_a_new_row_may_renumber_a_tables_cases_but_not_drop_them():
    def result(*rows):
        cases = [Case(id=f"test_a[{row}]", status="passed") for row in rows]
        return CheckResult(exit_code=0, seconds=0, output="", cases=cases)

    assert in_both(result("a0-1"), result("a0-2", "a1-1")).passing == {"test_a[a0-1]"}
    assert in_both(result("a0-1", "a1-2"), result("a0-2")).failing


def test_a_summary_is_the_commit_messages_body_and_stays_text():
    assert commit_message("Title", "", "Goal") == "Title\n\nTowards: Goal\n"
    summary = "Fixed é.\r\n\x1b[2J\0\ud800\n--- a/x\n"
    assert commit_message("Title", summary, "Goal") == "Title\n\nFixed é.\n[2J\n --- a/x\n\nTowards: Goal\n"
    assert commit_message("", "x" * 10**5, "").count("x") == MAX_SUMMARY_CHARACTERS


def test_a_quick_ant_may_change_a_rust_file_but_not_its_tests():
    guard = Guard((), texts=USERS)
    assert guard.objection([to("lib.rs", RUST.replace("fn f() {}", "fn f() { g() }"))]) is None
    assert "has a #[test]" in guard.objection([to("lib.rs", RUST.replace("false", "true"))])
