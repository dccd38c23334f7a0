"""How each kind of lock file is brought up to date with changed manifests."""

import json
import posixpath
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress

from anthill.base.errors import Refusal
from anthill.contracts.guardians.downloads import URL_WITH_PASSWORD
from anthill.source.dependencies import DependencyChanges, is_plain_change, lists_dependencies, locks_of
from anthill_guardians.dependencies import registries
from anthill_guardians.dependencies.installers import NPM, NPM_VARIABLES, Script

_NPM_LOCK = f"{NPM} --package-lock-only"
_THIS_PNPM = "--config.manage-package-manager-versions=false"
_COMMANDS = {
    "package-lock.json": ("package.json", _NPM_LOCK),
    "npm-shrinkwrap.json": ("package.json", _NPM_LOCK),
    "pnpm-lock.yaml": ("package.json", f"pnpm install --lockfile-only --ignore-scripts --ignore-pnpmfile {_THIS_PNPM}"),
    "uv.lock": ("pyproject.toml", "uv lock -q --no-build --no-build-isolation --no-python-downloads"),
}
_DYNAMIC_VERSION = re.compile(r"""(?m)^dynamic *= *\[\s*["']version["'],?\s*]""")
_STAND_IN = 'version = "0.0.0.0.0.1"\n'
"""For a version that only a build could tell. uv leaves such a version out of its lock."""
_HOST = re.compile(r"\w://([^/\s\"']*)")


def lock_script(lock: str, users: Mapping[str, str], ants: Mapping[str, str], setup: str) -> Script:
    """It needs the network, so it starts from the user's lock, and takes a manifest only if its change is plain."""
    folder, name = posixpath.split(lock)
    if name not in _COMMANDS:
        raise Refusal("its tool may run a package's code with the network")
    manifest, command = _COMMANDS[name]
    files = {path: text for path, text in users.items() if posixpath.basename(path) == manifest or path == lock}
    for path in {*users, *ants}:
        if posixpath.basename(path) == manifest and lists_dependencies(path):
            if not is_plain_change(path, users.get(path, ""), ants.get(path, "")):
                files[path] = _with_dependencies_of(path, users.get(path, ""), ants.get(path, ""))
            elif path in ants:
                files[path] = ants[path]
    if name == "uv.lock":
        files = {
            path: text if path == lock else _not_to_be_built(path, users.get(path, ""), text)
            for path, text in files.items()
        }
    if (workspace := posixpath.join(folder, "pnpm-workspace.yaml")) in users:
        files[workspace] = users[workspace]
    files[posixpath.join(folder, ".npmrc")] = registries.npmrc(folder, users)
    variables = NPM_VARIABLES | registries.npm_variables(setup) | {"pnpm_config_pm_on_fail": "ignore"}
    return Script(f"cd {shlex.quote(f'./{folder}')} && {command}", variables, files)


def _with_dependencies_of(path: str, users: str, ants: str) -> str:
    """The user's package.json with the ant's lists, since a new script is common and no concern of a lock's."""
    if path.endswith(".json") and users and ants:
        try:
            lists = {key: value for key, value in json.loads(ants).items() if key.lower().endswith("dependencies")}
            kept = {key: value for key, value in json.loads(users).items() if not key.lower().endswith("dependencies")}
        except (ValueError, AttributeError):
            raise Refusal(f"{path} cannot be parsed") from None
        if is_plain_change(path, users, text := json.dumps(kept | lists)):
            return text
    raise Refusal(f"{path} changes more than dependencies and metadata")


def _not_to_be_built(path: str, users: str, text: str) -> str:
    """uv may build a project whose metadata it cannot read, so no setting of an ant's may steer a build."""
    with suppress(ValueError, AttributeError):
        if text == users or _build_settings(text) == _build_settings(users):
            return _DYNAMIC_VERSION.sub(_STAND_IN.strip(), text)
    raise Refusal(f"{path} changes how the package is built")


def _build_settings(text: str) -> list[object]:
    data = tomllib.loads(text.removeprefix("\ufeff"))
    tools = {name: table for name, table in data.get("tool", {}).items() if name != "uv"}
    return [tools, data.get("build-system"), data.get("project", {}).get("dynamic")]


def checked_lock(old: str, new: str) -> str:
    """A mirror's address, or a password, must not get into the project."""
    if not new:
        raise Refusal("its tool did not write it")
    hosts = [set(_HOST.findall(_addresses(one))) for one in (old, new)]
    if (hosts[0] and hosts[1] - hosts[0]) or (URL_WITH_PASSWORD.search(new) and not URL_WITH_PASSWORD.search(old)):
        raise Refusal("it would name another registry than it does now")
    return new.replace(_STAND_IN, "")


def _addresses(lock: str) -> str:
    return "\n".join(re.findall(r"""(?:"resolved":|registry =|tarball:) *(\S+)""", lock))


def kept_locks(changes: DependencyChanges, users: Mapping[str, str]) -> list[str]:
    """Cargo's is left to `offline_commands`."""
    found = {lock for path in changes.manifests for lock in locks_of(path, users)}
    return sorted(lock for lock in found if not lock.endswith("Cargo.lock"))


def offline_commands(changes: DependencyChanges, users: Mapping[str, str]) -> Iterator[str]:
    """Go and cargo can lock from what is installed, so these run in the ant's own tree, like its own commands."""
    for (registry, folder), added in sorted(changes.added.items()):
        if registry == "go":
            modules = shlex.join(sorted(map(str, added)))
            yield f"cd {shlex.quote(f'./{folder}')} && GOFLAGS=-mod=mod GOPROXY=off GOSUMDB=off go get -- {modules}"
    for lock in sorted({lock for path in changes.manifests for lock in locks_of(path, users)}):
        if lock.endswith("Cargo.lock"):
            yield f"cd {shlex.quote(f'./{posixpath.dirname(lock)}')} && cargo update -q --workspace --offline"
