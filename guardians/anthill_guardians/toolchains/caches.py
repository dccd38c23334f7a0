"""Compilers' caches. Later trees get a copy of what the first one built, so no candidate can plant anything."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

_GO_CACHE = "home/.cache/go-build"


def restore_caches(kept: Path, root: Path) -> None:
    if kept.exists():
        shutil.copytree(kept, root / _GO_CACHE, symlinks=True)


def save_caches(root: Path, kept: Path) -> None:
    """In Compose the two are on different volumes, so the cache is moved beside its target and then renamed."""
    built = root / _GO_CACHE
    if built.is_dir() and built.resolve() == built and not kept.exists():
        with suppress(OSError), tempfile.TemporaryDirectory(dir=kept.parent) as beside:  # another tree may be first
            Path(shutil.move(built, f"{beside}/cache")).rename(kept)
