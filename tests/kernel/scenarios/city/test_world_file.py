from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.scenarios.world_file import load_world
from anthill.contracts.scenarios.worlds import MAX_CITIZENS, World
from anthill_kernel.scenarios.city.world import populated
from tests.harness.towns import LARKFORD, Sim

HAMLET = Path("docs/city.md").read_text().split("```yaml\n")[1].split("```")[0]


def load(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "city.yaml").write_bytes(text.encode(encoding))
    return load_world(path)


def test_the_world_in_the_manual_runs_and_its_policy_helps(tmp_path):
    sim = Sim(load(tmp_path, HAMLET)).inject("storm").decide("sandbags").run(48)
    assert sim.events("policy.scored")[0].score > 60


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_a_clean_one(tmp_path, encoding):
    assert load(tmp_path, HAMLET.replace("\n", "\r\n"), encoding) == load(tmp_path, HAMLET)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("8", "08:00"),
        ("08", "08:00"),
        ('"08:00"', "08:00"),
        ("8:30", "08:30"),
        ("12:30", "12:30"),
        ("8.30", "08:30"),
        ("5 PM", "17:00"),
        ("12am", "00:00"),
    ],
)
def test_times_are_read_as_people_write_them(tmp_path, written, time):
    world = load(tmp_path, HAMLET.replace("6:30: quay", f"{written}: quay"))
    assert list(world.citizens["ada"].routine.items()) == [(time, "quay"), ("18:00", "cottage")]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("home: cottage", "home: cotage", "citizens.ada, there is no place 'cotage'; the nearest is 'cottage'"),
        ("seat: quay", "seat: Quay", "'Quay' is not a key.*'quay'"),
        ("[sandbags]", "[sandbag]", "no policy 'sandbag'; the nearest is 'sandbags'"),
        ("{storm: 0.5}", "{strom: 0.5}", "no crisis 'strom'; the nearest is 'storm'"),
        ("{fisher: 1.5}", "{fishers: 1.5}", "no occupation 'fishers'; the nearest is 'fisher'"),
        ("closes: [quay]", "closes: [cottage]", "no public place 'cottage'; there are quay"),
        ("backstory:", "backstroy:", "the nearest is 'backstory'"),
        ("6:30:", "630:", "'630' is not a time of day"),
        ("6:30:", "6pm:", "the same time twice"),
        ("  cottage:", "  quay:", "line 4: this key comes twice"),
        ("x: 3", "x: 0", "'quay' and 'cottage' are both at x 0, y 0"),
        ("storm", "other", "no crisis may be named other"),
    ],
)
def test_a_mistake_is_named(tmp_path, right, wrong, message):
    with pytest.raises(AnthillError, match=message):
        load(tmp_path, HAMLET.replace(right, wrong))


def test_a_missing_file_names_the_setting(tmp_path):
    with pytest.raises(AnthillError, match="ANTHILL_CITY"):
        load_world(tmp_path / "nowhere.yaml")


@settings(max_examples=10, derandomize=True, deadline=None)
@given(size=st.integers(1, MAX_CITIZENS) | st.just(MAX_CITIZENS), seed=st.integers(0, 99))
def test_a_world_of_any_size_is_valid_and_the_same_for_a_seed(size, seed):
    world = populated(LARKFORD, size, seed)
    assert len({citizen.name for citizen in world.citizens.values()}) == size
    assert list(world.citizens)[:10] == list(LARKFORD.citizens)[:size]
    assert World.model_validate_json(world.model_dump_json()) == world == populated(LARKFORD, size, seed)
