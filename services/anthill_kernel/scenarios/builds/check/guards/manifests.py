"""Tells a change of a manifest that is part of the program from one that can alter how the check runs or judges."""

import json
import posixpath
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from anthill.contracts.guardians.diffs import FileDiff
from anthill.source.dependencies import DependencyChanges, dependency_changes, locks_of
from anthill.source.manifests import read_manifest

_MANIFEST = re.compile(
    r"(^|/)([^/]*(requirements|constraints)[^/]*\.(txt|in)|requirements/.*\.(txt|in)|setup\.(py|cfg)|pyproject\.toml"
    r"|Pipfile|environment\.ya?ml|[^/]*\.lock|package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml"
    r"|deno\.jsonc?|go\.(mod|sum|work)|Cargo\.toml|Gemfile|[^/]*\.(gemspec|csproj)|composer\.json|pom\.xml"
    r"|build\.(gradle(\.kts)?|sbt)|Package\.swift|pubspec\.yaml|mix\.exs|vcpkg\.json|conanfile\.(txt|py))$"
)
# Runners, linters, type checkers and libraries of assertions, with their plug-ins.
_RUNNER = re.compile(
    r"(?!@types/)(.*[/@_.-])?(pytest|pluggy|nose2?|unittest2|tox|nox|coverage|hypothesis|ruff|flake8|pylint|mypy|pyright"
    r"|jest|vitest|mocha|jasmine|karma|chai|sinon|eslint|biomejs|playwright|cypress|testify|ginkgo|gomega|rstest)([/_.-].*)?"
    r"|black|isort|ty|ava|tap|tape|uvu|c8|nyc|expect|should|typescript|ts-node|tsx|prettier|node|npm|libtest-mimic",
    re.I,
)
_SOURCE = re.compile(r"\b(?:[a-z+]+://[^/\s\"']*|(?:git|github|file|link|portal|patch|npm):(?![\d^~<>=* ])[^\s\"',]+)")


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))


def is_runner(package: str) -> bool:
    return bool(_RUNNER.fullmatch(package))


def steers_check(file: FileDiff) -> bool:
    """Whether a change to a manifest or lock file can alter how the check runs or judges.

    Only what is known to be harmless is not: ordinary dependencies from a registry, and metadata.
    """
    if any(version and version.type != "text" for version in (file.old, file.new)):
        return True
    try:
        if (old_lock := _locked(file.path, file.old_text)) is not None:
            new_lock = _locked(file.path, file.new_text) or set()
            return bool(new_lock - old_lock) or bool(old_lock and not file.new)
        old, new = (read_manifest(file.path, text) for text in (file.old_text, file.new_text))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return True
    runners = any(is_runner(one.name) for one in old.dependencies ^ new.dependencies)
    return runners or old.rest != new.rest or bool(new.elsewhere - old.elsewhere)


def changes_in(diff: Iterable[FileDiff]) -> DependencyChanges:
    return dependency_changes({file.path: (file.old_text, file.new_text) for file in diff})


def unsettled(
    diff: Sequence[FileDiff], paths: Collection[str], installed: Collection[str], written: Collection[str]
) -> list[str]:
    """What a change of dependencies lacks. `paths` are the user's files, and `written` the installer's blobs."""
    changes = changes_in(diff)
    # Cargo keeps no ranges in its lock, which may therefore rightly stay as it is.
    locks = {lock for path in changes.manifests for lock in locks_of(path, paths) if not lock.endswith("Cargo.lock")}
    locks -= {file.path for file in diff if file.new is None or file.new.blob in written}
    compiled = {f"{path.removesuffix('.in')}.txt" for path in changes.manifests if path.endswith(".in")}
    locks |= {path for path in compiled if path in paths}.difference(file.path for file in diff)
    return [
        *(f"{one} was not installed" for one in changes.packages if one not in installed),
        *(f"{lock} was not brought up to date" for lock in sorted(locks)),
    ]


def _locked(path: str, text: str) -> set[str] | None:
    """A lock file's runners with their versions, and the places that it fetches from. None for any other file."""
    match posixpath.basename(path):
        case "uv.lock" | "poetry.lock" | "pdm.lock" | "Cargo.lock":
            entries = [(one.get("name", ""), one) for one in tomllib.loads(text).get("package", [])]
        case "package-lock.json" | "npm-shrinkwrap.json":
            packages = json.loads(text or "{}").get("packages", {})
            entries = [(key.rpartition("node_modules/")[2], one) for key, one in packages.items()]
        case "Pipfile.lock":
            groups = json.loads(text or "{}")
            entries = [entry for group in ("default", "develop") for entry in groups.get(group, {}).items()]
        case "yarn.lock" | "pnpm-lock.yaml" | "go.sum":
            named = re.findall(r"(?m)^ *['\"]?/?(@?[\w./-]+)[@ ](v?[\d^~]\S*)", text)
            fetched = "\n".join(line for line in text.split("\n") if "deprecated:" not in line)
            return {f"{name} {version}" for name, version in named if is_runner(name)} | {*_SOURCE.findall(fetched)}
        case _:
            return None
    return {fact for name, entry in entries for fact in _facts(name, entry)}


def _facts(name: str, entry: dict[str, Any]) -> Iterator[str]:
    if is_runner(name):
        yield f"{name} {entry.get('version')} {entry.get('resolved')}"
    places = [entry.get(key) for key in ("source", "resolved", "git", "path", "file", "sdist", "wheels")]
    for place in map(str, filter(None, places)):
        # The first crate of a project brings cargo's one registry with it.
        if not place.startswith("registry+"):
            yield from _SOURCE.findall(place) or [place]
