"""Runs the sweep's quizzes that have no result yet, and reports on all the results in its folder."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.lab.records import Folder
from anthill_cli.experiments.lab.runner import missing_slots, run_sweep
from anthill_cli.experiments.lab.summary import Summary, summarize
from anthill_cli.experiments.lab.tables import groups_csv, markdown, runs_csv
from anthill_cli.terminal import say


def sweep(
    folder: Folder, given: dict[str, Any], connect: Callable[[], AbstractContextManager[Kernel]], *, retry_void: bool
) -> None:
    with folder.locked():
        plan = folder.widened(given)
        if not (slots := missing_slots(plan, folder.records(), retry_void=retry_void)):
            return
        with connect() as kernel, folder.resumable_after(KeyboardInterrupt):
            run_sweep(kernel, folder, plan, slots)


def report(folder: Folder, *, as_json: bool) -> Summary:
    summary = summarize(folder.require_settings(), records := folder.records())
    files = {"report.md": markdown(summary), "runs.csv": runs_csv(records), "cells.csv": groups_csv(summary)}
    folder.write_report(summary, files, markdown(summary, brief=True), as_json=as_json)
    if folder.prepare_plots("means.png", "differences.png") and summary.cells:
        from anthill_cli.experiments.lab.plot import draw_differences, draw_means

        draw_means(summary, folder.path / "means.png")
        draw_differences(summary, folder.path / "differences.png")
    say(f"The whole report is in {folder.path}.", "dim")
    return summary
