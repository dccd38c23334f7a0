"""Parses what `cargo test` prints into test cases. Its only format for programs needs a nightly compiler."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from anthill.contracts.guardians.checks import Case
from anthill_guardians.checks.locations import PathResolver
from anthill_guardians.checks.records import CUT_SHORT
from anthill_guardians.checks.tree import MAX_NAMED_TESTS, CheckTree, read_report

_TARGET = re.compile(r"^ +(?:Running (?:unittests )?(.*) \((.*)\)|Doc-tests (\S+))$", re.MULTILINE)
_TEST = re.compile(
    r"test (\S+|\S.* \(line \d+\))(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok$|FAILED$|ignored)?"
)
_FAILURE = re.compile(r"^---- (.*) stdout ----\n((?s:.*?))(?=^---- .* stdout ----$|^failures:$|\Z)", re.MULTILINE)
_DIAGNOSTIC = re.compile(r"^error(?!: could not compile).*\n(?:.+\n)*?(?=\n|error|warning|\Z)", re.MULTILINE)
_NOISE = re.compile(r"^note: run with `RUST_BACKTRACE.*|(?<=') \(\d+\)(?= panicked)", re.MULTILINE)
_DOC_LINE = re.compile(r" \(line (\d{1,9})\)$")


def narrowing(only: list[str], tree: CheckTree, paths: set[str]) -> list[str]:
    """The arguments that run just these tests. A project's own harness may not take them."""
    found = [re.fullmatch(r".*\.rs::([\w:]+)", case_id) for case_id in only]
    manifests = (read_report(tree.folder / path, tree) for path in paths if path.endswith("Cargo.toml"))
    if not 0 < len(found) <= MAX_NAMED_TESTS or not all(found) or any(b"harness" in text for text in manifests):
        return []
    return ["--", "--exact", *sorted({test[1] for test in found if test})]


def read_cargo(log: str, places: PathResolver) -> list[Case]:
    folder, _, log = log.partition("\n")
    near, sources = places.relative(f"{folder}/"), dict(_sources(log))
    log = places.relative(re.sub(r'(?m)^\{"reason":.*\n', "", log))
    # A cargo that a test starts may print here too, but it runs other programs.
    targets = [found for found in _TARGET.finditer(log) if not sources or _program(found) in sources]
    built = log[: targets[0].start()] if targets else log
    cases = []
    for crate in dict.fromkeys(re.findall(r"^error: could not compile `(.+?)`", built, re.MULTILINE)):
        errors = "\n".join(dict.fromkeys(_DIAGNOSTIC.findall(built)))
        frames = places.frames(errors, near)[::-1]
        cases.append(Case(id=crate, status="failed", unloaded=True, message=places.message(errors), frames=frames))
    for target, end in zip(targets, [*(found.start() for found in targets[1:]), len(log)], strict=False):
        source = places.relative(sources.get(_program(target)) or target[1] or target[3])
        cases += _target_cases(log[target.end() : end], source, near, places)
    return cases


def _program(target: re.Match[str]) -> str:
    return target[3] or posixpath.basename(target[2])


def _sources(log: str) -> Iterator[tuple[str, str]]:
    """Each test program and library that cargo built, with its first file."""
    for line in re.findall(r'^\{"reason":"compiler-artifact".*', log, re.MULTILINE):
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            built = json.loads(line)
            if built["executable"] or built["target"]["doctest"]:
                name = built["executable"] or built["target"]["name"].replace("-", "_")
                yield posixpath.basename(name), str(built["target"]["src_path"])


def _target_cases(text: str, source: str, near: str, places: PathResolver) -> list[Case]:
    results, finished = _results(text)
    messages = dict(_FAILURE.findall(text))
    cases = []
    # A documentation test is named by its line, which any edit moves. So those of one item are told apart by order.
    for name in sorted(results, key=lambda name: (_DOC_LINE.sub("", name), len(name), name)):
        status = results[name] or ("ok" if finished else "")
        case = Case(
            id=f"{source}::{_DOC_LINE.sub('', name)}",
            status="passed" if status == "ok" else "skipped" if status == "ignored" else "failed",
            path=_file(source, name, near, places),
        )
        if case.status == "failed":
            said = messages.get(name) or (_said_by_thread(name, text) if status else f"{CUT_SHORT}\n{text[-1000:]}")
            case = case.model_copy(
                update={"message": places.message(_NOISE.sub("", said)), "frames": places.frames(said, near)[::-1]}
            )
        cases.append(case)
    has_own_harness = not re.search(r"^running \d+ tests?$", text, re.MULTILINE)
    if has_own_harness and not re.search(r"^error: test failed", text, re.MULTILINE):
        cases.append(Case(id=source, status="passed", path=places.resolve(source)))
    elif has_own_harness or (not finished and all(results.values())):  # or it crashed, in no test that we can name
        message, frames = places.message(text[-2000:]), places.frames(text[-2000:], near)
        cases.append(Case(id=source, status="failed", unloaded=not has_own_harness, message=message, frames=frames))
    return cases


def _results(text: str) -> tuple[dict[str, str], bool]:
    """Each test's word, if that came on its own line, and whether the program got to its summary."""
    results: dict[str, str] = {}
    depth, listing = 0, False
    for line in text.split("\n"):
        if re.fullmatch(r"running \d+ tests?", line):
            depth += 1
        elif line.startswith("test result: "):
            depth = max(depth - 1, 0)
        elif depth == 1 and listing and line.startswith("    ") and line[4:] in results:
            results[line[4:]] = "FAILED"
        elif depth == 1 and (test := _TEST.search(line[:2000])):
            results.setdefault(test[1], test[2] or "")
        listing = line == "failures:" or (listing and line.startswith("    "))
    return results, not depth


def _said_by_thread(name: str, text: str) -> str:
    """With --nocapture, a panic is printed where it happens."""
    found = re.search(rf"thread '{re.escape(name)}'.*(\n.+){{0,20}}", text)
    return found[0] if found else ""


def _file(source: str, name: str, near: str, places: PathResolver) -> str | None:
    """The file of the innermost module that has one."""
    if _DOC_LINE.search(name):
        return places.resolve(name.partition(" - ")[0], near)
    modules = name.split("::")[:-1]
    stems = (posixpath.join(posixpath.dirname(source), *modules[:length]) for length in range(len(modules), 0, -1))
    files = (*(file for stem in stems for file in (f"{stem}.rs", f"{stem}/mod.rs")), source)
    return next((file for file in files if places.resolve(file) == file), None)
