"""Reading anthill.yaml."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.project_file import ProjectFile, find_project_file


def read(text):
    return ProjectFile.parse("anthill.yaml", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "services: [redis, postgres]",
        "services: Valkey, PostgreSQL",
        "\ufeffservices:\r\n  - redis\r\n  - postgres:\r\n      port: '5432'\r\n",
        "# Café\nservices:\n  redis:\n  postgres: {}\ncheck:\n",
    ],
)
def test_services_are_named_in_a_list_or_a_mapping(text):
    assert [(one.kind, one.port) for one in read(text).backing()] == [("redis", 6379), ("postgres", 5432)]


def test_a_database_is_named_after_its_user_and_a_password_stays_as_it_is_written():
    (postgres,) = read("services:\n  postgres: {user: shop, password: 007}").backing()
    assert (postgres.user, postgres.password, postgres.database) == ("shop", "007", "shop")


def test_a_check_of_several_lines_fails_with_any_of_them():
    assert subprocess.run(["bash", "-c", read("check: |\n  false\n  true\n").check], check=False).returncode == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("setup: make\nchek: pytest", "line 2: there is no key 'chek'; the nearest is 'check'"),
        ("check:pytest", "line 1: write keys, each with a colon and a space"),
        ("\ncheck: [make, test]", "line 2, check: write one shell command"),
        ("check: pytest -k “a b”", "line 1, check: a shell does not read typographic quotes"),
        ("check: a\ncheck: b", "at line 2: this key comes twice"),
        ("services:\n\t- redis", "Line 2 is indented with a tab"),
        ("services:\n  - redis\n  - mysql", "line 3, services: Anthill cannot start 'mysql' by its name"),
        ("services:\n  - redis\n  - valkey: {port: 7000}", "'valkey' is the same as 'redis'"),
        ("services: [postgres:15]", "'postgres:15' is not a name"),
        ("services:\n  redis: 7", "line 2, services.redis: write its settings as keys"),
        ("services:\n  redis:\n    port: 80", "line 3, services.redis.port: Input should be greater than or equal"),
        ("services:\n  redis:\n    user: me", "line 3, services: 'redis' has no use for 'user'"),
        ("services:\n  db:\n    image: postgres", "line 3, services.db: 'image' belongs in a Compose file"),
        ("services:\n  api:\n    command: ./api", "line 2, services: 'api' needs the `port`"),
        ("services:\n  redis:\n  api: {command: ./api, port: 6379}", "'api' has the port of 'redis'"),
        ("services: [a, b, c, d, e, f, g, h, i]", "at most 8"),
        ("a: &a [x, x]\ncheck: [*a, *a]", "at line 2: aliases are not read"),
        pytest.param("check: " + "[" * 600, "is not valid YAML", id="deep"),
        pytest.param("#" * 20_000, "is over 16 KiB", id="long"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, said):
    with pytest.raises(AnthillError) as raised:
        read(text)
    assert said in str(raised.value) and raised.value.code == "PROJECT_FILE_INVALID"


def test_the_file_is_at_the_root_and_there_is_only_one():
    assert find_project_file(["docs/anthill.yaml", "Anthill.yml"]) == "Anthill.yml"
    with pytest.raises(AnthillError, match="Keep one"):
        find_project_file(["anthill.yaml", "anthill.yml"])


PIECES = "services|check|redis|postgres|port|command|user|6379|null|: |:\n  |:\n    |\n|- |[|]|{|}|, |? |<<|!!set |é"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["", "services: ", "services:\n  "]), st.lists(st.sampled_from(PIECES.split("|")), max_size=12))
def test_any_text_is_read_or_refused_in_words(start, pieces):
    try:
        ports = [service.port for service in read(start + "".join(pieces)).backing()]
    except AnthillError as error:
        assert str(error).startswith("anthill.yaml")
    else:
        assert len(ports) == len(set(ports))
