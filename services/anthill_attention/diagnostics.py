"""Findings for `anthill diag` about the embedding model and Qdrant."""

from anthill.base.errors import AnthillError
from anthill.contracts.attention.routing import Embeddings
from anthill.contracts.findings import Finding
from anthill_attention.vectors import Vectors


def examine_embeddings(state: Embeddings) -> Finding:
    if state.status != "unavailable":
        return Finding(name="embeddings", status="ok", detail=state.detail)
    fix = "Fix that, or set ANTHILL_EMBEDDING_MODEL=off. Without embeddings, routing goes by calls and files alone."
    return Finding(name="embeddings", status="warning", detail=state.detail, fix=fix)


async def examine_vectors(vectors: Vectors) -> Finding:
    if vectors.url is None:
        return Finding(name="vectors", status="ok", detail=f"On disk, in {vectors.folder}.")
    try:
        version = await vectors.run(lambda client: client.info().version)
    except AnthillError as error:
        fix = "Read Qdrant's log, and start it again. Until then, colonies work without their memory."
        return Finding(name="vectors", status="warning", detail=str(error), fix=fix)
    return Finding(name="vectors", status="ok", detail=f"Qdrant {version}, at {vectors.url}.")
