"""Runs a check in the user's own folder and environment. The guardians' code reads it, as it does in the sandbox."""

import subprocess
import sys
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.checks import CheckResult, OutsideRequest


def run_outside(folder: Path, request: OutsideRequest) -> CheckResult:
    command = [sys.executable, "-P", "-m", "anthill_guardians.outside"]
    pipe = subprocess.PIPE
    # A session of its own, so that Ctrl-C reaches it once, from us.
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True) as process:
        try:
            answer, said = process.communicate(request.model_dump_json().encode())
        except BaseException:
            process.terminate()  # it then kills the check
            process.wait()
            raise
    if process.returncode or not answer:
        cause = said.decode(errors="replace").strip().rpartition("\n")[2] or "it was stopped"
        raise AnthillError(f"The check could not be run outside the sandbox: {cause}. Give --no-outside.", "INTERNAL")
    return CheckResult.model_validate_json(answer)
