import re
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.base.settings import Settings
from anthill.contracts.scenarios.life import DEFAULT_TRAITS
from anthill.events import Event
from anthill.events.board import TaskPosted
from anthill.events.life import Idea, ProjectBegun
from anthill_kernel.scenarios.life.dna import MAX_BYTES, MAX_SECTION, load_dna, parse_dna
from anthill_kernel.scenarios.life.novelty import find_repeat, service_name
from anthill_kernel.scenarios.life.population import Population
from anthill_kernel.scenarios.life.state import LifeState

DNA = (
    "# Identity\n\nA café ant.\n\n# First Objective\n\nBuild\nthings.\n\n## Skill: Maps\n\nRoads.\n\n- Use `metres`.\n"
)


def test_the_shipped_dna_is_whole():
    dna = load_dna(None)
    assert dna.identity and dna.objective and dna.rules and len(dna.skills) > 4 and not dna.warnings


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + DNA.replace("\n", "\r\n"),
        DNA.replace("# Identity", "IDENTITY:\n===").replace("Skill: Maps", "**skill :  Maps** ##").replace("- ", "1. "),
        DNA + "\n```sh\n# Skill: not a heading\n```\n",
    ],
)
def test_dna_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (tmp_path / "dna.md").write_bytes(saved.encode())
    dna = load_dna(tmp_path / "dna.md")
    assert dna == parse_dna(DNA)
    assert (dna.identity, dna.objective, dna.skills[0].rules) == ("A café ant.", "Build things.", ["Use metres."])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (DNA.encode("utf-16"), "UTF-8"), (b"x" * (MAX_BYTES + 1), "256 KiB")],
    ids=["missing", "utf-16", "huge"],
)
def test_dna_that_cannot_be_read_is_refused_with_the_cause(tmp_path, content, cause):
    if content:
        (tmp_path / "dna.md").write_bytes(content)
    with pytest.raises(AnthillError, match=cause):
        load_dna(tmp_path / "dna.md")


@given(
    st.lists(
        st.sampled_from(["# Identity", "## Skill: A", "#", "- ", "> ", "```", "===", "word " * 200])
        | st.text(max_size=20)
    )
)
def test_any_text_gives_a_dna_of_bounded_sections(lines):
    dna = parse_dna("\n".join(lines))
    assert all(max(len(skill.text), len("".join(skill.rules))) <= MAX_SECTION for skill in dna.skills)
    assert len(dna.identity) <= 2 * MAX_SECTION + 1 and (dna.skills or dna.warnings)


@pytest.mark.parametrize(
    ("name", "description", "repeats"),
    [
        ("hello", "A simple app that returns Hello, World!", "hello-world"),
        ("tally", "This tool counts the words in a given text.", "word-counter"),
        ("f-to-c", "Converting Fahrenheit temperatures into Celsius", "temperature"),
        ("miles", "Converts miles to kilometres.", None),
        ("reverse", "Reverses the letters of a text.", None),
    ],
)
def test_likeness(name, description, repeats):
    earlier = {
        "hello-world": "Prints hello world.",
        "word-counter": "Counts words in a text.",
        "temperature": "Converts a temperature from Celsius to Fahrenheit.",
    }
    assert (
        find_repeat(
            Idea(name=name, description=description),
            [Idea(name=key, description=text) for key, text in earlier.items()],
        )
        == repeats
    )


@given(st.text(), st.text())
def test_any_idea_repeats_itself_and_gets_a_free_name_that_is_safe_in_a_url(name, description):
    idea, first = Idea(name=name, description=description), service_name(name, ())
    second = service_name(name, {first})
    assert find_repeat(idea, [idea]) == name
    assert second != first and all(re.fullmatch("[a-z0-9][a-z0-9-]{0,62}", found) for found in (first, second))


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(0, 5), st.integers(-120, 60)), max_size=60))
def test_whatever_is_asked_of_a_population_it_stays_within_its_rules(requests):
    work = LifeState()
    population = Population(work, Settings(max_population=3, mutation_magnitude=0.5))
    for number, (kind, which, delta) in enumerate(requests):
        ant = [*work.ants, "nobody"][which % (len(work.ants) + 1)]
        free = any(one.id == ant and not (one.task_id or one.project or one.stopped) for one in work.living)
        idea = Idea(name=f"project-{number}", description="")
        rule, *arguments = [
            *[(population.spawn, None, None)] * 2,
            (population.replicate, ant),
            (population.assess, ant, delta),
            (population.repair, ant, "", 60),
            (population.kill, ant, ""),
            (population.clear, ant),
            (population.stop, ant),
            (population.start, ant, None),
            (list, [TaskPosted(task_id=f"task-{number}", title="", ant_id=ant)] * free),
            (list, [ProjectBegun(ant_id=ant, idea=idea, colony_id="c", goal="", max_rounds=1)] * free),
        ][kind]
        with suppress(AnthillError):
            for payload in rule(*arguments):
                work.apply(Event(colony_id="c", seq=number, ts=time.time(), cause=None, payload=payload))
        assert len(work.living) <= 3
        assert all(
            0 < one.health <= 100 and all(0 <= one.trait(name) <= 1 for name in DEFAULT_TRAITS) for one in work.living
        )
        at_work = {one.id for one in work.ants.values() if one.task_id} | {project.owner for project in work.building}
        assert at_work <= {one.id for one in work.living if not one.stopped}
    assert LifeState.model_validate_json(work.model_dump_json()) == work
