"""Redis's append-only file, as a power cut leaves it."""

import shutil
import subprocess

import pytest
import redis

from anthill.base.errors import AnthillError
from anthill_cli.embedded.home import Home
from anthill_cli.embedded.redis_server import RedisServer
from tests.harness.compose import ROOT
from tests.harness.model import in_turn
from tests.harness.projects import FIX

SET = b"*3\r\n$3\r\nSET\r\n$4\r\nlate\r\n$1\r\n1\r\n"
MULTI, EXEC = b"*1\r\n$5\r\nMULTI\r\n", b"*1\r\n$4\r\nEXEC\r\n"
STORED = {b"one": b"1", b"ends in zeros": b"\0\0"}


def last_file(home):
    return max((home / "redis/appendonlydir").glob("*.incr.aof"))


def stored_in(home, **more):
    server = RedisServer(Home(home))
    try:
        server.wait_until(server.answers, 60)
        with redis.Redis.from_url(server.url) as client:
            for name, value in more.items():
                client.set(name, value)
            return {name: client.get(name) for name in client.scan_iter()}
    finally:
        server.stop()


@pytest.fixture
def home(tmp_path):
    (home := tmp_path / "a home é").mkdir()
    assert stored_in(home, **{name.decode(): value for name, value in STORED.items()}) == STORED
    return home


@pytest.mark.parametrize(
    "tail",
    [bytes(4096), b"*" + bytes(9), SET[:20] + bytes(5000), SET[:-2] + bytes(2), MULTI + SET * 2 + bytes(99), SET[:20]],
    ids=["zeros", "in a count", "in a command", "in its line end", "in a transaction", "no zeros"],
)
def test_an_unfinished_write_is_cut_and_a_copy_is_kept(home, capfd, tail):
    whole = last_file(home).read_bytes()
    last_file(home).write_bytes(whole + tail)
    assert stored_in(home, after="1") == STORED | {b"after": b"1"} == stored_in(home)
    [copy] = (home / "redis").glob("before-repair-*")
    assert copy.read_bytes() == whole + tail
    said = capfd.readouterr().err
    assert f"last {len(tail)} bytes were cut, {tail.count(0)} of them zeros" in said and str(copy) in said


@pytest.mark.parametrize("tail", [bytes(9) + MULTI + SET + EXEC, b"?\r\n" + SET * 2 + bytes(9)])
def test_damage_before_finished_writes_is_not_cut(home, tail):
    last_file(home).write_bytes(damaged := last_file(home).read_bytes() + tail)
    with pytest.raises(AnthillError, match=f"damaged after byte {len(damaged) - len(tail)}.*nothing was cut"):
        RedisServer(Home(home))
    assert last_file(home).read_bytes() == damaged


@pytest.mark.needs("redis-check-aof")
def test_as_composes_entry_point_it_repairs_and_then_runs_the_command(home):
    whole = (file := last_file(home)).read_bytes()
    file.write_bytes(whole + bytes(512))
    command = [shutil.which("sh"), ROOT / "config/repair-redis.sh", home / "redis", "cat", file]
    assert subprocess.run(command, capture_output=True).stdout == whole


def test_a_colony_is_whole_after_a_power_cut(idle, model, calc):
    model.script = in_turn(FIX)
    before = idle.build(calc)
    with last_file(idle.home).open("ab") as file:
        file.write(bytes(4096))
    after = idle.command("attach", before["colony_id"], "--repo", calc, "--json")
    assert (after["status"], after["commit"], after["tokens"]) == ("verified", before["commit"], before["tokens"])
    assert "4096 of them zeros" in after.stderr
