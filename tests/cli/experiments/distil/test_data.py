"""The split, the files and the gate, with no model."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from anthill.base.errors import AnthillError
from anthill_cli.experiments.distil import gate
from anthill_cli.experiments.distil.examples import Found, Split, split
from anthill_cli.experiments.distil.folder import Folder
from anthill_cli.main import app
from tests.harness.distil import row

_TEXTS = st.integers(0, 30).map(str)


@given(st.lists(st.tuples(_TEXTS, _TEXTS, st.frozensets(_TEXTS, min_size=1, max_size=2)), max_size=20), st.floats(0, 1))
def test_nothing_is_kept_twice_and_no_chain_of_marks_crosses_the_split(turns, share):
    found = [Found(row("", *texts, turn_id=f"t{n}"), marks) for n, (*texts, marks) in enumerate(turns)]
    data = split(found, share)
    kept = data.train + data.held_out
    assert bool(kept) == bool(found)
    assert len({one.reply for one in kept}) == len({one.prompt[0].content for one in kept}) == len(kept)

    def marks(side):
        return set().union(*(turns[int(one.turn_id[1:])][2] for one in side))

    reached = marks(data.train)
    for _ in turns:
        reached = reached.union(*(others for *_, others in turns if others & reached))
    assert reached.isdisjoint(marks(data.held_out))


def test_files_read_alike_as_an_editor_saves_them_and_a_bad_one_is_named(tmp_path):
    folder, data = Folder(tmp_path), Split([row(1, "é\u2028"), row(2)], [row(3)])
    folder.keep_data(data)
    clean = (file := tmp_path / "train.jsonl").read_bytes()
    file.write_bytes(codecs.BOM_UTF8 + clean.replace(b"\n", b"\r\n\r\n"))
    assert folder.data() == data
    for added, cause in (
        (b"{\xff", r"train\.jsonl, line 3: Invalid JSON"),
        (row(3).model_dump_json().encode(), "task '3' is also in the training data"),
        (row(4, caste="council").model_dump_json().encode(), "several castes"),
    ):
        file.write_bytes(clean + added)
        with pytest.raises(AnthillError, match=cause):
            folder.data()


def judged(base, adapter, tasks=None):
    rows = [row(task) for task in tasks or range(len(base))]
    scores = (gate.Scores(loss=1, answers=[{"passed": mark == "+"} for mark in marks]) for marks in (base, adapter))
    return gate.decide(gate.compare(rows, *scores))[0]


def test_the_gate_wants_more_than_luck_on_enough_tasks():
    assert judged("----------", "++++++----")
    assert not judged("----------", "+++++-----")
    assert not judged("++++++++++", "++++++++++")
    assert not judged("++++++++++", "----------")
    assert not judged("-" * 20, "+" * 11 + "-" * 9, tasks=[0] * 11 + list(range(1, 10)))
    with pytest.raises(AnthillError, match="needs 10 held-out tasks that it can score, and there are 9"):
        judged("-" * 9, "+" * 9)


def test_without_the_extra_the_command_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr("anthill_cli.commands.distil.find_spec", lambda name: None)
    run = CliRunner().invoke(app, ["distil", "train", str(tmp_path), "--base", "any"])
    assert run.exit_code == 1 and 'pip install -c constraints.txt ".[distil]"' in run.stderr
