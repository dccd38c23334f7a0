"""Finds the installations that programs need in order to start."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from anthill.contracts.guardians.downloads import URL_WITH_PASSWORD, maven_settings
from anthill.contracts.guardians.installed import entries_of, exists, interpreters, text_of

# The parts of an installation prefix that hold programs and libraries. Its other parts may hold credentials.
_PREFIX_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_VERSION_MANAGER_PARTS = ("versions", "version", "plugins", "installs", "pyenv.d")
_PROGRAM_FOLDERS = ("bin", "shims", "condabin")
_CONDA_PARTS = ("condabin", "etc/profile.d", "ssl/cacert.pem", "ssl/openssl.cnf")
_TOOLS = (
    *("python", "python3", "pytest", "uv", "poetry", "node", "npm", "pnpm", "yarn"),
    *("go", "cargo", "java", "mvn", "gradle", "redis-server", "valkey-server", "initdb"),
)
_OF_FOUND_CHECKS = (
    "npx bun deno make just cmake ctest meson ninja autoreconf ruby bundle rake rspec php phpunit perl prove mix dotnet"
    " sbt swift dart flutter zig dune cabal mypy pyright ruff flake8 pyflakes pylint staticcheck golangci-lint rubocop"
)
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")
_MAX_WORDS = 200


def words_of(commands: str) -> list[str]:
    found = re.findall(r"""'([^']+)'|"([^"]+)"|([^\s;&|()]+)""", commands.replace("\0", ""))
    return [*dict.fromkeys("".join(groups) for groups in found)][:_MAX_WORDS]


def likely_words(project: Path) -> str:
    """Those that a check may have, if the kernel finds it in this project. They are untrusted."""
    files = (Path(entry) for entry in entries_of(project) if entry.name.lower() in ("agents.md", "claude.md"))
    pieces = (piece for file in files for piece in re.split(r"[`\n]", text_of(file)))
    return "\n".join([_OF_FOUND_CHECKS, *(piece for piece in pieces if "test" in piece and piece[:1].islower())])


def parts_of(prefix: Path) -> list[Path]:
    if exists(prefix / "pkg/tool") or (exists(prefix / "lib/modules") and exists(prefix / "release")):
        return [prefix]  # Go and Java need their whole installations
    # ~/.local/share holds keyrings and the like; an installation's own share folder does not.
    parts = [*_PREFIX_PARTS, *_VERSION_MANAGER_PARTS, *(() if prefix.name == ".local" else ("share",))]
    if exists(prefix / "conda-meta"):
        parts += [*_CONDA_PARTS, *(entry.name for entry in entries_of(prefix) if "-conda-" in entry.name)]
        history = text_of(prefix / "conda-meta/history")  # conda looks for it, and it has the commands as typed
        parts += [] if URL_WITH_PASSWORD.search(history) or "/t/" in history else ["conda-meta/history"]
    maven = [prefix / "boot", *maven_settings(prefix)] if exists(prefix / "bin/m2.conf") else []
    return [*(prefix / part for part in parts), *maven]


def installations(
    search_path: str, environments: Iterable[Path], commands: str, declared: str, home: Path
) -> Iterator[Path]:
    folders = [*map(Path, search_path.split(os.pathsep))]
    words = words_of(commands)
    names = {*_TOOLS, *(word for word in (*words, *words_of(declared)) if "/" not in word)}
    programs = [Path(found) for name in names if (found := shutil.which(name, path=search_path))]
    programs += [Path(word) for word in words if re.fullmatch(r"/.*/bin/[^/]+", word) and os.access(word, os.X_OK)]
    programs += [tool for folder in folders if str(folder) not in _SYSTEM_FOLDERS for tool in _packaged_tools(folder)]
    for step in (step for program in programs for step in _link_chain(program)):
        if not step.is_relative_to(home) or step.parent.name in _PROGRAM_FOLDERS or "node_modules" in step.parts:
            folders.append(step.parent)
        elif step.parent not in folders:  # it may lie among private files, as in ~/Downloads
            yield step
    used = {*environments, *(folder.parent for folder in folders if exists(folder.parent / "pyvenv.cfg"))}
    folders += [step.parent for one in used for program in interpreters(one) for step in _link_chain(program)]
    for folder in set(folders):
        yield folder
        if "node_modules" in folder.parts:  # the program of a package that npm installed
            yield Path(*folder.parts[: folder.parts.index("node_modules") + 1])
        if folder.name in _PROGRAM_FOLDERS and folder.parent != home:
            yield from parts_of(folder.parent)


def _packaged_tools(folder: Path) -> Iterator[Path]:
    """pipx and `uv tool` link to a virtual environment for each tool, and npm to its package."""
    for link in (Path(entry) for entry in entries_of(folder) if entry.is_symlink()):
        real = Path(os.path.realpath(link))
        if "node_modules" in real.parts or exists(real.parent.parent / "pyvenv.cfg"):
            yield link


def _link_chain(program: Path) -> Iterator[Path]:
    """Each link on the way to the real program has to be visible."""
    for _ in range(9):
        yield program
        if not (exists(program) and program.is_symlink()):
            return
        real, written = os.path.realpath(program), os.path.normpath(program.parent / program.readlink())
        program = Path(written if os.path.realpath(written) == real else real)  # `..` after a link leads elsewhere
