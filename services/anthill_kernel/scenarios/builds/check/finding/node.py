"""Finds a Node project's check: its `test` script, a narrower one, or the runner itself."""

import re
import shlex
from collections.abc import Iterator

from anthill_kernel.scenarios.builds.check.finding import scripts
from anthill_kernel.scenarios.builds.check.finding.folder import Folder, Found

RUNNERS = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha", "ava": "ava", "jasmine": "jasmine"}
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_NARROWER = re.compile(r"tests?[:_-](only|unit|node|run|js|src|spec)|unit([:_-]?tests?)?|tests|spec|jest|mocha|vitest")
_COVERAGE = re.compile(r"\b(nyc|c8)( +-\S+( +(?!node\b|tape?\b|mocha\b|ava\b|uvu\b|jest\b)[^\s-]\S*)?)* +")
_PLACEHOLDER = re.compile(r"(echo\b.*|exit \d+|true|:)")
_DEFAULT_FILES = r"(^|/)test/.*\.[cm]?js$|(^|/)(test(-[^/]*)?|[^/]*[._-]test)\.[cm]?[jt]s$"


def node_checks(folder: Folder) -> Iterator[Found]:
    manager, named = manager_of(folder), scripts.package_scripts(folder)
    whole = scripts.steps_of("npm test", folder) if "test" in named else []
    is_broken = bool(folder.text("package.json").strip("{} \n")) and not folder.table("package.json")
    has_script = is_broken or not all(map(_PLACEHOLDER.fullmatch, whole))
    if has_script and not (scripts.is_unfit(whole) or scripts.lints(whole)):
        yield from _with(manager, "test", folder)
    for name in filter(_NARROWER.fullmatch, named):
        steps = scripts.steps_of(f"npm run {name}", folder)
        is_all = {*filter(scripts.is_runner, whole)} <= {*steps} or scripts.is_unfit(
            [*filter(scripts.is_runner, whole)]
        )
        if is_all and scripts.runs_tests(steps) and not (scripts.is_unfit(steps) or scripts.lints(steps)):
            yield from _with(manager, f"run {name}", folder)
    kept = [step for step in whole if not (scripts.is_unfit([step]) or scripts.lints([step]))]
    if kept != whole and scripts.runs_tests(kept):
        yield _directly(kept, folder)
    bare = [_COVERAGE.sub("", step) for step in kept if scripts.is_runner(step)]
    if bare and bare != whole:
        yield _directly(bare, folder)
    if has_script and scripts.lints(whole) and not scripts.is_unfit(whole):
        yield from _with(manager, "test", folder)
    if not has_script and folder.first("pnpm-workspace.yaml"):
        yield folder.found("pnpm -r --no-bail test", "pnpm-workspace.yaml")
    elif not has_script and "workspaces" in folder.table("package.json"):
        yield folder.found("npm test --workspaces --if-present", "package.json")
    listed = folder.table("package.json", "devDependencies") | folder.table("package.json", "dependencies")
    if runner := next((run for name, run in RUNNERS.items() if name in listed), None):
        yield folder.found(f"npx --no-install {runner}", "package.json")
    elif not has_script and any(folder.matching(_DEFAULT_FILES)):
        yield folder.found("node --test", None)


def manager_of(folder: Folder) -> str:
    pinned = str(folder.table("package.json").get("packageManager")).partition("@")[0]
    if pinned in ("npm", *_LOCKS.values()):
        return pinned
    return _LOCKS.get(folder.first("package-lock.json", *_LOCKS) or "", "npm")


def _with(manager: str, words: str, folder: Folder) -> Iterator[Found]:
    """npm runs most scripts just as well, where the project's own manager is missing or wants the network."""
    yield folder.found("bun run test" if (manager, words) == ("bun", "test") else f"{manager} {words}", "package.json")
    yield folder.found(f"npm {words}", "package.json")


def _directly(steps: list[str], folder: Folder) -> Found:
    """With the project's programs on PATH, as in a script."""
    is_a_package = len(steps) == 1 and re.match(r"(?!node |sh |bash |npx )[\w-]+( |$)", steps[0])
    words = steps[0] if is_a_package else f"-c {shlex.quote(' && '.join(steps))}"
    return folder.found(f"npx --no-install {words}", "package.json")
