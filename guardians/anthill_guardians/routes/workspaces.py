"""Routes that the kernel calls for one colony's repository, environment and checks."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from anthill.base.wire import ColonyId, ObjectId
from anthill.contracts.guardians import workspaces as ws
from anthill.contracts.guardians.checks import CheckRequest, CheckResult
from anthill.contracts.guardians.diffs import Diff
from anthill.contracts.guardians.remotes import CloneRequest
from anthill.selection.rule import Rule
from anthill.selection.wire import Source
from anthill.serving.app import while_connected
from anthill_guardians import diffs, intake
from anthill_guardians.checkouts.overlay import overlay_commit, overlay_of
from anthill_guardians.cloning.cloner import Cloner
from anthill_guardians.merging import merge
from anthill_guardians.repository import LINK
from anthill_guardians.routes.audited import AuditedRoute
from anthill_guardians.squashing import squash
from anthill_guardians.uploads import put_file
from anthill_guardians.workspace import Workspace


async def _workspace(colony_id: ColonyId, request: Request) -> Workspace:
    request.state.who = {"caller": "kernel", "colony_id": colony_id}
    return Workspace(request.app.state.context, colony_id)


WorkspaceDep = Annotated[Workspace, Depends(_workspace)]
changes = APIRouter(prefix="/workspaces/{colony_id}", route_class=AuditedRoute)
reads = APIRouter(prefix="/workspaces/{colony_id}")


@changes.put("/source")
async def import_source(
    workspace: WorkspaceDep, request: Request, include: Annotated[list[str], Query(default_factory=list)]
) -> Source:
    rule = Rule(include)
    return Source(origin=await workspace.import_source(request.stream(), rule), left_out=rule.left_out)


@changes.put("/clone")
async def clone(workspace: WorkspaceDep, body: CloneRequest, request: Request) -> ws.Commit:
    cloner: Cloner = request.app.state.cloner
    await workspace.create()
    return ws.Commit(commit=await while_connected(request, cloner.clone(body, workspace.repository)))


@changes.put("/copy")
async def copy(workspace: WorkspaceDep, body: ws.CopyRequest) -> None:
    await workspace.copy_from(body.colony_id, body.commit, body.origin)


@changes.put("/empty")
async def start_empty(workspace: WorkspaceDep) -> ws.Commit:
    return ws.Commit(commit=await workspace.import_source(None))


@changes.post("/destroy")
async def destroy(workspace: WorkspaceDep, colony_id: ColonyId, request: Request) -> None:
    await request.app.state.agent_trees.drop(colony_id)
    await workspace.destroy()


@changes.post("/drop-trees", dependencies=[Depends(_workspace)])
async def drop_trees(colony_id: ColonyId, request: Request) -> None:
    await request.app.state.agent_trees.drop(colony_id)


@changes.put("/pack")
async def take_pack(workspace: WorkspaceDep, request: Request) -> None:
    await workspace.create()
    await intake.take_pack(workspace.repository, request.stream())


@changes.put("/history")
async def take_history(workspace: WorkspaceDep, body: ws.History) -> None:
    await intake.take_history(workspace.repository, body)


@changes.post("/adopt")
async def adopt(workspace: WorkspaceDep, colony_id: ColonyId, body: ws.AdoptRequest, request: Request) -> None:
    await request.app.state.agent_trees.drop(colony_id)
    await workspace.adopt(body.colony_id)


@changes.put("/environment")
async def prepare(workspace: WorkspaceDep, body: ws.Preparation, request: Request) -> None:
    await while_connected(request, workspace.prepare(body))


@reads.get("/commits/{commit}/files")
async def listing(workspace: WorkspaceDep, commit: ObjectId) -> ws.Listing:
    entries = await workspace.repository.entries(commit)
    return ws.Listing(blobs={path: entry.blob for path, entry in entries.items() if entry.is_file})


@reads.get("/commits/{commit}/links")
async def links(workspace: WorkspaceDep, commit: ObjectId) -> ws.Links:
    found = {path: entry for path, entry in (await workspace.repository.entries(commit)).items() if entry.mode == LINK}
    versions = await diffs.read_versions(workspace.repository, found.values())
    return ws.Links(targets={path: versions[entry].text for path, entry in found.items()})


@reads.get("/diffs/{base}/{commit}/files")
async def file_diffs(workspace: WorkspaceDep, base: ObjectId, commit: ObjectId) -> Diff:
    return Diff(files=await diffs.diff(workspace.repository, base, commit))


@reads.post("/texts")
async def texts(workspace: WorkspaceDep, body: ws.TextsRequest) -> ws.Texts:
    return ws.Texts(texts=await workspace.texts(body.blobs))


@changes.post("/commits")
async def commit(workspace: WorkspaceDep, body: ws.CommitRequest) -> ws.Commit:
    return ws.Commit(commit=await workspace.commit(body.parent, body.files, body.message))


@changes.post("/commits/{parent}/file")
async def upload_file(workspace: WorkspaceDep, parent: ObjectId, path: str, request: Request) -> ws.Commit:
    return ws.Commit(commit=await put_file(workspace.repository, parent, path, await request.body()))


@changes.post("/merges")
async def apply(workspace: WorkspaceDep, body: ws.MergeRequest) -> ws.MergeResult:
    return await merge(workspace.repository, body)


@changes.post("/checks")
async def check(workspace: WorkspaceDep, body: CheckRequest, request: Request) -> CheckResult:
    return await while_connected(request, workspace.check(body))


@changes.put("/branch")
async def move_branch(workspace: WorkspaceDep, body: ws.Commit) -> None:
    await workspace.move_branch(body.commit)


@reads.get("/diffs/{base}/{commit}")
async def diff_stat(workspace: WorkspaceDep, base: ObjectId, commit: ObjectId) -> ws.DiffStat:
    return ws.DiffStat(changes=await diffs.diff_stat(workspace.repository, base, commit))


@reads.get("/diffs/{base}/{commit}/patch")
async def patch(workspace: WorkspaceDep, base: ObjectId, commit: ObjectId) -> Response:
    return Response(await workspace.repository.git("diff-tree", "-p", "--binary", base, commit))


@reads.get("/diffs/{base}/{commit}/mail")
async def mail(workspace: WorkspaceDep, base: ObjectId, commit: ObjectId) -> Response:
    options = ("--stdout", "--binary", "--keep-subject", "--no-signature")
    return Response(await workspace.repository.git("format-patch", *options, f"{base}..{commit}"))


@reads.get("/subjects")
async def subjects(workspace: WorkspaceDep) -> ws.Subjects:
    head = (await overlay_of(workspace.repository)).facts.head
    return ws.Subjects(subjects=head.subjects if head else [])


@reads.post("/squashes")  # not audited: each reading of a result asks for the same commit again
async def squashed(workspace: WorkspaceDep, body: ws.SquashRequest) -> ws.Commit:
    return ws.Commit(commit=await squash(workspace.repository, body))


@reads.get("/commits/{commit}/bundle")
async def bundle(workspace: WorkspaceDep, commit: ObjectId) -> Response:
    return Response(await workspace.bundle(commit))


@reads.post("/history")
async def history(workspace: WorkspaceDep, body: ws.History) -> ws.History:
    overlay = overlay_commit(workspace.repository)
    commits = [*body.commits, *filter(None, [overlay])]
    foreign = await workspace.repository.foreign_under(*commits)
    return ws.History(commits=commits, foreign=sorted(foreign), overlay=overlay)


@reads.post("/pack")
async def pack(workspace: WorkspaceDep, body: ws.History) -> StreamingResponse:
    return StreamingResponse(workspace.repository.pack(body.commits))
