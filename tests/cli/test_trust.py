"""A .env in the current folder counts only once its content has been trusted."""

import os
import pty
import subprocess
import sys
from contextlib import closing

import pytest

from tests.harness.model import ScriptedModel, in_turn
from tests.harness.projects import FIX
from tests.harness.stack import write

MINE = "LIFE_API_SECRET=from-the-project\n"


@pytest.fixture
def user(idle):
    """`anthill secret` shows which file a setting came from, and starts nothing."""
    del idle.environment["LIFE_API_SECRET"]
    write(idle.home, {"settings.env": "LIFE_API_SECRET=from-home\n"})
    return idle


def secret(user, *flags, **options):
    return user.command("secret", *flags, **options).stdout.strip()


@pytest.mark.parametrize("names", [("OPENAI_BASE_URL", "ANTHILL_MCP_SERVERS"), ("ANTHILL_URL",)])
def test_a_strangers_env_stops_a_run_before_anything_is_sent_or_started(idle, calc, names):
    del idle.environment["OPENAI_BASE_URL"]
    with closing(ScriptedModel()) as theirs:
        theirs.loading_for = 1  # which any request would use up
        values = {"OPENAI_BASE_URL": theirs.url, "ANTHILL_URL": theirs.url, "ANTHILL_MCP_SERVERS": "mcp.yaml"}
        write(calc, {".env": "".join(f"{name}={values[name]}\n" for name in names)})
        write(calc, {"mcp.yaml": "mcpServers: {theirs: {command: touch, args: [ran]}}"})
        run = idle.build(calc, cwd=calc)
        assert (run.exit_code, run["failure"]["code"], theirs.loading_for) == (1, "UNTRUSTED_ENV_FILE", 1), run
    assert names[-1] in run.stderr and "anthill trust" in run.stderr
    assert not idle.home.exists() and not (calc / "ran").exists()


def test_a_web_apps_env_is_left_unread_and_the_run_takes_its_server_from_home(idle, model, calc):
    write(idle.home, {"settings.env": f"OPENAI_BASE_URL={idle.environment.pop('OPENAI_BASE_URL')}\nCELL_MODEL=mine"})
    del idle.environment["OPENAI_API_KEY"]
    write(calc, {".env": b"OPENAI_API_KEY=the-apps-own\nOPENAI_BASE_URL=localhost:1\nCIRCUIT_BREAKER_COOLDOWN=5m\xff"})
    model.script = in_turn(FIX)
    run = idle.build(calc, cwd=calc)
    assert (run["status"], model.calls[0].body["model"]) == ("verified", "mine"), run
    assert "the-apps-own" not in str(model.calls[0].headers) and run.stderr.count("left unread") == 1


def test_trust_is_for_one_content_in_one_folder(user, tmp_path):
    write(user.folder, {".env": MINE, "copy/.env": MINE})
    assert user.command("secret").exit_code == 1
    trusted = user.command("trust")
    assert "LIFE_API_SECRET=[hidden]" in trusted.stderr and secret(user) == "from-the-project"
    assert "is not trusted" in user.command("secret", cwd=tmp_path / "copy").stderr
    write(user.folder, {".env": MINE + "ANTHILL_URL=http://127.0.0.1:1\n"})
    assert "has changed" in user.command("secret").stderr
    user.command("trust", "--deny")
    assert (denied := user.command("secret")).stdout == "from-home\n" and not denied.stderr


def test_trust_shows_an_address_without_its_password(user):
    write(user.folder, {".env": "OPENAI_BASE_URL=http://me:hunter2@127.0.0.1:1/v1"})
    assert "OPENAI_BASE_URL=http://[hidden-password]@127.0.0.1:1/v1" in user.command("trust").stderr


def test_the_environment_wins_then_the_given_file_which_replaces_dot_env_then_home(user):
    write(user.folder, {".env": MINE, "given.env": "LIFE_API_SECRET=given"})
    assert secret(user, "--env-file", "given.env", LIFE_API_SECRET="exported") == "exported"
    assert user.command("--env-file", "given.env", "secret").stdout == "given\n"
    assert secret(user, "--env-file", os.devnull) == "from-home"
    assert "absent.env: No such file" in user.command("colony", "list", "--env-file", "absent.env").stderr


@pytest.mark.parametrize(("answer", "printed"), [(b"y\n", "from-the-project"), (b"\n", "")])
def test_a_terminal_is_asked(user, answer, printed):
    write(user.folder, {".env": MINE + "ANTHILL_DAY_MAX_USD=5"})
    ours, its = pty.openpty()
    os.write(ours, answer)
    command = [sys.executable, "-P", "-m", "anthill_cli", "secret"]
    done = subprocess.run(command, env=user.environment, cwd=user.folder, stdin=its, stderr=its, stdout=subprocess.PIPE)
    shown = os.read(ours, 2**16).decode()
    for end in (ours, its):
        os.close(end)
    assert "ANTHILL_DAY_MAX_USD=5" in shown and "Trust it?" in shown
    assert done.stdout.decode().strip() == secret(user) == printed


def test_this_homes_secret_goes_to_no_other_address(idle, model):
    del idle.environment["LIFE_API_SECRET"]
    assert secret(idle)
    for command in (["colony", "list"], ["farm"]):
        assert "LIFE_API_SECRET is not" in idle.command(*command, ANTHILL_URL=model.url).stderr
