"""Finds the command of a linter or type checker whose errors a goal asks to fix, as the project configures it."""

import re
import shlex
from collections.abc import Iterator

from anthill_kernel.scenarios.builds.check.finding import scripts
from anthill_kernel.scenarios.builds.check.finding.folder import Folder, Found
from anthill_kernel.scenarios.builds.check.finding.node import manager_of

_NPX = "npx --no-install"
_TOOLS = {
    "mypy": "mypy {}",
    "pyright": "pyright",
    "ruff": "ruff check {}",
    "flake8": "flake8 {}",
    "pyflakes": "pyflakes {}",
    "pylint": "pylint --recursive=y {}",
    "eslint": f"{_NPX} eslint {{}}",
    "biome": f"{_NPX} biome check {{}}",
    "tsc": f"{_NPX} tsc --noEmit",
    "clippy": "cargo clippy --offline --all-targets -- -D warnings",
    "go vet": "go vet ./...",
    "staticcheck": "staticcheck ./...",
    "golangci-lint": "golangci-lint run",
    "rubocop": "rubocop {}",
}
"""With {} for the paths."""
_FAULTS = r"(?:errors?|warnings?|complaints?|violations?|findings?|issues|problems|failures?|lints?)"
_ASKS = (
    r"\b(?:fix|resolve|clean|clear|address|silence|remove|eliminate|rid of)\b[^\n]{0,60}?"
    rf"(?:TOOL(?:['\u2019]s)? (?:[\w-]+ ){{0,3}}?{_FAULTS}\b|{_FAULTS} (?:\w+ ){{1,2}}TOOL)"
    r"|\b(?:make|get)\b[^\n]{0,40}?TOOL (?:\w+ ){0,3}?(?:pass|happy|clean|green|succeed)"
    r"|\b(?:fix|satisfy|pass) TOOL\W*$"
    rf"|TOOL (?:reports|gives|finds|shows) (?:\w+ ){{0,3}}?{_FAULTS}\b[^\n]{{0,100}}\bfix\b"
)
_MYPYS_FILES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
_MAX_PATHS = 20


def linter_checks(goal: str, root: Folder) -> Iterator[list[Found]]:
    """For each such tool, its commands, best first."""
    for tool, usual in _TOOLS.items():
        named = rf"(?:`[^`\n]{{0,20}}\b{tool}\b[^`\n]{{0,100}}`|\b{tool}(?: check| --[\w=-]+){{0,5}}(?![\w./-]*\w))"
        if tool in goal.lower() and re.search(_ASKS.replace("TOOL", named), goal, re.IGNORECASE | re.MULTILINE):
            yield [*_commands(tool, usual, goal, root)]


def _commands(tool: str, usual: str, goal: str, root: Folder) -> Iterator[Found]:
    words = dict.fromkeys(word.rstrip(".:").removeprefix("./") for word in re.findall(r"[\w./-]+", goal))
    places = (word for word in words if re.search(r"\w[./]", word) and not word.startswith("-"))
    paths = [word for word in places if any(root.matching(rf"^{re.escape(word)}($|/|(?<=/))"))]
    paths = [path for path in paths if not re.search(r"\.(toml|ini|cfg|json|ya?ml|md|txt)$|\.config\.", path)]
    for quoted in re.findall(r"`([^`\n]+ [^`\n]+)`", goal):
        if _runs(tool, quoted):
            yield Found(
                f"{_NPX} {quoted}" if usual.startswith(_NPX) and quoted.startswith(tool) else quoted, "the goal"
            )
    if options := re.search(rf"\b{tool}((?: --strict| --select=[\w,]+)+)", goal):
        usual = usual.replace(" {}", f"{options[1]} {{}}")
    elif not (paths and "{}" in usual):
        yield from _configured(tool, root)
    if tool == "mypy" and not paths and (name := next((one for one in _MYPYS_FILES if _lists_files(root, one)), None)):
        yield Found(usual.replace(" {}", ""), name)
    everything = "src" if tool == "mypy" and any(root.matching(r"^src/.*\.py$")) else "."
    yield Found(usual.replace("{}", shlex.join(paths[:_MAX_PATHS]) or everything), "the goal")


def _configured(tool: str, root: Folder) -> Iterator[Found]:
    for name, script in scripts.package_scripts(root).items():
        if all(_runs(tool, step) for step in scripts.split(script) or [""]) and (tool != "tsc" or "--noEmit" in script):
            yield Found(f"{manager_of(root)} run {shlex.quote(name)}", "package.json")
    for name in filter(None, (root.first(*scripts.MAKEFILES), root.first(*scripts.JUSTFILES), root.first("tox.ini"))):
        for step in scripts.split(root.text(name)):
            step = re.sub(r"^commands *= *|^(uv|poetry|pdm) run( --\S+| dev)* | ?\{posargs(:([^}]*))?\}", r" \4", step)
            if " " in (step := " ".join(step.split())) and _runs(tool, step) and not re.search(r"[${}<>~!:]|==", step):
                yield Found(step, name)


def _runs(tool: str, step: str) -> bool:
    does_other_work = scripts.is_unfit([step]) or re.match(r".*\b(ruff|biome) format", step)
    return bool(re.match(rf"((python3? -m|npx|cargo|bundle exec) )?{tool}( (?!=)|$)", step)) and not does_other_work


def _lists_files(root: Folder, name: str) -> bool:
    section = re.search(r"(?ms)^\[(tool\.)?mypy\]$(.*?)(^\[|\Z)", root.text(name))
    return bool(section and re.search(r"(?m)^(files|packages|modules) *=", section[2]))
