"""The kernel's HTTP client for the attention service's vector indexes. It repairs an index that is out of date."""

import asyncio
import logging
from collections.abc import Collection, Sequence

from anthill.base.errors import AnthillError
from anthill.clients.attention import AttentionCalls
from anthill.contracts.attention.indexes import MAX_ADDED, IndexChange, Matches, Query, Search, key_of

_ADDING_SECONDS = 60
"""For one batch. Long texts are slow to embed on a busy processor."""

logger = logging.getLogger(__name__)


class IndexClient(AttentionCalls):
    async def open(self, seconds: float) -> None:
        """Wait at most `seconds` for the embedding model to load and for Qdrant to open."""
        try:
            async with asyncio.timeout(seconds):
                await self._send("POST", "/indexes/open", 2 * seconds)
        except TimeoutError:
            cause = f"The embedding model did not load in {seconds:g} s. `anthill up` keeps it loaded."
            raise AnthillError(cause, "EMBEDDINGS_UNAVAILABLE", 503) from None

    async def compare(
        self, namespace: str, texts: Collection[str], query: str, others: Sequence[Query] = ()
    ) -> list[dict[str, float]]:
        """Update the index if stale, and give the cosines of `texts` with `query`, then with each of `others`."""
        wanted = {key_of(namespace, text): text for text in texts}
        search = Search(queries=[Query(text=query), *others])
        matches = await self._call("POST", f"/indexes/{namespace}/search", search, Matches)
        if (held := matches.cosines[0].keys()) != wanted.keys():
            await self._change(namespace, [wanted[key] for key in wanted.keys() - held], list(held - wanted.keys()))
            matches = await self._call("POST", f"/indexes/{namespace}/search", search, Matches)
        return [{wanted[key]: cosine for key, cosine in row.items() if key in wanted} for row in matches.cosines]

    async def rebuild(self, namespace: str, texts: Collection[str]) -> int:
        await self.drop(namespace)
        await self._change(namespace, list(set(texts)), [])
        return len(set(texts))

    async def drop(self, namespace: str) -> None:
        await self._send("DELETE", f"/indexes/{namespace}")

    async def discard(self, namespace: str) -> None:
        """Drop the index, or log why not. Leftover vectors hold no text, and the next comparison deletes them."""
        try:
            await self.drop(namespace)
        except AnthillError as error:
            logger.warning("The index %s was not dropped: %s", namespace, error)

    async def _change(self, namespace: str, add: list[str], remove: list[str]) -> None:
        """Sends batches, so that a caller that times out leaves less for the next one."""
        changes = [IndexChange(add=add[first : first + MAX_ADDED]) for first in range(0, len(add), MAX_ADDED)]
        for change in [IndexChange(remove=remove)] * bool(remove) + changes:
            await self._send("PATCH", f"/indexes/{namespace}", _ADDING_SECONDS, content=change.model_dump_json())
