"""Finds the packages that Go, cargo, corepack, Maven and Gradle have downloaded.

The same folders hold credentials, so only the parts that hold packages are exposed.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from anthill.contracts.guardians.installed import exists, lines_of, table_in, text_of
from anthill.contracts.guardians.managers import Shell

URL_WITH_PASSWORD = re.compile(r"://[^/\s]*@")
CARGO_STORES = ("registry", "git", "bin")
STORES = {
    "GOMODCACHE": ("",),
    "RUSTUP_HOME": ("",),
    "COREPACK_HOME": ("",),
    "CARGO_HOME": CARGO_STORES,
    "MAVEN_REPOSITORY": ("",),
    "MAVEN_USER_HOME": ("wrapper",),
    "GRADLE_USER_HOME": ("caches/modules-2", "wrapper/dists", "jdks"),
}
"""The variable that names each tool's folder, and the parts of it that commands may read."""
_GIT_SETTINGS = Path("/etc/gitconfig")
_MAY_BE_SECRET = re.compile("(?i)pass(w|phrase)|token|secret|header|credential|insteadof|@")
_CARGO_SETTINGS = re.compile(
    r"(source|patch|alias|profile|unstable|resolver)\..*|registries\.[^.]+\.(index|protocol)"
    r"|(build|target\..*)\.(rustflags|rustdocflags|linker|target|jobs|incremental)"
)


def go_settings(shell: Shell) -> dict[str, str]:
    """What `go env -w` wrote."""
    pairs = (line.partition("=") for line in lines_of(shell.folder("GOENV", shell.config / "go/env")))
    return {name: value for name, _, value in pairs if re.fullmatch(r"C?GO\w+", name)}


def find_stores(shell: Shell) -> dict[str, str]:
    """The tools look under HOME, and commands get another."""
    maven = shell.folder("MAVEN_USER_HOME", ".m2")
    moved = re.search(r"<localRepository>\s*([^<]*[^<\s])", _without_comments(maven / "settings.xml"))
    usual = {
        "GOMODCACHE": shell.path(shell.variables.get("GOPATH", "").partition(":")[0] or "go") / "pkg/mod",
        "RUSTUP_HOME": ".rustup",
        "COREPACK_HOME": shell.cache / "node/corepack",
        "CARGO_HOME": ".cargo",
        "MAVEN_REPOSITORY": moved[1].replace("${user.home}", "~") if moved else maven / "repository",
        "MAVEN_USER_HOME": maven,
        "GRADLE_USER_HOME": ".gradle",
    }
    return {name: str(folder) for name in STORES if exists(folder := shell.folder(name, usual[name]))}


def readable_parts(stores: dict[str, str]) -> Iterator[Path]:
    yield from (Path(folder, part) for name, folder in stores.items() for part in STORES[name])
    if "CARGO_HOME" in stores:
        settings = _cargo_settings(Path(stores["CARGO_HOME"]))
        yield from (Path(value) for key, value in settings.items() if _is_cargo_folder(key, value))
        # Cargo's libgit2 opens no checkout if this file exists and cannot be read.
        if not _MAY_BE_SECRET.search(text_of(_GIT_SETTINGS)):
            yield _GIT_SETTINGS


def maven_settings(installation: Path) -> Iterator[Path]:
    """Maven does not start without its installation's own settings."""
    for folder in (installation / "conf", (installation / "conf").resolve()):
        yield from (folder / name for name in ("logging", "m2.conf", "toolchains.xml"))
        if not _MAY_BE_SECRET.search(_without_comments(folder / "settings.xml")):
            yield folder / "settings.xml"


def cargo_config(cargo_home: Path) -> str:
    """The part of the user's config.toml that a build needs, without tokens, variables or folders to write."""
    written = (
        (".".join(map(_toml, key)), _toml(value))
        for key, value in _cargo_settings(cargo_home).items()
        if not isinstance(value, list) or not any(isinstance(item, dict) for item in value)
    )
    return "".join(f"{key} = {value}\n" for key, value in written)


def _cargo_settings(cargo_home: Path) -> dict[tuple[str, ...], Any]:
    table = table_in(cargo_home / "config") or table_in(cargo_home / "config.toml")
    return {
        key: str(cargo_home.parent / value) if _is_cargo_folder(key, value) else value
        for key, value in _leaves(table, ())
        if _CARGO_SETTINGS.fullmatch(".".join(key))
        and not URL_WITH_PASSWORD.search(f"{key}{value}".replace("//git@", ""))
    }


def _is_cargo_folder(key: tuple[str, ...], value: object) -> bool:
    return key[0] in ("source", "patch") and key[-1] in ("directory", "local-registry", "path") and type(value) is str


def _leaves(table: dict[str, Any], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, value in table.items():
        yield from _leaves(value, (*above, name)) if isinstance(value, dict) else [((*above, name), value)]


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def _without_comments(xml: Path) -> str:
    return re.sub(r"(?s)<!--.*?-->", "", text_of(xml))
