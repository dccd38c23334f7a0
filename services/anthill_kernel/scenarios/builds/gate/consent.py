"""Decides which candidates need a person's approval before they are merged, and requests it."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from anthill.base.settings import GatedAction
from anthill.contracts.guardians.diffs import FileDiff
from anthill.contracts.turn.approvals import MAX_DIFF_CHARACTERS, Ask
from anthill.events import Payload
from anthill.events.approvals import ApprovalRequested
from anthill.source.compiled import outline_of
from anthill.source.dependencies import is_plain_change, manifest_or_empty
from anthill.source.manifests import is_readable
from anthill.source.outline import Definition
from anthill_kernel.scenarios.builds.check.guards.manifests import changes_in, is_manifest
from anthill_kernel.scenarios.builds.check.project import Project
from anthill_kernel.scenarios.builds.state import BuildColony, Candidate
from anthill_kernel.state.approvals import ApprovalsState

_MERGE_ACTIONS: tuple[GatedAction, ...] = ("dependency_change", "delete", "merge")
_NAMES_SHOWN, _NAMES_KEPT = 3, 100


@dataclass(frozen=True)
class Question:
    action: GatedAction
    manifests: list[str]
    removed: list[str]


def question_about(
    diff: Sequence[FileDiff], gated: Iterable[GatedAction], approvals: ApprovalsState | None = None
) -> Question | None:
    """One approval covers the whole change. It is requested under the most specific gated action."""
    manifests = [file.path for file in diff if is_manifest(file.path)]
    removed = [name for file in diff for name in _removed(file)]
    is_allowed = approvals is not None and _was_allowed([file for file in diff if is_manifest(file.path)], approvals)
    applies = {"dependency_change": manifests and not is_allowed, "delete": removed, "merge": True}
    action = next((action for action in _MERGE_ACTIONS if action in gated and applies[action]), None)
    return Question(action, manifests, removed) if action else None


class Consent:
    def __init__(self, colony: BuildColony, project: Project, gated: list[GatedAction]) -> None:
        self.gated = gated
        self._colony = colony
        self._project = project
        self._unasked: set[str] = set()

    def waiting_tasks(self) -> set[str]:
        """Tasks with a candidate that awaits approval. One per task is requested at a time; none while stopping."""
        candidates = self._colony.work.candidates.values()
        return {one.task_id for one in candidates if one.consent == "pending" or one.id in self._unasked}

    async def question(self, candidate: Candidate) -> Question | None:
        """The approval that a candidate needs, or None if it may be merged without."""
        if candidate.consent == "given" or not any(action in self.gated for action in _MERGE_ACTIONS):
            return None
        diff = await self._project.diff(candidate.submitted.base, candidate.submitted.commit)
        return await asyncio.to_thread(question_about, diff, self.gated, self._colony.folds.approvals)

    def leave(self, candidate: Candidate) -> None:
        """Leaves a candidate at the gate of a stopping colony. Approval is requested if the colony is extended."""
        self._unasked.add(candidate.id)
        self._colony.wake()

    async def ask(self, candidate: Candidate, question: Question, head: str, commit: str) -> None:
        """`commit` is `head` with the candidate on it, and has passed the full check."""
        colony, diff = self._colony, await self._project.workspace.diff(head, commit)
        truncated = diff.truncated or len(diff.patch) > MAX_DIFF_CHARACTERS
        body = await colony.keep(
            diff.model_copy(update={"patch": diff.patch[:MAX_DIFF_CHARACTERS], "truncated": truncated})
        )
        facts = {"manifests": question.manifests[:_NAMES_KEPT], "removed": question.removed[:_NAMES_KEPT]}
        summary = f"Merge {candidate.id}: {colony.state.tasks[candidate.task_id].title}"
        summary += _named(". It changes", question.manifests) + _named(". It removes", question.removed)
        made = colony.folds.governance.trails.at_the_gate.get(candidate.id)

        def requested() -> list[Payload]:
            request = ApprovalRequested(
                request_id=colony.folds.approvals.next_id(colony.state.id),
                task_id=candidate.task_id,
                candidate_id=candidate.id,
                ant_id=made[1].ant_id if made else None,
                ask=Ask(action=question.action, tool="merge", arguments={"base": head, "commit": commit, **facts}),
                summary=summary,
                body=body,
            )
            return [] if colony.state.stopping else [request]

        await colony.decide(requested, cause=candidate.latest)


def _was_allowed(manifests: list[FileDiff], approvals: ApprovalsState) -> bool:
    """Whether they change only the packages that a person has allowed, and the locks as the installer wrote them."""
    changes = changes_in(manifests)
    asked = {*changes.packages, *(f"-{name}" for name in changes.removed)}

    def is_allowed(file: FileDiff) -> bool:
        is_written = bool(file.new and file.new.blob in approvals.lock_blobs)
        if not is_readable(file.path):
            return is_written
        old, new = (manifest_or_empty(file.path, text) for text in (file.old_text, file.new_text))
        is_plain = file.path in changes.manifests and is_plain_change(file.path, file.old_text, file.new_text)
        return is_plain and (is_written or new.indirect <= old.indirect)

    return bool(asked) and asked <= {*approvals.packages} and all(map(is_allowed, manifests))


def _removed(file: FileDiff) -> list[str]:
    path, old, new = file.path, file.old_text, file.new_text
    if file.old is None:
        return []
    if file.renamed_to:
        return [f"{path} (renamed to {file.renamed_to})"]
    is_emptied = file.new and (file.new.type != file.old.type or (old.strip() and not new.strip()))
    if file.new is None or is_emptied:
        return [f"all of {path}"]
    kept = set(_names(outline_of(path, new)))
    return [f"{name} from {path}" for name in dict.fromkeys(_names(outline_of(path, old))) if name not in kept]


def _names(definitions: Iterable[Definition]) -> Iterator[str]:
    for definition in definitions:
        if definition.kind not in ("import", "statement"):
            yield f"{definition.name} ({definition.role})" if definition.role else definition.name
        yield from _names(definition.members)


def _named(lead_in: str, names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
    return f"{lead_in} {', '.join(names[:_NAMES_SHOWN])}{more}" if names else ""
