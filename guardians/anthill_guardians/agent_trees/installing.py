"""Installs what an agent's manifests add, and brings the lock files in its tree up to date."""

import asyncio
from collections.abc import Callable

from anthill.base.errors import Refusal
from anthill.contracts.guardians import trees
from anthill.contracts.installation import Installation
from anthill_guardians.agent_trees.tree import AgentTree, unless_stopped
from anthill_guardians.dependencies.locks import kept_locks, offline_commands
from anthill_guardians.workspace import Workspace

_MOST_PROBLEMS = 5
_LOCK_CHARACTERS = 1000


async def install(
    tree: AgentTree,
    request: trees.InstallRequest,
    message: str,
    stop: asyncio.Event,
    ask: Callable[[list[str], list[str]], None],
) -> Installation:
    workspace, commit = tree.workspace, request.commit
    store, tools = workspace.dependencies, workspace.toolchain()
    step = await store.changes(request.since or tools.built_for, commit)
    problems = step.problems[:_MOST_PROBLEMS]
    if not step.manifests:
        return Installation(commit=commit, problems=problems)
    changes, installed, failed = await store.changes(tools.built_for, commit), set[str](), set[str]()
    try:
        store.approve(changes, ask)
    except Refusal as refusal:
        return Installation(commit=commit, failed=changes.packages[:_MOST_PROBLEMS], problems=[str(refusal)])
    for place, packages in sorted(changes.added.items()):
        try:
            await unless_stopped(store.install(place, packages, commit, tools), stop)
            installed.update(map(str, packages))
        except Refusal as refusal:
            failed.update(map(str, packages))
            problems.append(str(refusal))

    users = await store.users_files(tools)
    # A lock that cannot follow goes back to the user's, so that the result shows it to be out of date.
    locks = {path: users[path] for path in (*kept_locks(step, users), *kept_locks(changes, users))}
    for path in [] if failed else kept_locks(changes, users):
        try:
            locks[path] = await unless_stopped(store.lock(path, commit, tools), stop)
        except Refusal as refusal:
            problems.append(f"{path} was not brought up to date, and the user will be told. Leave it. ({refusal})")
    if locks := {path: text for path, text in locks.items() if path in await workspace.repository.entries(commit)}:
        commit = await tree.put(commit, locks, message)
    for command in [] if failed else offline_commands(changes, users):
        await tree.bring_to(commit)
        asked = trees.CommandRequest(commit=commit, command=command, max_characters=_LOCK_CHARACTERS)
        ran = await tree.run(asked, message, stop)
        commit = ran.commit
        problems += [f"`{command}` failed: {ran.output}"] * bool(ran.exit_code or ran.limit)
    written = await _written(workspace, request.commit, commit)
    return Installation(
        commit=commit, installed=sorted(installed), failed=sorted(failed), problems=problems, written=written
    )


async def _written(workspace: Workspace, before: str, after: str) -> dict[str, str]:
    old, new = await workspace.repository.entries(before), await workspace.repository.entries(after)
    return {path: entry.blob for path, entry in sorted(new.items() - old.items())}
