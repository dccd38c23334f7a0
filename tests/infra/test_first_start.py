"""The two containers that run once: init and welcome."""

import subprocess
import sys

import pytest

from tests.harness.compose import ROOT

VOLUMES = ("run/anthill/secret", "run/anthill/redis", "var/lib/anthill", "var/lib/redis")


def run(script, *arguments, **environment):
    return subprocess.run(
        [sys.executable, ROOT / "infra" / script, *arguments], env=environment, capture_output=True, text=True
    )


@pytest.fixture
def root(tmp_path):
    for volume in VOLUMES:
        (tmp_path / volume).mkdir(parents=True)
    return tmp_path


def test_secrets_are_made_once_and_a_given_one_wins_while_it_is_given(root):
    def start(secret):
        assert run("init.py", root, LIFE_API_SECRET=secret).returncode == 0
        return [
            (root / "run/anthill" / file).read_text() for file in ("secret/life_api_secret", "redis/anthill_redis_url")
        ]

    secret, url = start("")
    assert len(secret) == 64 and secret not in url
    assert start("mine") == ["mine", url]
    assert start(" ") == [secret, url]


def test_volumes_from_a_later_release_are_left_alone(root):
    (root / "var/lib/redis/format").write_text("3\n")
    done = run("init.py", root)
    assert done.returncode == 1 and "is in format 3" in done.stderr and "Traceback" not in done.stderr
    assert [path.name for path in root.rglob("*") if path.is_file()] == ["format"]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "docker compose logs -f llama"),
        ({"HAS_KEY": "yes"}, "OPENAI_API_KEY is not used"),
        ({"OPENAI_BASE_URL": "http://localhost:11434/v1"}, "use host.docker.internal"),
        ({"LLAMA_SLOT": "2"}, ".env: there is no setting 'LLAMA_SLOT', so it is ignored; the nearest is 'LLAMA_SLOTS'"),
        ({"ANTHILL_BIND": "::1"}, "http://[::1]:8001"),
    ],
)
def test_the_welcome_fits_the_settings(settings, said):
    usual = {"ANTHILL_BIND": "127.0.0.1", "ANTHILL_APPS_URL": "http://localhost", "LIFE_API_SECRET": "not-shown"}
    welcome = run("welcome.py", **usual | settings).stdout
    assert said in welcome and ":8006/#login=" in welcome and "not-shown" not in welcome
