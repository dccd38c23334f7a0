"""What the sentence before a block with no name says of it: that it is an example, a file's content or an edit."""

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
_ORDER = re.compile(
    r"(?:^\W*|[,.] |\b(?:also|and|then|now|must|need to) )(?:add|change|replace|update|insert|(remove|delete)) ", re.I
)
_SHOWING = re.compile(r"print\(|console\.log\(|assert\b|>>>")
_OUTCOME = re.compile(r"\b(output|will|would|prints?)\b", re.IGNORECASE)
_LABELS = {"sh": "bash", "md": "markdown", "yml": "yaml"}


def is_example(block: Block) -> bool:
    lead = block.lead[-300:]
    return bool(_EXAMPLE.search(lead) and not _ORDER.search(lead)) and block.language not in ("md", "markdown", "rst")


def presented_file(block: Block, known: list[str]) -> str | None:
    """The name in "Here is the updated conf.json:", of a file that has no definitions to tell it by."""
    lead = block.lead[-300:]
    if is_example(block) or _OUTCOME.search(lead) or not _PRESENTING.search(lead):
        return None
    for name in names.in_sentence(block.lead, known):
        suffix = PurePosixPath(name).suffix[1:].lower()
        labels = (suffix, _LABELS.get(suffix), *("", "text", "plaintext") * (suffix == "txt"))
        if block.language in labels and not language_of(name) and name not in block.code:  # as a command would have it
            return name
    return None


def refuse_unheeded(block: Block, before: Iterable[str], after: Iterable[str]) -> None:
    """For a block that went nowhere: if it was given as an edit, the files must show that another block made it."""
    order = _ORDER.search(lead := block.lead[-300:])
    if not order or _EXAMPLE.search(lead) or not language_named(block.language) or re.search(r"\btests?\b", lead):
        return
    old, new = ("".join("".join(texts).split()) for texts in (before, after))
    lines = [re.split("#|//", line, maxsplit=1)[0].strip() for line in block.code.split("\n")]
    given = {"".join(line.split()): line for line in lines if line and not _SHOWING.match(line)}
    missing = [line for bare, line in given.items() if bare not in new and (order[1] or bare not in old)]
    if given and bool(missing) != bool(order[1]):  # what it asks to remove should be missing
        line = next(iter(missing or given.values()))
        raise Refusal(f"there is no telling where `{line[:60]}` belongs; {HOW_TO_REPLACE}")
