"""Restores each colony of a backup that this stack lacks. Existing colonies are left unchanged."""

import asyncio
import hashlib

from anthill.base.errors import AnthillError
from anthill.contracts.kernel import archives
from anthill.contracts.kernel.archives import RestoredColony
from anthill.contracts.kernel.keys import Caller
from anthill_kernel.engine.colonies import Colonies
from anthill_kernel.operations.archives.importer import Importer
from anthill_kernel.operations.archives.reading import Archive
from anthill_kernel.operations.archives.records import ColonyRecord
from anthill_kernel.operations.archives.validation import Terms


async def restore_colonies(
    archive: Archive, caller: Caller, colonies: Colonies, importer: Importer
) -> list[RestoredColony]:
    async def restore(source_id: str) -> RestoredColony:
        record = await asyncio.to_thread(archive.read, archives.member(source_id, "colony.json"), ColonyRecord)
        # The spare id is derived from the colony, so that a second restore finds it there.
        spare_id = f"{source_id[:55]}-{hashlib.sha256(f'{source_id} {record.created_at}'.encode()).hexdigest()[:8]}"
        holder = await colonies.find(source_id)
        for here in (holder, await colonies.find(spare_id)):
            if here and here.state.created == record.created_at:
                detail = "The backup has more of its log. Destroy it to take that." * (record.events > here.state.seq)
                return RestoredColony(colony_id=here.state.id, source_id=source_id, outcome="present", detail=detail)
        colony_id, detail = (spare_id, f"Another colony here is named {source_id}.") if holder else (source_id, "")
        await importer.admit(archive, Terms(source_id, colony_id, caller, restored=True))
        return RestoredColony(colony_id=colony_id, source_id=source_id, outcome="restored", detail=detail)

    report = []
    for source_id in archive.manifest.colonies:
        try:
            report.append(await restore(source_id))
        except AnthillError as error:
            if error.code == "SERVICE_DOWN":
                raise
            report.append(_failed(source_id, str(error)))
    return report + [_failed(name, f"The backup lacks it: {why}") for name, why in archive.manifest.left_out.items()]


def _failed(colony_id: str, detail: str) -> RestoredColony:
    return RestoredColony(colony_id=colony_id, source_id=colony_id, outcome="failed", detail=detail)
