"""Reads the few facts of a repository's history that are sent: its branch, last time, near tags and last subjects."""

import re
from collections.abc import Callable

from anthill.base.passwords import hide_in_prose
from anthill.base.text import clipped
from anthill.selection.overlay import MAX_DISTANCE, MAX_SUBJECT_CHARACTERS, MAX_SUBJECTS, MAX_TAGS, REF_NAME, Head, Tag

_Ask = Callable[..., str]
"""Runs git with these arguments. Returns its output without the last line end, which is empty if it fails."""
_MAX_OTHER_DISTANCE = 1000
"""Each commit back to the farthest tag takes time in every check."""
SUBJECTS_LOG = (
    "log",
    "-100",
    "--no-merges",
    "--no-show-signature",
    "--encoding=UTF-8",
    "--format=%an%x00%<(200,trunc)%s",
)
_NOT_BY_HAND = re.compile(r".*\[bot\]\0|.*\0(Anthill base:|WIP\b|(fixup|squash|amend)! |Revert \"|\s*$)")


def read_head(git: _Ask) -> Head:
    branch = git("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    seconds = git("log", "-1", "--no-show-signature", "--format=%ct", "HEAD", "--")
    return Head(
        branch=branch if _is_usable(branch) else Head().branch,
        time=int(seconds) % 2**32 if seconds.isdigit() else 0,
        tags=_nearest_tags(git),
        subjects=subjects_in(git(*SUBJECTS_LOG, "HEAD", "--")),
    )


def subjects_in(log: str) -> list[str]:
    """`log` is the output of SUBJECTS_LOG."""
    subjects = [hide_in_prose(row.partition("\0")[2]) for row in log.split("\n") if row and not _NOT_BY_HAND.match(row)]
    return [clipped("".join(filter(str.isprintable, one)), MAX_SUBJECT_CHARACTERS) for one in subjects[:MAX_SUBJECTS]]


def _nearest_tags(git: _Ask) -> list[Tag]:
    """Of all, of the annotated ones, and of each series, such as `v1.2` or `docs-3`: tools ask for one with --match."""
    listing = ("for-each-ref", "--sort=-creatordate", "--format=%(refname:strip=2) %(objecttype)", "refs/tags")
    kinds = dict(row.rsplit(" ", 1) for row in git(*listing).split("\n") if row)
    series = dict.fromkeys(start[1] for name in kinds if (start := re.match(r"(\D*)\d", name)))
    searches = [["--tags"], [], *(["--tags", f"--match={start}[0-9]*"] for start in series)]
    tags: dict[str, Tag] = {}
    for options in searches[:MAX_TAGS] if kinds else ():
        found = re.fullmatch(r"(.+)-(\d+)-g[0-9a-f]+", git("describe", "--long", *options))
        if found and found[1] in kinds and _is_usable(found[1]):
            name, distance = found[1], min(int(found[2]), MAX_DISTANCE)
            if not tags or not options or distance <= _MAX_OTHER_DISTANCE:
                tags[name] = Tag(name=name, distance=distance, is_annotated=kinds[name] == "tag")
    return list(tags.values())


def _is_usable(name: str) -> bool:
    return name.isprintable() and bool(re.match(REF_NAME, name))
