"""Puts a toolchain's installed dependencies into a tree."""

import os
from collections.abc import Iterable
from pathlib import Path

from anthill.contracts.guardians.installed import exists
from anthill.contracts.guardians.workspaces import Toolchain
from anthill_guardians.toolchains.mirrors import Moves, mirror_environment, mirror_modules, points_into
from anthill_guardians.toolchains.offline import offline_settings
from anthill_guardians.toolchains.places import make_way

_PATH_VARIABLES = ("PATH", "PYTHONPATH", "NODE_PATH", "LD_LIBRARY_PATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")


def link_toolchain(tree: Path, tools: Toolchain) -> dict[str, str]:
    """Returns the variables with which a command uses it. What an earlier call put in place is left as it is."""
    root, origin = tree.parent, {tools.origin: str(tree)} if tools.origin else {}
    editable = [one for one in tools.environments if _is_editable(Path(one), tools)]
    mirrors = {one: str(root / f"home/.environments/{number}") for number, one in enumerate(editable)}
    moved = Moves(origin | {one: one for one in tools.environments} | mirrors)
    for original, mirror in mirrors.items():
        if make_way(Path(mirror), root):
            mirror_environment(Path(original), Path(mirror), moved)

    mirrored: list[Path] = []
    for name, target in sorted(tools.links.items()):  # a folder comes before the links in it
        place, source = tree / name, Path(target)
        is_mirrored = any(map(Path(os.path.realpath(place.parent)).is_relative_to, mirrored))
        if is_mirrored and place.is_symlink():
            place.unlink()
        if not (is_mirrored or os.path.isdir(place.parent)) or not make_way(place, tree):  # noqa: PTH112 (it never raises)
            continue
        if place.name == "node_modules" and source.is_absolute() and _is_readable(source, tools.readable):
            mirror_modules(source, place, Moves(origin | {target: str(place)}), tools.copies)
            mirrored.append(place.resolve())
        else:
            place.symlink_to(tree / mirrors.get(target, target))

    variables = {name: moved(value) if name in _PATH_VARIABLES else value for name, value in tools.variables.items()}
    # Imports must find the candidate's code ahead of any installed copy of the project.
    src = ["src"] if os.path.isdir(tree / "src") and not os.path.lexists(tree / "src/__init__.py") else []  # noqa: PTH112
    roots = [str(tree / folder) for folder in dict.fromkeys([*tools.import_roots, *src, "."])]
    return (variables | offline_settings(root, variables)) | {
        "PYTHONPATH": _joined([*roots, variables.get("PYTHONPATH")]),
        "ANTHILL_TREE": str(tree),  # read by the editable installs of set-ups that release 0.1.0 stored
        "PYTHONHASHSEED": "0",  # keeps set order, and with it failure messages, the same from run to run
    }


def _is_editable(environment: Path, tools: Toolchain) -> bool:
    is_virtual = exists(environment / "pyvenv.cfg") and _is_readable(environment / "lib", tools.readable)
    return is_virtual and tools.origin is not None and points_into(environment, tools.origin)


def _is_readable(folder: Path, readable: list[str]) -> bool:
    """A set-up can leave a link to anywhere, and we must copy nothing that its job could not read itself."""
    real = Path(os.path.realpath(folder))
    return any(real.is_relative_to(os.path.realpath(path)) for path in readable if folder.is_relative_to(path))


def _joined(parts: Iterable[str | None]) -> str:
    return ":".join(filter(None, parts))
