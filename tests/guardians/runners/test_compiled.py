import shutil

import pytest

from tests.harness.checks import check, places, statuses
from tests.harness.stack import write

GO_TEST = """package calc

import (
	"os"
	"strings"
	"testing"
)

func TestAdd(t *testing.T) {
	t.Run("small", func(t *testing.T) { t.Error("1 < \\"2\\"") })
}

func TestLater(t *testing.T) { t.Skip() }

func TestEnvironment(t *testing.T) {
	t.Log("FAIL is only a word here")
	if all := strings.Join(os.Environ(), " "); strings.Contains(all, "hooks") {
		t.Error(all)
	}
}
"""
GO = {
    "mod/go.mod": "module example.com/m\n\ngo 1.19\n",
    "mod/calc/calc_test.go": GO_TEST,
    "mod/broken/b.go": "package broken\n\nvar X = missing\n",
    "mod/broken/b_test.go": 'package broken\n\nimport "testing"\n\nfunc TestX(t *testing.T) {}\n',
    "Makefile": "test:\n\tcd mod && go test -failfast ./... > ../printed.txt\n",
}


@pytest.mark.needs("go", "make")
def test_go_behind_make(project):
    result = check(project, GO, "make test")
    assert result.runners == ["go test"]
    assert statuses(result) == {
        "example.com/m/broken": "unloaded",
        "example.com/m/calc::TestAdd/small": "failed",
        "example.com/m/calc::TestLater": "skipped",
        "example.com/m/calc::TestEnvironment": "passed",
    }
    assert {case.path for case in result.cases if not case.unloaded} == {"mod/calc/calc_test.go"}
    assert places(result.failing["example.com/m/calc::TestAdd/small"]) == ["mod/calc/calc_test.go:10"]
    broken = result.failing["example.com/m/broken"]
    assert "undefined: missing" in broken.message and places(broken) == ["mod/broken/b.go:3"]
    printed = (project / "printed.txt").read_text()
    assert 'calc_test.go:10: 1 < "2"\n' in printed and "only a word" not in printed and "{" not in printed


@pytest.mark.needs("go")
def test_go_by_its_full_path_runs_only_what_is_asked(project):
    wanted = "example.com/m/calc::TestEnvironment"
    result = check(project, GO, f"cd mod && {shutil.which('go')} test ./calc", only=[wanted])
    assert statuses(result) == {wanted: "passed"}


@pytest.mark.parametrize("words", ["test -C mod", "-C mod test", "test -C=mod"])
def test_gos_folder_stays_its_first_flag(project, words):
    """Debian's Go is too old for -C, so this one only prints its arguments."""
    write(project, {"bin/go": '#!/bin/sh\necho "$@"\n'})
    (project / "bin/go").chmod(0o755)
    assert check(project, {}, f"bin/go {words} ./...").output == f"{words} -json ./..."


LIBRARY = """mod parts;

/// ```
/// assert_eq!(calc::add(1, 0), 1);
/// ```
pub fn add(a: u8, b: u8) -> u8 {
    a - b
}

#[test]
fn adds() {
    add(1, 2);
}
"""
PARTS = """#[test]
#[ignore]
fn later() {}

#[test]
fn leaves_children_alone() {
    assert!(!std::env::vars().any(|(_, value)| value.contains("hooks")));
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    assert!(child.args(["--ignored", "later"]).status().unwrap().success());
}
"""
RUST = {
    "Cargo.toml": '[workspace]\nmembers = ["calc"]\nresolver = "2"\n',
    "calc/Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "calc/src/lib.rs": LIBRARY,
    "calc/src/parts.rs": PARTS,
    "calc/tests/crash.rs": "#[test]\nfn aborts() {\n    std::process::abort();\n}\n",
    "test.sh": "cargo test -q --offline -- --test-threads 1\n",
}


@pytest.mark.needs("cargo")
def test_cargo_behind_a_script(project):
    result = check(project, RUST, "sh test.sh")
    assert result.runners == ["cargo test"] and '"reason"' not in result.output
    assert statuses(result) == {
        "calc/src/lib.rs::adds": "failed",
        "calc/src/lib.rs::parts::later": "skipped",
        "calc/src/lib.rs::parts::leaves_children_alone": "passed",
        "calc/tests/crash.rs::aborts": "failed",
        "calc/src/lib.rs::calc/src/lib.rs - add": "passed",
    }
    assert [case.path for case in result.cases if "later" in case.id] == ["calc/src/parts.rs"]
    adds = result.failing["calc/src/lib.rs::adds"]
    assert "subtract with overflow" in adds.message and places(adds) == ["calc/src/lib.rs:7"]

    wanted = "calc/src/lib.rs::adds"
    assert statuses(check(project, RUST, "cargo test --offline --lib", only=[wanted])) == {wanted: "failed"}

    (case,) = check(project, RUST | {"calc/src/lib.rs": LIBRARY.replace("a - b", "c")}, "sh test.sh").cases
    assert (case.id, case.unloaded, places(case)) == ("calc", True, ["calc/src/lib.rs:7"])
    assert "cannot find value `c`" in case.message


SCRIPTS = {
    "good.sh": "#!/bin/sh\n! python -m unittest inner\n",
    "bad.sh": "#!/bin/sh\necho 'calc.c:3: no sums'; exit 1\n",
    "later.sh": "#!/bin/sh\nexit 77\n",
    "calc.c": "",
    "inner.py": "import unittest\nclass T(unittest.TestCase):\n    def test(self):\n        self.fail()\n",
}
BUILDS = {
    "automake": (
        {
            "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
            "Makefile.am": "TESTS = good.sh bad.sh later.sh\n",
        },
        "aclocal && automake -a && autoconf && ./configure && make check",
    ),
    "ctest": (
        {
            "CTestTestfile.cmake": "foreach(name good bad later)\nadd_test(${name}.sh ./${name}.sh)\n"
            "set_tests_properties(${name}.sh PROPERTIES SKIP_RETURN_CODE 77)\nendforeach()\n"
        },
        "ctest",
    ),
    "meson": (
        {
            "meson.build": "project('p')\nforeach name : ['good.sh', 'bad.sh', 'later.sh']\n"
            "test(name, find_program(name), workdir: meson.current_source_dir())\nendforeach\n"
        },
        "meson setup build && meson test -C build",
    ),
}


@pytest.mark.parametrize("runner", [pytest.param(runner, marks=pytest.mark.needs(runner)) for runner in BUILDS])
def test_c_projects(tmp_path, runner):
    files, command = BUILDS[runner]
    result = check(tmp_path, SCRIPTS | files, f"chmod +x *.sh && {command}")
    assert result.runners == [runner], result.output
    found = {name.rpartition("::")[2]: status for name, status in statuses(result).items()}
    assert found == {"good.sh": "passed", "bad.sh": "failed", "later.sh": "skipped"}
    (bad,) = result.failing.values()
    assert "no sums" in bad.message and places(bad) == ["calc.c:3"]


TRACE = """java.lang.ArithmeticException: no sums
\tat org.demo.Calc.add(Calc.java:5)
\tat org.demo.CalcTest$Inner.lambda$adds$0(CalcTest.java:9)
\tat java.base/java.lang.reflect.Method.invoke(Method.java:568)
"""
JAVA = dict.fromkeys(
    ["src/main/java/org/demo/Calc.java", "src/main/java/org/Calc.java", "src/test/java/org/demo/CalcTest.java"], ""
)


def java_report(*rows):
    cases = (
        f'<testcase name="{name}" classname="org.demo.CalcTest" time="0">{inner}</testcase>' for name, inner in rows
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="org.demo.CalcTest">{"".join(cases)}</testsuite>'


FAILURE = f'<failure message="no sums" type="java.lang.ArithmeticException">{TRACE}</failure>'
RERUN = f'<rerunFailure message="no sums"><stackTrace>{TRACE}</stackTrace></rerunFailure>'
REPORTS = {
    "maven": (
        "target/surefire-reports",
        java_report(("adds", FAILURE + RERUN), ("settles", RERUN.replace("rerun", "flaky")), ("later", "<skipped/>")),
    ),
    "gradle": (
        "build/test-results/test",
        java_report(
            ("adds", FAILURE), ("settles", FAILURE), ("later", "<skipped/>"), ("adds", FAILURE), ("settles", "")
        ),
    ),
}


@pytest.mark.parametrize("runner", REPORTS)
def test_java_reports_of_this_run_are_read_with_their_retries(project, runner):
    folder, report = REPORTS[runner]
    write(project, {f"{folder}/TEST-Stale.xml": java_report(("stale", FAILURE))})
    result = check(project, JAVA | {"sample": report}, f"cp sample {folder}/TEST-org.demo.CalcTest.xml; exit 1")
    assert result.runners == [runner]
    expected = {"adds": "failed", "settles": "passed", "later": "skipped"}
    assert statuses(result) == {f"org.demo.CalcTest::{name}": status for name, status in expected.items()}
    (adds,) = result.failing.values()
    assert (adds.path, adds.message) == (
        "src/test/java/org/demo/CalcTest.java",
        "java.lang.ArithmeticException: no sums",
    )
    assert places(adds) == ["src/test/java/org/demo/CalcTest.java:9", "src/main/java/org/demo/Calc.java:5"]
