"""Puts one uploaded file into a commit, byte for byte."""

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.browsing import upload_path
from anthill_guardians.checkouts.overlay import overlay_of
from anthill_guardians.intake import check_tree
from anthill_guardians.repository import REGULAR, Repository


async def put_file(repository: Repository, parent: str, path: str, content: bytes) -> str:
    if objection := (await overlay_of(repository)).objection(path):
        raise AnthillError(f"{objection.partition(', so ')[0]}. Change it in the project, and send that again.")
    entries = await repository.entries(parent)
    entry = entries.get(upload_path(path))
    for other, found in entries.items():
        if other.startswith(f"{path}/"):
            raise AnthillError(f"{path} is a folder. Name a file in it.", "INVALID_PATH")
        if path.startswith(f"{other}/") or (other == path and not found.is_file):
            what = "a file, not a folder" if found.is_file else "a link or a submodule, which uploads do not go through"
            raise AnthillError(f"{other} is {what}.", "INVALID_PATH")
    commit = await repository.commit(parent, [(path, entry.mode if entry else REGULAR, content)], f"Upload {path}")
    await check_tree(repository, commit)
    return commit
