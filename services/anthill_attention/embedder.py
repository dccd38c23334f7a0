"""Embeds texts as unit vectors, with a cache. The model loads in the background, so no caller has to wait for it."""

import asyncio
import gc
import hashlib
import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from anthill.base.errors import AnthillError
from anthill.contracts.attention.routing import MAX_TEXT, Embeddings
from anthill_attention.download import fetch, short_cause

Matrix = NDArray[np.float32]
Encode = Callable[[list[str]], Matrix]

_CACHED_TEXTS = 32_768  # 60 MB, with the default model
_BATCH = 32
_RETRY_SECONDS = 60

logger = logging.getLogger(__name__)


def _load_model(name: str) -> Encode:
    if find_spec("sentence_transformers") is None:
        raise AnthillError('sentence-transformers is not installed: pip install ".[attention]"')
    folder = fetch(name)  # first, so that torch is not loaded for nothing
    import torch
    from sentence_transformers import SentenceTransformer
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(1)  # leave the other cores, and any GPU, to the language model
    threadpool_limits(1)  # type: ignore[no-untyped-call]
    model = SentenceTransformer(folder, device="cpu", local_files_only=True)
    gc.freeze()  # or each full collection would walk torch's objects, in the middle of a request
    return lambda texts: np.asarray(model.encode(texts, normalize_embeddings=True, show_progress_bar=False), np.float32)


class Embedder:
    def __init__(self, model: str | None, load: Callable[[str], Encode] = _load_model) -> None:
        self.model = model
        self._load = load
        self._encode: Encode | None = None
        self._loading: asyncio.Task[None] | None = None
        self._failed_at: float | None = None
        self._cache = LRUCache[bytes, Matrix](_CACHED_TEXTS)
        self._thread = ThreadPoolExecutor(1, "embedder")
        self.state = (
            Embeddings(status="idle", model=model, detail=f"{model} loads when it is first needed.")
            if model
            else Embeddings(status="off", model=None, detail="ANTHILL_EMBEDDING_MODEL is off.")
        )

    def start(self) -> None:
        """Begins to load the model, unless that is done, under way or has just failed."""
        should_retry = self._failed_at is not None and time.monotonic() > self._failed_at + _RETRY_SECONDS
        if self.model and (self._loading is None or should_retry):
            self._failed_at = None
            self.state = Embeddings(status="loading", model=self.model, detail=f"{self.model} is loading.")
            self._loading = asyncio.create_task(self._load_in_background(self.model))

    async def ready(self, wait: float | None = 0) -> bool:
        """Whether `embed` will work. Starts loading, and waits up to `wait` seconds, or with None until it ends."""
        self.start()
        if self._loading and not self._loading.done() and wait != 0:
            await asyncio.wait([self._loading], timeout=wait)
        return self._encode is not None

    async def embed(self, texts: Sequence[str]) -> Matrix:
        """A unit row for each text, or EMBEDDINGS_UNAVAILABLE at once. If cancelled, what is done stays cached."""
        self.start()
        if (encode := self._encode) is None:
            raise AnthillError(f"There are no embeddings: {self.state.detail}", "EMBEDDINGS_UNAVAILABLE", 503)
        keys = [hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest() for text in texts]
        found = {key: self._cache[key] for key in keys if key in self._cache}
        missing = {key: text[:MAX_TEXT] for key, text in zip(keys, texts, strict=True) if key not in found}
        queue = sorted(missing, key=lambda key: len(missing[key]))  # a batch is padded to its longest text
        for first in range(0, len(queue), _BATCH):  # in batches, so that callers take turns
            batch = queue[first : first + _BATCH]
            rows = await asyncio.get_running_loop().run_in_executor(
                self._thread, encode, [missing[key] for key in batch]
            )
            for key, row in zip(batch, rows, strict=True):
                found[key] = self._cache[key] = row.copy()
        return np.array([found[key] for key in keys], np.float32)

    async def _load_in_background(self, model: str) -> None:
        try:
            self._encode = await asyncio.get_running_loop().run_in_executor(self._thread, self._load, model)
        except Exception as error:  # from the hub, the network, the disk or torch
            cause = short_cause(error)
            self.state = Embeddings(status="unavailable", model=model, detail=f"{model} cannot be loaded: {cause}.")
            self._failed_at = time.monotonic()
            logger.warning("%s", self.state.detail)
        else:
            self.state = Embeddings(status="ready", model=model, detail=f"{model} is loaded.")
            logger.info("%s", self.state.detail)
