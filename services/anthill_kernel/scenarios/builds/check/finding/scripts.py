"""Follows a command through npm's, make's and just's scripts, to tell whether it runs the tests and little else."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from anthill_kernel.scenarios.builds.check.finding.folder import Folder

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
JUSTFILES = ("justfile", "Justfile", ".justfile")
MAX_STEPS = 200
MAX_COMMAND = 1000
_MAX_CALLED, _MAX_SCRIPTS, _MAX_MAKEFILE = 20, 1000, 200_000

_RULE = re.compile(r"(?m)^@?(\w[^:\n]*)::?(?![:=])(.*)((?:\n(?:[ \t#].*)?$)*)")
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
    rf"^{_VARIABLES}((ba)?sh |python3? |node |\./)?[\w./-]*\b(run[_-]?)?(tests?|check)(\.(sh|py|[cm]?js))?( |$)"
)
_NEVER_A_CHECK = re.compile(
    r"(?<![\w.-])((?<![/:=])(install|ci|sync|audit|publish|deploy|release|upload|push|watch|serve|submodule)|curl|wget"
    r"|docker(-compose)?|podman|sudo|tox|nox|uvx|dlx|pipx|pre-commit|codecov|coveralls|nodemon|(cargo|pytest)-watch|ptw"
    r"|playwright|cypress|karma|go get|mod download)(?![\w./:=-])"
    r"|--(watch(All)?|ui|pdb|inspect\S*|looponfail|fix|write|(snapshot-)?update\S*)(?![\w-]|=false)"
    r"|\buv run .*(--python|-p|--with|--isolated)\b|\bnpx .*\w@|\b(jest|vitest)\b.* -u\b|\b(mocha|vitest|ava)\b.* -w\b"
)
_LINTER = re.compile(
    r"(?<![\w./-])([\w:-]*lint(:\S+)?|xo|(semi|ts-)?standard|prettier|biome|tsd|attw|knip|ruff|flake8|pyflakes|black"
    r"|isort|mypy|pyright|clippy|(go|rust)?fmt|staticcheck|rubocop)(?![\w./=-])|\btsc\b.*--noEmit"
)


def steps_of(command: str, folder: Folder) -> list[str]:
    """The simple commands that it comes to, in order."""
    tables = {tool: recipes(folder, tool) for tool in ("make", "just")} | {"npm": package_scripts(folder)}
    steps, waiting, seen = list[str](), split(command), set[tuple[str, str]]()
    for _ in range(MAX_STEPS):
        if not waiting:
            break
        called = [*_scripts_called(step := waiting.pop(0), tables)]
        waiting[:0] = [one for tool, name in called if (tool, name) not in seen for one in split(tables[tool][name])]
        seen.update(called)
        steps += [] if called else [step]
    return steps


def split(command: str) -> list[str]:
    parts = re.split(r"&&|\|\||[;\n]", command.replace("\\\n", " "))
    return [step[:MAX_COMMAND] for part in parts[: MAX_STEPS * 10] if (step := part.strip().lstrip("@+-( "))]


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
    named = islice(folder.table("package.json", "scripts").items(), _MAX_SCRIPTS)
    return {name: text for name, text in named if isinstance(text, str)}


def recipes(folder: Folder, tool: str) -> dict[str, str]:
    """What each target of make or just runs, with a call for each target that it needs."""
    return _recipes(folder.text(folder.first(*(MAKEFILES if tool == "make" else JUSTFILES)))[:_MAX_MAKEFILE], tool)


@lru_cache(8)
def _recipes(text: str, tool: str) -> dict[str, str]:
    text = text.replace("\\\n", " ")
    values = dict(re.findall(r"(?m)^(\w+)[ \t]*[:?]?=[ \t]*(.{0,200})", text)) | {"MAKE": "make"}
    found = defaultdict[str, str](str)
    for targets, after, body in _RULE.findall(text):
        needs, _, inline = after.partition("#")[0].partition(";")
        lines = [f"{tool} {need}" for need in needs.split() if "=" not in needs] + [inline]
        lines += [line for line in body.split("\n") if not line.strip().startswith("#")]
        script = re.sub(r"\$[({](\w+)[)}]", lambda name: values.get(name[1], name[0]), "\n".join(lines))
        for target in targets.split()[: _MAX_CALLED if tool == "make" else 1]:
            found[target] = f"{found[target]}\n{script}"[: MAX_COMMAND * 20]
    return dict(found)


def _scripts_called(step: str, tables: dict[str, dict[str, str]]) -> Iterator[tuple[str, str]]:
    if not (call := _RUNS_A_SCRIPT.match(step)):
        return
    words = [word.strip("'\"") for word in call["words"].split(" -- ")[0].split() if not word.startswith("-")]
    names = [word for word in words if word not in ("run", "run-script") and "=" not in word][:_MAX_CALLED]
    if (tool := call["tool"]) not in ("make", "just"):
        if tool in ("npm", "pnpm", "yarn", "bun"):
            names = names[:1]
        elif starts := tuple(name.rstrip("*") for name in names if name.endswith("*")):
            names += [name for name in tables["npm"] if name.startswith(starts)][:_MAX_CALLED]
        tool, names = "npm", [when + name for name in names if name in tables["npm"] for when in ("pre", "", "post")]
    yield from ((tool, name) for name in names if name in tables[tool])
