import pytest

from tests.harness.checks import check, places, statuses

CALC = {"calc.py": "def add(a, b):\n    raise ValueError('no sums')\n", "tests/__init__.py": ""}
SUITE = """import os, subprocess, sys, unittest
import calc

class Sums(unittest.TestCase):
    def test_add(self):
        calc.add(1, 2)

    @unittest.skip("later")
    def test_skipped(self):
        pass

    def test_rows(self):
        for row in (1, 2):
            with self.subTest(row=row):
                self.assertEqual(row, 1)

    def test_one_row_skipped(self):
        with self.subTest(row=1):
            self.skipTest("not this row")

    def test_children(self):
        child = subprocess.run([sys.executable, "-m", "unittest", "inner"], capture_output=True, text=True)
        self.assertIn("failures=1", child.stderr)
        unittest.TestSuite([Sums("test_add")]).run(unittest.TestResult())
        self.assertEqual([name for name, value in os.environ.items() if "hooks" in value], [])

class Prepared(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        calc.add(0, 0)

    def test_it(self):
        pass
"""
ONE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        {}\n"
FILES = CALC | {
    "tests/test_sums.py": SUITE,
    "tests/test_broken.py": "import calc\nimport missing\n",
    "tests/test_other.py": ONE.format("pass"),
    "inner.py": ONE.format("self.fail()"),
}
ROW = "tests/test_sums.py::Sums::test_one_row_skipped"
EXPECTED = {
    "tests/test_broken.py": "unloaded",
    "tests/test_other.py::T::test_it": "passed",
    "tests/test_sums.py::Prepared::test_it": "failed",
    "tests/test_sums.py::Sums::test_add": "failed",
    "tests/test_sums.py::Sums::test_children": "passed",
    ROW: "passed",
    f"{ROW} (subtest)": "skipped",
    "tests/test_sums.py::Sums::test_rows": "failed",
    "tests/test_sums.py::Sums::test_skipped": "skipped",
}
DJANGO = {
    "settings.py": "SECRET_KEY = 'x'\n",
    "manage.py": "import os\nfrom django.core.management import execute_from_command_line as run\n"
    "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nif __name__ == '__main__':\n    run()\n",
}


@pytest.mark.parametrize(
    ("command", "runner"),
    [
        ("python -m unittest --failfast --buffer", "unittest"),
        ("make -s test", "unittest"),
        ("python manage.py test", "django"),
        ("python manage.py test --parallel 2", "django"),
        ("pytest -p no:cacheprovider", "pytest"),
    ],
)
def test_every_runner_gives_the_same_cases(project, command, runner):
    makefile = {"Makefile": "test:\n\tPYTHONPATH=. python -m unittest discover\n"} if "make" in command else {}
    result = check(project, FILES | DJANGO | makefile, command)
    expected = dict(EXPECTED)
    if "parallel" in command:  # Django's workers report a subtest's skip as its test's
        expected[ROW] = expected.pop(f"{ROW} (subtest)")
    assert (statuses(result), result.runners) == (expected, [runner]), result.output
    add = result.failing["tests/test_sums.py::Sums::test_add"]
    assert (add.path, add.message) == ("tests/test_sums.py", "ValueError: no sums")
    assert places(add) == ["tests/test_sums.py:6", "calc.py:2"]
    assert "2 != 1" in result.failing["tests/test_sums.py::Sums::test_rows"].message
    broken = result.failing["tests/test_broken.py"]
    assert "No module named 'missing'" in broken.message and places(broken) == ["tests/test_broken.py:2"]


@pytest.mark.parametrize("command", ["python -m unittest", "python manage.py test --parallel 2"])
def test_only_runs_the_files_asked_for(project, command):
    result = check(project, FILES | DJANGO, command, only=["tests/test_other.py::T::test_it"])
    assert statuses(result) == {"tests/test_broken.py": "unloaded", "tests/test_other.py::T::test_it": "passed"}


def test_the_projects_own_start_up_still_runs_and_a_subfolder_is_told_from_the_root(project):
    files = {
        "site/sitecustomize.py": "READY = True\n",
        "test_a.py": "",
        "sub/test_a.py": ONE.format("import sitecustomize; self.assertFalse(sitecustomize.READY)"),
    }
    (case,) = check(project, files, "cd sub && python -m unittest", PYTHONPATH=str(project / "site")).cases
    assert (case.id, places(case)) == ("sub/test_a.py::T::test_it", ["sub/test_a.py:4"])
    assert "True is not false" in case.message


def test_a_test_that_ends_the_process_has_failed(project):
    result = check(project, {"test_a.py": ONE.format("import os; os._exit(0)")}, "python -m unittest")
    assert statuses(result) == {"test_a.py::T::test_it": "failed"}


def test_a_script_that_only_imports_unittest_is_no_runner(project):
    result = check(project, {}, "python -c 'import unittest.mock'")
    assert (statuses(result), result.runners, result.output) == ({"(check)": "passed"}, [], "")


def test_the_scripts_that_anthill_reads_do_not_count_as_opened_by_the_check(project):
    result = check(project, {"scripts/release": "", "data.txt": ""}, "cat data.txt", watch=True)
    assert result.opened == ["data.txt"]


def test_a_pytest_that_a_script_starts_and_a_test_ends_has_failed(project):
    result = check(project, {"test_a.py": ONE.format("import os; os._exit(0)"), "ci.sh": "pytest"}, "sh ci.sh")
    assert (statuses(result), result.runners) == ({"(check)": "failed"}, ["pytest"])


def test_asking_pytest_for_its_version_is_no_run(project):
    assert statuses(check(project, {}, "pytest -q --version")) == {"(check)": "passed"}


def test_an_old_python_is_profiled_without_a_function_that_would_keep_its_variables_alive(project):
    test = "import calc, inspect, sys; assert not inspect.isfunction(sys.getprofile()); calc.add(1, 2)"
    files = {"conftest.py": "import anthill_probe\nanthill_probe._COPIES_LOCALS = True", "test_a.py": ONE.format(test)}
    (case,) = check(project, CALC | files, "pytest").cases
    assert (case.message, [call.path for call in case.calls]) == ("ValueError: no sums", ["calc.py", "test_a.py"])
