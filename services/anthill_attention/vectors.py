"""The vector store: the Qdrant server at QDRANT_URL, or else an on-disk folder. It is opened on first use."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from anthill.base.errors import AnthillError
from anthill_attention.download import short_cause

if TYPE_CHECKING:
    from qdrant_client import QdrantClient

T = TypeVar("T")

_SECONDS = 5


class Vectors:
    def __init__(self, url: str | None, folder: Path) -> None:
        self.url = url
        self.folder = folder
        self._client: QdrantClient | None = None
        self._thread = ThreadPoolExecutor(1, "vectors")  # the on-disk mode blocks, and must stay on one thread

    async def run(self, work: Callable[["QdrantClient"], T]) -> T:
        """Runs one `work` at a time, off the event loop. Raises VECTORS_UNAVAILABLE if Qdrant cannot be used."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._do, work)

    def _do(self, work: Callable[["QdrantClient"], T]) -> T:
        if self._client is None:
            self._client = self._open()
        from qdrant_client.http.exceptions import ApiException

        try:
            return work(self._client)
        except ApiException as error:
            raise _unavailable(f"Qdrant at {self.url} does not answer properly: {short_cause(error)}.") from error

    def _open(self) -> "QdrantClient":
        if find_spec("qdrant_client") is None:
            raise _unavailable('qdrant-client is not installed: pip install ".[attention]"')
        from qdrant_client import QdrantClient

        if self.url:
            return QdrantClient(url=self.url, timeout=_SECONDS, check_compatibility=False, trust_env=False)
        try:
            return QdrantClient(path=str(self.folder))
        except (OSError, RuntimeError, ValueError) as error:
            raise _unavailable(f"The vectors in {self.folder} cannot be opened: {error}") from error


def _unavailable(cause: str) -> AnthillError:
    return AnthillError(cause, "VECTORS_UNAVAILABLE", 503)
