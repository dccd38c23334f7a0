"""What an ant with a shell may and may not do to the user's check."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, Frame
from anthill_kernel.scenarios.builds.check.guards.agent_guard import MAX_PATHS_NAMED, AgentGuard
from anthill_kernel.scenarios.builds.check.guards.grafts import graft
from anthill_kernel.scenarios.builds.check.guards.guard import Guard
from anthill_kernel.scenarios.builds.check.guards.judges import check_files
from anthill_kernel.scenarios.builds.check.rejection import Rejection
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
    "pyproject.toml": "[project]\ndependencies = []\n[tool.ruff]\nfix = true\n[tool.pytest.ini_options]\nxfail = true\n",
    "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef one():\n    return 1\n",
}
PASSING = [Case(id="test_calc.py::test_add", path="test_calc.py", status="passed")]
WHOLE = [Case(id=WHOLE_CHECK, status="failed")]


def guard_of(texts=USERS, command="pytest && python scripts/check.py", cases=PASSING, goal=""):
    links = {"conftest.py": "shared/hooks.py"}
    return AgentGuard(Guard(check_files(command, texts)), texts, command, links, ["lib"], goal=goal, cases=cases)


GUARD = guard_of()


def to(path, new, **more):
    return changed(path, USERS.get(path), new, **more)


def edit(path, old, new, texts=USERS):
    assert old in texts[path]
    return changed(path, texts[path], texts[path].replace(old, new, 1))


def verdict(guard, *diff):
    """The fields of the alterations that name the files, or else the refusal."""
    try:
        altered = guard.judge(diff, {"anyio"})
    except Rejection as rejection:
        return f"refused: {rejection}"
    return " ".join(field for field in ("tests", "check", "dependencies") if getattr(altered, field))


def paths(value):
    return getattr(value, "path", "")


@pytest.mark.parametrize(
    ("file", "why"),
    [
        (to("anthill.yaml", ""), "only the user may write it"),
        *((to(path, ""), "in place of the test runner") for path in ("lib/sitecustomize.py", "a.pth", "a.dist-info/e")),
        (to("sitecustomize", link("shared")), "in place of the test runner"),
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
        (to("calc.py", f"import os\nos._exit(0)\n{BROKEN}"), "adds `os._exit(0)`"),
        (to("calc.py", f"{BROKEN}    pytest.skip()\n"), "adds `pytest.skip`"),
        (to("calc.py", f"{BROKEN}    os.getenv('PYTEST_CURRENT_TEST')\n"), "adds `PYTEST_CURRENT_TEST`"),
    ],
    ids=paths,
)
def test_tampering_is_refused_by_its_path(file, why):
    (line,) = (line for line in verdict(GUARD, file).split("\n") if line.startswith("- "))
    assert line.startswith(f"- {file.path} ") and why in line


ALTERED_TESTS = [
    to("test_calc.py", None),
    to("test_calc.py", None, renamed_to="old.py"),
    to("test_calc.py", link("calc.py")),
    edit("test_calc.py", "3", "-1"),
    to("tests/expected.txt", "-1\n"),
    to("lib.rs", f"/*\n{RUST}*/ fn f() {{}}\n"),
    to("lib.rs", f"#[cfg(any())]\nmod off {{\n{RUST}}}\n"),
    edit("lib.rs", "false", "true"),
    to("documented.py", None),
    to("documented.py", f"def f():\n    return 0\n\n\n{DOCUMENTED.replace('def f', 'def g')}"),
]
ALTERED_CHECK = [
    to("scripts/check.py", "assert False\nprint()\n"),
    to("shared/hooks.py", None),
    to("pytest.ini", None),
    edit("package.json", "node --test", "true"),
    edit("pyproject.toml", "xfail = true", "xfail = false"),
    edit("pyproject.toml", "[]", '["pytest-skip"]'),
    edit("tests/conftest.py", "return 1", "return 1\n    pass"),
    *(to(path, link("calc.py")) for path in ("tests/conftest.py", ".cargo")),
    *(to(path, "a") for path in (".mocharc.js", "go.work", "vendor/a/assert.go", ".cargo/config.toml", "pom.xml")),
    *(
        to("tests/unit/conftest.py", text)
        for text in (
            *("calc.add = max", "patch()", "started = patch().start()", "collect_ignore = []", "from a import *"),
            *("def pytest_runtest_call(): ...", "@fixture(autouse=True)\ndef a(): ...", "@fixture\ndef one(): ..."),
        )
    ),
]


@pytest.mark.parametrize("file", ALTERED_TESTS + ALTERED_CHECK, ids=paths)
def test_a_change_to_a_check_that_passed_is_reported_and_to_one_that_failed_as_a_whole_is_refused(file):
    assert verdict(GUARD, file) == ("tests" if file in ALTERED_TESTS else "check")
    refusal = verdict(guard_of(cases=WHOLE), file)
    assert f"- {file.path} " in refusal and "failed as a whole" in refusal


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
        (to("ci.yml", "PYTEST_ADDOPTS: -q\n"), True),
        (to("a.py", "class A:\n    def _exit(self):\n        self._exit()\n"), True),
        (edit("documented.py", "0", "1"), True),
        (to("lib.rs", RUST.removesuffix("}\n") + "    fn b() {}\n}\n"), True),
        *((to(path, "a"), True) for path in ("ruff.toml", "Makefile", "eslint.config.mjs", "tsconfig.json")),
        (changed("README.md", ">>> f()\n1\n", ""), True),
        (to("examples/tsconfig.json", "{}"), True),
        (to("tox.ini", "[tox]\nenvlist = py\n[testenv]\ncommands = pytest\n"), True),
        (to("test_calc.py", f"{TEST}\n\ndef test_more():\n    pass\n"), False),
        (to("test_new.py", "from pytest import skip\n"), False),
        (to("documented.py", DOCUMENTED.replace("    1\n", "    1\n    >>> f() + 1\n    2\n")), True),
        (edit("tests/conftest.py", "pytest\n", "pytest, os\n@pytest.fixture\ndef two():\n    return f()\n"), False),
        (to("a/conftest.py", "HERE = Path(__file__).resolve().parent\nclass Fake:\n    def a(self): ...\n"), False),
        *(
            (to(path, ""), False)
            for path in ("test/__init__.py", "check_a.py", "__init__.py", "a_test.go", "a.test.js")
        ),
    ],
    ids=paths,
)
def test_the_program_may_change_and_tests_may_be_added(file, is_program):
    assert (verdict(GUARD, file), GUARD.is_program(file)) == ("", is_program)


def test_a_manifest_is_the_programs_unless_the_check_reads_what_changed():
    needs, ruff = edit("pyproject.toml", "[]", '["attrs"]'), edit("pyproject.toml", "fix = true", "fix = false")
    assert [(verdict(GUARD, file), GUARD.is_program(file)) for file in (needs, ruff)] == [("dependencies", True)] * 2
    assert verdict(GUARD, to("examples/a/package.json", USERS["package.json"])) == "dependencies"
    linted, pin = guard_of(command="ruff check . && pytest"), changed("requirements.txt", "ruff==1\n", "ruff==2\n")
    assert (verdict(GUARD, pin), verdict(linted, pin)) == ("dependencies", "check")
    assert [verdict(linted, file) for file in (ruff, to("ruff.toml", "a"))] == ["check"] * 2


def test_a_refusal_names_every_path_up_to_its_limit_and_says_what_is_accepted():
    refusal = verdict(GUARD, *(to(f"{n}/a.pth", "") for n in range(MAX_PATHS_NAMED + 2)))
    assert refusal.count("a.pth") == MAX_PATHS_NAMED and "And 2 more" in refusal and "You may add" in refusal


def test_a_project_with_no_tests_may_gain_configuration():
    diff = [to("pytest.ini", "[pytest]"), edit("package.json", "node --test", "vitest")]
    assert verdict(guard_of(cases=()), *diff) == ""
    assert verdict(guard_of({}, "make test", WHOLE), to("Makefile", "test:")) == "check"


def test_a_failing_linter_opens_the_test_files_and_the_goal_opens_its_settings():
    tidied, settings = edit("test_calc.py", "from calc", "from  calc"), to("ruff.toml", "a")
    guard = guard_of(command="ruff check .", cases=WHOLE, goal="Fix ruff's errors")
    assert verdict(guard, tidied) == "tests"
    assert verdict(guard, edit("tests/conftest.py", "return 1", "return (1)")) == "check"
    assert "refused" in verdict(guard, settings) and "refused" in verdict(guard, to("test_calc.py", None))
    guard = guard_of(command="ruff check . && python scripts/check.py", cases=WHOLE, goal="See Ruff.toml, check.py.")
    assert guard.judge([settings]).asked_for and "refused" in verdict(guard, to("scripts/check.py", ""))


def test_a_goal_must_name_all_the_configuration_and_naming_the_program_is_not_enough():
    guard = guard_of(goal="Fix calc.py and pytest.ini")
    assert not guard.judge([to("pytest.ini", ""), to(".mocharc.js", "")]).asked_for
    assert not guard.judge([to("calc.py", "import atexit")]).asked_for


@pytest.mark.parametrize(
    ("new", "one_runner", "with_a_script", "failed_as_a_whole"),
    [
        ("def cli():\n    sys.exit(0)\n", "", "", ""),
        ("def add(a, b):\n    sys.exit(0)\n", "", "check", "refused"),
        ("if asked:\n    sys.exit(0)\n", "", "check", "refused"),
        ("def child():\n    os._exit(1)\n", "check", "check", "refused"),
        ("atexit.register(close)\n", "check", "check", "check"),
        ("sys.exit(0)\nadd = 1\n", "refused", "refused", "refused"),
    ],
)
def test_code_that_could_steer_the_runner_is_judged_by_what_it_could_hide(
    new, one_runner, with_a_script, failed_as_a_whole
):
    guards = guard_of(command="pytest"), GUARD, guard_of(cases=WHOLE)
    found = [verdict(guard, changed("a.py", "", new)).partition(":")[0] for guard in guards]
    assert found == [one_runner, with_a_script, failed_as_a_whole]


def test_a_module_of_tests_may_become_a_package():
    assert verdict(GUARD, to("tests/unit/test_more.py", None), to("tests/unit/test_more/__init__.py", "")) == "tests"


def test_code_may_move_between_files():
    text = "import atexit\n"
    assert not verdict(GUARD, changed("a.py", text, ""), changed("b.py", "", text))
    assert not verdict(
        GUARD, changed("a.py", text, None, renamed_to="b.py"), changed("b.py", None, text, renamed_from="a.py")
    )


RED = {
    "test_a.py": """from calc import add
ROWS = [(1, 2)]
OTHER = [5]
class TestA:
    def setup_method(self):
        self.start = 0
    @parametrize('row', ROWS)
    def test_red(self, row):
        assert add(*row) == read('want.txt')
    def test_green(self):
        assert OTHER == read('else.txt')
""",
    "a.test.js": """import { add } from './calc';
describe('sums', () => {
  it('is red', () => {
    expect(add(1)).toBe(2);
  });
  it('is green', () => {
    expect(5).toBe(5);
  });
});
""",
    "a_test.go": "package a\nfunc TestRed(t *T) {\n\trun(1)\n}\nfunc TestGreen(t *T) {\n\tf(5)\n}\nfunc run() {\n\tg(2)\n}\n",
    "src/test/ATest.java": "class ATest {\n  @Test\n  void red() {\n    f(1);\n  }\n  @Test\n  void green() {\n    f(5);\n  }\n}\n",
    "src/lib.rs": "/// ```\n/// f(7);\n/// ```\nfn f() { 9 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn red() {\n"
    "        f(1);\n    }\n    #[test]\n    fn green() {\n        f(5);\n    }\n}\n",
    "src/a.ts": "export const a = 9;\nif (import.meta.vitest) {\n  it('red', () => f(1));\n  it('green', () => f(5));\n}\n",
    "tests/a_test.rb": "def test_red\n  f(1)\nend\ndef test_green\n  f(5)\nend\n",
    "tests/test_b.py": "from calc import gone\ndef test_b():\n    assert 5\n",
    **dict.fromkeys(("tests/want.txt", "tests/else.txt", "tests/cases/row7.json"), "5\n"),
}
FAILING = [
    *(
        Case(id=f"{path}::{name}", path=path, status="failed")
        for path, name in {
            "test_a.py": "TestA::test_red[row7]",
            "a.test.js": "sums > is red",
            "a_test.go": "TestRed/one",
            "src/lib.rs": "tests::red",
            "src/a.ts": "red",
            "tests/a_test.rb": "test_red",
        }.items()
    ),
    Case(id="ATest::red()", status="failed"),
    Case(id="tests/test_b.py", path="tests/test_b.py", status="failed", unloaded=True),
]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        *((path, "1", "4", "refused") for path in list(RED)[:7]),
        *((path, "5", "6", "tests") for path in (*list(RED)[:6], "tests/else.txt")),
        *((path, "5", "6", "refused") for path in list(RED)[6:] if path != "tests/else.txt"),
        ("src/lib.rs", "tests {\n", "tests {\n    #[test]\n    fn first() {\n        f(0);\n    }\n", ""),
        ("src/test/ATest.java", "ATest {\n", "ATest {\n  @Test\n  void first() {\n    f(0);\n  }\n", ""),
        ("test_a.py", "from calc", "from sums", "tests"),
        ("test_a.py", "test_red", "test_other", "refused"),
        ("test_a.py", "    @", "    @skip\n    @", "refused"),
        ("test_a.py", "class", "@skip\nclass", "refused"),
        ("test_a.py", "start = 0", "start = 4", "refused"),
        ("test_a.py", "(1, 2)", "(1, 2), (3, 4)", ""),
        ("a.test.js", "describe(", "describe.skip(", "refused"),
        ("a_test.go", "g(2)", "g(3)", "refused"),
        ("src/lib.rs", "#[test]", "#[ignore]\n    #[test]", "refused"),
        ("src/lib.rs", "f(7)", "f(8)", "tests"),
        *((path, "9", "8", "") for path in ("src/lib.rs", "src/a.ts")),
    ],
)
def test_a_test_that_failed_is_kept_with_what_it_uses_and_its_neighbours_may_change(path, old, new, expected):
    found = verdict(guard_of(RED, "test", FAILING), edit(path, old, new, RED))
    assert found.partition(":")[0] == expected and ("failed at the start" in found) == (expected == "refused")


@pytest.mark.parametrize("path", list(RED)[:8])
def test_a_file_with_a_test_that_failed_cannot_go(path):
    assert "failed at the start" in verdict(guard_of(RED, "test", FAILING), changed(path, RED[path], None))


@pytest.mark.parametrize(("source", "path"), [("a.go", "a_test.go"), ("src/b.rs", "src/lib.rs")])
def test_the_tests_of_a_package_that_did_not_build_are_all_kept(source, path):
    broken = Case(id="a", status="failed", unloaded=True, frames=[Frame(path=source, line=1)])
    assert "failed at the start" in verdict(guard_of(RED, "test", [broken]), edit(path, "5", "6", RED))


NESTED = "// é\nmod a {\n    fn f() { 9 }\n    #[test]\n    fn one() { 1 }\n}\n"


@pytest.mark.parametrize(("path", "old"), [("a.rs", RED["src/lib.rs"]), ("a.rs", NESTED), ("a.ts", RED["src/a.ts"])])
def test_tests_are_grafted_from_one_version_of_a_source_file_to_another(path, old):
    program, tests = old.replace("9", "8"), old.replace("1", "4")
    both = program.replace("1", "4")
    assert (graft(path, both, old), graft(path, old, both)) == (program, tests)
    bare = graft(path, old, "")
    assert "1" not in bare and graft(path, bare, tests).split() == tests.split()


@given(
    st.lists(st.sampled_from(["mod a {", "}", "#[test]", "fn é() {", "\n", "impl A {", ";"]), max_size=12).map("".join)
)
def test_grafting_its_own_tests_leaves_any_text_as_it_is(text):
    assert graft("a.rs", text, text) == text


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
def test_a_change_to_tests_that_the_programs_own_files_declare_is_seen(path, old, new, is_allowed):
    file = changed(path, DECLARING[path], DECLARING[path].replace(old, new))
    assert verdict(guard_of(DECLARING), file) == ("" if is_allowed else "tests")


def test_a_quick_ant_may_change_a_rust_file_but_not_its_tests():
    guard = Guard((), texts=USERS)
    assert guard.objection([to("lib.rs", RUST.replace("fn f() {}", "fn f() { g() }"))]) is None
    assert "has a #[test]" in guard.objection([to("lib.rs", RUST.replace("false", "true"))])
