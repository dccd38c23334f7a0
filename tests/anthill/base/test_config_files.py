"""What holds for every file that users write."""

from importlib.resources import files

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import RootModel

from anthill.base.config_files import parse_yaml, read_config
from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import load_castes
from anthill.contracts.scenarios.world_file import load_world
from anthill_cli.embedded.starter import Starter
from anthill_cli.experiments.bench.suites.folders import own_task
from anthill_guardians.mcp.file import read_servers
from anthill_kernel.scenarios.life.dna import load_dna
from anthill_kernel.scenarios.quiz.creation import _PresetsFile
from anthill_proxy.providers.schema import Provider
from anthill_proxy.routing.models_file import load_models_file

MODELS = "backends:\n  gpu: {url: 'http://127.0.0.1:1/v1'}\nmodels:\n  3.10: {backends: [gpu]}\ntiers:\n  light: 3.10\n"
OWN = {"models": MODELS, "mcp": "mcpServers:\n  a: {command: b, timeout: 5}\n", "task": "goal: a\ncheck: b\n"}
READERS = {
    "castes": load_castes,
    "city": load_world,
    "mcp": read_servers,
    "models": load_models_file,
    "task": lambda path: own_task(path.parent),
    "quiz": lambda path: read_config(path, _PresetsFile, ""),
    "providers": lambda path: read_config(path, RootModel[dict[str, Provider]], "", parse=yaml.safe_load),
    "starters": lambda path: read_config(path, RootModel[list[Starter]], ""),
}


def read(tmp_path, name, old="", new=""):
    text = OWN.get(name) or (files("anthill_config") / f"{name}.yaml").read_text()
    (tmp_path / f"{name}.yaml").write_text(text.replace(old, new))
    return READERS[name](tmp_path / f"{name}.yaml")


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("castes", "tools", "tols"),
        ("city", "treasury", "tresury"),
        ("mcp", "timeout", "time_out"),
        ("mcp", "mcpServers", "mcp_servers"),
        ("models", "light", "Light"),
        ("models", "url", "URL"),
        ("task", "check", "chek"),
        ("quiz", "description", "descripton"),
        ("quiz", "overlap", "overlaps"),
        ("providers", "assumed_window", "assumed-window"),
        ("starters", "window", "widow"),
    ],
)
def test_an_unknown_key_is_named_with_its_file_and_the_nearest(tmp_path, name, right, wrong):
    with pytest.raises(AnthillError) as refusal:
        read(tmp_path, name, f"{right}:", f"{wrong}:")
    said = str(refusal.value)
    assert said.startswith(f"{tmp_path}/{name}.yaml") and said.endswith(f" {wrong!r}; the nearest is {right!r}.")


def test_a_key_that_comes_twice_is_refused_and_one_that_overrides_a_merge_is_not(tmp_path):
    with pytest.raises(AnthillError, match=r"models\.yaml .* line 5: this key comes twice"):
        read(tmp_path, "models", "tiers:", "backends:")
    assert parse_yaml(b"a: [&x {<<: {k: 1}, k: 2}]\nb: {<<: *x, k: 3}") == {"a": [{"k": "2"}], "b": {"k": "3"}}


def test_a_name_that_looks_like_a_number_stays_as_written(tmp_path):
    assert read(tmp_path, "models").tiers["light"].model == "3.10"


@given(st.from_regex(r"[0-9][0-9_.:ex-]{0,9}[0-9]", fullmatch=True) | st.sampled_from(["no", "On", "True", ".inf"]))
def test_no_value_is_read_as_another(written):
    assert parse_yaml(f"key: {written}".encode()) == {"key": written}


@pytest.mark.parametrize(
    ("heading", "warning"),
    [
        ("Identiy", "there is no section 'Identiy'; the nearest is 'Identity'."),
        ("Project Guideline", "there is no section 'Project Guideline'; the nearest is 'Project Guidelines'."),
        ("Skills: Sea maps", "there is no section 'Skills: Sea maps'; the nearest is 'Skill: Sea maps'."),
        ("Skill - Maps", "there is no section 'Skill - Maps'; the nearest is 'Skill: Maps'."),
        ("Skill: Text", "'Skill: Text' comes twice, and ants see only the last."),
        ("Skills", None),
        ("Notes for people", None),
    ],
)
def test_a_slip_in_the_dna_gets_a_warning(tmp_path, heading, warning):
    shipped = (files("anthill_config") / "dna/SKILLS.md").read_text()
    (tmp_path / "mine.md").write_text(f"{shipped}\n## {heading}\n\nWords.\n")
    assert load_dna(tmp_path / "mine.md").warnings == ([f"mine.md: {warning}"] if warning else [])


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("models", "  gpu: ", "\tgpu: ", "Line 2 is indented with a tab"),
        ("task", "check: b", "check:\u00a0b\nsetup: c", "Line 2 has a no-break space"),
        ("mcp", OWN["mcp"], '{\n\t// mine\n\t"servers": {}\n}', "Line 2 is a comment"),
        ("mcp", "timeout: 5", "headers: {A: é}", "headers: a header's value must be printable ASCII"),
    ],
)
def test_a_slip_that_is_hard_to_see_is_named(tmp_path, name, old, new, words):
    with pytest.raises(AnthillError, match=words):
        read(tmp_path, name, old, new)
