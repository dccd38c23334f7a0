"""Decides which file a code block is for. A given name is trusted; an unnamed block may be an example or a command."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import PurePosixPath

from anthill.base.errors import Refusal
from anthill.contracts.guardians.workspaces import safe_path
from anthill.contracts.turn.turns import Target
from anthill.source.languages import language_named, language_of
from anthill.source.outline import MAIN_GUARD, flatten, outline
from anthill_cells.replies import leads, names
from anthill_cells.replies.blocks import Block
from anthill_cells.replies.replacements import Replacement
from anthill_cells.replies.rewrite import as_definitions
from anthill_cells.replies.strays import imports_itself, is_echoed_test, is_test

Read = Callable[[str], Awaitable[str | None]]

_NOT_SOURCE = {"bash", "sh", "shell", "console", "terminal", "output", "pytest", "json", "cmd", "powershell"}
_FILE_FORMATS = {"markdown", "md", "rst", "yaml", "yml", "toml", "ini", "html", "css", "xml", "sql", "dockerfile"}
_SUFFIXES = {*_FILE_FORMATS, "txt", "json", "cfg", "csv", "sh", "rs", "java", "c", "h", "cpp", "rb", "php"}


class Draft:
    """The files that a reply has opened, before and after its edits so far."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self.original: dict[str, str | None] = {}
        self.current: dict[str, str] = {}

    async def open(self, path: str) -> str | None:
        if path not in self.original:
            self.original[path] = await self._read(safe_path(path))
        return self.current.get(path, self.original[path])

    def text(self, path: str) -> str:
        return self.current.get(path, self.original[path]) or ""

    def changed(self) -> dict[str, str]:
        return {path: text for path, text in self.current.items() if text != self.original[path]}


def is_quote(code: str, text: str) -> bool:
    """Whether the text has these lines, at whatever depth."""
    lines = code.strip("\n").split("\n")
    indents = dict.fromkeys(re.findall(rf"^([ \t]*){re.escape(lines[0])}", text, re.MULTILINE))
    moved = ("\n".join(indent + line if line else "" for line in lines) for indent in indents)
    return any(f"\n{one}\n" in f"\n{text}\n" for one in moved)


class Targeting:
    def __init__(self, draft: Draft, targets: list[Target], named: set[str | None]) -> None:
        """`named` has the names that the reply gave its blocks."""
        self._draft = draft
        self._targets = targets
        self._known = [target.path for target in targets]
        self._named = named

    async def split(self, block: Block) -> list[Block]:
        """Several files may share a fence, each under a comment that names it."""
        parts, lines, start = [], block.code.split("\n"), 0
        owner = (await self._resolve(block.path)).path if block.path else next(iter(self._known), "")
        original = (self._draft.original.get(owner) or "").split("\n")
        for at, line in enumerate(lines if language_of(owner) else []):
            is_apart = at and (block.name_comment or not lines[at - 1].strip())
            name = is_apart and line[:1] in "#/" and names.in_comment(line, self._known)
            is_echo = name and "test" in name and not block.name_comment and name not in self._known
            if name and language_of(name) and line not in original and not is_echo:
                parts.append(replace(block, code="\n".join(lines[start:at]).strip("\n")))
                block, start = Block("", block.language, name, name_comment=line), at + 1
        return [*parts, replace(block, code="\n".join(lines[start:]).strip("\n"))]

    async def for_replacement(self, block: Block, replacement: Replacement) -> Target:
        def quotes(path: str) -> bool:
            return replacement.is_in(self._draft.text(path))

        if name := replacement.path or block.path or await self._destination(block):
            return await self._correct_name(name, lambda target: any(replacement.old) and quotes(target.path))
        mentioned = [name for name in names.in_sentence(block.lead, self._known) if _is_a_file(name)]
        for target in (*[await self._resolve(name) for name in mentioned], *self._targets):
            if quotes(target.path):
                return target
        raise Refusal("the lines to replace are in none of the files shown; quote them exactly")

    async def for_code(self, block: Block) -> Target | None:
        """None for an example, a command or its output."""
        if name := block.path or await self._destination(block) or await self._under_heading(block):
            is_new = re.search(r"\b(new file|create)\b|\(new\b", block.lead, re.IGNORECASE)
            named = await self._correct_name(name, lambda target: not is_new and self._resembles(block, target))
            language = language_of(named.path)
            return None if language and block.language in _NOT_SOURCE and not _defines(language, block.code) else named
        target = await self._guess(block)
        if target and block.language in _NOT_SOURCE and language_of(target.path):
            return None
        is_quoted = any(block.code.strip() in (text or "") for text in self._draft.original.values())
        language = _label_language(block)
        is_foreign = (
            language and language not in map(language_of, self._draft.original) and _defines(language, block.code)
        )
        if (
            target is None
            and (block.language in _FILE_FORMATS or is_foreign)
            and not (is_quoted or leads.is_example(block))
        ):
            raise Refusal(f"its {block.language} block names no file; give the file's path on the line above it")
        return target

    async def _destination(self, block: Block) -> str | None:
        word = re.fullmatch(r"[#*` ]*(\w[\w-]{0,60}(?:/[\w-]{1,60})*)[*`: ]*", block.lead[:300])
        if word and await self._draft.open(word[1]) is not None:  # a file with no suffix
            return word[1]
        name = names.as_destination(block.lead) or leads.presented_file(block, self._known)
        is_command = name and block.language in _NOT_SOURCE - {"json"} and not name.endswith(".sh")
        return name if name and not is_command and (_is_a_file(name) or name in self._known) else None

    async def _under_heading(self, block: Block) -> str | None:
        """Only definitions go to the file that a heading names: loose lines under it are there to explain."""
        name = names.in_heading(block.heading) or ""
        others = set(filter(language_of, names.in_sentence(block.lead, self._known))) - {name}
        if others or leads.is_example(block) or not (language := language_of(name)):
            return None
        if not _defines(language, block.code) or ("test" in name) != any(map(is_test, outline(language, block.code))):
            return None
        is_new = re.search(r"\b(create|new|add)\s", block.heading, re.IGNORECASE)
        return name if is_new or self._draft.original[(await self._resolve(name)).path] is not None else None

    async def _resolve(self, name: str) -> Target:
        path = safe_path(name.replace("\\", "/").removeprefix("./"))
        await self._draft.open(path)
        shown = (target for target in self._targets if target.path == path)
        return next(shown, Target(path=path, whole=self._draft.original[path] is None))

    async def _correct_name(self, name: str, is_for: Callable[[Target], bool]) -> Target:
        """Corrects `Calc.py` or `path/to/calc.py` to src/calc.py, if the block has that file's code. No other name."""
        named = await self._resolve(name)
        if named in self._targets or await self._draft.open(named.path) is not None:
            return named
        tail = "/" + re.sub(r"^(path/to/|[ab]/)", "", named.path.lower())
        alike = [one for one in self._targets if f"/{one.path.lower()}".endswith(tail) and one.path not in self._named]
        return next(filter(is_for, alike), named)

    def _resembles(self, block: Block, target: Target) -> bool:
        if language_of(target.path):
            return self._fit_score(block, target) > 1
        lines = set(filter(None, (self._draft.original[target.path] or "").split("\n")))
        return 2 * len(lines.intersection(block.code.split("\n"))) >= len(lines) > 0

    async def _guess(self, block: Block) -> Target | None:
        spoken = [name for name in names.in_sentence(block.lead, self._known) if language_of(name)]
        mentioned = [await self._resolve(name) for name in spoken if block.language not in _NOT_SOURCE]
        scores = {target.path: self._fit_score(block, target) for target in (*self._targets, *mentioned)}
        best = max(self._targets, key=lambda target: (scores[target.path], target in mentioned), default=None)
        others = [target for target in mentioned if target not in self._targets]
        is_new = best not in mentioned and re.search(r"\bnew\b|^\W*(here|this)\b.*\.\w+\W*$", block.lead[:300], re.I)
        for target in mentioned:
            is_missing = self._draft.original[target.path] is None and "test" not in target.path
            if (scores[target.path] > 1 and best not in mentioned) or (is_new and is_missing and scores[target.path]):
                return await self._correct_name(target.path, lambda shown: scores[shown.path] > 1)
        if best and scores[best.path] > 1:
            return best
        for target in [await self._resolve(path) for path in self._draft.changed()]:
            if self._fit_score(block, target) > 1:
                return target
        for target in mentioned:
            if scores[target.path] > (self._draft.original[target.path] is not None and target in others):
                return await self._correct_name(target.path, lambda shown: scores[shown.path] > 0)
        return best if best and scores[best.path] > 0 else self._companion_target(block)

    def _companion_target(self, block: Block) -> Target | None:
        """The target for a helper, a constant or an import in a block of its own, beside the edit that needs it."""
        if leads.is_example(block):
            return None
        for path in (*reversed(self._draft.current), *(one.path for one in self._targets if not one.tests)):
            if (language := language_of(path)) and _label_language(block) in (language, ""):
                found, lines = outline(language, block.code), block.code.split("\n")
                defined = {known.name for known in outline(language, self._draft.text(path))}
                if any(is_echoed_test(one, lines) or imports_itself(one, path, defined) for one in found):
                    return None
                is_plain = all(one.kind == "import" or (one.name.isupper() and one.kind == "variable") for one in found)
                if found and (is_plain or _defines(language, block.code)):
                    return next((target for target in self._targets if target.path == path), Target(path=path))
        return None

    def _fit_score(self, block: Block, target: Target) -> int:
        """Above 1: it redefines what the file has. 1: it could go there. 0: it cannot."""
        language, untouched = language_of(target.path), target.path not in self._draft.changed()
        original = self._draft.original[target.path] or ""
        if language is None:
            suffix = PurePosixPath(target.path).suffix[1:]
            fits = block.language not in _NOT_SOURCE or block.language in (suffix, f"ba{suffix}")
            fits &= not (suffix in _SUFFIXES and _label_language(block))
            is_redone = not untouched and self._resembles(block, target)
            return int((untouched or is_redone) and fits and block.code.strip() not in original)
        if block.language in _FILE_FORMATS:
            return 0
        new = outline(language, as_definitions(language, block.code, target.definitions))
        if target.tests:
            return 3 * (any(map(is_test, new)) and all(is_test(found) for found in new if found.kind == "function"))
        old = list(flatten(outline(language, original)))
        runs = any(found.kind == "statement" or found.name == MAIN_GUARD for found in new)
        is_example = not untouched and (runs or leads.is_example(block))
        kinds = ("function", "class") if is_example else ("function", "class", "variable")
        defined = {found.short_name for found in flatten(new) if found.kind in kinds and not is_test(found)}
        shown = {name.rpartition(".")[2] for name in target.definitions[:1]}
        if shared := (defined - {"__doc__", "package"}) & {found.short_name for found in old}:
            return 2 + len(shared) + len(shared & shown)
        is_script = not any(found.kind in ("function", "class") for found in old)
        defines = any(found.kind in ("function", "class") and not is_test(found) for found in new)
        return int(untouched and (defines or (is_script and bool(new) and not any(map(is_test, new)))))


def _is_a_file(name: str) -> bool:
    """Prose is full of dotted words, such as `os.path`."""
    return bool(language_of(name)) or "/" in name or PurePosixPath(name).suffix[1:].lower() in _SUFFIXES


def _label_language(block: Block) -> str | None:
    """Empty if it has no label, and None for a language whose definitions we cannot find."""
    return block.language and language_named(block.language)


def _defines(language: str, code: str) -> bool:
    return any(found.kind in ("function", "class") for found in outline(language, code))
