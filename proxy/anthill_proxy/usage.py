"""proxy_usage.jsonl and the Prometheus counters: one entry for each request to the model server."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import QueueListener, RotatingFileHandler
from pathlib import Path
from queue import SimpleQueue

import orjson
from prometheus_client import Counter

from anthill.base.errors import AnthillError
from anthill.contracts.turn.grants import Grant
from anthill_proxy.accounts import Reservation
from anthill_proxy.failures import MALFORMED_CALL, NO_TOOLS

_FILE_BYTES = 10 * 2**20
_OLD_FILES = 3
_FLUSH_SECONDS = 0.2
_OUTCOMES = {"OVERFLOW": "overflow", MALFORMED_CALL: "malformed"}
_OUTCOMES |= dict.fromkeys(("MODEL_REFUSED", "MODEL_BILLING", NO_TOOLS), "refused")
_CALLS = Counter("anthill_model_calls", "Requests to the model server, retries included.", ["outcome"])
_TOKENS = Counter("anthill_model_tokens", "Tokens that were charged.")


class UsageLog:
    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            file = RotatingFileHandler(
                folder / "proxy_usage.jsonl", maxBytes=_FILE_BYTES, backupCount=_OLD_FILES, encoding="utf-8"
            )
        except OSError as error:
            cause = f"The usage log cannot be written in {folder} ({error.strerror})."
            raise AnthillError(f"{cause} Set PROXY_LOG_DIR to another folder.") from None
        self._unwritten: list[bytes] = []
        self._rows: SimpleQueue[logging.LogRecord] = SimpleQueue()
        self._writer = QueueListener(self._rows, file)  # a thread, so that a slow disk holds up no call
        self._writer.start()
        for outcome in ("ok", "cancelled", "down", *_OUTCOMES.values()):
            _CALLS.labels(outcome)  # a rate needs the zero that a series starts from

    def close(self) -> None:
        self._flush()
        self._writer.stop()

    @contextmanager
    def recording(self, grant: Grant | None, model: str, backend: str, why: str, held: Reservation) -> Iterator[None]:
        started = time.monotonic()
        outcome, status = "down", 500
        try:
            yield
            outcome, status = "ok", 200
        except AnthillError as error:
            outcome, status = _OUTCOMES.get(error.code, "down"), error.status
            raise
        except asyncio.CancelledError:
            outcome, status = "cancelled", 499
            raise
        finally:
            _CALLS.labels(outcome).inc()
            _TOKENS.inc(held.tokens)
            row = {
                "ts": time.time(),
                "model": model,
                "prompt_tokens": held.prompt,
                "completion_tokens": held.written,
                "total_tokens": held.tokens,
                "estimated": held.estimated and held.tokens > 0,
                "usd": held.cost,
                "backend": backend,
                "why": why,
                "elapsed": round(time.monotonic() - started, 3),
                "status": status,
                "outcome": outcome,
                "colony_id": grant and grant.colony_id,
                "caste": grant and grant.caste,
                "cell_id": grant and grant.ant_id,
            }
            if not self._unwritten:  # waking the writer for each row would cost a tenth of a call's time
                asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self._flush)
            self._unwritten.append(orjson.dumps(row))

    def _flush(self) -> None:
        if self._unwritten:
            self._rows.put(logging.makeLogRecord({"msg": b"\n".join(self._unwritten).decode()}))
            self._unwritten = []
