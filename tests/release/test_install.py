"""Installs the last commit as a user would, away from the checkout, and does the main job. It needs the package indexes."""

import os
import pwd
import re
import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.harness.compose import ROOT
from tests.harness.model import block, in_turn
from tests.harness.stack import Stack, git, wait_for

pytestmark = [pytest.mark.early, pytest.mark.needs("git")]

# Given a git URL, `pip install` takes these same two steps, so this covers both ways to install.
INSTALL = 'env/bin/pip wheel --no-deps "git+file://$PWD/clone" && env/bin/pip install -c clone/constraints.txt *.whl'
_OF_THE_NETWORK = re.compile(r"PIP_\w+|\w+_CA_(BUNDLE|CERTS)|SSL_CERT_\w+|(?i:npm_config_registry|\w+_proxy)")


class Newcomer:
    """Someone who is not root, with an empty home and the system's own programs."""

    def __init__(self, home):
        nobody = pwd.getpwnam("nobody")
        self.home = home
        self.ids = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if os.getuid() == 0 else {}
        self.environment = {name: value for name, value in os.environ.items() if _OF_THE_NETWORK.fullmatch(name)}
        self.environment |= {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        for path in (home, *home.rglob("*")) if self.ids else ():
            os.lchown(path, nobody.pw_uid, nobody.pw_gid)

    def start(self, line):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(["sh", "-c", line], cwd=self.home, env=self.environment, **options, **self.ids)

    def run(self, line):
        said = (process := self.start(line)).communicate(timeout=1800)[0]
        assert process.returncode == 0, said
        return said


@pytest.fixture
def newcomer():
    with TemporaryDirectory(prefix="anthill é ") as home:  # pytest's own folders are closed to other users
        git(home, "clone", "--quiet", "--no-hardlinks", ROOT, "clone")
        yield Newcomer(Path(home))


def test_an_installed_anthill_fixes_the_example_and_serves_the_farm(newcomer, model):
    home, stack = newcomer.home, Stack(newcomer.home, model.url)
    newcomer.run(f"python3 -m venv env && {INSTALL} && env/bin/pip check && cp -r clone/examples/calc .")
    shutil.rmtree(home / "clone")
    (home / ".env").write_text(f"OPENAI_BASE_URL={model.url}\nANTHILL_PORT_BASE={stack.port_base}\n")
    newcomer.run("env/bin/anthill trust")
    model.script = in_turn(block("calc.py", "def parse_number(text):\n    return int(text)"))

    said = newcomer.run('env/bin/anthill run "Make the parser accept negative numbers" --repo calc --check "pytest -q"')
    assert re.search(r"^Status +verified", said, re.M), said
    newcomer.run(re.search(r"^Next +(.*)", said, re.M)[1] + " && cd calc && ../env/bin/pytest -q")

    up = newcomer.start("exec env/bin/anthill up")
    try:
        wait_for(lambda: (home / ".anthill/stack.json").exists() or up.poll() is not None, 300)
        farm, secret = stack.client("dashboard", None), newcomer.run("env/bin/anthill secret").strip()
        assets = re.findall(r'(?:src|href)="\.?(/[^"]+)"', farm.get("/").raise_for_status().text)
        assert any(asset.endswith(".js") for asset in assets) and all(farm.get(asset).is_success for asset in assets)
        token = farm.post("/session", headers={"Authorization": f"Bearer {secret}"}).raise_for_status().json()["token"]
        colonies = farm.get("/api/v1/colonies", headers={"Authorization": f"Bearer {token}"}).json()["items"]
        assert [colony["status"] for colony in colonies] == ["verified"]
        for shipped in ("castes", "providers", "quiz/presets", "city/world"):
            stack.client("kernel", secret).get(f"/api/v1/{shipped}").raise_for_status()
    finally:
        up.send_signal(signal.SIGINT)
        print(up.communicate(timeout=60)[0])
