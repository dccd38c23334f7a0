"""Benchmarks whether real projects' tests give the same results in the sandbox as outside it, by `anthill check`.

python -m benchmarks.projects MANIFEST RESULTS_FOLDER [NAME_OR_TAG ...]

The manifest is a JSON list of `Project`. The stack is the one that any command would use: ANTHILL_URL's, or an embedded
one. A project that has a result in the folder is not run again. Each check really runs outside, in the project's own
folder, and files that appear there meanwhile are removed.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from string import Template

from pydantic import TypeAdapter

from anthill.base.config_files import Entry
from anthill.base.wire import Wire
from anthill_cli.check.verdict import Verdict
from anthill_cli.client.connect import open_kernel
from anthill_cli.client.env_files import command_settings
from anthill_cli.terminal import printable

_NAMED_DIFFERENCES = 2


class Plain(Entry):
    """A run outside, with nothing of Anthill's."""

    exit_code: int
    passed: int
    """By the runner's own count."""
    totals: str
    """As the runner printed them."""
    seconds: float


class Project(Entry):
    name: str
    version: str
    language: str
    runner: str
    folder: Path
    check: str
    setup: str | None = None
    environment: dict[str, str] = {}
    """A value may use others, as in `/project/.venv/bin:$PATH`."""
    tags: list[str] = []
    plain: Plain
    may_lack_report: bool = False
    """Its runner is none that Anthill reads test by test. With no report, `plain.totals` must be in the output."""


class Crash(Wire):
    error: str


def try_project(project: Project) -> Verdict | Crash:
    command = [sys.executable, "-P", "-m", "anthill_cli", "check", "--json", "--repo", str(project.folder)]
    command += ["--check", project.check, *(["--setup", project.setup] if project.setup else [])]
    variables = {name: Template(value).substitute(os.environ) for name, value in project.environment.items()}
    before = _paths(project.folder)
    try:
        ran = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    finally:  # what the run outside built must not help a later run inside
        for path in sorted(_paths(project.folder) - before, reverse=True):
            path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
    if "differences" in json.loads(ran.stdout or "{}"):
        return Verdict.model_validate_json(ran.stdout)
    return Crash(error=ran.stderr.strip().rpartition("\n")[2])


def _paths(folder: Path) -> set[Path]:
    found = set[Path]()
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        found.update(Path(parent, name) for name in (*folders, *files))
    return found


def objection(project: Project, result: Verdict | Crash) -> str | None:
    """Why it does not count as the same."""
    if isinstance(result, Crash):
        return f"Error: {result.error}"
    inside, outside = result.inside, result.outside
    if result.failure or not (inside and outside):
        return f"Cannot start: {result.failure.detail if result.failure else result.outside_reason}"
    if result.differences:
        first = (f"{one.test} ({one.inside}, not {one.outside})" for one in result.differences[:_NAMED_DIFFERENCES])
        return f"{len(result.differences):,} differ: {'; '.join(first)}"
    if not inside.exit_code == outside.exit_code == project.plain.exit_code:
        return f"Exit code {inside.exit_code} inside, {outside.exit_code} outside, {project.plain.exit_code} when plain"
    if not (inside.passed or (project.may_lack_report and project.plain.totals in inside.output)):
        return "No test is known to have passed"
    return None


def table(results: list[tuple[Project, Verdict | Crash]]) -> str:
    rows = [["Project", "Language", "Runner", "Tests passing", "Result", "Inside, s", "Outside, s"], ["---"] * 7]
    for project, result in results:
        sides = (None, None) if isinstance(result, Crash) else (result.inside, result.outside)
        passed = sides[0].passed if sides[0] else 0
        tests = f"{passed:,}" + f" (plain: {project.plain.passed:,})" * (passed != project.plain.passed)
        said = objection(project, result) or ("Same" if passed else "Same, by exit code and printed totals")
        if isinstance(result, Verdict) and result.changed_ids:
            said += f"; {result.changed_ids} changing ids"
        runner = project.runner + ", with `--setup`" * bool(project.setup)
        seconds = [f"{side.seconds:.1f}" if side else "" for side in sides]
        rows.append([f"{project.name} {project.version}", project.language, runner, tests, said, *seconds])
    lines = ["| " + " | ".join(printable(cell)[:240].replace("|", r"\|") for cell in row) + " |" for row in rows]
    same = sum(objection(project, result) is None for project, result in results)
    return "\n".join([*lines, "", f"{same} of {len(results)} are the same."])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("only", nargs="*", metavar="NAME_OR_TAG")
    options = parser.parse_args()
    projects = TypeAdapter(list[Project]).validate_json(options.manifest.read_bytes())
    if unknown := set(options.only).difference(*([project.name, *project.tags] for project in projects)):
        parser.error(f"the manifest has no {', '.join(sorted(unknown))}")
    options.results.mkdir(parents=True, exist_ok=True)
    results = list[tuple[Project, Verdict | Crash]]()
    with open_kernel(command_settings(), with_model=False):  # keeps one stack up for them all
        for project in projects:
            if options.only and {project.name, *project.tags}.isdisjoint(options.only):
                continue
            if not (saved := options.results / f"{project.name}.json").exists():
                saved.write_text(try_project(project).model_dump_json(indent=1))
            results.append((project, result := TypeAdapter(Verdict | Crash).validate_json(saved.read_bytes())))
            print(printable(f"{project.name}: {objection(project, result) or 'same'}")[:240], file=sys.stderr)
    print(table(results))


if __name__ == "__main__":
    main()
