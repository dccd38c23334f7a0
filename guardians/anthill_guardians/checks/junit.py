"""Parses JUnit XML, as pytest and most other test runners write it, into test cases."""

import re
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from anthill.contracts.guardians.checks import Case
from anthill_guardians.checks.locations import PathResolver


def read_junit(report: bytes, places: PathResolver) -> list[Case]:
    try:
        root = ElementTree.fromstring(report)
    except (ElementTree.ParseError, ValueError, LookupError):
        return []  # the same as no report: every test that was expected in it has failed
    return [_case(element, places) for element in root.iter("testcase")]


def _case(element: Element, places: PathResolver) -> Case:
    name, owner, file = element.get("name", ""), element.get("classname", ""), element.get("file", "")
    problem = next((child for child in element if child.tag in ("failure", "error")), None)
    skip = element.find("skipped")
    outcome = skip if problem is None else problem
    message, text = ("", "") if outcome is None else (outcome.get("message", ""), outcome.text or "")
    path, case_id = _identify(owner, name, file, places)
    if problem is not None and not (message or text):  # Meson has only what the test printed
        text = "\n".join(element.findtext(stream, "") for stream in ("system-out", "system-err"))
    if re.search(r"^\tat ", text, re.MULTILINE):
        message, text = text.partition("\n\tat ")[0], _java_places(text)
    errors = "\n".join(re.findall(r"^E {1,3}(.*)", text, re.MULTILINE))  # pytest marks the lines that matter
    return Case(
        id=case_id,
        status="passed" if outcome is None else "skipped" if problem is None else "failed",
        path=path,
        unloaded=message == "collection failure",
        message=places.message(errors or message or text),
        frames=places.frames(text),
    )


def _identify(owner: str, name: str, file: str, places: PathResolver) -> tuple[str | None, str]:
    """The test's file and id. pytest writes `tests/test_a.py::Class::test` as `tests.test_a.Class` and `test`."""
    parts = (owner or name).split(".")
    for length in range(len(parts), 0, -1):
        module = "/".join(parts[:length]) + ".py"
        if path := places.resolve(module):
            return path, "::".join([module, *parts[length:], *([name] if owner else [])])
    source = owner.partition("$")[0].replace(".", "/")
    names = [file] if file else [f"{source}.{suffix}" for suffix in ("java", "kt", "groovy", "scala")]
    return next(filter(None, map(places.resolve, names)), None), "::".join(filter(None, (owner, name)))


def _java_places(trace: str) -> str:
    """A JVM's frames, outermost first. Each names its file without a folder, which its package gives."""
    frames = re.findall(r"^\tat (?:\S*/)?((?:\w+\.)*)[\w$]+\.[^.(\n]+\((\w+\.\w+:\d+)\)", trace, re.MULTILINE)
    return "\n".join(package.replace(".", "/") + place for package, place in reversed(frames))


def without_retries(cases: list[Case]) -> list[Case]:
    """Gradle writes each try of a test as a case of its own, and tries again only after a failure."""
    kept: list[Case] = []
    failed_at: dict[str, int] = {}
    for case in cases:
        at = failed_at.pop(case.id, len(kept))
        kept[at : at + 1] = [case]
        if case.status == "failed":
            failed_at[case.id] = at
    return kept
