"""Parses source with tree-sitter. A grammar is imported when it is first needed. Other files are plain text."""

from functools import cache, lru_cache
from importlib import import_module
from pathlib import PurePosixPath

import tree_sitter

_BY_SUFFIX = {
    ".py": "python",
    ".go": "go",
    ".tsx": "tsx",
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
}
_ONLY_OUTLINED = {".rs": "rust", ".java": "java", ".c": "c", ".h": "c"}


@lru_cache(2**15)
def language_of(path: str) -> str | None:
    """Its language, if that is edited by definition."""
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)


@lru_cache(2**15)
def grammar_of(path: str) -> str | None:
    """Its language, if that can be outlined."""
    return language_of(path) or _ONLY_OUTLINED.get(PurePosixPath(path).suffix)


def language_named(name: str) -> str | None:
    """Look a language up by its name or file suffix, as in the label of a code fence."""
    return name if name in _BY_SUFFIX.values() else _BY_SUFFIX.get(f".{name}")


@cache
def _grammar(language: str) -> tree_sitter.Language:
    if language in ("typescript", "tsx"):
        return tree_sitter.Language(getattr(import_module("tree_sitter_typescript"), f"language_{language}")())
    return tree_sitter.Language(import_module(f"tree_sitter_{language}").language())


def parse(language: str, text: str) -> tree_sitter.Node:
    return tree_sitter.Parser(_grammar(language)).parse(text.encode()).root_node


def syntax_error_line(language: str, text: str) -> int | None:
    node = parse(language, text if text.endswith("\n") else text + "\n")
    if not node.has_error:
        return None
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node.start_point[0] + 1
