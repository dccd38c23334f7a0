import re
import shutil
import subprocess

import pytest

from tests.harness.compose import ROOT
from tests.harness.model import block, in_turn

FIX = "def parse_number(text):\n    return int(text)\n"


@pytest.mark.needs("curl")
def test_the_walk_through_runs_as_it_is_written(stack, model, tmp_path, tidy):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/walkthrough.md").read_text(), re.DOTALL))
    (address,) = re.findall(r"http://[\w.:]+", script)
    shutil.copytree(ROOT / "examples/calc", tmp_path / "examples/calc")
    model.script = in_turn(block("calc.py", FIX))
    keys = stack.api.get("/keys").json()

    ran = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script.replace(address, stack.url)],
        cwd=tmp_path,
        env=stack.environment | {"no_proxy": "*"},
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert ran.returncode == 0, ran.stdout + ran.stderr
    told = [
        '"role":"operate"',
        '"action":"merge"',
        '"approved":true',
        '"colony_id":"demo","status":"verified"',
        "event: approval.resolved",
        "\n-    if not text.isdigit():",
        '"error_code":"COLONY_NOT_FOUND"',
        '"colony_id":"demo-again","status":"verified"',
    ]
    assert re.search(".*".join(map(re.escape, told)), ran.stdout, re.DOTALL), ran.stdout
    assert "return int(text)" in (mended := (tmp_path / "result/calc.py").read_text()) and "isdigit" not in mended
    assert len(model.calls) == 1
    assert stack.api.get("/keys").json() == keys
    assert [stack.api.get(f"/colonies/{name}").status_code for name in ("demo", "demo-again")] == [404, 404]
