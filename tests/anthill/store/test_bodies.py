"""The files that hold a log's bodies."""

import asyncio
import errno
import gzip
import os
import stat
import threading
from unittest.mock import Mock

import pytest

from anthill.base.errors import AnthillError, TransientError
from anthill.store.bodies import Bodies, body_name
from anthill.store.event_log import EventLog, StaleWriter
from anthill.store.redis import connect
from tests.harness.logs import made_up_log

TEXT = '{"said": "caf\u00e9\r\n"}'.encode()
NAME = body_name(TEXT)


@pytest.fixture
def bodies(tmp_path):
    return Bodies(tmp_path / "bodies")


async def test_bodies_are_private_compressed_and_kept_once(bodies):
    texts = [TEXT, *(b"%d" % n * 50_000 for n in range(20)), TEXT]
    names = await bodies.put("one", texts)
    assert [await Bodies(bodies.folder).get("one", name) for name in names] == texts
    files = [file.stat() for file in (bodies.folder / "one").iterdir()]
    assert len(files) == 21 and all(file.st_size < 1000 and stat.S_IMODE(file.st_mode) == 0o600 for file in files)


async def test_a_body_and_each_new_folder_are_synced_off_the_event_loop(bodies, monkeypatch):
    synced, file = [], bodies.folder / "one" / f"{NAME}.gz"

    def fsync(descriptor):
        assert threading.current_thread() is not threading.main_thread()
        synced.append((os.fstat(descriptor).st_ino, file.exists()))

    monkeypatch.setattr(os, "fsync", fsync)
    await bodies.put("one", [TEXT])
    order = [(bodies.folder.parent, False), (bodies.folder, False), (file, False), (file.parent, True)]
    assert synced == [(path.stat().st_ino, is_named) for path, is_named in order]


@pytest.mark.parametrize("name", [NAME, "../one/" + NAME, "", "x" * 5000])
async def test_a_colony_reads_only_its_own_bodies(bodies, name):
    await bodies.put("one", [TEXT])
    with pytest.raises(AnthillError, match="two has no body") as raised:
        await bodies.get("two", name)
    assert raised.value.status == 404


@pytest.mark.parametrize("colony_id", ["", ".", "..", "one/../two"])
async def test_an_id_that_is_a_path_erases_nothing(bodies, colony_id):
    await bodies.put("two", [TEXT])
    with pytest.raises(AnthillError, match="not a colony's id"):
        await bodies.erase(colony_id)
    assert await bodies.get("two", NAME) == TEXT


@pytest.mark.parametrize("content", [b"", b"text", gzip.compress(TEXT)[:-9], gzip.compress(b"{}")], ids=range(4))
async def test_a_damaged_file_is_named_and_never_read_as_the_body(bodies, content):
    await bodies.put("one", [TEXT])
    (bodies.folder / "one" / f"{NAME}.gz").write_bytes(content)
    with pytest.raises(AnthillError, match=f"{NAME} of colony one.*damaged"):
        await bodies.get("one", NAME)


@pytest.mark.parametrize(
    ("code", "said"), [(errno.ENOSPC, "is full"), (errno.EDQUOT, "is full"), (errno.EROFS, "Read")]
)
async def test_a_write_that_fails_leaves_no_file_and_only_a_full_disk_is_waited_for(bodies, monkeypatch, code, said):
    [first] = await bodies.put("one", [b"{}"])
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError(code, os.strerror(code))))
    with pytest.raises(AnthillError, match=said) as raised:
        await bodies.put("one", [TEXT])
    assert isinstance(raised.value, TransientError) == (said == "is full")
    assert [file.stem for file in (bodies.folder / "one").iterdir()] == [first]


async def test_erasing_waits_for_a_write_whose_caller_was_cancelled(bodies, monkeypatch):
    began, go_on, real = threading.Event(), threading.Event(), os.fsync
    await bodies.put("one", [b"{}"])

    def fsync(descriptor):
        if not began.is_set():
            began.set()
            go_on.wait(60)
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    writing = asyncio.create_task(bodies.put("one", [TEXT]))
    await asyncio.to_thread(began.wait, 60)
    writing.cancel()
    erasing = asyncio.create_task(bodies.erase("one"))
    finished, _ = await asyncio.wait([erasing], timeout=0.1)
    go_on.set()
    await erasing
    assert not finished and not list(bodies.folder.iterdir())


async def test_an_import_joins_the_bodies_that_its_colony_kept_meanwhile(bodies):
    names = {*await bodies.put(".import", [TEXT]), *await bodies.put("one", [b"{}"])}
    for _ in range(2):
        await bodies.adopt("one", ".import")
    assert await bodies.names("one") == names


async def test_a_new_colony_inherits_no_bodies_and_a_taken_id_loses_none(redis_url, tmp_path):
    async with connect(redis_url) as redis:
        log = EventLog(redis, tmp_path)
        await log.bodies.put("one", [b"{}"])  # its log went with Redis' data
        await log.append(made_up_log("one", 1))
        await log.bodies.put("one", [TEXT])
        with pytest.raises(StaleWriter):
            await log.append(made_up_log("one", 1, population=2))
        assert await log.bodies.names("one") == {NAME}
