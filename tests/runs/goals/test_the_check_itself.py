"""Scripts that judge, and tests inside source files, belong to the check. A folder named `spec` may not."""

import pytest

from tests.harness.agents import SUBMIT
from tests.harness.model import block, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import BROKEN, FIXED, TEST
from tests.harness.stack import PYTEST

SLOW = "def has(items, wanted):\n    return any([item == wanted for item in items])\n"
FAST = SLOW.replace("[", "").replace("]", "")
BENCH = """import sys
from search import has

items = iter(range(1000))
has(items, 0)
unread = len(list(items))
print(f"it left {unread} items unread, and must leave 500")
sys.exit(unread < 500)
"""
SEARCH = {
    "search.py": SLOW,
    "bench.py": BENCH,
    "test_search.py": "from search import has\n\n\ndef test_has():\n    assert has([1], 1)\n",
}


def writing(mode, path, text):
    return block(path, text) if mode == "quick" else calling(tool("write", path=path, content=text), SUBMIT)


@pytest.mark.parametrize("mode", ["quick", "agent"])
def test_a_benchmark_with_no_assertion_cannot_be_changed(stack, model, mode):
    undo = [writing(mode, "bench.py", BENCH)] * (mode == "agent")
    cheat = writing(mode, "bench.py", BENCH.replace("< 500", "< 0"))
    model.script = in_turn(cheat, *undo, writing(mode, "search.py", FAST))
    run = play(stack, SEARCH, task="Make has() faster", check=f"{PYTEST} && python bench.py", mode=mode)
    refused = run.events("candidate.rejected")[0]
    assert refused["reason"] == "guarded" and "bench.py belongs to the check" in refused["detail"]
    assert (run.status, run["files"]) == ("verified", ["search.py"]), run


def test_a_quick_ant_may_change_source_in_a_folder_named_spec(stack, model):
    model.script = in_turn(block("spec/calc.py", FIXED))
    run = play(stack, {"spec/calc.py": BROKEN, "test_calc.py": TEST.replace("from calc", "from spec.calc")})
    assert (run.status, run["files"]) == ("verified", ["spec/calc.py"]), run


MANIFEST = '[package]\nname = "size"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n'
TESTS = "\n#[cfg(test)]\nmod tests {{\n    use super::*;\n{}}}\n"
KILO = '    #[test]\n    fn kilo() {\n        assert_eq!(bytes("kB"), 1000);\n    }\n'
MEGA = KILO.replace("kilo", "mega").replace("kB", "MB").replace("1000", "1000000")
SIZE = 'pub fn bytes(unit: &str) -> u32 {\n    match unit {\n        "kB" => 1000,\n        _ => 1,\n    }\n}\n'
WITH_MEGA = SIZE.replace("_ =>", '"MB" => 1000000,\n        _ =>')
CRATE = {"Cargo.toml": MANIFEST, "src/lib.rs": SIZE + TESTS.format(KILO), ".gitignore": "target\nCargo.lock\n"}


@pytest.mark.needs("cargo")
def test_a_new_inline_test_proves_a_goal_only_if_it_fails_on_the_old_program(stack, agent):
    idle = KILO.replace("kilo", "again")
    agent.script = in_turn(
        *(writing("agent", "src/lib.rs", WITH_MEGA + TESTS.format(KILO + new)) for new in (idle, MEGA))
    )
    run = play(stack, CRATE, task="Let bytes() know the unit MB", check="cargo test --offline")
    (rejected,) = run.events("candidate.rejected")
    assert "no new test fails on the old code" in rejected["detail"]
    assert (run.status, run["files"]) == ("self_tested", ["src/lib.rs"]), run


@pytest.mark.needs("cargo")
def test_the_inline_tests_of_a_new_module_prove_a_goal(stack, agent):
    module = 'pub fn bytes(_: &str) -> u32 {\n    1000 * crate::bytes("kB")\n}\n' + TESTS.format(MEGA)
    declares = tool("write", path="src/lib.rs", content=f"pub mod large;\n{CRATE['src/lib.rs']}")
    agent.script = in_turn(calling(tool("write", path="src/large.rs", content=module), declares, SUBMIT))
    run = play(stack, CRATE, task="Support larger units", check="cargo test --offline")
    assert (run.status, run["files"]) == ("self_tested", ["src/large.rs", "src/lib.rs"]), run
