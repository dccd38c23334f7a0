"""Has the packages installed that a call added to a manifest, and words the result for the ant."""

from contextlib import suppress

from anthill.contracts.guardians.trees import InstallRequest
from anthill.contracts.installation import Installation
from anthill_cells.conversation import Conversation, Denied
from anthill_cells.tools.tool import CallContext


class Installer:
    """For one step."""

    def __init__(self, conversation: Conversation, context: CallContext) -> None:
        self._conversation = conversation
        self._context = context
        self.done: list[Installation] = []

    async def after_call(self, before: str) -> str:
        """What to add to the result of a call that began at the commit `before`."""
        context = self._context
        if not context.changed_manifest:
            return ""
        context.changed_manifest = False
        try:
            found = await self._install(before)
        except Denied as denial:
            context.has_failed = True
            return f"\nThe file is changed, but nothing was installed. {denial} Undo the change to the dependencies."
        context.has_failed |= bool(found.failed)
        facts = {"Installed": found.installed, "Updated": [*found.written], "Could not install": found.failed}
        lines = [f"{label}: {', '.join(names)}" for label, names in facts.items() if names]
        return context.fitted("".join(f"\n{line}" for line in (*lines, *found.problems)))

    async def before_submit(self) -> None:
        """Tries an earlier step's failed install once more, since the registry may only have been down."""
        earlier = [one for step in self._conversation.steps for one in step.installations]
        if not self.done and earlier and earlier[-1].failed:
            with suppress(Denied):
                await self._install(None)

    async def _install(self, since: str | None) -> Installation:
        context = self._context
        request = InstallRequest(commit=context.commit, since=since)
        found = await self._conversation.cleared(context.files.install(request))
        context.commit = found.commit
        self.done += [found] * bool(found.installed or found.failed or found.written)
        return found
