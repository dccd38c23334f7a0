"""`--mode`, the limits that follow it, and what `anthill run` shows of an agent's work."""

import json
import re
import sys

from tests.harness.agents import FIX_AND_SUBMIT
from tests.harness.model import AGENT_PROPS, by_step, calling, in_turn, tool
from tests.harness.projects import FIX
from tests.harness.stack import PYTEST

ESCAPES = "\x1b[2J\x1b]0;title\x07\r\u202e"


def limits(stack, run):
    view = stack.api.get(f"/colonies/{run['colony_id']}").json()
    return view["mode"], view["max_rounds"], view["max_total_tokens"]


def test_a_run_shows_each_step_and_goes_on_after_the_gates_answer(stack, model, calc):
    model.props = AGENT_PROPS
    model.script = by_step(
        calling(tool("read", path="calc.py"), tool("bash", command=f"exit 1 # [red]{ESCAPES}")),
        calling(tool("edit", path="calc.py", old_string="a - b", new_string="a * b"), tool("submit", summary="Times")),
        calling(tool("edit", path="calc.py", old_string="a * b", new_string="a + b"), tool("submit", summary=ESCAPES)),
    )
    run = stack.build(calc, "--mode", "agent")
    assert (run["status"], run["mode"], run["mode_reason"]) == ("verified", "agent", "it was asked for"), run
    assert limits(stack, run) == ("agent", 50, 100 * 65536)
    story = (
        r"Mode: agent, as it was asked for",
        r"  ant-1 started on task-1 \(fix\) \[attempt 1]",
        r"  ant-1 step 1: read calc.py.*; bash exit 1 # \[red].* → exit 1",
        r"  ant-1 step 2: edit calc.py.*; submit Times",
        r"  candidate-1 for task-1 was rejected: .+",
        r"  ant-1 went on with task-1, where turn-1 left off",
        r"  ant-1 step 3: edit calc.py.*; submit.*",
        r"Merged candidate-2 for task-1: 1 passing, 0 failing .*",
    )
    lines = iter(run.stderr.split("\n"))
    for expected in story:
        assert any(re.fullmatch(expected, line) for line in lines), (expected, run)
    assert not set(run.stderr) & set("\x1b\x07\u202e")


def test_auto_says_why_it_chose_and_a_limit_that_was_given_is_kept(stack, model, calc):
    model.script = in_turn(FIX)
    run = stack.command("run", "Mend add", "--repo", calc, "--check", PYTEST, "--max-rounds", "3")
    assert "Mode: quick, as the window is 8,192 tokens" in run.stderr, run
    assert re.search(r"^Mode +quick$", run.stdout, re.M), run
    assert limits(stack, {"colony_id": run.stderr.split()[1]}) == ("quick", 3, 100_000)


def test_a_baseline_cannot_be_an_agent(idle, calc):
    run = idle.build(calc, "--baseline", "--mode", "agent")
    assert run.exit_code == 1 and "--mode agent --ants 1" in run["failure"]["detail"], run


def test_the_models_file_sets_the_mode_for_a_model_that_auto_would_run_quick(idle, model, calc, tmp_path):
    (models := tmp_path / "models.yaml").write_text(
        json.dumps({"models": {"default": {"mode": "agent"}}, "tiers": {"balanced": "default"}})
    )
    model.script = in_turn(FIX_AND_SUBMIT)
    run = idle.build(calc, ANTHILL_MODELS=str(models))
    assert (run["status"], run["mode"]) == ("verified", "agent") and "the models file sets it" in run.stderr, run


async def test_an_editor_chooses_the_mode(stack, model, calc):
    from mcp import Client, StdioServerParameters

    model.script = in_turn(FIX_AND_SUBMIT)
    server = StdioServerParameters(
        command=sys.executable, args=["-P", "-m", "anthill_cli", "mcp"], env=stack.environment
    )
    wish = {"goal": "Mend add", "folder": str(calc), "check": PYTEST, "mode": "agent", "wait_seconds": 50}
    async with Client(server) as editor:
        report = (await editor.call_tool("start_colony", wish)).structured_content
    assert (report["status"], limits(stack, report)[0]) == ("verified", "agent"), report
