"""The routes for exports and backups. See docs/backups.md."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from anthill.base.errors import AnthillError
from anthill.base.wire import ColonyId
from anthill.contracts.kernel import archives
from anthill.serving.access import Calling, allows
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.engine.services import Services
from anthill_kernel.operations.archives import stack_data
from anthill_kernel.operations.archives.importer import Importer
from anthill_kernel.operations.archives.reading import Archive, Damaged, opened
from anthill_kernel.operations.archives.restoring import restore_colonies
from anthill_kernel.operations.archives.validation import Terms
from anthill_kernel.operations.archives.writing import Writer
from anthill_kernel.operations.models.changes import ModelChangeNotifier
from anthill_kernel.web.deps import ColonyDep
from anthill_kernel.web.media import gives, takes
from anthill_kernel.web.uploads import body_of

_ZIP = "application/zip"
_MAX_AT_ONCE = 4


def archive_routes(colonies: Colonies, services: Services, importer: Importer) -> APIRouter:
    router, proxy = APIRouter(prefix="/api/v1"), services.proxy
    writer, notifier = Writer(colonies, services, proxy), ModelChangeNotifier(proxy)
    limits = {"export": asyncio.Semaphore(_MAX_AT_ONCE), "backup": asyncio.Semaphore(1)}

    @asynccontextmanager
    async def uploaded(request: Request, kind: archives.Kind) -> AsyncIterator[Archive]:
        if limits[kind].locked():
            cause = f"{_MAX_AT_ONCE} imports are" if kind == "export" else "A restore is"
            raise AnthillError(f"{cause} under way. Try again shortly.", "TOO_MANY_IMPORTS", 429)
        body = body_of(request, archives.MAX_FILE_BYTES[kind])
        async with limits[kind], opened(body, kind, services.settings.anthill_home / "incoming") as archive:
            yield archive

    @router.get("/colonies/{colony_id}/export", **gives(_ZIP, "Its log, bodies, commits and spend."))
    async def export_colony(colony: ColonyDep) -> Response:
        """The whole colony as of its latest event, in one file that imports again. It may be running."""
        if colonies.is_being_created(colony.state.id):
            cause = f"The files of colony {colony.state.id} are still arriving."
            raise AnthillError(f"{cause} Export it when they have.", "UPLOAD_INCOMPLETE", 409)
        return _download(await writer.export(colony), f"{colony.state.id}.anthill")

    busy: dict[int | str, dict[str, Any]] = {429: {"description": "Too many are under way."}}

    @router.post("/colonies/import", responses={**busy}, **takes(_ZIP, "An export: 3 GiB at most."))
    @allows("operate")
    async def import_colony(
        request: Request,
        caller: Calling,
        new_id: Annotated[ColonyId | None, Query(description="Its id here. By default, the one that it had.")] = None,
    ) -> archives.Imported:
        """Import an export, all or nothing. The colony becomes the caller's, and does nothing until it is asked to."""
        async with uploaded(request, "export") as archive:
            if len(archive.manifest.colonies) != 1:
                raise Damaged("an export holds exactly one colony")
            [source_id] = archive.manifest.colonies
            state = (await importer.admit(archive, Terms(source_id, new_id or source_id, caller))).state
        return archives.Imported(colony_id=state.id, source_id=source_id, status=state.status)

    @router.get("/admin/backup", **gives(_ZIP, "Every colony, and the stack's own data."))
    async def backup() -> Response:
        """Back up the stack. Colonies may be running. The file holds neither the secret nor a provider's key."""
        name = time.strftime("anthill-%Y-%m-%d.backup", time.gmtime())
        return _download(writer.backup(await stack_data.gather(services, proxy)), name)

    @router.post("/admin/restore", responses={**busy}, **takes(_ZIP, "A backup: 64 GiB at most."))
    async def restore(request: Request, caller: Calling) -> archives.Restored:
        """Add what the backup has and this stack lacks. Nothing here is overwritten, so it is safe to repeat."""
        async with uploaded(request, "backup") as archive:
            data = await asyncio.to_thread(archive.read, archives.STACK_DATA, stack_data.StackData)
            added, problems = await stack_data.restore(data, services, proxy)
            if added["backends"] or added["tiers"] or added["castes"]:
                await notifier.notify(colonies)
            report = await restore_colonies(archive, caller, colonies, importer)
        return archives.Restored(colonies=report, added=added, problems=problems)

    return router


def _download(content: AsyncIterator[bytes], name: str) -> Response:
    return StreamingResponse(
        content, media_type=_ZIP, headers={"Content-Disposition": f'attachment; filename="{name}"'}
    )
