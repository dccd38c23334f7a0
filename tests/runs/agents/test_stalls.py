"""Agents that stall or run out of budget, and several agents on one task."""

from tests.harness.agents import EDIT, FIX_AND_SUBMIT, SUBMIT, assert_well_formed, kinds, result_file
from tests.harness.model import by_step, calling, in_turn, tool
from tests.harness.play import play
from tests.harness.projects import CALC, parts

LOOK = calling(tool("bash", command="ls"), text="The sign must be wrong.")


def test_an_ant_that_repeats_itself_is_warned_and_then_replaced_with_its_work_on_offer(stack, agent):
    half = tool("edit", path="calc.py", old_string="a - b", new_string="a - b  # wrong sign")
    first, second = (
        by_step(calling(half), LOOK),
        by_step(calling(tool("bash", command="git apply ../earlier.patch")), FIX_AND_SUBMIT),
    )
    agent.script = lambda call: (second if "An earlier attempt" in call.prompt else first)(call)
    run = play(stack, CALC, ants=4)
    assert (run.status, kinds(run), len(agent.calls)) == ("verified", ["stalled", "answered"], 8), run
    assert ["exactly this" in call.told for call in agent.calls[2:6]] == [False, False, True, True]
    fresh = agent.calls[6]
    assert len(fresh.messages) == 2
    for part in ("same call 5 times", "The sign must be wrong.", "still fail", "../earlier.patch"):
        assert part in fresh.prompt
    assert "a + b  # wrong sign" in result_file(stack, run, "calc.py")


def test_the_last_commit_of_a_stalled_ant_is_still_tried(stack, agent):
    agent.script = by_step(calling(EDIT), LOOK)
    run = play(stack, CALC)
    assert (run.status, kinds(run)) == ("verified", ["stalled"]), run


def test_the_same_edit_again_and_again_is_a_stall_though_it_changes_the_tree(stack, agent):
    grow = tool("edit", path="calc.py", old_string="def add", new_string="# Adds.\ndef add")
    agent.script = by_step(calling(EDIT), calling(grow, tool("bash", command="true")))
    run = play(stack, CALC)
    assert (run.status, kinds(run), len(agent.calls)) == ("verified", ["stalled"], 6), run


def test_a_task_is_given_up_after_three_ants(stack, agent):
    agent.script = in_turn(calling(tool("read", path="calc.py")))
    run = play(stack, CALC, ants=4)
    assert (run.status, kinds(run)) == ("stalled", ["stalled"] * 3), run
    assert run["summary"].startswith("3 agents tried. The last stopped because it made the same call 5 times: read")


def test_a_budget_is_a_ceiling_and_an_extension_goes_on_with_the_conversation(stack, agent):
    def script(call):
        if "Guidance from the user: Add." in call.told:
            return calling(tool("edit", path="calc.py", old_string="a * b", new_string="a + b"), SUBMIT)
        wrong = tool("edit", path="calc.py", old_string="a - b", new_string="a * b")
        return calling(tool("read", path="calc.py", limit=call.step) if call.step else wrong)

    agent.script = script
    run = play(stack, CALC, mode="agent", budget_constraints={"max_total_tokens": 9000})
    assert (run.status, kinds(run)) == ("budget_exhausted", ["over_budget"]) and 5000 < run["tokens"] <= 9000, run
    steps = len(agent.calls)
    stack.api.post(f"/colonies/{run.id}/extend", json={"tokens": 9000, "rounds": 5, "hint": "Add."}).raise_for_status()
    stack.api.get(f"/colonies/{run.id}/events")
    assert stack.api.get(f"/colonies/{run.id}").json()["status"] == "verified"
    assert agent.calls[-1].step == steps and "assert 2 == 3" in agent.calls[-1].told
    assert_well_formed(agent.calls[-1].messages)


def test_with_more_effort_the_change_that_passes_the_others_tests_wins(stack, agent):
    def attempt(code, name, assertion):
        test = f"from calc import add\n\n\ndef test_{name}():\n    assert {assertion}\n"
        return calling(
            tool("edit", path="calc.py", old_string="a - b", new_string=code),
            tool("write", path=f"test_{name}.py", content=test),
            SUBMIT,
        )

    replies = attempt("abs(a) + b", "zero", "add(0, 0) == 0"), attempt("a + b", "negative", "add(-1, 1) == 0")
    agent.props = agent.props | {"total_slots": 1}
    agent.script = in_turn(*replies)
    run = play(stack, CALC, ants=4, effort="medium")
    (vote,) = run.events("vote.held")
    assert (run.status, len(agent.calls), vote["reason"], vote["support"]) == ("verified", 2, "tests", [2, 1]), run
    assert "return a + b" in result_file(stack, run, "calc.py") and "to choose between" in agent.calls[0].prompt


def test_a_refused_agent_is_answered_in_the_last_round_and_before_a_siblings_partial_fix_lands(stack, agent):
    def fix(number):
        return tool(
            "edit", path="parts.py", old_string=f"f{number}(): return 0", new_string=f"f{number}(): return {number + 1}"
        )

    stray = tool("write", path="hook.pth", content="")
    agent.props = agent.props | {"total_slots": 1}
    agent.script = in_turn(
        calling(fix(0), SUBMIT),
        calling(fix(0), fix(1), stray, SUBMIT),
        calling(tool("bash", command="rm hook.pth"), SUBMIT),
    )
    run = play(stack, parts(2), ants=2, effort="high", max_rounds=1)
    assert (run.status, len(agent.calls), len(run.events("merged"))) == ("verified", 3, 1), run
