"""What a later release stored is refused, and left as it is."""

import json
import os
import subprocess
import sys

import pytest
import redis

from anthill.base.errors import AnthillError
from anthill.detector.files import scan
from anthill.store.redis import open_store
from anthill.store.turn_queue import open_turn_queue
from anthill_cli.embedded.home import Home
from anthill_cli.experiments.bench import records as bench
from anthill_cli.experiments.distil import folder as distil
from anthill_cli.experiments.lab import records as lab
from anthill_guardians.services.registry import Registry
from anthill_proxy.routing.changes import Changes
from anthill_proxy.routing.keys import Keys
from tests.harness.archives import zipped

NEWER = json.dumps({"format": 3, "backends": 7, "keys": 7, "services": 7}).encode()
READERS = {
    "home": ("format", b"3\r\n", lambda folder: Home(folder).prepare()),
    "bench": ("format", b"3\n", bench.Folder),
    "sweep": ("format", b"3\n", lab.Folder),
    "distillation": ("format", b"3\n", distil.Folder),
    "routing": ("routing.json", NEWER, lambda folder: Changes.load(folder / "routing.json", {}, "")),
    "keys": ("keys.json", NEWER, Keys),
    "apps": ("registry.json", NEWER, lambda folder: Registry(folder).load()),
    "export": ("a.anthill", zipped({"anthill.json": NEWER}), lambda folder: scan(folder / "a.anthill")),
}
REFUSAL = "is in format 3, and this Anthill reads up to format 2. Upgrade Anthill"


@pytest.mark.parametrize(("name", "content", "read"), READERS.values(), ids=READERS)
def test_on_disk(tmp_path, name, content, read):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AnthillError, match=REFUSAL) as refusal:
        read(tmp_path)
    assert refusal.value.code == "NEWER_FORMAT" and str(tmp_path) in str(refusal.value)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {name: content}


@pytest.mark.parametrize("opening", [open_store, open_turn_queue])
async def test_in_redis(redis_url, opening):
    with redis.Redis.from_url(redis_url) as client:
        async with open_store(redis_url):
            assert client.incr("anthill:format") == 3
        with pytest.raises(AnthillError, match=f"Redis {REFUSAL}"):
            async with opening(redis_url):
                pass
        assert (client.keys(), client.get("anthill:format")) == ([b"anthill:format"], b"3")


async def test_what_an_earlier_release_stored_is_marked_so_that_it_refuses_it_from_now_on(tmp_path, redis_url):
    (tmp_path / "format").write_text("1\n")
    Home(tmp_path).prepare()
    with redis.Redis.from_url(redis_url) as client:
        client.set("anthill:format", 1)
        async with open_store(redis_url):
            assert (client.get("anthill:format"), (tmp_path / "format").read_text()) == (b"2", "2\n")


def test_by_a_service_that_was_started_by_hand(tmp_path):
    (tmp_path / "format").write_text("3\n")
    done = subprocess.run(
        [sys.executable, "-m", "anthill_guardians"],
        env=os.environ | {"ANTHILL_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and REFUSAL in done.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "format"]


def test_damaged_keys_are_named_and_not_quoted(tmp_path):
    (tmp_path / "keys.json").write_text('{"keys": {"url": "sk-secret')
    with pytest.raises(AnthillError, match=r"keys\.json is damaged") as refusal:
        Keys(tmp_path)
    assert "sk-secret" not in str(refusal.value)
