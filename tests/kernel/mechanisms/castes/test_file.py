"""The castes file, and the teams in it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import load_castes
from anthill.contracts.kernel.colonies import ColonyRequest
from anthill_kernel.engine.teams import form_team, suggest

SHIPPED = load_castes(None)
FILE = """\
castes:
  coder:
    prompt: "Écris du code: {{ rien }} d'autre"
    tools: [read, run]
    tier:
teams:
  pair: {ants: 3}
  duo: {castes: [coder, researcher]}
"""


def load(tmp_path, text, name="castes.yaml"):
    (tmp_path / name).write_bytes(text.encode())
    return load_castes(tmp_path / name)


def test_a_file_overrides_the_shipped_one_key_by_key(tmp_path):
    file = load(tmp_path, FILE)
    changed = {"prompt": "Écris du code: {{ rien }} d'autre", "tools": ["read", "run"]}
    assert file.castes == SHIPPED.castes | {"coder": SHIPPED.castes["coder"].model_copy(update=changed)}
    assert (file.teams["pair"].castes, file.teams["pair"].ants) == (["coder", "tester"], 3)
    assert suggest(file, "Why does it hang?", has_check=True).team == "duo"
    assert load(tmp_path, "\ufeff" + FILE.replace("\n", "  \r\n"), "windows.yaml") == file
    assert load(tmp_path, "# Nothing yet\n", "empty.yaml") == SHIPPED


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("  coder:", "  Coders:", "there is no caste 'Coders'; the nearest is 'coder'"),
        ("prompt", "promt", "castes.coder: there is no key 'promt'; the nearest is 'prompt'"),
        ("run]", "SEARCH]", "castes.coder.tools: there is no tool 'SEARCH'; the nearest is 'search'"),
        ("read, ", "", "coder.tools needs 'read'"),
        ("tier:", "temperature: 3", "castes.coder.temperature: Input should be less than or equal to 2"),
        ("tier:", "tools: [read]", "line 5: this key comes twice"),
        ("coder, researcher", "researcher", "teams.duo.castes: a team needs the coder"),
        ("researcher", "reviewr", "the nearest is 'reviewer'"),
        ("duo", "auto", "no team may be named auto"),
        ("ants: 3", "ants: 513", "teams.pair.ants"),
        ("teams:", "team:", "the nearest is 'teams'"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, words):
    with pytest.raises(AnthillError, match=r"castes\.yaml") as refusal:
        load(tmp_path, FILE.replace(old, new))
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("goal", "has_check", "team", "words"),
    [
        ("Fix the off-by-one in paginate()", True, "solo", "has a check"),
        ("Write a function that counts words", False, "pair", "no check"),
        ("Hash the passwords", True, "careful", "'passwords'"),
        ("Find out why the export hangs", True, "debug", "'why'"),
        ("A shop:\r\n- cart\r\n- stock\r\n- prices\r\n- receipts", True, "full", "4 parts"),
        ("Add `parse`, `check(text)`, run() and cli.py", True, "full", "4 parts"),
        ("Call `a`, then `a` and `a`, then a()", True, "solo", "has a check"),
    ],
)
def test_the_suggestion_is_the_smallest_team_that_suits_the_goal(goal, has_check, team, words):
    suggestion = suggest(SHIPPED, goal, has_check=has_check)
    assert suggestion.team == team and words in suggestion.reason


@given(st.lists(st.sampled_from(["`", "a(", "b.py ", "- ", "\n", "why ", "é", "secure ", "refactor "])).map("".join))
def test_a_goal_without_a_check_always_gets_a_tester(goal):
    assert {"coder", "tester"} <= set(suggest(SHIPPED, goal, has_check=False).castes)


def test_named_agents_come_before_the_teams_number_and_one_agent_has_no_team():
    assert form_team(SHIPPED, ColonyRequest(task="Fix it", team="full")).ants == 6
    assert form_team(SHIPPED, ColonyRequest(task="Fix it", team="full", agents=[{}] * 4)).ants == 4
    with pytest.raises(AnthillError, match="one agent"):
        form_team(SHIPPED, ColonyRequest(task="Fix it", team="full", strategy="repair"))
