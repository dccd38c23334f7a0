"""A spending cap in an env file is applied, or the file is refused."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anthill.base.env_files import parse_env_file
from anthill.base.errors import AnthillError
from anthill.base.settings import CAPS, Source, load_settings

FILE = Path("/somewhere/settings.env")


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ANTHILL_", "OPENAI_", "CELL_", "LIFE_", "CAP"))]:
        monkeypatch.delenv(name)


def load(text):
    return load_settings(parse_env_file(FILE, text if isinstance(text, bytes) else text.encode()))


@pytest.mark.parametrize(
    "text",
    [
        "ANTHILL_DAY_MAX_USD: 5",
        "ANTHILL_DAY_MAX_USD:5\r\n",
        'export anthill_day_max_usd : "5" # a day',
        "CAP=5\nANTHILL_DAY_MAX_USD=${CAP}",
        "ANTHILL_DAY_MAX_USD=${CAP:-5}",
        "A=1\rANTHILL_DAY_MAX_USD=5\r",
        "what is this?\nOTHER=${UNSET}\nOPENAI_API_KEY=${UNSET}\nANTHILL_DAY_MAX_USD=5",
    ],
)
def test_a_cap_is_read(text):
    assert load(text).anthill_day_max_usd == 5


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\n\nANTHILL_DAY_MAX_USD=${CAP}", "line 3: ANTHILL_DAY_MAX_USD needs ${CAP}, which is not set"),
        ("ANTHILL_DAY_MAX_USD=1${ZEROS}", "needs ${ZEROS}"),
        ("OPENAI_BASE_URL=${SERVER}", "needs ${SERVER}"),
        ("ANTHILL_DAY_MAX_USD=${CAP:-}", "ANTHILL_DAY_MAX_USD is empty in /somewhere/settings.env"),
        ("ANTHILL_APPROVALS=,", "ANTHILL_APPROVALS is empty"),
        ("ANTHILL_DAY_MAX_USD=$CAP", "ANTHILL_DAY_MAX_USD is not valid"),
        ("ANTHILL_DAY_MAX_USD=nan", "ANTHILL_DAY_MAX_USD is not valid"),
        ("ANTHILL_DAY_MAX_USD 5", "line 1: ANTHILL_DAY_MAX_USD cannot be read"),
        ("ANTHILL_DAY_MAX_USD", "cannot be read"),
        ("set ANTHILL_DAY_MAX_USD=5", "cannot be read"),
        ('"ANTHILL_DAY_MAX_USD": 5,', "cannot be read"),
        ("- ANTHILL_DAY_MAX_USD=5", "cannot be read"),
        ('NAME="open\nANTHILL_DAY_MAX_USD=5\nOTHER=shut"', "line 2: ANTHILL_DAY_MAX_USD cannot be read"),
        ("ANTHILL_MAX_USD=5", "no setting 'ANTHILL_MAX_USD'. Write ANTHILL_DAY_MAX_USD"),
        ("ANTHIL_STACK_MAX_TOKENS=5", "Write ANTHILL_STACK_MAX_TOKENS"),
        ("ANTHILL_APPROVE=merge", "Write ANTHILL_APPROVALS"),
        ("ANTHILL_DAY_MAX_USD=5".encode("utf-16"), "is not UTF-8"),
        ("ANTHILL_DAY_MAX_USD=5".encode("utf-16-le"), "is not UTF-8"),
        ("A=12345678\n" + "A=${A}${A}\n" * 64, "with its variables filled in"),
        ("#" * 2**19, "over 256 KiB"),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_what_would_lift_a_cap_is_refused(text, said):
    with pytest.raises(AnthillError) as error:
        load(text)
    assert said in str(error.value)


@pytest.mark.parametrize("name", [*CAPS, "ANTHILL_DAILY_MAX_USD"])
def test_so_it_is_in_the_environment(monkeypatch, name):
    monkeypatch.setenv(name, "")
    with pytest.raises(AnthillError, match=f"{name}.* in the environment"):
        load_settings()


OTHER_LINES = st.lists(st.text("AB=:'\"#${}\\ ", max_size=8), max_size=3)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    before=OTHER_LINES,
    start=st.sampled_from(["", " ", "\t", "export ", "set ", "- ", "\xa0", "\u200b", "$env:", '"']),
    name=st.sampled_from(["ANTHILL_DAY_MAX_USD", "anthill_day_max_usd"]),
    sign=st.sampled_from(["=", " = ", ":", ": ", " ", ":=", "==", "\uff1d"]),
    value=st.sampled_from(["5", "'5'", '"5"', '"5', "5 # five", "${CAP}", "${CAP:-5}", "", "# 5"]),
    after=OTHER_LINES,
    end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_a_line_with_a_cap_is_never_passed_over(before, start, name, sign, value, after, end):
    try:
        assert load(end.join([*before, start + name + sign + value, *after])).anthill_day_max_usd == 5
    except AnthillError as error:
        assert "ANTHILL_DAY_MAX_USD" in str(error)


def test_single_quotes_keep_a_dollar_and_paths_start_at_the_file():
    loaded = load("OPENAI_API_KEY='a${b}c'\nANTHILL_MCP_SERVERS=mcp.yaml\nANTHILL_MODELS=/models.yaml")
    assert loaded.openai_api_key.get_secret_value() == "a${b}c"
    assert (loaded.anthill_mcp_servers, loaded.anthill_models) == (Path("/somewhere/mcp.yaml"), Path("/models.yaml"))


@pytest.mark.parametrize(("address", "is_kept"), [("http://a.test/v1/", True), ("http://b.test/v1", False)])
def test_a_key_and_a_price_stay_with_the_address_that_they_were_written_beside(monkeypatch, address, is_kept):
    beside = {"OPENAI_API_KEY": "k", "ANTHILL_MODEL_PRICE": "0,0", "LIFE_API_SECRET": "s"}
    addresses = ("OPENAI_BASE_URL", "ANTHILL_URL")
    for name in addresses:
        monkeypatch.setenv(name, address)
    loaded = load_settings(Source("file", beside | dict.fromkeys(addresses, "http://a.test/v1")))
    assert [getattr(loaded, name.lower()) is not None for name in beside] == [is_kept] * 3
