"""Applies a reply's edits, and returns the new text of each file that it changes."""

import asyncio
from collections import Counter

from anthill.base.errors import Refusal
from anthill.contracts.turn.turns import Target
from anthill.source.languages import language_of
from anthill_cells.replies import names
from anthill_cells.replies.blocks import Block, find_blocks
from anthill_cells.replies.cut_off import finished_blocks
from anthill_cells.replies.leads import refuse_unapplied_edit
from anthill_cells.replies.replacements import Replacement, find_replacements
from anthill_cells.replies.rewrite import rewrite
from anthill_cells.replies.targets import Draft, Read, Targeting, is_quote


async def edited_files(answer: str, cut_off: bool, targets: list[Target], read: Read) -> dict[str, str]:
    """Raises `Refusal`, with a reason for the ant, unless all of the reply's edits apply."""
    known = [target.path for target in targets]
    blocks, afterword = await asyncio.to_thread(find_blocks, answer, known)
    if not blocks:
        raise Refusal("it held no code; give the file's path, then the code in a fenced block")
    if cut_off:
        blocks = finished_blocks(blocks, afterword, known)
    draft = Draft(read)
    for path in known:
        await draft.open(path)
    editor = _Editor(draft, Targeting(draft, targets, {block.path for block in blocks}), known)
    for block in blocks:
        await editor.apply(block)
    if not (changed := draft.changed()):
        raise Refusal("it changed nothing")
    for block in editor.skipped:
        refuse_unapplied_edit(block, filter(None, draft.original.values()), map(draft.text, draft.original))
    return changed


class _Editor:
    def __init__(self, draft: Draft, targeting: Targeting, known: list[str]) -> None:
        self._draft = draft
        self._targeting = targeting
        self._known = known
        self._replaced: set[str] = set()
        self.skipped: list[Block] = []

    async def apply(self, block: Block) -> None:
        if replacements := find_replacements(block.code, block.language, self._known):
            for replacement in replacements:
                if self._is_summary(block, replacement):
                    continue
                path = (await self._targeting.for_replacement(block, replacement)).path
                self._draft.current[path] = replacement.apply(path, await self._draft.open(path) or "")
                self._replaced.add(path)
            return
        for part in await self._targeting.split(block):
            if target := await self._targeting.for_code(part):
                await self._write(target, part)
            else:
                self.skipped.append(part)

    def _is_summary(self, block: Block, replacement: Replacement) -> bool:
        """Models often give their code in full, and then what it changed as a diff."""
        name = replacement.path or block.path
        named = {name} if name else set(filter(language_of, names.in_sentence(block.lead, self._known)))
        written = self._draft.changed().keys() - self._replaced
        return any(
            replacement.was_made(path, self._draft.original[path] or "", self._draft.text(path))
            for path in (written & named if named else written)
        )

    async def _write(self, target: Target, block: Block) -> None:
        path, text = target.path, await self._draft.open(target.path)
        original = self._draft.original[path] or ""
        is_edited = path in self._draft.changed()
        if is_edited and block.code and is_quote(block.code, original):  # quoting the old code must not undo the edit
            return
        comment = f"{block.name_comment}\n" if block.name_comment else ""
        code = comment + block.code if original.startswith(comment) else block.code
        new = await asyncio.to_thread(rewrite, target, text, code)
        # A later definition corrects an earlier one. Nothing else that the reply did may be undone.
        if is_edited and (path in self._replaced or not language_of(path)):
            before, now, after = (Counter(one.split("\n")) for one in (original, text or "", new))
            if (now - before) - after or (before - now) & (after - now):
                raise Refusal(f"one of its blocks for {path} undoes another; give each change once")
        self._draft.current[path] = new
