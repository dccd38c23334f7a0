"""The command: plays what the folder lacks, and reports on all that it holds."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from anthill.base.errors import AnthillError
from anthill_cli.client.kernel import Kernel
from anthill_cli.experiments.bench.command import can_plot
from anthill_cli.experiments.bench.records import locked
from anthill_cli.experiments.lab.records import Folder
from anthill_cli.experiments.lab.runner import lacking, play
from anthill_cli.experiments.lab.summary import Summary, summarize
from anthill_cli.experiments.lab.tables import cells_csv, markdown, runs_csv
from anthill_cli.terminal import say


def sweep(
    folder: Folder, given: dict[str, Any], connect: Callable[[], AbstractContextManager[Kernel]], *, retry_void: bool
) -> None:
    with locked(folder.path, "sweep"):
        plan = folder.widened(given)
        if not (slots := lacking(plan, folder.records(), retry_void=retry_void)):
            return
        with connect() as kernel:
            try:
                play(kernel, folder, plan, slots)
            except KeyboardInterrupt:
                say(f"Finished runs are kept in {folder.path}. The same command goes on from there.", "yellow")
                raise


def report(folder: Folder, *, as_json: bool) -> Summary:
    if (plan := folder.plan()) is None:
        raise AnthillError(f"{folder.path} holds no sweep. Correct --out, or run one without --report.")
    summary = summarize(plan, records := folder.records())
    files = {
        "report.md": markdown(summary),
        "report.json": summary.model_dump_json(ensure_ascii=True) + "\n",
        "runs.csv": runs_csv(records),
        "cells.csv": cells_csv(summary),
    }
    for name, text in files.items():
        (folder.path / name).write_text(text, encoding="utf-8", newline="")
    print(files["report.json"] if as_json else markdown(summary, brief=True), end="", flush=True)
    means, differences = folder.path / "means.png", folder.path / "differences.png"
    for picture in (means, differences):
        picture.unlink(missing_ok=True)
    if can_plot() and summary.cells:
        from anthill_cli.experiments.lab.plot import draw_differences, draw_means

        draw_means(summary, means)
        draw_differences(summary, differences)
    say(f"The whole report is in {folder.path}.", "dim")
    return summary
