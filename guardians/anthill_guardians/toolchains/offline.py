"""Tells package managers to use what is installed, since a job has no network and cannot write their stores."""

import hashlib
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

from anthill.contracts.guardians.downloads import CARGO_STORES, cargo_config
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.toolchains.places import make_way, write_new

_OFFLINE = {
    "UV_NO_SYNC": "1",  # in a new folder, `uv run` would build the project again
    "UV_OFFLINE": "1",
    "CARGO_NET_OFFLINE": "true",
    "COREPACK_ENABLE_NETWORK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "npm_config_update_notifier": "false",
    "npm_config_fetch_retries": "0",
    "pnpm_config_pm_on_fail": "ignore",
    "pnpm_config_verify_deps_before_run": "false",
}


def offline_settings(root: Path, variables: dict[str, str]) -> dict[str, str]:
    """Writes the settings that are files into the job's home, and returns those that are variables."""
    home, settings = root / "home", dict(_OFFLINE)
    write_new(home / ".config/pnpm/rc", "manage-package-manager-versions=false\n", root)  # it would download one
    if repository := variables.get("MAVEN_REPOSITORY"):
        # Maven takes an artefact only from the mirror that it came from, unless it finds no record of that.
        options = [f"-Dmaven.repo.local={repository}", "-Daether.enhancedLocalRepository.trackingFilename=none"]
        write_new(home / ".m2/settings.xml", "<settings><offline>true</offline></settings>\n", root)
        write_new(home / ".mavenrc", f'set -- "$@" -s "$HOME/.m2/settings.xml" {shlex.join(options)}\n', root)
    if theirs := variables.get("GRADLE_USER_HOME"):
        _furnish_gradle(Path(theirs), home / ".gradle", root)
        settings |= {"GRADLE_USER_HOME": str(home / ".gradle"), "GRADLE_RO_DEP_CACHE": f"{theirs}/caches"}
    return settings


def _furnish_gradle(theirs: Path, own: Path, root: Path) -> None:
    write_new(own / "init.d/offline.gradle", "gradle.startParameter.offline = true\n", root)
    # The wrapper writes a lock file beside its distribution.
    for unpacked in (*theirs.glob("wrapper/dists/*/*/*"), *theirs.glob("jdks/*")):
        if unpacked.suffix not in (".lck", ".lock") and make_way(place := own / unpacked.relative_to(theirs), root):
            place.symlink_to(unpacked)


def with_cargo_home(tools: Toolchain, folder: Path) -> Toolchain:
    """Gives cargo a home with the user's packages and settings, and without their credentials.

    It lies in `folder` and not in each job's, since cargo compiles a package again when its path changes.
    """
    if not (theirs := tools.variables.get("CARGO_HOME")):
        return tools
    config = cargo_config(Path(theirs))
    home = folder / f"cargo-{hashlib.sha256(ascii([theirs, config]).encode()).hexdigest()[:24]}"
    if not home.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as beside:
            write_new(Path(beside, "home/config.toml"), config, folder)
            for name in CARGO_STORES:
                Path(beside, "home", name).symlink_to(Path(theirs, name))
            with suppress(OSError):  # another colony was first
                Path(beside, "home").rename(home)
    changed = {"variables": tools.variables | {"CARGO_HOME": str(home)}, "readable": [*tools.readable, str(home)]}
    return tools.model_copy(update=changed)
