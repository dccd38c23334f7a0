"""What an agent's first prompt says of a repository."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.checks import Case, CheckResult, Frame
from anthill_kernel.scenarios.builds.check.guards.guard import Guard
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from anthill_kernel.scenarios.builds.locate.evidence import gather
from anthill_kernel.scenarios.builds.locate.paths import MAX_OTHER_FILES, worth_reading
from anthill_kernel.scenarios.builds.locate.ranking import Locator
from anthill_kernel.scenarios.builds.locate.survey import survey
from benchmarks.first_prompt import shown_rows


def padding(name, count=400):
    return "".join(f"def {name}_{n}(value):\n    return value + {n}\n\n\n" for n in range(count))


SHIPPING = '''def shipping_cost(weight):
    """What a parcel costs to send."""
    return _tariff(weight) + 2


def _tariff(grams):
    return grams // 100
'''
SHOP = {
    "shop/parcels.py": f"import math\n\n\n{padding('before')}{SHIPPING}\n\n{padding('after')}",
    "shop/accounts.py": 'def log_in(name):\n    raise ValueError("no such customer here")\n',
    "shop/stock.py": "class Shelf:\n    def take(self, count):\n        self.left -= count\n",
    "tests/test_parcels.py": "from shop.parcels import *\n\n\ndef test_cost():\n    assert shipping_cost(100) == 3\n",
}
RETRY_IN = {
    "net/client.go": "package net\n\nfunc retryDelay(attempt int) int {\n\treturn attempt * 2\n}\n",
    "net/client.ts": "export function retryDelay(attempt: number) {\n  return attempt * 2;\n}\n",
    "net/client.rs": "pub fn retry_delay(attempt: u32) -> u32 {\n    attempt * 2\n}\n",
    "src/main/java/com/example/Client.java": "class Client {\n  int retryDelay(int attempt) { return attempt * 2; }\n}",
}
MANY_NOTES = {f"note{n}.txt": "A note." for n in range(MAX_OTHER_FILES)}


def load(files, goal=""):
    main, further = ([SourceFile(path, files[path]) for path in paths] for paths in worth_reading(files, goal))
    return Codebase(main, files, further)


def surveyed(files, goal, *cases, tokens=3000):
    codebase, protects = load(files, goal), Guard(()).protects
    locator = Locator(codebase, CheckResult(exit_code=1, seconds=0, output="", cases=list(cases)), protects)
    return survey(codebase, locator, goal, [gather(codebase, case, protects) for case in cases], tokens)


def failing(*frames):
    return Case(id="check", status="failed", frames=[Frame(path=path, line=line) for path, line in frames])


@pytest.mark.parametrize(
    ("goal", "wanted"),
    [
        ("Sending heavy parcels costs too little", SHIPPING),
        ("shipping_cost(250) gives 4, and should round up", SHIPPING),
        ("Die Funktion shipping_cost rundet größere Gewichte falsch", SHIPPING),
        ("shipping_costの結果が間違っています", SHIPPING),
        ("I get 'no such customer' for every name", "def log_in"),
        ("Add a docstring to stock.py", "class Shelf"),
    ],
)
def test_a_goal_in_prose_finds_the_code_and_what_it_calls(goal, wanted):
    assert wanted in surveyed(SHOP, goal).excerpts[0].code


@pytest.mark.parametrize("path", RETRY_IN)
def test_code_is_found_in_any_language(path):
    found = surveyed(SHOP | {path: RETRY_IN[path]}, "The delay between retries should grow exponentially")
    assert found.excerpts[0].code == RETRY_IN[path].rstrip("\n")


@pytest.mark.parametrize(
    "beside", ["docs/conf.py", "examples/post.py", "vendor/post.py", "shop/post_pb2.py", "dist/post.py", "README.md"]
)
def test_the_program_comes_before_what_is_beside_it(beside):
    found = surveyed(SHOP | {beside: SHIPPING + "# shipping cost of a parcel\n"}, "A parcel's shipping cost is wrong")
    assert found.excerpts[0].file.path == "shop/parcels.py"


@pytest.mark.parametrize("goal", ["Put the shipping cost in docs/conf.py.", "docs/conf.pyのshopを直す"])
def test_a_file_that_the_goal_names_is_shown_wherever_it_is(goal):
    found = surveyed(SHOP | {"docs/conf.py": "theme = 'plain'\n"}, goal)
    assert "docs/conf.py" in [excerpt.file.path for excerpt in found.excerpts]


def test_failures_count_for_more_than_the_goals_words():
    found = surveyed(SHOP, "Customers complain", failing(("shop/stock.py", 3)))
    assert found.excerpts[0].file.path == "shop/stock.py"


def test_of_a_very_long_function_the_failing_line_is_shown():
    body = "".join(f"    step_{n} = {n}\n" for n in range(3000))
    code = surveyed({"long.py": f"def main():\n{body}"}, "Fix it", failing(("long.py", 2002))).excerpts[0].code
    assert code.startswith("def main():\n")
    assert "    step_2000 = 2000\n" in code


def test_a_comment_above_a_blank_line_is_shown_with_its_function():
    others = "".join(f"function other{n}() {{ return {n}; }}\n" for n in range(900))
    wanted = "/**\n * Twice as long each time.\n */\n\nfunction retryDelay(n) {\n  return n;\n}\n"
    assert wanted in surveyed({"a.js": others + wanted + others}, "retryDelay() is wrong").excerpts[0].code


def test_with_no_failures_a_test_of_the_same_subject_is_shown_last():
    assert "def test_cost" in surveyed(SHOP, "shipping_cost() should round up").excerpts[-1].code


def test_code_beyond_quick_modes_limit_is_surveyed_and_stays_out_of_quick_mode():
    files = MANY_NOTES | {
        "net/client.rb": "def retry_delay(attempt)\n  attempt * 2\nend\n",
        "net/AGENTS.md": "Run clippy.",
    }
    assert load(files).files.keys() == MANY_NOTES.keys()
    for found in surveyed(files, "Retry with a delay"), surveyed(files, "Fix it", failing(("net/client.rb", 2))):
        assert found.excerpts[0].file.path == "net/client.rb"
        assert found.instructions == [("net/AGENTS.md", "Run clippy.")]


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({}, []),
        ({"CLAUDE.md": "Use tabs."}, ["CLAUDE.md"]),
        ({"CLAUDE.md": "Use tabs.", "AGENTS.md": "Use spaces."}, ["AGENTS.md"]),
        ({"CLAUDE.md": "Use tabs.", "AGENTS.md": "\n"}, ["CLAUDE.md"]),
        ({"AGENTS.md": "One.", "shop/AGENTS.md": "Two.", "web/AGENTS.md": "Three."}, ["AGENTS.md", "shop/AGENTS.md"]),
        ({"CLAUDE.md": "@docs/rules.md\n", "docs/rules.md": "Use tabs.\n@../CLAUDE.md"}, ["docs/rules.md"]),
        ({"CLAUDE.md": "@../outside.md"}, ["CLAUDE.md"]),
    ],
)
def test_the_instructions_are_those_that_govern_the_located_code(files, wanted):
    assert surveyed(SHOP | files, "Fix shipping_cost()").instructions == [(path, files[path]) for path in wanted]


def test_long_instructions_are_cut_and_leave_room_for_code():
    found = surveyed(SHOP | {"AGENTS.md": "Keep to this rule.\n" * 5000}, "Fix shipping_cost()")
    assert re.fullmatch(r"(Keep to this rule\.\n)+\[\.\.\. cut at line \d+; .*\]", found.instructions[0][1])
    assert SHIPPING in found.excerpts[0].code


def test_the_map_leads_to_the_located_code_in_a_large_tree():
    files = SHOP | {f"plugins/p{n}/main.py": "" for n in range(500)} | {"odd\nname.txt": ""}
    lines = surveyed(files, "Fix shipping_cost()").map.split("\n")
    assert lines[0] == './: "odd\\nname.txt", plugins/ (500 files), shop/ (3 files), tests/ (1 file)'
    assert "shop/: accounts.py, parcels.py, stock.py" in lines
    number = SHOP["shop/parcels.py"].split("\n").index("def shipping_cost(weight):") + 1
    assert re.search(rf"^shop/parcels.py defines: .*\bshipping_cost:{number}\b", lines[-1])


LINES = [
    *("def cost(x):", "class Parcel:", "    def send(self):", "        return cost(1)", "    pass", "import os", ""),
    *("function cost() {", "}", "// cost", "# größe 重さ", "\tsend = 'parcel' ", "@cost", "\x0c", "cost " * 300),
]
texts = st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from([1, 1, 1, 30])), max_size=20).map(
    lambda runs: "\n".join(line for line, times in runs for _ in range(times))
)
paths = st.sampled_from(["a.py", "src/b.js", "src/é.rs", "AGENTS.md", "src/CLAUDE.md", "tests/test_a.py", "README"])


@given(st.dictionaries(paths, texts), st.sampled_from(LINES) | st.text(max_size=20), st.integers(0, 4000))
def test_a_survey_fits_its_budget_and_each_line_is_where_it_says(files, goal, tokens):
    found = surveyed(files, goal, tokens=tokens)
    assert found.tokens <= tokens
    assert len({excerpt.file.path for excerpt in found.excerpts}) == len(found.excerpts)
    for excerpt in found.excerpts:
        rows = set(shown_rows(excerpt))  # which compares each line with the file's
        assert all(unit.definition.start in rows for unit in excerpt.units)
        assert excerpt.whole == (excerpt.code == files[excerpt.file.path].removesuffix("\n"))


def test_the_top_of_the_changelog_is_shown():
    log = "".join(f"## 1.{99 - n}\n\n- Something.\n\n" for n in range(99))
    shown = surveyed(SHOP | {"CHANGES.md": log}, "shipping_cost is wrong", tokens=9000).excerpts[-1]
    assert shown.file.path == "CHANGES.md" and log.startswith(shown.code) and 100 < len(shown.code) < 1000
