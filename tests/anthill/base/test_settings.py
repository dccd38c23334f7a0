import os

import pytest

from anthill.base.errors import AnthillError
from anthill.base.settings import load_settings, misspelt
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill_cli.client.env_files import read_env_file
from tests.harness.compose import EXAMPLES


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ANTHILL_", "OPENAI_", "CELL_", "LIFE_"))]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    "text",
    [
        "CELL_MODEL=modèle\nANTHILL_PORT_BASE=9000\n",
        "\ufeffCELL_MODEL=modèle\r\nANTHILL_PORT_BASE=9000\r\n",
        "# mine\nexport CELL_MODEL = \"modèle\"  # why\n\n  ANTHILL_PORT_BASE='9000' \nOPENAI_BASE_URL=\nDATABASE_URL=x",
    ],
)
def test_an_env_file_reads_however_it_was_saved(tmp_path, text):
    (tmp_path / ".env").write_bytes(text.encode())
    settings = load_settings(read_env_file(tmp_path / ".env"))
    assert (settings.cell_model, settings.port("kernel"), settings.openai_base_url) == ("modèle", 9001, None)


@pytest.mark.parametrize(
    "line", ["ANTHILL_PORT_BASE=eighty", "OPENAI_BASE_URL=localhost:8080", "LIFE_API_SECRET=sécret"]
)
def test_a_bad_setting_is_named(tmp_path, line):
    (tmp_path / ".env").write_text(line)
    with pytest.raises(AnthillError, match=f"^{line.partition('=')[0]} is not valid") as error:
        load_settings(read_env_file(tmp_path / ".env"))
    assert "sécret" not in str(error.value)


def test_a_toolchain_holds_no_secret_and_not_the_project(tmp_path):
    (tmp_path / "bin").mkdir()
    secrets = {"AWS_SECRET_ACCESS_KEY": "hunter2", "PIP_INDEX_URL": "https://me:hunter2@example.invalid/simple"}
    tools = find_toolchain({**os.environ, **secrets, "PATH": f"{tmp_path}/bin:/:{os.environ['PATH']}"}, tmp_path)
    assert "hunter2" not in tools.model_dump_json()
    assert not any(path == "/" or path.startswith(str(tmp_path)) for path in tools.readable)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("OPENAI_BASE_ULR", "OPENAI_BASE_URL"),
        ("cell_modle", "CELL_MODEL"),
        ("ANTHILL_MODEL_WINDOWS", "ANTHILL_MODEL_WINDOW"),
        ("LAMA_SLOTS", "LLAMA_SLOTS"),
    ],
)
def test_a_misspelt_setting_is_named_with_its_file_and_the_nearest(tmp_path, caplog, wrong, right):
    (tmp_path / ".env").write_text(f"\ufeff{wrong}=hunter2\r\n")
    load_settings(read_env_file(tmp_path / ".env"))
    assert caplog.messages == [
        f"{tmp_path}/.env: there is no setting {wrong!r}, so it is ignored; the nearest is {right!r}."
    ]


def test_every_setting_and_other_programs_own_pass_in_silence():
    theirs = ["DATABASE_URL", "REDIS_URL", "LOG_LEVEL", "OPENAI_MODEL", "OPENAI_ORG_ID", "API_SECRET", "OLLAMA_MODEL"]
    assert list(misspelt([*EXAMPLES, *theirs])) == []
