"""The public API: creates a colony with its source and documents in one multipart request, all or nothing."""

from collections.abc import AsyncIterator

from fastapi import APIRouter, Request
from starlette.requests import ClientDisconnect

from anthill.base.errors import AnthillError
from anthill.contracts.guardians.remotes import CloneRequest
from anthill.contracts.kernel.colonies import ColonyRequest, ColonySummary
from anthill.contracts.kernel.documents import MAX_FILE_BYTES
from anthill.serving.access import Calling, allows
from anthill.serving.app import while_connected
from anthill_kernel.engine.colonies import AnyColony, Colonies, ScenarioSetup
from anthill_kernel.mechanisms.documents import store
from anthill_kernel.mechanisms.documents.intake import Intake
from anthill_kernel.operations.colonies.idempotency import IdempotencyKey, IdempotentCreator
from anthill_kernel.views.summary import summary
from anthill_kernel.web.forms import Part, parse_part, parts_of
from anthill_kernel.web.media import takes_form
from anthill_kernel.web.uploads import read_whole

_SHAPE = "body: the form has `colony` first, then at most one `source` or `clone`, and any `document` parts."
_FORM = takes_form(
    colony="First: the JSON that `POST /colonies` takes.",
    source="A git bundle, or a tar archive, compressed or not: 512 MiB at most.",
    clone="In place of `source`: the JSON that `source/clone` takes.",
    document="A file with its name, of 16 MiB at most. It may be repeated.",
)


def form_routes(colonies: Colonies, creator: IdempotentCreator, intake: Intake) -> APIRouter:
    router = APIRouter(prefix="/api/v1")

    async def _store_parts(colony: AnyColony, parts: AsyncIterator[Part], request: Request) -> None:
        clone = None
        async for part in parts:
            has_source = clone or colony.work.standing().base
            if part.name == "document":
                if store.id_of(name := store.name_of(part.filename)) in colony.folds.documents.held:
                    raise AnthillError(f"Two of the documents are named {name}.")
                await intake.upload(colony, name, await read_whole(name, part.content, MAX_FILE_BYTES))
            elif part.name == "source" and not has_source:
                await colonies.receive(colony, part.content)
            elif part.name == "clone" and not has_source:
                clone = await parse_part(part, CloneRequest)
            else:
                raise AnthillError(_SHAPE)
        if clone:  # last, since a disconnect can be detected only once the body has been read
            await while_connected(request, colonies.receive(colony, clone))
        if await request.is_disconnected():  # nobody would learn its id
            raise ClientDisconnect

    @router.post("/colonies/upload", **_FORM)
    @allows("operate")
    async def create_whole(request: Request, caller: Calling, idempotency_key: IdempotencyKey = None) -> ColonySummary:
        """Create a colony with its source and documents. If any is refused, or the caller disconnects, none is kept."""
        parts = parts_of(request.headers.get("content-type"), request.stream())
        if (first := await anext(parts, None)) is None or first.name != "colony":
            raise AnthillError(_SHAPE)
        body = await parse_part(first, ColonyRequest)
        if body.toolchain:
            caller.require("admin", "A toolchain")
        setup = ScenarioSetup(populate=lambda colony: _store_parts(colony, parts, request))
        return summary(await creator.create(body, caller.owner, idempotency_key, setup))

    return router
