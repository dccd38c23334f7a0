"""What version managers and package managers keep outside a project is found from their files."""

import json
import os
import sys
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.contracts.guardians.downloads import cargo_config
from anthill.contracts.guardians.toolchain import find_toolchain
from anthill_cli.client import connect
from tests.harness.stack import write


@pytest.fixture
def find(tmp_path):
    def find(home, project, commands="", **variables):
        shell = {"PATH": str(tmp_path / "bin"), "HOME": str(write(tmp_path / "home", home)), **variables}
        return find_toolchain(shell, write(tmp_path / "project", {"README": "", **project}), commands)

    return find


def first_on_path(tools):
    return tools.variables["PATH"].partition(":")[0]


def reaches(tools, path):
    return any(path.is_relative_to(folder) for folder in tools.readable)


@pytest.mark.parametrize(
    ("wanted", "version"),
    [("20\r\n", "v20.10.0"), ("v20.9.0 # ours", "v20.9.0"), ("lts/*", "v20.10.0"), ("node", "v22.1.0"), ("2", None), ("../../..", None)],
)  # fmt: skip
def test_nvmrc(find, tmp_path, wanted, version):
    home = {f".nvm/versions/node/{one}/bin/node": "" for one in ("v20.9.0", "v20.10.0", "v22.1.0")}
    tools = find(home | {".nvm/alias/lts/*": "lts/iron", ".nvm/alias/lts/iron": "v20.19.0"}, {".nvmrc": wanted})
    expected = tmp_path / (f"home/.nvm/versions/node/{version}/bin" if version else "bin")
    assert first_on_path(tools) == str(expected) and reaches(tools, expected) == bool(version)


@pytest.mark.parametrize(
    ("wanted", "version"), [("3.9\r\n3.12.1\r\n", "3.9.18:3.12.1"), ("3.1", None), ("../../../project", None)]
)
def test_python_version(find, wanted, version):
    home = {f".pyenv/versions/{one}/bin/python": "" for one in ("3.9.2", "3.9.18", "3.12.1")}
    assert find(home, {".python-version": wanted}).variables.get("PYENV_VERSION") == version


@pytest.mark.parametrize(
    ("project", "commands"),
    [({"environment.yml": "name: 'shop'\r\n"}, "pytest"), ({}, "conda run --live-stream -n shop pytest")],
)
def test_conda(find, tmp_path, project, commands):
    parts = ("conda-meta/history", "bin/pytest", "etc/conda/activate.d/keys.sh")
    home = {f"conda/envs/{name}/{part}": "" for name in ("shop", "other") for part in parts}
    tools = find(home, project, commands, CONDA_EXE=f"{tmp_path}/home/conda/bin/conda")
    assert [name for name in home if reaches(tools, tmp_path / "home" / name)] == [*home][:2]
    assert (first_on_path(tools) == f"{tmp_path}/home/conda/envs/shop/bin") == bool(project)


def test_pipenv(find, tmp_path):
    kept = ".local/share/virtualenvs/api-1"
    tools = find({f"{kept}/.project": f"{tmp_path}/project/api", f"{kept}/pyvenv.cfg": ""}, {"api/Pipfile": ""})
    assert tools.links == {"api/.venv": f"{tmp_path}/home/{kept}"}


def test_a_pytest_of_the_users_own_is_preferred_to_an_environment_that_is_not_active(find, tmp_path):
    project = {".venv/pyvenv.cfg": "", ".venv/bin/pytest": ""}
    assert first_on_path(find({}, project, "pytest")) == f"{tmp_path}/project/.venv/bin"
    (write(tmp_path / "bin", {"pytest": ""}) / "pytest").chmod(0o755)
    assert first_on_path(find({}, project, "pytest")) == f"{tmp_path}/bin"


def test_a_tool_that_npm_linked_gets_its_whole_package(find, tmp_path):
    modules = write(tmp_path / "node/lib/node_modules", {"corepack/dist/yarn.js": "", "corepack/package.json": ""})
    (write(tmp_path / "bin", {"other": ""}) / "yarn").symlink_to(modules / "corepack/dist/yarn.js")
    assert reaches(find({}, {}), modules / "corepack/package.json")


def test_nothing_of_the_projects_is_run_even_if_the_shell_points_at_it(find, tmp_path):
    project, ran = tmp_path / "project", tmp_path / "ran"
    write(project, {"sitecustomize.py": f"open('{ran}', 'w')", ".venv/bin/python": f"#!/bin/sh\n: >{ran}"})
    (project / ".venv/bin/python").chmod(0o755)
    for folder in (project / ".venv/bin", os.path.dirname(sys.executable)):  # noqa: PTH120
        find({}, {".venv/pyvenv.cfg": ""}, PATH=str(folder), PYTHONPATH=str(project))
    assert not ran.exists()


def program(path):
    (write(path.parent, {path.name: "#!/bin/sh\n"}) / path.name).chmod(0o755)
    return path


def link(place, target):
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(target)


def test_a_program_that_lies_among_private_files_comes_alone(find, tmp_path):
    link(tmp_path / "bin/mailpit", mailpit := program(tmp_path / "home/Downloads/mailpit"))
    tools = find({"Downloads/taxes.pdf": ""}, {}, "mailpit")
    assert reaches(tools, mailpit) and not reaches(tools, mailpit.with_name("taxes.pdf"))


def test_the_links_in_a_projects_own_environment_expose_nothing(find, tmp_path):
    programs = tmp_path / "project/.venv/bin"
    link(programs / "uv", program(tmp_path / "drive/notes"))
    link(programs / "down", program(programs / "a/b/c/d/x").parent)
    link(programs / "python", "down/../../../../drive/python")
    program(programs / "drive/python")
    tools = find({}, {".venv/pyvenv.cfg": ""})
    assert first_on_path(tools) == str(programs) and not reaches(tools, tmp_path / "drive/notes")


def test_a_project_that_the_shell_reached_through_a_link_stays_unreadable(find, tmp_path):
    link(alias := tmp_path / "alias", tmp_path / "project")
    project = {
        "lib/a.py": "",
        "more/b.py": "",
        ".venv/pyvenv.cfg": "",
        ".venv/lib/p/site-packages/a.pth": f"{alias}/more",
    }
    tools = find({}, project, PYTHONPATH=f"{alias}/lib")
    assert not [path for path in tools.readable if path.startswith(str(alias))]
    assert (tools.variables["PYTHONPATH"], tools.import_roots) == (f"{tmp_path}/project/lib", ["more"])


def test_a_linked_package_comes_without_its_secrets(find, tmp_path):
    hidden = [".env", ".git/config", "credentials.json"]
    files = dict.fromkeys(["lib/a.js", "node_modules/b/b.js", *hidden], "") | {"package.json": '{"name": "shared"}'}
    link(tmp_path / "project/node_modules/shared", shared := write(tmp_path / "shared", files))
    tools = find({}, {"package.json": '{"dependencies": {"shared": "file:../shared"}}'})
    assert [name for name in files if not reaches(tools, shared / name)] == hidden


def test_condas_history_stays_out_if_it_holds_a_password(find, tmp_path):
    history = ".conda/envs/shop/conda-meta/history"
    tools = find({history: "# cmd: conda install -c https://ana:swordfish@host a"}, {"environment.yml": "name: shop"})
    assert tools.environments and not reaches(tools, tmp_path / "home" / history)


def test_an_active_environment_in_the_project_keeps_the_users_own_packages(find, tmp_path):
    program(python := tmp_path / "project/.venv/bin/python")
    tools = find({}, {".venv/pyvenv.cfg": ""}, PATH=str(python.parent))
    assert tools.variables["PYTHONUSERBASE"] == f"{tmp_path}/home/.local"


def test_the_check_in_anthill_yaml_chooses_the_environment_but_exposes_no_full_path(tmp_path, monkeypatch):
    tool = program(tmp_path / "private/bin/tool")
    files = {f"{folder}/.venv/{name}": "" for folder in ("api", "web") for name in ("pyvenv.cfg", "bin/pytest")}
    project = write(tmp_path / "project", files | {"anthill.yaml": f"check: cd web && pytest && {tool}"})
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path / "bin")})
    monkeypatch.setattr(connect, "is_local", lambda _: True)
    tools = connect.toolchain_for(None, project, None, None)
    assert first_on_path(tools) == f"{project}/web/.venv/bin" and not reaches(tools, tool)
    assert first_on_path(connect.toolchain_for(None, project, "cd api && pytest", None)) == f"{project}/api/.venv/bin"


_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="@\n"))


@given(st.dictionaries(_TEXT, st.lists(_TEXT) | _TEXT | st.booleans(), min_size=1))
def test_cargos_settings_are_passed_on_as_they_were(aliases):
    def toml(value):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    lines = "".join(f"{toml(name)} = {toml(value)}\n" for name, value in aliases.items())
    with tempfile.TemporaryDirectory() as folder:
        home = write(Path(folder), {"config.toml": f"registry.token = 'secret'\n[alias]\n{lines}"})
        assert tomllib.loads(cargo_config(home)) == {"alias": aliases}
