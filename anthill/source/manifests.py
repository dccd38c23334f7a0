"""Reads a manifest as two parts: the packages that it takes from a registry, and all else but plain metadata."""

import ast
import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

Registry = Literal["python", "npm", "go", "cargo"]
MAX_MANIFEST_CHARACTERS = 2**20
_REQUIREMENTS = re.compile(r"(^|/)([^/]*(requirements|constraints)[^/]*|requirements/.*)\.(txt|in)$")
_METADATA = [
    "version",
    "description",
    "readme",
    "license",
    "license-file",
    "license-files",
    "authors",
    "author",
    "maintainers",
    "maintainer",
    "contributors",
    "keywords",
    "classifiers",
    "categories",
    "urls",
    "url",
    "homepage",
    "repository",
    "documentation",
    "bugs",
    "funding",
    "dynamic",
    "author_email",
    "maintainer_email",
    "long_description",
    "long_description_content_type",
    "project_urls",
    "license_files",
]
_SETUPTOOLS = ["name", "python_requires", "packages", "py_modules", "package_data", "include_package_data", "zip_safe"]
_PACKAGING_TOOLS = ["setuptools", "setuptools_scm", "flit", "towncrier", "bumpversion", "commitizen", "cibuildwheel"]
_NPM_PROGRAM = [
    "private",
    "main",
    "module",
    "types",
    "typings",
    "bin",
    "files",
    "exports",
    "engines",
    "sideEffects",
    "man",
    "publishConfig",
]
# No part may look like an option, a path, an archive or an address to an installer.
_NPM_NAME = re.compile(r"(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)", re.ASCII | re.I)
_RANGE = re.compile(r"(?![.-])[\w^~<>=!*+.,| -]*(?<!\.tgz)(?<!\.tar)(?<!\.tar\.gz)", re.ASCII | re.I)
_PYTHON_ARCHIVE = re.compile(r"\.(whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma|zst)$", re.I)
_CRATE = re.compile(r"[a-z][\w-]*", re.ASCII | re.I)
_GO_MODULE = re.compile(r"([a-z0-9][a-z0-9.-]*\.[a-z]+(?:/\w[\w.~-]*)*) +(v\d[\w.+-]*)( ?// indirect)?", re.ASCII)
_GO_REMARK = re.compile(r"//(?! indirect\s*$).*")


@dataclass(frozen=True, order=True)
class Dependency:
    registry: Registry
    name: str
    wanted: str = ""
    """What follows the name: a range of versions, and in Python extras and markers too."""
    features: tuple[str, ...] = ()
    """A crate's."""

    def __str__(self) -> str:
        return f"{self.name}{'@' * bool(self.wanted and self.registry != 'python')}{self.wanted}"


@dataclass
class Manifest:
    name: str = ""
    """That of the project's own package."""
    dependencies: set[Dependency] = field(default_factory=set)
    elsewhere: set[str] = field(default_factory=set)
    """Dependencies by path, URL or git, and an installer's options."""
    indirect: set[Dependency] = field(default_factory=set)
    """What a build of the package needs, and what Go lists for its dependencies' sake."""
    rest: Any = None
    """Equal in two versions that differ only in dependencies and metadata."""


class UnreadableManifestError(ValueError):
    pass


def is_readable(path: str) -> bool:
    return _reader(path) is not None


def read_manifest(path: str, text: str) -> Manifest:
    """An empty text stands for a missing file. A kind of file that is not readable is all `rest`."""
    found, reader = Manifest(), _reader(path)
    if len(text) > MAX_MANIFEST_CHARACTERS:
        raise UnreadableManifestError(f"{path} has over {MAX_MANIFEST_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        found.rest = _pruned(reader(text, found) if reader and text.strip() else text.strip())
    except (ValueError, SyntaxError, configparser.Error, RecursionError) as error:
        raise UnreadableManifestError(f"{path} cannot be parsed: {error}") from error
    except (AttributeError, TypeError) as error:
        raise UnreadableManifestError(f"{path} has a value of the wrong type") from error
    return found


def _reader(path: str) -> Callable[[str, Manifest], object] | None:
    return _requirements if _REQUIREMENTS.search(path) else _READERS.get(posixpath.basename(path))


def _requirements(text: str, found: Manifest) -> None:
    for line in text.replace("\\\n", " ").split("\n"):
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip()
        if line and not re.fullmatch(r"-[rc] *[\w./-]+", line):  # a list that it includes is a manifest itself
            _python(found, [line])


def _python(found: Manifest, lines: Any) -> None:
    for line in [lines] if isinstance(lines, str) else lines:
        if isinstance(line, dict) and line.keys() == {"include-group"}:
            continue
        try:
            parsed = Requirement(line)
        except InvalidRequirement:
            parsed = None
        if (
            not parsed
            or parsed.url
            or _PYTHON_ARCHIVE.search(parsed.name)
            or not _RANGE.fullmatch(str(parsed.specifier))
        ):
            found.elsewhere.add(line)
        else:
            wanted = str(parsed).removeprefix(parsed.name)
            found.dependencies.add(Dependency("python", canonicalize_name(parsed.name), wanted))


def _python_table(found: Manifest, table: Any) -> None:
    """Poetry's and Pipenv's."""
    for name, value in table.items():
        entry = value if isinstance(value, dict) else {"version": value}
        if entry.keys() - {"version", "extras", "optional", "python", "markers"} or isinstance(value, list):
            found.elsewhere.add(f"{name} = {value}")
        elif name != "python":
            extras = f"[{','.join(entry['extras'])}]" if entry.get("extras") else ""
            ranges = ",".join(filter(None, map(_pep_440, entry.get("version", "").split(","))))
            _python(found, [f"{name}{extras}{ranges}"])


def _pep_440(wanted: str) -> str:
    wanted = wanted.strip()
    if caret := re.fullmatch(r"([\^~]) *(\d+(?:\.\d+)*)(\S*)", wanted):
        parts = [int(part) for part in caret[2].split(".")]
        first = next((index for index, part in enumerate(parts) if part), len(parts) - 1)
        at = first if caret[1] == "^" else min(1, len(parts) - 1)
        return f">={caret[2]}{caret[3]},<{'.'.join(map(str, [*parts[:at], parts[at] + 1]))}"
    return "" if wanted == "*" else f"=={wanted}" if wanted[:1].isdigit() else wanted


def _pyproject(text: str, found: Manifest) -> object:
    data = tomllib.loads(text)
    project, tools = data.get("project", {}), data.get("tool", {})
    poetry = tools.get("poetry", {})
    found.name = canonicalize_name(project.get("name") or poetry.get("name", ""))
    groups = [*project.pop("optional-dependencies", {}).values(), *data.pop("dependency-groups", {}).values()]
    groups += tools.get("pdm", {}).pop("dev-dependencies", {}).values()
    for lines in [project.pop("dependencies", []), tools.get("uv", {}).pop("dev-dependencies", []), *groups]:
        _python(found, lines)
    for table in [poetry, *poetry.get("group", {}).values()]:
        _python_table(found, {**table.pop("dev-dependencies", {}), **table.pop("dependencies", {})})
    builder = Manifest()
    _python(builder, data.get("build-system", {}).pop("requires", []))
    found.elsewhere |= builder.elsewhere
    found.indirect = builder.dependencies
    _drop(data.get("build-system", {}), "build-backend")
    _drop(project, *_METADATA, "name", "requires-python", "scripts", "gui-scripts")
    _drop(poetry, *_METADATA, "name", "scripts", "extras", "packages", "include", "exclude")
    _drop(tools, *_PACKAGING_TOOLS)
    _drop(tools.get("hatch", {}), "version")
    for target in tools.get("hatch", {}).get("build", {}).get("targets", {}).values():
        _drop(target, "packages", "include", "exclude", "only-include")
    return data


def _pipfile(text: str, found: Manifest) -> object:
    data = tomllib.loads(text)
    _python_table(found, {**data.pop("dev-packages", {}), **data.pop("packages", {})})
    return data


def _setup_cfg(text: str, found: Manifest) -> object:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(text)
    data = {name: dict(section) for name, section in parser.items()}
    options = data.get("options", {})
    for lines in [options.pop("install_requires", ""), *data.pop("options.extras_require", {}).values()]:
        _requirements(lines, found)
    _drop(data, "metadata")
    _drop(options, *_SETUPTOOLS)
    _drop(data.get("options.entry_points", {}), "console_scripts", "gui_scripts")
    return data


def _setup_py(text: str, found: Manifest) -> object:
    """Only literal arguments are understood. The file is never run."""
    module = ast.parse(text)
    for call in ast.walk(module):
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("setup", "setuptools.setup"):
            call.keywords = [keyword for keyword in call.keywords if not _took(keyword, found)]
    return ast.dump(module)


def _took(keyword: ast.keyword, found: Manifest) -> bool:
    try:
        value = ast.literal_eval(keyword.value)
    except ValueError:
        return False
    if keyword.arg in ("install_requires", "tests_require", "extras_require"):
        for lines in value.values() if keyword.arg == "extras_require" else [value]:
            _python(found, lines)
        return True
    if keyword.arg == "entry_points":
        return isinstance(value, dict) and value.keys() <= {"console_scripts", "gui_scripts"}
    return keyword.arg in (*_METADATA, *_SETUPTOOLS)


def _package_json(text: str, found: Manifest) -> object:
    data = json.loads(text)
    found.name = str(data.get("name", ""))
    for key in ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies"):
        for name, wanted in data.pop(key, {}).items():
            if _NPM_NAME.fullmatch(name) and _RANGE.fullmatch(wanted.strip()):
                found.dependencies.add(Dependency("npm", name, wanted.strip()))
            else:
                found.elsewhere.add(f"{name}@{wanted}")
    # A package that exports under a dependency's name is imported in its place.
    if data.get("name") not in {one.name for one in found.dependencies}:
        _drop(data, "name")
    _drop(data, *_METADATA, *_NPM_PROGRAM)
    return data


def _cargo_toml(text: str, found: Manifest) -> object:
    data = tomllib.loads(text)
    for holder in [data, data.get("workspace", {}), *data.get("target", {}).values()]:
        for key in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, value in holder.pop(key, {}).items():
                _crate(found, name, value if isinstance(value, dict) else {"version": value})
    for package in (data.get("package", {}), data.get("workspace", {}).get("package", {})):
        _drop(package, *_METADATA, "name", "edition", "rust-version", "include", "exclude", "publish")
    for target in [data.get("lib", {}), *data.get("bin", [])]:
        _drop(target, "name")
    programs = [target for target in data.pop("bin", []) if target.keys() - {"path"}]
    return {**data, "bin": programs} if programs else data


def _crate(found: Manifest, name: str, entry: dict[str, Any]) -> None:
    wanted, features = entry.get("version", ""), tuple(entry.get("features", []))
    is_plain = _CRATE.fullmatch(name) and _RANGE.fullmatch(wanted) and all(map(_RANGE.fullmatch, features))
    if not is_plain or entry.keys() - {"version", "features", "default-features", "optional", "workspace"}:
        found.elsewhere.add(f"{name} = {entry}")
    elif not entry.get("workspace"):
        found.dependencies.add(Dependency("cargo", name, wanted, features))


def _go_mod(text: str, found: Manifest) -> object:
    rest, block = [], ""
    for line in filter(None, (" ".join(_GO_REMARK.sub("", line).split()) for line in text.split("\n"))):
        if line.endswith("(") or line == ")":
            block = line[:-1].strip()
            continue
        verb, _, entry = f"{block} {line}".strip().partition(" ")
        if verb == "require" and (module := _GO_MODULE.fullmatch(entry)):
            (found.indirect if module[3] else found.dependencies).add(Dependency("go", module[1], module[2]))
        elif verb not in ("module", "go", "retract"):
            rest.append(f"{verb} {entry}")
    return sorted(rest)


def _drop(table: dict[str, Any], *keys: str) -> None:
    for key in keys:
        table.pop(key, None)


def _pruned(value: object) -> object:
    """Without the tables that the readers leave empty. Another empty value, as in `testpaths = []`, is a setting."""
    if not isinstance(value, dict):
        return value or None
    tables = {key: _pruned(one) for key, one in value.items() if isinstance(one, dict) and "pytest" not in key}
    return {key: tables.get(key, one) for key, one in value.items() if tables.get(key, True)} or None


_READERS: dict[str, Callable[[str, Manifest], object]] = {
    "pyproject.toml": _pyproject,
    "Pipfile": _pipfile,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "package.json": _package_json,
    "Cargo.toml": _cargo_toml,
    "go.mod": _go_mod,
}
