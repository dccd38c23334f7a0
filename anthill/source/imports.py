"""Adds an import statement to a source file, unless the file has it already."""

import re
from itertools import takewhile

from anthill.source.matching import words
from anthill.source.outline import outline


def add_import(language: str, text: str, statement: str) -> str:
    lines, old, name = text.split("\n"), outline(language, text), " ".join(statement.split())
    imports = [known for known in old if known.kind == "import"]
    wanted = statement.split("\n")
    if language == "go":  # importing a package twice is an error there
        specs = re.findall(r'((?:[\w.]+ )?("[^"]+"))', statement.rpartition("import ")[2] or statement)
        wanted = [f"import {spec}" for spec, package in specs if not any(package in known.name for known in imports)]
    elif language != "python":  # a name may be imported only once
        for known in imports:
            said = "\n".join(lines[known.start : known.end])
            if _module(said) != _module(name) or ("type" in words(said)) != ("type" in words(name)):
                continue
            if words(name) <= words(said):
                return text
            if words(said) < words(name):
                return "\n".join([*lines[: known.start], *wanted, *lines[known.end :]])
            if fresh := ", ".join(one for one in _braced(name) if one not in _braced(said)):
                name = f"{name.partition('{')[0]}{{ {fresh} }}{name.rpartition('}')[2]}"
                wanted = [name]
    preamble = list(takewhile(lambda known: known.kind == "import" or known.name in ("__doc__", "package"), old))
    preamble = [known for known in preamble if known.kind != "import" or "__future__" not in name]
    if preamble:
        return "\n".join([*lines[: preamble[-1].end], *wanted, *lines[preamble[-1].end :]])
    at = old[0].top if old else len(lines) - (lines[-1] == "")
    return "\n".join([*lines[:at], *wanted, *([""] if wanted and old else []), *lines[at:]])


def _module(statement: str) -> list[str]:
    return re.findall(r"""['"](.*?)['"]""", statement)[-1:]


def _braced(statement: str) -> list[str]:
    return [one.strip() for one in statement.partition("{")[2].partition("}")[0].split(",") if one.strip()]
