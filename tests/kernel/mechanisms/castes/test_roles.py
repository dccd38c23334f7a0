"""What a caste does to a turn, and what is kept of an adviser's reply."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.castes import Caste, load_castes
from anthill.contracts.turn.models import Message, estimate_prompt, estimate_tokens
from anthill.contracts.turn.turns import EditsFormat, TurnSpec
from anthill_kernel.engine.prompts import default_system_prompt, describe_tools
from anthill_kernel.mechanisms.castes.roles import apply_caste
from anthill_kernel.scenarios.builds.mechanisms.prose import gist

TOOLS, HOSTS = ["read", "search", "run", "fetch"], ["docs.example"]


def turn(system=None, temperature=0.8):
    messages = [
        Message(role="system", content=system or default_system_prompt()),
        Message(role="user", content=f"Fix it.\n{describe_tools(TOOLS, HOSTS)}"),
    ]
    sizes = {"max_steps": 4, "max_reply_tokens": 600, "window": 1024, "temperature": temperature, "seed": 1}
    return TurnSpec(messages=messages, reply=EditsFormat(targets=[]), commit="", actions=TOOLS, **sizes)


@pytest.mark.parametrize("name", ["coder", "tester"])
def test_the_shipped_editors_change_nothing(name):
    for spec in (turn(), turn("Its own", temperature=0)):
        assert apply_caste(load_castes(None).castes[name], spec, HOSTS) == spec


@pytest.mark.parametrize(
    ("caste", "ending"),
    [
        (Caste(tools=["read", "run"]), "instead: READ <path> or RUN <command>."),
        (Caste(tools=["fetch"]), "instead: FETCH <url>, from docs.example."),
        (Caste(tools=[]), "Fix it."),
        (Caste(tools=["read"], max_steps=1), "Fix it."),
    ],
)
def test_only_its_own_tools_are_offered(caste, ending):
    held = apply_caste(caste, turn(), HOSTS)
    assert held.actions == caste.tools and held.messages[-1].content.endswith(ending)


def test_a_prompt_goes_before_a_turns_own_and_takes_its_room_from_the_reply():
    assert apply_caste(Caste(prompt="Be kind."), turn("Doubt."), HOSTS).messages[0].content == "Be kind.\n\nDoubt."
    held = apply_caste(Caste(prompt="word " * 700), turn(), HOSTS)
    assert estimate_prompt(held.messages) + held.max_reply_tokens == 1024
    with pytest.raises(AnthillError, match="prompt leaves no room"):
        apply_caste(Caste(prompt="a " * 1000), turn(), HOSTS)


@pytest.mark.parametrize(
    ("reply", "cut_off", "kept"),
    [
        ("Use calc.add\n```python\nx = 1\n```\nthen round", False, "Use calc.add then round"),
        ("Round down. Then call calc.a", True, "Round down."),
        ("It is that the", True, ""),
        ("```python\nx = 1", False, ""),
        ("Round down. " + "And on " * 100, False, "Round down."),
    ],
)
def test_advice_is_whole_sentences_without_code(reply, cut_off, kept):
    assert gist(reply, 30, cut_off=cut_off) == kept


@given(st.lists(st.sampled_from(["```", "~~~", "\n", "word", ". ", "é", " "])).map("".join), st.integers(0, 20))
def test_advice_always_fits_on_one_line(reply, tokens):
    kept = gist(reply, tokens, cut_off=False)
    assert estimate_tokens(kept) <= tokens and "\n" not in kept and "```" not in kept
