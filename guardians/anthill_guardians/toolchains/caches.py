"""Compilers' caches. Each tree gets a copy of what the check built on the user's own commit.

Nothing that an ant's code or command built is ever kept, so no candidate can plant anything for another.
"""

import asyncio
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from anthill.contracts.guardians.installed import entries_of, exists, table_in
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.sandbox.isolation import Job
from anthill_guardians.sandbox.sandbox import Sandbox, make_job_folders, remove
from anthill_guardians.toolchains.places import make_way

GO_CACHE = "home/.cache/go-build"
_CARGO_UNIT = re.compile(r".*-([0-9a-f]{16})(\..*)?")
_CARGO_FOLDERS = (".fingerprint", "build", "deps")
_ONE_GO_TEST = """echo 'package a; import "testing"; func TestA(*testing.T) {}' >a_test.go && go test a_test.go"""
_WARM_SECONDS = 300


def restore_caches(kept: Path, root: Path) -> None:
    for cache in entries_of(kept):
        place = root / unquote(cache.name)
        is_wanted = place == root / GO_CACHE or exists(place.with_name("Cargo.toml"))
        if is_wanted and make_way(place, root):
            shutil.copytree(cache, place, symlinks=True)  # with their times, which cargo compares


def save_caches(root: Path, kept: Path) -> None:
    """In Compose the two are on different volumes, so the caches are moved beside their target and then renamed."""
    if kept.exists():
        return
    with suppress(OSError), tempfile.TemporaryDirectory(dir=kept.parent) as beside:  # another tree may be first
        (new := Path(beside, "caches")).mkdir()
        parts = {root / GO_CACHE: [root / GO_CACHE]} | {path: _dependencies(path) for path in _cargo_targets(root)}
        for cache, paths in parts.items():
            for path in paths:
                if path.exists() and path.resolve() == root.resolve() / path.relative_to(root):
                    place = new / quote(str(cache.relative_to(root)), safe="") / path.relative_to(cache)
                    place.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(path, place)
        if entries_of(new):
            new.rename(kept)


async def warm_go(sandbox: Sandbox, tools: Toolchain, used: Path, kept: Path) -> None:
    """For a project that had no Go until the job in `used`: Go takes half a minute to compile its standard library."""
    if exists(used / GO_CACHE) and not exists(kept):
        root = Path(tempfile.mkdtemp(dir=sandbox.scratch))  # the caller holds a slot already
        try:
            make_job_folders(root)
            await sandbox.run(Job(_ONE_GO_TEST, root, _WARM_SECONDS, tools.variables, tools.readable))
            await asyncio.to_thread(save_caches, root, kept)
        finally:
            await asyncio.shield(remove(root))


def _cargo_targets(root: Path) -> Iterator[Path]:
    for depth in range(3):
        yield from (lock.with_name("target") for lock in root.glob(f"tree/{'*/' * depth}Cargo.lock"))


def _dependencies(target: Path) -> list[Path]:
    """What cargo built from packages outside the project. It judges the project's own by times, which may mislead."""
    listed = table_in(target.with_name("Cargo.lock")).get("package")
    packages = [package for package in listed if isinstance(package, dict)] if isinstance(listed, list) else []
    own = {str(package.get("name")) for package in packages if "source" not in package}
    outside = {str(package.get("name")) for package in packages} - own
    found = []
    for profile in (path.parent for path in (*target.glob("*/.fingerprint"), *target.glob("*/*/.fingerprint"))):
        units = [entry.name.rpartition("-") for entry in entries_of(profile / ".fingerprint")]
        digests = {digest for name, _, digest in units if name in outside}
        entries = (entry for name in _CARGO_FOLDERS for entry in entries_of(profile / name))
        found += [
            Path(entry) for entry in entries if (unit := _CARGO_UNIT.fullmatch(entry.name)) and unit[1] in digests
        ]
    return [*found, target / "CACHEDIR.TAG"] if found else []
