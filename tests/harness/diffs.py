"""Typed diffs, made by hand."""

import hashlib

from anthill.contracts.guardians.diffs import FileDiff, Version


def version(text, kind="text", **more):
    return Version(type=kind, blob=hashlib.sha1(text.encode(errors="replace")).hexdigest(), text=text, **more)


def link(target):
    return version(target, "link")


def changed(path, old, new, **more):
    """Each side is a text, a `Version` or None."""
    old, new = (version(side) if isinstance(side, str) else side for side in (old, new))
    return FileDiff(path=path, old=old, new=new, **more)
