"""Namespaces of embedded texts, in one Qdrant collection for each embedding model. Only keys and vectors are kept."""

import hashlib
from typing import TYPE_CHECKING
from uuid import UUID

from anthill.contracts.attention.indexes import MAX_HELD, IndexChange, Matches, Search, key_of
from anthill_attention.embedder import Embedder, Matrix
from anthill_attention.vectors import Vectors

if TYPE_CHECKING:
    from qdrant_client import QdrantClient, models


class Indexes:
    def __init__(self, embedder: Embedder, vectors: Vectors) -> None:
        self._embedder = embedder
        self._vectors = vectors
        self._collection = f"memory-1-{hashlib.sha256(str(embedder.model).encode()).hexdigest()[:12]}"

    async def search(self, namespace: str, search: Search) -> Matches:
        rows = await self._embedder.embed([query.text for query in search.queries])

        def work(client: "QdrantClient") -> Matches:
            from qdrant_client import models

            if not client.collection_exists(self._collection):
                return Matches(cosines=[{} for _ in rows])
            requests = [
                models.QueryRequest(
                    query=row.tolist(),
                    filter=_only(namespace),
                    score_threshold=query.floor,
                    limit=MAX_HELD,
                    with_payload=False,
                )
                for query, row in zip(search.queries, rows, strict=True)
            ]
            answers = client.query_batch_points(self._collection, requests)
            return Matches(cosines=[{UUID(str(hit.id)).hex: hit.score for hit in found.points} for found in answers])

        return await self._vectors.run(work)

    async def change(self, namespace: str, change: IndexChange) -> None:
        if change.remove:
            await self.remove(namespace, change.remove)
        if change.add:
            rows = await self._embedder.embed(change.add)
            keys = [key_of(namespace, text) for text in change.add]
            await self._vectors.run(lambda client: self._add(client, namespace, keys, rows))

    async def remove(self, namespace: str, keys: list[str] | None = None) -> None:
        """Without `keys`, removes the whole namespace."""

        def work(client: "QdrantClient") -> None:
            if client.collection_exists(self._collection):
                client.delete(self._collection, _only(namespace, keys))

        if self._embedder.model:  # without a model there is no collection, and no reason to open Qdrant
            await self._vectors.run(work)

    def _add(self, client: "QdrantClient", namespace: str, keys: list[str], rows: Matrix) -> None:
        from qdrant_client import models

        if not client.collection_exists(self._collection):
            # Ranking needs every cosine of a namespace, so there is no use for a graph of nearest neighbours.
            shape = models.VectorParams(size=rows.shape[1], distance=models.Distance.COSINE)
            client.create_collection(self._collection, shape, hnsw_config=models.HnswConfigDiff(m=0))
            if self._vectors.url:  # the on-disk mode has no payload indexes
                client.create_payload_index(self._collection, "namespace", models.PayloadSchemaType.KEYWORD)
        points = [
            models.PointStruct(id=str(UUID(key)), vector=row.tolist(), payload={"namespace": namespace})
            for key, row in zip(keys, rows, strict=True)
        ]
        client.upsert(self._collection, points)


def _only(namespace: str, keys: list[str] | None = None) -> "models.Filter":
    from qdrant_client import models

    within = models.FieldCondition(key="namespace", match=models.MatchValue(value=namespace))
    if keys is None:
        return models.Filter(must=[within])
    return models.Filter(must=[within, models.HasIdCondition(has_id=[str(UUID(key)) for key in keys])])
