import io
import os
import sys

import pytest
from typer.testing import CliRunner

from anthill.base.errors import AnthillError
from anthill_cli.client.goals import read_goal
from anthill_cli.main import app

GOAL = "Accept “é”\n\n- and more"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_goal_reads_the_same_however_it_was_saved(tmp_path, monkeypatch, encoding, end):
    (file := tmp_path / "goal").write_bytes(f"\n{GOAL}\n".replace("\n", end).encode(encoding))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(file.read_bytes())))
    assert read_goal(None, None, file) == read_goal(None, "-", None) == GOAL


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"caf\xe9", "not UTF-8"),
        (b"a\0b\0", "not UTF-8"),
        (b"x" * 20_001, "limit of 20,000 characters"),
        ("é".encode() * 200_000, "limit of 20,000 characters"),
    ],
    ids=["empty", "latin-1", "binary", "long", "huge"],
)
def test_a_bad_goal_is_named(tmp_path, content, problem):
    (file := tmp_path / "goal").write_bytes(content)
    with pytest.raises(AnthillError, match=f"{file} .*{problem}"):
        read_goal(None, None, file)


def test_a_terminal_is_not_waited_for(monkeypatch):
    ours, theirs = os.openpty()
    with os.fdopen(ours), os.fdopen(theirs) as terminal, pytest.raises(AnthillError, match="nothing is piped in"):
        monkeypatch.setattr(sys, "stdin", terminal)
        read_goal(None, "-", None)


@pytest.mark.parametrize("command", [["run"], ["colony", "create"], ["followup", "id"]])
def test_a_command_takes_exactly_one_goal(command):
    for given in ([], ["Goal", "--goal-file", "goal.md"]):
        ran = CliRunner().invoke(app, [*command, *given])
        assert ran.exit_code == 2 and "Give one goal" in ran.stderr
    assert "gone.md: No such file" in CliRunner().invoke(app, [*command, "--goal-file", "gone.md", "--json"]).stdout
