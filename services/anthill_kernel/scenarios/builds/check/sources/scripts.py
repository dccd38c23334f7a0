"""Follows a command through npm's, make's and just's scripts, to tell whether it runs the tests and little else."""

import re
from collections.abc import Iterator

from anthill_kernel.scenarios.builds.check.sources.folder import Folder

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")
MAX_STEPS = 200
MAX_COMMAND = 1000

_VARIABLES = r"(?:\w+=\S* +)*"
_RUNS_A_SCRIPT = re.compile(
    rf"{_VARIABLES}(?:cross-env +{_VARIABLES})?(?:(?:nyc|c8)(?: +-\S+)* +)?"
    r"(?P<tool>npm|pnpm|yarn|bun(?= +run)|make|just|run-[sp]|npm-run-all2?) +(?P<words>.*)"
)
_RUNNER = re.compile(
    r"(?<![\w.-])(?<!--)(py\.?test|unittest|nose2|jest|vitest|_?mocha|ava|tape?|uvu|jasmine|qunit|borp|ctest|rspec"
    r"|phpunit|pest|bats|prove|busted|(node|tsx) .*--test|(go|cargo|bun|deno|meson|mix|dotnet|swift|dart|flutter|zig"
    r" build|rake|rails|composer|sbt|stack|cabal|dune|bazel|hatch|pdm|manage\.py|react-scripts) (run)?test|nextest"
    r"|(mvnw?|gradlew?) .*\b(test|verify|check))(?![\w-]|\.(?!js\b))"
)
_TEST_SCRIPT = re.compile(
    r"^((ba)?sh |python3? |node |\./)?[\w./-]*\b(run[_-]?)?(tests?|check)(\.(sh|py|[cm]?js))?( |$)"
)
_NEVER_A_CHECK = re.compile(
    r"(?<![\w.-])(?<!--no-)(install|ci|sync|audit|publish|deploy|release|upload|push|curl|wget|docker(-compose)?|podman"
    r"|sudo|tox|nox|uvx|dlx|pipx|pre-commit|codecov|coveralls|nodemon|(cargo-|pytest-)?watch|ptw|serve|playwright"
    r"|cypress|karma|go get|mod download|submodule)(?![\w./:=-])"
    r"|--(watch(All)?|ui|pdb|inspect\S*|looponfail|fix|write|(snapshot-)?update\S*)(?![\w-]|=false)"
    r"|\buv run .*(--python|-p|--with|--isolated)\b|\bnpx .*\w@|\b(jest|vitest)\b.* -u\b|\b(mocha|vitest|ava)\b.* -w\b"
)
_LINTER = re.compile(
    r"(?<![\w./-])([\w:-]*lint(:\S+)?|xo|(semi|ts-)?standard|prettier|biome|tsd|attw|knip|ruff|flake8|pyflakes|black"
    r"|isort|mypy|pyright|clippy|(go|rust)?fmt|staticcheck|rubocop)(?![\w./=-])|\btsc\b.*--noEmit"
)


def steps_of(command: str, folder: Folder) -> list[str]:
    """The simple commands that it comes to, in order."""
    steps, waiting, seen = [], split(command), set[tuple[str, str]]()
    while waiting and len(steps) + len(seen) < MAX_STEPS:
        step = waiting.pop(0)
        called = [(name, body) for name in _scripts_called(step) if (body := _body(folder, *name)) is not None]
        waiting[:0] = [one for name, body in called if name not in seen for one in split(body)]
        seen.update(name for name, _ in called)
        steps += [] if called else [step]
    return steps


def split(command: str) -> list[str]:
    parts = re.split(r"&&|\|\||[;\n]", command.replace("\\\n", " "))
    return [step[:MAX_COMMAND] for part in parts if (step := part.strip().lstrip("@+-( "))]


def is_runner(step: str) -> bool:
    return bool(_RUNNER.search(step))


def runs_tests(steps: list[str]) -> bool:
    return any(is_runner(step) or (_TEST_SCRIPT.search(step) and not step.startswith("test ")) for step in steps)


def is_unfit(steps: list[str]) -> bool:
    """Whether it needs the network, never ends, or rewrites what it should judge."""
    return any(_NEVER_A_CHECK.search(step) for step in steps if not step.startswith("echo "))


def lints(steps: list[str]) -> bool:
    """A linter's old complaints would keep the tests from running, and become the goal."""
    return any(_LINTER.search(step) and not is_runner(step) for step in steps if not step.startswith("echo "))


def package_scripts(folder: Folder) -> dict[str, str]:
    return {name: text for name, text in folder.table("package.json", "scripts").items() if isinstance(text, str)}


def recipe(folder: Folder, tool: str, target: str) -> str | None:
    """What a target of make or just runs, with a call for each target that it needs."""
    text = folder.text(folder.first(*(MAKEFILES if tool == "make" else JUSTFILES))).replace("\\\n", " ")
    name = re.escape(target)
    head = rf"(?:[\w.-]+ +){{0,9}}{name}(?: +[\w.-]+){{0,9}} *" if tool == "make" else rf"@?{name}(?: [^:\n]*)?"
    if not (rules := re.findall(rf"(?m)^{head}::?(?![:=])(.*)((?:\n(?:[ \t#].*)?$)*)", text)):
        return None
    lines = []
    for after, body in rules:
        needs, _, inline = after.partition("#")[0].partition(";")
        lines += [f"{tool} {need}" for need in needs.split() if "=" not in needs] + [inline]
        lines += [line for line in body.split("\n") if not line.strip().startswith("#")]
    values = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*(.{0,200})", text)) | {"MAKE": "make"}
    return re.sub(r"\$[({](\w+)[)}]", lambda name: values.get(name[1], name[0]), "\n".join(lines)[: MAX_COMMAND * 20])


def _scripts_called(step: str) -> Iterator[tuple[str, str]]:
    if call := _RUNS_A_SCRIPT.match(step):
        words = [word.strip("'\"") for word in call["words"].split(" -- ")[0].split() if not word.startswith("-")]
        names = [word for word in words if word not in ("run", "run-script") and "=" not in word]
        is_one = call["tool"] in ("npm", "pnpm", "yarn", "bun")
        yield from ((call["tool"], name) for name in (names[:1] if is_one else names))


def _body(folder: Folder, tool: str, name: str) -> str | None:
    if tool in ("make", "just"):
        return recipe(folder, tool, name)
    scripts = package_scripts(folder)
    names = [one for one in scripts if one == name or (name.endswith("*") and one.startswith(name.rstrip("*")))]
    return "\n".join(scripts.get(f"{when}{one}", "") for one in names for when in ("pre", "", "post")) or None
