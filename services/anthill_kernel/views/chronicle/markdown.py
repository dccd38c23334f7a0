"""A chronicle as Markdown. Every string in it is escaped, since names and quotes come from users and models."""

import re
from itertools import groupby

from anthill.contracts.kernel.chronicle import Chronicle

_SPECIAL = re.compile(
    r"""
      [\\`*\[\]<>\#|~&$@]
    | (?<![^\W_])_ | _(?![^\W_])    # inside a word it is plain
    | :(?=//) | (?<=www)\.          # some renderers link a bare address
    | ^[-+=]                        # a list, or a rule
    """,
    re.VERBOSE | re.IGNORECASE,
)


def as_markdown(paper: Chronicle) -> str:
    blocks = [
        f"# {_text(paper.masthead)}",
        f"{_text(paper.dateline)} · Colony {_text(paper.colony_id)}",
        f"## {_text(paper.headline)}",
        f"{_text(paper.lead)} {_cited(paper.sources)}",
    ]
    for section, stories in groupby(paper.stories, lambda story: story.section):
        blocks.append(f"## {section}")
        for story in stories:
            blocks += [f"### {_text(story.headline)}", f"*{story.when}.* {_text(story.text)} {_cited(story.sources)}"]
    if paper.quotes:
        blocks.append("## In their words")
    for quote in paper.quotes:
        credit = f"{_text(quote.speaker)}, {_text(quote.context)} {_cited([quote.seq])}"
        blocks.append(f"> “{_text(quote.text)}”\n>\n> — {credit}")
    rows = [f"| {figure.label} | {_text(figure.value)} |" for figure in paper.figures]
    blocks += ["## In figures", "\n".join(["| Figure | Value |", "|---|--:|", *rows])]
    return "\n\n".join(blocks) + "\n"


def _text(text: str) -> str:
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).strip()
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", line))


def _cited(sources: list[int]) -> str:
    return f"*(event{'s' * (len(sources) > 1)} {', '.join(map(str, sources))})*"
