"""`--help`: every command under one heading, whole descriptions, and examples that work."""

import re
import shlex
import subprocess
import sys

import typer
from typer.testing import CliRunner

from anthill_cli.client.env_files import all_commands
from anthill_cli.commands.help import HEADINGS
from anthill_cli.main import app
from tests.harness.model import in_turn
from tests.harness.projects import FIX

ROOT = typer.main.get_command(app)


def help_of(*command):
    return CliRunner().invoke(app, [*command, "--help"], terminal_width=78).stdout  # what 80 columns leave


def examples():
    return [shlex.split(line) for line in re.findall(r"^ +anthill (run .*)", help_of("run").replace("\\\n", ""), re.M)]


def test_every_command_is_under_exactly_one_heading():
    assert sorted(name for names in HEADINGS.values() for name in names) == sorted(ROOT.commands)


def test_each_command_has_a_whole_sentence_on_one_line():
    text = help_of()
    assert max(map(len, text.splitlines())) <= 80 and re.search(r"Everyday:\n  run .*\n  \w+ ", text)
    for name, command in ROOT.commands.items():
        assert command.short_help.endswith(".") and f"\n  {name:<12}  {command.short_help}\n" in text, name


def test_no_group_cuts_a_description_off():
    for group in all_commands(ROOT):
        if getattr(group, "commands", None):
            assert not re.search(r"\w\.\.\.$", group.get_help(typer.Context(group)), re.M), group.name


def test_run_and_colony_create_list_each_of_their_options_once():
    flags = sorted([*(param.opts[0] for param in ROOT.commands["run"].params[1:]), "--help"])
    for command in (["run"], ["colony", "create"]):
        assert sorted(re.findall(r"^  (--[\w-]+)", help_of(*command), re.M)) == flags


def test_the_examples_of_run_work(stack, model, calc):
    fix, from_nothing, limited = examples()
    assert ROOT.commands["run"].make_context("run", from_nothing[1:]).params["repo"] is None
    model.script = in_turn(FIX)
    assert (run := stack.command(*fix, cwd=calc)).exit_code == 0, run
    assert stack.command(*limited, cwd=calc)["status"] == "verified"


def test_starting_imports_nothing_slow():
    slow = {"rich", "redis", "matplotlib", "anthill.events", "anthill_cli.experiments"}
    code = f"import sys, anthill_cli.main; sys.exit(', '.join({slow} & sys.modules.keys()) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)
