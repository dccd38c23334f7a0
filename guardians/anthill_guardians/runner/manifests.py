"""Infers a set-up command from the dependencies in a project's manifests (Python, Node and Go)."""

import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from poetry.core.factory import Factory

from anthill.base.errors import AnthillError
from anthill_guardians.environments import Setup

_KIND = "(base|common|dev|development|tests?|testing)"
_REQUIREMENTS = rf"(requirements([-_./]{_KIND})?|{_KIND}[-_]requirements|tests?/requirements)\.txt"
MANIFESTS = re.compile(
    rf"{_REQUIREMENTS}|pyproject\.toml|setup\.(py|cfg)|package(-lock)?\.json|npm-shrinkwrap\.json|go\.mod"
)
_LOCAL_LINE = re.compile(r"(?m)^[ \t]*(?:[\w.-]+ *@ *)?(?:file:)?(\.|[\w.][\w.-]*/[\w./-]*)(?=[\s\[;]|$)")
_ARCHIVES = (".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2")
_FOR_TESTS = ("test", "tests", "testing", "dev")
_PIP = "pip install -q --disable-pip-version-check"


def infer_setup(files: Mapping[str, str]) -> Setup | None:
    """`files` holds the text of each path that MANIFESTS matches. None if they name no dependency."""
    python = [*_requirements(files), *_project(files)]
    # Anthill's own pytest would not see the new environment. If the project pins one, that one stays.
    steps = [*python, *([f"{_PIP} pytest"] if python else []), *_node(files), *_go(files)]
    return Setup(" && ".join(steps), inferred=True) if steps else None


def _requirements(files: Mapping[str, str]) -> Iterator[str]:
    lists = {
        path: text
        for path, text in sorted(files.items())
        if re.fullmatch(_REQUIREMENTS, path) and re.search(r"(?m)^[ \t]*[^#\s]", text)
    }
    if lists:
        yield " ".join([_PIP, *(f"-r {shlex.quote(path)}" for path in lists)])
    # pip has installed a copy of each folder that they name, which would not follow the ants' edits.
    named = dict.fromkeys(path for text in lists.values() for path in _LOCAL_LINE.findall(text))
    if folders := [path for path in named if not path.endswith(_ARCHIVES)]:
        yield f"{_PIP} --no-deps {shlex.join(word for path in folders for word in _local(path))}"


def _project(files: Mapping[str, str]) -> Iterator[str]:
    pyproject = _parsed(files, "pyproject.toml", tomllib.loads)
    project, poetry = _table(pyproject, "project"), _table(pyproject, "tool", "poetry")
    scripts = files.get("setup.py", "") + files.get("setup.cfg", "")
    builders = str(_table(pyproject, "build-system").get("requires"))
    optional, dynamic = _table(project, "optional-dependencies"), _strings(project.get("dynamic"))
    declared = {*optional, *_table(pyproject, "tool", "setuptools", "dynamic", "optional-dependencies")}
    if "extras_require" in scripts:
        declared |= set(re.findall(r"""(?m)(?:["']|^)(\w+)["']?\s*[:=]""", scripts))
    extras = [extra for extra in _FOR_TESTS if extra in declared]
    listed = _strings(project.get("dependencies")) + [
        name for extra in extras for name in _strings(optional.get(extra))
    ]
    unlisted = "install_requires" in scripts or "dependencies" in dynamic or set(extras) - set(optional)
    has_commands = project.get("scripts") or poetry.get("scripts") or "console_scripts" in scripts
    wanted = _groups(_table(pyproject, "dependency-groups"))
    wanted += _strings(_table(pyproject, "tool", "uv").get("dev-dependencies"))
    from_poetry, local = _poetry(poetry)
    wanted += from_poetry
    local += _uv_sources(_table(pyproject, "tool", "uv", "sources"), listed + wanted)
    if not (listed or unlisted or wanted or local or has_commands):
        return
    # The copy has no git history to take a version from.
    from_git = re.search("scm|vcs", builders) or re.search("use_scm_version|setuptools.scm", scripts)
    pip = f"SETUPTOOLS_SCM_PRETEND_VERSION=0 {_PIP}" if from_git else _PIP
    is_built = "setup.py" in files or "build-system" in pyproject
    if is_built and not poetry and "poetry" not in builders:
        target = f".[{','.join(extras)}]" if extras else "."
        yield f"{pip} {shlex.join([*local, '-e', target])}"
        yield from _install([], wanted)
        return
    yield from _install(local, listed + wanted)
    # The project may be an application that cannot be packaged, and is tested from its folder.
    if (is_built or has_commands) and poetry.get("package-mode") is not False:
        yield f"{{ {pip} --no-deps -e . 2>/dev/null || true; }}"


def _install(options: list[str], names: list[str]) -> Iterator[str]:
    if options or names:
        yield f"{_PIP} {shlex.join([*options, '--', *dict.fromkeys(names)])}"


def _local(path: object) -> list[str]:
    """pip's arguments for something in the project. With "./", it is never looked up in a registry."""
    place = "." if path == "." else f"./{str(path).removeprefix('./')}"
    return [place] if place.endswith(_ARCHIVES) else ["-e", place]


def _poetry(poetry: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Requirements as pip writes them, and the arguments for those that lie in the project."""
    tables = [_table(poetry, "dependencies"), _table(poetry, "dev-dependencies")]
    tables += [_table(poetry, "group", group, "dependencies") for group in _FOR_TESTS]
    opted = {name for extra in _FOR_TESTS for name in _strings(_table(poetry, "extras").get(extra))}
    names, local = [], []
    for name, choices in (item for table in tables for item in table.items()):
        for choice in choices if isinstance(choices, list) else [choices]:
            details = _table(choice)
            if name == "python" or (details.get("optional") and name not in opted):
                continue
            if path := details.get("path", details.get("file")):
                local += _local(path)
            elif str(details.get("source", "pypi")).lower() != "pypi":
                raise _cannot_infer(f"{name[:80]!r} comes from a source of its own")
            else:
                try:
                    requirement = Factory.create_dependency(name, choice).to_pep_508()
                except Exception as error:  # Poetry assumes that the file passed its own validation
                    raise _cannot_infer(f"the constraint on {name[:80]!r} cannot be read") from error
                names.append(re.sub(r"\([^()]*\|\| ", "(", requirement))  # pip has no "or", so the last range is taken
    return names, local


def _uv_sources(sources: dict[str, Any], requirements: list[str]) -> Iterator[str]:
    """pip ignores `tool.uv.sources`, and would install whatever has the same name in the registry."""
    names = {_normalized_name(requirement) for requirement in requirements}
    for name, source in sources.items():
        if _normalized_name(name) in names:
            if "path" not in _table(source):
                raise _cannot_infer(f"{name[:80]!r} comes from a source of its own")
            yield from _local(source["path"])


def _normalized_name(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.sub(r"[^\w.-].*", "", requirement.strip())).lower()


def _groups(groups: dict[str, Any]) -> list[str]:
    names, found = list(_FOR_TESTS), []
    for name in names:  # it grows by the groups that these include
        entries = groups.get(name)
        found += _strings(entries)
        for entry in entries if isinstance(entries, list) else []:
            if isinstance(included := _table(entry).get("include-group"), str) and included not in names:
                names.append(included)
    return found


def _node(files: Mapping[str, str]) -> Iterator[str]:
    package = _parsed(files, "package.json", json.loads)
    if _table(package, "dependencies") or _table(package, "devDependencies"):
        locked = "package-lock.json" in files or "npm-shrinkwrap.json" in files
        yield f"npm {'ci' if locked else 'install --no-package-lock'} --no-audit --no-fund --loglevel=error"


def _go(files: Mapping[str, str]) -> Iterator[str]:
    if re.search(r"(?m)^require\b", files.get("go.mod", "")):
        yield "if command -v go; then go mod download; fi"


def _parsed(files: Mapping[str, str], path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return _table(parse(files[path])) if files.get(path) else {}
    except (ValueError, RecursionError) as error:
        raise _cannot_infer(f"{path} cannot be read ({str(error)[:200]})") from error


def _cannot_infer(cause: str) -> AnthillError:
    return AnthillError(f"The set-up cannot be inferred, since {cause}. Change that, or give --setup.", "SETUP_FAILED")


def _table(value: Any, *keys: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return _table(value.get(keys[0]), *keys[1:]) if keys else value


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str) and item.isprintable()] if isinstance(value, list) else []
