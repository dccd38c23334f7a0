"""The benchmark of real projects counts strictly, and leaves a project's folder as it was."""

import json
import subprocess
import sys

from tests.harness.compose import ROOT
from tests.harness.stack import write

TAP = "echo 'ok 1 - a'; echo 1..1"
CHECKS = {
    "same": f"mkdir -p build/a && touch build/a/b; {TAP}",
    "differs": 'test -n "$ONLY_OUTSIDE"',
    "other-exit-code": f"{TAP}; exit 3",
    "no-tests": "true",
}


def test_only_passing_tests_that_agree_with_a_plain_run_count(stack, tmp_path):
    folder = write(tmp_path / "project", {"a.txt": ""})
    shared = {"version": "1", "language": "Shell", "runner": "TAP", "folder": str(folder)}
    plain = {"exit_code": 0, "passed": 1, "totals": "", "seconds": 0}
    shared |= {"environment": {"ONLY_OUTSIDE": "$PATH"}, "plain": plain}
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps([{"name": name, "check": check, **shared} for name, check in CHECKS.items()]))
    command = [sys.executable, "-m", "benchmarks.projects", manifest, tmp_path / "results"]
    ran = subprocess.run(command, cwd=ROOT, env=stack.environment, capture_output=True, text=True)
    assert [line.split(" | ")[4] for line in ran.stdout.splitlines()[2:6]] == [
        "Same",
        "1 differ: (check) (failed, not passed)",
        "Exit code 3 inside, 3 outside, 0 when plain",
        "No test is known to have passed",
    ], ran
    assert ran.stdout.endswith("1 of 4 are the same.\n")
    assert [path.name for path in folder.iterdir()] == ["a.txt"]
