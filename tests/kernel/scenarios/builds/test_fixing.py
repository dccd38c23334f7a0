"""From a failing check to a branch: the policy, the gate and the end states."""

import json
from contextlib import closing

import pytest

from anthill.contracts.turn.models import estimate_tokens
from tests.harness.model import Reply, ScriptedModel, block, in_turn
from tests.harness.play import play
from tests.harness.projects import BROKEN, CALC, FIX, FIXED, TEST, WRONG, fix_part, part_asked_for, parts
from tests.harness.stack import API_KEY, git, repository, wait_for


def test_a_small_fix_costs_one_short_call(stack, model, calc):
    model.script = in_turn(FIX)
    run = stack.build(calc)
    assert (run.exit_code, run["status"], run["model_calls"]) == (0, "verified", 1), run
    assert run["branch"] == f"anthill/{run['colony_id']}"
    assert git(calc, "show", f"{run['branch']}:calc.py") == FIXED
    assert git(calc, "rev-parse", f"{run['branch']}^") == git(calc, "rev-parse", "HEAD")
    (call,) = model.calls
    assert call.greedy and call.headers["Authorization"] == f"Bearer {API_KEY}"
    assert run["tokens"] == len(call.prompt) // 4 + len(FIX) // 4
    assert estimate_tokens(call.prompt) - estimate_tokens(BROKEN + TEST) <= 250


def test_one_bug_behind_several_tests_is_still_one_call(stack, model):
    more = "from sums import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
    sums = "from calc import add\n\n\ndef total(numbers):\n    return add(*numbers)\n"
    model.script = in_turn(FIX)
    run = play(stack, CALC | {"sums.py": sums, "test_sums.py": more}, ants=4)
    assert (run["status"], run["model_calls"]) == ("verified", 1), run


def test_after_the_greedy_attempt_come_fresh_samples_and_the_winner_cancels_its_siblings(stack, model):
    model.script = lambda call: {0: WRONG, 3: FIX}.get(call.number, Reply(WRONG, seconds=600))
    run = play(stack, CALC, ants=3)
    assert (run["status"], run["model_calls"]) == ("verified", 4), run
    assert [call.greedy for call in model.calls] == [True, False, False, False]
    assert not any("a * b" in call.prompt for call in model.calls)
    assert [turn["kind"] for turn in stack.events(run, "turn.ended")].count("cancelled") == 2
    assert 0 < run["estimated_tokens"] < run["tokens"]


def test_an_unusable_reply_costs_one_attempt_and_the_ant_is_told_why(stack, model):
    model.script = in_turn("It is fixed.", Reply(FIX[:-12], "length"), block("../calc.py", FIXED), FIX)
    run = play(stack, CALC)
    assert (run["status"], run["files"]) == ("verified", ["calc.py"]), run
    for call, reason in zip(model.calls[1:], ("held no code", "cut off", "outside the project"), strict=True):
        assert reason in call.prompt
    assert model.calls[2].body["max_tokens"] > model.calls[1].body["max_tokens"]


def test_ants_work_at_once_on_neighbouring_lines_and_all_land(stack, model, tmp_path):
    model.props["total_slots"] = 3
    model.script = lambda call: wait_for(lambda: len(model.calls) >= 3) and Reply(fix_part(call), seconds=0.3)
    run = stack.build(repo := repository(tmp_path, parts(6)), "--ants", "8")
    assert (run["status"], run["model_calls"], run["passing"], model.most_busy) == ("verified", 6, 6, 3), run
    assert git(repo, "show", f"{run['branch']}:parts.py") == "".join(f"def f{n}(): return {n + 1}\n" for n in range(6))


def test_a_true_conflict_is_redone_on_the_new_head(stack, model, tmp_path):
    files = parts(2) | {"shared.py": "def names():\n    return []\n"}

    def script(call):
        wait_for(lambda: len(model.calls) >= 2)
        name = [part_asked_for(call)] if call.number < 2 else [0, 1]
        return fix_part(call) + block("shared.py", f"def names():\n    return {name}")

    model.script = script
    run = stack.build(repo := repository(tmp_path, files))
    assert (run["status"], run["model_calls"]) == ("verified", 3), run
    assert [event["reason"] for event in stack.events(run, "candidate.rejected")] == ["conflict"]
    assert "[0, 1]" in git(repo, "show", f"{run['branch']}:shared.py")


def test_a_fix_that_breaks_another_test_does_not_land(stack, model):
    files = CALC | {"test_zero.py": TEST.replace("add(1, 2) == 3", "add(5, 0) == 5")}
    model.script = in_turn(block("calc.py", "def add(a, b):\n    return a * b + 1"), FIX)
    run = play(stack, files)
    assert (run["status"], len(stack.events(run, "merged")), run["flaky"]) == ("verified", 1, []), run
    assert "it broke test_zero.py::test_add" in model.calls[1].prompt


def test_an_attempt_that_gets_further_is_built_on(stack, model):
    stubs = "def one():\n    raise NotImplementedError\n\n\ndef two():\n    raise NotImplementedError\n"
    test = "from a import *\n\n\ndef test_both():\n    assert one() == 1\n    assert two() == 2\n"
    model.script = in_turn(block("a.py", "def one():\n    return 1"), block("a.py", "def two():\n    return 2"))
    run = play(stack, {"a.py": stubs, "test_a.py": test})
    assert (run["status"], run["model_calls"], len(stack.events(run, "merged"))) == ("verified", 2, 1), run
    assert [event["depth"] for event in stack.events(run, "candidate.submitted")] == [0, 1]


def test_the_fault_is_found_in_a_project_far_larger_than_the_window(stack, model):
    files = {
        f"big/m{m}.py": "".join(f"def f{m}_{n}(x):\n    return x + {n}\n\n\n" for n in range(150)) for m in range(30)
    }
    files["big/m17.py"] = files["big/m17.py"].replace("x + 99\n", "x - 99\n")
    files["big/__init__.py"] = "import importlib\n\n\ndef call(m, n):\n"
    files["big/__init__.py"] += "    return getattr(importlib.import_module(f'big.m{m}'), f'f{m}_{n}')(0)\n"
    files["test_big.py"] = "import big\n\n\ndef test_it():\n    assert big.call(17, 99) > 0\n"
    model.props["default_generation_settings"]["n_ctx"] = 2048
    model.script = in_turn("```python\ndef f17_99(x):\n    return x + 99\n```")
    run = play(stack, files, ants=4)
    assert (run["status"], run["diff_stat"]) == ("verified", [{"path": "big/m17.py", "added": 1, "removed": 1}]), run
    assert "x - 99" in model.calls[0].prompt
    assert estimate_tokens(model.calls[0].prompt) + model.calls[0].body["max_tokens"] <= 2048


def test_an_unwritten_method_is_shown_with_its_constructor_and_without_its_neighbours(stack, model):
    box = "class Box:\n    def __init__(self):\n        self.items = [1]\n\n"
    box += "    def size(self):\n        raise NotImplementedError\n\n    def other(self):\n        return 0\n"
    test = "from box import Box\n\n\ndef test_size():\n    assert Box().size() == 1\n"
    model.script = in_turn("```\ndef size(self):\n    return len(self.items)\n```")
    run = play(stack, {"box.py": box, "test_box.py": test}, ants=4)
    assert run["status"] == "verified" and "self.items" in model.calls[0].prompt, run
    assert "other" not in model.calls[0].prompt


def test_a_module_that_the_tests_import_is_written(stack, model):
    model.script = in_turn(f"```python\n{FIXED}```")
    run = play(stack, {"test_calc.py": TEST}, ants=4)
    assert (run["status"], run["files"], run["model_calls"]) == ("verified", ["calc.py"], 1), run


def test_an_ant_can_read_search_and_run_before_it_edits(stack, model):
    model.script = in_turn("SEARCH sesame", "READ notes/hint.txt:2", "RUN touch junk; python -c 'print(6 * 7)'", FIX)
    run = play(stack, CALC | {"notes/hint.txt": "open sesame\nuse plus\n"}, ants=4)
    assert (run["status"], run["files"], len(stack.events(run, "turn.opened"))) == ("verified", ["calc.py"], 1), run
    told = [call.body["messages"][-1]["content"].strip() for call in model.calls[1:]]
    assert told == ["notes/hint.txt:1:open sesame", "use plus", "ok, exit code 0\n42"]


def test_an_ant_can_fetch_from_the_allowlist_and_nowhere_else(idle, model, calc):
    with closing(ScriptedModel()) as site:
        site.props = {"hint": "use plus"}
        host = f"127.0.0.1:{site.server_port}"
        model.script = in_turn(f"FETCH {model.url}/models", f"FETCH http://{host}/props", FIX)
        run = idle.build(calc, NURSE_ALLOWLIST=host)
    refused, fetched = (call.body["messages"][-1]["content"] for call in model.calls[1:])
    assert run["status"] == "verified" and refused.startswith("Refused") and "use plus" in fetched, run


@pytest.mark.parametrize("reply", [FIXED, f"```python\n{FIXED}", f"{FIXED}```", FIX])
def test_llama_cpp_gets_the_opening_fence_put_in_its_mouth(stack, model, reply):
    model.props["build_info"] = "b1"
    model.script = in_turn(reply)
    assert play(stack, CALC, ants=4)["status"] == "verified"
    assert model.calls[0].body["messages"][-1] == {"role": "assistant", "content": "```python\n"}


@pytest.mark.parametrize(
    ("usable", "calls"), [(True, 14), ('{"steps": "soon"}', 16), (Reply("no schemas here", status=400), 15)]
)
def test_a_task_that_will_not_yield_gets_a_plan(stack, model, usable, calls):
    plan = {"steps": [{"instruction": "Use a plus sign", "files": ["calc.py"], "tests": ["test_add"]}]}

    def script(call):
        if "response_format" in call.body and usable is not True:
            return usable
        if "Split the work" in call.prompt:
            return f"Sure: {json.dumps(plan)[:-2]}"
        return FIX if "Use a plus sign" in call.prompt or call.number > 14 else "No idea."

    model.script = script
    run = play(stack, CALC, max_rounds=None)
    assert (run["status"], len(model.calls)) == ("verified", calls), run
    assert len(stack.events(run, "plan.discarded")) == isinstance(usable, str)


def test_running_out_of_rounds_keeps_the_best_work(stack, model, tmp_path):
    model.script = lambda call: fix_part(call) if part_asked_for(call) == 0 else "No idea."
    run = stack.build(repo := repository(tmp_path, parts(2)), "--max-rounds", "2")
    assert (run.exit_code, run["status"], run["rounds"]) == (1, "budget_exhausted", 2), run
    assert run["failing"] == ["test_parts.py::test_1"]
    assert "f0(): return 1" in git(repo, "show", f"{run['branch']}:parts.py")
    assert stack.events(run, "round.audited")[-1]["regret"] == 0.5


@pytest.mark.parametrize(("cap", "any_calls"), [(900, True), (20, False)])
def test_running_out_of_tokens_never_passes_the_cap(stack, model, calc, cap, any_calls):
    run = stack.build(calc, "--max-tokens", str(cap))
    assert (run.exit_code, run["status"], bool(model.calls)) == (1, "budget_exhausted", any_calls), run
    assert run["tokens"] <= cap and run["model_calls"] == len(model.calls)


def test_a_colony_that_gets_nowhere_stalls(stack, model, calc):
    run = stack.build(calc)
    assert (run.exit_code, run["status"], run["model_calls"]) == (1, "stalled", 32), run


def test_a_flaky_test_is_reported_and_does_not_block_a_good_fix(stack, model, tmp_path):
    # A check can keep nothing between runs, so this one is told through a file among its tools how to behave.
    (tools := tmp_path / "tools").mkdir()
    flaky = f"import os\n\n\ndef test_flaky():\n    assert not os.path.exists({str(tools / 'fail')!r})\n"

    def script(call):
        (tools / "fail").touch()
        return FIX

    model.script = script
    repo = repository(tmp_path / "repo", CALC | {"test_flaky.py": flaky})
    process = stack.begin(repo, PATH=f"{stack.environment['PATH']}:{tools}")
    next(line for line in process.stderr if line.startswith("Flaky"))
    (tools / "fail").unlink()
    run = stack.finish(process)
    assert (run["status"], run["flaky"], run["model_calls"]) == ("verified", ["test_flaky.py::test_flaky"], 1), run
