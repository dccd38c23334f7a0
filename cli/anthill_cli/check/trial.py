"""Runs a check in the sandbox, then outside it if the user allows that, and compares the two."""

import os
from collections.abc import Sequence
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.passwords import hide_passwords
from anthill.base.settings import Settings
from anthill.contracts.guardians.checks import OutsideRequest
from anthill.contracts.guardians.identity import pair_up
from anthill.contracts.kernel.checks import ProjectCheck, ProjectCheckRequest
from anthill_cli.check.causes import Surroundings
from anthill_cli.check.comparison import Counts, differences, failures
from anthill_cli.check.outside import run_outside
from anthill_cli.check.verdict import Verdict
from anthill_cli.client import report
from anthill_cli.client.connect import open_kernel, toolchain_for
from anthill_cli.client.project import Project, open_project
from anthill_cli.client.scratch import scratch_folder
from anthill_cli.client.trust import ProjectCommand, trusted_setup
from anthill_cli.terminal import say


def try_check(
    settings: Settings, repo: Path, check: str | None, setup: str | None, include: Sequence[str], outside: bool | None
) -> Verdict:
    project = open_project(repo, settings.anthill_home, include)
    assert project.folder
    setup = trusted_setup(project.folder) if setup is None else setup
    toolchain = toolchain_for(settings, project.folder, check, setup)
    ran = _run_inside(settings, project, ProjectCheckRequest(check=check, setup=setup, toolchain=toolchain))
    if not (ran.command or ran.failure):
        raise AnthillError(f"No tests were found in {project.folder}. Give --check.", "NO_CHECK")

    command, reason = _for_outside(project.folder, check, ran.command, outside)
    theirs = None
    if command:
        say(f"Running outside the sandbox, in {project.folder}: {ran.command}", "dim")
        request = OutsideRequest(command=command, timeout=settings.anthill_check_timeout, files=ran.files)
        theirs = run_outside(project.folder, request)

    passed_on = toolchain.variables if toolchain else {}
    sent = {*ran.files, *project.selection.overlay}
    cause_of = Surroundings(project.folder, os.environ, passed_on, sent, ran.left_out).likely_cause
    found = differences(ran.result, theirs, cause_of) if ran.result and theirs else []
    return Verdict(
        status="failed" if ran.failure else "started" if not theirs else "different" if found else "same",
        check=ran.command,
        check_source=ran.source,
        passed_over=ran.passed_over,
        inside=ran.result and Counts.of(ran.result),
        outside=theirs and Counts.of(theirs),
        outside_reason=reason,
        differences=found,
        changed_ids=len(pair_up(ran.result, theirs)) if ran.result and theirs else 0,
        failing=failures(ran.result, cause_of) if ran.result and not theirs else [],
        failure=ran.failure,
        cause=cause_of(ran.failure.detail) if ran.failure and not ran.result else None,
        left_out=ran.left_out,
    )


def _run_inside(settings: Settings, project: Project, request: ProjectCheckRequest) -> ProjectCheck:
    with scratch_folder(project.folder, settings.anthill_home) as scratch:
        bundle = project.pack(scratch)
        report.announce(project.selection)
        with open_kernel(settings, for_work=True, steers=True, with_model=False) as kernel:
            say("Running in the sandbox", "dim")
            answer = kernel.check(request.model_copy(update={"selection": project.selection}), bundle)
    return ProjectCheck.model_validate_json(answer)


def _for_outside(folder: Path, typed: str | None, used: str | None, asked: bool | None) -> tuple[str | None, str]:
    """The command to run outside, if any, and why. Only `asked` lets the kernel's word for it count."""
    if asked is False:
        return None, "Not run, because of --no-outside."
    if typed:
        return typed, "Run in your folder, because you typed the command."
    if not used:
        return None, "Not run, because the command is not known. Give --check."
    in_file = ProjectCommand.of(folder, "check")
    if not (in_file and hide_passwords(command := in_file.content.decode()) == used):
        if asked:
            return used, "Run in your folder, because of --outside."
        return None, "Not run, because you did not type the command. If you trust the project, give --outside."
    if asked or in_file.verdict() == "trusted":
        return command, f"Run in your folder, because {'of --outside' if asked else 'you trust the command'}."
    fix = "If you trust the project, give --outside, or run `anthill trust --check` in its folder."
    return None, f"Not run, because the command is from {in_file.path.name}. {fix}"
