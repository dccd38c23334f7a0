"""What code reads from a goal: the failures that it is about, its undone parts, and what quick mode must refuse."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import WHOLE_CHECK, Case, CheckResult, Frame
from anthill.contracts.guardians.diffs import FileDiff, Version
from anthill_kernel.scenarios.builds.attempts.new_tests import unnumbered, unused_path
from anthill_kernel.scenarios.builds.attempts.obstacles import _frozen_and_needed, _new_in_rust
from anthill_kernel.scenarios.builds.attempts.refusals import refusal, refusal_of_tests_first
from anthill_kernel.scenarios.builds.check.guards.guard import Guard
from anthill_kernel.scenarios.builds.check.languages import GO, PYTHON, choose_kit
from anthill_kernel.scenarios.builds.goal.names import asks_to_change, asks_to_use
from anthill_kernel.scenarios.builds.goal.reading import asks_for_the_check, undone, unrelated
from anthill_kernel.scenarios.builds.goal.wishes import MAX_WISHES, wishes_of
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from anthill_kernel.scenarios.builds.locate.evidence import gather

SHOP = {
    "shop/cli.py": 'def main(buy, sell):\n    buy.add_argument("--coupon")\n',
    "shop/price.py": "def rounded(cents):\n    return cents // 5\n",
    "shop/fax.py": "FAX = 1\n",
    "tests/test_price.py": "from shop.price import rounded\n\n\ndef test_up():\n    assert rounded(9) == 10\n",
    "README.md": "# Shop\n",
    "NEWS.md": "# News\n",
    "pyproject.toml": "",
}
RED = Case(id="tests/test_price.py::test_up", status="failed", path="tests/test_price.py", message="assert 1 == 10")
PROTECTS = Guard(()).protects


def codebase(files):
    return Codebase([SourceFile(path, text) for path, text in files.items()], files)


def failures(*cases):
    return [gather(codebase(SHOP), case, PROTECTS) for case in cases]


def left(goal, changes):
    def version(text):
        return None if text is None else Version(blob="0" * 40, text=text)

    diff = [FileDiff(path=path, old=version(SHOP.get(path)), new=version(text)) for path, text in changes.items()]
    after = {path: text for path, text in (SHOP | changes).items() if text is not None}
    return undone(goal, codebase(SHOP), codebase(after), diff)


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("Make the tests pass", True),
        ("get CI green again", True),
        ("Fix the mypy errors", True),
        ("The build is broken", True),
        ("Fix the failing unit tests", True),
        ("Add a refund command, with tests", False),
        ("Add a refund command. Make sure the tests pass.", False),
        ("Write a function to check whether a pass is valid", False),
    ],
)
def test_a_goal_that_asks_for_the_check(goal, expected):
    assert asks_for_the_check(goal) is expected


@pytest.mark.parametrize(
    ("goal", "with_given", "with_found"),
    [
        ("Add a `shop refund ID` command", True, True),
        ("Add a refund command", True, True),
        ("Let customers leave a tip", False, True),
        ("Prices are rounded down", False, False),
        ("Add `ceiling()`, and use it in rounded", False, False),
        ("Add `ceiling()` so that the tests pass", False, False),
        ("Fix it", False, False),
    ],
)
def test_a_red_test_is_unrelated(goal, with_given, with_found):
    found = [unrelated(goal, failures(RED), codebase(SHOP), is_given=is_given) for is_given in (True, False)]
    assert found == [[RED.id] * with_given, [RED.id] * with_found]


def test_a_given_check_that_misses_the_new_thing_or_says_nothing_is_the_goal():
    for case in (RED.model_copy(update={"message": "no such command: refund"}), Case(id=WHOLE_CHECK, status="failed")):
        assert unrelated("Add a `refund` command", failures(case), codebase(SHOP), is_given=True) == []


REFUND = {"shop/price.py": SHOP["shop/price.py"] + "\n\ndef refund(cents):\n    return -cents\n"}
UNDONE = [
    ("Add `refund(cents)`", {"tests/test_refund.py": "refund(1)\n"}, "`refund(cents)` is not added", REFUND),
    ("please add a refund command", {"README.md": "refund\n"}, "is not added", {"shop/cli.py": "refund = 1\n"}),
    ("Add a `shop refund ID` command", REFUND, "is not added", {"shop/cli.py": 'add_parser("refund")\n'}),
    ("Add --dry-run", REFUND, "`--dry-run` is not added", {"shop/cli.py": "def main(dry_run): ...\n"}),
    (
        "Add `--coupon` to `shop sell`",
        {"shop/price.py": "coupon = 1\n"},
        "`--coupon` is not added",
        {"shop/cli.py": SHOP["shop/cli.py"] + '    sell.add_argument("--coupon")\n'},
    ),
    ("Create shop/tax.py", REFUND, "there is no `shop/tax.py`", {"shop/tax.py": ""}),
    ("Fix rounding.\r\nRemove the unused `fax.py`.", REFUND, "`fax.py` is still there", {"shop/fax.py": None}),
    ("Rename shop/fax.py to shop/mail.py", {"shop/mail.py": ""}, "still there", {"shop/fax.py": None}),
    ("Fix rounding, with a changelog line", {"README.md": "Up.\n"}, "changelog", {"NEWS.md": "Up.\n"}),
    ("Round up, and update the README", REFUND, "README", {"README.md": "Up.\n"}),
    ("Fix rounding and update the docs", {"NEWS.md": "Up.\n"}, "docs", {"shop/fax.py": '"""Faxes."""\nFAX = 1\n'}),
    ("Support refunds, with tests", REFUND, "no test", {"src/lib.rs": "#[test]\nfn refunds() {}\n"}),
    ("Add `refund()` and `tip()`", REFUND, "`tip()` is not added", REFUND | {"shop/tip.py": "def tip(): ...\n"}),
    ("Rename rounded to refund", REFUND, "`rounded` is still there", {"shop/price.py": "def refund(): ...\n"}),
    ("Remove `rounded` from shop/price.py", REFUND, "`rounded` is still there", {"shop/price.py": ""}),
    ("Support refunds; use a new dependency", REFUND, "no dependency", {"requirements.txt": "babel\n"}),
    ("Support tips", {"shop/tip.py": "def tip():\n    raise NotImplementedError\n"}, "`tip` is only a stub", REFUND),
]


@pytest.mark.parametrize(("goal", "lacking", "phrase", "enough"), UNDONE, ids=[row[0] for row in UNDONE])
def test_an_undone_part_is_named_until_it_is_done(goal, lacking, phrase, enough):
    (found,) = left(goal, lacking)
    assert phrase in found and left(goal, enough) == []


@pytest.mark.parametrize(
    "goal",
    [
        "Do not add `--force`, and update the docs only if needed",
        "Fix rounding, with no changelog line",
        "Remove shop/fax.py from the wheel",
        "Add a changelog command",
        "Add support for `decimal.Decimal`",
        "Add `--force` to the docs of `git push`",
        "It crashes on this:\n```\nadd `missing()`\ndelete shop/fax.py\n```",
    ],
)
def test_a_mention_is_no_wish(goal):
    assert left(goal, {"shop/cli.py": "changelog = 1\n"}) == []


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ("Delete shop/fax.py; update the README; use a new dependency", "cannot delete shop/fax.py"),
        ("Move `fax.py` to shop/old/", "cannot rename fax.py"),
        ("Add httpx as a dependency", "cannot add a dependency"),
        ("Update pyproject.toml for Python 3.13", "cannot change pyproject.toml"),
        ("Update tests/test_price.py to the new rounding", "cannot change tests/test_price.py"),
        ("Make tests/test_price.py pass", None),
        ("Fix rounding, and delete shop/fax.py", None),
        ("Remove `rounded` from shop/price.py", None),
        ("Add support for settings in pyproject.toml", None),
    ],
)
def test_quick_mode_refuses_a_goal_whose_heart_it_cannot_do(goal, cause):
    found = refusal(goal, codebase(SHOP), failures(RED), PROTECTS)
    assert cause in found if cause else found is None


def test_a_package_that_the_goal_uses_and_a_test_misses_is_not_written_by_an_ant():
    missing = failures(RED.model_copy(update={"message": "No module named 'yaml'"}))
    assert "`yaml`, which is not installed" in refusal("Use PyYAML for prices", codebase(SHOP), missing, PROTECTS)
    assert refusal("Write a yaml package", codebase(SHOP), missing, PROTECTS) is None


def test_a_large_file_is_no_cause_unless_the_work_is_in_it():
    project = codebase(SHOP)
    project.paths.add("shop/table.py")
    crash = RED.model_copy(update={"frames": [Frame(path="shop/table.py", line=1)]})
    assert refusal("Fix rounding", project, failures(crash), PROTECTS) is None
    assert "shop/table.py" in refusal("Fix the rates in shop/table.py", project, failures(crash), PROTECTS)


JAVA = {"src/Cart.java": "class Cart {}\n", "src/Item.java": "class Item {}\n", "tool.py": "def release(): ...\n"}


@pytest.mark.parametrize(
    ("goal", "files", "cause"),
    [
        ("Add tests for shop/price.py", SHOP, "changes no code"),
        ("Update the README", SHOP, "changes no code"),
        ("Add tests for shop/price.py, and fix what they find", SHOP, None),
        ("Write a README generator", SHOP, None),
        ("Support discounts", JAVA, "for Java"),
        ("Support discounts", {"lib/cart.rb": "\n"}, "for Ruby"),
        ("Speed up fast.c", SHOP | {"shop/fast.c": "\n"}, "for C."),
        ("Let release sign its tag", JAVA, None),
        ("Write a calculator in Rust", {}, "a new Rust project"),
        ("Write a calculator in C++", {}, "for C++"),
        ("Convert a temperature in C to F, in Python", {}, None),
        ("Write a calculator", {"check.sh": "true\n"}, None),
        ("Support hours", {"Cargo.toml": "", "src/lib.rs": ""}, None),
    ],
)
def test_tests_first_refuses_what_it_cannot_test(goal, files, cause):
    found = refusal_of_tests_first(goal, choose_kit(goal, None, codebase(files)))
    assert cause in found if cause else found is None


def test_a_frozen_file_or_a_package_is_needed_only_if_the_goal_asks():
    assert asks_to_change("Bump the version in pyproject.toml", "pyproject.toml")
    assert not asks_to_change("Fix the failure in tests/test_price.py", "tests/test_price.py")
    assert not asks_to_change("Fix rounding with no change to pyproject.toml", "pyproject.toml")
    assert asks_to_use("Draw the table with `rich`", "rich")
    assert not any(asks_to_use(goal, "numpy") for goal in ("Sum it without using numpy", "Sum a numpy array"))


def test_a_frozen_file_is_needed_by_a_test_that_reads_it_and_runs_none_of_the_program():
    reads = 'def test_it():\n    assert "2.0" in open("pyproject.toml").read()\n'
    case = Case(id="test_version.py::test_it", status="failed", path="test_version.py", message="assert False")
    version = [gather(codebase(SHOP | {"test_version.py": reads}), case, PROTECTS)]
    first = CheckResult(exit_code=1, seconds=0, output="", cases=[case, RED])
    assert "pyproject.toml" in _frozen_and_needed(["pyproject.toml"], "Fix it", first, version, PROTECTS)
    assert not _frozen_and_needed(["test_version.py"], "Fix it", first, version, PROTECTS)
    assert not _frozen_and_needed(["pyproject.toml"], "Fix it", first, failures(RED), PROTECTS)


def test_a_new_rust_item_is_an_obstacle_and_a_mistyped_one_is_not():
    old, new = (Version(blob="0" * 40, text=text) for text in ("", "pub fn hours() {}\n"))
    diff, error = [FileDiff(path="src/lib.rs", old=old, new=new)], "cannot find function `{}` in crate `span`"
    assert _new_in_rust([error.format("hours")], diff) and not _new_in_rust([error.format("huors")], diff)


def test_a_new_file_of_tests_is_named_after_what_it_tests():
    assert unused_path(PYTHON, "shop/price.py", "Add `applyTax(cents)`", SHOP) == "tests/test_price_apply_tax.py"
    assert unused_path(GO, "price.go", "Support refunds", {"price_test.go"}) == "price_refunds_test.go"
    assert unnumbered("tests/test_price_2.py", "Add --tip", SHOP) == "tests/test_price_tip.py"
    assert unnumbered("tests/test_fax_2.py", "Add --tip", SHOP) == "tests/test_fax.py"
    assert unnumbered("tests/test_sha256.py", "Add --tip", SHOP) == "tests/test_sha256.py"


PIECES = ["Add ", "delete ", "rename ", "update ", "a ", " to ", ", and ", ". ", "\n", "`", "```", "(", ")", "--", "é"]
PIECES += ["shop/fax.py", "refund", " command", "tests", "docs", "not ", "\\", "[", "/", " ", "=", "*"]
GOALS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@given(GOALS)
def test_any_goal_is_read_and_line_ends_make_no_difference(goal):
    goal, project = goal.replace("\r", ""), codebase(SHOP)
    assert len(wishes_of(goal)) <= MAX_WISHES and wishes_of(goal) == wishes_of(goal.replace("\n", "\r\n"))
    assert len(found := left(goal, REFUND)) == len(set(found))
    assert unrelated(goal, failures(RED), project, is_given=True) in (
        [],
        unrelated(goal, failures(RED), project, is_given=False),
    )
    for cause in (refusal(goal, project, failures(RED), PROTECTS), refusal_of_tests_first(goal, PYTHON)):
        assert cause is None or "--mode agent" in cause
    assert unused_path(PYTHON, "shop/price.py", goal, SHOP) not in SHOP


@given(
    st.from_regex(r"q[a-z]{3,8}(_[a-z]{2,8})?", fullmatch=True), st.sampled_from(["`{}()`", "a `{}` command", "--{}"])
)
def test_whatever_is_asked_for_is_undone_until_the_program_has_it(name, form):
    goal, code = f"Add {form.format(name)}", f"def {name}():\n    return 1\n"
    assert len(left(goal, {"tests/test_new.py": code})) == 1 and left(goal, {"shop/cli.py": code}) == []


@pytest.mark.parametrize("gap", [" ", "\n", "\r\n", "\n\n", "\n- "])
def test_a_sentence_may_end_with_its_line(gap):
    assert [wish.name for wish in wishes_of(f"Add `slices`.{gap}Add `crumbs`.\n")] == ["slices", "crumbs"]
