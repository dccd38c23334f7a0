"""Makes the commit that a user gets. Its id follows from the log, so it is the same each time that it is made."""

from anthill.clients.guardians import WorkspaceClient
from anthill.contracts.guardians.workspaces import SquashRequest
from anthill_kernel.engine.commits.message import commit_message
from anthill_kernel.state.colony import Colony, W


async def result_commit(colony: Colony[W], workspace: WorkspaceClient) -> str | None:
    """All the work so far as one commit on the base. A colony that ended in format 1 keeps its own commits."""
    state, work = colony.state, colony.work.standing()
    message = state.commit_message if state.ending else commit_message(state, work, None)
    if not (message and work.base and work.head):
        return work.head
    time = int(work.merged_at or state.created)
    request = SquashRequest(base=work.base, head=work.head, message=message, author=state.request.author, time=time)
    return await workspace.squash(request)
