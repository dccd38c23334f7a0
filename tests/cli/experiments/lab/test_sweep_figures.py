"""A sweep's arithmetic, its tables and its folder, on records that are made up here."""

import csv
import io
import itertools
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.signatures import SIGNATURES, ColonyFingerprint
from anthill.contracts.scenarios.quiz import QuizSettings
from anthill_cli.experiments.lab.command import report
from anthill_cli.experiments.lab.records import Folder, Plan, Record, Slot
from anthill_cli.experiments.lab.runner import missing_slots
from anthill_cli.experiments.lab.summary import estimate, summarize
from anthill_cli.experiments.lab.tables import groups_csv, markdown, runs_csv
from anthill_cli.flags import controls

PLAN = Plan(models=["m"], layouts=["A"], seeds=4)
_clock = itertools.count()


def run(seed, board, relays=0, model="m", layout="A", **found):
    now = next(_clock)
    figures = dict.fromkeys(SIGNATURES, 0) | {"relays": relays, "verdict": "none", "colony_id": f"c{now}"} | found
    about = {"served": "small (window 4096)", "settings": QuizSettings(), "tokens": 9, "seconds": 1, "ended_at": now}
    return Record(**Slot(model, layout, seed, board)._asdict(), **about, fingerprint=ColonyFingerprint(**figures))


def filled(path, plan, records):
    path.mkdir(exist_ok=True)
    (folder := Folder(path)).save_settings(plan)
    for record in records:
        folder.keep(record, b"", b"")
    return folder


def test_a_void_run_is_listed_and_is_in_no_mean_and_no_pair():
    boards = [run(1, True, 2), run(2, True, 4), run(3, True, 9), run(4, True, 1000, void=["straggler: late"])]
    records = [*boards, *(run(seed, False, seed // 4) for seed in (4, 3, 2, 1))]
    summary = summarize(PLAN, records)
    relays = summary.cells[0].measures["relays"]
    assert (relays.board.values, relays.control.values) == ([2, 4, 9], [0, 0, 0, 1])
    gap = relays.difference  # 5, give or take 4.303 * sqrt(13 / 3)
    assert (gap.mean, gap.low, gap.high, gap.p) == pytest.approx((5, -3.957, 13.957, 0.25), abs=0.001)
    assert "5.00 (0.00 to 13.96), n=3" in markdown(summary) and "straggler: late" in markdown(summary)
    assert [row["relays"] for row in csv.DictReader(io.StringIO(runs_csv(boards)))] == ["2", "4", "9", ""]
    assert missing_slots(PLAN, records, retry_void=False) == []
    assert missing_slots(PLAN, records, retry_void=True) == [("m", "A", 4, True)]

    replayed = summarize(PLAN, [*records, run(4, True, 1)])
    assert (replayed.void[0].replayed, replayed.cells[0].measures["relays"].board.mean) == (True, 4)


@pytest.mark.parametrize("values", [[3], [3, 4], [0, 0, 0, 0, 0]])
def test_few_runs_or_like_ones_get_no_interval(values):
    assert (estimate(values, 0, 99).low, estimate(values, 0, 99).high) == (None, None)


def test_differences_that_only_rounding_tells_apart_get_no_interval():
    shares = {1: (0.3, 0.1), 2: (0.5, 0.3), 3: (0.9, 0.7)}
    records = [run(seed, not arm, gap_coverage=shares[seed][arm]) for seed in shares for arm in (0, 1)]
    gap = summarize(PLAN, records).cells[0].measures["gap_coverage"].difference
    assert (gap.mean, gap.low) == (0.2, None)


def test_intervals_of_four_runs_hold_the_true_mean_about_as_often_as_they_say():
    chance = random.Random(1)
    found = [estimate([chance.gauss(10, 2) for _ in range(4)], 0, 99) for _ in range(1000)]
    assert 930 <= sum(one.low <= 10 <= one.high for one in found) <= 970


def test_names_stay_text_in_tables_and_file_names(tmp_path):
    name = '=SUM(1,"2");@x|<b>/../é\n'
    records = [run(1, True, 0, name, assisted=True), run(1, False, 2, name), run(2, True, 0, name, void=["-1|\x1b"])]
    plan = Plan(models=[name], layouts=["A"])
    summary = summarize(plan, filled(tmp_path, plan, records).records())
    assert len(list(tmp_path.glob("runs/*"))) == 9
    runs, cells = (list(csv.DictReader(io.StringIO(text))) for text in (runs_csv(records), groups_csv(summary)))
    assert {row["model"] for row in runs + cells} == {"'=SUM(1,\"2\");'@x|<b>/../é "}
    assert runs[2]["void"] == "'-1| "
    assert [row["mean"] for row in cells if (row["measure"], row["of"]) == ("relays", "difference")] == ["-2.0"]
    assert r"@x\|\<b\>/../é , A (Assisted)" in markdown(summary) and "\x1b" not in markdown(summary)


def test_the_report_has_its_files(tmp_path, capsys):
    plan = Plan(models=[r"$\frac$"], layouts=["A"], seeds=3)
    records = [run(slot.seed, slot.board, slot.seed * slot.board, slot.model) for slot in plan.slots()]
    report(filled(tmp_path, plan, records), as_json=True)
    assert json.loads(capsys.readouterr().out) == json.loads((tmp_path / "report.json").read_text())
    assert [file.read_bytes()[1:4] for file in tmp_path.glob("*.png")] == [b"PNG", b"PNG"]


def test_a_folder_grows_but_takes_no_other_settings(tmp_path):
    plan = Plan(models=["m", "typo"], layouts=["A"], seeds=4, controls={"agents": 4})
    folder = filled(tmp_path, plan, [run(2, True)])
    assert folder.widened({}) == folder.widened({"controls": {"agents": 4}}) == plan
    wider = folder.widened({"models": ["n"], "layouts": ["B", "A"], "seeds": 1})
    assert (wider.models, wider.layouts, wider.seeds, wider.controls) == (["m", "n"], ["A", "B"], 2, {"agents": 4})
    for flags, words in [
        ({"controls": {"agents": 5}}, "agents 4, not 5"),
        ({"controls": {"fade": True}}, "fade as each layout has it, not True"),
        ({"max_tokens": 5}, "--max-tokens 2000000, not 5"),
    ]:
        with pytest.raises(AnthillError, match=words):
            folder.widened(flags)
    with pytest.raises(ValidationError, match="at most 10"):
        folder.widened({"models": list("abcdefghij")})

    records = folder.records()
    with pytest.raises(AnthillError, match=r"model m as small .*, not large"):
        folder.require_like(records, Slot("m", "B", 1, False), "large", QuizSettings())
    with pytest.raises(AnthillError, match="layout A at hosts 36, not 40"):
        folder.require_like(records, Slot("n", "A", 1, True), "large", QuizSettings(hosts=40))


def test_a_damaged_record_is_named(tmp_path):
    folder = filled(tmp_path, PLAN, [run(1, True)])
    next(tmp_path.glob("runs/*.json")).write_text("{")
    with pytest.raises(AnthillError, match=r"m_A_1_board_c\d+.json is damaged"):
        folder.records()


def test_only_the_controls_that_are_named_are_set():
    found = controls(QuizSettings, ["opening-read=no", "reasoning=", "prompt=a=b, c"], agents=3, model=None)
    wanted = {"agents": 3, "opening_read": False, "reasoning": None, "prompt": "a=b, c"}
    assert found.model_dump(exclude_unset=True) == wanted


@pytest.mark.parametrize(
    ("pair", "words"),
    [("fad=1", "no control 'fad'"), ("fade", "needs a value"), ("agents=2", "twice"), ("overlap=nan", "--set overlap")],
)
def test_a_bad_control_is_named(pair, words):
    with pytest.raises(AnthillError, match=words):
        controls(QuizSettings, [pair], agents=3)


@given(
    st.sampled_from(list(QuizSettings.model_fields)), st.text(max_size=8) | st.from_regex(r"-?\d{1,3}", fullmatch=True)
)
def test_any_value_is_taken_or_refused_by_name(name, value):
    try:
        assert controls(QuizSettings, [f"{name}={value}"]).model_fields_set == {name}
    except AnthillError as error:
        assert f"--set {name} is not valid" in str(error)
