"""The command that makes bubblewrap work. The hosts are simulated: their settings are files, and their programs scripts."""

import os
import subprocess

import pytest

from anthill_guardians.diagnostics import diagnose
from anthill_guardians.sandbox import remedy
from anthill_guardians.sandbox.isolation import Job, Limits
from anthill_guardians.sandbox.sandbox import open_sandbox
from tests.harness.stack import write

APPARMOR = {"kernel/apparmor_restrict_unprivileged_userns": "1\n"}
PROFILE = [
    "tee /etc/apparmor.d/anthill-bwrap",
    'abi <abi/4.0>, profile anthill-bwrap "{}" flags=(unconfined) {{ userns, }}',
    "apparmor_parser -r /etc/apparmor.d/anthill-bwrap",
]
INSTALLED = os.path.realpath("/usr/bin/bwrap")
SYSCTL = "/etc/sysctl.d/99-user.max_user_namespaces.conf"


@pytest.mark.parametrize(
    ("program", "settings", "as_root"),
    [
        ("dnf", {}, ["dnf install -y bubblewrap"]),
        ("apt-get", APPARMOR, ["apt-get install -y bubblewrap", *PROFILE]),
        ("bwrap", APPARMOR, PROFILE),
        (
            "bwrap",
            {"user/max_user_namespaces": "0\n"},
            [f"tee {SYSCTL}", "user.max_user_namespaces=15000", f"sysctl -p {SYSCTL}"],
        ),
    ],
)
async def test_diag_gives_one_command_for_each_cause(tmp_path, monkeypatch, program, settings, as_root):
    for name, value in settings.items():
        (file := tmp_path / "sys" / name).parent.mkdir(parents=True)
        file.write_text(value)
    (programs := tmp_path / "user's programs").mkdir()
    scripts = {program: "echo 'Operation not permitted' >&2; exit 1", "sudo": 'echo "$@"; /bin/cat'}
    for name, script in scripts.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setattr(remedy, "_SETTINGS", tmp_path / "sys")
    monkeypatch.setattr("shutil.which", lambda name, **_: str(programs / name) if name == program else None)

    sandbox = await open_sandbox(tmp_path / "trees", Limits(2**30, 2**20, 32), bubblewrap=True)
    (fix,) = [one.fix for one in (await diagnose(sandbox, tmp_path)).findings if one.name == "serving"]
    assert fix in sandbox.describe()
    bwrap = programs / program if program == "bwrap" else INSTALLED
    assert told_to_sudo(fix.partition("again: ")[2], programs) == [line.format(bwrap) for line in as_root]


async def test_a_host_that_allows_no_supervisor_is_safe_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(remedy, "_SETTINGS", write(tmp_path / "sys", {"kernel/yama/ptrace_scope": "2\n"}))
    sandbox = await open_sandbox(tmp_path / "trees", Limits(2**30, 2**20, 32), bubblewrap=False)
    (outside := tmp_path / "outside").touch(0o600)
    async with sandbox.folder() as root:
        assert (await sandbox.run(Job(f"chmod 777 {outside}", root, 60))).exit_code == 0
    assert outside.stat().st_mode & 0o777 == 0o600
    assert "networkingMode" in (await diagnose(sandbox, tmp_path)).findings[0].fix


def told_to_sudo(command, programs):
    return subprocess.check_output(command, shell=True, env={"PATH": programs}, input="", text=True).splitlines()
