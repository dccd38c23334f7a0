"""Writes into a job's folder, where a candidate's files or an earlier command may have put links."""

import os
from pathlib import Path


def make_way(place: Path, root: Path) -> bool:
    """Makes the folders above `place`. False if it is taken, or if a link would lead out of `root`."""
    if os.path.lexists(place) or not Path(os.path.realpath(place.parent)).is_relative_to(root.resolve()):
        return False
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
    except OSError:  # a file is in the way, or an agent's command took the right away
        return False
    return os.access(place.parent, os.W_OK)


def write_new(place: Path, text: str, root: Path) -> None:
    if make_way(place, root):
        place.write_text(text, errors="surrogateescape")
