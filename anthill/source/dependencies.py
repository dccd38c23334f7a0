"""What a change to a project's manifests asks to have installed, and which lock files must follow it."""

import posixpath
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from anthill.source.manifests import Dependency, Manifest, Registry, UnreadableManifestError, is_readable, read_manifest

_NOT_THE_PROJECTS = re.compile(
    r"(^|/)(node_modules|vendor|third[-_]party|_*fixtures?_*|testdata|templates?|examples?|samples?)/"
)
_LOCKS = {
    "pyproject.toml": ("uv.lock", "poetry.lock", "pdm.lock"),
    "Pipfile": ("Pipfile.lock",),
    "package.json": ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"),
    "Cargo.toml": ("Cargo.lock",),
}

Place = tuple[Registry, str]
"""A registry, and the folder whose packages come from it. Python's and cargo's serve the whole project."""


@dataclass
class DependencyChanges:
    added: dict[Place, set[Dependency]] = field(default_factory=dict)
    """With those whose range of versions changed."""
    removed: set[str] = field(default_factory=set)
    manifests: list[str] = field(default_factory=list)
    """Those whose dependencies differ."""
    problems: list[str] = field(default_factory=list)
    """Why any part cannot be installed."""

    @property
    def packages(self) -> list[str]:
        return sorted({str(one) for added in self.added.values() for one in added})


def is_a_sample(path: str) -> bool:
    return bool(_NOT_THE_PROJECTS.search(path))


def lists_dependencies(path: str) -> bool:
    return is_readable(path) and not is_a_sample(path) and "constraints" not in posixpath.basename(path)


def dependency_changes(texts: Mapping[str, tuple[str, str]]) -> DependencyChanges:
    """`texts` has the old and the new text of each path. A dependency that only moved is no change."""
    found, had, has = DependencyChanges(), set[tuple[Place, Dependency]](), set[tuple[Place, Dependency]]()
    for path in filter(lists_dependencies, sorted(texts)):
        old = manifest_or_empty(path, texts[path][0])
        try:
            new = read_manifest(path, texts[path][1])
        except UnreadableManifestError as error:
            found.problems.append(f"{error}.")
            continue
        had |= {(_place(path, one), one) for one in old.dependencies}
        has |= {(_place(path, one), one) for one in new.dependencies}
        found.manifests += [path] * (old.dependencies != new.dependencies)
        found.problems += [
            f"{path}: `{line[:200]}` is left out, since only names and versions from the registry are installed."
            for line in sorted(new.elsewhere - old.elsewhere)
        ]
    for place, one in has - had:
        found.added.setdefault(place, set()).add(one)
    found.removed = {one.name for _, one in had} - {one.name for _, one in has}
    return found


def locks_of(manifest: str, paths: Collection[str]) -> list[str]:
    """The lock files beside a manifest, or else those of the nearest workspace above it."""
    folder, name = posixpath.split(manifest)
    found = [path for lock in _LOCKS.get(name, ()) if (path := posixpath.join(folder, lock)) in paths]
    return found if found or not folder else locks_of(posixpath.join(posixpath.dirname(folder), name), paths)


def manifest_or_empty(path: str, text: str) -> Manifest:
    with suppress(UnreadableManifestError):
        return read_manifest(path, text)
    return Manifest()


def is_plain_change(path: str, old: str, new: str) -> bool:
    """Whether only a registry's packages and metadata differ."""
    with suppress(UnreadableManifestError):
        before, after = read_manifest(path, old), read_manifest(path, new)
        return before.rest == after.rest and after.elsewhere <= before.elsewhere
    return False


def _place(path: str, dependency: Dependency) -> Place:
    return dependency.registry, posixpath.dirname(path) * (dependency.registry in ("npm", "go"))
