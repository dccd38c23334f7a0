"""Routes that search and change the memory indexes. Only the kernel calls them."""

from fastapi import APIRouter

from anthill.base.settings import Settings
from anthill.contracts.attention.indexes import IndexChange, Matches, Namespace, Search
from anthill_attention.embedder import Embedder
from anthill_attention.memory.indexes import Indexes
from anthill_attention.vectors import Vectors


def routes(embedder: Embedder, vectors: Vectors, settings: Settings) -> list[APIRouter]:
    router, indexes = APIRouter(prefix="/indexes"), Indexes(embedder, vectors)

    @router.post("/open", status_code=204)
    async def open_indexes() -> None:
        """Loads the embedding model and opens Qdrant. Returns when both are ready, or one has failed."""
        if await embedder.ready(None):
            await vectors.run(lambda client: client.get_collections())

    @router.post("/{namespace}/search")
    async def search(namespace: Namespace, body: Search) -> Matches:
        return await indexes.search(namespace, body)

    @router.patch("/{namespace}", status_code=204)
    async def change(namespace: Namespace, body: IndexChange) -> None:
        await indexes.change(namespace, body)

    @router.delete("/{namespace}", status_code=204)
    async def drop(namespace: Namespace) -> None:
        await indexes.remove(namespace)

    return [router]
