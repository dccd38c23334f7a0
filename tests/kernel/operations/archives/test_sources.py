"""What a tar archive, a git bundle or a pack may hold. Each bomb here is a few kilobytes."""

import gzip
import hashlib
import io
import struct
import tarfile
import zlib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.workspaces import History
from anthill_guardians import intake, packs, tars
from anthill_guardians.repository import Repository
from tests.harness.stack import git, repository

COMMIT, TREE, BLOB, DELTA = 1, 2, 3, 7


def member(name, content=b"", **fields):
    header = tarfile.TarInfo(name)
    for field, value in ({"size": len(content)} | fields).items():
        setattr(header, field, value)
    return header.tobuf() + content + bytes(-len(content) % 512)


def link(name, target, kind=tarfile.SYMTYPE):
    return member(name, type=kind, linkname=target)


def tar(*members):
    return gzip.compress(b"".join(members) + bytes(1024), mtime=0)


def number(value):
    return bytes([value & 127 | 128]) + number(value >> 7) if value > 127 else bytes([value])


def packed(kind, data, size=None, base=b""):
    size = len(data) if size is None else size
    return bytes([128 | kind << 4 | size & 15]) + number(size >> 4) + base + zlib.compress(data)


def pack(*objects, count=None):
    content = b"PACK" + struct.pack(">II", 2, count or len(objects)) + b"".join(objects)
    return content + hashlib.sha1(content).digest()


class Objects(list):
    """Git objects that git itself would not make."""

    def add(self, kind, data):
        self.append(packed(kind, data))
        word = {COMMIT: b"commit", TREE: b"tree", BLOB: b"blob"}[kind]
        return hashlib.sha1(b"%s %d\0%s" % (word, len(data), data)).digest()

    def tree(self, *entries):
        return self.add(TREE, b"".join(f"{mode} {name}\0".encode() + target for mode, name, target in entries))

    def commit(self, tree):
        who = "A <a@localhost> 1 +0000"
        return self.add(COMMIT, f"tree {tree.hex()}\nauthor {who}\ncommitter {who}\n\nx\n".encode()).hex()


def naming(*names):
    objects = Objects()
    blob = objects.add(BLOB, b"x")
    return objects, objects.commit(objects.tree(*((100644, name, blob) for name in names)))


def doubling(content, name, depth):
    objects = Objects()
    tree = objects.tree((100644, name, objects.add(BLOB, content)))
    for _ in range(depth):
        tree = objects.tree((40000, f"{name}a", tree), (40000, f"{name}b", tree))
    return objects, objects.commit(tree)


def growing(size, times):
    objects, commit = naming("a")
    base = objects.add(BLOB, bytes(16))
    return [*objects, *[packed(DELTA, number(16) + number(size) + b"\x90\x10", base=base)] * times], commit


async def upload(content):
    yield content


def files_under(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
async def bare(tmp_path):
    await (bare := Repository(tmp_path / "bare.git")).create()
    return bare


SPARSE = {"GNU.sparse.map": "0,1", "GNU.sparse.realsize": str(2**40)}
BAD_TARS = {
    "dots": (tar(member("a/../b")), "outside"),
    "absolute": (tar(member("/etc/x")), "outside"),
    "folder outside": (tar(member("../x", type=tarfile.DIRTYPE)), "outside"),
    "link up": (tar(link("a/b", "../../x")), "may lead outside"),
    "link absolute": (tar(link("a", "/etc")), "may lead outside"),
    "link through a link": (tar(link("here", "."), link("up", "here/..")), "may lead outside"),
    "under a link": (tar(link("a", "b"), member("a/c")), "both a folder"),
    "hard link up": (tar(link("a", "../x", tarfile.LNKTYPE)), "outside"),
    "hard link to nothing": (tar(link("a", "b", tarfile.LNKTYPE)), "hard link"),
    "hard link to a link": (tar(link("a/b", "../c"), link("d", "a/b", tarfile.LNKTYPE)), "hard link"),
    "hard links": (
        tar(member("a", bytes(2**20)), *(link(f"{n}", "a", tarfile.LNKTYPE) for n in range(512))),
        "512 MiB",
    ),
    "device": (tar(member("a", type=tarfile.CHRTYPE)), "device"),
    "pipe": (tar(member("a", type=tarfile.FIFOTYPE)), "pipe"),
    "twice": (tar(member("a"), member("./a")), "twice"),
    "huge": (tar(member("a", size=2**30)), "512 MiB"),
    "huge and skipped": (tar(member(".git/a", size=2**30)), "512 MiB"),
    "sparse": (tar(member("a", b"x", pax_headers=SPARSE)), "sparse"),
    "huge header": (tar(member("a", type=tarfile.XHDTYPE, size=2**32)), "64 KiB"),
    "huge name": (tar(member("a", type=tarfile.GNUTYPE_LONGNAME, size=2**32)), "64 KiB"),
    "many folders": (tar(*(member(f"{n}/" + "a/" * 500 + "b") for n in range(201))), "100,000 files"),
    "cut in a file": (member("a", bytes(2000))[:1500], "complete"),
    "cut after a file": (member("a", b"x"), "complete"),
}
BAD_COMMITS = {
    "dots": (naming(".."), "outside"),
    "git": (naming(".GIT"), "outside"),
    "absolute": (naming("/etc"), "outside"),
    "under a file": (naming("a", "a/b"), "outside"),
    "twice": (naming("a", "a"), "twice"),
    "one blob many times": (doubling(bytes(2**20), "n", 10), "512 MiB"),
    "trees that name each other": (doubling(b"", "n" * 200, 40), "100,000 files"),
    "one delta": (growing(2**40, 1), "512 MiB for one"),
    "many deltas": (growing(2**29, 4), "2 GiB in all"),
    "a size that lies": (([packed(BLOB, bytes(2**20), size=1)], "0" * 40), "damaged"),
}


@pytest.mark.parametrize("case", BAD_TARS)
async def test_a_bad_tar_is_refused_and_leaves_nothing(bare, case):
    (content, cause), before = BAD_TARS[case], files_under(bare.folder)
    with pytest.raises(AnthillError, match=cause):
        await intake.import_source(bare, upload(content))
    assert files_under(bare.folder) == before


@pytest.mark.parametrize("case", BAD_COMMITS)
async def test_a_bad_bundle_is_refused_and_leaves_nothing(bare, case):
    ((objects, commit), cause), before = BAD_COMMITS[case], files_under(bare.folder)
    with pytest.raises(AnthillError, match=cause):
        await intake.import_source(bare, upload(f"# v2 git bundle\n{commit} HEAD\n\n".encode() + pack(*objects)))
    assert files_under(bare.folder) == before


@pytest.mark.parametrize("case", ["dots", "one delta"])
async def test_an_exports_commits_meet_the_same_limits(bare, case):
    (objects, commit), cause = BAD_COMMITS[case]
    with pytest.raises(AnthillError, match=cause):
        await intake.take_pack(bare, upload(pack(*objects)))
        await intake.take_history(bare, History(commits=[commit]))


def test_too_many_objects_are_refused_before_any_is_read():
    with pytest.raises(AnthillError, match="1,000,000 objects"):
        packs.measure(io.BytesIO(pack(packed(BLOB, b""), count=1_000_001)))


async def test_a_tar_keeps_its_modes_and_the_links_that_stay_inside(bare):
    long = "é" * 100
    content = tar(
        member("./", type=tarfile.DIRTYPE),
        member(f"./{long}/run", b"go\r\n", mode=0o755),
        link("again", f"./{long}/run", tarfile.LNKTYPE),
        link("docs/run", f"../{long}/run"),
        member(".git/config", b"x" * 600),
    )
    entries = await bare.entries(await intake.import_source(bare, upload(content)))
    assert {path: entry.mode for path, entry in entries.items()} == {
        f"{long}/run": "100755",
        "again": "100755",
        "docs/run": "120000",
    }
    assert await bare.read([entries["again"].blob], 10) == {entries["again"].blob: b"go\r\n"}
    assert await bare.entries(await intake.import_source(bare, upload(tar()))) == {}


async def test_a_bundle_with_history_and_deltas_is_taken(bare, tmp_path):
    text = "".join(f"line {n}\n" for n in range(500))
    repo = repository(tmp_path / "repo", {"a.txt": text})
    (repo / "a.txt").write_text(f"{text}more\n")
    git(repo, "commit", "-qam", "More")
    git(repo, "bundle", "create", "-q", "../sent", "HEAD")
    base = await intake.import_source(bare, upload((tmp_path / "sent").read_bytes()))
    assert base == git(repo, "rev-parse", "HEAD").strip() and list(await bare.entries(base)) == ["a.txt"]


@given(st.data())
def test_damage_anywhere_is_a_refusal_and_never_a_crash(data):
    def read_tar(file):
        for _, _, content in tars.files_in(file):
            assert isinstance(content, bytes) or len(b"".join(content[1])) == content[0]

    plain = member("é" * 80, b"text") + link("b", "c") + bytes(1024)
    read, whole = data.draw(
        st.sampled_from([(read_tar, plain), (read_tar, tar(plain)), (packs.measure, pack(*growing(16, 2)[0]))])
    )
    at = data.draw(st.integers(0, len(whole)))
    with suppress(AnthillError):
        read(io.BytesIO(whole[:at] + data.draw(st.binary(max_size=4)) + whole[at + data.draw(st.integers(0, 4)) :]))
