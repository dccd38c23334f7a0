"""Finds the files that are part of the check's command: the scripts that judge the code, and what they compare with."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from anthill.source.languages import language_of
from anthill.source.outline import outline
from anthill_kernel.scenarios.builds.check.finding.folder import Folder
from anthill_kernel.scenarios.builds.check.finding.scripts import JUSTFILES, MAKEFILES, steps_of
from anthill_kernel.scenarios.builds.check.guards.references import imported
from anthill_kernel.scenarios.builds.locate.codebase import Codebase, SourceFile
from anthill_kernel.scenarios.builds.locate.paths import is_code

_RECIPES = {"g?make": MAKEFILES, "just": JUSTFILES, "npm|yarn|pnpm": ("package.json",), "tox": ("tox.ini",)}
_RUNS = re.compile(
    r"(?:^|[;&|(]|(?:\b(?:(?:ba|z|da)?sh|python[\d.]*|node|tsx|ts-node|bun|ruby|perl|php|lua|Rscript|java|run|source)"
    r"|\$[({]?[A-Z_]+[)}]?)(?: +-\S+)*)[\s@]*['\"]?(?:\./)?$"
)
_IS_COMPARED = re.compile(r"[^;&|\n]*(\| *|>[^;&|\n]*(&&|[;\n]) *)(diff|cmp)\b")
_OUTPUT_IS_TESTED = re.compile(
    r"""<\(|(\[|\btest|\bassert\w*) [^;&|]*\$\([^)]*$|\b(out|got|actual|result)\w*="?\$\([^)]*$"""
)
_NAMED_A_JUDGE = re.compile(r"check|verif|valid|test|smoke|(?<![a-z])(bench(mark)?s?|perf|grader?|judge)(?![a-z])")
_ENTRY_POINT = re.compile(r"(^|/)(_*main_*|app|cli|server|manage|index)\.\w+$")
_EXIT = r"(?:[eE]xit\(|exitCode *= *)"
_COMPUTES_ITS_EXIT = re.compile(rf"{_EXIT}(?!\w*main\()[^#\n]*(\b(if|not|bool|len)\b|[<>?!]|==)")
_FAILS = re.compile(rf"{_EXIT}(?![0)]|\w*main\()|\blog\.Fatal|\b(exit 1|abort|die)\b")
_COMPARES = re.compile(
    r"\b(if|unless)\b(?!.*(__name__|require\.main|argv|Args|\bnil\b|\bos\.|exists)).*([!=]=| [<>]=? |(not |!)[\w.]+\()"
)
_GIVES_A_VERDICT = re.compile(r"""(?i)['"`][^'"`\n]*\b(expected|too slow|mismatch|regress\w+|wrong|(?-i:FAIL\w*))\b""")
_TAKES_INPUT = re.compile(r"argv|argparse|\b(click|typer|stdin|ARGV|Args)\b|\binput\(")
_REACHES_OUT = re.compile(r"""subprocess|child_process|os/exec|os\.system|require_relative|['"]\.\.?/""")


def named_files(command: str, paths: Iterable[str]) -> list[str]:
    """The files that a command names, by path or as `python -m` would."""
    modules = {f"{module.replace('.', '/')}.py" for module in re.findall(r"-m +([\w.]+)", command)}
    return [path for path in paths if path in modules or (path in command and _mentions(command, path))]


def steps(command: str, texts: Mapping[str, str]) -> list[str]:
    """The simple commands that it comes to, through the recipes of make, just and npm."""
    recipes = [SourceFile(path, texts[path]) for paths in _RECIPES.values() for path in paths if path in texts]
    return steps_of(command, Folder(Codebase(recipes, (file.path for file in recipes))))


def check_files(command: str, texts: Mapping[str, str]) -> set[str]:
    """The files that are part of the check, not of the program: those that a command runs, and that they run."""
    check_paths: set[str] = set()
    scripts = [command]
    while scripts:
        script = scripts.pop()
        run = "\n".join([*(followed := steps(script, texts)), script])
        found = {path for path in named_files(run, texts) if _belongs_to_check(path, texts, run)}
        found |= {*_recipes("\n".join(followed), texts)}  # which of their parts run is not known
        scripts += [texts[path] for path in found - check_paths if not language_of(path)]
        check_paths |= found
    return check_paths.union(*(_recipes(one, texts) for one in [command, *(texts[path] for path in check_paths)]))


def _recipes(script: str, texts: Mapping[str, str]) -> Iterator[str]:
    for tool, paths in _RECIPES.items():
        if re.search(rf"(?m)(^|[;&|(])[\s@]*(\w+=\S* +|\w+ run |exec |time |python3? -m )*({tool})\b", script):
            yield from (path for path in paths if path in texts)


def _belongs_to_check(path: str, texts: Mapping[str, str], script: str) -> bool:
    mentions = _mentions(script, path)
    before = [script[: mention.start()].rpartition("\n")[2] for mention in mentions]
    if before and not any(map(_RUNS.search, before)):
        return not language_of(path) and any(re.search(r"(\b(diff|cmp)\b[^;&|]*|< *)$", line) for line in before)
    if _NAMED_A_JUDGE.search(path):
        return True
    if any(_IS_COMPARED.match(script, one.end()) for one in mentions) or any(map(_OUTPUT_IS_TESTED.search, before)):
        return False
    if not is_code(path) or path.endswith("sh"):
        return True
    return bool(re.search(r"assert|unittest|pytest|doctest", texts[path])) or _judges(path, texts)


def _judges(path: str, texts: Mapping[str, str]) -> bool:
    """Whether a script tries the project's code and fails on a wrong outcome. A program fails on wrong input."""
    text, language = texts[path], language_of(path)
    lines, found = text.split("\n"), outline(language, text) if language else []
    throws = any(re.search(r"\b(raise|throw)\b", one.text(lines)) for one in found if one.kind == "statement")
    reasons = _GIVES_A_VERDICT.search(text) or (_COMPARES.search(text) and not _TAKES_INPUT.search(text))
    if _ENTRY_POINT.search(path) or not (
        _COMPUTES_ITS_EXIT.search(text) or (reasons and (throws or _FAILS.search(text)))
    ):
        return False
    modules = re.findall(r"(?m)^\s*(?:from|import) (\w+)", text) if language == "python" else []
    if not (_REACHES_OUT.search(text) or set(modules) - sys.stdlib_module_names or language == "go"):
        return False
    stem = PurePosixPath(path).stem
    users = {one: other for one, other in texts.items() if stem in other and one != path}
    return path not in imported(users | {path: ""}, users, ("", "src/"))


def _mentions(command: str, path: str) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?:(?<![\w./-])|(?<=\./)){re.escape(path)}(?![\w./-])", command))
