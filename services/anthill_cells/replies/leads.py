"""Classifies an unnamed code block by its lead-in sentence: as an example, a file's content or an edit."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from anthill.base.errors import Refusal
from anthill.source.languages import language_named, language_of
from anthill_cells.replies import names
from anthill_cells.replies.blocks import Block
from anthill_cells.replies.replacements import HOW_TO_REPLACE

_EXAMPLE = re.compile(
    r"\b((for|an|some) examples?|(could|might) look|(can|could|to) (use|call|test|try|verify)|optional(ly)?|if you)\b"
    r"|^\W*(examples?(?![/.]\w)|usage\W*$|(use|call|try|test) (it|this)|(expected )?output|test(s|ing| cases?)\W*$)",
    re.IGNORECASE,
)
_PRESENTING = re.compile(r"\b(here(.s| is)|updated|new|becomes|should (be|contain|read)|needs?|add|change)\b", re.I)
_INSTRUCTION = re.compile(
    r"(?:^\W*|[,.] |\b(?:also|and|then|now|must|need to) )(?:add|change|replace|update|insert|(remove|delete)) ", re.I
)
_SHOWING = re.compile(r"print\(|console\.log\(|assert\b|>>>")
_OUTCOME = re.compile(r"\b(output|will|would|prints?)\b", re.IGNORECASE)
_LABELS = {"sh": "bash", "md": "markdown", "yml": "yaml"}


def is_example(block: Block) -> bool:
    lead = block.lead[-300:]
    return bool(_EXAMPLE.search(lead) and not _INSTRUCTION.search(lead)) and block.language not in (
        "md",
        "markdown",
        "rst",
    )


def presented_file(block: Block, known: list[str]) -> str | None:
    """The file name in a lead-in such as "Here is the updated conf.json:", for files that are not source code."""
    lead = block.lead[-300:]
    if is_example(block) or _OUTCOME.search(lead) or not _PRESENTING.search(lead):
        return None
    for name in names.in_sentence(block.lead, known):
        suffix = PurePosixPath(name).suffix[1:].lower()
        labels = (suffix, _LABELS.get(suffix), *("", "text", "plaintext") * (suffix == "txt"))
        if block.language in labels and not language_of(name) and name not in block.code:  # or it is a command
            return name
    return None


def refuse_unapplied_edit(block: Block, before: Iterable[str], after: Iterable[str]) -> None:
    """Refuses a skipped block that was introduced as an edit, unless another block made the same change."""
    instruction = _INSTRUCTION.search(lead := block.lead[-300:])
    if not instruction or _EXAMPLE.search(lead) or not language_named(block.language) or re.search(r"\btests?\b", lead):
        return
    old, new = ("".join("".join(texts).split()) for texts in (before, after))
    lines = [re.split("#|//", line, maxsplit=1)[0].strip() for line in block.code.split("\n")]
    given = {"".join(line.split()): line for line in lines if line and not _SHOWING.match(line)}
    missing = [line for bare, line in given.items() if bare not in new and (instruction[1] or bare not in old)]
    if given and bool(missing) != bool(instruction[1]):  # what it asks to remove should be missing
        line = next(iter(missing or given.values()))
        raise Refusal(f"there is no telling where `{line[:60]}` belongs; {HOW_TO_REPLACE}")
