"""Decides which ignored files a check needs. People keep secrets in such files, so a tool must clearly have made it."""

import re
from collections.abc import Collection

MAX_FILES = 1000
MAX_SOURCE_BYTES, MAX_MODULE_BYTES = 4 * 2**20, 64 * 2**20
FOLDER = re.compile(r"_*generated_*|gen")
"""The only ignored folders that are looked into."""

_CODE = r"pyi?|[cm]?[jt]s|[jt]sx|go|rs|rb|java|kt|c|cc|cpp|h|hpp"
_SOURCE = re.compile(rf"[^.].*\.({_CODE})")
_VERSION = re.compile(rf"_*version_*\.({_CODE}|txt)|_version_\w+\.py|(RELEASE-)?VERSION")
_MODULE = re.compile(r"\w+\.(cpython-[\w-]+|pypy[\w-]+|abi3)\.so")
_LOCKS = {"Cargo.lock": "Cargo.toml", "uv.lock": "pyproject.toml", "poetry.lock": "pyproject.toml"}
_COMPILED_FROM = {
    **dict.fromkeys(("js", "mjs", "cjs", "jsx", "ts"), ("ts", "mts", "cts", "tsx", "coffee")),
    **dict.fromkeys(("c", "cpp"), ("pyx", "py")),
    "so": ("py",),
}
_GENERATED = re.compile(rb"generated", re.IGNORECASE)
_HANDS_OFF = re.compile(rb"@generated|(do not|don't) (edit|modify|change)|will be (lost|overwritten)|by ANTLR", re.I)
_SETTINGS = re.compile(
    r"conf|setting|secret|credential|passw|private|local(?!e)|(?<![a-z])(env|auth|aws|firebase|keys?(?![a-z]))", re.I
)
_PASSWORD = re.compile(
    rb"""(passw(or)?d|secret|api_?key|access_?key|_token)\w{0,40}["']? {0,9}[:=] {0,9}["'][^"'\s]"""
    rb"|://[^\s/@\"']{1,200}@",
    re.IGNORECASE,
)


def size_limit(name: str, beside: Collection[str]) -> int:
    """0 if its name rules it out. `beside` are the names of the project's own files in its folder."""
    stem, suffix = name.partition(".")[0], name.rpartition(".")[2]
    if any(f"{stem}.{source}" in beside for source in _COMPILED_FROM.get(suffix, ())):
        return 0  # it would be run in place of the source that an ant edits
    if _MODULE.fullmatch(name):
        return MAX_MODULE_BYTES
    is_compiled = (suffix == "mo" and f"{stem}.po" in beside) or _LOCKS.get(name) in beside
    return MAX_SOURCE_BYTES if is_compiled or _VERSION.fullmatch(name) or _SOURCE.fullmatch(name) else 0


def is_made_by_a_tool(name: str, content: bytes) -> bool:
    """For a file with a `size_limit`."""
    if _VERSION.fullmatch(name) or not _SOURCE.fullmatch(name) or (name == "__init__.py" and not content.strip()):
        return True
    return bool(_GENERATED.search(content[:2048]) and _HANDS_OFF.search(content[:2048]))


def may_be_private(path: str, content: bytes) -> bool:
    """Tools write settings too. Here even a password that reads like a word counts."""
    is_text = not path.endswith((".so", ".mo"))
    return bool(_SETTINGS.search(path) or (is_text and _PASSWORD.search(content.replace(b"git@", b""))))
