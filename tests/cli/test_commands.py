"""The command itself: its stack, Ctrl-C, and one line for each thing that can be wrong."""

import signal
import socket
from importlib.metadata import version

import pytest

from anthill_cli.embedded.children import free_port
from tests.harness.model import Reply, in_turn
from tests.harness.play import play
from tests.harness.projects import CALC, FIX, fix_part, part_asked_for, parts
from tests.harness.stack import API_KEY, git, repository, wait_for


def assert_one_line(run, *words):
    problems = [
        line
        for line in run.stderr.splitlines()
        if not line.startswith(("Colony ", "Watch it: ", "Model: ", "Mode: ", "Waiting for the model. "))
    ]
    assert (run.exit_code, run["status"], run["model_calls"], len(problems)) == (1, "failed", 0, 1), run
    assert all(word in problems[0] for word in words), run


def test_with_no_stack_one_is_started_from_a_trusted_dot_env_and_stopped(idle, model, calc):
    names = ("OPENAI_BASE_URL", "OPENAI_API_KEY", "ANTHILL_PORT_BASE")
    lines = [f'{name}="{idle.environment.pop(name)}"' for name in names]
    (idle.folder / ".env").write_text("\r\n".join([*lines, "CELL_MODEL=mine"]))
    del idle.environment["LIFE_API_SECRET"]
    model.script = in_turn(FIX)
    assert idle.command("trust").exit_code == 0
    run = idle.build(calc)
    assert (run["status"], model.calls[0].body["model"], idle.processes()) == ("verified", "mine", []), run
    assert (idle.home / "secret").stat().st_mode & 0o777 == 0o600


def test_anthill_url_uses_that_stack(stack, idle, model, calc):
    model.script = in_turn(FIX)
    assert idle.build(calc, ANTHILL_URL=stack.url)["status"] == "verified"
    assert not (idle.home / "redis").exists()
    assert_one_line(idle.build(calc, ANTHILL_URL=stack.url, LIFE_API_SECRET="wrong"), "LIFE_API_SECRET")
    assert_one_line(idle.build(calc, ANTHILL_URL=f"http://127.0.0.1:{free_port()}"), "unreachable", "ANTHILL_URL")


def test_ctrl_c_hangs_up_on_the_model_and_keeps_the_best_work(idle, model, tmp_path):
    model.script = lambda call: fix_part(call) if part_asked_for(call) == 0 else Reply(seconds=600)
    process = idle.begin(repo := repository(tmp_path / "repo", parts(3)))
    next(line for line in process.stderr if line.startswith("Merged"))
    wait_for(lambda: len(model.calls) == 3)
    process.send_signal(signal.SIGINT)
    run = idle.finish(process)
    assert (run.exit_code, run["status"], len(run["failing"]), idle.processes()) == (1, "stopped", 2, []), run
    assert "f0(): return 1" in git(repo, "show", f"{run['branch']}:parts.py")
    wait_for(lambda: sorted(bool(call.hung_up) for call in model.calls) == [False, True, True])


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ("no-such-program -q", ["no-such-program: command not found", "--setup"]),
        ("python -m no_such_runner", ["No module named no_such_runner"]),
        ("pytest nowhere/", ["not found: nowhere/", "--check"]),
        ("pytest --no-such-flag", ["--no-such-flag"]),
        ("pytest -k nothing", ["1 deselected"]),
        ("python nowhere.py", ["nowhere.py"]),
        ("sh nowhere.sh", ["nowhere.sh"]),
        ("echo 'unclosed", ["unexpected EOF"]),
    ],
)
def test_a_check_that_cannot_run(stack, model, check, words):
    detail = play(stack, CALC, check=check)["failure"]["detail"]
    assert all(word in detail for word in ("cannot run", *words)) and "\n" not in detail and not model.calls, detail


def test_a_check_that_cannot_run_is_told_in_one_line_and_leaves_no_branch(stack, calc):
    assert_one_line(stack.build(calc, check="no-such-program"), "cannot run", "command not found")
    assert git(calc, "branch") == "* main\n"


def test_a_setup_that_fails(stack, tmp_path):
    run = stack.build(repository(tmp_path, {"a.txt": ""}), "--setup", "echo no such package >&2; false")
    assert_one_line(run, "no such package", "--setup")


def test_bad_arguments(idle, calc):
    assert_one_line(idle.build(calc / "nowhere"), "nowhere does not exist", "--repo")
    assert_one_line(idle.build(calc, goal=" "), "The goal")
    assert_one_line(idle.build(calc, ANTHILL_PORT_BASE="many"), "ANTHILL_PORT_BASE")


def test_a_port_in_use(idle, calc):
    with socket.create_server(("127.0.0.1", idle.port_base + 3)):
        assert_one_line(idle.build(calc), str(idle.port_base + 3), "ANTHILL_PORT_BASE")


def test_a_home_in_a_newer_format_is_left_alone(idle, calc):
    idle.home.mkdir()
    (idle.home / "format").write_text("3")
    assert_one_line(idle.build(calc), "format 3", "Upgrade")
    assert [path.name for path in idle.home.iterdir()] == ["format"]


def test_an_unreachable_model_server(idle, calc):
    assert_one_line(
        idle.build(calc, OPENAI_BASE_URL=f"http://127.0.0.1:{free_port()}/v1"), "unreachable", "OPENAI_BASE_URL"
    )


def test_a_model_that_is_loading_is_waited_for_but_not_for_ever(stack, model, calc):
    model.script, model.loading_for = in_turn(FIX), 2
    assert stack.build(calc)["status"] == "verified"
    model.loading_for = 1000
    assert_one_line(stack.build(calc), "still loading", "ANTHILL_MODEL_WAIT")


def test_a_refusal_from_the_model_server_names_the_key_and_does_not_show_it(stack, model, calc):
    model.script = in_turn(Reply(f'{{"error": "bad key {API_KEY}"}}', status=401))
    run = stack.build(calc)
    assert (run["status"], len(model.calls)) == ("failed", 1) and "OPENAI_API_KEY" in run["failure"]["detail"], run
    assert API_KEY not in repr(run) + str(stack.events(run))


def test_an_account_with_no_credit_is_called_once(stack, model):
    model.script = in_turn(Reply('{"error": {"code": "insufficient_quota"}}', status=429))
    run = play(stack, CALC)
    assert (run.status, len(model.calls)) == ("failed", 1) and "insufficient_quota" in run["failure"]["detail"], run


def test_the_version(idle):
    assert idle.command("--version").stdout == f"anthill {version('anthill')}\n"


def test_errors_cut_streams_and_overflows_are_ridden_out(stack, model, calc):
    overflow = Reply('{"error": {"type": "exceed_context_size_error"}}', status=400)
    model.script = in_turn(Reply("busy", status=500), Reply(FIX, finish_reason=None), overflow, Reply(FIX, usage=False))
    run = stack.build(calc, "--ants", "1")
    assert (run["status"], len(model.calls), run["model_calls"]) == ("verified", 4, 2), run
    assert run["estimated_tokens"] == run["tokens"] > 0


def test_what_a_model_writes_cannot_steer_the_terminal(stack, model, calc):
    model.script = in_turn("calc.py\n```\n# ... \x1b[2J [bold]x[/nope]\n```")
    run = stack.build(calc, "--ants", "1", "--max-rounds", "1")
    assert "[bold]x[/nope]" in run.stderr and "\x1b" not in run.stderr, run
