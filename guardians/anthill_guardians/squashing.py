"""Writes a colony's work as one commit. No ref moves, so the working history stays."""

from anthill.base.git import EMAIL, EMPTY_TREE, NAME
from anthill.contracts.guardians.workspaces import Author, SquashRequest
from anthill_guardians.repository import Repository


async def squash(repository: Repository, request: SquashRequest) -> str:
    """Not `git commit-tree`, whose treatment of names differs between versions, and the id with it."""
    trees = await repository.git("rev-parse", f"{request.base}^{{tree}}", f"{request.head}^{{tree}}")
    before, after = trees.decode().split()
    if before == after:
        return request.base
    is_first = before == EMPTY_TREE and not await repository.foreign_under(request.base)  # of a new project
    author = request.author or Author(name=NAME, email=EMAIL)
    signature = f"{author.name} <{author.email}> {request.time} +0000"
    parent = "" if is_first else f"parent {request.base}\n"
    text = f"tree {after}\n{parent}author {signature}\ncommitter {signature}\n\n{request.message}"
    return (await repository.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=text.encode())).decode().strip()
