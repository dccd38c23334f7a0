"""Installs from conda-forge what Debian has too old or too large: `tools.py PREFIX [PACKAGE...]`.

Only the programs named here are linked into PREFIX/linked, so that their libraries' own programs stay off PATH.
"""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler

NODE, UV = {"nodejs 24.*": "node npm npx corepack"}, {"uv 0.*": "uv uvx"}
GO = {"go-nocgo 1.*": "go gofmt"}
POSTGRESQL = {"postgresql 17.*": "postgres initdb pg_ctl pg_isready psql createdb createuser dropdb pg_dump pg_restore"}


async def install(prefix: Path, packages: list[str]) -> None:
    wanted = NODE | UV | (GO if "go" in packages else {})
    if not any(name.startswith("postgresql") for name in packages):  # Debian's extensions need Debian's server
        wanted |= POSTGRESQL
    with TemporaryDirectory() as folder:
        gateway, system = rattler.Gateway(cache_dir=Path(folder)), rattler.VirtualPackage.detect()
        solved = await rattler.solve(["conda-forge"], list(wanted), gateway, virtual_packages=system)
        await rattler.install(solved, prefix, cache_dir=Path(folder), show_progress=False)
    link(prefix, " ".join(wanted.values()).split())


def link(prefix: Path, programs: list[str]) -> None:
    (prefix / "linked").mkdir()
    for program in programs:
        (prefix / "linked" / program).symlink_to((prefix / "bin" / program).resolve(strict=True))
    if "go" in programs:  # this build has cgo off, and names a compiler that is not here
        with (prefix / "go/go.env").open("a") as settings:
            settings.write("CGO_ENABLED=1\nCC=gcc\nCXX=g++\n")


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), sys.argv[2:]))
