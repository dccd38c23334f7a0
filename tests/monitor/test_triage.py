from hypothesis import given
from hypothesis import strategies as st

from anthill.base.settings import Settings
from anthill.contracts.scenarios.life import RuntimeCell
from anthill_monitor.triage import Triage

SETTINGS = Settings(max_population=3)


def cell(cell_id="a", **fields):
    well = {
        "traits": {},
        "health": 100,
        "cycle": 0,
        "consecutive_failures": 0,
        "total_repairs": 0,
        "status": "thinking",
        "memory": [],
        "died_at": None,
        "project": None,
        "waiting_for": None,
        "progressed_at": 0,
    }
    return RuntimeCell(cell_id=cell_id, **well | fields)


def review(triage, now, *cells, excused=()):
    return [
        (verdict.action, verdict.cell_id)
        for verdict in triage.review(now, {cell.cell_id: cell for cell in cells}, excused)
    ]


@given(st.lists(st.tuples(st.integers(1, 300), st.sampled_from(["stuck", "moving", "at the model", "resting"]))))
def test_an_ant_is_stalled_exactly_when_it_has_long_had_neither_progress_nor_an_excuse(steps):
    triage, now, quiet, progress = Triage(SETTINGS), 0, 0, 0
    review(triage, now, cell())
    for seconds, doing in steps:
        now, quiet, progress = now + seconds, (quiet + seconds) * (doing == "stuck"), progress + (doing == "moving")
        seen = cell(progressed_at=progress, waiting_for="rest" if doing == "resting" else None)
        verdicts = review(triage, now, seen, excused=["a"] * (doing == "at the model"))
        assert verdicts == [("stall_detected", "a"), ("repair_triggered", "a")] * (quiet > 120)


@given(st.integers(1, 100), st.integers(0, 8))
def test_an_ant_that_was_never_repaired_is_never_retired(health, failures):
    verdicts = review(Triage(SETTINGS), 0, cell(health=health, consecutive_failures=failures))
    assert verdicts == [("repair_triggered", "a")] * (health <= 40 or failures >= 5)


def test_a_repair_that_does_not_work_ends_in_retirement():
    triage, repairing = Triage(SETTINGS), cell(status="repairing", total_repairs=1, health=60)
    assert review(triage, 0, repairing) == review(triage, 100, repairing) == []
    assert [action for action, _ in review(triage, 121, repairing)] == [
        "stall_detected",
        "repair_failed",
        "cell_terminated",
    ]
    assert review(triage, 122, cell(total_repairs=1, health=20, progressed_at=1)) == [
        ("repair_failed", "a"),
        ("cell_terminated", "a"),
    ]


def test_the_weakest_go_when_the_cap_is_lowered():
    cells = [cell(name, health=health) for name, health in zip("abcd", (90, 50, 100, 70), strict=True)]
    assert review(Triage(SETTINGS), 0, *cells) == [("cell_terminated", "b")]


def test_the_dead_are_cleared_in_time_and_an_extinct_colony_is_reseeded():
    dead = [cell("a", status="dead", died_at=100), cell("b", status="dead", died_at=101)]
    assert review(Triage(SETTINGS), 400, *dead) == [("reseeded", None), ("cell_cleaned_up", "a")]
