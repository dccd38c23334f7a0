"""An environment that came with a clone is read, never run, and opens no folder of the user's to the sandbox."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from anthill.contracts.guardians.toolchain import find_toolchain
from tests.harness.stack import write

SHELL = {"PATH": os.defpath}


def reaches(tools, folder):
    return any(folder.is_relative_to(os.path.realpath(path)) for path in tools.readable)


def test_a_clones_own_python_is_not_run(tmp_path):
    write(tmp_path, {"env/pyvenv.cfg": "", "env/bin/python": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (tmp_path / "env/bin/python").chmod(0o755)
    find_toolchain(SHELL, tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("link", ["node_modules", "env/bin", "env/lib", "env/share", "env/bin/python", None])
def test_its_links_and_paths_lead_to_no_private_folder(tmp_path, link):
    private = write(tmp_path / "private", {"key": "x"})
    project = write(tmp_path / "clone", {"env/pyvenv.cfg": f"home = {private}\n"})
    if link:
        (project / link).parent.mkdir(exist_ok=True)
        (project / link).symlink_to(private / "key" if link.endswith("python") else private)
    else:
        write(project, {"env/lib/python3/site-packages/a.pth": f"{private}\nimport os; os.abort()\n"})
    if not link or not link.startswith("env/bin"):
        (project / "env/bin").mkdir()
        (project / "env/bin/python").symlink_to(sys.executable)
    assert not reaches(find_toolchain(SHELL, project), private)


@pytest.mark.parametrize("how", ["--symlinks", "--copies"])
def test_a_real_environment_gets_its_interpreter_and_its_editable_installs(tmp_path, how):
    project, beside = write(tmp_path / "project", {"code/a.py": ""}), write(tmp_path / "beside", {"b/__init__.py": ""})
    subprocess.run([sys.executable, "-m", "venv", how, "--without-pip", project / "env"], check=True)
    write(next(project.glob("env/lib/*/site-packages")), {"editable.pth": f"{project / 'code'}\r\n{beside}\r\n"})
    tools = find_toolchain(SHELL, project)
    assert reaches(tools, beside) and reaches(tools, Path(os.__file__).resolve()) and tools.import_roots == ["code"]
