"""Reads a document in a child process with limits, so that no file can hold up the kernel or use up its memory."""

import asyncio
import logging
import resource
import sys
from contextlib import suppress

from pydantic import TypeAdapter

from anthill.base.errors import AnthillError
from anthill.base.wire import Wire
from anthill.contracts.kernel.documents import DocumentKind
from anthill_kernel.mechanisms.documents.extracting import Extract, extract, unreadable

_SMALL_BYTES = 2**14
"""Text this short is read in a thread: splitting it is faster than starting a process."""
_MEMORY_BYTES = 512 * 2**20
_PROCESSOR_SECONDS = 30
_SECONDS = 120
_AT_ONCE = 2
_MOST_WAITING = 16


class _Refused(Wire):
    detail: str
    code: str
    status: int


class Reader:
    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._files = 0

    async def read(self, filename: str, kind: DocumentKind, content: bytes) -> Extract:
        if kind != "pdf" and len(content) <= _SMALL_BYTES:
            return await asyncio.to_thread(extract, filename, kind, content)
        if self._files >= _AT_ONCE + _MOST_WAITING:
            raise AnthillError(f"{self._files} documents are being read. Try again soon.", "TOO_MANY_UPLOADS", 429)
        self._files += 1
        try:
            async with self._slots:
                return await _read_in_subprocess(filename, kind, content)
        finally:
            self._files -= 1


async def _read_in_subprocess(filename: str, kind: DocumentKind, content: bytes) -> Extract:
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe)
    answer = b""
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS):
                answer, _ = await child.communicate(f"{kind}\n{filename}\n".encode() + content)
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode:
        limits = f"{_PROCESSOR_SECONDS} s of processor time and {_MEMORY_BYTES // 2**20} MiB of memory"
        raise unreadable(f"{filename} could not be read within {limits}. Upload a part of it, or its text.")
    outcome = TypeAdapter[Extract | _Refused](Extract | _Refused).validate_json(answer)
    if isinstance(outcome, _Refused):
        raise AnthillError(outcome.detail, outcome.code, outcome.status)
    return outcome


def _main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_PROCESSOR_SECONDS, _PROCESSOR_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    logging.disable()  # pypdf has a warning for every flaw that it gets past
    kind, name, content = sys.stdin.buffer.read().split(b"\n", 2)
    try:
        outcome: Wire = extract(name.decode(), TypeAdapter(DocumentKind).validate_python(kind.decode()), content)
    except AnthillError as error:
        outcome = _Refused(detail=str(error), code=error.code, status=error.status)
    sys.stdout.buffer.write(outcome.model_dump_json().encode())


if __name__ == "__main__":
    _main()
