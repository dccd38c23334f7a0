"""In Rust, Java and C, the first prompt holds the function that a failing test leads to."""

import pytest

from anthill.contracts.guardians.checks import Case, CheckResult, Frame
from anthill_kernel.scenarios.builds.check.guards.guard import Guard
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from anthill_kernel.scenarios.builds.locate.evidence import gather
from anthill_kernel.scenarios.builds.locate.packing import pack
from anthill_kernel.scenarios.builds.locate.ranking import Locator
from tests.harness.model import block, in_turn
from tests.harness.play import play


def among_many(template, wanted):
    others = [template.format(name=f"other{n}", body=n) for n in range(200)]
    return "".join([*others[:150], wanted, *others[150:]])


@pytest.mark.needs("cc")
def test_a_quick_ant_is_shown_the_c_function_that_the_test_reaches_and_no_other(stack, model):
    doubling = "static int doubled(int n) {\n    return n + 2;\n}\n"
    wanted = f"{doubling}\nint retry_delay(int attempt) {{\n    return doubled(attempt);\n}}\n\n"
    files = {
        "net.c": among_many("int {name}(void) {{\n    return {body};\n}}\n\n", wanted),
        "net.h": "int retry_delay(int attempt);\n",
        "test_net.c": '#include "net.h"\n\nint main(void) {\n    return retry_delay(5) != 10;\n}\n',
    }
    alone = block("net.c", doubling.replace("+", "*"))
    model.script = in_turn(
        alone, block("net.c", "<<<<<<< SEARCH\n    return n + 2;\n=======\n    return n * 2;\n>>>>>>> REPLACE")
    )
    run = play(stack, files, check="cc -o t test_net.c net.c && ./t")
    assert (run.status, run["files"]) == ("verified", ["net.c"]), run
    assert doubling in model.calls[0].prompt and "int other" not in model.calls[0].prompt
    # A definition alone is never taken for the file.
    assert "SEARCH" in run.events("turn.ended")[0]["detail"] and run["diff_stat"][0]["removed"] == 1


RUST_TEST = (
    "#[cfg(test)]\nmod tests {\n    #[test]\n    fn waits() {\n        assert_eq!(super::delay(5), 10);\n    }\n}\n"
)
RUST = among_many("fn {name}() -> u32 {{\n    {body}\n}}\n", "fn delay(n: u32) -> u32 {\n    n + 2\n}\n") + RUST_TEST
JAVA = among_many("  int {name}() {{\n    return {body};\n  }}\n", "  int delay(int n) {\n    return n + 2;\n  }\n")
JAVA_TEST = "import org.junit.Test;\nclass NetTest {\n  @Test\n  void waits() { assert new Net().delay(5) == 10; }\n}\n"


@pytest.mark.parametrize(
    ("files", "case"),
    [
        (
            {"src/lib.rs": RUST},
            {"id": "src/lib.rs::tests::waits", "frames": [Frame(path="src/lib.rs", line=RUST.count("\n") - 2)]},
        ),
        (
            {"src/main/Net.java": f"class Net {{\n{JAVA}}}\n", "src/test/NetTest.java": JAVA_TEST},
            {"id": "NetTest::waits()", "path": "src/test/NetTest.java"},
        ),
    ],
    ids=["rust", "java"],
)
def test_a_failing_test_leads_to_the_function_that_it_calls(files, case):
    codebase = Codebase([SourceFile(path, text) for path, text in files.items()], files)
    result, protects = CheckResult(exit_code=1, seconds=0, output="", cases=[]), Guard(()).protects
    evidence = gather(codebase, Case(status="failed", **case), protects)
    (excerpt,) = pack(Locator(codebase, result, protects).rank([evidence], "Make the tests pass"), 2000)
    assert [unit.definition.short_name for unit in (*evidence.test, *excerpt.units)] == ["waits", "delay"]
    assert "n + 2" in excerpt.code and "other" not in excerpt.code
