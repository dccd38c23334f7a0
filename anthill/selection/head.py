"""Reads the few facts of a repository's history that are sent: its branch, its last commit's time, and near tags."""

import re
from collections.abc import Callable

from anthill.selection.overlay import MAX_DISTANCE, MAX_TAGS, REF_NAME, Head, Tag

_Ask = Callable[..., str]
"""Runs git with these arguments. Returns its output without the last line end, which is empty if it fails."""
_MAX_OTHER_DISTANCE = 1000
"""Each commit back to the farthest tag takes time in every check."""


def read_head(git: _Ask) -> Head:
    branch = git("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    seconds = git("log", "-1", "--no-show-signature", "--format=%ct", "HEAD", "--")
    return Head(
        branch=branch if _is_usable(branch) else Head().branch,
        time=int(seconds) % 2**32 if seconds.isdigit() else 0,
        tags=_nearest_tags(git),
    )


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
