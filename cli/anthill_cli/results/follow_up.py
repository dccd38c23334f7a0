"""Creates the colony that goes on from a result, and notes that its work belongs with that result's."""

from dataclasses import replace
from pathlib import Path

from anthill.contracts.kernel.queue import ReuseRequest
from anthill_cli.client import report
from anthill_cli.client.git import Git
from anthill_cli.client.kernel import Kernel
from anthill_cli.client.project import Project, fetch_result, open_project
from anthill_cli.client.receipts import Receipt, Receipts
from anthill_cli.client.scratch import scratch_folder
from anthill_cli.client.snapshot import pack_folder, pack_repository
from anthill_cli.results.patches import Patcher
from anthill_cli.terminal import say


def follow_up(kernel: Kernel, earlier_id: str, wish: ReuseRequest, project: Project, home: Path) -> tuple[str, Project]:
    """Returns the new colony, which is not started, and the project: a new one has a folder by now."""
    receipts, source = Receipts(home), None
    with scratch_folder(project.folder) as scratch:
        delivered, fetched = fetch_result(project, kernel, earlier_id, scratch, home)
        earlier = fetched or Receipt(earlier_id, None)
        project = project if project.folder else open_project(delivered.folder, home)
        if project.folder and delivered.branch:
            tip = Git(project.folder).resolve(f"refs/heads/{delivered.branch}")
            if tip != delivered.commit:  # so that what is tested is what the branch will hold
                say(f"{delivered.branch} has moved on, so the colony starts from its last commit, {tip[:7]}.")
                source = pack_repository(project.folder, scratch, earlier.include, tip)[0].read_bytes()
        elif project.folder and earlier.patches and Patcher(project.folder, receipts, scratch).has(earlier.patches[-1]):
            say(f"{project.folder} has the earlier work, so the colony starts from it as it is now.")
            (scratch / "folder").mkdir()
            bundle, selection = pack_folder(project.folder, scratch / "folder", earlier.include)
            report.announce(selection)
            source, earlier = bundle.read_bytes(), replace(earlier, commit=None, earlier=[])
    body = wish.model_dump(exclude_none=True, exclude_unset=True) | {"start_immediately": False}
    colony_id: str = kernel.api("POST", "colonies", earlier_id, "reuse", json=body).json()["colony_id"]
    if source:
        try:
            kernel.api("PUT", "colonies", colony_id, "source", content=source)
        except BaseException:
            kernel.api("DELETE", "colonies", colony_id)
            raise
    fresh = replace(earlier, colony_id=colony_id, status=None, commit=None, replaced=None, earlier=earlier.patches)
    receipts.save(replace(fresh, is_follow_up=True))
    return colony_id, project
