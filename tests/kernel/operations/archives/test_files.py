"""Files that must be refused, and imports that a crash cuts short. Redis is real; the other services only take notes."""

import hashlib
import json
import stat
import struct
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import AsyncMock
from zipfile import ZIP_BZIP2, ZipInfo

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import History
from anthill.contracts.kernel import archives
from anthill.contracts.kernel.keys import Caller
from anthill.store.event_log import EventLog
from anthill.store.redis import connect
from anthill_kernel.kernel import SCENE_FOLDS
from anthill_kernel.operations.archives.importer import Importer
from anthill_kernel.operations.archives.reading import opened
from anthill_kernel.operations.archives.validation import Terms
from anthill_kernel.operations.archives.writing import Writer
from anthill_kernel.scenarios.builds.state import BuildState
from anthill_kernel.state.colony import Colony
from tests.harness.archives import amended, members_of, zipped
from tests.harness.logs import made_up_log

ANA = Caller(role="operate", owner="ana", name="Ana's", key_id="0" * 16)
BODY = hashlib.sha256(b"{}").hexdigest()[:32]
MANIFEST, RECORD, EVENTS, BODIES = (
    "anthill.json",
    *(f"colonies/old/{part}" for part in ("colony.json", "events.jsonl", "bodies.jsonl")),
)
LOG = [json.loads(event.model_dump_json().replace(f'"{"0" * 32}"', f'"{BODY}"')) for event in made_up_log("old", 40)]
TURN = next(event["seq"] for event in LOG if event["type"] == "turn.opened")


def export(log=LOG):
    return {
        MANIFEST: json.dumps({"format": 1, "kind": "export", "created_at": 1, "colonies": ["old"]}),
        RECORD: json.dumps({"created_at": 1, "events": len(log), "foreign": [], "spend": []}),
        EVENTS: "".join(f"{json.dumps(event)}\n" for event in log),
        BODIES: "{}\n",
        "colonies/old/objects.pack": "",
    }


def with_payload(seq, **fields):
    return export([event | {"payload": event["payload"] | fields} if event["seq"] == seq else event for event in LOG])


def with_last(**payload):
    return export([*LOG[:TURN], LOG[TURN] | {"type": payload["type"], "payload": payload}])


def special(name, **fields):
    member = ZipInfo(name)
    for field, value in fields.items():
        setattr(member, field, value)
    return member, b"{}"


def claiming(name, size, **manifest):
    """The size is only said, in the list of members."""
    file = zipped(amended(export(), MANIFEST, **manifest))
    at = file.rindex(name.encode()) - 22
    return file[:at] + struct.pack("<I", size) + file[at + 4 :]


class Crash(Exception):
    pass


class Rig:
    """In place of the kernel's colonies, the guardians and the proxy."""

    def __init__(self, redis, folder):
        self.redis, self.folder, self.works = redis, folder, {"build": BuildState}
        self.log = EventLog(redis, folder / "bodies")
        self.repositories, self.accounts, self.crash_in = set(), set(), ()
        self.proxy = self
        self.importer = Importer(self, self, SCENE_FOLDS)

    async def find(self, colony_id):
        return await Colony.load(self.log, colony_id, self.works)

    get = find

    def workspace(self, name):
        def step(what, act):
            async def call(*arguments):
                if what in self.crash_in:
                    raise Crash
                act(*arguments)

            return call

        return SimpleNamespace(
            take_pack=step("take_pack", lambda *_: self.repositories.add(name)),
            adopt=step("adopt", lambda stage: self.repositories.update({name} if stage in self.repositories else ())),
            history=AsyncMock(return_value=History(commits=[])),
            destroy=step("destroy", lambda: self.repositories.discard(name)),
        )

    async def adopt_spend(self, colony_id, _):
        self.accounts.add(colony_id)

    async def bring(self, file, kind="export"):
        async def upload():
            yield file

        async with opened(upload(), kind, self.folder) as archive:
            return await self.importer.admit(archive, Terms("old", "new", ANA, restored=kind == "backup"))

    async def holdings(self):
        files = {str(path.relative_to(self.folder)) for path in (*self.folder.glob("*"), *self.folder.glob("*/*"))}
        return {*await self.redis.keys(), *self.repositories, *self.accounts, *files} - {"bodies"}


@pytest.fixture
async def rig(redis_url, tmp_path):
    async with connect(redis_url) as redis:
        yield Rig(redis, tmp_path)


WHOLE = {"anthill:colonies", "new", "bodies/new", *(f"anthill:colony:new:{part}" for part in ("events", "snapshot"))}
SPENT = {"turn": None, "caste": None, "model": "m", "spend": {"tokens": 2**70}}
OPENED = {name: LOG[TURN - 1]["payload"][name] for name in ("turn_id", "task_id", "ant_id")}
STEP = OPENED | {"type": "turn.stepped", "step": 1, "lines": [], "commit": "0" * 40, "body": BODY}
MODE = {"type": "mode.chosen", "mode": "agent", "reason": "", "max_total_tokens": 1, "max_rounds": 1}
BAD = {
    "no archive": (b"text", "not a whole export"),
    "cut": (zipped(export())[:-30], "not a whole export"),
    "newer": (zipped({MANIFEST: '{"format": 3}', "other": ""}), "format 3.*Upgrade"),
    "a backup": (zipped(amended(export(), MANIFEST, kind="backup")), "anthill restore"),
    "dots": (zipped(export(), ("colonies/../../x", "")), "does not belong"),
    "absolute": (zipped(export(), ("/stack.json", "")), "does not belong"),
    "link": (zipped(export(), special("stack.json", external_attr=stat.S_IFLNK << 16)), "link or a device"),
    "device": (zipped(export(), special("stack.json", external_attr=stat.S_IFCHR << 16)), "link or a device"),
    "twice": (zipped(export(), (BODIES, "")), "twice"),
    "bzip2": (zipped({}, special(MANIFEST, compress_type=ZIP_BZIP2)), "other than deflate"),
    "huge": (claiming("colonies/old/objects.pack", 2**32 - 2), "3 GiB"),
    "huge log": (claiming(BODIES, 2**30), "512 MiB"),
    "huge record": (claiming(RECORD, 2**27), "64 MiB"),
    "larger than it says": (claiming(EVENTS, 100), "damaged"),
    "altered body": (zipped(export() | {BODIES: '{"a": 1}\n'}), f"names the body {BODY}"),
    "binary body": (zipped(export() | {BODIES: b"\xff\n"}), "UTF-8"),
    "gap": (zipped(export(LOG[:3] + LOG[4:])), "event 4 is missing"),
    "short": (zipped(amended(export(), RECORD, events=41)), "should have 41"),
    "empty": (zipped(export([])), "do not follow"),
    "unknown event": (zipped(with_payload(2, type="colony.flew")), "does not know"),
    "no such task": (zipped(with_payload(TURN, task_id="task-0")), "do not follow"),
    "path for a commit": (zipped(with_payload(TURN, commit="../../other")), "commit id"),
    "path for an id": (zipped(with_payload(TURN, ant_id="../other")), "an id"),
    "unloadable later": (
        zipped(with_payload(40, type="colony.extended", max_rounds=10**9, max_total_tokens=1, max_usd_cents=None)),
        "do not follow",
    ),
    "step of no turn": (zipped(with_last(**STEP | {"turn_id": "turn-0"})), "not opened"),
    "path for a step's body": (zipped(with_last(**STEP | {"body": "../other"})), "names the body"),
    "path for a step's commit": (zipped(with_last(**STEP | {"commit": "../other"})), "commit id"),
    "body that is no step": (zipped(with_last(**STEP)), f"the body {BODY}"),
    "goes on from no turn": (zipped(with_payload(TURN, continues="turn-0")), "not opened"),
    "mode with no budget": (zipped(with_last(**MODE | {"max_total_tokens": -1})), "out of range"),
    "life": (zipped(with_payload(1, scenario="life")), "needs the role admin"),
    "spend": (zipped(amended(export(), RECORD, spend=[SPENT])), "out of range"),
}


@pytest.mark.parametrize("case", BAD)
async def test_a_bad_file_is_refused_and_leaves_nothing(rig, case):
    with pytest.raises(AnthillError, match=BAD[case][1]):
        await rig.bring(BAD[case][0])
    assert await rig.holdings() == set()


async def test_a_log_too_large_for_an_import_is_restored_and_its_export_says_so(rig, monkeypatch):
    colony = await rig.bring(claiming(BODIES, 2**30, kind="backup"), "backup")
    assert colony.state.status == "stopped"

    async def warnings():
        proxy = AsyncMock(**{"breakdown.return_value.colonies": {"new": []}})
        written = b"".join([piece async for piece in await Writer(rig, rig, proxy).export(colony)])
        return json.loads(members_of(written)[MANIFEST])["warnings"]

    assert await warnings() == []
    monkeypatch.setattr(archives, "MAX_LOG_BYTES", 1000)
    assert "A backup has no such limit" in (await warnings())[0]


async def test_a_colony_that_has_lost_a_body_is_not_exported_as_if_it_were_whole(rig):
    colony = await rig.bring(zipped(export()))
    await rig.log.bodies.discard("new", {BODY})
    with pytest.raises(AnthillError, match=f"{BODY}.*lost from ANTHILL_HOME/bodies"):
        await Writer(rig, rig, AsyncMock()).export(colony)


async def test_a_mode_and_its_limits_come_in(rig):
    state = (await rig.bring(zipped(with_last(**MODE)))).state
    assert (state.mode, state.request.max_rounds) == ("agent", 1)


async def test_a_file_cannot_claim_an_owner_a_payer_or_a_toolchain(rig):
    request = LOG[0]["payload"]["request"] | {"toolchain": {"readable": ["/"]}, "webhook_url": "http://hook.example"}
    parent = {"colony_id": "rich", "max_total_tokens": 10**9}
    state = (await rig.bring(zipped(with_payload(1, request=request, owner="bob", parent=parent)))).state
    assert (state.owner, state.parent, state.request.toolchain, state.request.webhook_url) == ("ana", None, None, None)


@pytest.mark.parametrize(("steps", "left"), [(("take_pack", "destroy"), set()), (("adopt",), WHOLE)])
async def test_after_a_crash_an_import_is_whole_or_gone(rig, steps, left):
    rig.crash_in = steps
    with suppress(Crash):
        await rig.bring(zipped(export()))
    assert "anthill:imports" in await rig.holdings()
    rig.crash_in = ()
    await rig.importer.recover()
    assert (await rig.holdings(), rig.repositories, rig.accounts) == (left, left & {"new"}, left & {"new"})


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(length=st.integers(2, len(LOG)), dropped=st.sets(st.integers(3, len(LOG)), max_size=1))
async def test_any_log_comes_in_at_rest_or_not_at_all(rig, length, dropped):
    await rig.redis.flushall()
    await rig.log.bodies.erase("new")
    rig.repositories, rig.accounts = set(), set()
    kept = [event for event in LOG[:length] if event["seq"] not in dropped]
    try:
        colony = await rig.bring(zipped(export([one | {"seq": n, "cause": None} for n, one in enumerate(kept, 1)])))
    except AnthillError:
        assert dropped and await rig.holdings() == set()
    else:
        assert (colony.state.status, colony.state.turns, await rig.holdings()) == ("stopped", {}, WHOLE)
