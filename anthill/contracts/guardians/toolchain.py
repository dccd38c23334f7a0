"""Finds the paths and variables that the sandbox needs for a command to run as it does in this shell, and no more.

The original project folder is never exposed: an editable install would otherwise test that, not the candidate.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from anthill.contracts.guardians.installed import dependency_folders, has_modules, import_folders, interpreters
from anthill.contracts.guardians.workspaces import Toolchain

_VARIABLES = re.compile(
    r"PATH|LANG|LC_\w+|TZ|LD_LIBRARY_PATH|VIRTUAL_ENV|CONDA_PREFIX|PYENV_(ROOT|VERSION)|JAVA_HOME"
    r"|PYTHONPATH|NODE_(ENV|PATH)"
    r"|GO(ROOT|FLAGS|PROXY|SUMDB|TOOLCHAIN)|CGO_ENABLED|RUSTUP_\w+|(PIP|UV)_(\w*INDEX\w*|FIND_LINKS|CERT)"
    r"|SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS)|(?i:npm_config_registry|(https?|no)_proxy)"
)
# The parts of an installation prefix that hold programs and libraries. Its other parts may hold credentials.
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_VERSION_MANAGER_PARTS = ("versions", "version", "plugins", "installs")
_UNDER_HOME = {"GOMODCACHE": "go/pkg/mod", "RUSTUP_HOME": ".rustup"}  # tools look there, and commands get another HOME
_LOCATES_FILES = re.compile("CERT|_CA_|FIND_LINKS|_HOME|GOMODCACHE|LD_LIBRARY_PATH|NODE_PATH")
_TOOLS = ("python", "python3", "pytest", "node", "npm", "go")
_ASK_PYTHON = "import json, site, sys; print(json.dumps([site.getuserbase(), sys.base_prefix, *sys.path[1:]]))"


def find_toolchain(environment: Mapping[str, str], project: Path | None = None, commands: str = "") -> Toolchain:
    """`commands` may name programs by their full paths."""
    variables = {
        name: value
        for name, value in environment.items()
        if _VARIABLES.fullmatch(name) and not re.search(r"://[^/\s]*@", value)  # a URL with a password in it
    }
    # Our own Python has pytest. A new project has no environment to prefer to it.
    own, theirs = [str(Path(sys.executable).parent)], environment.get("PATH", os.defpath).split(os.pathsep)
    folders = [folder for folder in (theirs + own if project else own + theirs) if folder.startswith("/")]
    variables["PATH"] = os.pathsep.join(dict.fromkeys(folders))

    for name, usual in _UNDER_HOME.items():
        if _exists(folder := Path(environment.get(name, Path.home() / usual))):
            variables[name] = str(folder)

    installed = dependency_folders(project) if project else []
    wanted = {*installed, *_installations(variables["PATH"], installed, commands), *_parts(Path(sys.base_prefix))}
    located = (value for name, value in variables.items() if _LOCATES_FILES.search(name))
    wanted |= {Path(part) for value in located for part in value.split(":")}
    on_path = shutil.which("python", path=variables["PATH"]) or shutil.which("python3", path=variables["PATH"])
    if on_path:
        with suppress(OSError, subprocess.SubprocessError):  # it is broken
            asked = subprocess.check_output(
                [on_path, "-c", _ASK_PYTHON], env=environment, cwd="/", timeout=30, stderr=subprocess.DEVNULL
            )
            variables["PYTHONUSERBASE"], base, *search_path = json.loads(asked.splitlines()[-1])
            wanted |= {*_parts(Path(base)), *map(Path, search_path)}

    wanted |= {path for folder in installed for path in import_folders(folder)}
    # Paths inside a dependency folder are readable already. Listing one separately would expose a link's target.
    wanted = {path for path in wanted if path.is_absolute() and _exists(path) and not {*path.parents} & {*installed}}
    own_code = {
        path
        for path in wanted
        if project and path.is_relative_to(project) and not any(map(path.is_relative_to, installed))
    }
    private = [Path.home(), *([project] if project else [])]
    readable = [
        path for path in wanted - own_code if not any(folder.is_relative_to(path.resolve()) for folder in private)
    ]
    return Toolchain(
        variables=variables,
        readable=sorted(map(str, readable)),
        links={folder.name: str(folder) for folder in installed},
        import_roots=sorted(str(path.relative_to(project)) for path in own_code if project and has_modules(path)),
    )


def _exists(path: Path) -> bool:
    """`Path.exists` raises for a folder that we may not enter, and PATH often has one."""
    return os.access(path, os.F_OK)


def _parts(prefix: Path) -> list[Path]:
    if _exists(prefix / "pkg/tool"):  # Go needs its whole installation
        return [prefix]
    # ~/.local/share holds keyrings and the like; an installation's own share folder does not.
    return [
        prefix / part
        for part in (*_PREFIX_PARTS, *_VERSION_MANAGER_PARTS, *(() if prefix.name == ".local" else ("share",)))
    ]


def _installations(search_path: str, installed: list[Path], commands: str) -> Iterator[Path]:
    programs = [Path(found) for tool in _TOOLS if (found := shutil.which(tool, path=search_path))]
    programs += [program for folder in installed for program in interpreters(folder)]
    words = ("".join(groups) for groups in re.findall(r"""'([^']+)'|"([^"]+)"|(\S+)""", commands))
    named = [Path(word) for word in words if re.fullmatch(r"/.*/bin/[^/]+", word)]
    programs += [program for program in named if os.access(program, os.X_OK)]
    folders = [*map(Path, search_path.split(os.pathsep)), *(program.parent for program in programs)]
    for program in programs:
        for _ in range(8):  # each link on the way to the real program has to be visible
            if not (_exists(program) and program.is_symlink()):
                break
            program = Path(os.path.normpath(program.parent / program.readlink()))
            folders.append(program.parent)
    for folder in folders:
        yield folder
        if folder.name in ("bin", "shims") and folder.parent != Path.home():
            yield from _parts(folder.parent)
